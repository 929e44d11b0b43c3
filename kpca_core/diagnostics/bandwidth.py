"""The spectrum across bandwidths, and the two ends at which a kernel is useless.

Nothing here chooses a bandwidth. The widest always has the least residual, since it makes all points alike.
"""

from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
import pandas as pd

from kpca_core.common import Matrix, Progress, checked_progress, during, padded
from kpca_core.kernels import Kernel
from kpca_core.solvers import gram_spectrum

SCAN_ROWS = 400
_MEAN_ROWS = 2000

Regime = Literal["near identity", "useful", "near constant"]


def _some(sample: Matrix, count: int, seed: int) -> Matrix:
    return sample[np.random.default_rng(seed).permutation(len(sample))[:count]]


def mean_share(kernel: Kernel, sample: Matrix, *, seed: int = 0) -> float:
    """The share of the features' mean squared length that their mean accounts for: mean K / mean diag K.

    K is the Gram matrix of `kernel` on `sample`. Past 2,000 rows it is estimated from that many, by `seed`.
    """
    gram = kernel(_some(sample, _MEAN_ROWS, seed))
    size, m, trace = len(gram), len(sample), float(np.trace(gram))
    if size == 1 or trace == 0:
        return 1.0
    between = (float(gram.sum()) - trace) / (size - 1) / trace
    return (1 + (m - 1) * between) / m


def kernel_regime(kernel: Kernel, sample: Matrix, *, seed: int = 0) -> Regime:
    """Whether a `kernel` with κ(x, x) = 1 is "near identity", "useful" or "near constant" on `sample`.

    Near the identity, the median row is under half alike to all other distinct rows together. Near constant,
    the median pair of distinct rows is over 98% alike. `seed` picks the 1,000 rows at most that are compared.
    """
    rows = _some(sample, 1000, seed)
    distinct = np.unique(rows, axis=0)
    if len(distinct) < 2:
        return "near constant"
    gram = kernel(distinct)
    if np.median(gram[np.triu_indices(len(gram), 1)]) > 0.98:
        return "near constant"
    neighbours = (gram.sum(axis=1) - np.diagonal(gram)) * len(sample) / len(rows)
    return "near identity" if np.median(neighbours) < 0.5 else "useful"


def bandwidth_scan(
    kernel_at: Callable[[float], Kernel],
    sample: Matrix,
    bandwidths: Iterable[float],
    *,
    n_components: int = 10,
    centered: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """A row for each of the `bandwidths`: its `regime`, and its eigenvalues in columns 1 … `n_components`.

    `kernel_at` makes the kernel of a bandwidth, which is fitted, `centered` or not, to at most 400 rows of
    `sample` that `seed` picks.
    """
    rows, widths, report = _some(sample, SCAN_ROWS, seed), list(bandwidths), checked_progress(progress)
    values, regimes = [], []
    for done, width in enumerate(widths):
        within = during(report, "Trying bandwidths", done / len(widths))
        kernel = kernel_at(width)
        spectrum = gram_spectrum(
            kernel, rows, n_components=n_components, centered=centered, seed=seed, progress=within
        )
        values.append(padded(spectrum.eigenvalue.shown, min(n_components, len(rows)), 0))
        regimes.append(kernel_regime(kernel, rows, seed=seed))
    scan = pd.DataFrame(values, index=pd.Index(widths, name="bandwidth"))
    return scan.rename(columns=lambda k: k + 1).assign(regime=regimes)
