"""Gaussian kernels under a normal density: products of one-dimensional Mercer expansions."""

import heapq
import math

import numpy as np
from scipy.special import gammaln

from kpca_core.common import EPS, TINY, Estimate, Indices, Matrix, Vector, blocks, sums_after
from kpca_core.densities import NormalDensity
from kpca_core.kernels import GaussianKernel, WindowKernel
from kpca_core.process.result import ProcessSpectrum, from_formula
from kpca_core.solvers.mercer import MercerBasis


def principal_coordinates(kernel: GaussianKernel | WindowKernel, points: Matrix) -> tuple[Matrix, Vector]:
    """The points in coordinates where the kernel is exp(−Σ bᵢ(xᵢ − yᵢ)²), and those bᵢ."""
    if isinstance(kernel, WindowKernel):
        return points @ kernel.directions, kernel.rates
    return points, np.full(points.shape[1], kernel.b)


def gaussian_normal(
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


def window_normal(
    kernel: WindowKernel, density: NormalDensity, count: int, centered: bool
) -> ProcessSpectrum:
    """The largest products of the eigenvalues along the window's principal directions."""
    rates = kernel.rates
    if np.all(rates == rates[0]):
        return gaussian_normal(GaussianKernel(float(rates[0])), density, count, centered)
    bases = [MercerBasis(float(b), density.variance) for b in rates]
    orders, values = _largest_products(bases, count + 900 if centered else count)
    if not centered:
        return from_formula(values, 1 - np.cumsum(values), subtracted_from=1)

    # Centring subtracts ψ̄ψ̄′, which touches only the features of even order. Those left out couple to the
    # rest through their part of ψ̄ alone, and second-order perturbation theory bounds their effect.
    units = [
        basis.unit_function(orders.max() + 1)[order] for basis, order in zip(bases, orders.T, strict=True)
    ]
    mean = values * np.prod(units, axis=0)
    even = mean != 0
    mixed = np.linalg.eigvalsh(np.diag(values[even]) - np.outer(mean[even], mean[even]))
    eigenvalues = np.sort(np.concatenate([mixed, values[~even]]))[::-1][:count]
    squared_norm = float(np.prod(1 + 4 * rates * density.variance) ** -0.5)
    unseen = max(1 - float(np.sum(mean[even] ** 2 / (values[even] + TINY))), 0) * values[-1]
    gap = np.maximum(eigenvalues - values[-1], TINY)
    error = 64 * EPS + np.minimum(squared_norm * unseen / gap, math.sqrt(squared_norm * unseen) + values[-1])
    return ProcessSpectrum(
        Estimate(eigenvalues, error), Estimate(1 - squared_norm - np.cumsum(eigenvalues), np.cumsum(error))
    )


def _largest_products(bases: list[MercerBasis], count: int) -> tuple[Indices, Vector]:
    """The orders (one for each basis) of the largest products of eigenvalues, and those products."""
    costs = [-math.log(basis.ratio) for basis in bases]
    waiting = [(0.0, 0, (0,) * len(bases))]
    found: list[tuple[int, ...]] = []
    while len(found) < count:
        cost, last, orders = heapq.heappop(waiting)
        found.append(orders)
        for i in range(last, len(bases)):  # raising orders from left to right reaches each set just once
            heapq.heappush(waiting, (cost + costs[i], i, (*orders[:i], orders[i] + 1, *orders[i + 1 :])))
    table = np.array(found, dtype=np.intp)
    return table, math.prod(basis.first_eigenvalue for basis in bases) * np.exp(-table @ np.array(costs))


def product_scores(
    kernel: GaussianKernel | WindowKernel, density: NormalDensity, points: Matrix, count: int
) -> Matrix:
    """The first `count` Mercer features of each point, largest eigenvalue first."""
    coordinates, rates = principal_coordinates(kernel, points)
    bases = [MercerBasis(float(b), density.variance) for b in rates]
    orders, _ = _largest_products(bases, count)
    scores = np.ones((len(points), count))
    for block in blocks(len(points), count):
        for basis, order, x in zip(bases, orders.T, coordinates[block].T, strict=True):
            scores[block] *= basis.features(x, order.max() + 1)[order].T
    return scores
