"""Which new rows are unusual? Kernel PCA of normal rows, with a limit from others that it never saw."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import Kernel, diagnostics
from kpca_core._utils import checks
from kpca_core._utils.arrays import Matrix
from kpca_core._utils.groups import one_of_each, row_folds
from kpca_core._utils.messages import InputError, Note
from kpca_core._utils.progress import Progress, silent
from kpca_core.diagnostics.folds import SETTLE_FOR
from kpca_core.solvers import solve
from kpca_core.solvers.problem import sample_problem
from kpca_core.uses import Measures, Subspace, Watch, rows_needed
from kpca_core.uses.subspace import LEAST_RANK
from kpca_lab.analysis.cautions import kernel_cautions
from kpca_lab.analysis.choices import FOLDS, Choices
from kpca_lab.analysis.groups import prepared
from kpca_lab.analysis.split import Split, split_table, training_split
from kpca_lab.analysis.standing import RETUNED, Standing, Status, order_doubts, standing_of
from kpca_lab.reading import Table
from kpca_lab.reading.words import counted
from kpca_lab.text.numbers import number, percent
from kpca_lab.uses.model import Applied, Inputs, Model

COMPONENTS, FALSE_ALARMS = 20, 0.01
USUAL = Choices(centered=True, components=COMPONENTS)


@dataclass(frozen=True, eq=False)
class Monitor:
    """A `model` of the normal `data` under its `choices` and `split`, and what it `found` in a new table.

    `training` and `normal` are the measures of the training rows, and of the rows behind the limit.
    `standing` is the judgement of the split.
    """

    data: Table
    choices: Choices
    split: Split = field(repr=False)
    model: Model = field(repr=False)
    training: Measures = field(repr=False)
    normal: Measures = field(repr=False)
    standing: Standing = field(repr=False)
    found: Applied | None = field(default=None, repr=False)

    @property
    def watch(self) -> Watch:
        """The limits."""
        assert self.model.watch
        return self.model.watch

    @property
    def table(self) -> pd.DataFrame:
        """By new row: `residual`, `t_squared`, `p_value`, `alarm`, the column `blamed`, and the scores."""
        return self.found.results if self.found else self.model.results(self.split.train.points[:0])[0]

    @property
    def is_explored(self) -> bool:
        """Whether no row is held out, so that the limit is a cross-validated one."""
        return not len(self.split.held_out.rows)

    @property
    def status(self) -> Status:
        """Whether the rate is "valid", "indicative", or an "estimate", as for rows in time order."""
        is_series = any(
            note.kind in ("time_series", "second_run")
            for note in (*self.standing.doubts, *self.standing.notes)
        )
        if self.is_explored or self.split.ordered or is_series:
            return "estimate"
        return "indicative" if self.standing.doubts or self.choices.retuned else "valid"

    @cached_property
    def training_limit(self) -> float:
        """Where the training rows would have put the residual's limit."""
        own = Watch.of(self.training, self.watch.false_alarms, hotelling=self.watch.hotelling)
        return min(own.limit, float(own.residuals[-1]))

    @property
    def training_limit_rate(self) -> float:
        """The share of the other normal rows that are over that limit."""
        return float(np.mean(self.normal.residuals > self.training_limit))

    @cached_property
    def fit_key(self) -> Hashable:
        """Equal for monitors that rest on one fit and the same held-out rows, at whatever rate."""
        return tuple(f"{np.sum(values):.9g}" for values in (self.watch.residuals, self.watch.t_squared))

    def verdict(self) -> tuple[str, str]:
        """The answer, and what backs it."""
        watch, rate = self.watch, percent(self.watch.false_alarms)
        heading, by_chance = f"The limit for {rate} false alarms is {number(watch.limit)}", ""
        if self.found:
            judged = len(self.table) - self.found.gaps
            heading = f"{self.table['alarm'].sum():,} of {counted(judged, 'new row')} raised an alarm"
            by_chance = f" Chance alone would give about {round(watch.false_alarms * judged, 1):,g} here."
        units = counted(len(watch.residuals), "group" if self._are_groups else "row")
        source = f"{units}, by cross-validation" if self.is_explored else f"{units} that the fit never saw"
        low, high = map(percent, watch.rate_range())
        promise = {
            "valid": f"A row like the normal ones raises one with probability at most {rate}.",
            "indicative": f"The rate of {rate} false alarms is not guaranteed here.",
            "estimate": f"The rate of {rate} false alarms is an estimate, "
            + (
                "until you certify." if self.is_explored else "since rows in time order are not exchangeable."
            ),
        }[self.status]
        own = f" Its own rate lies between {low} and {high}, nine times in ten." * (self.status == "valid")
        shared = " The residual and T² have half of that rate each." * watch.hotelling
        return (
            heading
            + {"valid": "", "indicative": " (indicative only)", "estimate": " (estimate)"}[self.status],
            f"{promise}{by_chance}{shared} The limit comes from {source}.{own} A limit from the "
            f"training rows would be {number(self.training_limit)} in place of {number(watch.limit)}, and "
            f"{percent(self.training_limit_rate)} of the other normal rows would then raise a false alarm.",
        )

    @property
    def _are_groups(self) -> bool:
        return (self.split.train if self.is_explored else self.split.held_out).groups is not None

    @cached_property
    def _cautions(self) -> list[Note]:
        points, seed = self.split.train.points, self.choices.seed
        kernel, cautions = self.choices.kernel_for(points), []
        if math.isfinite(kernel.bandwidth):
            cautions += kernel_cautions(self.choices, 0, diagnostics.kernel_regime(kernel, points, seed=seed))
        if not self.watch.limit and not self.watch.hotelling:
            words = (
                f"{counted(self.model.k, 'component')} leave nothing of the normal rows, to within rounding."
            )
            advice = (
                "So the residual may miss even a far row. Use fewer components, or let T² raise alarms too."
            )
            cautions.append(Note("no_residual", f"{words} {advice}"))
        return cautions

    @property
    def warnings(self) -> tuple[str, ...]:
        """What puts the alarms in doubt."""
        standing, new = self.standing, self.found.warnings if self.found else ()
        return (
            *[RETUNED] * self.choices.retuned,
            *standing.doubts,
            *standing.warnings,
            *self._cautions,
            *new,
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """How the fit was made, and what else only informs."""
        k, split = self.model.k, self.split
        notes = [Note("fit", f"Fitted {counted(k, 'component')} to {counted(len(split.train.rows), 'row')}.")]
        if k < self.choices.components:
            notes.append(
                Note("fewer_components", "The others are zero, or too small to resolve.", components=k)
            )
        new = (*self.found.table.notes, *self.found.notes) if self.found else ()
        return (*notes, *split.notes, *self.standing.notes, *new)

    def checking(
        self, new: Table | None, false_alarms: float, *, hotelling: bool = False, progress: Progress = silent
    ) -> "Monitor":
        """The same fit, on the table `new`, at the rate `false_alarms`, and with or without `hotelling`'s T².

        The work reports to `progress`.
        """
        require_enough(len(self.watch.residuals), self._are_groups, false_alarms, hotelling=hotelling)
        model = replace(self.model, watch=replace(self.watch, false_alarms=false_alarms, hotelling=hotelling))
        return replace(self, model=model, found=model.apply(new, progress) if new else None)


def require_enough(count: int, are_groups: bool, false_alarms: float, *, hotelling: bool) -> None:
    """Refuse a rate for which so many held-out rows, or groups, give no limit."""
    if count < (needed := rows_needed(false_alarms, hotelling=hotelling)):
        rate = f"A rate of {percent(false_alarms)} false alarms{', shared with T²,' * hotelling}"
        least = percent(math.ceil(1e3 * (1 + hotelling) / (count + 1)) / 1e3)
        raise InputError(
            "too_few_for_rate",
            f"{rate} needs {needed:,} held-out {'groups' if are_groups else 'rows'}, but there are "
            f"{count:,}. "
            "Hold out a larger share, or bring more normal rows"
            + f", or state {least} or more"
            * (count > hotelling),
            needed=needed,
            held_out=count,
        )


def monitor(
    data: Table,
    choices: Choices | None = None,
    *,
    new: Table | None = None,
    held_out: Table | None = None,
    false_alarms: float = FALSE_ALARMS,
    hotelling: bool = False,
    groups: str | ArrayLike | None = None,
    progress: Progress = silent,
) -> Monitor:
    """Fit to normal rows of `data`, set a limit on others or on `held_out`, and check the table `new`.

    Without `choices`, the fit is centred and has 20 components. The limit is for the rate `false_alarms`,
    which T² shares under `hotelling`. `groups` and `progress` are as for `analyze_table`.

    Examples:
        >>> from kpca_lab.reading import example_table
        >>> monitor(example_table("plant"), new=example_table("plant-fault")).table["blamed"].mode().tolist()
        ['pressure']
    """
    data, choices = prepared(data, choices or USUAL, groups)
    split = split_table(data, choices, held_out)
    fresh, how = split.held_out, {"hotelling": checks.flag("hotelling", hotelling)}
    require_enough(fresh.count, fresh.groups is not None, false_alarms, **how)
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
    train, fresh, kernel = split.train, split.held_out, choices.kernel_for(split.train.points)
    subspace = _subspace(kernel, train.points, choices, progress)
    if len(fresh.rows):
        normal, standing = subspace.measure(fresh.points, progress=progress), _standing(split, choices)
    else:
        folds, parts = row_folds(len(train.rows), FOLDS, train.units, choices.seed, ordered=split.ordered), []
        for fold in np.unique(folds):
            inner = _subspace(kernel, train.points[folds != fold], choices, progress)
            parts.append(inner.measure(train.points[folds == fold], progress=progress)[1:])
        order = np.argsort(np.argsort(folds, kind="stable"))
        normal = Measures(
            np.empty((len(order), 0)), *(np.concatenate(each)[order] for each in zip(*parts, strict=True))
        )
        fresh, standing = train, Standing(doubts=order_doubts(split, choices))
    watch = Watch.of(
        Measures(*(each[one_of_each(fresh.units, choices.seed)] for each in normal)), FALSE_ALARMS
    )
    model = Model("monitor", Inputs.of(split), subspace, subspace.count, watch)
    training = subspace.measure(train.points, progress=progress)
    return Monitor(train.table, choices, split, model, training, normal, standing)


def _standing(split: Split, choices: Choices) -> Standing:
    """For rows in time order, a second run is the best that can be done, and so is nothing to warn of."""
    standing = standing_of(split, choices)
    doubts = tuple(note for note in standing.doubts if note.kind != "time_series" or split.kind != "file")
    note = Note("second_run", f"The rows of {split.held_out.table.name} look like a time series.")
    return replace(standing, doubts=doubts, notes=(*standing.notes, *[note] * (doubts != standing.doubts)))


def _subspace(kernel: Kernel, points: Matrix, choices: Choices, progress: Progress) -> Subspace:
    how = {"n_components": choices.components, "centered": choices.centered, "seed": choices.seed}
    problem = sample_problem(kernel, points, settle_for=SETTLE_FOR, progress=progress, **how)  # type: ignore[arg-type]
    subspace = Subspace.of(solve(replace(problem, least_rank=LEAST_RANK)), points, progress=progress)
    return subspace.first(subspace.resolved)
