"""The checks and limits that this package's objects share."""

from numpy.typing import ArrayLike

from kpca_core._utils import checks
from kpca_core._utils.arrays import Matrix
from kpca_core.kernels import Kernel, checked_kernel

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
