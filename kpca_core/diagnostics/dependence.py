"""Signs that rows are not independent, which every bound assumes."""

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtri

from kpca_core.common import Indices, Matrix, group_means


def shared_rows(sample: Matrix, held_out: Matrix) -> int:
    """How many rows of `held_out` are also in `sample`."""
    seen = {row.tobytes() for row in sample + 0.0}  # adding zero turns −0.0 into 0.0
    return sum(row.tobytes() in seen for row in held_out + 0.0)


def standard_ranks(rows: Matrix, classes: Indices | None = None) -> Matrix:
    """Each column's ranks, less the mean of each class, with variance 1. A gap or a constant gives 0."""
    ranks = pd.DataFrame(rows).rank()
    means = ranks.mean() if classes is None else ranks.groupby(classes).transform("mean")
    centred = np.nan_to_num(ranks.to_numpy() - means.to_numpy())
    spread = centred.std(axis=0)
    return np.asarray(centred / np.where(spread > 1e-9, spread, np.inf))


def copied_rows(rows: Matrix) -> Indices | None:
    """A number for each row that its copies share; or None if equal rows recur by chance, as dice do."""
    numbers = _row_numbers(rows, np.arange(rows.shape[1]))
    if numbers.max() + 1 == len(rows):
        return None
    return numbers if _recur_too_evenly(numbers) or _agree_too_well(rows) else None


def _recur_too_evenly(numbers: Indices) -> bool:
    """Independent rows recur a Poisson number of times, at whatever rate each has.

    If fₖ rows occur k times, Cauchy and Schwarz then give k·fₖ² ≤ (k + 1)·fₖ₋₁·fₖ₊₁ for their means.
    """
    roots, k = np.sqrt(np.bincount(np.bincount(numbers), minlength=12)[:12]), np.arange(2, 11)
    least, most = np.maximum(roots - 1.25, 0) ** 2, (roots + 1.25) ** 2  # 2.5 standard errors each way
    return bool(np.any(k * least[k] ** 2 > (k + 1) * most[k - 1] * most[k + 1]))


def _agree_too_well(rows: Matrix) -> bool:
    """Cover up a column or a few, and pair the rows that agree in the others. Copies agree in those too."""
    head = np.nan_to_num(rows[:2000])
    order = np.argsort(pd.DataFrame(head).nunique().to_numpy(), kind="stable")[-200:]
    centred = head[:, order] - head[:, order].mean(axis=0)
    own = np.abs(np.diagonal(np.linalg.qr(centred).R))  # A total, or a mean, adds nothing of its own.
    free = order[: len(own)][own > 0.02 * np.linalg.norm(centred, axis=0)[: len(own)]][::-1]
    if len(free) < 2:
        return False
    for count in range(2, min(len(free), 30) + 1):  # The most varied column stays in view.
        hidden = _row_numbers(rows, free[1:count])
        if (chance := float(np.sum(np.square(np.bincount(hidden) / len(rows))))) < 1 / 3:
            break
    seen = _row_numbers(rows, np.delete(free, np.s_[1:count]))
    places, sizes = np.lexsort((np.random.default_rng(0).random(len(rows)), seen)), np.bincount(seen)
    starts, sizes = (np.cumsum(sizes) - sizes)[sizes > 1], sizes[sizes > 1]
    agrees = hidden[places[starts]] == hidden[places[starts + 1]]  # One pair for each pattern.
    # Most patterns must agree, or one common row would decide; and most rows, or the rare patterns would.
    enough, agreeing = chance + 0.75 * (1 - chance), int(agrees.sum())  # The 0.75 is empirical.
    is_most = agreeing >= enough * len(sizes) and agrees @ sizes >= enough * sizes.sum()
    return bool(is_most and bdtrc(agreeing - 1, len(starts), min(chance, 1)) < 1e-4)


def _row_numbers(rows: Matrix, columns: Indices) -> Indices:
    """The same number for rows that are equal in these columns."""
    hashes = np.zeros(len(rows), dtype=np.uint64)
    for column in columns:
        hashes = hashes * np.uint64(1_000_003) + pd.util.hash_array(rows[:, column] + 0.0)
    return np.asarray(pd.factorize(hashes)[0])


