"""Every eigenvalue to full relative accuracy, for the Gaussian kernel in one dimension."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from kpca_core.arrays import EPS, TINY, Matrix, Vector, sums_after
from kpca_core.densities import NormalDensity
from kpca_core.estimate import Estimate
from kpca_core.kernels import GaussianKernel
from kpca_core.mercer import MercerBasis
from kpca_core.solvers.graded import MAX_FEATURES, Factorisation, factorise
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum, assemble, past_the_axes

# Empirical, and checked in the tests against arithmetic of a thousand bits and more.
_LEAST_RELATIVE_ERROR = 2e-11
_SAFETY = 100.0


@dataclass(frozen=True, eq=False)
class MercerAxes:
    """Axes as columns of coordinates in the Mercer basis. `slack` is each one's relative error."""

    basis: MercerBasis
    coordinates: Matrix
    mean: Vector | None
    slack: Vector

    @property
    def count(self) -> int:
        return self.coordinates.shape[1]

    @property
    def width(self) -> int:
        return len(self.coordinates)

    def project(self, points: Matrix) -> tuple[Matrix, Vector]:
        x = points[:, 0]
        features = self.basis.features(x, self.width)
        outside = self._outside(x, features)
        if self.mean is not None:
            features -= self.mean[:, None]
        scores = self.coordinates.T @ features
        # Subtracting vectors, not squared lengths, leaves an error of ε² where the other leaves ε.
        features -= self.coordinates @ scores
        return scores.T, np.einsum("ij,ij->j", features, features) + outside

    def _outside(self, x: Vector, features: Matrix) -> Vector:
        """Σ ψᵢ(x)² over the features past the basis."""
        outside = 1 - np.einsum("ij,ij->j", features, features)
        small = outside < 1e-4
        outside[small] = 0
        pending = np.flatnonzero(small & (np.abs(features[-2:]).max(axis=0) > self._negligible))
        count = self.width
        while len(pending):
            count += count // 2 + 8
            further = self.basis.features(x[pending], count)[self.width :]
            outside[pending] = np.einsum("ij,ij->j", further, further)
            last = np.abs(further[-2:]).max(axis=0)
            pending = pending[last > np.maximum(self._negligible, 1e-7 * np.sqrt(outside[pending]))]
        return outside

    @property
    def _negligible(self) -> float:
        return 1e-16 * math.sqrt(self.basis.first_eigenvalue)

    def rounding(self, residual: Vector, power: Vector) -> Vector:
        noise = _vector_noise(self.width)
        return 2 * noise * np.sqrt(residual) + noise**2 + residual * self.slack


def applies(problem: Problem) -> bool:
    """Whether the problem has the Mercer expansion that this solver needs."""
    return (
        isinstance(problem.kernel, GaussianKernel)
        and problem.points.shape[1] == 1
        and len(problem.points) > 1
    )


def solve(problem: Problem) -> Spectrum:
    """The spectrum, in the density's own basis if the sample suits it, else in one fitted to the sample."""
    if not applies(problem):
        raise UnsuitableError("solver='deep' needs a GaussianKernel and distinct one-dimensional points")
    assert isinstance(problem.kernel, GaussianKernel)
    x, weights = problem.points[:, 0], problem.weights
    mean = float(x[0] + weights @ (x - x[0]))
    variance = float(weights @ (x - mean) ** 2)
    if isinstance(problem.density, NormalDensity):
        known = problem.density.variance
        if mean**2 < 9 * known and known / 100 < variance < 9 * known:
            try:
                return _solve(problem, MercerBasis(problem.kernel.b, known), own_basis=not problem.centered)
            except UnsuitableError:
                pass
    return _solve(problem, MercerBasis(problem.kernel.b, variance, mean), own_basis=False)


def _solve(problem: Problem, basis: MercerBasis, *, own_basis: bool) -> Spectrum:
    if not 1e-280 < basis.ratio < 1 - 25 / MAX_FEATURES or basis.variance < 1e-280:
        raise UnsuitableError("solver='deep' cannot reach this sample: the kernel is too narrow or too wide")
    t, wanted = basis.coordinate(problem.points[:, 0]), problem.n_axes

    def run(t: Vector, steps: int) -> Factorisation:
        return factorise(
            basis, t, problem.weights, wanted, centered=problem.centered, complete=own_basis, steps=steps
        )

    first = run(t, wanted + 15 + round(6 * math.sqrt(basis.b * basis.variance)))
    noise = _vector_noise(len(first.axes))
    columns = _columns(first, basis, wanted, own_basis)
    errors = [2 * noise * np.sqrt(column) + noise**2 for column in columns]
    if first.eigenvalues[min(wanted, len(first.eigenvalues) - 1)] < 1e-10:
        # The bound above says too little here. Rounding acts like a nudge to each point, so nudge them
        # on purpose, and see how far every result moves. Nearly equal points show up this way.
        nudge = np.random.default_rng(0).uniform(2, 4, len(t))
        nudge[::2] *= -1
        second = _columns(run(t + nudge * EPS * np.abs(t).max(), first.steps), basis, wanted, own_basis)
        errors = [np.minimum(*pair) for pair in zip(errors, map(_movement, columns, second), strict=True)]
    eigenvalue, tail, *expected = (
        Estimate(column, error + _LEAST_RELATIVE_ERROR * column + first.omitted + TINY)
        for column, error in zip(columns, errors, strict=True)
    )

    count = int(np.sum(np.logical_and.accumulate(eigenvalue.value > 2 * eigenvalue.error)))
    slack = eigenvalue.error[:count] / eigenvalue.value[:count]
    axes = MercerAxes(basis, np.ascontiguousarray(first.axes[:, :count]), first.mean, slack)
    spectrum = assemble("deep", problem, eigenvalue, tail, axes)
    if not expected:
        return spectrum
    exact = Estimate(expected[0].value[:count], expected[0].error[:count])
    return replace(
        spectrum, expected=past_the_axes(exact, exact.value[-1], problem.n_components, problem.rank)
    )


def _columns(result: Factorisation, basis: MercerBasis, count: int, own_basis: bool) -> list[Vector]:
    """Eigenvalues, their tails and, in the density's own basis, the expected residuals. No subtraction."""
    columns = [result.eigenvalues, sums_after(result.eigenvalues)]
    if own_basis:
        size = len(result.axes)
        power = np.einsum("i,ij,ij->j", basis.eigenvalues(size), result.axes, result.axes)
        columns.append(sums_after(power) + basis.ratio**size)
    return [np.pad(column[:count], (0, max(0, count - len(column)))) for column in columns]


def _movement(first: Vector, second: Vector) -> Vector:
    """An error estimate from two runs. Neighbours are pooled, since two values can agree by luck."""
    larger = np.maximum(first, second)
    relative = np.abs(first - second) / (larger + TINY)
    pooled = np.minimum(maximum_filter1d(relative, 5), 100 * relative + 1e-9)
    return np.where(relative < 0.1, _SAFETY * pooled * larger, np.inf)


def _vector_noise(features: int) -> float:
    """The rounding error in a unit vector of this many features."""
    return EPS * (16 + features / 4)
