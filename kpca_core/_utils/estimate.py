"""Numbers that know their own accuracy, and the one rule for when they may be shown."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kpca_core._utils.arrays import TINY, Vector

# Rounding errors can come near their estimates, so a value needs three sound digits. A truncation
# certificate is a worst case, usually a hundred times the real error, so it may be a quarter of the value.
ROUNDING_MARGIN = 1000.0
TRUNCATION_MARGIN = 4.0


@dataclass(frozen=True, eq=False)
class Estimate:
    """Values with their absolute errors: from `rounding`, and from the `truncation` of an approximation."""

    value: Vector
    rounding: Vector
    truncation: Vector | float = 0.0

    def zero_where(self, is_zero: NDArray[np.bool_]) -> "Estimate":
        """With these entries known to be exactly 0."""
        return Estimate(
            *(np.where(is_zero, 0.0, each) for each in (self.value, self.rounding, self.truncation))
        )

    def first(self, count: int) -> "Estimate":
        """The first `count` values."""
        truncation = np.broadcast_to(self.truncation, len(self.value))[:count]
        return Estimate(self.value[:count], self.rounding[:count], truncation.copy())

    @property
    def error(self) -> Vector:
        """The whole absolute error."""
        return self.rounding + self.truncation

    @property
    def shown(self) -> Vector:
        """The values, with NaN wherever the error has swallowed one."""
        margin = ROUNDING_MARGIN * self.rounding + TRUNCATION_MARGIN * self.truncation
        return np.where(margin <= np.abs(self.value), self.value, np.nan)


def disagreement(first: Vector, second: Vector) -> Vector:
    """An error estimate from two runs that differ only in their rounding: a hundred times the difference.

    Two values can agree by luck, so each also answers for its neighbours' differences.
    """
    larger = np.maximum(first, second)
    relative = np.abs(first - second) / (larger + TINY)
    around = np.concatenate([[0, 0], relative, [0, 0]])
    pooled = np.max([around[shift : shift + len(relative)] for shift in range(5)], axis=0)
    return np.where(relative < 0.1, 100 * np.minimum(pooled, 100 * relative + 1e-9) * larger, np.inf)
