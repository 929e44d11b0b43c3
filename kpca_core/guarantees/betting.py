"""An upper confidence bound on a mean in [0, 1], by betting that the values are small."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kpca_core._utils import checks
from kpca_core._utils.arrays import Matrix, Vector

STAKES = 0.5 ** np.arange(8)
WEIGHTS = np.append(STAKES[1:], STAKES[-1])
SLACK = 1e-12  # relative: covers the rounding in a root


class Bets:
    """The bets on several means at once, fed a block of rows at a time."""

    def __init__(self, count: int) -> None:
        self._logs = np.repeat(np.log(WEIGHTS)[:, None], count, axis=1)  # ln wⱼ + Σᵢ ln(1 − tⱼzᵢ)
        self._rows = 0

    def add(self, values: Matrix) -> None:
        """Take in more rows, with a column for each mean. Rounding may have put a value outside [0, 1]."""
        by_mean = np.clip(values.T, 0, 1, order="C")
        with np.errstate(divide="ignore"):  # a value of 1 ruins the bet that stakes everything
            for logs, stake in zip(self._logs, STAKES, strict=True):
                logs += np.log1p(-stake * by_mean).sum(axis=1)
        self._rows += len(values)

    def upper(self, log_odds: float) -> Vector:
        """For each mean, the u at which ln W(u) = `log_odds`, or 1 if there is none.

        ln W is convex and rising, so Newton's method, started where one bet alone wins enough, stays above
        the root: every iterate is a bound.
        """
        n, stakes = self._rows, STAKES[:, None]
        alone = -np.expm1((self._logs - log_odds) / n) / stakes
        u: Vector = np.minimum(alone.min(axis=0), 1 - SLACK)
        for _ in range(100):
            terms = self._logs - n * np.log1p(-stakes * u) - log_odds
            top = terms.max(axis=0)
            shares = np.exp(terms - top)
            total = shares.sum(axis=0)
            slope = n * (shares * stakes / (1 - stakes * u)).sum(axis=0) / total
            step = np.maximum(top + np.log(total), 0) / slope
            u -= step
            if np.all(step <= SLACK * u):
                break
        return np.minimum(u * (1 + 2 * SLACK), 1)


def bet(values: ArrayLike, delta: float) -> float:
    """With probability 1 − `delta`, an upper bound on the mean of the law on [0, 1] that gave the `values`.

    They must be independent. The bound is the root of W(u) = Σⱼ wⱼ Πᵢ (1 − tⱼzᵢ)/(1 − tⱼu) = 1/δ, or else 1.

    Examples:
        >>> round(bet(np.zeros(100), delta=0.05), 3)  # no valid bound can be under 1 − δ^(1/100) = 0.0295
        0.035
    """
    column = checks.points("values", values)
    if column.shape[1] != 1:
        raise ValueError(f"values must be one-dimensional, got shape {column.shape}")
    if column.min() < 0 or column.max() > 1:
        raise ValueError(f"values must lie in [0, 1], but run from {column.min():g} to {column.max():g}")
    bets = Bets(1)
    bets.add(column)
    return float(bets.upper(union_log_odds(1, delta))[0])


def union_log_odds(count: int, delta: float) -> float:
    """ln(K/δ): what each of K statements must reach for all to hold with probability 1 − δ."""
    return math.log(count) - math.log(checks.probability("delta", delta))
