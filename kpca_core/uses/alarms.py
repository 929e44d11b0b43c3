"""An alarm limit from rows that the fit never saw: split conformal prediction."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.stats import beta

from kpca_core.common import Vector, checks
from kpca_core.uses.subspace import Measures

_SLACK = 1e-10  # A copy of a row must tie with it, though it is rounded in another way.


def rows_needed(false_alarms: float, *, hotelling: bool = False) -> int:
    """The fewest rows that give a limit at the rate `false_alarms`, which `hotelling`'s T² would share."""
    return math.ceil((1 + hotelling) / checks.probability("false_alarms", false_alarms) * (1 - 1e-12)) - 1


@dataclass(frozen=True, eq=False)
class Watch:
    """Limits for the rate `false_alarms`, from the ascending `residuals` and `t_squared` of n normal rows.

    A second measure may raise alarms too, and each of the two then has half the rate. With `hotelling` it is
    T². Otherwise it is Mahalanobis's distance, if the rows have `distances` and are enough for half the rate.
    """

    residuals: Vector
    t_squared: Vector
    false_alarms: float
    hotelling: bool = False
    distances: Vector | None = None

    def __post_init__(self) -> None:
        checks.probability("false_alarms", self.false_alarms)
        checks.flag("hotelling", self.hotelling)

    @classmethod
    def of(
        cls, normal: Measures, false_alarms: float, *, hotelling: bool = False, mahalanobis: bool = True
    ) -> Self:
        """For the rate `false_alarms`, from the measures of `normal` rows.

        `hotelling` and `mahalanobis` say whether those may raise alarms.
        """
        residuals = np.where(normal.residuals > 0, normal.residuals + normal.errors, 0)
        own, squares, distances = (
            np.sort(values) * (1 + _SLACK) for values in (residuals, normal.t_squared, normal.distances)
        )
        has_distances = checks.flag("mahalanobis", mahalanobis) and np.isfinite(distances).all()
        return cls(own, squares, false_alarms, hotelling, distances if has_distances else None)

    @property
    def measures(self) -> tuple[str, ...]:
        """The names of those that raise alarms."""
        if self.hotelling:
            return "residuals", "t_squared"
        is_enough = len(self.residuals) >= rows_needed(self.false_alarms / 2)
        return ("residuals", "distances") if self.distances is not None and is_enough else ("residuals",)

    @property
    def rank(self) -> int:
        """A limit is the normal rows' largest value but for `rank` − 1. It is 0 if they are too few."""
        share = self.false_alarms / len(self.measures)
        return min(int(share * (len(self.residuals) + 1) * (1 + 1e-12)), len(self.residuals))

    def limit_of(self, measure: str) -> float:
        """The value above which that `measure` raises an alarm. It is infinite for one that raises none."""
        return (
            float(getattr(self, measure)[-self.rank]) if self.rank and measure in self.measures else math.inf
        )

    @property
    def limit(self) -> float:
        """A residual above this raises an alarm."""
        return self.limit_of("residuals")

    @property
    def t_squared_limit(self) -> float:
        """And so does a T² above this."""
        return self.limit_of("t_squared")

    def p_values(self, new: Measures) -> Vector:
        """(1 + the normal rows at least as large)/(n + 1) for each `new` row; of two, twice the lesser."""
        below = [np.searchsorted(getattr(self, name), getattr(new, name)) for name in self.measures]
        count = len(self.residuals)
        return np.asarray(np.minimum(len(below) * (1 + count - np.max(below, axis=0)) / (count + 1), 1))

    def alarms(self, new: Measures) -> np.typing.NDArray[np.bool_]:
        """Whether each `new` row is over a limit, which is when its p-value is at most the rate."""
        return np.asarray(
            np.any([getattr(new, name) > self.limit_of(name) for name in self.measures], axis=0)
        )

    def rate_range(self, confidence: float = 0.9) -> tuple[float, float]:
        """Where these very limits' false-alarm rate lies, with at least that `confidence`.

        One limit's follows a Beta law. That of two is at least either's, and at most their sum.
        Where rows tie, it may be as low as 0.
        """
        count = len(self.measures)
        law, tail = beta(self.rank, len(self.residuals) + 1 - self.rank), (1 - confidence) / 2
        low = 0.0 if np.any(np.diff(self.residuals) <= _SLACK * self.residuals[1:]) else float(law.ppf(tail))
        return (low, min(1, count * float(law.isf(tail / count)))) if self.rank else (0, 0)
