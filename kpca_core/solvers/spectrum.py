"""What every solver returns: eigenvalues with their errors, and axes to project new points on."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import (
    EPS,
    TINY,
    Estimate,
    Indices,
    Matrix,
    Progress,
    Vector,
    blocks,
    padded,
    silent,
    sums_after,
)
from kpca_core.common.arrays import WIDE, disagreement
from kpca_core.common.work import kernel_threads
from kpca_core.kernels import Kernel
from kpca_core.kernels.base import in_domain
from kpca_core.solvers.expansion import ExpansionAxes
from kpca_core.solvers.mercer_axes import MercerAxes
from kpca_core.solvers.problem import Problem

TIE = 1e-6  # eigenvalues this close, relatively, count as equal
Axes = ExpansionAxes | MercerAxes  # orthonormal directions in feature space, largest eigenvalue first


def ties_among(values: Vector) -> Indices:
    """Each k, from 1, at which these descending eigenvalues are above zero and equal to the next."""
    return np.flatnonzero((values[1:] > 0) & (values[1:] >= (1 - TIE) * values[:-1])) + 1


class Eigenvalues:
    """What a sample's spectrum and a process's have in common: each `eigenvalue`, and the `tail` past it."""

    eigenvalue: Estimate
    tail: Estimate

    @property
    def eigenvalues(self) -> Vector:
        """Descending. One that rounding hides is 0 with a positive error; an exact zero has no error."""
        return self.eigenvalue.value

    @property
    def error(self) -> Vector:
        """The true eigenvalue lies within this of the reported one."""
        return self.eigenvalue.error

    @property
    def total(self) -> float:
        """The sum of all the eigenvalues."""
        return float(self.eigenvalues[0] + self.tail.value[0])

    @property
    def ties(self) -> Indices:
        """Each k at which an eigenvalue above 0 equals the next, so that the first k axes are not unique."""
        return ties_among(self.eigenvalue.shown)


@dataclass(frozen=True, eq=False)
class Spectrum(Eigenvalues):
    """The leading eigenvalues μ of a `kernel`'s Gram matrix divided by m, as the named `solver` found them.

    `eigenvalue` and `tail` (Σ_{i>k} μᵢ) carry their errors, and at most `rank` eigenvalues differ from zero.
    The `axes` take points of the sample's `dimension`, measured from its mean feature if `centered`.
    """

    solver: str
    eigenvalue: Estimate
    tail: Estimate = field(repr=False)
    rank: int
    dimension: int
    kernel: Kernel = field(repr=False)
    centered: bool
    axes: Axes = field(repr=False)

    def first(self, count: int) -> "Spectrum":
        """The same spectrum, as far as its first `count` eigenvalues and axes."""
        eigenvalue, tail = self.eigenvalue.first(count), self.tail.first(count)
        return replace(self, eigenvalue=eigenvalue, tail=tail, axes=self.axes.first(count))

    def project(
        self, points: ArrayLike, *, progress: Progress = silent
    ) -> Iterator[tuple[slice, Matrix, Vector]]:
        """Yield, for each block of `points`: its slice, its scores, and its residuals beyond all the axes.

        An axis that does not exist, or that rounding hides, scores zero. Signs are the solver's own.
        """
        rows = in_domain(self.kernel, "points", points, self.dimension)
        for block, scores, remainder in _projections(self.axes, rows, progress):
            missing = len(self.eigenvalues) - self.axes.count
            yield (
                block,
                np.pad(scores, ((0, 0), (0, missing))) if missing else scores,
                np.maximum(remainder, 0),
            )

    def mean_residual(
        self,
        points: ArrayLike,
        weights: Vector | None = None,
        *,
        recheck: bool = False,
        progress: Progress = silent,
    ) -> Estimate:
        """By k, the mean squared distance of `points` from the span of the first k axes, with its error.

        `weights` should sum to 1, and are equal by default. `recheck` spends a second pass to resolve means
        under about 1e-20, where the solver can.
        """
        rows = in_domain(self.kernel, "points", points, self.dimension)
        weights = np.full(len(rows), 1 / len(rows)) if weights is None else weights
        power, beyond = _mean_squares(self.axes, rows, weights, progress)
        if recheck and isinstance(self.axes, MercerAxes) and self.axes.twin and beyond < 1e-12:
            twin_power, twin_beyond = _mean_squares(self.axes.twin, rows * (1 + 2 * EPS), weights, progress)
            residual = sums_after(power) + beyond
            moved = disagreement(residual, sums_after(twin_power) + twin_beyond)
            return self.residual_from_power(power, beyond, moved + residual * self.axes.slack + TINY)
        if isinstance(self.axes, ExpansionAxes) and np.any(self.eigenvalue.truncation):
            return self.residual_from_power(power, beyond, outside=self.axes.mean_outside(rows, weights))
        return self.residual_from_power(power, beyond)

    def residual_from_power(
        self, power: Vector, beyond: float, measured: Vector | float = np.inf, outside: float = 0.0
    ) -> Estimate:
        """Mean residuals by k, from each axis's mean squared score, `power`, and the mean left `beyond` them.

        `measured` is their rounding error, where that is known better than the axes' own estimate. `outside`
        is the points' mean squared distance from the span that a low-rank solver kept.
        """
        count = self.axes.count
        if complete := count == self.kernel.feature_dimension(self.dimension, self.centered):
            beyond = 0.0
        residual = np.maximum(sums_after(power) + beyond, 0)
        rounding = np.minimum(self.axes.rounding(residual, power), measured)
        rounding = rounding + 2 * self._turn() * np.sqrt((residual + power) * residual)
        if complete:  # the axes span the whole feature space, so exactly nothing is left
            rounding[-1] = 0

        # Past the rank there are no more axes, and the residual stays level.
        # Axes that exist but were not resolved may take any part of what is left.
        length, level = len(self.eigenvalues), max(beyond, 0.0)
        last_error = rounding[-1] if len(rounding) else 16 * EPS * max(1.0, level)
        unresolved = level if self.axes.count < self.rank else 0.0
        residual = padded(residual, length, level)
        # These are the residuals of the axes found. Those of the true axes differ about as the training
        # residuals do, scaled up by as much as the points are stranger than the sample.
        strangeness = residual / (self.tail.value + self.tail.error + EPS * residual + TINY)
        truncation = 2 * self.tail.truncation * np.maximum(1, strangeness)
        # True axis i leans out of the kept span by at most √(certificate/μᵢ). That is counted already for
        # points as near to the span as the sample is.
        outside -= 1.5 * float(np.max(self.tail.truncation))
        if outside > 0 and count:
            lean = np.cumsum(power / self.eigenvalues[:count]) * np.max(self.eigenvalue.truncation)
            truncation = truncation + padded(
                2 * np.sqrt(lean * outside), length, 2 * np.sqrt(lean[-1] * outside)
            )
        return Estimate(residual, padded(rounding, length, last_error + unresolved), truncation)

    def _turn(self) -> Vector:
        """The angle by which rounding can turn axis k towards the next: error over gap (Davis and Kahan).

        Across a tie any angle gives valid axes, so it counts for nothing.
        """
        count = self.axes.count
        values = padded(self.eigenvalues, count + 1, 0.0)
        gaps = values[:-1] - values[1:]
        return self.eigenvalue.rounding[:count] / np.where(gaps > TIE * values[:-1], gaps, np.inf)


# The last wide points that each fit projected. A verdict reads its held-out rows four times.
_recent: WeakKeyDictionary[Axes, tuple[bytes, list[tuple[slice, Matrix, Vector]]]] = WeakKeyDictionary()


def _projections(axes: Axes, points: Matrix, progress: Progress) -> Iterator[tuple[slice, Matrix, Vector]]:
    dimension, found = points.shape[1], []
    mark = blake2b(points.tobytes()).digest() if dimension > max(WIDE, axes.count) else b""
    if mark and (known := _recent.get(axes)) and known[0] == mark:
        yield from ((block, scores.copy(), remainder.copy()) for block, scores, remainder in known[1])
        return
    for block in blocks(len(points), axes.width, max(2**20, axes.width * dimension)):
        with kernel_threads(dimension):
            scores, remainder = axes.project(points[block])
        found += [(block, scores.copy(), remainder.copy())] if mark else []
        yield block, scores, remainder
        progress("Projecting points", block.stop / len(points))
    _recent[axes] = mark, found


def _mean_squares(axes: Axes, points: Matrix, weights: Vector, progress: Progress) -> tuple[Vector, float]:
    """Each axis's mean squared score, and the mean that all of them leave."""
    power, beyond = np.zeros(axes.count), 0.0
    for block, scores, remainder in _projections(axes, points, progress):
        power += weights[block] @ np.square(scores, out=scores)
        beyond += float(weights[block] @ remainder)
    return power, beyond


