"""The expected residual: the mean squared distance of ψ(x) from the sample's axes, with x drawn from p."""

import math
from collections.abc import Callable

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Matrix, Progress, Vector, blocks, silent
from kpca_core.common.arrays import cdist
from kpca_core.densities import Density, NormalDensity, SphereDensity, gauss_legendre
from kpca_core.kernels import GaussianKernel, Kernel, LinearKernel, PolynomialKernel, WindowKernel
from kpca_core.kernels.gaussian import AnchoredGaussian
from kpca_core.process.gaussian import principal_coordinates
from kpca_core.process.sphere import mean_products
from kpca_core.solvers import Spectrum
from kpca_core.solvers.expansion import ExpansionAxes

_MAX_WORK = 6e7  # kernel values in one rule, past which it is not refined again


def expected_residual(
    kernel: Kernel,
    density: Density,
    sample: Matrix,
    spectrum: Spectrum,
    least: float,
    progress: Progress = silent,
) -> Estimate:
    """The expected residual for each k. None is below `least`, the last process tail."""
    depth = min(705.0, 36 - math.log(max(least, TINY if spectrum.solver == "deep" else EPS)))
    if isinstance(density, NormalDensity | SphereDensity):
        if isinstance(kernel, LinearKernel):  # the residual is quadratic, and this rule is exact for cubics
            arms = math.sqrt(density.variance * density.dimension) * np.eye(density.dimension)
            return spectrum.mean_residual(np.vstack([arms, -arms]))
        if density.dimension > 1:
            return _by_integrals(kernel, density, spectrum)
        if (
            isinstance(density, NormalDensity)
            and isinstance(kernel, GaussianKernel)
            and kernel.b * density.variance < 1e4
        ):
            return _by_trapezoids(kernel, density, spectrum, depth)
    return _by_panels(kernel, density, sample[:, 0], spectrum, max(depth, 36), progress)


def _by_trapezoids(
    kernel: GaussianKernel, density: NormalDensity, spectrum: Spectrum, depth: float
) -> Estimate:
    """The trapezoidal rule errs by the integrand's Fourier transform at 2π/step, here under e⁻⁶⁹."""
    deviation = math.sqrt(density.variance)
    step = min(0.267 / math.sqrt(kernel.b + 1 / (4 * density.variance)), deviation / 4)
    x, lengths = density.grid(math.ceil(2 * math.sqrt(2 * depth) * deviation / step), depth)
    mean = spectrum.mean_residual(x[:, None], lengths * density.pdf(x), recheck=True)
    return Estimate(mean.value, mean.rounding + 2 * math.exp(-depth), mean.truncation)


def _by_panels(
    kernel: Kernel, density: Density, x: Vector, spectrum: Spectrum, depth: float, progress: Progress
) -> Estimate:
    """Gauss–Legendre panels that follow the density, the kernel's width near the sample, and its kinks."""
    if isinstance(kernel, PolynomialKernel | LinearKernel):  # κ(x, x) grows, and takes back some of the decay
        degree = kernel.degree if isinstance(kernel, PolynomialKernel) else 1
        depth = min(600, (depth + 8 * degree) / (1 - 2 * degree / density.moments))
    coarse = density.grid(96, depth)[0]
    low, high = (
        end if math.isfinite(end) else near
        for end, near in zip(density.support, coarse[[0, -1]], strict=True)
    )
    parts = [coarse, np.array([low, high])]
    if math.isfinite(kernel.bandwidth):
        cells = np.unique(np.floor(x / (2 * kernel.bandwidth)))
        parts.append(
            2 * kernel.bandwidth * np.unique(cells[:, None] + [-15, -8, -5, *range(-3, 5), 6, 9, 16])
        )
    orders = (8, 12)
    if isinstance(spectrum.axes, ExpansionAxes) and (kernel.kink_order or not kernel.proven_definite):
        parts.append(spectrum.axes.anchors[:, 0])
        orders = (3, 5) if len(parts[-1]) > 1000 else (6, 9)
    edges = np.unique(np.clip(np.concatenate(parts), low, high))

    def mean(order: int) -> Estimate:
        nodes, weights = gauss_legendre(order)
        half = np.diff(edges)[:, None] / 2
        points = (edges[:-1, None] + half * (1 + nodes)).ravel()
        masses = (half * weights).ravel() * density.pdf(points)
        points, masses = points[masses > 0], masses[masses > 0]
        return spectrum.mean_residual(points[:, None], masses, recheck=True, progress=progress)

    for _ in range(3):
        rough, fine = map(mean, orders)
        change = np.abs(rough.value - fine.value)
        if (
            np.all(change <= 1e-7 * fine.value + fine.error)
            or 2 * len(edges) * orders[1] * spectrum.axes.width > _MAX_WORK
        ):
            break
        edges = np.union1d(edges, (edges[1:] + edges[:-1]) / 2)
    left_out = 4 * math.exp(-depth) * (fine.value != 0)
    return Estimate(fine.value, fine.rounding + 3 * change + left_out, fine.truncation)


