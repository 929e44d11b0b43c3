"""Kernels: small frozen values, each registered by name in `KERNELS`."""

from importlib import import_module

from kpca_core._utils import checks
from kpca_core._utils.parameters import look_up, parameters_of
from kpca_core.kernels.base import Kernel, NamedKernel, checked_kernel
from kpca_core.kernels.cosine import CosineKernel
from kpca_core.kernels.function import FunctionKernel
from kpca_core.kernels.gaussian import GaussianKernel, WindowKernel, median_distance
from kpca_core.kernels.matrix import MatrixKernel
from kpca_core.kernels.network import ArcCosineKernel, NeuralTangentKernel
from kpca_core.kernels.stationary import LaplacianKernel, Matern32Kernel, Matern52Kernel, PeriodicKernel
from kpca_core.kernels.unbounded import BrownianKernel, LinearKernel, PolynomialKernel

__all__ = [
    "KERNELS",
    "ArcCosineKernel",
    "BrownianKernel",
    "CosineKernel",
    "FunctionKernel",
    "GaussianKernel",
    "Kernel",
    "LaplacianKernel",
    "LinearKernel",
    "Matern32Kernel",
    "Matern52Kernel",
    "MatrixKernel",
    "NeuralTangentKernel",
    "PeriodicKernel",
    "PolynomialKernel",
    "WindowKernel",
    "checked_kernel",
    "median_distance",
    "named_kernel",
]

# The modules whose `NAMED` kernels are offered, in the order of the menus.
_MODULES = (
    "gaussian",
    "stationary",
    "unbounded",
    "network",
)
KERNELS: dict[str, NamedKernel] = {
    named.name: named for module in _MODULES for named in import_module(f"{__name__}.{module}").NAMED
}
KERNEL_PARAMETERS = parameters_of(KERNELS.values())


def named_kernel(name: str, *, dimension: int = 1, **parameters: float) -> Kernel:
    """The kernel that the pages and the command line call `name`, for points of this `dimension`.

    `parameters` are its numbers, such as `b` or `degree`. Those of other kernels are checked, and ignored.
    """
    named, values = look_up("kernel", name, KERNELS, parameters)
    return named.build(checks.whole("dimension", dimension), **values)
