"""The process on a sphere, where the eigenfunctions of any isotropic kernel are the spherical harmonics."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count as onwards
from itertools import islice

import numpy as np
import scipy

from kpca_core.common import EPS, Estimate, Indices, Matrix, sums_after
from kpca_core.densities import SphereDensity, gauss_legendre
from kpca_core.kernels import Kernel
from kpca_core.process.result import ProcessSpectrum

_SERIES = 400  # degrees, in the series of E κ(x, z)κ(z, y)


def multiplicity(degree: int, dimension: int) -> int:
    """How many independent harmonics have this degree."""
    return math.comb(degree + dimension - 1, dimension - 1) - math.comb(
        max(degree + dimension - 3, 0), dimension - 1
    )


def gegenbauer(cosines: Matrix, dimension: int) -> Iterator[Matrix]:
    """P₀, P₁, … of index (d − 2)/2, scaled to be 1 at 1, by their recurrence."""
    before, now = np.ones_like(cosines), cosines
    yield before
    for n in onwards(1):
        yield now
        before, now = now, ((2 * n + dimension - 2) * cosines * now - n * before) / (n + dimension - 2)


def by_degree(kernel: Kernel, dimension: int, degrees: int) -> Estimate:
    """The eigenvalue of each degree (Funk and Hecke). One that cancellation hides is 0, with its error."""

    def integrals(order: int) -> Matrix:
        panels = degrees // 4 + math.ceil(min(2 / kernel.bandwidth, 5000)) + 16
        nodes, weights = gauss_legendre(order)
        angles = ((np.arange(panels)[:, None] + (1 + nodes) / 2) * (math.pi / panels)).ravel()
        masses = np.tile(weights, panels) * np.sin(angles) ** (dimension - 2)
        section = kernel.matrix(np.column_stack([np.cos(angles), np.sin(angles)]), np.eye(2)[:1])[:, 0]
        terms = section * masses / masses.sum()
        polynomials = islice(gegenbauer(np.cos(angles), dimension), degrees)
        return np.array([(each @ terms, np.abs(each) @ np.abs(terms)) for each in polynomials]).T

    (rough, _), (values, sizes) = integrals(24), integrals(32)
    errors = np.abs(rough - values) + 16 * EPS * sizes * (4 + np.arange(degrees))
    hidden = values <= errors
    is_exact = math.isfinite(kernel.feature_dimension(dimension))  # A polynomial has only its own degrees.
    return Estimate(np.where(hidden, 0, values), np.where(hidden, 2 * errors * (not is_exact), errors))


def _sorted(kernel: Kernel, dimension: int, count: int, centered: bool) -> tuple[Estimate, Indices]:
    """Each degree's eigenvalue, and the degree of each of the first `count`. They do not fall in order."""
    least = next(n for n in onwards() if math.comb(n + dimension, dimension - 1) > count)
    found = by_degree(kernel, dimension, 2 * least + 24)  # Every second degree may vanish.
    order = np.argsort(-found.value[int(centered) :], kind="stable") + centered
    copies = [min(multiplicity(degree, dimension), count) for degree in order.tolist()]
    return found, np.repeat(order, np.diff(np.minimum(np.cumsum([0, *copies]), count)))


def sphere_spectrum(kernel: Kernel, density: SphereDensity, count: int, centered: bool) -> ProcessSpectrum:
    """Centring removes the constant function, which is degree 0."""
    dimension, pole = density.dimension, np.eye(2)[:1]
    found, degrees = _sorted(kernel, dimension, count, centered)
    values, errors = found.value[degrees], found.rounding[degrees]
    errors = np.where(values > 0, errors, found.rounding.max())
    total = float(kernel.diagonal(pole)[0]) - centered * found.value[0]
    tail, tail_error = total - np.cumsum(values), np.cumsum(errors) + found.rounding[0] + 16 * EPS * total
    if not errors[-1] and not values[-1]:
        tail, tail_error = sums_after(values), sums_after(errors)
    elif math.isfinite(kernel.feature_dimension(dimension)):
        errors = np.where(values > 0, errors, 0)
        tail, tail_error = (np.where(tail > tail_error, each, 0) for each in (tail, tail_error))
    return ProcessSpectrum(Estimate(values, errors), Estimate(np.maximum(tail, 0), tail_error), "harmonics")


def sphere_scores(kernel: Kernel, density: SphereDensity, points: Matrix, count: int) -> Matrix:
    """√λ·φ. A degree's harmonics are the functions Pₗ(x′z) for some seeded z, made orthonormal."""
    found, degrees = _sorted(kernel, density.dimension, count, False)
    scores = np.zeros((len(points), count))
    for degree in np.unique(degrees).tolist():
        places, copies = degrees == degree, multiplicity(degree, density.dimension)
        poles = density.draw(
            2 * min(copies, 100) + int(places.sum()) * (copies > 100) + 4, np.random.default_rng(degree)
        )
        own, theirs = (
            next(islice(gegenbauer(x @ poles.T, density.dimension), degree, None)) for x in (poles, points)
        )
        sizes, vectors = (each[..., ::-1][..., : places.sum()] for each in np.linalg.eigh(own))
        scores[:, places] = theirs @ vectors * np.sqrt(copies * found.value[degree] / sizes)
    return np.where(np.isnan(found.shown[degrees]), np.nan, scores)


@lru_cache(maxsize=8)
def mean_products(kernel: Kernel, dimension: int) -> tuple[float, Callable[[Matrix], Matrix], float]:
    """E κ(x, z); E κ(x, z)κ(z, y), by the angle from x to y; and the largest λ that this leaves out."""
    found, angles = by_degree(kernel, dimension, _SERIES + 4), np.linspace(0, math.pi, 8192)
    copies = np.array([float(multiplicity(degree, dimension)) for degree in range(_SERIES)])
    terms = zip(copies * found.value[:_SERIES] ** 2, gegenbauer(np.cos(angles), dimension), strict=False)
    curve = scipy.interpolate.CubicSpline(
        angles, np.sum([weight * polynomial for weight, polynomial in terms], axis=0), bc_type="clamped"
    )
    return float(found.value[0]), curve, float(found.value[_SERIES:].max() + found.rounding.max())
