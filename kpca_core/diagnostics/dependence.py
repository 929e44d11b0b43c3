"""Signs that rows are not independent, which every bound assumes."""

import numpy as np
from scipy.stats import norm, rankdata

from kpca_core._utils.arrays import Matrix

_LEVEL = 1e-3


def shared_rows(sample: Matrix, held_out: Matrix) -> int:
    """How many rows of `held_out` are also in `sample`."""
    seen = {row.tobytes() for row in sample + 0.0}  # adding zero turns −0.0 into 0.0
    return sum(row.tobytes() in seen for row in held_out + 0.0)


def order_dependence(rows: Matrix) -> tuple[int, float] | None:
    """The column in which `rows` most resemble the one before, and that correlation; None if chance will do.

    It is the lag-one correlation of the ranks, which in a random order is about normal with variance 1/n.
    Independent rows raise a false alarm about once in 1,000 tables. Correlations under 0.1 are ignored.
    """
    ranks = rankdata(rows[:20_000], axis=0)
    count, columns = ranks.shape
    ranks -= ranks.mean(axis=0)
    # A column that is nearly all one value is far from normal: one chance pair would set it off.
    squares = np.sum(ranks**2, axis=0)
    usable = count * np.sum(ranks**4, axis=0) < squares**2 * max(3.0, np.sqrt(count) / 3)
    if count < 8 or not usable.any():
        return None
    correlations = np.sum(ranks[1:] * ranks[:-1], axis=0) / np.where(usable, squares, np.inf)
    column = int(np.argmax(np.abs(correlations)))
    threshold = max(0.1, float(norm.isf(_LEVEL / (2 * columns))) / np.sqrt(count))
    return (column, float(correlations[column])) if abs(correlations[column]) > threshold else None
