"""What all comparisons of a kernel method with its linear one have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from kpca_core import Kernel
from kpca_core.canonical.views import Projection
from kpca_core.common import (
    Indices,
    InputError,
    Matrix,
    Note,
    Progress,
    Vector,
    during,
    notebook_html,
    one_of_each,
)
from kpca_core.diagnostics.folds import ENOUGH
from kpca_core.estimators.canonical import CanonicalEstimator
from kpca_lab.analysis.assumptions import RETUNED, Assumptions, Status, check_assumptions
from kpca_lab.analysis.choices import FOLDS, Choices
from kpca_lab.analysis.split import Mask, Split, split_table
from kpca_lab.reading import Data, Table
from kpca_lab.text import decimal, signed


@dataclass(frozen=True, eq=False)
class Variates:
    """The columns `name`_1, `name`_2, …: a `projection` of the features from the place `start` on.

    With `weights`, variates·weights + `constants` is a prediction, or else a score for each of the `classes`.
    """

    name: str
    projection: Projection
    start: int = 0
    weights: Matrix | None = None
    constants: Vector | None = None
    classes: tuple[str, ...] = ()

    def of(self, points: Matrix) -> dict[str, object]:
        """The columns for these scaled `points`."""
        own = points[:, self.start : self.start + len(self.projection.origin)]
        if len(own):
            self.projection.kernel.check_domain("a row", own)
        return self.columns(self.projection(own))

    def columns(self, variates: Matrix) -> dict[str, object]:
        """The columns for rows whose `variates` are known."""
        own = numbered(self.name, variates)
        if self.weights is None or self.constants is None:
            return own
        scores = variates @ self.weights + self.constants
        if self.classes:
            return {f"{self.name}_class": np.array(self.classes, dtype=object)[scores.argmax(axis=1)]} | own
        return {f"{self.name}_prediction": scores[:, 0]} | own


def numbered(prefix: str, variates: Matrix) -> dict[str, object]:
    """Columns named `prefix`_1, `prefix`_2, …."""
    return {f"{prefix}_{k}": column for k, column in enumerate(variates.T, start=1)}


KINDS = ("kernel", "linear")
CONFIDENCE = 0.95
PERMUTATIONS = 999
LEAST_HELD_OUT = 3


@dataclass(frozen=True)
class Finding:
    """The answer to a method's question, and what backs it. `positive` is whether the answer is yes.

    `claim` is the heading without a “Yes”, for a reader who has not been put the question.
    """

    heading: str
    detail: str
    positive: bool
    claim: str = ""


@dataclass(frozen=True, eq=False)
class Comparison(ABC):
    """Both methods, fitted under `choices` to the training rows of a `split` of the table `data`.

    `models` and the like are by "kernel" and "linear". Arrays and frames with a row for each row of the data
    have the training rows first. Its words may quote the user's text.
    """

    names: ClassVar[Mapping[str, str]]  # of the two methods
    measure: ClassVar[str]  # what `table` scores them by

    data: Table
    choices: Choices
    split: Split = field(repr=False)
    models: Mapping[str, CanonicalEstimator] = field(repr=False)

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame:
        """By `method`: the `training` and `held_out` scores, and what says how sure the second is."""

    @abstractmethod
    def _finding(self) -> Finding:
        """The answer, where the split allows a confidence."""

    @property
    def finding(self) -> Finding:
        """The answer to the method's question. Where the split allows no confidence, it is never a yes."""
        if not self.assumptions.limit:
            return self._finding()
        found = (
            f"{self.scores_words(self.table['held_out'])} on {len(self.split.held_out.rows):,} held-out rows"
        )
        return Finding(f"Estimate only: {found}", self.assumptions.limit, False)

    def verdict(self) -> tuple[str, str]:
        """The `finding` in words: the answer, and what backs it."""
        return f"{self.finding.heading}{self.caveat}.", self.finding.detail

    def _repr_html_(self) -> str:
        return notebook_html(self.table, *self.verdict(), *self.warnings)

    @property
    def _linear_lead(self) -> str:
        """How a finding starts if the linear method does as well. Only a tuned kernel is advised against."""
        name = self.names["linear"]
        return f"Use {name}, with no kernel" if self.choices.cv else f"{name} manages with no kernel"

    @property
    def _untuned(self) -> str:
        words = f" {self.names['kernel']} was not tuned, and may do better with cross-validation (--cv)."
        return "" if self.choices.cv else words

    def scores_words(self, scores: pd.Series) -> str:
        """Both methods' `scores`, the better first, and the linear method's if they tie."""
        (best, first), (other, second) = scores[::-1].sort_values(ascending=False, kind="stable").items()
        return f"{best}'s {self.noun} is {self.written(first)}, and {other}'s {self.written(second)}"

    @property
    def noun(self) -> str:
        """The `measure` within a sentence."""
        return self.measure if len(self.measure) < 3 else self.measure.lower()

    def written(self, score: float) -> str:
        """A `score` as a sentence has it."""
        return signed(score)

    @property
    def outputs(self) -> list[Variates]:
        """What the fits give a row that has no target."""
        return [Variates(self.names[kind].lower(), self.models[kind].projection_) for kind in KINDS]

    def predictions(self, points: Matrix) -> dict[str, object]:
        """The columns of `scores` that need no target, for other scaled `points`."""
        return {name: column for output in self.outputs for name, column in output.of(points).items()}

    def _columns(self, variates: Iterable[Matrix]) -> dict[str, object]:
        """The same columns, from each output's known `variates`."""
        pairs = zip(self.outputs, variates, strict=True)
        return {name: column for output, own in pairs for name, column in output.columns(own).items()}

    @property
    @abstractmethod
    def question(self) -> dict[str, object]:
        """What was asked, beyond `choices`: the keyword arguments of the function that made this."""

    def more_tables(self) -> dict[str, pd.DataFrame]:
        """The method's own tables, by the stem of their file. Their indexes mean nothing."""
        return {}

    @abstractmethod
    def _row_results(self) -> dict[str, object]: ...

    @property
    def target(self) -> str | None:
        """The column that the fit is judged against, if there is one."""
        return None

    @property
    def sets(self) -> dict[str, slice]:
        """The features that each of the fit's kernels takes. Only several sets have names."""
        return {"": slice(None)}

    @property
    def kernels(self) -> list[Kernel]:
        """The fitted kernel of each of the `sets`."""
        return [self.models["kernel"].kernel_]

    @property
    def ranges(self) -> pd.DataFrame:
        """By method: `lower` and `upper`, which say how sure the held-out score is."""
        return self.table[["lower", "upper"]]

    @property
    def yardstick(self) -> tuple[str, float] | None:
        """What a fit must beat, and the score of that."""
        return None

    @property
    def is_held_out(self) -> Mask:
        """For each row, whether the fit never saw it."""
        return np.repeat([False, True], [len(self.split.train.rows), len(self.split.held_out.rows)])

    @cached_property
    def assumptions(self) -> Assumptions:
        """The judgement of the split."""
        return check_assumptions(self.split, self.choices, self.target)

    @property
    def status(self) -> Status:
        """Whether a confidence is "valid" or "indicative", or there is only an "estimate"."""
        return self.assumptions.status(self.choices)

    @property
    def caveat(self) -> str:
        """What follows a heading about these figures; or ''."""
        return " (indicative only)" if self.status == "indicative" else ""

    @cached_property
    def fit_key(self) -> Hashable:
        """Equal for comparisons that come to the same numbers, whatever settings led there."""
        numbers = *self.table.to_numpy().ravel(), *self.scores().select_dtypes("number").abs().mean()
        return tuple(f"{number:.9g}" for number in numbers)

    @property
    def tested(self) -> Indices:
        """The places, among the held-out rows, of an independent sample: all, or one row of each group."""
        return one_of_each(self.split.held_out.units, self.choices.seed)

    def _by_method(self, rows: Sequence[Mapping[str, float]], *sure: str) -> pd.DataFrame:
        """A `table` from both methods' rows, the kernel's first. The `sure` columns claim confidence."""
        table = pd.DataFrame(rows, index=pd.Index([self.names[kind] for kind in KINDS], name="method"))
        return table.assign(**dict.fromkeys(sure if self.assumptions.limit else (), np.nan))

    @property
    def cv_multiple(self) -> float:
        """By how much cross-validation widened the kernel."""
        search = self.models["kernel"].cv_results_
        return 1.0 if search is None else float(search["bandwidth"].iloc[0])

    def scores(self) -> pd.DataFrame:
        """A row for each row used: its `row` number in its file, its `set`, and both methods' results."""
        rows = np.concatenate([self.split.train.rows, self.split.held_out.rows])
        sets = np.where(self.is_held_out, "held out", "training")
        return pd.DataFrame({"row": rows, "set": sets} | self._row_results())

    def column(self, name: str) -> pd.Series:
        """The user's column of that `name`, lined up with the rows of `scores`."""
        return self.split.column(name)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What puts the held-out figures in doubt."""
        retuned = [RETUNED] if self.choices.retuned else []
        return (*retuned, *self.assumptions.doubts, *self.assumptions.warnings)

    @property
    def notes(self) -> tuple[str, ...]:
        """How the fit was made, and what else only informs."""
        model, split = self.models["kernel"], self.split
        widths = " and ".join(f"{k.bandwidth:.3g}" for k in self.kernels if math.isfinite(k.bandwidth))
        settings = f"{f'h = {widths} and ' if widths else ''}the ridge {decimal(model.reg_)}"
        fit = f"Fitted on {len(split.train.rows):,} rows and judged on {len(split.held_out.rows):,} others"
        notes = [Note("fit", f"{fit}, with {settings}.")]
        if model.cv_results_ is not None:
            words = f"{FOLDS}-fold cross-validation on the training rows chose these"
            notes.append(Note("cv", f"{words} from {len(model.cv_results_)} candidates."))
        if model.error_ > 0.7 and model.reg_ > 0 and len(split.train.rows) > len(model.projection_.anchors):
            words = (
                f"The kernel method is reduced to {len(model.projection_.anchors):,} landmarks, too few "
                "to vouch"
            )
            notes.append(
                Note(
                    "reduced",
                    f"{words} that the full one would agree. The scores are those of the reduced fit.",
                )
            )
        if self.models["linear"].reg_:
            words = (
                f"{self.names['linear']} needed a ridge, {self.models['linear'].reg_:g}, because a direction"
            )
            notes.append(Note("linear_ridge", f"{words} separates the training rows without any spread."))
        return (*notes, *split.notes, *self.assumptions.notes)


def split_for(
    table: Table,
    choices: Choices,
    held_out: Data | None,
    features: Sequence[str],
    target: str | None = None,
) -> Split:
    """The rows that have these features and the target, split as the analysis of components splits them."""
    split = split_table(table, choices, held_out, features=list(features), target=target)
    if (count := len(split.held_out.rows)) < LEAST_HELD_OUT:
        raise InputError(
            "few_rows",
            f"only {count} row{' is' if count == 1 else 's are'} held out, and at least {LEAST_HELD_OUT} are "
            "needed to judge a fit: hold out a larger share, or bring more rows",
        )
    return split


def all_points(split: Split) -> Matrix:
    """The training points, and then the held-out ones."""
    return np.vstack([split.train.points, split.held_out.points])


def fit_arguments(split: Split, progress: Progress) -> dict[str, Any]:
    """The keywords of an estimator's `fit`, by which its folds keep groups, or runs of rows, whole."""
    return {"groups": split.together(FOLDS), "progress": progress}


