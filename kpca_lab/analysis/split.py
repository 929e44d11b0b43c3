"""A table's feature columns as training and held-out points. Choices see only the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core.common import ArgumentError, Indices, InputError, Matrix, Note, Vector
from kpca_core.common.checks import MAX_MAGNITUDE
from kpca_core.common.groups import row_folds
from kpca_lab.analysis.categories import Levels, feature_names, levels_of, one_hot, sources
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.dependence import prepared
from kpca_lab.reading import Data, read_frame
from kpca_lab.reading.further import Expected, read_further, renamed
from kpca_lab.reading.looks import DOUBTS, is_constant
from kpca_lab.reading.options import GUESS
from kpca_lab.reading.table import Table
from kpca_lab.text import counted, quoted

Mask = NDArray[np.bool_]
LEAST_ROWS = 4
RUNS = 20


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of a table: their numbers in it, ascending, and their points."""

    table: Table
    rows: Indices
    points: Matrix

    def only(self, places: Indices | Mask) -> "Part":
        """Some of these rows."""
        return Part(self.table, self.rows[places], self.points[places])

    @property
    def groups(self) -> Indices | None:
        """A number for each row's group, or its set of copies; or None if every row stands alone."""
        found = self.table.dependence
        return None if found is None or found.units is None else found.units[self.rows - 1]

    @property
    def unit(self) -> str:
        """What one independent unit is called."""
        found = self.table.dependence
        return "row" if self.groups is None else "group" if found and found.group else "distinct row"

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

    `kind` is "random", "group", "runs", "order", "file" or "none". `order` is "runs" or "order" if the
    training rows' order matters. The `unlabelled` rows, of either file, have every feature but no target.
    The features come from the user's `columns`, of which some may be categorical, with these `levels`.
    """

    features: list[str]
    train: Part
    held_out: Part
    shift: Vector
    scale: Vector
    rows_used: int
    notes: tuple[Note, ...]
    kind: str = "random"
    order: str | None = None
    unlabelled: tuple[Part, ...] = ()
    columns: Sequence[str] = ()
    levels: Levels = field(default_factory=dict)

    @property
    def group(self) -> str | None:
        """The column of groups."""
        return found.group if (found := self.train.table.dependence) else None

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

    def together(self, blocks: int) -> Indices | None:
        """What a fold or a resample of the training rows keeps whole: groups, runs, or so many blocks."""
        if self.order == "runs":
            return np.asarray(pd.factorize(_runs(self.train.table)[self.train.rows - 1])[0])
        return self.folds(blocks, 0) if self.order else self.train.groups

    def folds(self, count: int, seed: int) -> Indices:
        """Each training row's fold. It has whole units: at random, in evenly spread runs, or consecutive."""
        if self.order == "runs":
            return np.unique(_runs(self.train.table)[self.train.rows - 1], return_inverse=True)[1] % count
        return row_folds(len(self.train.rows), count, self.train.units, seed, ordered=bool(self.order))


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
        notes.append(Note("dropped", f"{words} {worst}{more}.", rows=dropped, of=len(kept)))
    kept &= True if table.within is None else table.within
    return Part(table, np.flatnonzero(kept) + 1, values[kept]), notes


def can_judge(table: Table | None, target: str | None) -> bool:
    """Whether a second table has any value of the target. If not, its rows are only predicted."""
    return table is not None and (
        target is None or (target in table.frame and bool(table.frame[target].notna().any()))
    )


def _units(table: Table) -> Indices:
    assert table.dependence
    return np.arange(len(table.frame)) if table.dependence.units is None else table.dependence.units


def _order(table: Table, choices: Choices) -> str | None:
    """As `Split` has it: what was chosen, or else runs if neighbouring rows are alike."""
    assert table.dependence
    if choices.split is None:
        return "runs" if table.dependence.order else None
    return None if choices.split == "random" else choices.split


