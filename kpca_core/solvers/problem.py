"""What every solver is given: distinct weighted points, and what is wanted of them."""

from dataclasses import dataclass

import numpy as np

from kpca_core.common import Indices, Matrix, Progress, Vector, checked_progress, checks, silent
from kpca_core.common.arrays import row_order
from kpca_core.kernels import Kernel, checked_kernel
from kpca_core.kernels.definiteness import require_definite

MEMORY = 2**30  # bytes that a solver's largest array may take


class UnsuitableError(ValueError):
    """This solver cannot do this problem. Another may."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The spectrum of Σⱼ wⱼ ψ(xⱼ)ψ(xⱼ)′, for distinct sorted points with weights that sum to 1.

    A sample is one such measure, and a quadrature rule is another. `rank` is how many eigenvalues can
    differ from zero. `least_rank` makes a low-rank factor go on past the accuracy asked for.
    `entry_error` is how far the kernel's values may be off, if they came with fewer digits than float64's.
    Unless eigenvalues `may_tie` exactly, an iteration need not search for copies of those that it has found.
    """

    kernel: Kernel
    points: Matrix
    weights: Vector
    n_components: int
    rank: int
    centered: bool = False
    seed: int = 0
    tolerance: float | None = None
    memory: int = MEMORY
    progress: Progress = silent
    least_rank: int = 0
    settle_for: float | None = None
    entry_error: float = 0.0
    may_tie: bool = True

    @property
    def n_axes(self) -> int:
        """How many eigenvalues have to be computed."""
        return min(self.n_components, self.rank)


def sample_problem(
    kernel: Kernel,
    sample: Matrix,
    *,
    n_components: int,
    centered: bool = False,
    seed: int = 0,
    tolerance: float | None = None,
    settle_for: float | None = None,
    memory: int = MEMORY,
    progress: Progress | None = None,
) -> Problem:
    """Check a caller's settings, and pose the problem for a sample."""
    kernel = checked_kernel(kernel)
    n_components = min(checks.components(n_components), len(sample))
    centered, seed = checks.flag("centered", centered), checks.whole("seed", seed, least=0)
    tolerance = None if tolerance is None else checks.probability("tolerance", tolerance)
    memory, progress = checks.whole("memory", memory), checked_progress(progress)
    kernel.check_domain("sample", sample)
    points, weights = distinct_points(sample)
    if not kernel.proven_definite:
        require_definite(kernel, points[:: 1 + len(points) // 400])
    rank = rank_limit(kernel, points, centered)
    settle_for = None if settle_for is None else checks.probability("settle_for", settle_for)
    given = n_components, rank, centered, seed, tolerance, memory, progress
    return Problem(kernel, points, weights, *given, 0, settle_for, kernel.entry_error(points))


def rank_limit(kernel: Kernel, points: Matrix, centered: bool) -> int:
    """How many eigenvalues of these distinct points can differ from zero."""
    return int(min(len(points) - centered, kernel.feature_dimension(points.shape[1], centered)))


def distinct_points(sample: Matrix) -> tuple[Matrix, Vector]:
    """The distinct rows in lexicographic order, and each one's share of the sample.

    The order makes every result independent of the order of the rows, to the last bit.
    """
    m, dimension = sample.shape
    rows = np.sort(sample, axis=0) if dimension == 1 else sample[np.argsort(sample[:, 0])]
    is_new = rows[1:, 0] != rows[:-1, 0]
    if is_new.all():
        return rows, np.full(m, 1 / m)
    if dimension > 1:
        rows = rows[row_order(rows)]
        is_new = (rows[1:] != rows[:-1]).any(axis=1)
    starts = np.flatnonzero(np.concatenate([[True], is_new]))
    return rows[starts], np.diff(starts, append=m) / m


def distinct_indices(sample: Matrix) -> Indices:
    """For each row, its place among the `distinct_points`."""
    order = row_order(sample)
    rows, places = sample[order], np.empty(len(sample), dtype=np.intp)
    places[order] = np.cumsum(np.concatenate([[False], (rows[1:] != rows[:-1]).any(axis=1)]))
    return places
