"""Which new rows are unusual? Kernel PCA of normal rows, with a limit from others that it never saw."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import Kernel, diagnostics
from kpca_core.common import InputError, Matrix, Note, Progress, checks, notebook_html, one_of_each, silent
from kpca_core.diagnostics.folds import SETTLE_FOR
from kpca_core.solvers import solve
from kpca_core.solvers.problem import sample_problem
from kpca_core.uses import Measures, Subspace, Watch, rows_needed
from kpca_core.uses.subspace import LEAST_RANK, Mahalanobis
from kpca_lab.analysis.assumptions import RETUNED, Assumptions, Status, check_assumptions, kernel_cautions
from kpca_lab.analysis.choices import FOLDS, Choices
from kpca_lab.analysis.dependence import prepared
from kpca_lab.analysis.split import Part, Split, split_table, training_split
from kpca_lab.reading import Data, Table
from kpca_lab.text import counted, number, percent
from kpca_lab.uses.alarms import count_words
from kpca_lab.uses.model import Applied, Inputs, Model, alarm_words

COMPONENTS, FALSE_ALARMS = 20, 0.01
USUAL = Choices(components=COMPONENTS)


@dataclass(frozen=True, eq=False)
class Monitor:
    """A `model` of the normal `data` under its `choices` and `split`, and what it `found` in a new table.

    `training` and `normal` are the measures of the training rows, and of the held-out rows. With none held
    out, `normal` is cross-validated.
    """

    data: Table
    choices: Choices
    split: Split = field(repr=False)
    model: Model = field(repr=False)
    training: Measures = field(repr=False)
    normal: Measures = field(repr=False)
    found: Applied | None = field(default=None, repr=False)

    @property
    def watch(self) -> Watch:
        """The limits."""
        assert self.model.watch
        return self.model.watch

    @property
    def table(self) -> pd.DataFrame:
        """By new row: `residual`, `t_squared`, `distance`, `p_value`, `alarm`, `blamed`, and the scores."""
        return self.found.results if self.found else self.model.results(self.split.train.points[:0])[0]

    @property
    def is_explored(self) -> bool:
        """Whether no row is held out, so that the limit is a cross-validated one."""
        return not len(self.split.held_out.rows)

    @property
    def judged(self) -> Part:
        """The rows whose measures are `normal`."""
        return self.split.train if self.is_explored else self.split.held_out

    @cached_property
    def assumptions(self) -> Assumptions:
        """What may be claimed from the split, at this rate."""
        least = rows_needed(self.watch.false_alarms, hotelling=self.watch.hotelling)
        return check_assumptions(self.split, self.choices, least=least)

    @property
    def status(self) -> Status:
        """Whether the rate is "valid", "indicative", or an "estimate", as for rows in time order."""
        return self.assumptions.status(self.choices)

    @cached_property
    def training_limit(self) -> float:
        """Where the training rows would have put the residual's limit."""
        own = Watch.of(self.training, self.watch.false_alarms / len(self.watch.measures), mahalanobis=False)
        return min(own.limit, float(own.residuals[-1]))

    @property
    def training_limit_rate(self) -> float:
        """The share of the other normal rows that are over that limit."""
        return float(np.mean(self.normal.residuals > self.training_limit))

    @cached_property
    def fit_key(self) -> Hashable:
        """Equal for monitors that rest on one fit and the same held-out rows, at whatever rate."""
        return tuple(f"{np.sum(values):.9g}" for values in (self.normal.residuals, self.normal.t_squared))

    def verdict(self) -> tuple[str, str]:
        """The answer, and what backs it."""
        watch, rate = self.watch, percent(self.watch.false_alarms)
        heading, first = f"The limit for {rate} false alarms is {number(watch.limit)}", ""
        promise = {
            "valid": f"A row like the normal ones raises one with probability at most {rate}.",
            "indicative": f"The rate of {rate} false alarms is not guaranteed here.",
            "estimate": f"The rate of {rate} false alarms is an estimate. {self.assumptions.limit}",
        }[self.status]
        if self.found:
            heading, first = count_words(self.table), alarm_words(self.found)
            checked = int(self.table["residual"].notna().sum())
            promise += f" Chance alone would give about {round(watch.false_alarms * checked, 1):,g} here."
        tail = {"valid": "", "indicative": " (indicative only)", "estimate": " (estimate)"}[self.status]
        return heading + tail, f"{first} {promise}".strip()

    def _repr_html_(self) -> str:
        return notebook_html(self.table, *self.verdict(), *self.warnings)

    def limit_words(self) -> str:
        """Where the limit comes from, and what one from the training rows would have done."""
        watch, count = self.watch, len(self.watch.residuals)
        units = counted(count, self.judged.unit if count == self.judged.count else "row")
        words = [f"The limit comes from {units}, each measured by a fit that never saw it."]
        if self.status == "valid":
            low, high = map(percent, watch.rate_range())
            words.append(f"Its own rate lies between {low} and {high}, nine times in ten.")
        if len(watch.measures) > 1:
            other = "T²" if watch.hotelling else "Mahalanobis's distance"
            words.append(f"The residual and {other} have half of the rate each.")
        elif watch.distances is not None:
            needed = rows_needed(watch.false_alarms / 2)
            words.append(f"With {needed:,} of them, Mahalanobis's distance would raise alarms too.")
        return (
            f"{' '.join(words)} A limit from the training rows would be {number(self.training_limit)} in "
            f"place of {number(watch.limit)}, and {percent(self.training_limit_rate)} of the other normal "
            "rows would then be over it."
        )

    @cached_property
    def _cautions(self) -> list[Note]:
        points, seed = self.split.train.points, self.choices.seed
        kernel, cautions = self.choices.kernel_for(points), []
        if math.isfinite(kernel.bandwidth):
            cautions += kernel_cautions(self.choices, 0, diagnostics.kernel_regime(kernel, points, seed=seed))
        if not self.watch.limit and len(self.watch.measures) == 1:
            words = (
                f"{counted(self.model.k, 'component')} leave nothing of the normal rows, to within rounding."
            )
            advice = (
                "So the residual may miss even a far row. Use fewer components, or let T² raise alarms too."
            )
            cautions.append(Note("no_residual", f"{words} {advice}"))
        return cautions

    @property
    def fit_warnings(self) -> tuple[str, ...]:
        """What puts the limit in doubt, whatever the new rows."""
        retuned = [RETUNED] if self.choices.retuned else []
        return *retuned, *self.assumptions.doubts, *self.assumptions.warnings, *self._cautions

    @property
    def warnings(self) -> tuple[str, ...]:
        """What puts the alarms in doubt."""
        return *(self.found.warnings if self.found else ()), *self.fit_warnings

    @property
    def notes(self) -> tuple[str, ...]:
        """How the fit was made, and what else only informs."""
        k, split = self.model.k, self.split
        notes = [Note("fit", f"Fitted {counted(k, 'component')} to {counted(len(split.train.rows), 'row')}.")]
        notes.append(Note("limit", self.limit_words()))
        if k < self.choices.components:
            notes.append(
                Note("fewer_components", "The others are zero, or too small to resolve.", components=k)
            )
        new = (*self.found.table.notes, *self.found.notes) if self.found else ()
        return (*notes, *split.notes, *self.assumptions.notes, *new)

    def checking(
        self,
        new: Data | None,
        false_alarms: float,
        *,
        hotelling: bool = False,
        mahalanobis: bool = True,
        progress: Progress = silent,
    ) -> "Monitor":
        """The same fit, on the table `new`, at the rate `false_alarms`.

        `hotelling`, `mahalanobis` and `progress` are as for `monitor`.
        """
        require_enough(self.split, false_alarms, hotelling=hotelling)
        normal, needed = self.normal, rows_needed(false_alarms, hotelling=hotelling)
        if self.judged.count >= needed:
            normal = Measures(*(each[one_of_each(self.judged.units, self.choices.seed)] for each in normal))
        elif len(self.judged.rows) < needed:  # The limit is an estimate anyway, so every row may have a part.
            normal = _joined([normal, _cross_validated(self.split, self.choices, progress)])
        watch = Watch.of(normal, false_alarms, hotelling=hotelling, mahalanobis=mahalanobis)
        model = replace(self.model, watch=watch)
        return replace(self, model=model, found=None if new is None else model.apply(new, progress))


