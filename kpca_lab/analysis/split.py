"""A table's feature columns as training and held-out points. Choices see only the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core._utils.arrays import Indices, Matrix, Vector
from kpca_core._utils.checks import MAX_MAGNITUDE
from kpca_core._utils.groups import row_folds
from kpca_core._utils.messages import ArgumentError, InputError, Note
from kpca_lab.analysis.categories import Levels, feature_names, levels_of, one_hot, sources
from kpca_lab.analysis.choices import AS_RECORDED, Choices
from kpca_lab.analysis.groups import group_column, group_labels
from kpca_lab.reading.looks import is_constant
from kpca_lab.reading.shapes import DOUBTS
from kpca_lab.reading.table import Table
from kpca_lab.reading.words import counted, quoted

Mask = NDArray[np.bool_]
LEAST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of a table: their numbers in it, ascending, their points, and any labels of their groups."""

    table: Table
    rows: Indices
    points: Matrix
    groups: np.ndarray | None = None

    def only(self, places: Indices | Mask) -> "Part":
        """Some of these rows."""
        groups = None if self.groups is None else self.groups[places]
        return Part(self.table, self.rows[places], self.points[places], groups)

    @property
    def units(self) -> Indices:
        """Each row's independent unit, numbered from 0: its group, or else itself."""
        return np.arange(len(self.rows)) if self.groups is None else pd.factorize(self.groups)[0]

    @property
    def count(self) -> int:
        """How many independent units there are."""
        return int(self.units.max(initial=-1)) + 1


@dataclass(frozen=True, eq=False)
class Split:
    """The points are (value − `shift`)/`scale`, in the order of `features`.

    `kind` is "random", "group", "order" or "file", and `group` names the column of groups. The `unlabelled`
    rows, of either file, have every feature but no target. The features come from the user's `columns`, of
    which some may be categorical, with these `levels`.
    """

    features: list[str]
    train: Part
    held_out: Part
    shift: Vector
    scale: Vector
    rows_used: int
    notes: tuple[Note, ...]
    kind: str = "random"
    group: str | None = None
    ordered: bool = False
    unlabelled: tuple[Part, ...] = ()
    columns: Sequence[str] = ()
    levels: Levels = field(default_factory=dict)

    @property
    def sources(self) -> list[str]:
        """For each feature, the column that it comes from."""
        return sources(self.columns, self.levels)

    @property
    def tables(self) -> list[Table]:
        """The first table, and any second."""
        return list(dict.fromkeys(part.table for part in (self.train, self.held_out, *self.unlabelled)))

    @property
    def reading_notes(self) -> list[Note]:
        """What the reader did to the files.

        For a matrix, that leaves out what it made of the columns' roles.
        """
        idle = (
            ()
            if self.features
            else (*DOUBTS, "left_out", "like_classes", "missing_code", "rising", "like_identifier")
        )
        return [note for table in self.tables for note in table.notes if note.kind not in idle]

    def column(self, name: str, *more: Part) -> pd.Series:
        """A column of the user's, for the training rows, the held-out and any `more`. A file may lack it."""
        parts = [
            part.table.frame.reindex(columns=[name])[name].iloc[part.rows - 1]
            for part in (self.train, self.held_out, *more)
        ]
        return pd.concat(parts, ignore_index=True)

    def together(self, blocks: int) -> np.ndarray | None:
        """What a fold or a resample of the training rows keeps whole: groups, or so many runs of rows."""
        if not self.ordered:
            return self.train.groups
        return row_folds(len(self.train.rows), blocks, self.train.units, 0, ordered=True)


