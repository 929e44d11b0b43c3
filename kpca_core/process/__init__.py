"""The process: the eigenvalues and eigenfunctions of f ↦ ∫ κ(·, x) f(x) p(x) dx."""

from collections.abc import Hashable
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, checks
from kpca_core.densities import Density, NormalDensity, SphereDensity, checked_density
from kpca_core.kernels import (
    ArcCosineKernel,
    BrownianKernel,
    GaussianKernel,
    Kernel,
    LinearKernel,
    PolynomialKernel,
    WindowKernel,
    checked_kernel,
)
from kpca_core.process.closed_forms import closed_form
from kpca_core.process.gaussian import product_scores
from kpca_core.process.quadrature import MAX_COUNT, by_quadrature
from kpca_core.process.result import ProcessSpectrum
from kpca_core.process.sphere import sphere_scores, sphere_spectrum
from kpca_core.solvers import Spectrum

__all__ = ["ProcessSpectrum"]


def objection(kernel: Kernel, density: Density) -> str | None:
    """Why `kernel` has no process spectrum here under `density`, or None if it has one."""
    if isinstance(kernel, BrownianKernel) and (density.support[0] < 0 or density.dimension > 1):
        return (
            "the Brownian kernel min(x, y) is a kernel only for x ≥ 0, and this density has negative points"
        )
    if isinstance(kernel, WindowKernel) and len(kernel.rates) != density.dimension:
        return f"the window has dimension {len(kernel.rates)}, and the density {density.dimension}"
    if isinstance(kernel, PolynomialKernel) and 2 * kernel.degree >= density.moments:
        return f"this polynomial kernel needs moments of order {2 * kernel.degree}, which the density lacks"
    if isinstance(density, SphereDensity) and not kernel.isotropic:
        return (
            "on a sphere, the process spectrum is known only for kernels of the distance or the dot product"
        )
    if isinstance(kernel, ArcCosineKernel) and not isinstance(density, SphereDensity):
        return "a network's kernel has a known process spectrum only on a sphere"
    if density.dimension > 1 and not has_exact_axes(kernel, density):
        return (
            "in more than one dimension, the process spectrum is known only for Gaussian and linear "
            "kernels, or on a sphere"
        )
    return None


def has_exact_axes(kernel: Kernel, density: Density) -> bool:
    normal = isinstance(density, NormalDensity)
    return isinstance(density, SphereDensity) or (
        normal and isinstance(kernel, GaussianKernel | WindowKernel | LinearKernel)
    )


def process_spectrum(
    kernel: Kernel, density: Density, *, n_components: int = 60, centered: bool = False
) -> ProcessSpectrum:
    """The first `n_components` eigenvalues λ of `kernel` under `density`, and their tails, with errors.

    They are what the Gram eigenvalues tend to as m grows. If `centered`, they are the covariance operator's.

    Examples:
        >>> from kpca_core import GaussianKernel, NormalDensity
        >>> process = process_spectrum(GaussianKernel(b=1), NormalDensity(variance=1), n_components=3)
        >>> process.eigenvalue.value.round(6)  # (1 − B)Bⁱ, and B = 1/2 when bσ² = 1
        array([0.5  , 0.25 , 0.125])
    """
    count = _checked(kernel, density, n_components)
    centered = checks.flag("centered", centered)
    if isinstance(density, SphereDensity):
        return sphere_spectrum(kernel, density, count, centered)
    return closed_form(kernel, density, count, centered) or _quadrature(kernel, density, count, centered)[0]


def process_scores(kernel: Kernel, density: Density, points: ArrayLike, *, n_components: int = 60) -> Matrix:
    """√λₖ·φₖ(x), the coordinates of `points` on the uncentred process axes of `kernel` under `density`.

    There is a row a point, and a column for each k up to `n_components`. Gaussian and linear kernels under a
    normal density are exact, as is the sphere. Other pairs use the axes of the finest quadrature rule, which
    a narrow kernel with a kink can turn by 0.1 radians: `alignment` measures that. An axis that rounding
    hides scores NaN, and one that does not exist scores zero. Signs, and the axes within a tie, are
    arbitrary.
    """
    count = _checked(kernel, density, n_components)
    rows = checks.points("points", points, density.dimension)
    if isinstance(kernel, GaussianKernel | WindowKernel) and isinstance(density, NormalDensity):
        return product_scores(kernel, density, rows, count)
    if isinstance(density, SphereDensity):
        return sphere_scores(kernel, density, rows, count)
    scores = np.zeros((len(rows), count))
    if isinstance(kernel, LinearKernel):
        scores[:, : density.dimension] = rows[:, :count]
        return scores
    spectrum = _quadrature(kernel, density, count, False)[1]
    hidden = np.isnan(spectrum.eigenvalue.shown)
    for block, part, _ in spectrum.project(rows):
        scores[block, :MAX_COUNT] = np.where(hidden, np.nan, part)
    scores[:, MAX_COUNT:] = np.nan
    return scores


def require_pair(kernel: Kernel, density: Density) -> None:
    """Raise the `objection` to this `kernel` and `density` as a ValueError, if there is one."""
    if reason := objection(checked_kernel(kernel), checked_density(density)):
        raise ValueError(f"density does not suit the kernel: {reason}")


def _checked(kernel: Kernel, density: Density, n_components: int) -> int:
    require_pair(kernel, density)
    return checks.whole("n_components", n_components, most=checks.MAX_COMPONENTS)


_remembered = lru_cache(maxsize=8)(by_quadrature)  # at most 5 MB each


def _quadrature(
    kernel: Kernel, density: Density, count: int, centered: bool
) -> tuple[ProcessSpectrum, Spectrum]:
    """Replicates ask for the same process again. Only our own kernels are known not to change."""
    frozen = (
        kernel.proven_definite
        and isinstance(kernel, Hashable)
        and type(density).__module__ == Density.__module__
    )
    return (_remembered if frozen else by_quadrature)(kernel, density, count, centered)