def require_enough(split: Split, false_alarms: float, *, hotelling: bool, is_sealed: bool = False) -> None:
    """Refuse a rate for which the `split` has too few rows. Once it `is_sealed`, no more can be held out."""
    count = len(split.held_out.rows)
    if not count or split.order or split.held_out.groups is not None:
        count += len(split.train.rows)
    if count < (needed := rows_needed(false_alarms, hotelling=hotelling)):
        rate = f"A rate of {percent(false_alarms)} false alarms{', shared with T²,' if hotelling else ''}"
        is_all = count > len(split.held_out.rows)
        ways = ["bring more normal rows as a held-out file"]
        if not (is_sealed or is_all or split.kind == "file"):
            ways.append("hold out a larger share")
        if count > hotelling:
            ways.append(f"state {percent(math.ceil(1e3 * (1 + hotelling) / (count + 1)) / 1e3)} or more")
        raise InputError(
            "too_few_for_rate",
            f"{rate} needs {needed:,} {'normal' if is_all else 'held-out'} rows, but there are {count:,}. "
            + ", or ".join(ways).capitalize(),
            needed=needed,
            held_out=count,
        )


def monitor(
    data: Data,
    choices: Choices | None = None,
    *,
    new: Data | None = None,
    held_out: Data | None = None,
    false_alarms: float = FALSE_ALARMS,
    hotelling: bool = False,
    mahalanobis: bool = True,
    groups: str | ArrayLike | None = None,
    progress: Progress = silent,
) -> Monitor:
    """Fit to normal rows of `data`, set a limit on others or on `held_out`, and check the table `new`.

    Without `choices`, the fit has 20 components. The limit is for the rate `false_alarms`.
    The residual shares that with `mahalanobis`'s distance if the rows are enough, or else with `hotelling`'s
    T² if that is asked for. `groups` and `progress` are as for `analyze_table`.

    Examples:
        >>> from kpca_lab.reading import example_table
        >>> monitor(example_table("plant"), new=example_table("plant-fault")).table["blamed"].mode().tolist()
        ['pressure']
    """
    data, choices = prepared(data, choices or USUAL, groups)
    split = split_table(data, choices, held_out)
    require_enough(split, false_alarms, hotelling=checks.flag("hotelling", hotelling))
    how = {"hotelling": hotelling, "mahalanobis": mahalanobis}
    return fitted(split, choices, progress).checking(new, false_alarms, progress=progress, **how)