def assemble(
    solver: str,
    problem: Problem,
    eigenvalue: Estimate,
    tail: Estimate,
    axes: Axes,
) -> Spectrum:
    """Finish a solver's result: clear the noise, and add the zeros past the rank."""
    length, rank = problem.n_components, problem.rank

    def finish(estimate: Estimate, zero_from: int, inexact: Vector | float) -> Estimate:
        count = len(estimate.value)
        ceiling = float(max(estimate.value[-1], 0) + estimate.error[-1]) if count else 0.0
        value = padded(estimate.value, length, 0.0)
        rounding = padded(estimate.rounding, length, ceiling)
        truncation = padded(np.broadcast_to(estimate.truncation, count), length, 0.0) + inexact
        noise = np.logical_or.accumulate(value <= rounding)
        rounding[noise] += np.maximum(value[noise], 0)
        value[noise] = 0
        for array in (value, rounding, truncation):
            array[zero_from:] = 0
        return Estimate(value, rounding, truncation)

    dimension = problem.points.shape[1]
    return Spectrum(
        solver,
        finish(eigenvalue, rank, problem.entry_error),  # Weyl: ‖error/m‖ is at most its largest entry.
        finish(tail, max(rank - 1, 0), problem.entry_error * np.sqrt(np.arange(2, length + 2))),
        rank,
        dimension,
        problem.kernel,
        problem.centered,
        axes,
    )


