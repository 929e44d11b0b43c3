"""The residuals and bounds along one growing sample, and the size at which they meet a target."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from kpca_core import bounds
from kpca_core.common import ArgumentError, Progress, Vector, checked_progress, checks, during
from kpca_core.densities import Density, draw_sample
from kpca_core.guarantees.records import BOUNDS, ON_RESIDUALS
from kpca_core.kernels import Kernel
from kpca_core.process import process_of
from kpca_core.solvers import gram_spectrum
from kpca_core.study import Study, simulate

CONSECUTIVE = 50  # sizes, from k on, that the search for the expected residual tries one by one
GROWTH = math.sqrt(2)  # of its steps after that
RESOLUTION = 0.01  # the share of m to which the last step is bisected

Outcome = Literal["reached", "never", "past_limit", "unresolved"]


@dataclass(frozen=True)
class SampleSize:
    """What `least_sample_size` found. The `outcome` is one of four.

    `reached`: the quantity is `value` at `m`, and missed the target at every smaller size tried, of which
    `missed_at` is the largest (None if m = k). `exact` says that no smaller m can have been overlooked.
    `never`: the target is under the process tail. `past_limit`: no size tried reaches it, up to `missed_at`;
    for Theorem 6, `forecast` then extrapolates. `unresolved`: numerical error hides the answer.
    """

    outcome: Outcome
    m: int | None = None
    value: float | None = None
    missed_at: int | None = None
    exact: bool = False
    forecast: float | None = None


class _UnresolvedError(Exception):
    """A value's error leaves it open which side of the target it is on."""