def fit_monitor(
    data: Table, choices: Choices, held_out: Table | None, progress: Progress, *, explore: bool
) -> Monitor:
    """A monitor that is still to be given its rate. To `explore`, it cross-validates within the rows."""
    data, choices = prepared(data, choices)
    return fitted(
        training_split(data, choices) if explore else split_table(data, choices, held_out), choices, progress
    )


def fitted(split: Split, choices: Choices, progress: Progress) -> Monitor:
    """On the training rows of a `split`."""
    if choices.matrix:
        raise InputError("matrix", "a matrix has no features by which to check a new row")
    train, fresh = split.train, split.held_out
    subspace = _subspace(choices.kernel_for(train.points), train.points, choices, progress)
    if len(fresh.rows):
        normal = subspace.measure(fresh.points, progress=progress)
    else:
        normal = _cross_validated(split, choices, progress)
    model = Model("monitor", Inputs.of(split), subspace, subspace.count, Watch.of(normal, FALSE_ALARMS))
    return Monitor(
        train.table, choices, split, model, subspace.measure(train.points, progress=progress), normal
    )


def _cross_validated(split: Split, choices: Choices, progress: Progress) -> Measures:
    """The training rows' measures, each from a fit to the other folds."""
    points, folds = split.train.points, split.folds(FOLDS, choices.seed)
    if not folds.any():  # A single group trains.
        folds = np.arange(len(points)) * FOLDS // len(points)
    kernel = choices.kernel_for(points)
    parts = [
        _subspace(kernel, points[folds != fold], choices, progress).measure(points[folds == fold])
        for fold in np.unique(folds)
    ]
    return Measures(*(each[np.argsort(np.argsort(folds, kind="stable"))] for each in _joined(parts)))


def _joined(parts: list[Measures]) -> Measures:
    """Without the scores, which differ from fit to fit."""
    bare = (part._replace(scores=part.scores[:, :0]) for part in parts)
    return Measures(*map(np.concatenate, zip(*bare, strict=True)))


def _subspace(kernel: Kernel, points: Matrix, choices: Choices, progress: Progress) -> Subspace:
    how = {"n_components": choices.components, "centered": choices.centered, "seed": choices.seed}
    problem = sample_problem(kernel, points, settle_for=SETTLE_FOR, progress=progress, **how)  # type: ignore[arg-type]
    subspace = Subspace.of(solve(replace(problem, least_rank=LEAST_RANK)), points, progress=progress)
    return replace(subspace.first(subspace.resolved), distance=Mahalanobis.of(points))
