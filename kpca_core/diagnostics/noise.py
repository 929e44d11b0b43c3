"""Which components stand out from noise, by Horn's parallel analysis, and what they keep of new data."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import expit, logit, stdtrit

from kpca_core.common import Indices, Matrix, Progress, Vector, group_means, one_thread, padded, silent
from kpca_core.kernels import Kernel
from kpca_core.kernels.matrix import centred_gram

SHUFFLES = 19  # Independent columns then beat them all one time in 20.
MOST_ROWS = 500


@one_thread()
def shuffled_spectra(
    kernel_for: Callable[[Matrix], Kernel],
    sample: Matrix,
    count: int,
    *,
    sources: Indices,
    ordered: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """By k: the centred `gram_eigenvalue`, and its range in 19 copies, `shuffled_low` to `shuffled_high`.

    Each copy shuffles every column of at most 500 rows on its own, and gets a kernel of its own. Columns
    with the same number in `sources` move together. Columns of `ordered` rows are shifted in a circle
    instead, which keeps their memory. An eigenvalue that rounding hides is NaN.
    """
    rng, size, columns = np.random.default_rng(seed), len(sample), np.arange(sample.shape[1])
    rows = np.sort(rng.permutation(size)[:MOST_ROWS])[:, None].repeat(sources.max() + 1, axis=1)
    spectra = []
    for done in range(SHUFFLES + 1):
        progress("Shuffling the columns", done / (SHUFFLES + 1))
        moved = rows + rng.integers(size, size=rows.shape[1]) if ordered else rng.permuted(rows, axis=0)
        moved = (moved if done else rows)[:, sources]
        points = _wrapped(sample, moved) if ordered else sample[moved, columns]
        values = np.linalg.eigvalsh(centred_gram(kernel_for(points), points))[::-1] / len(points)
        spectra.append(padded(np.where(values > 1e-10 * values[0], values, 0), count, 0))
    found = spectra[0], np.min(spectra[1:], axis=0), np.max(spectra[1:], axis=0)
    names = ["gram_eigenvalue", "shuffled_low", "shuffled_high"]
    return pd.DataFrame(np.transpose(found), pd.RangeIndex(1, count + 1, name="k"), names).replace(0, np.nan)


def _wrapped(sample: Matrix, rows: Indices) -> Matrix:
    """Each column at its own `rows`, which start again after the last.

    A column that wanders, as a random walk does, carries on from where it ended. A jump would break up its
    trend, and unrelated trends would stand out. The 20 is empirical.
    """
    size, points = len(sample), np.take_along_axis(sample, rows % len(sample), axis=0)
    memory = 1 - np.diff(sample, axis=0).var(axis=0) / np.maximum(2 * sample.var(axis=0), 1e-300)
    joined = points + (rows >= size) * (sample[-1] - sample[0]) * memory.clip(0, 1) ** (size / 20)
    spread = points.std(axis=0) / np.maximum(joined.std(axis=0), 1e-300)
    return np.asarray(points.mean(axis=0) + (joined - joined.mean(axis=0)) * spread)


def standing_out(spectra: pd.DataFrame) -> int:
    """How many leading eigenvalues beat those of every shuffled copy."""
    return int((spectra["gram_eigenvalue"] > (1 + 1e-6) * spectra["shuffled_high"].fillna(0)).cummin().sum())


def kept_share(
    lengths: Vector, residuals: Vector, units: Indices, delta: float
) -> tuple[float, float, float]:
    """The share of new rows' squared `lengths` that their `residuals` leave, and a 1 − `delta` interval.

    That is Student's, for the log-odds of a ratio of means over the independent `units`. One unit has none.
    """
    length, residual = group_means(np.column_stack([lengths, residuals]), units).T
    share = float(np.clip(1 - residual.sum() / (length.sum() or np.nan), 1e-12, 1 - 1e-12))
    error = (
        pd.Series((residual - (1 - share) * length) / (length.mean() or np.nan)).std() / len(length) ** 0.5
    )
    room = stdtrit(len(length) - 1, 1 - delta / 2) * error / (share * (1 - share))
    return share, float(expit(logit(share) - room)), float(expit(logit(share) + room))
