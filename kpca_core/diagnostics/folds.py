"""The residual on new data, from refits: by cross-validation, and as the sample grows."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kpca_core.common import (
    Indices,
    Matrix,
    Progress,
    Vector,
    checked_progress,
    checks,
    during,
    group_weights,
    shuffled_groups,
    sums_after,
)
from kpca_core.solvers import EXACT_UP_TO, Spectrum, gram_spectrum, solve
from kpca_core.solvers.problem import sample_problem
from kpca_core.solvers.spectrum import scores_and_residuals
from kpca_core.study import Study

FOLDS = 10
SETTLE_FOR = 0.2  # The numerical error that will do where a large sample's spectrum is flat.
ENOUGH = 2000  # No further fold is fitted once so many rows, or groups, have been left out.


def cross_validated(
    whole: Spectrum,
    sample: Matrix,
    *,
    groups: Indices | None,
    fold_of: Indices,
    seed: int,
    progress: Progress,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By k of the `whole` sample's fit: the folds' mean training residual, and that of the rows left out.

    They are `train` and `left_out`, each NaN if a fit cannot resolve it, and `at_most` is the second with its
    numerical error. `error` is its standard error, and `carriers`, (Σr)²/Σr², is how many rows carry it.
    `fold_of` has each row's fold. With `groups`, a group's mean takes a row's place.
    The second table has the `row_residuals` of the rows left out, by their places in the sample.
    """
    count = len(whole.eigenvalues)
    index = pd.RangeIndex(1, count + 1, name="k")
    # A fold of a large sample with a flat spectrum has one too, and no symmetry left.
    is_flat = whole.solver == "iterative" and len(sample) > EXACT_UP_TO
    if not fold_of.any():  # A single row or group leaves nothing to fit.
        names = ["train", "left_out", "at_most", "error", "carriers"]
        return pd.DataFrame(np.nan, index, names), pd.DataFrame()
    fits, rows, residuals, units = [], [], [], 0
    for fold in range(fold_of.max() + 1):
        out = fold_of == fold
        how: dict[str, Any] = {"centered": whole.centered, "seed": seed, "settle_for": SETTLE_FOR}
        report = during(progress, "Cross-validating", max(fold / FOLDS, units / ENOUGH))
        problem = sample_problem(whole.kernel, sample[~out], n_components=count, progress=report, **how)
        spectrum = solve(replace(problem, may_tie=not is_flat), "iterative" if is_flat else "auto")
        own = None if groups is None else np.unique(groups[out], return_inverse=True)[1]
        scores, rest = scores_and_residuals(spectrum, sample[out])
        weights, each = group_weights(own), row_residuals(scores, rest)
        power = np.average(scores[:, : spectrum.axes.count] ** 2, axis=0, weights=weights)
        mean = spectrum.residual_from_power(power, float(np.average(rest, weights=weights)))
        rows.append(each.set_axis(np.flatnonzero(out)))
        residuals.append(each if own is None else each.groupby(own).mean())
        found = {"train": spectrum.tail.shown, "left_out": mean.shown, "at_most": mean.value + mean.error}
        fits.append(pd.DataFrame(found, index[: len(mean.value)]).reindex(index) * len(residuals[-1]))
        if (units := units + len(residuals[-1])) >= ENOUGH:
            break
    pooled = pd.concat(residuals).reindex(columns=index)
    scaled = pooled / pooled.max()
    table = sum(fits[1:], fits[0]) / units
    table["error"], table["carriers"] = pooled.sem(), scaled.sum() ** 2 / (scaled**2).sum()
    return table, pd.concat(rows).sort_index()


def row_residuals(scores: Matrix, rest: Vector) -> pd.DataFrame:
    """Each row's residual after k = 0, 1, … components, from its `scores` and the `rest` beyond them all."""
    return pd.DataFrame(sums_after(np.pad(scores**2, ((0, 0), (1, 0)))) + rest[:, None])


_LARGEST_REFIT = 4000  # rows


def learning_curve(study: Study, k: int, *, progress: Progress | None = None) -> pd.DataFrame:
    """The training and held-out residuals of `k` components, fitted on growing random parts of the sample.

    It is indexed by m, and its last row is the `study`'s own. The kernel and the held-out points stay the
    same. No amount of data brings the expected residual below the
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
