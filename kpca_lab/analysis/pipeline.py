"""The analysis of a table: the study and the verdict at once, and each further question when it is asked."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import Study, analyze, diagnostics
from kpca_core._utils.estimate import ROUNDING_MARGIN
from kpca_core._utils.groups import numbered_groups, row_folds
from kpca_core._utils.progress import Progress, silent
from kpca_core.diagnostics import Verdict
from kpca_core.diagnostics.bandwidth import Regime
from kpca_core.diagnostics.folds import SETTLE_FOR, cross_validated
from kpca_core.diagnostics.verdict import estimated_verdict
from kpca_core.kernels import KERNELS
from kpca_core.solvers.scores import oriented_scores
from kpca_lab.analysis.cautions import kernel_cautions
from kpca_lab.analysis.choices import AS_RECORDED, FOLDS, Choices, require_suited, typical_distance
from kpca_lab.analysis.groups import prepared
from kpca_lab.analysis.split import Split, split_table, training_split
from kpca_lab.analysis.standing import Standing, Status, order_doubts, standing_of
from kpca_lab.reading.table import Table

_RUNS = 20  # of consecutive rows, which a resample of rows in time order keeps whole
_OF_BOUNDS = ("centered", "unbounded", "grouped", "kernel_from_sample")  # kinds of note
_SCAN_OCTAVES = np.arange(-5, 4.5, 0.5)


@dataclass(frozen=True, eq=False)
class Analysis:
    """Kernel PCA of the table `data`, under its `choices` and `split`: the core's `study`, and its `verdict`.

    `table` is the study's with the guarantees beside it, and `validity` marks each bound in it. `b` is the
    one used, `median` the training rows' median distance, and `regime` says if the kernel is uselessly narrow
    or wide; all are None for a kernel without a bandwidth. `mean_share` is what the mean alone keeps.
    `warnings` put the verdict in doubt, and `notes` only inform. Both may quote the user's text.
    `standing` is the judgement of the split.
    """

    data: Table
    choices: Choices
    split: Split = field(repr=False)
    b: float | None
    median: float | None
    study: Study = field(repr=False)
    table: pd.DataFrame = field(repr=False)
    validity: dict[str, str]
    verdict: Verdict = field(repr=False)
    mean_share: float
    regime: Regime | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]
    standing: Standing = field(default_factory=Standing, repr=False)

    @property
    def status(self) -> Status:
        """Whether a confidence is "valid" or "indicative"; or there is an "estimate", or one "cannot say"."""
        return "estimate" if self.is_explored else self.standing.status(self.choices)

    @property
    def is_explored(self) -> bool:
        """Whether no row is held out, so that the held-out residual is a cross-validated one."""
        return not len(self.split.held_out.rows)

    @property
    def k(self) -> int:
        """The number of components that the scores and the learning curve are for."""
        return (
            self.verdict.certified
            or self.verdict.estimated
            or min(len(self.table), max(self.study.spectrum.rank, 1))
        )

    @cached_property
    def fit_key(self) -> Hashable:
        """Equal for analyses whose verdicts rest on one fit and the same held-out rows, however chosen."""
        parts, study = (self.split.train, self.split.held_out), self.study
        return (
            study.kernel,
            study.centered,
            *(hash(x.tobytes()) for part in parts for x in (part.points, part.units)),
        )

    def stability(self, progress: Progress = silent) -> pd.DataFrame:
        """For each k: `angle`, `stable` and `near_tie`. `progress` hears of the work."""
        return diagnostics.subspace_stability(self.study, progress=progress)

    def learning_curve(self, progress: Progress = silent) -> pd.DataFrame:
        """For each m: the training and held-out residuals of `k` components. `progress` hears of it."""
        if not self.is_explored:
            return diagnostics.learning_curve(self.study, self.k, progress=progress)
        study, groups = self.study, self.study.groups
        out = row_folds(len(study.sample), FOLDS, groups, study.seed, ordered=self.split.ordered) == 0
        own, others = (None, None) if groups is None else (groups[~out], groups[out])
        how: dict[str, Any] = {"n_components": self.k, "centered": study.centered, "seed": study.seed}
        inner = analyze(
            study.kernel, study.sample[~out], study.sample[out], groups=own, held_out_groups=others, **how
        )
        return diagnostics.learning_curve(inner, len(inner.table), progress=progress)

    def bandwidth_scan(self, progress: Progress = silent) -> pd.DataFrame | None:
        """Eigenvalues and regime from 1/32 to 16 times the median bandwidth, or None. Tells `progress`."""
        if self.median is None:
            return None
        return diagnostics.bandwidth_scan(
            lambda h: self.choices.kernel_at(1 / (2 * h**2), len(self.split.features)),
            self.study.sample,
            (self.median * 2**_SCAN_OCTAVES).tolist(),
            centered=self.choices.centered,
            seed=self.choices.seed,
            progress=progress,
        )

    def scores(self, progress: Progress = silent) -> pd.DataFrame:
        """A row for each row used: its `row` number in its file, its `set`, its `residual` after `k`
        components, and `score_1`, `score_2`, …. Training rows come first, in the file's order. The scores
        on an axis that rounding hides are NaN. `progress` hears of the work.
        """
        spectrum, train, fresh = self.study.spectrum, self.split.train, self.split.held_out
        _, signs = oriented_scores(spectrum, train.points, progress)
        points = np.vstack([train.points, fresh.points])
        scores, residuals = np.empty((len(points), len(signs))), np.empty(len(points))
        for block, part, remainder in spectrum.project(points, progress=progress):
            scores[block] = part * signs
            residuals[block] = remainder + np.square(part[:, self.k :]).sum(axis=1)
        scores[:, ROUNDING_MARGIN * spectrum.eigenvalue.rounding > spectrum.eigenvalues] = np.nan
        about = {
            "row": np.concatenate([train.rows, fresh.rows]),
            "set": ["training"] * len(train.rows) + ["held out"] * len(fresh.rows),
            "residual": residuals,
        }
        return pd.DataFrame(about | {f"score_{k}": column for k, column in enumerate(scores.T, start=1)})

    def column(self, name: str) -> pd.Series:
        """The user's column of that `name`, lined up with the rows of `scores`. A second file may lack it."""
        return self.split.column(name)


