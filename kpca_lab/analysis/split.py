"""A table's feature columns as training and held-out points. Choices see only the training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kpca_core._utils.arrays import Indices, Matrix, Vector
from kpca_core._utils.checks import MAX_MAGNITUDE
from kpca_core._utils.messages import InputError
from kpca_lab.analysis.choices import Choices
from kpca_lab.reading.table import Table

LEAST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of a table: their numbers in it, ascending, and their points."""

    table: Table
    rows: Indices
    points: Matrix


@dataclass(frozen=True, eq=False)
class Split:
    """The points are (value − `shift`)/`scale`, in the order of `features`."""

    features: list[str]
    train: Part
    held_out: Part
    shift: Vector
    scale: Vector
    rows_used: int
    notes: tuple[str, ...]

    def column(self, name: str) -> pd.Series:
        """A column of the user's, for the training rows and then the held-out. A second file may lack it."""
        parts = [
            part.table.frame.reindex(columns=[name])[name].iloc[part.rows - 1]
            for part in (self.train, self.held_out)
        ]
        return pd.concat(parts, ignore_index=True)


def complete_rows(table: Table, features: list[str], target: str | None = None) -> tuple[Part, list[str]]:
    """The rows that have every feature and any `target`, and a note on the others."""
    kinds = {column.name: column.kind for column in table.columns}
    for name in features:
        if name not in kinds:
            raise InputError(
                "no_such_column",
                f"{table.name} has no column “{name}”, which is a feature of the training data",
            )
        if kinds[name] != "number":
            raise InputError(
                "not_numbers",
                f"column “{name}” of {table.name} holds {kinds[name]}, but a feature must be numbers",
            )
    values = table.frame[features].to_numpy(dtype=np.float64, na_value=np.nan)
    if len(too_large := np.argwhere(np.abs(values) > MAX_MAGNITUDE)):
        row, column = too_large[0]
        what = "an infinite value" if np.isinf(values[row, column]) else f"a value past {MAX_MAGNITUDE:g}"
        raise InputError(
            "too_large",
            f"column “{features[column]}” of {table.name} has {what} in row {row + 1}: "
            "correct it, leave it empty, or ignore the column",
        )
    missing, names = np.isnan(values), features
    if target is not None:
        if target not in kinds:
            raise InputError(
                "no_such_column",
                f"{table.name} has no column “{target}”, which the fit is to be judged against",
            )
        missing, names = np.column_stack([missing, table.frame[target].isna()]), [*features, target]
    kept = ~missing.any(axis=1)
    notes = []
    if not kept.all():
        counts = missing.sum(axis=0)
        worst = ", ".join(
            f"“{names[i]}” ({counts[i]:,})" for i in np.argsort(-counts, kind="stable")[:3] if counts[i]
        )
        more = " and others" if np.count_nonzero(counts) > 3 else ""
        notes.append(
            f"{np.sum(~kept):,} of the {len(kept):,} rows of {table.name} were dropped for a "
            f"missing value in {worst}{more}."
        )
    return Part(table, np.flatnonzero(kept) + 1, values[kept]), notes


def split_table(
    table: Table,
    choices: Choices,
    held_out: Table | None = None,
    *,
    features: list[str] | None = None,
    target: str | None = None,
) -> Split:
    """Hold out a seeded random share of the rows, or all of a second table; then standardise.

    `features` replaces the table's own. Rows without a value in the column `target` are dropped too.
    """
    features = features or table.named("feature")
    if len(table.frame) == 1:
        raise InputError("few_rows", f"{table.name} has only one row, and at least {LEAST_ROWS} are needed")
    if not features:
        raise InputError(
            "no_features",
            f"{table.name} has no numeric column to use as a feature: "
            + "; ".join(f"“{column.name}”: {column.reason}" for column in table.columns[:5]),
        )
    whole, notes = complete_rows(table, features, target)
    count = len(whole.rows)
    if count < LEAST_ROWS:
        raise InputError(
            "few_rows",
            " ".join(
                [f"{table.name} has {count} usable rows, and at least {LEAST_ROWS} are needed.", *notes]
            ),
        )
    if held_out is None:
        order = np.random.default_rng(choices.seed).permutation(count)
        cut = min(max(round(choices.held_out_share * count), 1), count - 2)
        fresh, train = (
            Part(table, whole.rows[part], whole.points[part]) for part in map(np.sort, np.split(order, [cut]))
        )
    else:
        train, (fresh, more_notes) = whole, complete_rows(held_out, features, target)
        notes += more_notes
        if not len(fresh.rows):
            raise InputError("few_rows", f"{held_out.name} has no row with every feature")

    constant = np.ptp(train.points, axis=0) == 0
    if constant.all():
        raise InputError(
            "all_same", f"the training rows of {table.name} are all the same, so there is nothing to analyze"
        )
    faint = ~constant & (np.ptp(train.points, axis=0) < 1 / MAX_MAGNITUDE)
    if choices.standardize and faint.any():
        raise InputError(
            "too_faint",
            f"column “{features[faint.argmax()]}” of {table.name} varies by less than "
            f"{1 / MAX_MAGNITUDE:g}, too little to standardise: rescale it, or ignore it",
        )
    split = Split(
        features, train, fresh, np.zeros(len(features)), np.ones(len(features)), count, tuple(notes)
    )
    return standardised(split) if choices.standardize else split


def standardised(split: Split) -> Split:
    """A split of raw values, with each column given mean 0 and deviation 1 on the training rows."""
    points = split.train.points
    shift, scale = points.mean(axis=0), np.where(np.ptp(points, axis=0) == 0, 1, points.std(axis=0))
    train, fresh = (
        replace(part, points=(part.points - shift) / scale) for part in (split.train, split.held_out)
    )
    return replace(split, train=train, held_out=fresh, shift=shift, scale=scale)
