"""The Gram eigenvalues that a larger sample would give, from the one in hand. This is ours, and unproved.

A process is fitted so that Marchenko and Pastur's equation gives back the sample's spectrum, as El Karoui did
for covariance matrices. The equation is then run at the larger size. A backtest says how far to believe it.
All the constants are empirical.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from kpca_core.common import (
    ArgumentError,
    Indices,
    Matrix,
    Vector,
    checks,
    numbered_groups,
    one_thread,
    padded,
    shuffled_groups,
    sums_after,
)
from kpca_core.diagnostics.folds import SETTLE_FOR
from kpca_core.kernels import Kernel
from kpca_core.kernels.matrix import centred_gram
from kpca_core.solvers import Spectrum, gram_spectrum
from kpca_core.spreading import spread

FORECAST = ["forecast", "forecast_low", "forecast_high"]
FURTHEST, USUAL = 10, 4  # times the sample's rows
FITTED_ROWS = 1200  # the most whose whole spectrum is computed
LEAST_UNITS = 12
_WORST_BACKTEST = 0.25  # in logarithms
_ANGLES = np.exp(1j * np.pi * np.array([1, 0.6, 0.35, 0.2]))


def forecast_spectrum(
    kernel: Kernel,
    sample: ArrayLike,
    *,
    rows: int | None = None,
    n_components: int = 60,
    centered: bool = False,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Forecast the Gram eigenvalues of more `rows` from the same source as the `sample`. It is no bound.

    `kernel`, `n_components`, `centered` and `seed` are as in `gram_spectrum`.

    Args:
        rows: From the sample's size to ten times that. By default it is four times.
        groups: Each row's group. The further rows are then of new groups.

    Returns:
        By k: the sample's `gram_eigenvalue`, and the `forecast`, with its band from `forecast_low` to
        `forecast_high`. Those three are NaN from where the forecast fails on the sample's own halves.

    Examples:
        >>> from kpca_core import LinearKernel
        >>> sample = np.random.default_rng(0).normal(size=(200, 100))
        >>> table = forecast_spectrum(LinearKernel(), sample, rows=600)  # the edge is (1 + √(100/rows))²
        >>> table.loc[1, ["gram_eigenvalue", "forecast"]].round().tolist()
        [3.0, 2.0]
    """
    points = checks.points("sample", sample)
    rows, units = checked_rows(rows, len(points)), numbered_groups("groups", groups, len(points))
    spectrum = gram_spectrum(
        kernel, points, n_components=n_components, centered=centered, seed=seed, settle_for=SETTLE_FOR
    )
    return Forecast.of(spectrum, points, units, seed).at(rows)


def checked_rows(rows: int | None, m: int, name: str = "rows") -> int:
    """The argument `name`, as a size that a sample of `m` can be forecast to."""
    if not m <= (rows := USUAL * m if rows is None else checks.whole(name, rows)) <= FURTHEST * m:
        raise ArgumentError(name, f"must be from the sample's {m:,} to ten times that, got {rows:,}")
    return rows


