"""The process: the eigenvalues and eigenfunctions of f ↦ ∫ κ(·, x) f(x) p(x) dx."""

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, checks
from kpca_core.densities import Density, checked_density, drawn
from kpca_core.kernels import BrownianKernel, Kernel, WindowKernel, checked_kernel
from kpca_core.process.base import Process, ProcessSpectrum
from kpca_core.process.gaussian import GaussianLine, GaussianProduct
from kpca_core.process.line import Line
from kpca_core.process.product import Product
from kpca_core.process.radial import Radial, Sphere
from kpca_core.process.table import Linear, Reference, Table

__all__ = ["ProcessSpectrum"]

# A pair takes the first route that suits it, so the most exact come first.
ROUTES: list[type[Process]] = [
    Table,
    Linear,
    GaussianLine,
    GaussianProduct,
    Line,
    Product,
    Sphere,
    Radial,
    Reference,
]
_BROWNIAN = "the Brownian kernel min(x, y) is a kernel only"


def objection(kernel: Kernel, density: Density) -> str | None:
    """Why `kernel` has no process under `density`, or None if it has one."""
    if isinstance(kernel, BrownianKernel):
        is_known = density.has_formula
        if (density.support[0] if is_known else drawn(density, 1000, np.random.default_rng(0)).min()) < 0:
            return f"{_BROWNIAN} for x ≥ 0, and this density has negative points"
        if density.dimension > 1:
            return f"{_BROWNIAN} on a line"
    if isinstance(kernel, WindowKernel) and len(kernel.rates) != density.dimension:
        return f"the window has dimension {len(kernel.rates)}, and the density {density.dimension}"
    if kernel.growth >= density.moments:
        return f"this kernel needs moments of order {kernel.growth}, which the density lacks"
    return None


def process_of(kernel: Kernel, density: Density) -> Process:
    """The process of `kernel` under `density`. Any `objection` is raised as a ValueError."""
    kernel, density = checked_kernel(kernel), checked_density(density)
    if reason := objection(kernel, density):
        raise ValueError(f"density does not suit the kernel: {reason}")
    return next(process for route in ROUTES if (process := route(kernel, density)).suits)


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
    process, count = process_of(kernel, density), checks.components(n_components)
    return process.spectrum(count, checks.flag("centered", centered))


def process_scores(kernel: Kernel, density: Density, points: ArrayLike, *, n_components: int = 60) -> Matrix:
    """√λₖ·φₖ(x), the coordinates of `points` on the uncentred process axes of `kernel` under `density`.

    There is a row a point, and a column for each k up to `n_components`. The axes of a quadrature rule or a
    reference sample can be turned towards each other, which `alignment` measures. An axis that rounding hides
    scores NaN, and one that does not exist scores zero. Signs, and the axes within a tie, are arbitrary.
    """
    process, count = process_of(kernel, density), checks.components(n_components)
    return process.scores(checks.points("points", points, process.density.dimension), count)
