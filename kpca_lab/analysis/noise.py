"""Parallel analysis of a table: which rows take part in it, and what follows from its answer."""

import math
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from kpca_core.common import Progress, one_of_each
from kpca_core.diagnostics.noise import MOST_ROWS, shuffled_spectra, standing_out
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.split import Split

NARROWER = 4  # times, that the second kernel is


@dataclass(frozen=True, eq=False)
class AboveNoise:
    """How many components stand out, the `count`, in the `spectra` of so many `rows` and their copies.

    `is_least` says that more may, among more rows or more components. Where none does, `narrower` is how many
    do at a quarter of the bandwidth. Otherwise they keep the `share` of new data's variance, from `low` to
    `high`, and `stable` is the most of them whose span survives resampling. That variance is `spread` times
    the training rows'. What is unknown is None or NaN.
    """

    count: int
    rows: int
    is_least: bool
    spectra: pd.DataFrame = field(repr=False)
    narrower: int | None = None
    share: float = math.nan
    low: float = math.nan
    high: float = math.nan
    stable: int | None = None
    spread: float = math.nan


def parallel_analysis(split: Split, choices: Choices, most: int, progress: Progress) -> AboveNoise:
    """Of the `most` leading components, on one training row of each group or set of copies."""
    train = split.train.only(one_of_each(split.train.units, choices.seed))
    spectra_of = partial(
        shuffled_spectra,
        sample=train.points,
        count=min(most, len(train.rows), MOST_ROWS),
        sources=pd.factorize(pd.Series(split.sources))[0],
        ordered=bool(split.order),
        seed=choices.seed,
        progress=progress,
    )
    count, narrower = standing_out(spectra := spectra_of(choices.kernel_for)), None
    if not count and choices.b_for(train.points):
        narrower = standing_out(spectra_of(lambda points: choices.kernel_for(points).widened(1 / NARROWER)))
    is_least = count > 0 and (len(train.rows) > MOST_ROWS or count == most)
    return AboveNoise(count, min(len(train.rows), MOST_ROWS), is_least, spectra, narrower)
