"""Kernels: small frozen values, each registered by name in `KERNELS`."""

import math
from collections.abc import Callable
from typing import NamedTuple

from kpca_core import checks
from kpca_core.kernels.base import Kernel, checked_kernel
from kpca_core.kernels.function import FunctionKernel
from kpca_core.kernels.gaussian import GaussianKernel, WindowKernel, median_distance
from kpca_core.kernels.growing import BrownianKernel, LinearKernel, PolynomialKernel
from kpca_core.kernels.stationary import LaplacianKernel, Matern32Kernel, Matern52Kernel, PeriodicKernel

__all__ = [
    "KERNELS",
    "BrownianKernel",
    "FunctionKernel",
    "GaussianKernel",
    "Kernel",
    "LaplacianKernel",
    "LinearKernel",
    "Matern32Kernel",
    "Matern52Kernel",
    "PeriodicKernel",
    "PolynomialKernel",
    "WindowKernel",
    "checked_kernel",
    "median_distance",
    "named_kernel",
]


class Settings(NamedTuple):
    """The few numbers that build any named kernel. One b gives them all the same bandwidth h = 1/√(2b)."""

    b: float
    degree: int
    aspect: float
    dimension: int

    @property
    def h(self) -> float:
        return 1 / math.sqrt(2 * self.b)


class NamedKernel(NamedTuple):
    """A kernel as people meet it: its label and formula, the settings that it uses, and how to build it."""

    label: str
    formula: str
    uses: tuple[str, ...]
    build: Callable[[Settings], Kernel]


def _window(settings: Settings) -> Kernel:
    """A diagonal window, `aspect` times wider along the first axis than along the others."""
    widths = [settings.aspect * settings.h] + [settings.h] * (settings.dimension - 1)
    return WindowKernel([[(i == j) * width**2 for j in range(len(widths))] for i, width in enumerate(widths)])


KERNELS: dict[str, NamedKernel] = {
    "gaussian": NamedKernel("Gaussian", "exp(−b‖x − y‖²)", ("b",), lambda s: GaussianKernel(s.b)),
    "window": NamedKernel("Gaussian with a window", "exp(−(x − y)′H⁻¹(x − y)/2)", ("b", "aspect"), _window),
    "laplacian": NamedKernel("Laplacian", "exp(−‖x − y‖/h)", ("b",), lambda s: LaplacianKernel(1 / s.h)),
    "matern32": NamedKernel(
        "Matérn 3/2", "(1 + r)exp(−r), r = √3‖x − y‖/h", ("b",), lambda s: Matern32Kernel(s.h)
    ),
    "matern52": NamedKernel(
        "Matérn 5/2", "(1 + r + r²/3)exp(−r), r = √5‖x − y‖/h", ("b",), lambda s: Matern52Kernel(s.h)
    ),
    "periodic": NamedKernel("Periodic", "exp(2b(cos(x − y) − 1))", ("b",), lambda s: PeriodicKernel(2 * s.b)),
    "brownian": NamedKernel("Brownian", "min(x, y)", (), lambda s: BrownianKernel()),
    "linear": NamedKernel("Linear", "x′y", (), lambda s: LinearKernel()),
    "polynomial": NamedKernel(
        "Polynomial", "(1 + x′y)^degree", ("degree",), lambda s: PolynomialKernel(s.degree)
    ),
}


def named_kernel(
    name: str, *, b: float = 3.0, degree: int = 2, aspect: float = 2.0, dimension: int = 1
) -> Kernel:
    """The kernel that the pages and the command line call `name`."""
    if name not in KERNELS:
        raise ValueError(f"kernel must be one of {', '.join(KERNELS)}; got {name!r}")
    b, aspect = checks.positive("b", b), checks.positive("aspect", aspect)
    degree, dimension = checks.whole("degree", degree), checks.whole("dimension", dimension)
    return KERNELS[name].build(Settings(b, degree, aspect, dimension))
