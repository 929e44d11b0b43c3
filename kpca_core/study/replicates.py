"""The same study over many independent samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kpca_core.common import Progress, checked_progress, checks, in_order
from kpca_core.densities import Density
from kpca_core.kernels import Kernel
from kpca_core.process import process_of
from kpca_core.study.pipeline import Study, simulate

MAX_REPLICATES = 100_000

Measure = Callable[[Study], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Replicates:
    """`table` is indexed by (replicate, k). Replicate r is `simulate` with entry r of `seeds`."""

    table: pd.DataFrame
    seeds: tuple[int, ...]

    def values(self, column: str) -> pd.DataFrame:
        """The named `column`, with a row for each replicate and a column for each k."""
        return self.table[column].unstack()

    def mean(self) -> pd.DataFrame:
        """The mean at each k. Unknown if any replicate is: dropping the smallest would bias it."""
        return self.table.groupby("k").mean(skipna=False)

    def standard_error(self) -> pd.DataFrame:
        """The Monte Carlo error of `mean`. It is too small for a column that rare samples dominate."""
        return self.table.groupby("k").std(skipna=False) / math.sqrt(len(self.seeds))

    def quantile(self, share: float) -> pd.DataFrame:
        """The value at each k that this `share` of the replicates stays under. Unknown if any of them is."""
        complete = self.table.notna().groupby("k").all()
        quantiles = self.table.groupby("k").quantile(
            checks.probability("share", share), interpolation="nearest"
        )
        return quantiles.where(complete)


def replicate_seeds(seed: int, n_replicates: int) -> tuple[int, ...]:
    """Distinct 32-bit seeds. More replicates extend the same list."""
    count = checks.whole("n_replicates", n_replicates, most=MAX_REPLICATES)
    words = np.random.SeedSequence(checks.whole("seed", seed, least=0)).generate_state(count + 100)
    return tuple(dict.fromkeys(map(int, words)))[:count]


def replicate(
    kernel: Kernel,
    density: Density,
    *,
    n_replicates: int = 100,
    seed: int = 0,
    measure: Measure | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Replicates:
    """The `Replicates` of `simulate` for `kernel`, `density` and its `settings`, `n_replicates` times over.

    Their independent seeds come from `seed`. Each keeps its `study.table`, or the DataFrame by k that
    `measure` makes of its study. `n_jobs` and the back end are joblib's, and
    do not change the numbers.
    """
    density = process_of(kernel, density).density
    seeds, progress = replicate_seeds(seed, n_replicates), checked_progress(progress)
    jobs, tables = ((measure, kernel, density, one, settings) for one in seeds), []
    for table in in_order(_measure_one, jobs, n_jobs):
        tables.append(table)
        progress("Replicates", len(tables) / len(seeds))
    return Replicates(pd.concat(dict(enumerate(tables)), names=["replicate", "k"]), seeds)


def _measure_one(
    measure: Measure | None, kernel: Kernel, density: Density, seed: int, settings: dict[str, Any]
) -> pd.DataFrame:
    study = simulate(kernel, density, seed=seed, **settings)
    return measure(study) if measure else study.table