def learning_curve(
    kernel: Kernel,
    density: Density,
    *,
    k: int,
    sizes: Iterable[int],
    max_split_m: int = checks.MAX_POINTS,
    n_held_out: int = 2000,
    delta: float = 0.05,
    centered: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Row `k` of `simulate`'s table, and our bounds on the residual with K = k, for each m in `sizes`.

    Each sample extends the smaller ones. A bound holds with probability 1 − `delta` at one m, not at all at
    once. `split_bound` costs far more than the rest, and is left as NaN past `max_split_m`. See `simulate`
    for `kernel`, `density`, `n_held_out`, `centered`, `seed` and `progress`.
    """
    k = checks.whole("k", k, most=checks.MAX_COMPONENTS)
    max_split_m = checks.whole("max_split_m", max_split_m, least=0)
    if not isinstance(sizes, Iterable):
        raise ArgumentError("sizes", f"must be a list of sample sizes, got {sizes!r}")
    ms = sorted({checks.whole("sizes", m, least=k, most=checks.MAX_POINTS) for m in sizes})
    if not ms:
        raise ArgumentError("sizes", "is empty")
    report, rows = checked_progress(progress), []
    for done, m in enumerate(ms):
        within = during(report, f"Studying m = {m:,}", done / len(ms))
        study = simulate(
            kernel,
            density,
            m=m,
            n_held_out=n_held_out,
            delta=delta,
            n_components=k,
            centered=centered,
            seed=seed,
            progress=within,
        )
        ours = [_our_bounds(study, m <= max_split_m, within)] if study.premises.bounded else []
        rows.append(pd.concat([study.table, *ours], axis=1).iloc[-1])
    return pd.DataFrame(rows, index=pd.Index(ms, name="m"))


def _our_bounds(study: Study, slow: bool, progress: Progress) -> pd.DataFrame:
    """The columns of `Study.guarantees` that bound a residual. The `slow` ones may be left as NaN."""
    stated = [name for name in study.validity() if BOUNDS[name].ours and BOUNDS[name] in ON_RESIDUALS]
    wanted = [name for name in stated if slow or not BOUNDS[name].slow]
    return study.guarantees(len(study.table), columns=wanted, progress=progress).reindex(columns=stated)


def least_sample_size(
    kernel: Kernel,
    density: Density,
    *,
    k: int,
    target: float,
    quantity: str = "expected_residual",
    max_m: int = 1_000_000,
    delta: float = 0.05,
    centered: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> SampleSize:
    """The least m up to `max_m` at which `quantity`, with `k` axes, is at most `target`, as a `SampleSize`.

    The quantity is "expected_residual" or "theorem6", along the growing sample that `simulate` draws for this
    `kernel`, `density` and `seed`. `delta`, `centered` and `progress` are as there.

    Neither need fall steadily with m. For the expected residual the search tries the 50 sizes from k on; for
    Theorem 6 it skips those at which the confidence term alone is too large. Then it takes steps of √2, and
    bisects the first that succeeds to 1%. A dip under the target inside an earlier step goes unseen.
    """
    k = checks.whole("k", k, most=checks.MAX_COMPONENTS)
    process = process_of(kernel, density)
    density, radius_squared = process.density, process.radius_squared
    tail = process.spectrum(k, checks.flag("centered", centered)).tail
    target, delta = checks.positive("target", target), checks.probability("delta", delta)
    max_m, seed = checks.whole("max_m", max_m, least=k), checks.whole("seed", seed, least=0)
    checks.size("max_m", max_m, density.dimension)
    report = checked_progress(progress)
    if quantity not in ("expected_residual", "theorem6"):
        raise ArgumentError("quantity", f"must be expected_residual or theorem6, got {quantity!r}")
    if quantity == "theorem6" and (centered or math.isinf(radius_squared)):
        raise ArgumentError("quantity", "theorem6 needs centered=False and a kernel with a finite R²")
    if target < tail.value[-1] - tail.error[-1]:
        return SampleSize("never")

    def measure(m: int) -> float:
        within = during(report, f"Trying m = {m:,}", math.log(m) / math.log(max_m + 1))
        sample = draw_sample(density, m, seed)
        spectrum = gram_spectrum(
            kernel, sample, n_components=k, centered=centered, seed=seed, progress=within
        )
        if quantity == "theorem6":
            values = bounds.theorem6(spectrum.tail.value, kernel.diagonal(sample), radius_squared, delta)
            value, error = values[-1], spectrum.tail.error.max()
        else:
            residual = process.expected_residual(sample, spectrum, float(tail.value[-1]), within)
            value, error = residual.value[-1], residual.error[-1]
        if not error <= max(abs(value - target), (0.1 if process.samples_residual else RESOLUTION) * target):
            raise _UnresolvedError
        return float(value)

    try:
        if quantity == "expected_residual":
            return _search(measure, target, k, k, min(k + CONSECUTIVE - 1, max_m), max_m)
        hopeless = _size_for(target, np.zeros(1), 0, radius_squared, delta)
        first = max(k, min(math.floor(hopeless), max_m))
        found = _search(measure, target, k, first, first, max_m)
    except _UnresolvedError:
        return SampleSize("unresolved")
    if found.outcome == "reached":
        return found
    mean_square = float(np.square(kernel.diagonal(draw_sample(density, max_m, seed))).mean())
    forecast = _size_for(target, tail.value, mean_square, radius_squared, delta)
    return SampleSize("past_limit", missed_at=max_m, forecast=forecast if max_m < forecast < 1e30 else None)


def _search(
    measure: Callable[[int], float], target: float, k: int, first: int, every_to: int, last: int
) -> SampleSize:
    """Try every m from `first` to `every_to`, step on to `last`, and bisect. All below `first` miss."""
    missed = first - 1
    for m in _ladder(first, every_to, last):
        if (value := measure(m)) <= target:
            break
        missed = m
    else:
        return SampleSize("past_limit", missed_at=last)
    while m - missed > max(1, RESOLUTION * m):
        middle = (m + missed) // 2
        if (there := measure(middle)) <= target:
            m, value = middle, there
        else:
            missed = middle
    return SampleSize("reached", m, value, missed if missed >= k else None, exact=m <= every_to)


def _ladder(first: int, every_to: int, last: int) -> Iterator[int]:
    yield from range(first, every_to + 1)
    m = every_to
    while m < last:
        yield (m := min(last, math.ceil(GROWTH * m)))


def _size_for(target: float, tail: Vector, mean_square: float, radius_squared: float, delta: float) -> float:
    """The real m at which Theorem 6 would meet the target, with this tail and this mean of κ(x, x)²."""
    complexity = bounds.complexity(np.array([math.sqrt(mean_square)]), len(tail))  # at m = 1

    def excess(log_m: float) -> float:
        confidence = radius_squared * math.sqrt(18 * (log_m + math.log(2) - math.log(delta)))
        return float(np.min(tail + (complexity + confidence) * math.exp(-log_m / 2))) - target

    low, high = 0.0, math.log(1e31)
    if excess(low) <= 0:
        return 1.0
    return 1e31 if excess(high) > 0 else math.exp(brentq(excess, low, high))