def _runs(table: Table) -> Indices:
    """Each row's run of consecutive units. A file that is sorted by class is cut within each class."""
    assert table.dependence
    units = _units(table)
    classes = table.dependence.classes[np.unique(units, return_index=True)[1]]
    is_sorted = np.count_nonzero(np.diff(classes)) < len(np.unique(classes)) <= len(classes) / 3
    within = pd.Series(classes).groupby(classes if is_sorted else np.zeros_like(classes))
    return np.asarray(RUNS * (within.cumcount() + 0.5) // within.transform("size"), dtype=np.intp)[units]


def held_out_places(table: Table, choices: Choices, usable: Indices) -> Mask:
    """Whether each row of a `prepared` table is held out. The share is of the `usable` rows' units."""
    order = _order(table, choices)
    units = _runs(table) if order == "runs" else _units(table)
    drawn = (
        usable - 1
        if choices.undrawn is None
        else np.setdiff1d(np.arange(len(units)), np.array(choices.undrawn) - 1)
    )
    pool, rng = np.unique(units[drawn]), np.random.default_rng(choices.seed)
    if len(pool) < 2:
        raise InputError(
            "one_group", f"all the rows of {table.name} are in one group, so none can be held out"
        )
    cut = min(max(round(choices.held_out_share * len(pool)), 1), len(pool) - 1 - (len(pool) == len(drawn)))
    if order == "runs":  # Evenly spread, from a start that the seed moves.
        start = (0.5 + 0.618 * (choices.seed % 1000)) % 1
        return np.isin(units, pool[((np.arange(cut) + start) * len(pool) / cut).astype(np.intp)])
    if order:
        middles = np.bincount(units, np.arange(len(units))) / np.bincount(units)
        places = np.argsort(np.argsort(middles, kind="stable"))
        return np.asarray(places[units] >= np.sort(places[pool])[-cut])
    shuffled = rng.permutation(len(pool))
    is_held_out = rng.random(units.max() + 1) < choices.held_out_share
    is_held_out[pool[shuffled]] = np.arange(len(pool)) < cut
    return np.asarray(is_held_out[units])


def as_second(data: Data, first: Table) -> Table:
    """Further rows, with the columns' names and roles of the `first` table."""
    if not isinstance(data, Table):
        data = read_further(partial(read_frame, data), GUESS, Expected.of(first, first.named("feature")))[0]
    return renamed(data, first.names)


def both_prepared(
    table: Table, held_out: Data | None, choices: Choices, target: str | None
) -> tuple[Table, Table | None]:
    """Each table with its `dependence`. A group that shows in either is the group of both."""

    def examined(each: Table, group: str | None) -> Table:
        own = group if not group or group in each.frame else None
        return prepared(each, replace(choices, group=own), target=target)[0]

    first = prepared(table, choices, target=target)[0]
    if held_out is None or held_out is table:
        return first, None if held_out is None else first
    held_out = as_second(held_out, first)
    second = examined(held_out, choices.group)
    assert first.dependence
    assert second.dependence
    own, other = first.dependence.group, second.dependence.group
    if own and own != other:
        return first, examined(held_out, own)
    return examined(first, other) if other and not own else first, second


def split_table(
    table: Table,
    choices: Choices,
    held_out: Data | None = None,
    *,
    features: list[str] | None = None,
    target: str | None = None,
) -> Split:
    """Hold out a share of the rows or of their groups, or all of a second table; then standardise.

    `features` replaces the table's own. Rows without a value in the column `target` are set apart.
    """
    table, held_out = both_prepared(table, held_out, choices, target)
    order = _order(table, choices)
    kind = order or ("group" if table.dependence and table.dependence.group else "random")
    if choices.matrix and features is None:
        return replace(_of_matrix(table, choices, held_out), kind=kind, order=order)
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
    if held_out is not None and can_judge(held_out, target):
        fresh, more_notes = complete_rows(held_out, features, target)
        train, kind, notes = whole, "file", notes + more_notes
        if not len(fresh.rows):
            raise InputError("few_rows", f"{held_out.name} has no row with every feature")
    else:
        is_held_out = held_out_places(table, choices, whole.rows)[whole.rows - 1]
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
        is_later = part.table.frame is not table.frame
        points, unseen = one_hot(part.table, part.rows, part.points, columns, levels, is_later=is_later)
        parts.append(replace(part, points=points))
        notes += unseen
    (train, fresh, *unlabelled), features = parts, feature_names(columns, levels)

    if (constant := _constant(train.points)).all():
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
    raw = np.zeros(len(features)), np.ones(len(features))
    split = Split(features, train, fresh, *raw, count, tuple(notes), kind, order, tuple(unlabelled))
    split = replace(split, columns=columns, levels=levels)
    return standardised(split, numbers=choices.standardize) if choices.standardize or levels else split


def _of_matrix(table: Table, choices: Choices, held_out: Table | None) -> Split:
    """There are no features, and a point is its row's place. So rows and columns are held out together."""
    if held_out is not None and held_out is not table:
        raise ArgumentError(
            "matrix", "cannot be judged on a second file, which lacks its rows' entries for the first"
        )
    rows = table.frame.index.to_numpy()[slice(None) if table.within is None else table.within]
    if len(rows) < (2 if held_out else LEAST_ROWS):
        raise InputError(
            "few_rows", f"{table.name} has {counted(len(rows), 'row')}, and at least {LEAST_ROWS} are needed"
        )
    whole = Part(table, rows, rows[:, None] - 1.0)
    out = np.zeros(len(rows), dtype=bool) if held_out else held_out_places(table, choices, rows)[rows - 1]
    return Split([], whole.only(~out), whole.only(out), np.zeros(1), np.ones(1), len(rows), ())


def training_split(
    table: Table, choices: Choices, features: list[str] | None = None, target: str | None = None
) -> Split:
    """Every usable row for training, and none held out."""
    split = split_table(table, choices, table, features=features, target=target)
    notes = tuple(dict.fromkeys(split.notes))
    return replace(split, held_out=split.train.only(split.train.rows[:0]), kind="none", notes=notes)


def _unlabelled(table: Table, features: list[str], target: str) -> Part | None:
    lacks = table.frame.reindex(columns=[target])[target].isna().to_numpy()
    if not lacks.any():
        return None
    part, _ = complete_rows(table, features)
    return part.only(lacks[part.rows - 1]) if lacks[part.rows - 1].any() else None


def _constant(points: Matrix) -> Mask:
    return np.array(list(map(is_constant, np.ascontiguousarray(points.T))))


def standardised(split: Split, *, numbers: bool = True) -> Split:
    """A split of raw values, with each column given mean 0 and variance 1 on the training rows.

    A column that is constant there, or varies only by rounding, is not scaled.
    The features of a categorical column share its variance, and are scaled even if the `numbers` are not.
    """
    points = split.train.points
    shift, scale = points.mean(axis=0), np.where(_constant(points), 1, points.std(axis=0))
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
