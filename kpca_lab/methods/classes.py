"""Can it separate my classes? KFDA beside linear discriminant analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binomtest, random_table

from kpca_core import LinearKernel
from kpca_core.canonical.methods import Discriminant, NoSpreadError
from kpca_core.canonical.permutation import PermutationTest
from kpca_core.common import (
    ArgumentError,
    Indices,
    InputError,
    Matrix,
    Note,
    Progress,
    Vector,
    blocks,
    checks,
    group_means,
    silent,
)
from kpca_core.estimators import KernelFDA
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.columns import class_column, name_key, other_features
from kpca_lab.analysis.dependence import prepared
from kpca_lab.analysis.split import Mask, as_second
from kpca_lab.methods.comparison import (
    CONFIDENCE,
    KINDS,
    PERMUTATIONS,
    Comparison,
    Finding,
    Variates,
    all_points,
    fit_arguments,
    split_for,
)
from kpca_lab.methods.labels import numbered_classes, spelled_as, spelling_note, spellings, with_classes
from kpca_lab.reading import Data
from kpca_lab.text import counted, listed, p_words, quoted

LEVEL = 0.05
_MARKER_NOTES = ("class_as_marker", "marker_as_class")
_STREAM = 0xC1A5  # keeps the shuffles apart from every other use of the seed


@dataclass(frozen=True, eq=False)
class Classification(Comparison):
    """A `Comparison` (`data`, `choices`, `split`, `models`) on the column `label`, and the rows' `variates`.

    `classes` are the labels as text: those of the training rows, and then any that are only held out.
    `truth` is each row's place among them. `priors` are the training classes', and None takes their shares.
    `keep_na` and `merge_classes` are `classify`'s.
    """

    names: ClassVar[Mapping[str, str]] = {"kernel": "KFDA", "linear": "LDA"}
    measure: ClassVar[str] = "Accuracy"

    models: Mapping[str, KernelFDA] = field(repr=False)
    label: str
    classes: tuple[str, ...]
    truth: Indices = field(repr=False)
    variates: Mapping[str, Matrix] = field(repr=False)
    priors: Mapping[str, float] | None = None
    keep_na: bool = False
    merge_classes: bool = False

    @property
    def target(self) -> str:
        return self.label

    @property
    def yardstick(self) -> tuple[str, float]:
        return "Commonest class", self.baseline

    @property
    def shares(self) -> Vector:
        """Each training class's share of the training rows."""
        return self.models["kernel"].priors_

    def with_priors(self, priors: Mapping[str, float] | None) -> "Classification":
        """The same fits, deciding by these `priors`. Classes not named share the rest in proportion."""
        if not (priors or self.priors):
            return self
        other = replace(self, priors=priors or None)
        _ = other.all_priors
        return other

    @cached_property
    def all_priors(self) -> Vector:
        """Every training class's prior."""
        known, given = list(self.classes[: len(self.shares)]), np.zeros(len(self.shares))
        keys = list(map(name_key, known))
        for name, prior in (self.priors or {}).items():
            if name_key(name) not in keys:
                raise ArgumentError(
                    "prior", f"there is no class {quoted(name)}. The classes are {listed(known)}", joint=": "
                )
            given[keys.index(name_key(name))] = checks.probability("prior", prior)
        rest, left = np.where(given > 0, 0, self.shares), 1 - float(given.sum())
        if left <= 1e-9 if rest.any() else abs(left) > 1e-6:
            rule = "leave a share for the other classes" if rest.any() else "sum to 1"
            raise InputError("priors", f"the priors must {rule}, but they sum to {given.sum():g}")
        priors: Vector = given + (rest * left / rest.sum() if rest.any() else 0)
        return priors

    @cached_property
    def chosen(self) -> dict[str, Indices]:
        """Each row's predicted place among the `classes`."""
        rules = {kind: self.models[kind].discriminant_ for kind in KINDS}
        return {kind: rule.classify(self.variates[kind], self.all_priors) for kind, rule in rules.items()}

    @property
    def baseline(self) -> float:
        """The held-out accuracy of always naming the training rows' commonest class."""
        return float(np.average(self.truth[self.is_held_out] == self.shares.argmax(), weights=self._weights))

    @cached_property
    def table(self) -> pd.DataFrame:
        """`lower` and `upper` are Clopper and Pearson's 95% interval for the accuracy on new rows.

        `balanced` is the held-out accuracy with the classes weighed alike, and `p_value` its test.
        """
        rows = []
        for kind in KINDS:
            right = self._right(kind)
            lower, upper = binomtest(int(right[self.tested].sum()), len(self.tested)).proportion_ci(
                CONFIDENCE
            )
            training = float(np.mean((self.chosen[kind] == self.truth)[~self.is_held_out]))
            counts = self.confusion(kind).to_numpy()
            rows.append(
                {
                    "training": training,
                    "held_out": np.average(right, weights=self._weights),
                    "lower": lower,
                    "upper": upper,
                }
                | {"balanced": self._alike(right), "p_value": self._p_value(kind, counts)}
            )
        return self._by_method(rows, "lower", "upper", "p_value")

    @cached_property
    def _weights(self) -> Vector:
        """Of the held-out rows, so that every group counts alike, as in the interval and the tests."""
        units = self.split.held_out.units
        return 1 / np.bincount(units)[units]

    def _alike(self, right: Mask) -> float:
        """The accuracy with the classes weighed alike."""
        truth = self.truth[self.is_held_out]
        sizes = np.bincount(truth, self._weights)
        return float(np.mean(np.bincount(truth, self._weights * right)[sizes > 0] / sizes[sizes > 0]))

    def _p_value(self, kind: str, confusion: NDArray[np.integer]) -> float:
        """Groups of one class each are shuffled whole. Of any others, one row stands for each."""
        fresh, seed = self.split.held_out, self.choices.seed
        if fresh.groups is None:
            return _association(confusion, seed)
        truth, units = self.truth[self.is_held_out], fresh.units
        votes, order = (
            np.eye(len(self.classes))[self.chosen[kind][self.is_held_out]],
            np.argsort(units[self.tested]),
        )
        own = truth[self.tested[order]]
        is_pure = np.array_equal(own[units], truth)
        return _group_association(
            own, group_means(votes, units) if is_pure else votes[self.tested[order]], seed
        )

    def confusion(self, kind: str) -> pd.DataFrame:
        """The held-out rows by their true class, down, and the class that this `kind` predicts, across."""
        counts = np.zeros((len(self.classes), len(self.shares)), dtype=np.int64)
        np.add.at(counts, (self.truth[self.is_held_out], self.chosen[kind][self.is_held_out]), 1)
        return pd.DataFrame(counts, index=list(self.classes), columns=list(self.classes[: len(self.shares)]))

    def written(self, score: float) -> str:
        return f"{score:.1%}"

    def _finding(self) -> Finding:
        right, plain = {kind: self._right(kind) for kind in KINDS}, self.with_priors(None)
        rows = dict(zip(KINDS, (row for _, row in self.table.iterrows()), strict=True))
        separates = bool(rows["kernel"]["p_value"] <= LEVEL)
        # The verdict is KFDA's test. LDA's must be ten times surer to lead alone, or two tries would flatter.
        is_linear = rows["linear"]["p_value"] <= (LEVEL if separates else LEVEL / 10)
        is_linear &= self._weights @ plain._right("linear") >= self._weights @ plain._right("kernel") - 1e-9
        lead, other = KINDS[::-1] if is_linear else KINDS
        p = _mcnemar(*(right[kind][self.tested] for kind in KINDS))
        if self.priors:  # Accuracy ignores the prior, so some prior would always put one of them ahead.
            contrast = "The two are compared only at the classes' own shares."
        elif p <= LEVEL:
            better = max(KINDS, key=lambda kind: right[kind][self.tested].sum())
            contrast = f"{self.names[better]} is the better of the two ({p_words(p)})."
        else:
            contrast = f"These rows cannot tell KFDA from LDA ({p_words(p)})."
        own, count = rows[lead], f"gets {right[lead].sum():,} of {len(right[lead]):,} held-out rows right"
        claim = f"{self._linear_lead}: it {count}" if is_linear else f"KFDA {count}"
        fresh = self.split.held_out
        each = f" Each of the {counted(fresh.count, f'held-out {fresh.unit}')} counts alike"
        counting = "" if fresh.groups is None else f"{each} in these percentages and tests."
        return Finding(
            claim if is_linear else f"{'Yes' if separates else 'No evidence of separation'}: {claim}",
            f"{f'By {fresh.unit}, that' if counting else 'That'} is {own['held_out']:.1%} (95% interval "
            f"{own['lower']:.1%} to {own['upper']:.1%}), against "
            f"{own['training']:.1%} in training. With the classes weighed alike it is {own['balanced']:.1%}, "
            f"{'beyond' if separates or is_linear else 'within'} chance ({p_words(own['p_value'])}). "
            f"{self.names[other]}'s accuracy is {rows[other]['held_out']:.1%}, and naming the commonest "
            f"class gets {self.baseline:.1%}. {contrast}{self._untuned if is_linear else ''}{counting}",
            separates,
            claim if separates else "",
        )

    @cached_property
    def _on_names(self) -> list[Note]:
        alike = spellings(self.column(self.label))
        return [spelling_note(alike, merged=self.merge_classes)] if alike else []

    @property
    def warnings(self) -> tuple[str, ...]:
        markers = (note for table in self.split.tables for note in table.notes if note.kind in _MARKER_NOTES)
        return (*super().warnings, *dict.fromkeys(markers), *(() if self.merge_classes else self._on_names))

    @property
    def notes(self) -> tuple[str, ...]:
        unseen = self.classes[len(self.shares) :]
        words = f"No training row is of the class {listed(unseen)}, so its held-out rows all count as wrong."
        notes = (*super().notes, *self._on_names) if self.merge_classes else super().notes
        return (*notes, Note("unseen_class", words)) if unseen else notes

    @property
    def question(self) -> dict[str, object]:
        priors = None if self.priors is None else dict(self.priors)
        return {
            "label": self.label,
            "priors": priors,
            "keep_na": self.keep_na,
            "merge_classes": self.merge_classes,
        }

    def more_tables(self) -> dict[str, pd.DataFrame]:
        rows = [
            (self.names[kind], true, predicted, count)
            for kind in KINDS
            for true, counts in self.confusion(kind).iterrows()
            for predicted, count in counts.items()
        ]
        return {"confusion": pd.DataFrame(rows, columns=["method", "true", "predicted", "held_out_rows"])}

    @property
    def outputs(self) -> list[Variates]:
        def deciding(plain: Variates, rule: Discriminant) -> Variates:
            constants = rule.log_scores(np.zeros((1, rule.means.shape[1])), self.all_priors)[0]
            return replace(
                plain, weights=rule.means.T, constants=constants, classes=self.classes[: len(constants)]
            )

        return list(map(deciding, super().outputs, (self.models[kind].discriminant_ for kind in KINDS)))

    def _row_results(self) -> dict[str, object]:
        return {
            "true_class": np.array(self.classes, dtype=object)[self.truth],
            **self._columns(self.variates.values()),
        }

    def _right(self, kind: str) -> Mask:
        return np.equal(self.chosen[kind], self.truth)[self.is_held_out]


