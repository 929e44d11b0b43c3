"""The one routine: whiten two sets of features, and take an SVD of their cross-covariance."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular, svd

from kpca_core.canonical.views import Moments, scaled_cholesky
from kpca_core.common import Indices, Matrix, Vector
from kpca_core.solvers.dense import leading_eigenpairs


@dataclass(frozen=True, eq=False)
class Pairs:
    """The regularised correlations ρ, descending, and each view's directions as columns."""

    correlations: Vector
    x_directions: Matrix
    y_directions: Matrix


def canonical_pairs(x: Moments, y: Moments | None, cross: Matrix, reg: float, count: int) -> Pairs:
    """The first `count` pairs, or as many as the ranks allow. Each view's ridge is ε = reg · trace C.

    With A′(Cx + εI)A = I, and B likewise, A′·cross·B = U diag(ρ) V′, and the directions are AU and BV.
    Without `y`, the second view is taken to be white already.
    """
    left = _Whitener.of(x, reg)
    right = None if y is None else _Whitener.of(y, reg)
    white = left.whiten(cross)
    if right is not None:
        white = right.whiten(white.T).T
    count = min(count, *white.shape, x.rank, count if y is None else y.rank)
    u, correlations, v = _leading_triples(white, count)
    return Pairs(np.minimum(correlations, 1), left.directions(u), v if right is None else right.directions(v))


def pearson(first: Matrix, second: Matrix) -> Vector:
    """The correlation of each column with its partner. A constant column correlates with nothing: 0."""
    products = np.einsum("ij,ij->j", unit_columns(first), unit_columns(second))
    correlations: Vector = np.clip(products, -1, 1)
    return correlations


def unit_columns(columns: Matrix) -> Matrix:
    """Each column with mean 0 and length 1, or all zero if it is constant."""
    centred = np.where(np.ptp(columns, axis=0) > 0, columns - columns.mean(axis=0), 0)
    centred /= np.maximum(np.abs(centred).max(axis=0), np.finfo(np.float64).tiny)  # so that no square is lost
    units: Matrix = centred / np.maximum(np.linalg.norm(centred, axis=0), 1)
    return units


@dataclass(frozen=True, eq=False)
class _Whitener:
    """A = L⁻ᵀ on the `kept` features, of `size` in all, where LL′ = C + εI."""

    lower: Matrix
    kept: Indices
    size: int

    @classmethod
    def of(cls, moments: Moments, reg: float) -> "_Whitener":
        return cls(*scaled_cholesky(moments.covariance, reg * moments.trace), len(moments.mean))

    def whiten(self, matrix: Matrix) -> Matrix:
        white: Matrix = solve_triangular(self.lower, matrix[self.kept], lower=True, check_finite=False)
        return white

    def directions(self, white: Matrix) -> Matrix:
        directions = np.zeros((self.size, white.shape[1]))
        directions[self.kept] = solve_triangular(self.lower, white, lower=True, trans="T", check_finite=False)
        return directions


def _leading_triples(matrix: Matrix, count: int) -> tuple[Matrix, Vector, Matrix]:
    """Singular vectors and values. Those of a large matrix are sought in the leading eigenspace of MM′."""
    if count == 0:
        return matrix[:, :0], np.empty(0), matrix[:0].T
    if min(matrix.shape) <= 4 * (count + 10):
        u, values, vt = svd(matrix, full_matrices=False, check_finite=False, lapack_driver="gesvd")
        return u[:, :count], values[:count], vt[:count].T
    if len(matrix) > matrix.shape[1]:
        v, values, u = _leading_triples(matrix.T, count)
        return u, values, v
    _, span = leading_eigenpairs(matrix @ matrix.T, count + 10)
    u, values, v = _leading_triples(span.T @ matrix, count)
    return span @ u, values, v
