"""Kernel data: a design matrix on which ordinary linear software fits a kernel method."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Indices, Matrix, Progress, blocks, checks
from kpca_core.kernels import Kernel, checked_kernel
from kpca_core.kernels.base import in_domain
from kpca_core.kernels.definiteness import require_finite
from kpca_core.solvers.cholesky import MAX_RANK, FeatureMap, factorise
from kpca_core.solvers.problem import distinct_indices, sample_problem

KINDS = ("features", "full", "reduced")
LANDMARKS = 200
MAX_NUMBERS = 25_000_000  # in one design matrix: the full K of 5,000 points


class TooLargeError(ValueError):
    """A design matrix would have more than MAX_NUMBERS numbers."""


@dataclass(frozen=True, eq=False)
class KernelData:
    """A `sample`'s design `matrix` under a `kernel`, with a column for each of its `landmark_rows`.

    The `kind` "full" is K(X, X), "reduced" is K(X, landmarks), and "features" is F = K(X, landmarks)·L′⁻¹,
    where L is `lower` and LL′ = K(landmarks, landmarks). Then FF′ ≈ K. F and the reduced matrix span the same
    space, but a ridge or a PCA on them differs. `left_out` is trace(K − FF′)/trace K for these landmarks.
    """

    kind: str
    kernel: Kernel
    sample: Matrix = field(repr=False)
    landmark_rows: Indices = field(repr=False)
    left_out: float
    lower: Matrix | None = field(default=None, repr=False)

    @cached_property
    def landmarks(self) -> Matrix:
        """The sample's points that the columns are built on, in the columns' order."""
        return self.sample[self.landmark_rows]

    @cached_property
    def matrix(self) -> Matrix:
        """A row for each point of the sample."""
        return self(self.sample)

    def __call__(self, points: ArrayLike) -> Matrix:
        """A row for each of these new `points`, in the same columns."""
        checked = in_domain(self.kernel, "points", points, self.sample.shape[1])
        check_size(len(checked), len(self.landmarks))
        if self.lower is not None:
            rows = FeatureMap(self.kernel, self.landmarks, self.lower)(checked)
        else:
            rows = np.empty((len(checked), len(self.landmarks)))
            for block in blocks(*rows.shape):
                rows[block] = self.kernel.matrix(checked[block], self.landmarks)
        require_finite(rows)
        return rows


def kernel_data(
    kernel: Kernel,
    sample: ArrayLike,
    *,
    kind: str = "features",
    n_landmarks: int = LANDMARKS,
    tolerance: float = 1e-8,
    seed: int = 0,
    progress: Progress | None = None,
) -> KernelData:
    """The `KernelData` of `sample` under `kernel`, of the `kind` "features", "reduced" or "full".

    Randomly pivoted Cholesky adds landmarks until there are `n_landmarks`, or until
    they leave at most `tolerance` of K's trace. One `seed` gives "features" and "reduced" the same ones.
    "full" takes every point.
    """
    kernel, points = checked_kernel(kernel), checks.points("sample", sample).copy()
    most = checks.whole("n_landmarks", n_landmarks, most=MAX_RANK)
    tolerance = checks.probability("tolerance", tolerance)
    check_size(len(points), most_columns(kind, len(points), most))
    problem = sample_problem(kernel, points, n_components=1, seed=seed, progress=progress)
    diagonal = kernel.diagonal(points)
    require_finite(diagonal)
    if not diagonal.any():
        raise ValueError("kernel is zero on the whole sample, so there is no kernel data")
    if kind == "full":
        return KernelData(kind, kernel, points, np.arange(len(points)), 0.0)
    cholesky = factorise(problem, tolerance, most)
    first_rows = np.unique(distinct_indices(points), return_index=True)[1]
    lower = cholesky.feature_map().lower if kind == "features" else None
    return KernelData(
        kind, kernel, points, first_rows[cholesky.pivots], cholesky.remainder / cholesky.trace, lower
    )


def most_columns(kind: str, count: int, n_landmarks: int) -> int:
    """How wide the kernel data of `count` points can be."""
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}; got {kind!r}")
    return count if kind == "full" else min(count, n_landmarks)


def check_size(rows: int, columns: int) -> None:
    """Refuse a design matrix past the limit, and say what would fit."""
    if rows * columns > MAX_NUMBERS:
        raise TooLargeError(
            f"kernel data is limited to {MAX_NUMBERS:,} numbers, but this would be {rows:,} × {columns:,}: "
            f"so many rows have room for {MAX_NUMBERS // rows:,} landmarks at most"
        )
