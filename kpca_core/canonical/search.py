"""The choice of a bandwidth and a ridge by cross-validation.

Each bandwidth is factorised once, for all folds: the features use no label, and a complete set of them gives
each fold the fit that its own would. Each fold's moments then serve every ridge.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from kpca_core.canonical.methods import Fit
from kpca_core.common import Indices, Progress, checks
from kpca_core.common.groups import row_folds

MOST_ROWS = 4000
_FOLD_STREAM = 0xF01D  # keeps the folds apart from every other use of the seed


@dataclass(frozen=True)
class Search:
    """What to try, on so many `folds`: `bandwidths` as multiples of the kernel's, and `ridges` for `reg`."""

    folds: int = 5
    bandwidths: Sequence[float] = (0.125, 0.25, 0.5, 1, 2, 4)
    ridges: Sequence[float] = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1)

    def __post_init__(self) -> None:
        object.__setattr__(self, "folds", checks.whole("cv's folds", self.folds, least=2, most=100))
        for name in ("bandwidths", "ridges"):
            values = getattr(self, name)
            if np.ndim(values) != 1 or not 1 <= len(values) <= 100:
                raise ValueError(f"{name} must be a list of 1 to 100 numbers, got {values!r:.60}")
            object.__setattr__(self, name, tuple(checks.positive(name, value) for value in values))


def checked_search(cv: object) -> Search | None:
    """The argument `cv`: None, a number of folds, or a Search."""
    if cv is None or isinstance(cv, Search):
        return cv
    if isinstance(cv, bool) or not isinstance(cv, int | np.integer):
        raise ValueError(f"cv must be None, a number of folds, or a Search; got {cv!r:.60}")
    return Search(int(cv))


def assign_folds(
    strata: Indices, folds: int, seed: int, groups: Indices | None = None
) -> tuple[Indices, Indices]:
    """At most MOST_ROWS seeded rows, ascending, and their folds, which spread strata or keep groups."""
    if len(strata) < 3 * folds:
        raise ValueError(f"cv with {folds} folds needs at least {3 * folds} rows, got {len(strata)}")
    shuffled = np.random.default_rng([_FOLD_STREAM, seed]).permutation(len(strata))
    if groups is not None:
        rows = np.sort(shuffled[:MOST_ROWS])
        drawn = np.unique(groups[rows], return_inverse=True)[1]
        if drawn.max() + 1 < folds:
            raise ValueError(f"cv with {folds} folds needs at least {folds} groups, got {drawn.max() + 1}")
        return rows, row_folds(len(rows), folds, drawn, seed)
    ordered = shuffled[np.argsort(strata[shuffled], kind="stable")]
    if len(ordered) > MOST_ROWS:
        ordered = ordered[np.linspace(0, len(ordered) - 1, MOST_ROWS).round().astype(np.intp)]
    return np.sort(ordered), (np.arange(len(ordered)) % folds)[np.argsort(ordered)]


def cross_validate(
    search: Search,
    fold_of_row: Indices,
    at_bandwidth: Callable[[float], Callable[[Indices], Fit]],
    progress: Progress,
) -> pd.DataFrame:
    """A row for each candidate, the best first: its `bandwidth` multiple, its `reg`, and its mean `score`.

    `at_bandwidth` factorises, and returns what fits the method to some rows. Of candidates that tie, the one
    nearest to the kernel's own bandwidth and to the middle ridge comes first.
    """
    scores = np.zeros((len(search.bandwidths), len(search.ridges)))
    for i, multiple in enumerate(search.bandwidths):
        fit_to = at_bandwidth(multiple)
        for fold in range(search.folds):
            progress("Cross-validating", (i + fold / search.folds) / len(scores))
            tested = fold_of_row == fold
            fit, rows = fit_to(np.flatnonzero(~tested)), np.flatnonzero(tested)
            scores[i] += tested.mean() * np.array([fit.score(reg, rows) for reg in search.ridges])
    results = pd.DataFrame(list(product(search.bandwidths, search.ridges)), columns=["bandwidth", "reg"])
    middle = math.exp(np.median(np.log(search.ridges)))
    distance = np.abs(np.log2(results["bandwidth"])) + np.abs(np.log10(results["reg"] / middle))
    order = np.lexsort((distance, -scores.ravel().round(12)))
    return results.assign(score=scores.ravel()).iloc[order].reset_index(drop=True)
