"""A fit apart from its table: how to read and scale a later file, and what to give each of its rows."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from kpca_core.common import InputError, Matrix, Note, Progress, Vector, silent
from kpca_core.common.checks import MAX_MAGNITUDE, whole
from kpca_core.uses import Preimages, Subspace, Watch
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.categories import Levels, feature_names, one_hot
from kpca_lab.analysis.split import Part, Split, complete_rows
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import Variates
from kpca_lab.reading import Data, ReadOptions, Table, read_frame
from kpca_lab.reading.further import Expected, read_further, renamed
from kpca_lab.reading.looks import CONSTANT, DOUBTS, ROUNDED
from kpca_lab.reading.options import GUESS, LAYOUT
from kpca_lab.text import counted, listed
from kpca_lab.uses.alarms import episode_words, readings


@dataclass(frozen=True, eq=False)
class Inputs:
    """A file is read with the `layout`, and for what is `expected`. Its points are (value − `shift`)/`scale`.

    The categorical columns have these `levels`. `spread` is the deviation of the training points, and the
    `carried` columns go along with the results. The `constants` never moved. A value outside its column's
    entry in `ranges` is far from anything that the fit's tables had.
    """

    layout: ReadOptions
    expected: Expected
    levels: Levels
    shift: Vector
    scale: Vector
    spread: Vector
    carried: tuple[str, ...]
    constants: Mapping[str, float | str]
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)

    @classmethod
    def of(cls, split: Split, options: ReadOptions | None = None) -> Self:
        """Those of a `split`, whose table was read with the `options`."""
        table, spread = split.train.table, split.train.points.std(axis=0)
        layout = ReadOptions(**{name: getattr(options or GUESS, name) for name in LAYOUT})
        spread = np.where(spread > 1e-12 * np.abs(split.train.points).max(axis=0), spread, 1)
        expected = Expected.of(table, split.columns)
        still = {
            c.name: c.mean for c in table.columns if c.reason in (CONSTANT, ROUNDED) and c.mean is not None
        }
        names = [*(name for name in split.columns if name not in split.levels), *still]
        values = pd.concat([each.frame.filter(names).select_dtypes("number") for each in split.tables])
        low, high = (ends.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE) for ends in (values.min(), values.max()))
        margin = high - low + 1e-9 * high.abs()
        ranges = dict(
            zip(values.columns, np.column_stack([low - margin, high + margin]).tolist(), strict=True)
        )
        first = table.frame.filter(values.columns)
        constants: dict[str, float | str] = {
            str(name): x for name, x in first.min()[first.min() == first.max()].items()
        } | still
        for name in (
            c.name
            for c in table.columns
            if (c.role, c.reason, c.missing) == ("ignored", "text", 0) and table.options.features is None
        ):
            if (
                len(
                    words := pd.concat([each.frame.filter([name]) for each in split.tables])[name]
                    .dropna()
                    .unique()
                )
                == 1
            ):
                constants[name] = words[0]
        scaling = split.shift, split.scale, spread
        return cls(layout, expected, split.levels, *scaling, tuple(table.carried), constants, ranges)

    def moved(self, table: Table) -> pd.DataFrame:
        """The `readings` of the constants in a `table`."""
        numbers = {name: x for name, x in self.constants.items() if not isinstance(x, str)}
        ranges = {
            name: self.ranges.get(name, (x - 1e-9 * abs(x), x + 1e-9 * abs(x))) for name, x in numbers.items()
        }
        found = readings(table, ranges)
        for name, word in self.constants.items():
            if isinstance(word, str) and name in table.frame and name not in table.options.ignore:
                cells = table.frame[name].astype("str").str.casefold()
                found[name] = (cells != word.casefold()).astype(float).where(cells.notna())
        return found

    @property
    def features(self) -> list[str]:
        """The points' coordinates."""
        return feature_names(self.expected.features, self.levels)


