"""Is a kernel positive semi-definite on these points, and if not, what shows it?"""

from typing import NamedTuple

from numpy.typing import ArrayLike

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core.kernels import Kernel
from kpca_core.kernels.definiteness import NotPositiveDefiniteError, require_definite
from kpca_core.rkhs.inputs import MAX_DENSE, points_for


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
