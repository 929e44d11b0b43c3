"""A matrix in place of features: a Gram matrix that was computed elsewhere, or one made from distances."""

import math
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dpotrf

from kpca_core.common import ArgumentError, Matrix, Vector, checks
from kpca_core.kernels.base import Kernel
from kpca_core.kernels.definiteness import TOLERANCE, entry_error

_SKEW = 1e-5  # Arithmetic in single precision can part two mirrored entries by this share of the largest.


def _symmetric(name: str, given: ArrayLike) -> tuple[Matrix, float]:
    """The matrix, and the error of its entries."""
    values = checks.points(name, given)
    if values.shape[0] != values.shape[1]:
        raise ArgumentError(
            name, f"must be a square matrix, but is {values.shape[0]:,} × {values.shape[1]:,}"
        )
    error, skew = entry_error(values), np.abs(values - values.T)
    if skew.max() > 2.01 * error + _SKEW * np.abs(values).max():
        i, j = np.unravel_index(np.argmax(skew), skew.shape)
        pair = (
            f"row {i + 1}, column {j + 1} has {values[i, j]:.6g}, and the other way round {values[j, i]:.6g}"
        )
        raise ArgumentError(name, f"must be symmetric, but {pair}")
    return (values + values.T) / 2, max(error, float(skew.max()) / 2)


def _centred(values: Matrix) -> Matrix:
    means = values.mean(axis=0)
    return np.asarray(values - means - (means - means.mean())[:, None])


def centred_gram(kernel: Kernel, points: Matrix) -> Matrix:
    """The Gram matrix of these `points`, about their mean feature."""
    return _centred(kernel.for_centring(points).matrix(points, points))


@dataclass(frozen=True, eq=False)
class MatrixKernel(Kernel):
    """κ(i, j) = `values`[i, j], so a point is a row's number, from 0. See `of_gram` and `of_distances`.

    Each value is within `error` of the truth, and `bound` is R². If the matrix was not positive
    semi-definite, `values` is its positive part, and `negative_share` is the negative eigenvalues' share of
    Σ|μ|.

    Examples:
        >>> from kpca_core import gram_spectrum
        >>> kernel = MatrixKernel.of_distances([[0, 2], [2, 0]])  # the points −1 and 1
        >>> gram_spectrum(kernel, kernel.rows, centered=True).eigenvalues.round(6)
        array([1., 0.])
    """

    values: Matrix = field(repr=False)
    error: float = 0.0
    bound: float = math.inf
    negative_share: float = 0.0
    proven_definite: ClassVar[bool] = True

    @classmethod
    def of_gram(cls, gram: ArrayLike, *, centered: bool = False, name: str = "gram") -> Self:
        """The kernel of a `gram` matrix called `name`. If `centered`, only that need be definite."""
        return cls(*_symmetric(name, gram))._definite(centered)

    @classmethod
    def of_distances(cls, distances: ArrayLike, *, name: str = "distances") -> Self:
        """−D²/2 of the `distances`, centred: classical scaling. Errors call the matrix `name`."""
        values, error = _symmetric(name, distances)
        slack = error + 1e-7 * values.max()
        if values.min() < -slack or np.diagonal(values).max() > slack:
            raise ArgumentError(name, "must hold distances: none negative, and zeros on the diagonal")
        return cls(_centred(-(values**2) / 2), error * float(values.max()))._definite(centered=False)

    def _definite(self, centered: bool) -> Self:
        """Itself, if any negative eigenvalue is within the entries' rounding."""
        size = len(self.values)
        slack = size * (self.error + TOLERANCE * np.abs(self.values).max()) + 1e-300
        for values in (self.values, *([_centred(self.values)] if centered else [])):
            if not dpotrf(values + slack * np.eye(size), lower=1, overwrite_a=1, clean=0)[1]:
                return replace(self, values=values)
        eigenvalues, vectors = np.linalg.eigh(values)
        positive = np.maximum(eigenvalues, 0)
        share = 1 - positive.sum() / np.abs(eigenvalues).sum()
        return replace(self, values=(vectors * positive) @ vectors.T, negative_share=float(share))

    @property
    def rows(self) -> Matrix:
        """All the points."""
        return np.arange(len(self.values), dtype=np.float64)[:, None]

    @property
    def constant_diagonal(self) -> float | None:
        """κ(x, x), if it is positive and the same for every row."""
        diagonal = np.diagonal(self.values)
        is_constant = np.ptp(diagonal) <= 2 * self.error + 1e-12 * diagonal.max() < diagonal.min()
        return float(diagonal.max()) if is_constant else None

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        return self.values[np.ix_(x[:, 0].astype(np.intp), y[:, 0].astype(np.intp))]

    def diagonal(self, x: Matrix) -> Vector:
        return np.diagonal(self.values)[x[:, 0].astype(np.intp)]

    def check_domain(self, name: str, points: Matrix) -> None:
        if points.shape[1] != 1 or not np.isin(points, self.rows).all():
            raise ArgumentError(name, f"must hold row numbers from 0 to {len(self.values) - 1}")

    def entry_error(self, points: Matrix) -> float:
        return self.error

    def radius_squared(self, reach: float = math.inf) -> float:
        return self.bound
