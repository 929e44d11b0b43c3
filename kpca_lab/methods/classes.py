"""Can it separate my classes? KFDA beside linear discriminant analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binomtest, random_table

from kpca_core import LinearKernel
from kpca_core._utils import checks
from kpca_core._utils.arrays import Indices, Matrix, Vector, blocks
from kpca_core._utils.messages import ArgumentError, InputError
from kpca_core._utils.progress import Progress, silent
from kpca_core.canonical.methods import NoSpreadError
from kpca_core.canonical.permutation import PermutationTest
from kpca_core.estimators import KernelFDA
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.columns import class_column, other_features
from kpca_lab.methods.comparison import (
    CONFIDENCE,
    KINDS,
    PERMUTATIONS,
    Comparison,
    Finding,
    Mask,
    all_points,
    by_method,
    numbered,
    split_for,
)
from kpca_lab.methods.labels import class_key, numbered_classes, with_classes
from kpca_lab.reading import Table
from kpca_lab.reading.words import listed, quoted
from kpca_lab.text.numbers import p_words

LEVEL = 0.05
_STREAM = 0xC1A5  # keeps the shuffles apart from every other use of the seed


@dataclass(frozen=True, eq=False)
class Classification(Comparison):
    """A `Comparison` (`data`, `choices`, `split`, `models`) on the column `label`, and the rows' `variates`.

    `classes` are the labels as text: those of the training rows, and then any that are only held out.
    `truth` is each row's place among them. `priors` are the training classes', and None takes their shares.
    """

    names: ClassVar[Mapping[str, str]] = {"kernel": "KFDA", "linear": "LDA"}
    measure: ClassVar[str] = "Accuracy"

    models: Mapping[str, KernelFDA] = field(repr=False)
    label: str
    classes: tuple[str, ...]
    truth: Indices = field(repr=False)
    variates: Mapping[str, Matrix] = field(repr=False)
    priors: Mapping[str, float] | None = None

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
        keys = list(map(class_key, known))
        for name, prior in (self.priors or {}).items():
            if class_key(name) not in keys:
                raise ArgumentError(
                    "prior", f"there is no class {quoted(name)}. The classes are {listed(known)}", joint=": "
                )
            given[keys.index(class_key(name))] = checks.probability("prior", prior)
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
        return float(np.mean(self.truth[self.is_held_out] == self.shares.argmax()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """`lower` and `upper` are Clopper and Pearson's 95% interval for the accuracy on new rows.

        `balanced` is the held-out accuracy with the classes weighed alike, and `p_value` its test.
        """
        rows = []
        for kind in KINDS:
            right = self._right(kind)
            lower, upper = binomtest(int(right.sum()), len(right)).proportion_ci(CONFIDENCE)
            training = float(np.mean((self.chosen[kind] == self.truth)[~self.is_held_out]))
            counts = self.confusion(kind).to_numpy()
            rows.append(
                {"training": training, "held_out": right.mean(), "lower": lower, "upper": upper}
                | {"balanced": float(_balanced(counts)), "p_value": _association(counts, self.choices.seed)}
            )
        return by_method(self.names, rows)

    def confusion(self, kind: str) -> pd.DataFrame:
        """The held-out rows by their true class, down, and the class that this `kind` predicts, across."""
        counts = np.zeros((len(self.classes), len(self.shares)), dtype=np.int64)
        np.add.at(counts, (self.truth[self.is_held_out], self.chosen[kind][self.is_held_out]), 1)
        return pd.DataFrame(counts, index=list(self.classes), columns=list(self.classes[: len(self.shares)]))

    @property
    def finding(self) -> Finding:
        kernel, linear = (self._right(kind) for kind in KINDS)
        own, other = (self.table.iloc[i] for i in range(2))
        separates = bool(own["p_value"] <= LEVEL)
        p = _mcnemar(kernel, linear)
        if self.priors:  # Accuracy ignores the prior, so some prior would always put one of them ahead.
            contrast = "The two are compared only at the classes' own shares."
        elif p <= LEVEL:
            contrast = (
                f"{'KFDA' if kernel.sum() > linear.sum() else 'LDA'} is the better of the two ({p_words(p)})."
            )
        else:
            contrast = f"These rows cannot tell KFDA from LDA ({p_words(p)})."
        count = f"KFDA gets {kernel.sum():,} of {len(kernel):,} held-out rows right"
        return Finding(
            f"{'Yes' if separates else 'No evidence of separation'}: {count}",
            f"That is {own['held_out']:.1%} (95% interval {own['lower']:.1%} to {own['upper']:.1%}), against "
            f"{own['training']:.1%} in training. With the classes weighed alike it is {own['balanced']:.1%}, "
            f"{'beyond' if separates else 'within'} chance ({p_words(own['p_value'])}). "
            f"LDA's accuracy is {other['held_out']:.1%}, and naming the commonest class gets "
            f"{self.baseline:.1%}. {contrast}",
            separates,
            count if separates else "",
        )

    @property
    def notes(self) -> tuple[str, ...]:
        unseen = self.classes[len(self.shares) :]
        note = f"No training row is of the class {listed(unseen)}, so its held-out rows all count as wrong."
        return (*super().notes, *([note] if unseen else []))

    @property
    def question(self) -> dict[str, object]:
        return {"label": self.label, "priors": None if self.priors is None else dict(self.priors)}

    def more_tables(self) -> dict[str, pd.DataFrame]:
        rows = [
            (self.names[kind], true, predicted, count)
            for kind in KINDS
            for true, counts in self.confusion(kind).iterrows()
            for predicted, count in counts.items()
        ]
        return {"confusion": pd.DataFrame(rows, columns=["method", "true", "predicted", "held_out_rows"])}

    def _row_results(self) -> dict[str, object]:
        classes = np.array(self.classes, dtype=object)
        results: dict[str, object] = {"true_class": classes[self.truth]}
        for kind in KINDS:
            name = self.names[kind].lower()
            results |= {f"{name}_class": classes[self.chosen[kind]], **numbered(name, self.variates[kind])}
        return results

    def _right(self, kind: str) -> Mask:
        return np.equal(self.chosen[kind], self.truth)[self.is_held_out]


def classify(
    data: Table,
    choices: Choices | None = None,
    *,
    label: str | None = None,
    priors: Mapping[str, float] | None = None,
    held_out: Table | None = None,
    progress: Progress = silent,
) -> Classification:
    """Tell the column `label` from the features of `data`, and judge that on other rows, or on `held_out`.

    `choices` says how, `priors` are by class, and `progress` hears of the work.
    """
    choices, label = choices or Choices(), class_column(data, label)
    first, second = with_classes(data, label), held_out and with_classes(held_out, label)
    split = split_for(first, choices, second, other_features(data, label), label)
    points, count = split.train.points, len(split.train.rows)
    classes, truth = numbered_classes(split.column(label), count, label)
    most = max(len(classes) - 1, 1)
    kernel = KernelFDA(most, **choices.arguments_for(points)).fit(points, truth[:count], progress=progress)
    try:
        linear = KernelFDA(most, LinearKernel(), 0).fit(points, truth[:count], progress=progress)
    except NoSpreadError:
        linear = KernelFDA(most, LinearKernel()).fit(points, truth[:count], progress=progress)
    models = {"kernel": kernel, "linear": linear}
    variates = {kind: model.transform(all_points(split)) for kind, model in models.items()}
    return Classification(data, choices, split, models, label, classes, truth, variates).with_priors(priors)


def _balanced(confusions: NDArray[np.integer]) -> Vector:
    """The mean, over the classes that occur, of the share of each one's rows that are right."""
    sizes, right = confusions.sum(axis=-1), np.diagonal(confusions, axis1=-2, axis2=-1)
    shares = (right / np.maximum(sizes[..., : right.shape[-1]], 1)).sum(axis=-1)
    return np.asarray(shares / np.count_nonzero(sizes, axis=-1))


def _association(confusion: NDArray[np.integer], seed: int) -> float:
    """The permutation p-value of the balanced accuracy. Shuffling the predictions keeps both margins.

    So it is exact whatever the classes' shares and the priors, which a comparison with a guess is not.
    """
    rng, law = (
        np.random.default_rng([_STREAM, seed]),
        random_table(confusion.sum(axis=1), confusion.sum(axis=0)),
    )
    sizes = [block.stop - block.start for block in blocks(PERMUTATIONS, confusion.size)]
    null = np.concatenate([_balanced(law.rvs(size, random_state=rng).astype(np.int64)) for size in sizes])
    return PermutationTest(float(_balanced(confusion)), null).p_value


def _mcnemar(first: Mask, second: Mask) -> float:
    """The exact test of two rules on the same rows: is each row that only one gets right a coin's toss?"""
    wins, differing = int(np.sum(first & ~second)), int(np.sum(first != second))
    return float(binomtest(wins, differing).pvalue) if differing else 1.0
