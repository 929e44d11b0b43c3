"""Signs that rows are not independent, which every bound assumes."""

import numpy as np
from scipy.stats import norm, rankdata

from kpca_core._utils.arrays import Indices, Matrix, Vector
from kpca_core._utils.groups import group_means

_LEVEL = 1e-3
_FAR = 4  # rows


def shared_rows(sample: Matrix, held_out: Matrix) -> int:
    """How many rows of `held_out` are also in `sample`."""
    seen = {row.tobytes() for row in sample + 0.0}  # adding zero turns −0.0 into 0.0
    return sum(row.tobytes() in seen for row in held_out + 0.0)


def order_dependence(rows: Matrix, *, stretches: Indices | None = None) -> tuple[int, float] | None:
    """The column in which `rows` most resemble the one before, and that correlation; None if chance will do.

    It is the lag-one correlation of the ranks, which in a random order is about normal with variance 1/n.
    Independent rows raise a false alarm about once in 1,000 tables. Correlations under 0.1 are ignored.
    Any `stretches` number the rows' classes from 0, and differences between those are ignored too.
    """
    ranks = rankdata(rows[:20_000], axis=0)
    count, columns = ranks.shape
    ranks -= (
        ranks.mean(axis=0) if stretches is None else group_means(ranks, stretches[:count])[stretches[:count]]
    )
    # A column that is nearly all one value is far from normal: one chance pair would set it off.
    squares = np.sum(ranks**2, axis=0)
    usable = count * np.sum(ranks**4, axis=0) < squares**2 * max(3.0, np.sqrt(count) / 3)
    if count < 8 or not usable.any():
        return None
    correlations = np.sum(ranks[1:] * ranks[:-1], axis=0) / np.where(usable, squares, np.inf)
    column = int(np.argmax(np.abs(correlations)))
    threshold = max(0.1, float(norm.isf(_LEVEL / (2 * columns))) / np.sqrt(count))
    return (column, float(correlations[column])) if abs(correlations[column]) > threshold else None


def wandering(rows: Matrix, along: Vector, stretches: Indices) -> tuple[Vector, Vector]:
    """For each column, how much nearer a row lies to its next neighbours than to those four rows away.

    A row is compared with the line through two neighbours, drawn against `along`, within its own stretch.
    Independent rows that were merely sorted are a smooth trend plus noise, so both lines miss alike, whereas
    a time series drifts. Returns the share of rows for which the farther line misses more, which is 0.5 for
    the first and about 0.7 for a random walk, and its excess over 0.5 in standard deviations.
    """
    middle = np.arange(_FAR, len(rows) - _FAR)
    middle = middle[stretches[middle - _FAR] == stretches[middle + _FAR]]

    def misses(step: int) -> Matrix:
        before, after = along[middle] - along[middle - step], along[middle + step] - along[middle]
        share = np.divide(before, before + after, out=np.full(len(middle), 0.5), where=before + after != 0)
        share = np.clip(share, 0, 1)[:, None]
        line = (1 - share) * rows[middle - step] + share * rows[middle + step]
        missed: Matrix = np.abs(rows[middle] - line) / np.sqrt(1 + share**2 + (1 - share) ** 2)
        return missed

    near, far = misses(1), misses(_FAR)
    if not len(middle):
        return np.full(rows.shape[1], 0.5), np.zeros(rows.shape[1])
    # A column that the line all but predicts is a function of `along`, and its misses are only curvature.
    noisy = np.mean(near > 0.1 * np.abs(rows[middle + 1] - rows[middle]), axis=0) > 0.6
    telling = np.maximum(np.sum(far != near, axis=0), 1)
    share = np.where(noisy & (telling > 1), np.sum(far > near, axis=0) / telling, 0.5)
    return share, (share - 0.5) * np.sqrt(telling) / 0.55  # The deviation is empirical: the rows overlap.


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