@dataclass(frozen=True, eq=False)
class Applied:
    """A model's `results` for every row of a `table`, by row number. The `gaps` rows have empty ones.

    `blame` says how far each alarmed row is out in each column, in deviations of the training rows. That is
    infinite for a constant that has moved. `notes` tell of the gaps, and `warnings` of what the results miss.
    """

    table: Table
    results: pd.DataFrame = field(repr=False)
    blame: pd.DataFrame = field(repr=False)
    gaps: int
    notes: tuple[Note, ...]
    warnings: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class Model:
    """What the command `kind` fitted, ready for other rows that have the same `inputs`.

    Kernel PCA has a `subspace`, whose first `k` axes give the residual, and perhaps a `watch` with limits.
    The other methods have `outputs`. `about` tells where it came from and how far it was trusted, in JSON's
    types.
    """

    kind: str
    inputs: Inputs = field(repr=False)
    subspace: Subspace | None = field(default=None, repr=False)
    k: int = 0
    watch: Watch | None = field(default=None, repr=False)
    outputs: tuple[Variates, ...] = field(default=(), repr=False)
    about: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def read(self, read: Callable[[ReadOptions], Table], **layout: Any) -> Table:
        """The table that the function `read` gives with the model's options, and any other `layout`.

        Examples of `layout` are `separator=";"` and `transposed=False`.
        """
        return read_further(
            read, replace(self.inputs.layout, every_row=True, **layout), self.inputs.expected
        )[0]

    def apply(self, table: Data, progress: Progress = silent) -> Applied:
        """The results for a `table`, whose columns are matched by name."""
        inputs, columns = self.inputs, list(self.inputs.expected.features)
        table = table if isinstance(table, Table) else self.read(partial(read_frame, table))
        table = renamed(table, inputs.expected.names)
        if missing := [name for name in columns if name not in table.frame]:
            words = (
                f"{table.name} lacks {counted(len(missing), 'column')} that the fit needs: {listed(missing)}"
            )
            raise InputError(
                "no_such_column", f"{words}. It has {listed(list(table.frame))}", columns=missing
            )
        as_read = replace(table, options=replace(table.options, categorical=tuple(inputs.levels)))
        part, dropped = complete_rows(as_read, columns, fate="have no result,")
        points, unseen = one_hot(table, part.rows, part.points, columns, inputs.levels, is_later=True)
        results, blame = self.results((points - inputs.shift) / inputs.scale, progress)
        results.index, blame.index = (
            pd.Index(rows, name="row") for rows in (part.rows, part.rows[blame.index])
        )
        if gaps := len(table.frame) - len(part.rows):
            results = results.reindex(table.frame.index.rename("row"))
        moved, is_watched = inputs.moved(table), bool(self.watch and inputs.ranges)
        if is_watched:
            results, blame = self._with_plain_faults(table, results, blame, moved)
        doubts = (note for note in table.notes if note.kind in ("other_width", "missing_code", *DOUBTS))
        warnings = *_moved_words(moved, table.name, is_watched=is_watched), *doubts
        if is_watched and (absent := [name for name in inputs.constants if name not in table.frame]):
            words = f"{table.name} lacks {listed(absent, 8)}, which never moved in the normal rows."
            warnings += (Note("constant_absent", f"{words} So a change in it goes unseen.", columns=absent),)
        return Applied(table, results, blame, gaps, (*dropped, *unseen), warnings)

    def _with_plain_faults(
        self, table: Table, results: pd.DataFrame, blame: pd.DataFrame, moved: pd.DataFrame
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A constant that has moved raises an alarm, and so does a far value in a row that has no residual.

        Any other row with a gap is not checked.
        """
        assert self.watch
        inputs, is_gap = self.inputs, results["residual"].isna()
        ranges = {name: ends for name, ends in inputs.ranges.items() if name not in moved and is_gap.any()}
        excess = readings(table, ranges)[is_gap].fillna(0)
        halves = pd.Series({name: (high - low) / 2 for name, (low, high) in ranges.items()}, dtype=float)
        spread = pd.Series(inputs.spread * inputs.scale, inputs.features).reindex(excess.columns)
        far = (excess + np.sign(excess) * halves[excess.columns]) / spread  # from the middle of the range
        plain = pd.concat([far, np.inf * moved.loc[:, moved.any()]], axis=1).fillna(0)
        plain = plain[plain.any(axis=1)].sort_index()
        columns = blame.columns.union(plain.columns, sort=False)
        blame = plain.where(plain != 0).combine_first(blame).reindex(columns=columns)
        blame[columns[len(inputs.features) :]] = blame[columns[len(inputs.features) :]].fillna(0)
        results.loc[moved.isna().any(axis=1) & ~results["alarm"].fillna(False), "alarm"] = pd.NA
        if len(plain):
            results.loc[plain.index, ["alarm", "blamed"]] = pd.DataFrame(
                {"alarm": True, "blamed": plain.abs().idxmax(axis=1)}
            )
            least = len(self.watch.measures) / (len(self.watch.residuals) + 1)
            results.loc[plain.index.difference(excess.index), "p_value"] = least
        return results, blame.rename_axis("row")

    def results(self, points: Matrix, progress: Progress = silent) -> tuple[pd.DataFrame, pd.DataFrame]:
        """For scaled `points`: their results, and the blame of those that raise an alarm."""
        blame = pd.DataFrame(columns=self.inputs.features, index=np.arange(0), dtype=float)
        if self.subspace is None:
            found = {name: each for output in self.outputs for name, each in output.of(points).items()}
            return pd.DataFrame(found), blame
        measures = self.subspace.measure(points, self.k, progress)
        names = [f"score_{k}" for k in range(1, self.subspace.count + 1)]
        scores = pd.DataFrame(measures.scores, columns=names, copy=False)
        scores = scores.assign(**dict.fromkeys(names[self.subspace.resolved :], np.nan))
        own: dict[str, Any] = {"residual": measures.residuals}
        if self.watch is not None:
            alarms = self.watch.alarms(measures)
            off = points[alarms] - self._preimages(measures.scores[alarms, : self.k], progress)
            own["t_squared"], is_explained = measures.t_squared, measures.residuals[alarms] > 0
            if distance := self.subspace.distance:
                own["distance"] = measures.distances
                is_far = measures.distances[alarms] > self.watch.limit_of("distances")
                is_far &= measures.residuals[alarms] <= self.watch.limit
                off[is_far], is_explained = distance.blame(points[alarms][is_far]), is_explained | is_far
            blame = pd.DataFrame(off / self.inputs.spread, np.flatnonzero(alarms), blame.columns)
            own["p_value"], worst = self.watch.p_values(measures), blame.abs().idxmax(axis=1)[is_explained]
            own |= {
                "alarm": pd.array(alarms, dtype="boolean"),
                "blamed": worst.reindex(scores.index).astype("str"),
            }
        return pd.concat([pd.DataFrame(own), scores], axis=1), blame

    def rebuilt(self, points: Matrix, progress: Progress = silent) -> Matrix:
        """Scaled `points` as the first `k` components give them back, in the columns' own units."""
        assert self.subspace
        scores = self.subspace.first(self.k).measure(points, progress=progress).scores
        return self._preimages(scores, progress) * self.inputs.scale + self.inputs.shift

    @cached_property
    def _preimages(self) -> Preimages:
        assert self.subspace
        return Preimages(self.subspace.first(self.k))


def alarm_words(applied: Applied) -> str:
    """What the alarms come from: a column that differs in every row, or else their episodes."""
    always = (note for note in applied.warnings if note.kind == "constant_differs")
    return next(always, "") or episode_words(applied.results)


def _moved_words(moved: pd.DataFrame, file: str, *, is_watched: bool) -> list[Note]:
    differs = moved.fillna(0) != 0
    if not (names := [str(name) for name in differs if differs[name].any()]):
        return []
    rows = differs.index[differs.any(axis=1)]
    if is_watched and len(moved) > 1 and (always := [name for name in names if differs[name].all()]):
        words = f"{listed(always, 8)} never moved in the normal rows, and differs in every row of {file}."
        advice = f"If it only names a year or a batch, ignore it (--ignore {shlex.join(always[:8])})."
        return [Note("constant_differs", f"{words} {advice}", columns=always, rows=len(rows))]
    effect = "so a change in it raises an alarm" if is_watched else "and so has no part in the results"
    words = f"{listed(names, 8)} never moved in the table that was fitted, {effect}."
    where = f"It differs in {counted(len(rows), 'row')} of {file}, first in row {rows[0]:,}."
    return [Note("constant_changed", f"{words} {where}", columns=names, rows=len(rows))]


def model_of(
    fit: Analysis | Comparison, options: ReadOptions | None = None, *, k: int | None = None
) -> Model:
    """The model of a `fit`, whose table was read with the `options`.

    For an analysis, `k` components give the residual. By default they are the verdict's.
    """
    if isinstance(fit, Comparison):
        return Model(fit.names["kernel"].lower(), Inputs.of(fit.split, options), outputs=tuple(fit.outputs))
    if fit.choices.matrix:
        raise InputError(
            "matrix", "a matrix has no features, so its fit cannot be saved, or its rows rebuilt"
        )
    subspace = Subspace.of(fit.study.spectrum, fit.split.train.points)
    k = fit.k if k is None else whole("use", k, most=fit.choices.components)
    return Model("analyze", Inputs.of(fit.split, options), subspace, min(k, subspace.count))


def rebuilt_table(analysis: Analysis, k: int | None = None, progress: Progress = silent) -> pd.DataFrame:
    """The table of an `analysis`, with its features rebuilt from `k` components, or from the verdict's.

    The other columns are as they were. A row that was not used keeps its place, with no features. A second
    file's rows follow, and a last column then names each row's `file`.
    """
    model, split, frames = model_of(analysis, k=k), analysis.split, []
    for table in split.tables:
        parts = [part for part in (split.train, split.held_out) if part.table is table and len(part.rows)]
        rebuilt = pd.concat([rebuilt_part(model, part, progress) for part in parts])
        frames.append(table.frame.assign(**{name: rebuilt[name] for name in split.columns}))
    if len(frames) == 1:
        return frames[0]
    both, name = pd.concat(frames), "file"
    while name in both:
        name += "_"
    return both.assign(**{name: np.repeat([table.name for table in split.tables], list(map(len, frames)))})


def rebuilt_part(model: Model, part: Part, progress: Progress = silent) -> pd.DataFrame:
    """By row number. A categorical column gets the category that comes back largest."""
    values, start, columns = model.rebuilt(part.points, progress), 0, {}
    for name in model.inputs.expected.features:
        levels = model.inputs.levels.get(name, ())
        own = values[:, start : (start := start + max(len(levels), 1))]
        columns[name] = np.array(levels, dtype=object)[own.argmax(axis=1)] if levels else own[:, 0]
    return pd.DataFrame(columns, index=part.rows)
