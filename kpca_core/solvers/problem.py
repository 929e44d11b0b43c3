"""What every solver is given: distinct weighted points, and what is wanted of them."""

from dataclasses import dataclass

import numpy as np

from kpca_core.arrays import Matrix, Vector
from kpca_core.kernels import Kernel

MEMORY = 2**30  # bytes that a solver's largest array may take


class UnsuitableError(ValueError):
    """This solver cannot do this problem. Another may."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The spectrum of Σⱼ wⱼ ψ(xⱼ)ψ(xⱼ)′, for distinct sorted points with weights that sum to 1.

    A sample is one such measure, and a quadrature rule is another.
    """

    kernel: Kernel
    points: Matrix
    weights: Vector
    n_components: int
    centered: bool = False
    seed: int = 0
    memory: int = MEMORY

    @property
    def rank(self) -> int:
        """How many eigenvalues can differ from zero."""
        return len(self.points) - self.centered

    @property
    def n_axes(self) -> int:
        """How many eigenvalues have to be computed."""
        return min(self.n_components, self.rank)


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
        rows = rows[np.lexsort(rows.T[::-1])]
        is_new = (rows[1:] != rows[:-1]).any(axis=1)
    starts = np.flatnonzero(np.concatenate([[True], is_new]))
    return rows[starts], np.diff(starts, append=m) / m
