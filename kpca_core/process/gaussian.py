"""Gaussian kernels under a normal density: products of one-dimensional Mercer expansions."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from kpca_core.common import EPS, TINY, Estimate, Matrix, Progress, Vector, sums_after
from kpca_core.common.arrays import cdist
from kpca_core.densities import NormalDensity
from kpca_core.kernels import GaussianKernel, WindowKernel
from kpca_core.process.base import Process, ProcessSpectrum
from kpca_core.process.expected import Moments, by_integrals
from kpca_core.process.line import Line, depth_for
from kpca_core.process.product import Product
from kpca_core.solvers import Spectrum
from kpca_core.solvers.mercer import MercerBasis


def _is_gaussian(process: Process) -> bool:
    is_normal = isinstance(process.density, NormalDensity)
    return is_normal and isinstance(process.kernel, GaussianKernel | WindowKernel)


class GaussianLine(Line):
    """The paper's example."""

    @property
    def suits(self) -> bool:
        return self.density.dimension == 1 and _is_gaussian(self)

    @cached_property
    def _shape(self) -> tuple[float, float]:
        """b and σ²."""
        kernel, density = (self.kernel.factors(1) or [])[0], self.density
        assert isinstance(kernel, GaussianKernel)
        assert isinstance(density, NormalDensity)
        return kernel.b, float(density.variances[0])

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        return _by_levels(*self._shape, 1, count, centered)

    def scores(self, points: Matrix, count: int) -> Matrix:
        return MercerBasis(*self._shape).features(points[:, 0], count).T

    def mean_scores(self, count: int) -> Vector:
        return self.spectrum(count, False).eigenvalues * MercerBasis(*self._shape).unit_function(count)

    @property
    def has_short_series(self) -> bool:
        return math.prod(self._shape) <= 5

    def expected_residual(self, sample: Matrix, fit: Spectrum, least: float, progress: Progress) -> Estimate:
        """The trapezoidal rule errs by the integrand's Fourier transform at 2π/step, here under e⁻⁶⁹."""
        (b, variance), depth = self._shape, depth_for(fit, least)
        if b * variance >= 1e4:
            return super().expected_residual(sample, fit, least, progress)
        step = min(0.267 / math.sqrt(b + 1 / (4 * variance)), math.sqrt(variance) / 4)
        x, masses = self.density.rule(math.ceil(2 * math.sqrt(2 * depth * variance) / step), depth)
        mean = fit.mean_residual(x[:, None], masses, recheck=True)
        return Estimate(mean.value, mean.rounding + 2 * math.exp(-depth), mean.truncation)


class GaussianProduct(Product):
    """In the right coordinates, p is N(0, I) and κ is exp(−Σ bᵢ(xᵢ − yᵢ)²)."""

    method = "closed form"
    most_orders = 3000

    @property
    def suits(self) -> bool:
        return _is_gaussian(self)

    @cached_property
    def _principal(self) -> tuple[Vector, Matrix]:
        """The bᵢ, and the map to those coordinates."""
        kernel, density = self.kernel, self.density
        assert isinstance(kernel, GaussianKernel | WindowKernel)
        assert isinstance(density, NormalDensity)
        deviations = np.sqrt(density.variances)
        turned, own = principal_coordinates(kernel, np.diag(deviations))
        rates, directions = np.linalg.eigh(turned * own @ turned.T)
        return np.maximum(rates, 1e-50), directions / deviations[:, None]

    @property
    def parts(self) -> Sequence[Line]:
        return [GaussianLine(GaussianKernel(b), NormalDensity(1)) for b in self._principal[0].tolist()]

    def coordinates(self, points: Matrix) -> Matrix:
        return points @ self._principal[1]

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        rates = self._principal[0]
        if np.all(rates == rates[0]):
            return _by_levels(float(rates[0]), 1, len(rates), count, centered)
        return super().spectrum(count, centered)

    def expected_residual(self, sample: Matrix, fit: Spectrum, least: float, progress: Progress) -> Estimate:
        return by_integrals(self.kernel, self.density, fit, self._moments)

    def _moments(self, anchors: Matrix) -> Moments:
        points, rates = self.coordinates(anchors), self._principal[0]
        once, twice = 1 + 2 * rates, 1 + 4 * rates
        apart, together = points * np.sqrt(rates / 2), points * np.sqrt(rates / (2 * twice))

        def products(rows: slice) -> Matrix:
            exponent = cdist(apart[rows], apart, "sqeuclidean") + cdist(
                together[rows], -together, "sqeuclidean"
            )
            return np.asarray(np.exp(-exponent - np.log(twice).sum() / 2))

        return np.exp(-np.square(points) @ (rates / once) - np.log(once).sum() / 2), products, 0.0


