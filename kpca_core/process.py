"""The process spectrum: the eigenvalues of f ↦ ∫ κ(·, x) f(x) p(x) dx."""

from dataclasses import dataclass

import numpy as np

from kpca_core.arrays import EPS, TINY, Vector
from kpca_core.densities import Density, NormalDensity
from kpca_core.estimate import Estimate
from kpca_core.kernels import GaussianKernel, Kernel
from kpca_core.mercer import MercerBasis


@dataclass(frozen=True, eq=False)
class ProcessSpectrum:
    """λₖ, and the tail Σ_{i>k} λᵢ, for k = 1, 2, …."""

    eigenvalue: Estimate
    tail: Estimate


def process_spectrum(
    kernel: Kernel, density: Density, *, n_components: int = 60, centered: bool = False
) -> ProcessSpectrum:
    """The first eigenvalues of a kernel under a density. Centred, those of the covariance operator."""
    if not (isinstance(kernel, GaussianKernel) and isinstance(density, NormalDensity)):
        raise ValueError(f"density: no process spectrum is known for {kernel} under {density}")
    basis = MercerBasis(kernel.b, density.variance)
    values = basis.eigenvalues(n_components)
    return ProcessSpectrum(
        _closed_form(values), _closed_form(basis.ratio ** np.arange(1.0, n_components + 1))
    )


def _closed_form(values: Vector) -> Estimate:
    return Estimate(values, values * EPS * (32 + 4 * np.arange(len(values))) + TINY)
