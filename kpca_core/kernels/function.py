"""A user's own function as a kernel."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, checks
from kpca_core.kernels.base import Kernel
from kpca_core.kernels.definiteness import ARITHMETIC, binary_precision


@dataclass(frozen=True)
class FunctionKernel(Kernel):
    """Your own `function` as a kernel. Given arrays of shape (m, d) and (n, d), it returns κ's m × n matrix.

    `bound` is R², a bound on κ(x, x) known in advance. Without one, the theorems do not apply. The solvers
    check on the sample that the function is positive semi-definite, as far as its values' precision shows.
    Set `isotropic` if it depends only on distances, lengths and dot products. Its process under a round
    density is then exact.
    """

    function: Callable[[Matrix, Matrix], ArrayLike]
    bound: float | None = None
    isotropic: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"function must be callable, got {self.function!r:.60}")
        checks.flag("isotropic", self.isotropic)
        if self.bound is not None:
            object.__setattr__(self, "bound", checks.positive("bound", self.bound))

    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        values = np.asarray(self.function(x.copy(), y.copy()))
        if values.shape != (len(x), len(y)) or values.dtype.kind not in "biuf":
            raise ValueError(
                f"kernel's function must return a real {len(x)} × {len(y)} matrix for points of shapes "
                f"{x.shape} and {y.shape}, but gave {values.dtype} of shape {values.shape}"
            )
        if not np.isfinite(values).all():
            raise ValueError("kernel's function returned NaN or an infinity")
        return np.array(values, dtype=np.float64, order="C")

    def entry_error(self, points: Matrix) -> float:
        some = points[:: 1 + len(points) // 30]
        values = self.matrix(some, some)
        return float(ARITHMETIC * binary_precision(values) * np.abs(values).max())

    def radius_squared(self, reach: float = math.inf) -> float:
        return math.inf if self.bound is None else self.bound
