"""Numbers that know their own accuracy, and the one rule for when they may be shown."""

from dataclasses import dataclass

import numpy as np

from kpca_core.arrays import Vector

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

    @property
    def error(self) -> Vector:
        """The whole absolute error."""
        return self.rounding + self.truncation

    @property
    def shown(self) -> Vector:
        """The values, with NaN wherever the error has swallowed one."""
        margin = ROUNDING_MARGIN * self.rounding + TRUNCATION_MARGIN * self.truncation
        return np.where(margin <= np.abs(self.value), self.value, np.nan)
