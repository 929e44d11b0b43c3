"""Whether a table's rows are a time series, or merely sorted."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import norm

from kpca_core._utils.arrays import Indices, Matrix, Vector
from kpca_core._utils.groups import group_means
from kpca_core.diagnostics.dependence import order_dependence, wandering
from kpca_lab.reading import Column, Table

_CLOCK = re.compile(r"(^|[ _.(])(t|time|timestamp|date|day|week|month|year|hour|sec(ond)?s?)($|[ _.(])", re.I)
_MOST_ROWS = 20_000
_MOST_COLUMNS = 300  # that are searched for what the file is sorted by, from each end


class Order(NamedTuple):
    """Rows resemble the row before, most of all in the `feature` at that place. `by` is what sorted them."""

    kind: Literal["series", "sorted", "unexplained"]
    feature: int
    correlation: float
    by: str = ""


class _Sorting(NamedTuple):
    """What explains an order: `stretches` of one class, and a measurement that each runs `along`."""

    stretches: Indices
    along: Vector | None = None
    by: str = ""
    has_clock: bool = False


def _sorting(table: Table, rows: Indices) -> _Sorting:
    found, keys = _Sorting(np.zeros(len(rows), dtype=np.intp)), set[str]()
    columns = list(dict.fromkeys(table.columns[:_MOST_COLUMNS] + table.columns[-_MOST_COLUMNS:]))
    for column in (column for column in 2 * columns if column.name not in keys):  # Keys may be nested.
        values = table.frame[column.name].iloc[rows - 1]
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        runs, is_sorted = (
            np.cumsum(np.append(0, np.diff(codes) != 0)),
            _is_sorted(column, values, found.stretches),
        )
        is_clock = is_sorted and (
            column.kind == "date" or bool(_CLOCK.search(column.name) and _is_even(values))
        )
        is_block = 0 < runs[-1] <= min(len(rows) / 5, 2 * codes.max() + 1) or _is_factor(codes, runs)
        if np.bincount(codes).max() > 0.97 * len(codes):
            continue
        if is_clock and not is_block:
            found = found._replace(has_clock=True)
        elif is_block or (is_sorted and codes.max() < 12 and found.along is None):
            stretches = pd.factorize(found.stretches + runs)[0]
            found = _Sorting(stretches, found.along, found.by or column.name, found.has_clock or is_clock)
        elif is_sorted and found.along is None:
            found = found._replace(along=values.to_numpy(), by=column.name)
        else:
            continue
        keys.add(column.name)
    return found


def row_order(table: Table, rows: Indices, points: Matrix) -> Order | None:
    """Of the `points` of these `rows`, in the file's order; or None if that order could be random.

    Sorting makes neighbours alike too. So a series must show in what the sorting leaves unexplained.
    The thresholds are empirical.
    """
    rows, points = rows[:_MOST_ROWS], points[:_MOST_ROWS]
    if (found := order_dependence(points)) is None:
        return None
    stretches, along, by, has_clock = _sorting(table, rows)
    within, steps = (
        points - group_means(points, stretches)[stretches],
        np.diff(points, axis=0)[np.diff(stretches) == 0],
    )
    if by or has_clock:  # The keys themselves show nothing.
        free = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
        within, points = within * free, points * free
    if (left := order_dependence(points, stretches=stretches)) is None or (by and left[1] < 0):
        return Order("sorted", *found, by) if by else None
    (feature, correlation), count = left, points.shape[1]
    share, score = wandering(points, np.arange(len(rows), dtype=float) if along is None else along, stretches)
    if by:
        persists = np.sum(within[1:] * within[:-1], axis=0) > 0.6 * np.sum(within**2, axis=0)
        wanders = persists & (share > 0.58) & (score > norm.isf(1e-3 / count))
        is_series = has_clock or wanders.any() or (along is None and correlation > 0.65)
    else:
        signs = np.sign(steps[:, feature])
        wanders = (share > 0.56) & (score > np.where(np.arange(count) == feature, 2, norm.isf(0.02 / count)))
        swings = correlation > 0.5 and _crossings(points[:, feature]) > 4
        lagged = (order_dependence(points[::turns]) for turns in range(2, 13) if correlation < 0.5)
        takes_turns = any(each and each[1] > 0.8 for each in lagged)  # Several series, interleaved.
        is_series = (
            has_clock or np.mean(signs[1:] * signs[:-1] > 0) > 0.75 or swings or takes_turns or wanders.any()
        )
    return Order("series" if is_series else "unexplained" if along is None else "sorted", *left, by)


def _is_sorted(column: Column, values: pd.Series, stretches: Indices) -> bool:
    """Whether dates or a measurement run one way within the `stretches`, but for a few fresh starts."""
    if column.kind == "date":
        steps = (
            pd.to_datetime(values[:300], format="mixed", errors="coerce", utc=True).diff().dt.total_seconds()
        )
        return bool(abs(np.sign(steps).sum()) >= 0.5 * np.sum(steps.abs() > 0))
    if values.dtype.kind != "f" or column.names_groups or values.isna().any():
        return False
    inside = np.diff(values.to_numpy())[np.diff(stretches) == 0]
    up, down = np.sum(inside > 0), np.sum(inside < 0)
    return bool(max(up, down) > 9 * min(up, down) + 4 * stretches.any())


def _is_even(values: pd.Series) -> bool:
    """Whether most steps are about the same, as a clock's are and a sorted sample's are not."""
    steps = np.abs(np.diff(values.to_numpy()))
    low, high = np.quantile(steps[steps > 0], [0.25, 0.75])
    return bool(high < 1.5 * low)


def _is_factor(codes: Indices, runs: Indices) -> bool:
    """Whether a few levels each hold for the same number of rows, as in a designed experiment."""
    lengths = np.bincount(runs)
    return bool(0 < codes.max() < 30 and lengths.min() > 1 and not np.any(lengths % lengths.min()))


def _crossings(values: Vector) -> int:
    """How often a running median passes from the lower quartile to the upper, or back, as seasons do."""
    smooth = pd.Series(values).rolling(9, center=True).median().dropna().to_numpy()
    low, high = np.quantile(values, [0.25, 0.75])
    return int(np.count_nonzero(np.diff((smooth > high)[(smooth < low) | (smooth > high)])))
