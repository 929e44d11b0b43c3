"""The expected residual: the mean squared distance of ψ(x) from the sample's axes, with x drawn from p."""

import math

import numpy as np

from kpca_core.densities import Density, NormalDensity
from kpca_core.estimate import Estimate
from kpca_core.kernels import GaussianKernel, Kernel
from kpca_core.solvers import Spectrum

_REACH = 10.0  # standard deviations; the normal mass beyond is 1.5e-23


def expected_residual(kernel: Kernel, density: Density, spectrum: Spectrum) -> Estimate:
    """The expected residual for each k."""
    if spectrum.expected is not None:
        return spectrum.expected
    assert isinstance(kernel, GaussianKernel)
    assert isinstance(density, NormalDensity)
    # The trapezoidal rule errs by the integrand's Fourier transform at 2π/step, here under e⁻⁶⁹.
    deviation = math.sqrt(density.variance)
    step = 0.267 / math.sqrt(kernel.b + 1 / (4 * density.variance))
    half = math.ceil(_REACH * deviation / step)
    nodes = step * np.arange(-half, half + 1)
    mean = spectrum.mean_residual(nodes[:, None], step * density.pdf(nodes))
    return Estimate(mean.value, mean.rounding + 3e-23, mean.truncation)
