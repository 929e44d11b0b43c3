"""Functions in a kernel's space: finite sums of its bumps. One of negative norm refutes a kernel."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, Vector, blocks, checks
from kpca_core.kernels import Kernel, checked_kernel
from kpca_core.kernels.definiteness import TOLERANCE, NotPositiveDefiniteError, require_definite


class Function:
    """g = Σ αᵢ κ(xᵢ, ·), for the `kernel` κ, the `centers` x and the `weights` α. It never changes once made.

    Functions of one kernel can be added and subtracted, and multiplied or divided by a number.
    """

    __array_ufunc__ = None  # so that a NumPy number times a function comes to `__rmul__`

    def __init__(self, kernel: Kernel, centers: ArrayLike, weights: ArrayLike) -> None:
        self.kernel = kernel
        self.centers: Matrix = points_for(kernel, "centers", centers).copy()
        column = checks.points("weights", weights)
        if column.shape != (len(self.centers), 1):
            raise ValueError(
                f"weights must hold one number for each of the {len(self.centers):,} centers, "
                f"got shape {np.shape(weights)}"
            )
        self.weights: Vector = column[:, 0].copy()
        self.centers.flags.writeable = self.weights.flags.writeable = False

    def __repr__(self) -> str:
        return f"<Function: {len(self.centers):,} bumps of {self.kernel!r} in dimension {self.dimension}>"

    @property
    def dimension(self) -> int:
        """How many coordinates a point has."""
        return int(self.centers.shape[1])

    def __call__(self, points: ArrayLike) -> Vector:
        """g at each of the `points`."""
        rows = points_for(self.kernel, "points", points, self.dimension)
        require_few_pairs(len(rows), len(self.centers))
        values = np.empty(len(rows))
        with np.errstate(over="ignore", invalid="ignore"):
            for block in blocks(len(rows), len(self.centers)):
                values[block] = self.kernel.matrix(rows[block], self.centers) @ self.weights
        if not np.isfinite(values).all():
            raise ValueError("the function's value is not finite: rescale the points or the weights")
        return values

    def inner(self, other: "Function") -> float:
        """⟨g, f⟩ = Σᵢⱼ αᵢβⱼ κ(xᵢ, uⱼ), for the `other` function f = Σ βⱼ κ(uⱼ, ·) of the same kernel."""
        require_member("other", other, self.kernel, self.dimension)
        return finite_dot(self.weights, other(self.centers))

    @cached_property
    def squared_norm(self) -> float:
        """α′Kα. Its rounding error is about 1e-16·(Σ|αᵢ|√κ(xᵢ, xᵢ))², which matters where bumps cancel.

        A value that is negative beyond rounding is a witness against the kernel, and is raised as one.
        """
        value = self.inner(self)
        if value < 0 and not self.kernel.proven_definite:
            length = float(np.linalg.norm(self.weights))
            if value / length**2 < -TOLERANCE * np.abs(self.kernel.diagonal(self.centers)).sum():
                raise NotPositiveDefiniteError(self.centers, self.weights / length, value / length**2)
        return max(value, 0.0)

    @property
    def norm(self) -> float:
        """‖g‖."""
        return math.sqrt(self.squared_norm)

    def __add__(self, other: "Function") -> "Function":
        """Bumps on the same centre merge, so that their weights cancel exactly and sums do not grow."""
        require_member("the other term", other, self.kernel, self.dimension)
        centers, places = np.unique(np.vstack([self.centers, other.centers]), axis=0, return_inverse=True)
        weights = np.bincount(places.ravel(), np.concatenate([self.weights, other.weights]))
        return Function(self.kernel, centers, weights)

    def __sub__(self, other: "Function") -> "Function":
        require_member("the other term", other, self.kernel, self.dimension)
        return self + -other

    def __neg__(self) -> "Function":
        return self * -1

    def __mul__(self, factor: float) -> "Function":
        return Function(self.kernel, self.centers, self.weights * checks.real("factor", factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Function":
        if abs(checks.real("divisor", divisor)) < 1 / checks.MAX_MAGNITUDE:
            raise ValueError(f"divisor must be at least {1 / checks.MAX_MAGNITUDE:g} in size, got {divisor}")
        return Function(self.kernel, self.centers, self.weights / divisor)


def bump(kernel: Kernel, point: ArrayLike) -> Function:
    """κ(z, ·), the `kernel` at one `point` z: a number, or its coordinates. Any g has ⟨g, κ(z, ·)⟩ = g(z)."""
    rows = checks.points("point", np.atleast_2d(point))
    if len(rows) != 1:
        raise ValueError(f"point must be one point, got {len(rows):,} rows")
    return Function(kernel, points_for(kernel, "point", rows), [1.0])


def require_member(name: str, function: object, kernel: Kernel, dimension: int) -> None:
    """Refuse whatever is not in this kernel's space."""
    checked = checks.instance(name, function, Function, "bump(kernel, 0)")
    if checked.kernel != kernel:
        raise ValueError(f"{name} lies in another space: its kernel is {checked.kernel!r}, not {kernel!r}")
    if checked.dimension != dimension:
        raise ValueError(f"{name} has dimension {checked.dimension}, but dimension {dimension} is needed")


def finite_dot(first: Vector, second: Vector) -> float:
    """The dot product, unless it overflows."""
    with np.errstate(over="ignore", invalid="ignore"):
        value = float(first @ second)
    if not math.isfinite(value):
        raise ValueError("the inner product is too large for float64: rescale the points or the weights")
    return value


MAX_PAIRS = 10**9  # kernel values in one call. They are computed in blocks, so this limits time alone
MAX_DENSE = 5000  # points whose whole Gram matrix is held and factorised


def points_for(kernel: Kernel, name: str, value: ArrayLike, dimension: int | None = None) -> Matrix:
    """Finite points on which the kernel is defined."""
    checked_kernel(kernel)
    points = checks.points(name, value)
    if dimension not in (None, points.shape[1]):
        raise ValueError(
            f"{name} has dimension {points.shape[1]}, but dimension {dimension} is needed: "
            "each point is a row"
        )
    kernel.check_domain(name, points)
    return points


def require_few_pairs(rows: int, columns: int) -> None:
    """Refuse a sum over too many pairs of points, before any is computed."""
    if rows * columns > MAX_PAIRS:
        raise ValueError(
            f"this needs {rows:,} × {columns:,} kernel values, and the limit is {MAX_PAIRS:,}: "
            "use fewer points"
        )


class Witness(NamedTuple):
    """Σ ξᵢξⱼ κ(xᵢ, xⱼ) = `value` < 0, for the `points` x and the unit `coefficients` ξ."""

    points: Matrix
    coefficients: Vector
    value: float


def check_definite(kernel: Kernel, points: ArrayLike) -> None:
    """Raise a NotPositiveDefiniteError, which holds a witness, if these `points` give one against `kernel`.

    Passing proves nothing about other points. A function that is not symmetric raises a plain ValueError.
    """
    rows = points_for(kernel, "points", points)
    if len(rows) > MAX_DENSE:
        raise ValueError(f"points is limited to {MAX_DENSE:,} rows, got {len(rows):,}: check a subset")
    require_definite(kernel, rows)


def find_witness(kernel: Kernel, points: ArrayLike) -> Witness | None:
    """The witness that `check_definite` would raise for this `kernel` and these `points`, or None."""
    try:
        check_definite(kernel, points)
    except NotPositiveDefiniteError as error:
        return Witness(error.points.copy(), error.coefficients, error.value)
    return None
