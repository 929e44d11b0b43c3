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


def row_order(table: Table, rows: Indices, points: Matrix) -> Order | None:
    """Of the `points` of these `rows`, in the file's order; or None if that order could be random.

    Sorting makes neighbours alike too. So a series must wander about whatever the file is sorted by, or
    else have nothing but time to explain its order. The thresholds are empirical.
    """
    rows, points = rows[:_MOST_ROWS], points[:_MOST_ROWS]
    if (found := order_dependence(points)) is None:
        return None
    along, stretches = np.arange(len(rows), dtype=float), np.zeros(len(rows), dtype=np.intp)
    by, keyed, has_clock = "", False, False
    for column in dict.fromkeys(table.columns[:_MOST_COLUMNS] + table.columns[-_MOST_COLUMNS:]):
        values = table.frame[column.name].iloc[rows - 1]
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        runs, is_sorted = np.cumsum(np.append(0, np.diff(codes) != 0)), _is_sorted(column, values)
        if column.kind == "date" or (
            is_sorted and _CLOCK.search(column.name) and _is_even(values.to_numpy())
        ):
            has_clock |= runs[-1] < 2 * codes.max()
        elif is_sorted and not keyed and runs[-1] > len(rows) / 5 and not _is_factor(codes, runs):
            along, by, keyed = values.to_numpy(), column.name, True
        elif 0 < runs[-1] <= min(len(rows) / 5, 2 * codes.max() + 1) or _is_factor(codes, runs):
            stretches, by = stretches + runs, by or column.name
    share, score = wandering(points, along, stretches)
    if by:
        within = points - group_means(points, classes := pd.factorize(stretches)[0])[classes]
        persists = np.sum(within[1:] * within[:-1], axis=0) > 0.6 * np.sum(within**2, axis=0)
        is_series = bool(np.any(persists & (share > 0.58) & (score > norm.isf(1e-3 / points.shape[1]))))
    else:
        steps = np.sign(np.diff(points[:, found[0]]))
        is_smooth = np.mean(steps[1:] * steps[:-1] > 0) > 0.75
        wanders = (share > 0.56) & (score > norm.isf(0.02 / points.shape[1]))
        wanders[found[0]] = share[found[0]] > 0.56 and score[found[0]] > 2
        swings = found[1] > 0.5 and _crossings(points[:, found[0]]) > 4
        is_series = bool(has_clock or is_smooth or swings or wanders.any())
    return Order("series" if is_series else "sorted" if by else "unexplained", *found, by)


def _is_sorted(column: Column, values: pd.Series) -> bool:
    """Whether a measurement runs one way, but for fresh starts, as within each class. A count is none."""
    if values.dtype.kind != "f" or column.names_groups or values.isna().any():
        return False
    steps = np.diff(values.to_numpy())
    up, down = np.sum(steps > 0), np.sum(steps < 0)
    return bool(max(up, down) > 9 * min(up, down))


def _is_even(values: Vector) -> bool:
    """Whether most steps are about the same, as a clock's are and a sorted sample's are not."""
    steps = np.abs(np.diff(values))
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