def complete_rows(
    table: Table, features: list[str], target: str | None = None, fate: str = "were dropped"
) -> tuple[Part, list[Note]]:
    """The rows that have every feature and any `target`, and a note on the `fate` of the others."""
    kinds = {column.name: column.kind for column in table.columns}
    for name in features:
        if name not in kinds:
            raise InputError(
                "no_such_column",
                f"{table.name} has no column “{name}”, which is a feature of the training data",
            )
        if kinds[name] != "number" and name not in table.options.categorical:
            raise InputError(
                "not_numbers",
                f"column “{name}” of {table.name} holds {kinds[name]}, but a feature must be numbers",
            )
    # A category's place holds 0, or NaN if it is missing, until the training rows' categories are known.
    frame, worded = table.frame[features], {*features} & {*table.options.categorical}
    frame = frame.assign(**{name: np.where(frame[name].isna(), np.nan, 0) for name in worded})
    values = frame.to_numpy(dtype=np.float64, na_value=np.nan)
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
    kept, notes = ~missing.any(axis=1), []
    if not kept.all():
        counts, dropped = missing.sum(axis=0), int(np.sum(~kept))
        worst = ", ".join(
            f"“{names[i]}” ({counts[i]:,})" for i in np.argsort(-counts, kind="stable")[:3] if counts[i]
        )
        more = " and others" if np.count_nonzero(counts) > 3 else ""
        words = f"{dropped:,} of the {len(kept):,} rows of {table.name} {fate} for a missing value in"
        notes.append(Note("dropped", f"{words} {worst}{more}.", rows=dropped))
    kept &= True if table.within is None else table.within
    return Part(table, np.flatnonzero(kept) + 1, values[kept]), notes


def can_judge(table: Table | None, target: str | None) -> bool:
    """Whether a second table has any value of the target. If not, its rows are only predicted."""
    return table is not None and (
        target is None or (target in table.frame and bool(table.frame[target].notna().any()))
    )


def held_out_places(table: Table, choices: Choices, usable: Indices, group: str | None) -> Mask:
    """Whether each row of a table is held out. The share is of the `usable` rows, or of their groups."""
    units = np.arange(len(table.frame)) if group is None else pd.factorize(group_labels(table, group))[0]
    drawn = (
        usable - 1
        if choices.undrawn is None
        else np.setdiff1d(np.arange(len(units)), np.array(choices.undrawn) - 1)
    )
    pool, rng = np.unique(units[drawn]), np.random.default_rng(choices.seed)
    if group is not None and len(pool) < 2:
        raise InputError(
            "one_group", f"all the rows of {table.name} are in one group, so none can be held out"
        )
    cut = min(max(round(choices.held_out_share * len(pool)), 1), len(pool) - (2 if group is None else 1))
    if choices.split == "order":
        middles = np.bincount(units, np.arange(len(units))) / np.bincount(units)
        places = np.argsort(np.argsort(middles, kind="stable"))
        return np.asarray(places[units] >= np.sort(places[pool])[-cut])
    order = rng.permutation(len(pool))
    is_held_out = rng.random(units.max() + 1) < choices.held_out_share
    is_held_out[pool[order]] = np.arange(len(pool)) < cut
    return np.asarray(is_held_out[units])


def split_table(
    table: Table,
    choices: Choices,
    held_out: Table | None = None,
    *,
    features: list[str] | None = None,
    target: str | None = None,
) -> Split:
    """Hold out a share of the rows or of their groups, or all of a second table; then standardise.

    `features` replaces the table's own. Rows without a value in the column `target` are set apart.
    """
    if choices.matrix and features is None:
        return _of_matrix(table, choices, held_out)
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
    group = group_column(table, choices, target)
    if group is None and held_out is not None:  # The repeats may all be in the second file.
        group = name if (name := group_column(held_out, choices, target)) in table.frame else None
    whole, kind = (
        _grouped(whole, group),
        choices.split if choices.split == "order" else "group" if group else "random",
    )
    if held_out is not None and can_judge(held_out, target):
        fresh, more_notes = complete_rows(held_out, features, target)
        train, fresh, kind, notes = whole, _grouped(fresh, group), "file", notes + more_notes
        if not len(fresh.rows):
            raise InputError("few_rows", f"{held_out.name} has no row with every feature")
    else:
        is_held_out = held_out_places(table, choices, whole.rows, group)[whole.rows - 1]
        train, fresh = whole.only(~is_held_out), whole.only(is_held_out)
        if len(train.rows) < 2 or not len(fresh.rows):
            raise InputError(
                "few_rows", f"too few usable rows of {table.name} are left on one side of the split"
            )
    unlabelled = [
        part
        for each in (table, held_out)
        if each and target and (part := _unlabelled(each, features, target))
    ]
    for part in unlabelled:
        words = f"{counted(len(part.rows), 'row')} of {part.table.name} with no {quoted(target)}"
        notes.append(Note("predicted", f"The scores have predictions for {words}.", rows=len(part.rows)))
    columns, levels, parts = features, levels_of(table, train.rows, features), []
    for part in (train, fresh, *unlabelled):
        points, unseen = one_hot(part.table, part.rows, part.points, columns, levels)
        parts.append(replace(part, points=points))
        notes += unseen
    (train, fresh, *unlabelled), features = parts, feature_names(columns, levels)

    exactly = choices.split == AS_RECORDED
    if (constant := _constant(train.points, exactly)).all():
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
    raw, ordered = (np.zeros(len(features)), np.ones(len(features))), choices.split == "order"
    split = Split(features, train, fresh, *raw, count, tuple(notes), kind, group, ordered, tuple(unlabelled))
    split = replace(split, columns=columns, levels=levels)
    return (
        standardised(split, numbers=choices.standardize, exactly=exactly)
        if choices.standardize or levels
        else split
    )


