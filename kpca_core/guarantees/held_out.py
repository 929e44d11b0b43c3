"""The bound from points that the fit never saw. The only one that allows centring, or a tuned kernel."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kpca_core._utils import checks
from kpca_core._utils.arrays import Vector
from kpca_core._utils.groups import (
    numbered_groups,
)
from kpca_core._utils.progress import Progress, checked_progress
from kpca_core.guarantees.betting import SLACK, Bets, union_log_odds
from kpca_core.solvers import Spectrum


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

    It is their `bet` at `delta`/K for each k up to K = `n_components`, and reports to `progress`.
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