def _moments(
    kernel: Kernel, density: Density, anchors: Matrix
) -> tuple[Vector, Callable[[slice], Matrix], float]:
    """E κ(x, p) for each anchor p; rows of E κ(x, p)κ(x, q); and what those miss of a squared score."""
    if isinstance(density, SphereDensity):
        mean, by_angle, left_out = mean_products(kernel, density.dimension)
        return (
            np.full(len(anchors), mean),
            lambda rows: by_angle(np.arccos(np.clip(anchors[rows] @ anchors.T, -1, 1))),
            left_out,
        )
    assert isinstance(kernel, GaussianKernel | WindowKernel)
    assert isinstance(density, NormalDensity)
    points, rates = principal_coordinates(kernel, anchors)
    once, twice = 1 + 2 * rates * density.variance, 1 + 4 * rates * density.variance
    apart, together = points * np.sqrt(rates / 2), points * np.sqrt(rates / (2 * twice))

    def products(rows: slice) -> Matrix:
        exponent = cdist(apart[rows], apart, "sqeuclidean") + cdist(together[rows], -together, "sqeuclidean")
        return np.asarray(np.exp(-exponent - np.log(twice).sum() / 2))

    return np.exp(-np.square(points) @ (rates / once) - np.log(once).sum() / 2), products, 0.0


def _by_integrals(kernel: Kernel, density: Density, spectrum: Spectrum) -> Estimate:
    """With those `_moments`, a mean squared score is a quadratic form. κ(x, x) is the same for every x."""
    axes = spectrum.axes
    assert isinstance(axes, ExpansionAxes)
    anchors, coefficients = axes.anchors, axes.coefficients
    centre = np.zeros(len(anchors)) if axes.centre is None else axes.centre.weights
    if isinstance(axes.kernel, AnchoredGaussian):
        anchors = np.vstack([anchors, axes.kernel.origin])
        coefficients = np.vstack([coefficients, -coefficients.sum(axis=0)])
        centre = np.append(centre, 1 - centre.sum())
    (means, products, left_out), length = (
        _moments(kernel, density, anchors),
        float(kernel.diagonal(anchors[:1])[0]),
    )
    squares, on_centre = np.zeros(axes.count), np.zeros(len(anchors))
    for block in blocks(len(anchors), len(anchors)):
        squares += np.einsum("ij,ij->j", coefficients[block], products(block) @ coefficients)
        if axes.centre is not None:
            on_centre[block] = kernel.matrix(anchors[block], anchors) @ centre
    shifts = on_centre @ coefficients
    power = np.maximum(squares - 2 * shifts * (means @ coefficients) + shifts**2, 0)
    total = length - 2 * float(centre @ means) + float(centre @ on_centre)
    outside = 0.0
    if axes.span is not None:  # it only scales an error, so a seeded average will do
        draws = density.draw(2000, np.random.default_rng(0))
        outside = axes.mean_outside(draws, np.full(2000, 1 / 2000))
    mean = spectrum.residual_from_power(power, total - float(power.sum()), outside=outside)
    # The quadratic forms cancel: their terms are as large as the coefficients' squares.
    cancelled = 64 * EPS * (1 + np.cumsum(np.square(coefficients).sum(axis=0)) + float(centre @ centre))
    cancelled *= 10 * length**2 if isinstance(density, SphereDensity) else 1  # for the interpolation
    extra = np.pad(cancelled, (0, len(mean.value) - axes.count), mode="edge") if axes.count else 64 * EPS
    return Estimate(
        mean.value, mean.rounding + extra, mean.truncation + left_out * np.arange(1, len(mean.value) + 1)
    )