def _of_matrix(table: Table, choices: Choices, held_out: Table | None) -> Split:
    """There are no features, and a point is its row's place. So rows and columns are held out together."""
    if held_out is not None and held_out is not table:
        raise ArgumentError(
            "matrix", "cannot be judged on a second file, which lacks its rows' entries for the first"
        )
    rows, group = (
        table.frame.index.to_numpy()[slice(None) if table.within is None else table.within],
        group_column(table, choices),
    )
    if len(rows) < (2 if held_out else LEAST_ROWS):
        raise InputError(
            "few_rows", f"{table.name} has {len(rows)} rows, and at least {LEAST_ROWS} are needed"
        )
    whole, ordered = _grouped(Part(table, rows, rows[:, None] - 1.0), group), choices.split == "order"
    out = (
        np.zeros(len(rows), dtype=bool)
        if held_out
        else held_out_places(table, choices, rows, group)[rows - 1]
    )
    kind = "order" if ordered else "group" if group else "random"
    return Split(
        [], whole.only(~out), whole.only(out), np.zeros(1), np.ones(1), len(rows), (), kind, group, ordered
    )


def training_split(
    table: Table, choices: Choices, features: list[str] | None = None, target: str | None = None
) -> Split:
    """Every usable row for training, and none held out."""
    split = split_table(table, choices, table, features=features, target=target)
    notes = tuple(dict.fromkeys(split.notes))
    return replace(split, held_out=split.train.only(split.train.rows[:0]), kind="none", notes=notes)


def _grouped(part: Part, group: str | None) -> Part:
    """With its rows' groups, if its file has that column."""
    if group is None or group not in part.table.frame:
        return part
    return replace(part, groups=group_labels(part.table, group)[part.rows - 1])


def _unlabelled(table: Table, features: list[str], target: str) -> Part | None:
    lacks = table.frame.reindex(columns=[target])[target].isna().to_numpy()
    if not lacks.any():
        return None
    part, _ = complete_rows(table, features)
    return part.only(lacks[part.rows - 1]) if lacks[part.rows - 1].any() else None


def _constant(points: Matrix, exactly: bool) -> Mask:
    return np.ptp(points, axis=0) == 0 if exactly else np.array(list(map(is_constant, points.T)))


def standardised(split: Split, *, numbers: bool = True, exactly: bool = False) -> Split:
    """A split of raw values, with each column given mean 0 and variance 1 on the training rows.

    A column that is constant there is not scaled. Unless `exactly`, neither is one that varies by rounding.
    The features of a categorical column share its variance, and are scaled even if the `numbers` are not.
    """
    points = split.train.points
    shift, scale = points.mean(axis=0), np.where(_constant(points, exactly), 1, points.std(axis=0))
    origins = pd.Index(split.sources)
    if not numbers:
        shift[~origins.isin(list(split.levels))], scale[:] = 0, 1
    for name in split.levels:
        scale[origins == name] = np.sqrt(points[:, origins == name].var(axis=0).sum()) or 1
    train, fresh, *rest = (
        replace(part, points=(part.points - shift) / scale)
        for part in (split.train, split.held_out, *split.unlabelled)
    )
    return replace(split, train=train, held_out=fresh, shift=shift, scale=scale, unlabelled=tuple(rest))
