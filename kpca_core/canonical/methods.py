"""The three methods, fitted to some rows of their views. A fit holds all that the ridge does not change."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from kpca_core.canonical.pairs import Pairs, canonical_pairs, pearson
from kpca_core.canonical.views import Moments, View
from kpca_core.common import Indices, Matrix, Progress, Vector, blocks, silent

_LEAST_SPREAD = 1e-12  # within the classes, as a share of a direction's variance


class NoSpreadError(ValueError):
    """The classes are separated perfectly, and the ridge is too small to give them any spread."""


class Fit(Protocol):
    """What cross-validation asks of a method."""

    def score(self, reg: float, rows: Indices) -> float:
        """How well the solution for this ridge does on other rows. Greater is better."""


class CorrelationFit:
    """KCCA of two views."""

    def __init__(self, x: View, y: View, rows: Indices, progress: Progress = silent) -> None:
        self.x, self.y = x, y
        self.x_moments, self.y_moments = x.moments(rows, progress), y.moments(rows, progress)
        self._cross = x.cross(y, rows, progress) - np.outer(self.x_moments.mean, self.y_moments.mean)

    def solve(self, reg: float, count: int) -> Pairs:
        return canonical_pairs(self.x_moments, self.y_moments, self._cross, reg, count)

    def variates(self, pairs: Pairs, rows: Indices) -> tuple[Matrix, Matrix]:
        return (
            self.x.variates(rows, pairs.x_directions, self.x_moments),
            self.y.variates(rows, pairs.y_directions, self.y_moments),
        )

    def score(self, reg: float, rows: Indices) -> float:
        """The correlation of the first pair."""
        return float(pearson(*self.variates(self.solve(reg, 1), rows)).sum())


class _SliceFit:
    """KCCA against the indicators of slices, with no ridge on their side."""

    def __init__(self, view: View, slices: Indices, count: int, rows: Indices, progress: Progress) -> None:
        self.view, self.moments = view, view.moments(rows, progress)
        self._cross, self.shares = slice_cross(view, rows, slices, count, self.moments)

    def _pairs(self, reg: float, count: int) -> Pairs:
        """Each direction is signed to rise, on the whole, from the first slice to the last."""
        count = min(count, int(np.count_nonzero(self.shares)) - 1)
        pairs = canonical_pairs(self.moments, None, self._cross, reg, count)
        trend = (np.arange(len(self.shares)) * np.sqrt(self.shares)) @ pairs.y_directions
        return replace(pairs, x_directions=pairs.x_directions * np.where(trend < 0, -1, 1))


@dataclass(frozen=True, eq=False)
class Regression:
    """KSIR's directions with their ν = ρ², and the least-squares line from their variates to the response."""

    eigenvalues: Vector
    directions: Matrix
    slopes: Vector
    intercept: float

    def predict(self, variates: Matrix) -> Vector:
        return variates @ self.slopes + self.intercept


class RegressionFit(_SliceFit):
    """KSIR, for `count` directions."""

    def __init__(
        self,
        view: View,
        response: Vector,
        n_slices: int,
        count: int,
        rows: Indices,
        progress: Progress = silent,
    ) -> None:
        slices = np.zeros(len(response), dtype=np.intp)
        slices[rows] = quantile_slices(response[rows], n_slices)
        super().__init__(view, slices, int(slices.max()) + 1, rows, progress)
        self._response, self._count = response, count
        self._mean = float(response[rows].mean())
        weights = (response[rows] - self._mean) / len(rows)
        self._with_response = view.totals(rows, np.zeros_like(rows), 1, weights)[:, 0]

    def solve(self, reg: float) -> Regression:
        pairs = self._pairs(reg, self._count)
        directions = pairs.x_directions
        spread = directions.T @ self.moments.covariance @ directions
        slopes = np.linalg.lstsq(spread, directions.T @ self._with_response, rcond=1e-12)[0]
        return Regression(pairs.correlations**2, directions, slopes.astype(np.float64), self._mean)

    def score(self, reg: float, rows: Indices) -> float:
        """R², against the variance of the whole response, so that the folds' scores can be averaged."""
        line = self.solve(reg)
        errors = self._response[rows] - line.predict(self.view.variates(rows, line.directions, self.moments))
        return 1 - float(np.mean(np.square(errors / np.std(self._response))))


@dataclass(frozen=True, eq=False)
class Discriminant:
    """KFDA's directions W, with W′(S_w + εI)W = I; their ν = ρ²; and a row of means for each class."""

    eigenvalues: Vector
    directions: Matrix
    means: Matrix

    def log_scores(self, variates: Matrix, priors: Vector) -> Matrix:
        """ln q_c − ½‖z − m_c‖², but for a term that all classes share. Posteriors are its softmax."""
        with np.errstate(divide="ignore"):
            constants = np.log(priors) - np.square(self.means).sum(axis=1) / 2
        scores: Matrix = variates @ self.means.T + constants
        return scores

    def classify(self, variates: Matrix, priors: Vector) -> Indices:
        parts = blocks(len(variates), len(priors))
        return np.concatenate([self.log_scores(variates[part], priors).argmax(axis=1) for part in parts])


class DiscriminantFit(_SliceFit):
    """KFDA of `count` classes, numbered from 0. The `priors` default to the classes' shares of the rows."""

    def __init__(
        self,
        view: View,
        classes: Indices,
        count: int,
        priors: Vector | None,
        rows: Indices,
        progress: Progress = silent,
    ) -> None:
        super().__init__(view, classes, count, rows, progress)
        self._classes = classes
        self.priors = self.shares if priors is None else np.where(self.shares > 0, priors, 0)

    def solve(self, reg: float) -> Discriminant:
        pairs = self._pairs(reg, len(self.shares))
        eigenvalues = pairs.correlations**2
        if np.any(eigenvalues > 1 - _LEAST_SPREAD):
            raise NoSpreadError(
                f"with reg={reg:g} the classes have no spread along the direction that separates them, "
                "so the likelihood ratio is infinite: use a larger reg"
            )
        directions = pairs.x_directions / np.sqrt(1 - eigenvalues)
        means = self._cross.T @ directions / np.sqrt(np.where(self.shares > 0, self.shares, 1))[:, None]
        return Discriminant(eigenvalues, directions, means)

    def score(self, reg: float, rows: Indices) -> float:
        """The accuracy."""
        rule = self.solve(reg)
        chosen = rule.classify(self.view.variates(rows, rule.directions, self.moments), self.priors)
        return float(np.mean(chosen == self._classes[rows]))


def quantile_slices(response: Vector, count: int) -> Indices:
    """Each value's slice, from 0, of at most `count` with about equal sizes. Equal values stay together."""
    _, positions, sizes = np.unique(response, return_inverse=True, return_counts=True)
    if len(sizes) <= count:
        return positions
    twice_the_middle = 2 * np.cumsum(sizes) - sizes
    _, slices = np.unique(twice_the_middle * count // (2 * len(response)), return_inverse=True)
    return slices[positions]


def slice_cross(
    view: View, rows: Indices, slices: Indices, count: int, moments: Moments
) -> tuple[Matrix, Vector]:
    """The covariance of some rows' features with their slices' whitened indicators, and the slices' shares.

    Column c is √p_c (f̄_c − f̄), so the matrix times its transpose is the covariance between slices.
    """
    sizes = np.bincount(slices[rows], minlength=count)
    deviations = view.totals(rows, slices[rows], count) - np.outer(moments.mean, sizes)
    return deviations / np.sqrt(np.maximum(sizes, 1) * len(rows)), sizes / len(rows)
