"""Array types, the constants of float64, and numbers that know their own accuracy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy
from numpy.typing import NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]

EPS = float(np.finfo(np.float64).eps)
TINY = 1e-305  # just above where float64 starts to lose digits


WIDE = 64  # columns, past which a kernel's values cost what their matrix product does


def cdist(x: Matrix, y: Matrix, metric: Literal["euclidean", "sqeuclidean"] = "euclidean") -> Matrix:
    """SciPy's. Wide rows go by a far quicker matrix product, unless they are so near that it cancels."""
    if x.shape[1] <= WIDE or min(len(x), len(y)) <= 8:
        return scipy.spatial.distance.cdist(x, y, metric)
    left, right = (points - y[:1000].mean(axis=0) for points in (x, y))
    sizes = np.add.outer(*(np.einsum("ij,ij->i", points, points) for points in (left, right)))
    squares: Matrix = -2 * left @ right.T + sizes
    is_near = squares < 0.05 * sizes
    for i in np.flatnonzero(is_near.any(axis=1)):
        squares[i, is_near[i]] = cdist(x[i : i + 1], y[is_near[i]], "sqeuclidean")
    return np.sqrt(squares, out=squares) if metric == "euclidean" else squares


def row_order(points: Matrix) -> Indices:
    """The places of the rows in lexicographic order. A few columns usually settle it."""
    order = np.lexsort(points.T[:8][::-1])
    is_settled = points.shape[1] <= 8 or np.diff(points[order, :8], axis=0).any(axis=1).all()
    return order if is_settled else np.lexsort(points.T[::-1])


def sums_after(terms: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each k along the last axis, the sum of the terms after the k-th.

    They are added from the far end, so a small tail keeps its relative accuracy.
    """
    sums = np.zeros_like(terms)
    sums[..., :-1] = np.cumsum(terms[..., :0:-1], axis=-1)[..., ::-1]
    return sums


def padded(values: Vector, length: int, fill: float) -> Vector:
    """A copy of `values`, cut or filled out to `length`."""
    return np.concatenate([values[:length], np.full(max(0, length - len(values)), fill)])


def blocks(count: int, width: int, entries: int = 2**20) -> Iterator[slice]:
    """Cut `count` rows of `width` numbers into slices of about `entries` numbers."""
    step = max(1, entries // max(1, width))
    for start in range(0, count, step):
        yield slice(start, min(start + step, count))


# Rounding errors can come near their estimates, so a value needs three sound digits. A truncation
# certificate is a worst case, usually a hundred times the real error, so it may be a quarter of the value.
ROUNDING_MARGIN = 1000.0
TRUNCATION_MARGIN = 4.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """Values with their absolute errors: from `rounding`, and from the `truncation` of an approximation."""

    value: Vector
    rounding: Vector
    truncation: Vector | float = 0.0

    def zero_where(self, is_zero: NDArray[np.bool_]) -> "Estimate":
        """With these entries known to be exactly 0."""
        return Estimate(
            *(np.where(is_zero, 0.0, each) for each in (self.value, self.rounding, self.truncation))
        )

    def first(self, count: int) -> "Estimate":
        """The first `count` values."""
        truncation = np.broadcast_to(self.truncation, len(self.value))[:count]
        return Estimate(self.value[:count], self.rounding[:count], truncation.copy())

    @property
    def error(self) -> Vector:
        """The whole absolute error."""
        return self.rounding + self.truncation

    @property
    def shown(self) -> Vector:
        """The values, with NaN wherever the error has swallowed one."""
        margin = ROUNDING_MARGIN * self.rounding + TRUNCATION_MARGIN * self.truncation
        return np.where(margin <= np.abs(self.value), self.value, np.nan)


def disagreement(first: Vector, second: Vector) -> Vector:
    """An error estimate from two runs that differ only in their rounding: a hundred times the difference.

    Two values can agree by luck, so each also answers for its neighbours' differences.
    """
    larger = np.maximum(first, second)
    relative = np.abs(first - second) / (larger + TINY)
    around = np.concatenate([[0, 0], relative, [0, 0]])
    pooled = np.max([around[shift : shift + len(relative)] for shift in range(5)], axis=0)
    return np.where(relative < 0.1, 100 * np.minimum(pooled, 100 * relative + 1e-9) * larger, np.inf)