class _Whole:
    """The whole spectrum of some rows, with what each contributes to it."""

    def __init__(self, spectrum: Spectrum, points: Matrix, units: Indices) -> None:
        self.size, self.centered = len(points), spectrum.centered
        gram = centred_gram(spectrum.kernel, points) if self.centered else spectrum.kernel(points)
        values, vectors = np.linalg.eigh(gram / self.size)
        kept = np.flatnonzero(values > max(1e-9 * values[-1], 10 * spectrum.kernel.entry_error(points)))[::-1]
        self.values, vectors, self.units = values[kept], vectors[:, kept], units
        for unit in np.flatnonzero(np.bincount(units) > 1):  # Turned so, a group's rows are uncorrelated.
            own = np.flatnonzero(units == unit)
            vectors[own] = np.linalg.eigh(gram[np.ix_(own, own)])[1].T @ vectors[own]
        self.shares, self.reach = np.square(vectors), int(0.75 * len(kept))

    def leverages(self, z: np.ndarray) -> np.ndarray:
        """For each row and each z, the diagonal of K(K − zI)⁻¹. At z = −ridge, that is its pull on a fit."""
        weights = self.values[:, None] / (self.values[:, None] - z)
        return np.asarray(self.shares @ weights.real + 1j * (self.shares @ weights.imag))

    def is_even(self, count: int) -> np.ndarray:
        """For each k, whether the units share in the component. They do not where regions are rarely visited.

        Their pulls must vary little about their mean: all of them, or all but a few outliers.
        """
        pull = self.leverages(-self.values[:count]).real
        sums = pd.DataFrame(pull / (1 - pull)).groupby(self.units).sum().reindex(columns=range(count))
        most = sums.clip(upper=sums.quantile(0.98), axis=1)
        return np.asarray((sums.std() < 1.5 * sums.mean()) | (most.std() < 1.1 * most.mean()))

    def typical(self, rows: int, count: int) -> Vector:
        """The first `count` eigenvalues that so many `rows` would typically give."""
        if self.reach < 2:
            return np.full(count, np.nan)
        m, big, top = self.size - self.centered, rows - self.centered, self.values[0]
        least = self.values[self.reach - 1] / top
        z = np.outer(np.geomspace(least, 1, 30), _ANGLES).ravel()
        pull = self.leverages(top * z) * self.size / m
        dimension, weight = m * pull.mean(axis=0), np.ones(len(z))
        # Kernel features differ in length, which the equation ignores. So each row keeps its own leverage,
        # and is weighted down until the larger sample has the same effective dimension.
        for _ in range(40):
            weight = weight * dimension / big / np.mean(weight * pull / (1 - pull + weight * pull), axis=0)
        u = z * m / big / weight / (1 - dimension / big)
        grid = np.exp(np.arange(np.log(1.3), np.log(least / 3000), -0.2))
        scale = 1 + 3 * np.abs(dimension) / m
        terms, wanted = grid / (grid - u[:, None]) / scale[:, None], dimension / scale
        linear = np.vstack([terms.real, terms.imag, 300 * grid * top / self.values.sum()])
        wanted, bends = np.r_[wanted.real, wanted.imag, 300], 0.3 * np.diff(np.eye(len(grid)), 2, axis=0)

        def misfit(logs: Vector) -> Vector:
            return np.concatenate([linear @ np.exp(np.minimum(logs, 60)) - wanted, bends @ logs])

        def slopes(logs: Vector) -> Matrix:
            return np.vstack([linear * np.exp(np.minimum(logs, 60)), bends])

        start = np.log(0.2 * (1.3 / grid) ** 0.6)
        logs = scipy.optimize.least_squares(misfit, start, slopes, method="lm", ftol=1e-4, max_nfev=60).x
        found = spread(grid, np.exp(np.minimum(logs, 60)), big, min(count, big))
        return padded(top * found * self.size / m * big / rows, count, np.nan)

    def forecast(self, own: Vector, m: int, rows: int) -> Vector:
        """At so many `rows`, with the detail of the `own` eigenvalues of the `m` that these are among."""
        k = np.arange(1, len(own) + 1)
        trust = np.maximum(np.exp(-k / 15) * (k <= m / 2), max(1 - self.size / m, (m / rows) ** 4))
        detail = np.nan_to_num(np.where(own > 0, own, np.nan) / self.typical(m, len(own)), nan=1)
        return -np.sort(-self.typical(rows, len(own)) * detail**trust)