def scores_and_residuals(
    spectrum: Spectrum, points: Matrix, progress: Progress = silent
) -> tuple[Matrix, Vector]:
    """Each point's scores, with the solver's own signs, and its residual beyond all the axes."""
    scores, residuals = np.empty((len(points), len(spectrum.eigenvalues))), np.empty(len(points))
    for block, *parts in spectrum.project(points, progress=progress):
        scores[block], residuals[block] = parts
    return scores, residuals


def oriented_scores(spectrum: Spectrum, sample: Matrix, progress: Progress = silent) -> tuple[Matrix, Vector]:
    """The sample's scores, with each column's largest entry made positive, and the signs that did it."""
    scores, _ = scores_and_residuals(spectrum, sample, progress)
    signs = column_signs(scores, sample)
    scores *= signs
    return scores, signs


def column_signs(scores: Matrix, sample: Matrix) -> Vector:
    """The sign of each column's largest entry in size. Among equals, the least point decides."""
    signs = np.ones(scores.shape[1])
    for k, column in enumerate(scores.T):
        sizes = np.abs(column)
        if sizes.any():
            largest = np.flatnonzero(sizes >= (1 - 1e-6) * sizes.max())
            signs[k] = np.sign(column[largest[np.lexsort(sample[largest].T[::-1])[0]]])
    return signs
