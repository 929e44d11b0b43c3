"""An alarm limit from rows that the fit never saw: split conformal prediction."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import beta

from kpca_core._utils import checks
from kpca_core._utils.arrays import Vector
from kpca_core.uses.subspace import Measures

_SLACK = 1e-10  # A copy of a row must tie with it, though it is rounded in another way.


def rows_needed(false_alarms: float, *, hotelling: bool = False) -> int:
    """The fewest rows that give a limit at the rate `false_alarms`, which `hotelling`'s T² would share."""
    return math.ceil((1 + hotelling) / checks.probability("false_alarms", false_alarms) * (1 - 1e-12)) - 1


@dataclass(frozen=True, eq=False)
class Watch:
    """Limits for the rate `false_alarms`, from the ascending `residuals` and `t_squared` of n normal rows.

    With `hotelling`, T² raises alarms too, and each of the two has half the rate.
    """

    residuals: Vector
    t_squared: Vector
    false_alarms: float
    hotelling: bool = False

    def __post_init__(self) -> None:
        checks.probability("false_alarms", self.false_alarms)
        checks.flag("hotelling", self.hotelling)

    @classmethod
    def of(cls, normal: Measures, false_alarms: float, *, hotelling: bool = False) -> Self:
        """For the rate `false_alarms`, with or without `hotelling`, from the measures of `normal` rows."""
        residuals = np.where(normal.residuals > 0, normal.residuals + normal.errors, 0)
        own, other = (np.sort(values) * (1 + _SLACK) for values in (residuals, normal.t_squared))
        return cls(own, other, false_alarms, hotelling)

    @property
    def rank(self) -> int:
        """A limit is the normal rows' largest value but for `rank` − 1. It is 0 if they are too few."""
        share = self.false_alarms / (1 + self.hotelling)
        return min(int(share * (len(self.residuals) + 1) * (1 + 1e-12)), len(self.residuals))

    @property
    def limit(self) -> float:
        """A residual above this raises an alarm."""
        return float(self.residuals[-self.rank]) if self.rank else math.inf

    @property
    def t_squared_limit(self) -> float:
        """And so does a T² above this."""
        return float(self.t_squared[-self.rank]) if self.rank and self.hotelling else math.inf

    def p_values(self, new: Measures) -> Vector:
        """(1 + the normal rows at least as large)/(n + 1) for each `new` row; with T², twice the lesser."""
        below, count = np.searchsorted(self.residuals, new.residuals), len(self.residuals)
        if self.hotelling:
            below = np.maximum(below, np.searchsorted(self.t_squared, new.t_squared))
        return np.minimum((1 + self.hotelling) * (1 + count - below) / (count + 1), 1)

    def alarms(self, new: Measures) -> np.typing.NDArray[np.bool_]:
        """Whether each `new` row is over a limit, which is when its p-value is at most the rate."""
        return (new.residuals > self.limit) | (new.t_squared > self.t_squared_limit)

    def rate_range(self, confidence: float = 0.9) -> tuple[float, float]:
        """Where these very limits' false-alarm rate lies, with at least that `confidence`.

        One limit's follows a Beta law. That of two is at least either's, and at most their sum.
        Where rows tie, it may be as low as 0.
        """
        count = 1 + self.hotelling
        law, tail = beta(self.rank, len(self.residuals) + 1 - self.rank), (1 - confidence) / 2
        low = 0.0 if np.any(np.diff(self.residuals) <= _SLACK * self.residuals[1:]) else float(law.ppf(tail))
        return (low, min(1, count * float(law.isf(tail / count)))) if self.rank else (0, 0)
