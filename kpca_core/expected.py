"""The expected residual: the mean squared distance of ψ(x) from the sample's axes, with x drawn from p."""

import math

import numpy as np

from kpca_core.densities import Density, NormalDensity
from kpca_core.estimate import Estimate
from kpca_core.kernels import GaussianKernel, Kernel
from kpca_core.mercer import MercerBasis
from kpca_core.solvers import Spectrum


def expected_residual(kernel: Kernel, density: Density, spectrum: Spectrum) -> Estimate:
    """The expected residual for each k."""
    assert isinstance(kernel, GaussianKernel)
    assert isinstance(density, NormalDensity)
    # Go out until the normal mass left over is nothing beside the smallest residual, which is at least Bᵏ.
    depth = -len(spectrum.eigenvalues) * math.log(MercerBasis(kernel.b, density.variance).ratio) + 36
    reach, deviation = math.sqrt(2 * min(depth, 705)), math.sqrt(density.variance)
    # The trapezoidal rule errs by the integrand's Fourier transform at 2π/step, here under e⁻⁶⁹.
    step = min(0.267 / math.sqrt(kernel.b + 1 / (4 * density.variance)), deviation / 4)
    half = math.ceil(reach * deviation / step)
    nodes = step * np.arange(-half, half + 1)
    mean = spectrum.mean_residual(nodes[:, None], step * density.pdf(nodes), recheck=True)
    return Estimate(mean.value, mean.rounding + math.exp(-(reach**2) / 2), mean.truncation)
