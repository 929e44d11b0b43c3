"""The analysis of a table: the study and the verdict at once, and each further question when it is asked."""

from collections.abc import Callable, Hashable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import Kernel, MatrixKernel, Study, analyze, diagnostics, estimate_tail
from kpca_core.common import (
    Matrix,
    Note,
    Progress,
    Vector,
    notebook_html,
    numbered_groups,
    shuffled_groups,
    silent,
)
from kpca_core.common.arrays import ROUNDING_MARGIN
from kpca_core.diagnostics import Verdict
from kpca_core.diagnostics.bandwidth import Regime
from kpca_core.diagnostics.folds import FOLDS as TAIL_FOLDS
from kpca_core.diagnostics.folds import SETTLE_FOR, cross_validated, row_residuals
from kpca_core.diagnostics.noise import kept_share
from kpca_core.diagnostics.tail import ESTIMATE, tail_table
from kpca_core.diagnostics.verdict import estimated_verdict
from kpca_core.forecast import Forecast
from kpca_core.kernels import KERNELS
from kpca_core.solvers.iterative import sharing_gram
from kpca_core.solvers.spectrum import column_signs, scores_and_residuals
from kpca_lab.analysis.assumptions import Assumptions, Status, check_assumptions, kernel_cautions
from kpca_lab.analysis.choices import FOLDS, Choices, typical_distance
from kpca_lab.analysis.dependence import prepared
from kpca_lab.analysis.matrix import matrix_kernel, matrix_limits
from kpca_lab.analysis.noise import AboveNoise, parallel_analysis
from kpca_lab.analysis.split import RUNS, Split, split_table, training_split
from kpca_lab.analysis.words import answer_words
from kpca_lab.reading import Data
from kpca_lab.reading.table import Table

_MOST_BOUNDED = 300  # components, past which the split bound would take minutes
_OF_BOUNDS = ("centered", "unbounded", "grouped", "kernel_from_sample")  # kinds of note
_NOT_POSITIVE = Note(
    "not_positive", "An eigenvalue that is left unknown is negative, or too small to resolve."
)
T = TypeVar("T")
_STRETCHES = 6  # of rows in order, for an interval
_PREVIEWS = (400, 4000)  # rows
_SCAN_OCTAVES = np.arange(-5, 4.5, 0.5)


def _kept(method: Callable[["Analysis", Progress], T]) -> Callable[..., T]:
    """A costly part of an analysis is computed once. Each caller gets a copy of its own."""

    @wraps(method)
    def once(self: "Analysis", progress: Progress = silent) -> T:
        if method.__name__ not in self._parts:
            self._parts[method.__name__] = method(self, progress)
        return cast(T, copy(self._parts[method.__name__]))

    return once


