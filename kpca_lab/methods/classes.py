"""Can it separate my classes? KFDA beside linear discriminant analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from kpca_core import LinearKernel, checks
from kpca_core.arrays import Indices, Matrix, Vector
from kpca_core.canonical.methods import NoSpreadError
from kpca_core.estimators import KernelFDA
from kpca_core.progress import Progress, silent
from kpca_lab.methods.choices import FitChoices
from kpca_lab.methods.columns import class_column, other_features
from kpca_lab.methods.comparison import (
    CONFIDENCE,
    KINDS,
    Comparison,
    Finding,
    Mask,
    all_points,
    by_method,
    numbered,
    p_words,
    split_for,
)
from kpca_lab.reading import Table
from kpca_lab.reading.words import listed, quoted

MOST_CLASSES = 200


@dataclass(frozen=True, eq=False)
class Classification(Comparison):
    """`classes` are the labels as text: those of the training rows, and then any that are only held out.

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
    def shares(self) -> Vector:
        """Each training class's share of the training rows."""
        return self.models["kernel"].priors_

    def with_priors(self, priors: Mapping[str, float] | None) -> "Classification":
        """The same fits, deciding by these priors. Classes not named share the rest in proportion."""
        other = replace(self, priors=priors or None)
        _ = other.all_priors
        return other

    @cached_property
    def all_priors(self) -> Vector:
        """Every training class's prior."""
        known, given = list(self.classes[: len(self.shares)]), np.zeros(len(self.shares))
        for name, prior in (self.priors or {}).items():
            if name not in known:
                raise ValueError(f"prior: there is no class {quoted(name)}. The classes are {listed(known)}")
            given[known.index(name)] = checks.probability("prior", prior)
        rest, left = np.where(given > 0, 0, self.shares), 1 - float(given.sum())
        if left <= 1e-9 if rest.any() else abs(left) > 1e-6:
            rule = "leave a share for the other classes" if rest.any() else "sum to 1"
            raise ValueError(f"the priors must {rule}, but they sum to {given.sum():g}")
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
        return float(np.mean(self._baseline_right))

    @cached_property
    def table(self) -> pd.DataFrame:
        """`lower` and `upper` are Clopper and Pearson's 95% interval for the accuracy on new rows."""
        rows = []
        for kind in KINDS:
            right = self._right(kind)
            lower, upper = binomtest(int(right.sum()), len(right)).proportion_ci(CONFIDENCE)
            training = float(np.mean((self.chosen[kind] == self.truth)[~self.is_held_out]))
            rows.append({"training": training, "held_out": right.mean(), "lower": lower, "upper": upper})
        return by_method(self.names, rows)

    def confusion(self, kind: str) -> pd.DataFrame:
        """The held-out rows counted by their true class, down, and their predicted class, across."""
        counts = np.zeros((len(self.classes), len(self.shares)), dtype=np.int64)
        np.add.at(counts, (self.truth[self.is_held_out], self.chosen[kind][self.is_held_out]), 1)
        return pd.DataFrame(counts, index=list(self.classes), columns=list(self.classes[: len(self.shares)]))

    @property
    def finding(self) -> Finding:
        kernel, linear = (self._right(kind) for kind in KINDS)
        own, other = (self.table.iloc[i] for i in range(2))
        separates = _mcnemar(kernel, self._baseline_right, "greater") <= 1 - CONFIDENCE
        p = _mcnemar(kernel, linear, "two-sided")
        if p <= 1 - CONFIDENCE:
            contrast = f"{'KFDA' if kernel.sum() > linear.sum() else 'LDA'} is better, beyond chance"
        else:
            contrast = "These rows cannot tell the two apart"
        verdict = "Yes" if separates else "No evidence that it beats a guess"
        return Finding(
            f"{verdict}: KFDA gets {kernel.sum():,} of {len(kernel):,} held-out rows right",
            f"That is {own['held_out']:.1%} (95% interval {own['lower']:.1%} to {own['upper']:.1%}), against "
            f"{own['training']:.1%} on its training rows. LDA gets {other['held_out']:.1%}, and naming the "
            f"commonest class {self.baseline:.1%}. {contrast} ({p_words(p)}).",
            separates,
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

    @property
    def _baseline_right(self) -> Mask:
        return np.equal(self.truth[self.is_held_out], self.shares.argmax())


def classify(
    data: Table,
    choices: FitChoices | None = None,
    *,
    label: str | None = None,
    priors: Mapping[str, float] | None = None,
    held_out: Table | None = None,
    progress: Progress = silent,
) -> Classification:
    """Tell the column `label` from the features of `data`, and judge that on other rows, or on `held_out`."""
    choices, label = choices or FitChoices(), class_column(data, label)
    split = split_for(data, choices, held_out, other_features(data, label), label)
    points, count = split.train.points, len(split.train.rows)
    classes, truth = _numbered_classes(split.column(label), count, label)
    most = max(len(classes) - 1, 1)
    kernel = KernelFDA(most, **choices.arguments_for(points)).fit(points, truth[:count], progress=progress)
    try:
        linear = KernelFDA(most, LinearKernel(), 0).fit(points, truth[:count], progress=progress)
    except NoSpreadError:
        linear = KernelFDA(most, LinearKernel()).fit(points, truth[:count], progress=progress)
    models = {"kernel": kernel, "linear": linear}
    variates = {kind: model.transform(all_points(split)) for kind, model in models.items()}
    return Classification(data, choices, split, models, label, classes, truth, variates).with_priors(priors)


def _numbered_classes(labels: pd.Series, training: int, name: str) -> tuple[tuple[str, ...], Indices]:
    seen = pd.unique(labels[:training])
    if len(seen) == 1:
        raise ValueError(
            f"the training rows have only one class in {quoted(name)}, {quoted(_text(seen[0]))}, "
            "so there is nothing to separate"
        )
    if (count := labels.nunique()) > min(MOST_CLASSES, max(len(labels) / 2, 2)):
        raise ValueError(
            f"{quoted(name)} has {count:,} different values in {len(labels):,} rows, too many for classes "
            f"(the limit is {MOST_CLASSES}, and half the rows). If it is a quantity, KSIR is the method"
        )
    texts = labels.map(_text)
    values = [*sorted(seen), *pd.unique(labels[training:])]
    classes = tuple(dict.fromkeys(map(_text, values)))
    return classes, pd.Index(classes).get_indexer(pd.Index(texts))


def _text(label: object) -> str:
    """A class that was read as 1 is called 1, not 1.0."""
    return repr(float(label) + 0.0).removesuffix(".0") if isinstance(label, float) else str(label)


def _mcnemar(
    first: Mask,
    second: Mask,
    alternative: Literal["greater", "two-sided"],
) -> float:
    """The exact test of two rules on the same rows: of those that only one gets right, is each a
    coin's toss?
    """
    wins, differing = int(np.sum(first & ~second)), int(np.sum(first != second))
    return float(binomtest(wins, differing, alternative=alternative).pvalue) if differing else 1.0
