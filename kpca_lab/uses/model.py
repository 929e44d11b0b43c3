"""A fit apart from its table: how to read and scale a later file, and what to give each of its rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core._utils.checks import whole
from kpca_core._utils.messages import InputError, Note
from kpca_core._utils.progress import Progress, silent
from kpca_core.uses import Preimages, Subspace, Watch
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.categories import Levels, feature_names, one_hot
from kpca_lab.analysis.split import Split, complete_rows
from kpca_lab.methods import Comparison
from kpca_lab.methods.variates import Variates
from kpca_lab.reading import ReadOptions, Table
from kpca_lab.reading.further import Expected, read_further
from kpca_lab.reading.looks import CONSTANT, ROUNDED
from kpca_lab.reading.options import GUESS, LAYOUT
from kpca_lab.reading.shapes import DOUBTS
from kpca_lab.reading.words import counted, listed


@dataclass(frozen=True, eq=False)
class Inputs:
    """A file is read with the `layout`, and for what is `expected`. Its points are (value − `shift`)/`scale`.

    The categorical columns have these `levels`. `spread` is the deviation of the training points, and the
    `carried` columns go along with the results. The `constants` were left out for having one value.
    """

    layout: ReadOptions
    expected: Expected
    levels: Levels
    shift: Vector
    scale: Vector
    spread: Vector
    carried: tuple[str, ...]
    constants: Mapping[str, float]

    @classmethod
    def of(cls, split: Split, options: ReadOptions | None = None) -> Self:
        """Those of a `split`, whose table was read with the `options`."""
        table, spread = split.train.table, split.train.points.std(axis=0)
        layout = ReadOptions(**{name: getattr(options or GUESS, name) for name in LAYOUT})
        spread = np.where(spread > 1e-12 * np.abs(split.train.points).max(axis=0), spread, 1)
        expected = Expected.of(table, split.columns)
        constants = {
            c.name: c.mean for c in table.columns if c.reason in (CONSTANT, ROUNDED) and c.mean is not None
        }
        scaling = split.shift, split.scale, spread
        return cls(layout, expected, split.levels, *scaling, tuple(table.carried), constants)

    def changed_constants(self, table: Table) -> list[Note]:
        """A warning if a `table` departs from the constants, which no result can show."""
        own = table.frame.filter(list(self.constants)).apply(pd.to_numeric, errors="coerce").astype(float)
        usual = pd.Series(self.constants, dtype=float)[own.columns]
        differs = (own - usual).abs() > 1e-9 * usual.abs()
        if not (names := [str(name) for name in differs if differs[name].any()]):
            return []
        rows = differs.index[differs.any(axis=1)]
        words = (
            f"{listed(names, 8)} never varied in the table that was fitted, and so has no part in the "
            "results. "
            f"It differs in {counted(len(rows), 'row')} of {table.name}, first in row {rows[0]:,}."
        )
        return [Note("constant_changed", words, columns=names, rows=len(rows))]

    @property
    def features(self) -> list[str]:
        """The points' coordinates."""
        return feature_names(self.expected.features, self.levels)


@dataclass(frozen=True, eq=False)
class Applied:
    """A model's `results` for every row of a `table`, by row number. The `gaps` rows have empty ones.

    `blame` has each alarmed row less its pre-image, in deviations of the training rows. `notes` tell of the
    gaps, and `warnings` of what the results miss.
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

    def apply(self, table: Table, progress: Progress = silent) -> Applied:
        """The results for a `table`, whose columns are matched by name. The work reports to `progress`."""
        inputs, columns = self.inputs, list(self.inputs.expected.features)
        if missing := [name for name in columns if name not in table.frame]:
            words = (
                f"{table.name} lacks {counted(len(missing), 'column')} that the fit needs: {listed(missing)}"
            )
            raise InputError(
                "no_such_column", f"{words}. It has {listed(list(table.frame))}", columns=missing
            )
        as_read = replace(table, options=replace(table.options, categorical=tuple(inputs.levels)))
        part, dropped = complete_rows(as_read, columns, fate="have no result,")
        points, unseen = one_hot(table, part.rows, part.points, columns, inputs.levels)
        results, blame = self.results((points - inputs.shift) / inputs.scale, progress)
        results.index, blame.index = (
            pd.Index(rows, name="row") for rows in (part.rows, part.rows[blame.index])
        )
        if gaps := len(table.frame) - len(part.rows):
            results = results.reindex(table.frame.index.rename("row"))
        doubts = (note for note in table.notes if note.kind in ("other_width", *DOUBTS))
        return Applied(
            table, results, blame, gaps, (*dropped, *unseen), (*doubts, *inputs.changed_constants(table))
        )

    def results(self, points: Matrix, progress: Progress = silent) -> tuple[pd.DataFrame, pd.DataFrame]:
        """For scaled `points`: their results, and the blame of those that raise an alarm.

        It tells `progress`.
        """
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
            blame = pd.DataFrame(off / self.inputs.spread, np.flatnonzero(alarms), blame.columns)
            own |= {"t_squared": measures.t_squared, "p_value": self.watch.p_values(measures)}
            worst = blame.abs().idxmax(axis=1)[measures.residuals[alarms] > 0]
            own |= {
                "alarm": pd.array(alarms, dtype="boolean"),
                "blamed": worst.reindex(scores.index).astype("str"),
            }
        return pd.concat([pd.DataFrame(own), scores], axis=1), blame

    def rebuilt(self, points: Matrix, progress: Progress = silent) -> Matrix:
        """Scaled `points` as the first `k` components give them back, in the columns' own units.

        The work reports to `progress`.
        """
        assert self.subspace
        scores = self.subspace.first(self.k).measure(points, progress=progress).scores
        return self._preimages(scores, progress) * self.inputs.scale + self.inputs.shift

    @cached_property
    def _preimages(self) -> Preimages:
        assert self.subspace
        return Preimages(self.subspace.first(self.k))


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
