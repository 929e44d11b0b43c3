"""A bound on a mean by betting, and with it the bound from points that the fit never saw."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, Progress, Vector, checked_progress, checks, numbered_groups
from kpca_core.solvers import Spectrum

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


def held_out_bound(
    spectrum: Spectrum,
    held_out: ArrayLike,
    largest_residual: float,
    delta: float,
    *,
    n_components: int = 10,
    simultaneous: bool = True,
    groups: ArrayLike | None = None,
    progress: Progress | None = None,
) -> Vector:
    """Upper bound on the expected residual of the `spectrum`'s own axes, from `held_out` points' residuals.

    It is their `bet` at `delta`/K for each k up to K = `n_components`.
    `largest_residual` comes from `residual_range`. Unless `simultaneous`, each k spends the whole δ: enough
    for one k fixed beforehand, or for the least k whose bound meets a target fixed beforehand.
    With the points' `groups`, it bets on each group's mean residual, and bounds that of a new group.
    """
    count = checks.whole("n_components", n_components, most=len(spectrum.eigenvalues))
    scale = checks.positive("largest_residual", largest_residual)
    log_odds = union_log_odds(count if checks.flag("simultaneous", simultaneous) else 1, delta)
    bets, points = Bets(count), checks.points("points", held_out, spectrum.dimension)
    units = numbered_groups("groups", groups, len(points))
    sums = np.zeros((0 if units is None else units.max() + 1, count))
    for block, scores, remainder in spectrum.project(points, progress=checked_progress(progress)):
        squares = np.square(scores)
        residuals = np.zeros((len(squares), count))
        residuals[:, :-1] = np.cumsum(squares[:, count - 1 : 0 : -1], axis=1)[:, ::-1]
        residuals += (remainder + squares[:, count:].sum(axis=1))[:, None]
        if (largest := float(residuals.max())) > scale * (1 + 1e-6):
            raise ValueError(f"largest_residual is {scale:.6g}, but a point has the residual {largest:.6g}")
        power = squares[:, : spectrum.axes.count].mean(axis=0)
        rounding = spectrum.residual_from_power(power, float(remainder.mean())).rounding[:count]
        if units is None:
            bets.add((residuals + rounding) / scale)
        else:
            np.add.at(sums, units[block], (residuals + rounding) / scale)
    if units is not None:
        bets.add(sums / np.bincount(units)[:, None])
    return scale * np.minimum.accumulate(bets.upper(log_odds))


def residual_range(spectrum: Spectrum, sample: ArrayLike, radius_squared: float) -> float:
    """The largest residual that any new point can have, given the `sample` that `spectrum` was fitted on.

    Uncentred it is R², which is `radius_squared`. Centred it is R² + s for a non-negative kernel and (R +
    √s)² for any other, where s, the mean of the Gram matrix, is what centring takes off the trace.
    """
    radius_squared = checks.positive("radius_squared", radius_squared)
    if not spectrum.centered:
        return radius_squared
    kernel, tail = spectrum.kernel, spectrum.tail
    trace = float(kernel.diagonal(checks.points("sample", sample, spectrum.dimension)).mean())
    centred_trace = spectrum.eigenvalues[0] + tail.value[0] - spectrum.error[0] - tail.error[0]
    s = float(np.clip(trace * (1 + SLACK) - centred_trace, 0, trace))
    reach = math.sqrt(radius_squared + s) if kernel.non_negative else math.sqrt(radius_squared) + math.sqrt(s)
    # A low-rank solver centres on a point within √truncation of the sample's mean.
    return (reach + math.sqrt(np.max(spectrum.eigenvalue.truncation))) ** 2
