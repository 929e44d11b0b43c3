"""Any table method, cross-validated within the rows that a user is free to explore."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from kpca_core._utils.progress import Progress, during
from kpca_core.diagnostics.folds import ENOUGH
from kpca_lab.analysis.choices import FOLDS
from kpca_lab.analysis.split import Split
from kpca_lab.methods.comparison import LEAST_HELD_OUT, Comparison
from kpca_lab.reading import Table

C = TypeVar("C", bound=Comparison)


def fold_results(
    run: Callable[[Table, Table, Progress], C], split: Split, seed: int, progress: Progress
) -> list[C]:
    """What `run` makes of each fold of the split's training rows, given the others, that one and a progress.

    A fold that cannot be judged is passed over, unless none can.
    """
    part, results, refusals = split.train, list[C](), []
    count = int(np.clip(len(part.rows) // LEAST_HELD_OUT, 2, FOLDS))
    folds = split.folds(count, seed)
    every = np.arange(1, len(part.table.frame) + 1)
    for fold in range(folds.max() + 1):
        report = during(progress, "Cross-validating", fold / count)
        masks = (np.isin(every, part.rows[side]) for side in (folds != fold, folds == fold))
        try:
            others, left_out = (replace(part.table, within=mask) for mask in masks)
            results.append(run(others, left_out, report))
        except ValueError as error:
            refusals.append(error)
        if sum(result.split.held_out.count for result in results) >= ENOUGH:
            break
    if not results:
        raise refusals[0]
    return results


def pooled(folds: Sequence[Comparison]) -> pd.DataFrame:
    """By method: the folds' mean `training` and `held_out` scores, and the second's `lower` and `upper`."""
    weights = [len(fold.split.held_out.rows) for fold in folds]
    scores = {name: np.array([fold.table[name] for fold in folds]) for name in ("training", "held_out")}
    means = {name: np.average(each, axis=0, weights=weights) for name, each in scores.items()}
    ends = {"lower": scores["held_out"].min(axis=0), "upper": scores["held_out"].max(axis=0)}
    return pd.DataFrame(means | ends, index=folds[0].table.index)
