"""A kernel on the rows of a sparse matrix, computed from their inner products, so that they stay sparse."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from kpca_core.common import EPS, ArgumentError, Matrix, Vector, blocks, checks
from kpca_core.kernels.angular import CosineKernel
from kpca_core.kernels.base import Kernel, StationaryKernel
from kpca_core.kernels.gaussian import MEDIAN_ROWS
from kpca_core.kernels.unbounded import LinearKernel, PolynomialKernel

Rows = Any  # A dense matrix, or a sparse one in the CSR format.
_ZERO, _ONE = np.zeros((1, 1)), np.ones((1, 1))


@dataclass(frozen=True, eq=False)
class SparseKernel(Kernel):
    """The kernel `base` on these `rows`. A point is a row's place among them."""

    base: Kernel
    rows: Rows
    proven_definite: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not (self._is_radial or isinstance(self.base, LinearKernel | PolynomialKernel | CosineKernel)):
            suited = "a kernel of the distance, or the linear, polynomial or cosine kernel"
            raise ArgumentError("X", f"is sparse, which needs {suited}; got {type(self.base).__name__}")
        if not np.abs(self.rows.data).max(initial=0) <= checks.MAX_MAGNITUDE:
            raise ArgumentError("X", f"must be finite and at most {checks.MAX_MAGNITUDE:g} in size")
        if not self._is_radial:
            self.base.check_domain("X", np.sqrt(self._squares)[:, None])

    @property
    def _is_radial(self) -> bool:
        return isinstance(self.base, StationaryKernel) and self.base.isotropic

    @cached_property
    def _squares(self) -> Vector:
        return squared_lengths(self.rows)

    @property
    def points(self) -> Matrix:
        """One for each row."""
        return np.arange(self.rows.shape[0], dtype=np.float64)[:, None]

    def rows_at(self, points: Matrix) -> Rows:
        """The rows that these `points` stand for."""
        return self.rows[points[:, 0].astype(np.intp)]

    def require_accurate(self) -> None:
        """Refuse rows so far from the origin that inner products lose their distances."""
        if self._is_radial and self._least_distance > 1e-3 * self.base.bandwidth:
            words = "is sparse, and its rows are too long for this bandwidth to tell them apart"
            raise ArgumentError("X", f"{words}: scale or centre its large columns, or make it dense")

    @property
    def _least_distance(self) -> float:
        """A squared distance is a difference of squared lengths, and is rounded as they are."""
        return math.sqrt(8 * EPS * self._squares.max())

    def extended(self, rows: Rows) -> tuple[Self, Matrix]:
        """The same kernel with further `rows`, and their points."""
        wider = replace(self, rows=sparse.vstack([self.rows, sparse.csr_array(rows)], format="csr"))
        return wider, wider.points[self.rows.shape[0] :]

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        values = self.between(self.rows_at(x), self.rows_at(y))
        if self._is_radial:
            values[x == y.T] = 1
        return values

    def between(self, x: Rows, y: Rows) -> Matrix:
        """κ for any two sets of rows."""
        if self._is_radial:
            distances = _distances(x, y)
            return self.base.matrix(distances.reshape(-1, 1), _ZERO).reshape(distances.shape)
        products = inner_products(x, y)
        if isinstance(self.base, CosineKernel):
            lengths = np.outer(np.sqrt(squared_lengths(x)), np.sqrt(squared_lengths(y)))
            return np.asarray(np.divide(products, lengths, out=products, where=lengths > 0))
        return self.base.matrix(products.reshape(-1, 1), _ONE).reshape(products.shape)

    def diagonal(self, x: Matrix) -> Vector:
        return self.base.diagonal(np.sqrt(self._squares[x.astype(np.intp)]))

    def entry_error(self, points: Matrix) -> float:
        least = np.full((1, 1), self._least_distance)
        return float(1 - self.base.matrix(least, _ZERO)[0, 0]) if self._is_radial else 0.0

    def feature_dimension(self, dimension: int, centered: bool = False) -> float:
        return self.base.feature_dimension(self.rows.shape[1], centered)


def squared_lengths(rows: Rows) -> Vector:
    """‖x‖² for each row."""
    return np.asarray((rows * rows).sum(axis=1))


def inner_products(x: Rows, y: Rows) -> Matrix:
    """x′y for each pair of rows."""
    products = x @ y.T
    return np.ascontiguousarray(products if isinstance(products, np.ndarray) else products.toarray())


def dense_parts(rows: Rows) -> Iterator[Matrix]:
    """For a kernel that was fitted to dense rows: dense `rows` at once, and sparse ones a few at a time."""
    if isinstance(rows, np.ndarray):
        return iter([rows])
    return (rows[block].toarray() for block in blocks(*rows.shape))


def sparse_median_distance(rows: Rows, seed: int) -> float:
    """As `median_distance`, for sparse `rows`."""
    some = rows[np.random.default_rng(seed).permutation(rows.shape[0])[:MEDIAN_ROWS]]
    distances = _distances(some, some)[np.triu_indices(some.shape[0], 1)]
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0


def _distances(x: Rows, y: Rows) -> Matrix:
    lengths = squared_lengths(x)[:, None] + squared_lengths(y)
    squares = lengths - 2 * inner_products(x, y)
    return np.sqrt(np.where(squares > 4 * EPS * lengths, squares, 0))  # Equal rows are no distance apart.
