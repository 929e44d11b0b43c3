"""`kernel="precomputed"`: each row of X is a point's similarities to the training points."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import ArgumentError, Matrix, Vector, checks
from kpca_core.kernels import Kernel

PRECOMPUTED = "precomputed"


@dataclass(frozen=True)
class PrecomputedKernel(Kernel):
    """A point is its number among the training points or −1, κ(x, x), and its similarities to them."""

    error: float
    constant_diagonal: float | None
    proven_definite: ClassVar[bool] = True

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        if y[:, 0].min(initial=0) < 0:
            return self.matrix(y, x).T
        return x[:, 2 + y[:, 0].astype(np.intp)]

    def diagonal(self, x: Matrix) -> Vector:
        return x[:, 1].copy()

    def entry_error(self, points: Matrix) -> float:
        return self.error

    def own_lengths(self, count: int, diagonal: ArrayLike | None) -> Vector:
        """κ(x, x) for so many new rows: the `diagonal` that was given, or else that of every training row."""
        if diagonal is None and self.constant_diagonal is None:
            raise ArgumentError(
                "diagonal", "is needed: κ(x, x) for each new row, as it varies in the training rows"
            )
        values = checks.points(
            "diagonal", np.full(count, self.constant_diagonal) if diagonal is None else diagonal
        )
        if values.shape != (count, 1):
            raise ArgumentError("diagonal", f"must have one number for each of the {count:,} rows")
        return values[:, 0]


def as_points(similarities: Matrix, *, training: bool) -> Matrix:
    """The kernel's points. A new one's κ(x, x) is 0 until it is given, since only residuals need it."""
    count = len(similarities)
    front = (
        (np.arange(count), np.diagonal(similarities)) if training else (np.full(count, -1), np.zeros(count))
    )
    return np.column_stack([*front, similarities])