@dataclass(frozen=True, eq=False)
class Analysis:
    """Kernel PCA of the table `data`, under its `choices` and `split`: the core's `study`, and its `verdict`.

    `table` is the study's with the guarantees beside it, and `validity` marks each bound in it. `b` is the
    one used, `median` the training rows' median distance, and `regime` says if the kernel is uselessly narrow
    or wide; all are None for a kernel without a bandwidth. `mean_share` is what the mean alone keeps.
    `warnings` put the verdict in doubt, and `notes` only inform. Both may quote the user's text.
    `assumptions` says which of those behind a guarantee hold.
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
    assumptions: Assumptions = field(default_factory=Assumptions, repr=False)
    _parts: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def status(self) -> Status:
        """Whether a confidence is "valid" or "indicative"; or there is an "estimate", or one "cannot say"."""
        return self.assumptions.status(self.choices)

    @property
    def is_indefinite(self) -> bool:
        """Whether the table is a matrix that is not semi-definite, which has eigenvalues and scores alone."""
        return self.status == "cannot say"

    @property
    def is_explored(self) -> bool:
        """Whether no row is held out, so that the held-out residual is a cross-validated one."""
        return not len(self.split.held_out.rows)

    @property
    def k(self) -> int:
        """The number of components that the scores' residuals are for."""
        return self.verdict.certified or self.verdict.estimated or self.last_k

    @property
    def last_k(self) -> int:
        """The most components that the fit has."""
        return min(len(self.table), max(self.study.spectrum.rank, 1))

    @cached_property
    def fit_key(self) -> Hashable:
        """Equal for analyses whose verdicts rest on one fit and the same held-out rows, however chosen."""
        parts, study = (self.split.train, self.split.held_out), self.study
        return (
            self.choices.matrix or study.kernel,
            study.centered,
            *(hash(x.tobytes()) for part in parts for x in (part.points, part.units)),
        )

    def _repr_html_(self) -> str:
        return notebook_html(self.table, *answer_words(self), *self.warnings)

    @_kept
    def tail(self, progress: Progress = silent) -> pd.DataFrame:
        """`estimate_tail`'s table, from the training rows alone."""
        if self.is_indefinite:
            return self.table.reindex(columns=["gram_eigenvalue", "train_residual", *ESTIMATE])
        return tail_table(self.study.spectrum, self._folds(progress)[0])

    @_kept
    def _folds(self, progress: Progress = silent) -> tuple[pd.DataFrame, pd.DataFrame]:
        return _cross_validated(self.split, self.study, progress)

    @_kept
    def _centred(self, progress: Progress = silent) -> "Analysis":
        """For an uncentred analysis, one with the centred fit in the place of its own."""
        study = _study(self.study.kernel, self.split, replace(self.choices, centered=True), progress)
        return replace(self, study=study, _parts={})

    @_kept
    def above_noise(self, progress: Progress = silent) -> AboveNoise | None:
        """The components that stand out from noise in a centred fit; or None for a matrix or one column."""
        split, choices = self.split, self.choices
        if choices.matrix or len(set(split.sources)) < 2:
            return None
        found = parallel_analysis(split, choices, len(self.table), progress)
        if not found.count:
            return found
        own = self if choices.centered else self._centred(progress)
        if self.is_explored:
            rows = own._folds(progress)[1]
            units = pd.factorize(split.train.units[rows.index])[0]
        else:
            rows = row_residuals(*scores_and_residuals(own.study.spectrum, own.study.held_out, progress))
            units = split.held_out.units
        if split.order:  # Only long stretches are nearly independent.
            units = units * _STRETCHES // (units.max() + 1)
        lengths, left = rows.reindex(columns=[0, found.count]).to_numpy().T
        share, low, high = kept_share(lengths, left, units, choices.delta)
        spans = own.stability(progress)[: found.count]
        stable = None if spans["angle"].hasnans else int(max(spans.index[spans["stable"]], default=0))
        spread = float(lengths.mean() / own.study.spectrum.total)
        return replace(found, share=share, low=low, high=high, stable=stable, spread=spread)

    @_kept
    def loadings(self, progress: Progress = silent) -> pd.DataFrame:
        """Each feature's correlation with the centred training scores, on up to three that stand out."""
        if not ((found := self.above_noise(progress)) and found.count):
            return pd.DataFrame()
        own = self if self.choices.centered else self._centred(progress)
        scores = own._training_scores(progress)[0][:, : min(found.count, 3)]
        left, right = (each - each.mean(axis=0) for each in (self.split.train.points, scores))
        sizes = np.outer(*(np.linalg.norm(each, axis=0) for each in (left, right)))
        values = left.T @ right / np.where(sizes > 0, sizes, np.inf)
        return pd.DataFrame(values, self.split.features, range(1, scores.shape[1] + 1))

    @_kept
    def forecast(self, progress: Progress = silent) -> Forecast:
        """What the training rows foretell of more. Its `at(rows)` is the table of `forecast_spectrum`."""
        progress("Forecasting", 0)
        study = self.study
        found = Forecast.of(study.spectrum, study.sample, study.groups, study.seed)
        found = replace(found, parts=()) if self.is_indefinite else found
        _ = found.backtest, found.excess  # Once, and not for each caller's copy.
        return found

    @_kept
    def _training_scores(self, progress: Progress = silent) -> tuple[Matrix, Vector, Vector]:
        """With each row's residual beyond them all, and the signs that the solver's axes were given."""
        scores, rest = scores_and_residuals(self.study.spectrum, self.study.sample, progress)
        signs = column_signs(scores, self.study.sample)
        return scores * signs, rest, signs

    @_kept
    def nested_spectra(self, progress: Progress = silent) -> pd.DataFrame:
        """μₖ of an eighth, a quarter, a half and all of the training rows."""
        study = self.study
        return diagnostics.nested_spectra(
            study.spectrum, study.sample, study.groups, seed=study.seed, progress=progress
        )

    @_kept
    def stability(self, progress: Progress = silent) -> pd.DataFrame:
        """For each k: `angle`, `stable` and `near_tie`."""
        return diagnostics.subspace_stability(self.study, progress=progress)

    @_kept
    def learning_k(self, progress: Progress = silent) -> int:
        """`k`, or the most before it whose residual can be forecast. It is at most half the rows."""
        forecast = self.forecast(progress)
        k = min(self.k, max(forecast.m // 2, 1))
        return int(max(forecast.residual(self.tail(progress), forecast.m).loc[:k].dropna().index, default=k))

    @_kept
    def learning_curve(self, progress: Progress = silent) -> pd.DataFrame:
        """For each m: the training and held-out residuals of `learning_k` components."""
        k = self.learning_k(progress)
        if self.is_indefinite:
            return pd.DataFrame(
                np.nan, pd.Index([len(self.study.sample)], name="m"), ["train_residual", "held_out_residual"]
            )
        if not self.is_explored:
            return diagnostics.learning_curve(self.study, k, progress=progress)
        study, groups = self.study, self.study.groups
        out = self.split.folds(FOLDS, study.seed) == 0
        own, others = (None, None) if groups is None else (groups[~out], groups[out])
        how: dict[str, Any] = {"n_components": k, "centered": study.centered, "seed": study.seed}
        how["progress"] = progress
        inner = analyze(
            study.kernel, study.sample[~out], study.sample[out], groups=own, held_out_groups=others, **how
        )
        return diagnostics.learning_curve(inner, len(inner.table), progress=progress)

    @_kept
    def bandwidth_scan(self, progress: Progress = silent) -> pd.DataFrame | None:
        """Eigenvalues and regime from 1/32 to 16 times the median bandwidth, or None."""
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

    @_kept
    def scores(self, progress: Progress = silent) -> pd.DataFrame:
        """A row for each row used: its `row` number in its file, its `set`, its `residual` after `k`
        components, and `score_1`, `score_2`, …. Training rows come first, in the file's order. The scores
        on an axis that rounding hides are NaN.
        """
        spectrum, train, fresh = self.study.spectrum, self.split.train, self.split.held_out
        scores, residuals, signs = self._training_scores(progress)
        if not self.is_explored:
            more, rest = scores_and_residuals(spectrum, fresh.points, progress)
            scores, residuals = np.vstack([scores, more * signs]), np.append(residuals, rest)
        scores, residuals = scores.copy(), residuals + np.square(scores[:, self.k :]).sum(axis=1)
        scores[:, ROUNDING_MARGIN * spectrum.eigenvalue.rounding > spectrum.eigenvalues] = np.nan
        about = {
            "row": np.concatenate([train.rows, fresh.rows]),
            "set": ["training"] * len(train.rows) + ["held out"] * len(fresh.rows),
            "residual": residuals + (np.nan if self.is_indefinite else 0),
        }
        return pd.DataFrame(about | {f"score_{k}": column for k, column in enumerate(scores.T, start=1)})

    def column(self, name: str) -> pd.Series:
        """The user's column of that `name`, lined up with the rows of `scores`. A second file may lack it."""
        return self.split.column(name)


def analyze_table(
    data: Data,
    choices: Choices | None = None,
    *,
    held_out: Data | None = None,
    groups: str | ArrayLike | None = None,
    progress: Progress = silent,
) -> Analysis:
    """Fit kernel PCA to some rows of `data`, and judge it on the others, or on the table `held_out`.

    `choices` says how. `groups` is the column of groups, or a label for each row.

    Examples:
        >>> from kpca_lab.reading import example_table
        >>> analyze_table(example_table("wine")).above_noise().count
        3
    """
    data, choices = prepared(data, choices, groups)
    split = split_table(data, choices, held_out)
    assumptions, kernel = check_assumptions(split, choices), _kernel(split, choices)
    assumptions = replace(assumptions, limits=(*matrix_limits(kernel, choices), *assumptions.limits))
    if assumptions.status(choices) == "cannot say":
        return explore_table(data, choices, progress)
    study = _study(kernel, split, choices, progress)
    table = study.table
    if study.premises.bounded:
        table = table.join(study.guarantees(min(len(table), _MOST_BOUNDED), progress=progress))
    verdict = diagnostics.fewest_components(study, choices.keep, progress=progress)
    if assumptions.limit:
        verdict = replace(verdict, bound=None, certified=None)
    return _analysis(split, choices, study, table, verdict, assumptions)


def explore_table(data: Data, choices: Choices | None = None, progress: Progress = silent) -> Analysis:
    """Fit all the rows of `data` under the `choices`, and cross-validate."""
    data, choices = prepared(data, choices)
    split = training_split(data, choices)
    kernel, assumptions = _kernel(split, choices), check_assumptions(split, choices)
    if isinstance(kernel, MatrixKernel) and kernel.negative_share:
        split = training_split(replace(data, within=None), choices)
        study = _study(kernel, split, choices, progress)
        table = study.table[["gram_eigenvalue"]].assign(train_residual=np.nan, held_out_residual=np.nan)
        verdict = estimated_verdict(study, choices.keep, table["held_out_residual"].to_numpy())
        assumptions = Assumptions(matrix_limits(kernel, choices))
        return _analysis(split, choices, study, table, verdict, assumptions)
    with sharing_gram():
        study = _study(kernel, split, choices, progress)
        folds, rows = _cross_validated(split, study, progress)
    table = study.table[["gram_eigenvalue", "train_residual"]].assign(held_out_residual=folds["left_out"])
    verdict = estimated_verdict(study, choices.keep, folds["left_out"].fillna(folds["at_most"]).to_numpy())
    parts = {"_folds": (folds, rows)}
    return replace(_analysis(split, choices, study, table, verdict, assumptions), _parts=parts)


def previews(
    data: Table, choices: Choices, held_out: Table | None = None, progress: Progress = silent
) -> Iterator[tuple[int, pd.DataFrame]]:
    """For a large table, while its analysis is awaited: growing counts of training rows, and their tails.

    Unless `data` is within its training rows already, those that `analyze_table` would hold out are avoided.
    """
    data, choices = prepared(data, choices)
    if choices.matrix or len(data.frame) < 6 * _PREVIEWS[0]:
        return
    split = split_table(data, choices, data if data.within is not None else held_out)
    train = split.train
    whole = train.units if (together := split.together(RUNS)) is None else pd.factorize(together)[0]
    order = np.argsort(
        -whole if split.order == "order" else shuffled_groups(whole, choices.seed), kind="stable"
    )
    for size in (size for size in _PREVIEWS if 3 * size <= len(order)):
        some = train.only(np.sort(order[:size]))
        how: dict[str, Any] = {
            "centered": choices.centered,
            "groups": some.groups,
            "ordered": bool(split.order),
        }
        how |= {"n_components": min(choices.components, size // 2), "seed": choices.seed}
        yield size, estimate_tail(choices.kernel_for(some.points), some.points, progress=progress, **how)


def _cross_validated(split: Split, study: Study, progress: Progress) -> tuple[pd.DataFrame, pd.DataFrame]:
    groups = numbered_groups("groups", split.train.groups, len(study.sample))
    fold_of = split.folds(TAIL_FOLDS, study.seed)
    return cross_validated(
        study.spectrum, study.sample, groups=groups, fold_of=fold_of, seed=study.seed, progress=progress
    )


def _kernel(split: Split, choices: Choices) -> Kernel:
    return (
        matrix_kernel(split.train.table, choices)
        if choices.matrix
        else choices.kernel_for(split.train.points)
    )


def _study(kernel: Kernel, split: Split, choices: Choices, progress: Progress) -> Study:
    judged, is_median = (
        len(split.held_out.rows) > 0,
        choices.b is None and "b" in KERNELS[choices.kernel].uses,
    )
    is_grouped = split.train.groups is not None or split.held_out.groups is not None
    return analyze(
        kernel,
        split.train.points,
        split.held_out.points,
        delta=choices.delta,
        n_components=choices.components,
        centered=choices.centered,
        seed=choices.seed,
        kernel_from_sample=choices.retuned or (not choices.matrix and (choices.standardize or is_median)),
        residuals=judged,
        settle_for=SETTLE_FOR,
        groups=split.together(RUNS),
        # Whether the two sides share a group is for `check_assumptions` to say.
        held_out_groups=-1 - split.held_out.units if judged and is_grouped else None,
        progress=progress,
    )


def _analysis(
    split: Split,
    choices: Choices,
    study: Study,
    table: pd.DataFrame,
    verdict: Verdict,
    assumptions: Assumptions,
) -> Analysis:
    kernel, sample, seed = study.kernel, study.sample, choices.seed
    b = median = regime = None
    if "b" in KERNELS[choices.kernel].uses and not choices.matrix:
        b, median = choices.b_for(sample), typical_distance(sample, seed)
        regime = diagnostics.kernel_regime(kernel, sample, seed=seed)
    share = diagnostics.mean_share(kernel, sample, seed=seed)
    validity: dict[str, str] = dict(study.validity(held_out_reused=assumptions.status(choices) != "valid"))
    warnings = (*assumptions.doubts, *kernel_cautions(choices, share, regime), *assumptions.warnings)
    own = [note for note in study.notes if len(split.held_out.rows) or note.kind not in _OF_BOUNDS]
    if assumptions.status(choices) == "cannot say":  # The study saw only its positive part.
        own = [_NOT_POSITIVE if note.kind == "unknown" else note for note in own]
    own = [note for note in own if split.group or note.kind != "grouped"]
    notes = (*split.reading_notes, *split.notes, *assumptions.notes, *own)
    found = study, table, validity, verdict, share, regime
    return Analysis(split.train.table, choices, split, b, median, *found, warnings, notes, assumptions)