def group_likeness(ranks: Matrix, values: Indices) -> tuple[float, float]:
    """How much more alike rows are that share one of the `values` than rows with neighbouring values.

    The rows are sorted by value, and the mean squared step between their `ranks` is taken within values and
    between them. Returns the share by which the first is smaller, and the difference in standard errors.
    A measurement scores about 0, since an age of 50 is as like 51 as like 50.
    """
    is_within, steps = np.diff(np.sort(values)) == 0, np.zeros(len(values) - 1)
    if min(is_within.sum(), np.sum(~is_within)) < 2 or not ranks.any():
        return 0.0, 0.0
    for seed in range(4):  # Several orders within a value, so that no single row stands for it.
        order = np.lexsort((np.random.default_rng(seed).random(len(values)), values))
        steps += np.square(np.diff(ranks[order], axis=0)).sum(axis=1) / (4 * ranks.any(axis=0).sum())
    within, between = steps[is_within], steps[~is_within]
    error = np.sqrt(
        max(within.var(ddof=1), between.var(ddof=1)) / len(within) + between.var(ddof=1) / len(between)
    )
    # Unrelated rows are 2 apart. Steps far below that follow a smooth curve, and their ratio says nothing.
    difference = between.mean() - within.mean()
    return float(difference / max(between.mean(), 1)), float(difference / max(error, 1e-12))


def order_dependence(
    rows: Matrix, *, stretches: Indices | None = None, groups: Indices | None = None, level: float = 1e-3
) -> tuple[int, float] | None:
    """The column in which `rows` most resemble the one before, and that correlation; None if chance will do.

    It is the lag-one correlation of the ranks, which in a random order is about normal with variance 1/n.
    Correlations under 0.1 are ignored.

    Args:
        stretches: Each row's class, numbered from 0. Differences between classes are ignored.
        groups: Each row's group, numbered in order of appearance. A group is then compared with the one
            before: by their means, and by its first row and the row above that.
        level: How often independent rows raise a false alarm.
    """
    classes = np.zeros(len(rows), dtype=np.intp) if stretches is None else stretches
    first = np.arange(len(rows)) if groups is None else np.unique(groups, return_index=True)[1]
    first = first[: np.clip(2_000_000 // rows.shape[1], 3000, 20_000)]  # Ranks are slow.
    if (count := len(first)) < 8:
        return None
    own = classes[first]
    ranks = standard_ranks(rows[first] if groups is None else group_means(rows, groups)[:count], own)
    before, after = ranks[:-1], ranks[1:]
    if groups is not None:
        above, below = (standard_ranks(rows[at], classes[at]) for at in (first[1:] - 1, first[1:]))
        before, after = np.hstack([before, above]), np.hstack([after, below])
    # A column that is nearly all one value is far from normal: one chance pair would set it off.
    squares = np.sum(after**2, axis=0)
    usable = count * np.sum(after**4, axis=0) < squares**2 * max(3.0, np.sqrt(count) / 3)
    # Taking out the mean of n rows gives any two of them a correlation of −1/(n − 1).
    bias = np.mean((own[1:] == own[:-1]) / np.maximum(np.bincount(own) - 1, 1)[own[1:]])
    correlations = np.where(usable, np.mean(before * after, axis=0) + bias, 0)
    column = int(np.argmax(np.abs(correlations)))
    if abs(correlations[column]) <= max(0.1, -ndtri(level / (2 * len(usable))) / np.sqrt(count)):
        return None
    return column % rows.shape[1], float(np.clip(correlations[column], -1, 1))


def too_many_shared(first: Indices, second: Indices) -> bool:
    """Whether two samples, given as a mark for each row, share more rows than two independent ones would.

    The yardstick is the same rows dealt out anew, so values that recur naturally are no fault.
    """
    marks = np.unique(np.concatenate([first, second]), return_inverse=True)[1]
    totals = np.bincount(marks)
    repeated, own = totals > 1, np.bincount(marks[: len(first)], minlength=len(totals))
    if not (shared := np.minimum(own, totals - own).sum()):
        return False
    colours = [*totals[repeated].tolist(), int(np.sum(~repeated))]
    draws = int(np.clip(3e6 // len(colours), 20, 999))
    dealt = np.random.default_rng(0).multivariate_hypergeometric(colours, len(first), draws)[:, :-1]
    chance = np.minimum(dealt, totals[repeated] - dealt).sum(axis=1)
    return bool(shared > max(chance.max(), chance.mean() + 3.3 * chance.std()))
