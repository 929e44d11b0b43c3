"""The process spectrum: the eigenvalues of f ↦ ∫ κ(·, x) f(x) p(x) dx."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from kpca_core.arrays import EPS, TINY, Vector, sums_after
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
    return _gaussian_normal(kernel, density, n_components, centered)


def _gaussian_normal(
    kernel: GaussianKernel, density: NormalDensity, count: int, centered: bool
) -> ProcessSpectrum:
    """Level n has the eigenvalue (1 − B)ᵈBⁿ, repeated C(n + d − 1, d − 1) times."""
    basis, d = MercerBasis(kernel.b, density.variance), density.dimension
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
        total = -math.expm1(-d / 2 * math.log1p(4 * kernel.b * density.variance))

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