def classify(
    data: Data,
    choices: Choices | None = None,
    *,
    label: str | None = None,
    priors: Mapping[str, float] | None = None,
    held_out: Data | None = None,
    groups: str | ArrayLike | None = None,
    keep_na: bool = False,
    merge_classes: bool = False,
    progress: Progress = silent,
) -> Classification:
    """Tell the column `label` from the features of `data`, and judge that on other rows, or on `held_out`.

    `choices` says how, `priors` are by class, and `groups` and `progress` are as for `analyze_table`.
    `keep_na` takes NA, None and their like for classes, and `merge_classes` joins spellings of one name.
    """
    data, choices = prepared(data, choices, groups, label)
    label = class_column(data, label)
    data, _ = prepared(data, choices, target=label)
    first = with_classes(data, label, keep_na=keep_na)
    second = None if held_out is None else with_classes(as_second(held_out, data), label, keep_na=keep_na)
    second = second and spelled_as(second, first, label)
    split = split_for(first, choices, second, other_features(data, label), label)
    points, count = split.train.points, len(split.train.rows)
    classes, truth = numbered_classes(split.column(label), count, label, merge=merge_classes)
    most = max(len(classes) - 1, 1)
    kernel = KernelFDA(most, **choices.arguments_for(points))
    kernel.fit(points, truth[:count], **fit_arguments(split, progress))
    try:
        linear = KernelFDA(most, LinearKernel(), 0).fit(points, truth[:count], progress=progress)
    except NoSpreadError:  # The least ridge that will do: a larger one drowns the faint bands of a spectrum.
        linear = KernelFDA(most, LinearKernel(), 1e-10).fit(points, truth[:count], progress=progress)
    models = {"kernel": kernel, "linear": linear}
    variates = {kind: model.transform(all_points(split)) for kind, model in models.items()}
    found = label, classes, truth, variates, None, keep_na, merge_classes
    return Classification(data, choices, split, models, *found).with_priors(priors)


