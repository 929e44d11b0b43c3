"""The expected residual: the mean squared distance of ψ(x) from the sample's axes, with x drawn from p."""

from collections.abc import Callable

import numpy as np

from kpca_core.common import EPS, Estimate, Matrix, Progress, Vector, blocks, sums_after
from kpca_core.densities import Density, drawn
from kpca_core.kernels import Kernel
from kpca_core.kernels.gaussian import AnchoredGaussian
from kpca_core.solvers import Spectrum
from kpca_core.solvers.expansion import ExpansionAxes
from kpca_core.solvers.spectrum import scores_and_residuals

# For anchors p and q: each E κ(x, p); rows of E κ(x, p)κ(x, q); and what those miss of a squared score.
Moments = tuple[Vector, Callable[[slice], Matrix], float]


def by_sampling(kernel: Kernel, density: Density, fit: Spectrum, progress: Progress) -> Estimate:
    """The mean over fresh points, with four standard errors. Without a finite variance it is unknown."""
    count = int(np.clip(5e6 / fit.axes.width, 4000, 20_000))
    # The seed follows the fit, so that the errors of replicates average out.
    points = drawn(density, count, np.random.default_rng(int(np.float32(fit.eigenvalues[0]).view(np.uint32))))
    mean, error = fit.mean_residual(points, progress=progress), standard_errors(fit, points[:4000])[1]
    error = 4 * error * np.sqrt(4000 / count) if 2 * kernel.growth < density.moments else mean.value
    return Estimate(mean.value, mean.rounding, mean.truncation + error * (mean.error > 0))


def standard_errors(fit: Spectrum, points: Matrix) -> tuple[Vector, Vector]:
    """By k, those of the points' mean squared score and of their mean residual."""
    scores, beyond = scores_and_residuals(fit, points)
    squares, root = np.square(scores), np.sqrt(len(points))
    return squares.std(axis=0) / root, (sums_after(squares) + beyond[:, None]).std(axis=0) / root


def by_integrals(
    kernel: Kernel, density: Density, spectrum: Spectrum, moments: Callable[[Matrix], Moments]
) -> Estimate:
    """With the anchors' `moments`, a mean squared score is a quadratic form. κ(x, x) must be constant."""
    axes = spectrum.axes
    assert isinstance(axes, ExpansionAxes)
    anchors, coefficients = axes.anchors, axes.coefficients
    centre = np.zeros(len(anchors)) if axes.centre is None else axes.centre.weights
    if isinstance(axes.kernel, AnchoredGaussian):
        anchors = np.vstack([anchors, axes.kernel.origin])
        coefficients = np.vstack([coefficients, -coefficients.sum(axis=0)])
        centre = np.append(centre, 1 - centre.sum())
    means, products, left_out = moments(anchors)
    length = float(kernel.diagonal(anchors[:1])[0])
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
    cancelled *= 10 * length**2 if left_out else 1  # a series is interpolated
    extra = np.pad(cancelled, (0, len(mean.value) - axes.count), mode="edge") if axes.count else 64 * EPS
    return Estimate(
        mean.value, mean.rounding + extra, mean.truncation + left_out * np.arange(1, len(mean.value) + 1)
    )
