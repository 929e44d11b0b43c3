"""What every solver returns: eigenvalues with their errors, and axes to project new points on."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from kpca_core import checks
from kpca_core.arrays import Indices, Matrix, Vector, blocks, sums_after
from kpca_core.estimate import Estimate
from kpca_core.solvers.problem import Problem

TIE = 1e-6  # eigenvalues this close, relatively, count as equal


class Axes(Protocol):
    """Orthonormal directions in feature space, largest eigenvalue first."""

    @property
    def count(self) -> int:
        """How many axes the solver could resolve."""

    @property
    def width(self) -> int:
        """How many numbers a point needs while it is being projected."""

    def project(self, points: Matrix) -> tuple[Matrix, Vector]:
        """Each point's scores, and its squared distance from the span of all the axes."""

    def rounding(self, residual: Vector, power: Vector) -> Vector:
        """The rounding error of mean residuals, given each axis's mean squared score."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The leading eigenvalues μ of the Gram matrix divided by m.

    `eigenvalue` and `tail` (Σ_{i>k} μᵢ) carry their errors. `expected` is the expected residual,
    when the solver had it for nothing.
    """

    solver: str
    eigenvalue: Estimate
    tail: Estimate = field(repr=False)
    rank: int
    dimension: int
    axes: Axes = field(repr=False)
    expected: Estimate | None = field(default=None, repr=False)

    @property
    def eigenvalues(self) -> Vector:
        """μ, descending. One that rounding hides is 0 with a positive error; an exact zero has no error."""
        return self.eigenvalue.value

    @property
    def error(self) -> Vector:
        """The true eigenvalue lies within this of the reported one."""
        return self.eigenvalue.error

    @property
    def ties(self) -> Indices:
        """Each k at which μₖ = μₖ₊₁ > 0, so that the first k axes are not unique."""
        values = self.eigenvalue.shown
        return np.flatnonzero((values[1:] > 0) & (values[1:] >= (1 - TIE) * values[:-1])) + 1

    def mean_residual(self, points: ArrayLike, weights: Vector | None = None) -> Estimate:
        """The points' mean squared distance from the span of the first k axes, for each k."""
        rows = checks.points("points", points, self.dimension)
        weights = np.full(len(rows), 1 / len(rows)) if weights is None else weights
        power, beyond = np.zeros(self.axes.count), 0.0
        for block in blocks(len(rows), self.axes.width):
            scores, remainder = self.axes.project(rows[block])
            power += weights[block] @ np.square(scores, out=scores)
            beyond += float(weights[block] @ remainder)
        return self.residual_from_power(power, beyond)

    def residual_from_power(self, power: Vector, beyond: float) -> Estimate:
        """Mean residuals from each axis's mean squared score, and the mean that all of them leave."""
        residual = np.maximum(sums_after(power) + beyond, 0)
        rounding = self.axes.rounding(residual, power)
        return past_the_axes(Estimate(residual, rounding), beyond, len(self.eigenvalues), self.rank)


def past_the_axes(residual: Estimate, beyond: float, length: int, rank: int) -> Estimate:
    """Extend residuals to `length` values of k.

    Past the rank there are no more axes, and the residual stays level. Axes that exist but were not
    resolved may take any part of what is left.
    """
    count = len(residual.value)
    last_error = float(residual.error[-1]) if count else 1e-15 * max(1.0, beyond)
    level = max(beyond, 0.0)
    return Estimate(
        _padded(residual.value, length, level),
        _padded(residual.rounding, length, last_error + (level if count < rank else 0.0)),
    )


def assemble(
    solver: str,
    problem: Problem,
    eigenvalue: Estimate,
    tail: Estimate,
    axes: Axes,
    expected: Estimate | None = None,
) -> Spectrum:
    """Finish a solver's result: clear the noise, and add the zeros past the rank."""
    length, rank = problem.n_components, problem.rank

    def finish(estimate: Estimate, zero_from: int) -> Estimate:
        count = len(estimate.value)
        ceiling = float(max(estimate.value[-1], 0) + estimate.error[-1]) if count else 0.0
        value = _padded(estimate.value, length, 0.0)
        rounding = _padded(estimate.rounding, length, ceiling)
        truncation = _padded(np.broadcast_to(estimate.truncation, count), length, 0.0)
        noise = np.logical_or.accumulate(value <= rounding)
        rounding[noise] += np.maximum(value[noise], 0)
        value[noise] = 0
        for array in (value, rounding, truncation):
            array[zero_from:] = 0
        return Estimate(value, rounding, truncation)

    dimension = problem.points.shape[1]
    return Spectrum(
        solver, finish(eigenvalue, rank), finish(tail, max(rank - 1, 0)), rank, dimension, axes, expected
    )


def _padded(values: Vector, length: int, fill: float) -> Vector:
    return np.concatenate([values[:length], np.full(max(0, length - len(values)), fill)])
