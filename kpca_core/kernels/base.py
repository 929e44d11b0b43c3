"""What a kernel is."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, Vector, checks
from kpca_core.common.checks import Named, Parameter


class Kernel(ABC):
    """A positive semi-definite function κ(x, y). A subclass writes `matrix`; the rest is optional."""

    proven_definite: ClassVar[bool] = False  # if not, the solvers check it on the sample
    kink_order: ClassVar[int | None] = None  # with a kink at x = y, quadrature errs by this power of the step
    isotropic = False  # whether turning both points alike leaves κ(x, y) the same
    growth = 0  # κ(x, x) grows as this power of ‖x‖
    non_negative = False  # whether κ(x, y) ≥ 0 is known for all x and y

    def __call__(self, x: ArrayLike, y: ArrayLike | None = None) -> Matrix:
        """The matrix κ(xᵢ, yⱼ), for points `x` and `y` of shape (m,) or (m, d). By default y is x."""
        rows = in_domain(self, "x", x)
        return self.matrix(rows, rows if y is None else in_domain(self, "y", y, rows.shape[1]))

    @abstractmethod
    def matrix(self, x: Matrix, y: Matrix) -> Matrix:
        """A new matrix κ(xᵢ, yⱼ), for checked float64 arrays: `x` of shape (m, d), and `y` of (n, d)."""

    def diagonal(self, x: Matrix) -> Vector:
        """κ(xᵢ, xᵢ) for every row of `x`, a checked array of shape (m, d)."""
        parts = np.array_split(x, math.ceil(len(x) / 64))
        return np.concatenate([np.diagonal(self.matrix(part, part)) for part in parts])

    def check_domain(self, name: str, points: Matrix) -> None:  # noqa: B027  (most kernels take any point)
        """Raise a ValueError about the argument `name` if the kernel is not defined on these `points`."""

    def entry_error(self, points: Matrix) -> float:
        """How far κ's values on these `points` may be off, if they have fewer digits than float64."""
        return 0.0

    def radius_squared(self, reach: float = math.inf) -> float:
        """R²: the supremum of κ(x, x) over ‖x‖ ≤ `reach`. Infinite when no bound is known."""
        return math.inf

    @property
    def bandwidth(self) -> float:
        """The distance over which κ changes much. Infinite when there is no such scale."""
        return math.inf

    def widened(self, factor: float) -> "Kernel":
        """The same kind of kernel with `factor` times the bandwidth."""
        raise ValueError(f"kernel cannot change its bandwidth: {type(self).__name__} has no method `widened`")

    def feature_dimension(self, dimension: int, centered: bool = False) -> float:
        """The most axes that points of this `dimension` can have, about their mean if `centered`."""
        return math.inf

    def factors(self, dimension: int) -> "list[Kernel] | None":
        """The kernel of each coordinate, if κ is their product in this `dimension`."""
        return None

    def for_centring(self, points: Matrix) -> "Kernel":
        """A kernel with the same centred Gram matrix on `points`, whose centring cancels fewer digits."""
        return self


class StationaryKernel(Kernel):
    """A non-negative function of x − y, with κ(x, x) = 1. A dataclass's fields must be positive numbers."""

    proven_definite: ClassVar[bool] = True
    non_negative = True

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, checks.positive(name, value))

    def diagonal(self, x: Matrix) -> Vector:
        return np.ones(len(x))

    def radius_squared(self, reach: float = math.inf) -> float:
        return 1.0


def in_domain(kernel: Kernel, name: str, value: ArrayLike, dimension: int | None = None) -> Matrix:
    """The argument `name`, as finite points on which the kernel is defined."""
    points = checks.points(name, value, dimension)
    kernel.check_domain(name, points)
    return points


def checked_kernel(kernel: object) -> Kernel:
    """The argument `kernel`, if it is one."""
    if callable(kernel) and not isinstance(kernel, Kernel | type):
        raise ValueError("kernel must be a Kernel: wrap your own function as FunctionKernel(function)")
    return checks.instance("kernel", kernel, Kernel, "GaussianKernel(b=3)")  # type: ignore[type-abstract]


@dataclass(frozen=True)
class NamedKernel(Named[Kernel]):
    """A kernel for menus, links and flags. `build` takes the points' dimension, and then the parameters.

    A `radial` one depends on the distance alone, so it suits any table, and makes a bump.
    """

    radial: bool = False


B = Parameter(
    "b",
    "b",
    "Kernel b",
    "A larger b makes the kernel narrower, with bandwidth h = 1/√(2b), and the spectrum flatter.",
    low=0.03,
    high=100,
    default=3,
)


def bandwidth_of(b: float) -> float:
    """h = 1/√(2b). One b gives every named kernel this same bandwidth."""
    return 1 / math.sqrt(2 * b)
