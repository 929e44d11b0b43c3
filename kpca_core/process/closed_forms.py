"""The kernels whose spectrum on an interval is known exactly."""

import math

import numpy as np
from scipy import special

from kpca_core.common import Estimate, sums_after
from kpca_core.densities import Density, UniformDensity
from kpca_core.kernels import BrownianKernel, Kernel, LaplacianKernel, PeriodicKernel
from kpca_core.process.base import ProcessSpectrum, from_formula


def closed_form(kernel: Kernel, density: Density, count: int, centered: bool) -> ProcessSpectrum | None:
    """The spectrum, if this pair has a formula."""
    match kernel, density:
        case BrownianKernel(), UniformDensity(low=low, high=high) if low == 0 or centered:
            return _brownian(high - low, count, centered)
        case LaplacianKernel(c=c), UniformDensity(low=low, high=high) if not centered:
            return _laplacian(c * (high - low) / 2, count)
        case PeriodicKernel(s=s), UniformDensity(low=low, high=high) if s < 1e8 and _is_whole_turns(
            high - low
        ):
            return _periodic(s, count, centered)
    return None


def _brownian(length: float, count: int, centered: bool) -> ProcessSpectrum:
    """length/(π²(i + ½)²) for i = 0, 1, …. Centred, i + 1 takes the place of i + ½."""
    frequencies = np.arange(count) + (1.0 if centered else 0.5)
    scale = length / math.pi**2
    return from_formula(scale / frequencies**2, scale * special.polygamma(1, frequencies + 1))


def _laplacian(ch: float, count: int) -> ProcessSpectrum:
    """On [−h, h]: ch/(u² + c²h²), where u = ωh solves u = iπ/2 + atan(ch/u)."""
    start = np.arange(count) * math.pi / 2
    u = start + math.pi / 2
    u[0] = min(u[0], math.sqrt(ch))
    for _ in range(60):  # Newton's method. The equation is concave, so it converges from one side
        u -= (u - start - np.arctan2(ch, u)) / (1 + ch / (u**2 + ch**2))
    eigenvalues = ch / (u**2 + ch**2)
    return from_formula(eigenvalues, 1 - np.cumsum(eigenvalues), subtracted_from=1)


def _is_whole_turns(length: float) -> bool:
    turns = length / (2 * math.pi)
    return abs(turns - round(turns)) < 1e-14 * turns


def _periodic(s: float, count: int, centered: bool) -> ProcessSpectrum:
    """e⁻ˢIₙ(s): once for n = 0, which centring removes, and twice for every other n."""
    orders = np.arange(count // 2 + 40 + math.ceil(10 * math.sqrt(s)))
    eigenvalues = np.repeat(special.ive(orders, s).astype(np.float64), 2)[1 + centered :]
    parts = (eigenvalues[:count], sums_after(eigenvalues)[:count])
    # The Bessel routine gives up a little before float64 does.
    eigenvalue, tail = (Estimate(part, 1e-12 * part + 1e-300) for part in parts)
    return ProcessSpectrum(eigenvalue, tail)