def _balanced(confusions: NDArray[np.integer]) -> Vector:
    """The mean, over the classes that occur, of the share of each one's rows that are right."""
    sizes, right = confusions.sum(axis=-1), np.diagonal(confusions, axis1=-2, axis2=-1)
    shares = (right / np.maximum(sizes[..., : right.shape[-1]], 1)).sum(axis=-1)
    return np.asarray(shares / np.count_nonzero(sizes, axis=-1))


def _association(confusion: NDArray[np.integer], seed: int) -> float:
    """The permutation p-value of the balanced accuracy. Shuffling the predictions keeps both margins.

    So it is exact whatever the classes' shares and the priors, which a comparison with a guess is not.
    """
    if np.count_nonzero(confusion.sum(axis=1)) < 2:  # No shuffle changes it. SciPy would draw wrong tables.
        return 1.0
    rng, law = (
        np.random.default_rng([_STREAM, seed]),
        random_table(confusion.sum(axis=1), confusion.sum(axis=0)),
    )
    sizes = [block.stop - block.start for block in blocks(PERMUTATIONS, confusion.size)]
    null = np.concatenate([_balanced(law.rvs(size, random_state=rng).astype(np.int64)) for size in sizes])
    return PermutationTest(float(_balanced(confusion)), null).p_value


def _group_association(truth: Indices, votes: Matrix, seed: int) -> float:
    """The same test on groups, each with one true class, and its share of `votes` for every class."""
    rng, places = np.random.default_rng([_STREAM, seed]), np.arange(len(truth))
    weights = 1 / np.bincount(truth)[truth]
    null = [weights @ votes[rng.permutation(places), truth] for _ in range(PERMUTATIONS)]
    return PermutationTest(float(weights @ votes[places, truth]), np.array(null)).p_value


def _mcnemar(first: Mask, second: Mask) -> float:
    """The exact test of two rules on the same rows: is each row that only one gets right a coin's toss?"""
    wins, differing = int(np.sum(first & ~second)), int(np.sum(first != second))
    return float(binomtest(wins, differing).pvalue) if differing else 1.0
