"""Kernels: small frozen values, each registered by name in `KERNELS`."""

from importlib import import_module

from kpca_core.common import checks
from kpca_core.common.checks import look_up, parameters_of
from kpca_core.kernels.angular import ArcCosineKernel, CosineKernel, NeuralTangentKernel
from kpca_core.kernels.base import Kernel, NamedKernel, checked_kernel
from kpca_core.kernels.function import FunctionKernel
from kpca_core.kernels.gaussian import GaussianKernel, WindowKernel, median_distance
from kpca_core.kernels.matrix import MatrixKernel
from kpca_core.kernels.stationary import LaplacianKernel, Matern32Kernel, Matern52Kernel, PeriodicKernel
from kpca_core.kernels.unbounded import BrownianKernel, LinearKernel, PolynomialKernel

__all__ = ["KERNELS", "median_distance"]

# The modules whose `NAMED` kernels are offered, in the order of the menus.
_MODULES = (
    "gaussian",
    "stationary",
    "unbounded",
    "angular",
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