def analyze_table(
    data: Table,
    choices: Choices | None = None,
    *,
    held_out: Table | None = None,
    groups: str | ArrayLike | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Fit kernel PCA to some rows of `data`, and judge it on the others, or on the table `held_out`.

    `choices` says how. `groups` is the column of groups, or a label for each row. `progress` hears of the
    work.

    Examples:
        >>> from kpca_lab.reading import example_table
        >>> analyze_table(example_table("rings")).verdict.certified
        5
    """
    data, choices = prepared(data, choices, groups)
    split = split_table(data, choices, held_out)
    standing, study = standing_of(split, choices), _study(split, choices, progress)
    table = study.table
    if study.premises.bounded:
        table = table.join(study.guarantees(len(table), progress=progress))
    verdict = diagnostics.fewest_components(study, choices.keep, progress=progress)
    if standing.limit:
        verdict = replace(verdict, bound=None, certified=None)
    return _analysis(split, choices, study, table, verdict, standing)


def explore_table(data: Table, choices: Choices, progress: Progress = silent) -> Analysis:
    """Fit all the rows that `data` is within, and estimate the residual on new ones by cross-validation."""
    data, choices = prepared(data, choices)
    split = training_split(data, choices)
    study, groups = _study(split, choices, progress), split.train.groups
    folds = cross_validated(
        study.kernel,
        study.sample,
        len(study.table),
        centered=choices.centered,
        groups=numbered_groups("groups", groups, len(study.sample)),
        ordered=split.ordered,
        seed=choices.seed,
        progress=progress,
    )
    table = study.table[["gram_eigenvalue", "train_residual"]].assign(held_out_residual=folds["left_out"])
    verdict = estimated_verdict(study, choices.keep, folds["left_out"].fillna(folds["at_most"]).to_numpy())
    return _analysis(split, choices, study, table, verdict, Standing(doubts=order_doubts(split, choices)))


def _study(split: Split, choices: Choices, progress: Progress) -> Study:
    sample, judged = split.train.points, len(split.held_out.rows) > 0
    b = choices.b_for(sample)
    require_suited(choices.kernel, sample)
    return analyze(
        choices.kernel_at(b, sample.shape[1]),
        sample,
        split.held_out.points,
        delta=choices.delta,
        n_components=choices.components,
        centered=choices.centered,
        seed=choices.seed,
        kernel_from_sample=choices.standardize or choices.b != b or choices.retuned,
        residuals=judged,
        settle_for=None if choices.split == AS_RECORDED else SETTLE_FOR,
        groups=split.together(_RUNS),
        held_out_groups=split.held_out.groups if judged else None,
        progress=progress,
    )


def _analysis(
    split: Split, choices: Choices, study: Study, table: pd.DataFrame, verdict: Verdict, standing: Standing
) -> Analysis:
    kernel, sample, seed = study.kernel, study.sample, choices.seed
    b = median = regime = None
    if "b" in KERNELS[choices.kernel].uses:
        b, median = choices.b_for(sample), typical_distance(sample, seed)
        regime = diagnostics.kernel_regime(kernel, sample, seed=seed)
    share = diagnostics.mean_share(kernel, sample, seed=seed)
    validity: dict[str, str] = dict(study.validity(held_out_reused=standing.status(choices) != "valid"))
    warnings = (*standing.doubts, *kernel_cautions(choices, share, regime), *standing.warnings)
    told = (note for each in split.tables for note in each.notes)
    own = (note for note in study.notes if len(split.held_out.rows) or note.kind not in _OF_BOUNDS)
    notes = (*told, *split.notes, *standing.notes, *(n for n in own if split.group or n.kind != "grouped"))
    found = study, table, validity, verdict, share, regime
    return Analysis(split.train.table, choices, split, b, median, *found, warnings, notes, standing)