C = TypeVar("C", bound=Comparison)


def fold_results(
    run: Callable[[Table, Table, Progress], C], split: Split, seed: int, progress: Progress
) -> list[C]:
    """What `run` makes of each fold of the split's training rows, given the others, that one and a progress.

    A fold that cannot be judged is passed over, unless none can.
    """
    part, results, refusals = split.train, list[C](), []
    count = int(np.clip(len(part.rows) // LEAST_HELD_OUT, 2, FOLDS))
    folds = split.folds(count, seed)
    every = np.arange(1, len(part.table.frame) + 1)
    for fold in range(folds.max() + 1):
        report = during(progress, "Cross-validating", fold / count)
        masks = (np.isin(every, part.rows[side]) for side in (folds != fold, folds == fold))
        try:
            others, left_out = (replace(part.table, within=mask) for mask in masks)
            results.append(run(others, left_out, report))
        except ValueError as error:
            refusals.append(error)
        if sum(result.split.held_out.count for result in results) >= ENOUGH:
            break
    if not results:
        raise refusals[0]
    return results


def pooled(folds: Sequence[Comparison]) -> pd.DataFrame:
    """By method: the folds' mean `training` and `held_out` scores, and the second's `lower` and `upper`."""
    weights = [len(fold.split.held_out.rows) for fold in folds]
    scores = {name: np.array([fold.table[name] for fold in folds]) for name in ("training", "held_out")}
    means = {name: np.average(each, axis=0, weights=weights) for name, each in scores.items()}
    ends = {"lower": scores["held_out"].min(axis=0), "upper": scores["held_out"].max(axis=0)}
    return pd.DataFrame(means | ends, index=folds[0].table.index)