def principal_coordinates(kernel: GaussianKernel | WindowKernel, points: Matrix) -> tuple[Matrix, Vector]:
    """The points in coordinates where the kernel is exp(−Σ bᵢ(xᵢ − yᵢ)²), and those bᵢ."""
    if isinstance(kernel, WindowKernel):
        return points @ kernel.directions, kernel.rates
    return points, np.full(points.shape[1], kernel.b)


def _by_levels(b: float, variance: float, d: int, count: int, centered: bool) -> ProcessSpectrum:
    """Level n has the eigenvalue (1 − B)ᵈBⁿ, repeated C(n + d − 1, d − 1) times."""
    basis = MercerBasis(b, variance)
    log_ratio = math.log(basis.ratio) if basis.ratio < 0.5 else math.log1p(-basis.first_eigenvalue)
    wanted = next(n for n in range(count + 1) if math.comb(n + d, d) > count) + 1  # levels
    # Where levels fall fast, a tail is summed from further ones. Elsewhere it is large enough to subtract.
    further = math.ceil((40 + 4 * d) / -log_ratio) + 2
    summed = further <= 4 * wanted + 40 * d
    n = np.arange(wanted + (further if summed else 0), dtype=np.float64)
    values = np.exp(d * math.log(basis.first_eigenvalue) + n * log_ratio)
    repeats = np.exp(np.minimum(gammaln(n + d) - gammaln(n + 1) - gammaln(d), 700)).round()
    total, uncertainty = 1.0, 0.0
    if centered:
        shrink, uncertainty = _centred_levels(log_ratio, d, len(values[::2]))
        repeats[::2] -= 1
        values, repeats = np.append(values, values[::2] * shrink), np.append(repeats, np.ones(len(shrink)))
        order = np.argsort(-values, kind="stable")
        values, repeats = values[order], repeats[order]
        total = -math.expm1(-d / 2 * math.log1p(4 * b * variance))

    level = np.searchsorted(np.cumsum(repeats), np.arange(1, count + 1))
    eigenvalues = values[level]
    relative = EPS * (64 + 8 * np.abs(np.log(eigenvalues + TINY))) + uncertainty
    if summed:
        tail = (
            sums_after(values * repeats)[level]
            + (np.cumsum(repeats)[level] - np.arange(1, count + 1)) * eigenvalues
        )
        tail_error = tail * (relative + 100 * EPS * (d + 1))
    else:
        tail, tail_error = total - np.cumsum(eigenvalues), np.cumsum(eigenvalues * relative) + 4 * EPS
    return ProcessSpectrum(
        Estimate(eigenvalues, eigenvalues * relative + TINY), Estimate(tail, tail_error + TINY)
    )


def _centred_levels(log_ratio: float, d: int, count: int) -> tuple[Vector, float]:
    """The factor by which centring shrinks one eigenvalue of each even level, and its relative error.

    Centring subtracts a matrix of rank one. The constant function has a squared length proportional to
    cᵢB²ⁱ on level 2i, with cᵢ = Γ(i + d/2)/i!, and none on odd levels. So the new eigenvalue y·λ₂ⱼ solves
    the secular equation Σᵢ cᵢ/(1 − y·B²⁽ʲ⁻ⁱ⁾) = 0, which has one root between B² and 1.
    """
    terms = count + math.ceil((20 + d) / -log_ratio) + 2
    if count * terms > 2e6:  # B is so near 1 that the middle of that interval will do
        return np.full(count, math.exp(log_ratio)), -1.1 * log_ratio
    i = np.arange(terms)
    log_weights = gammaln(i + d / 2) - gammaln(i + 1)
    weights = np.exp(log_weights - log_weights.max())
    offsets = 2 * log_ratio * (np.arange(count)[:, None] - i)
    low, high = np.full(count, 2 * log_ratio), np.zeros(count)
    with np.errstate(divide="ignore"):
        for _ in range(60):
            middle = (low + high) / 2
            above = -1 / np.expm1(np.minimum(middle[:, None] + offsets, 700)) @ weights > 0
            low, high = np.where(above, low, middle), np.where(above, middle, high)
    return np.exp((low + high) / 2), 1e-13