@dataclass(frozen=True, eq=False)
class Forecast:
    """What `m` rows, in so many independent `units`, foretell of more. Their eigenvalues are `own`."""

    own: Vector
    m: int
    units: int
    parts: tuple[_Whole, ...]  # The rows that are fitted, and the two halves of those; or none.

    @classmethod
    @one_thread()
    def of(cls, spectrum: Spectrum, sample: Matrix, groups: Indices | None, seed: int) -> "Forecast":
        """From a `sample` that has this `spectrum`. `seed` picks the halves, which keep `groups` whole."""
        places = shuffled_groups(np.arange(len(sample)) if groups is None else groups, seed)
        units = int(np.sum(np.cumsum(np.bincount(places)) <= FITTED_ROWS))
        ranges = [(0, units), (0, units // 2), (units // 2, units)] if units >= LEAST_UNITS else []
        masks = ((first <= places) & (places < end) for first, end in ranges)
        parts = tuple(_Whole(spectrum, sample[mask], places[mask]) for mask in masks)
        return cls(spectrum.eigenvalue.shown, len(sample), int(places.max()) + 1, parts)

    @cached_property
    @one_thread()
    def backtest(self) -> pd.DataFrame:
        """By k: the `gram_eigenvalue`, that of `half` the rows, and what was forecast `from_half` to all.

        The last two are geometric means over both halves. `error` is the forecast's, in logarithms and
        smoothed. It is NaN from where the forecast is not to be believed.
        """
        count, k = len(self.own), np.arange(1, len(self.own) + 1)
        table = pd.DataFrame({"gram_eigenvalue": self.own}, pd.Index(k, name="k"))
        if not self.parts:
            return table.assign(half=np.nan, from_half=np.nan, error=np.nan)
        whole, *halves = self.parts
        owns = [padded(half.values, count, np.nan) for half in halves]
        found = [half.forecast(own, half.size, self.m) for half, own in zip(halves, owns, strict=True)]
        table = table.assign(half=np.sqrt(owns[0] * owns[1]), from_half=np.sqrt(found[0] * found[1]))
        is_known = (self.own > 0) & (k <= whole.reach)
        misses = np.log(np.where(is_known, self.own, np.nan) / table["from_half"].to_numpy())
        # The larger sample's k-th eigenvalue is about as hard to forecast as this one's k/1.4-th.
        window = np.exp(-0.5 * np.square(np.log((k[:, None] / 1.4 + 4) / (k + 4)) / 0.3)) * is_known
        error = np.sqrt(window @ np.nan_to_num(misses**2, nan=1) / np.maximum(window.sum(axis=1), 1e-300))
        is_known &= (error < _WORST_BACKTEST) & whole.is_even(count)
        return table.assign(error=np.where(np.logical_and.accumulate(is_known), error, np.nan))

    @one_thread()
    def at(self, rows: int) -> pd.DataFrame:
        """The table of `forecast_spectrum`."""
        table, error = self.backtest[["gram_eigenvalue"]], self.backtest["error"]
        if error.isna().all():
            return table.reindex(columns=[*table, *FORECAST])
        whole = self.parts[0]
        value = pd.Series(whole.forecast(self.own, self.m, rows), table.index).where(error.notna())
        further = 0.6 * np.log10(rows / self.m) * np.sqrt(table.index / len(whole.values))
        room = np.exp(2 * error + 2 / np.sqrt(self.units) + further)
        return table.assign(forecast=value, forecast_low=value / room, forecast_high=value * room)

    @cached_property
    @one_thread()
    def excess(self) -> Vector:
        """By k, how much more the first k eigenvalues add up to than a hundred times the rows' would."""
        return np.cumsum(
            self.own - (self.parts[0].forecast(self.own, self.m, 100 * self.m) if self.parts else np.nan)
        )

    def residual(self, tail: pd.DataFrame, rows: float) -> "pd.Series[float]":
        """By k, the residual on new data of a fit to so many `rows`, from the table of `estimate_tail`.

        It falls towards the process tail: the estimated one, or the forecast one if that is higher. The gap
        shrinks as a power of the rows, which the halves' training residuals give.
        """
        if not self.parts:
            return pd.Series(np.nan, tail.index)
        middle = tail["estimated_tail"].where(tail["estimated_tail"] > 0)
        gap, halves = (middle - tail["train_residual"]).clip(lower=0), self.parts[1:]
        fewer = sum(padded(sums_after(half.values), len(tail), 0) for half in halves) / 2
        power = np.log(((middle - fewer) / gap).clip(lower=1)) / np.log(2 * self.m / self.parts[0].size)
        room = (2 * gap - np.nan_to_num(self.excess)).clip(0, gap)
        return pd.Series(
            middle + gap - room * (1 - (self.m / rows) ** power.fillna(1).clip(0.3, 1)), dtype=float
        )
