"""Kernels by scikit-learn's names, with its meanings."""

from kpca_core._utils import checks
from kpca_core._utils.messages import ArgumentError
from kpca_core.kernels import CosineKernel, GaussianKernel, Kernel, LinearKernel, PolynomialKernel

_REFUSED = {
    "sigmoid": "is not positive semi-definite, so it has no feature space, and no residuals or bounds",
    "laplacian": "has the L1 norm in scikit-learn, and the Euclidean here: give LaplacianKernel(c), "
    "or wrap scikit-learn's function in FunctionKernel",
}


def kernel_by_name(name: str, columns: int, gamma: float | None, degree: int, coef0: float) -> Kernel:
    """A `gamma` of None is 1/`columns`. As in scikit-learn, a kernel ignores the numbers that it lacks."""
    scale = 1 / columns if gamma is None else checks.positive("gamma", gamma)
    if name in ("poly", "polynomial"):
        if checks.real("coef0", coef0) < 0:
            raise ArgumentError("coef0", f"must be at least 0, for a semi-definite kernel; got {coef0:g}")
        return PolynomialKernel(degree, coef0, scale=scale)
    plain = {"rbf": GaussianKernel(scale), "linear": LinearKernel(), "cosine": CosineKernel()}
    if name in _REFUSED:
        raise ArgumentError("kernel", f"{name!r} {_REFUSED[name]}")
    if name not in plain:
        raise ArgumentError(
            "kernel", f"must be a Kernel, or one of rbf, poly, linear, cosine, precomputed; got {name!r:.60}"
        )
    return plain[name]
