"""Would more rows help?"""

import numpy as np
import pandas as pd

from kpca_core._utils import checks
from kpca_core._utils.groups import (
    group_weights,
    shuffled_groups,
)
from kpca_core._utils.progress import Progress, checked_progress, during
from kpca_core.solvers import gram_spectrum
from kpca_core.study import Study

_LARGEST_REFIT = 4000  # rows


def learning_curve(study: Study, k: int, *, progress: Progress | None = None) -> pd.DataFrame:
    """The training and held-out residuals of `k` components, fitted on growing random parts of the sample.

    It is indexed by m, and its last row is the `study`'s own. The kernel and the held-out points stay the
    same, and each fit is reported to `progress`. No amount of data brings the expected residual below the
    process tail, which on average is above the training residual. So the gap between the two columns
    estimates the most that more rows could gain.
    """
    k, progress = checks.whole("k", k, most=len(study.table)), checked_progress(progress)
    m, names = len(study.sample), ["train_residual", "held_out_residual"]
    order, weights = np.random.default_rng(study.seed).permutation(m), group_weights(study.held_out_groups)
    least, most = max(k + 1, min(10, m // 2)), min(int(0.7 * m), _LARGEST_REFIT)
    sizes = sorted({round(float(size)) for size in np.geomspace(least, most, 6)}) if least <= most else []
    if study.groups is not None:  # Each part ends with a whole group.
        places = shuffled_groups(study.groups, study.seed)
        order, ends = np.argsort(places, kind="stable"), np.cumsum(np.bincount(places))
        sizes = sorted(set(ends[np.searchsorted(ends, sizes)].tolist()) - {m})
    rows = {}
    for done, size in enumerate(sizes):
        part = study.sample[order[:size]]
        within = during(progress, "Fitting parts of the sample", done / len(sizes))
        spectrum = gram_spectrum(
            study.kernel, part, n_components=k, centered=study.centered, seed=study.seed, progress=within
        )
        rows[size] = [spectrum.tail.shown[-1], spectrum.mean_residual(study.held_out, weights).shown[-1]]
    rows[m] = [study.table[name].loc[k] for name in names]
    return pd.DataFrame.from_dict(rows, orient="index", columns=pd.Index(names)).rename_axis("m")
