"""Are these two sets of columns related? KCCA beside CCA."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import Kernel, LinearKernel
from kpca_core.canonical.pairs import pearson
from kpca_core.canonical.permutation import PermutationTest, permutation_test
from kpca_core.common import ArgumentError, InputError, Matrix, Progress, checks, silent
from kpca_core.estimators import KernelCCA
from kpca_lab.analysis.assumptions import LEAST_GROUPS
from kpca_lab.analysis.categories import sources
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.columns import two_sets
from kpca_lab.analysis.dependence import prepared
from kpca_lab.methods.comparison import (
    KINDS,
    PERMUTATIONS,
    Comparison,
    Finding,
    Variates,
    all_points,
    fit_arguments,
    split_for,
)
from kpca_lab.reading import Data
from kpca_lab.text import listed, p_words, signed

PAIRS = 3


@dataclass(frozen=True, eq=False)
class Relation(Comparison):
    """A `Comparison` (`data`, `choices`, `split`, `models`) of the columns `first` with the `second`.

    `variates` has both sets'. `tests` are of the first pair, on the held-out rows, and judged at the `level`.
    """

    names: ClassVar[Mapping[str, str]] = {"kernel": "KCCA", "linear": "CCA"}
    measure: ClassVar[str] = "Correlation"

    models: Mapping[str, KernelCCA] = field(repr=False)
    first: tuple[str, ...]
    second: tuple[str, ...]
    variates: Mapping[str, tuple[Matrix, Matrix]] = field(repr=False)
    tests: Mapping[str, PermutationTest] = field(repr=False)
    level: float = 0.05

    @property
    def sets(self) -> dict[str, slice]:
        count = len(sources(self.first, self.split.levels))
        return {"first": slice(count), "second": slice(count, None)}

    @property
    def kernels(self) -> list[Kernel]:
        return [self.models["kernel"].kernel_, self.models["kernel"].kernel_y_]

    @property
    def ranges(self) -> pd.DataFrame:
        """The correlations that are within chance."""
        lowest = [self.tests[kind].null.min() for kind in KINDS]
        return pd.DataFrame({"lower": lowest, "upper": self.table["chance"]})

    def at_level(self, level: float) -> "Relation":
        """The same fits and tests, judged at another `level`."""
        return self if level == self.level else replace(self, level=_checked_level(level))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Of the first pair. A held-out correlation above `chance` is evidence at the `level`."""
        rows = [
            {
                "training": self.models[kind].training_correlations_[0],
                "held_out": test.correlation,
                "chance": np.sort(test.null)[-int(self.level * (len(test.null) + 1) + 1e-9)],
                "p_value": test.p_value,
            }
            for kind, test in self.tests.items()
        ]
        return self._by_method(rows, "chance", "p_value")

    def _finding(self) -> Finding:
        kernel, linear = (self.table.iloc[i] for i in range(2))
        related = bool(kernel["p_value"] <= self.level)
        # The verdict is KCCA's test. CCA's must be ten times surer to lead alone, or two tries would flatter.
        is_linear = linear["held_out"] >= kernel["held_out"] and linear["p_value"] <= self.level / (
            1 if related else 10
        )
        own, other = (linear, kernel) if is_linear else (kernel, linear)
        score = f"correlation on held-out rows is {signed(own['held_out'])}"
        claim = f"{self._linear_lead}: its {score}" if is_linear else f"They are related: KCCA's {score}"
        answer = "Yes, they are related" if related else "No evidence of a relation"
        doubt = "" if related or is_linear else " They may still be weakly related."
        counting = (
            ""
            if self.split.held_out.groups is None
            else f" One row stands for each of {len(self.tested):,} held-out {self.split.held_out.unit}s."
        )
        return Finding(
            claim if is_linear else f"{answer}: KCCA's {score}",
            f"That gives {p_words(own['p_value'])}. Evidence at the {100 * self.level:.3g}% level starts "
            f"above {signed(own['chance'])}.{doubt} On its own training rows it is "
            f"{signed(own['training'])}, "
            f"which proves nothing. {other.name}'s is {signed(other['held_out'])} held out "
            f"({p_words(other['p_value'])}), and {signed(other['training'])} in training."
            f"{self._untuned if is_linear else ''}{counting}",
            related,
            claim if related else "",
        )

    @property
    def question(self) -> dict[str, object]:
        return {"first": list(self.first), "second": list(self.second), "level": self.level}

    def more_tables(self) -> dict[str, pd.DataFrame]:
        pairs = [
            pd.DataFrame(
                {
                    "method": self.names[kind],
                    "pair": np.arange(1, u.shape[1] + 1),
                    "regularised": self.models[kind].correlations_,
                    "training": self.models[kind].training_correlations_,
                    "held_out": pearson(u[self.is_held_out], v[self.is_held_out]),
                }
            )
            for kind, (u, v) in self.variates.items()
        ]
        null = pd.DataFrame({self.names[kind].lower(): test.null for kind, test in self.tests.items()})
        return {"pairs": pd.concat(pairs, ignore_index=True), "null": null}

    @property
    def outputs(self) -> list[Variates]:
        return [
            Variates(f"{self.names[kind].lower()}_{side}", projection, place.start or 0)
            for kind, model in self.models.items()
            for (side, place), projection in zip(
                self.sets.items(), (model.projection_, model.projection_y_), strict=True
            )
        ]

    def _row_results(self) -> dict[str, object]:
        return self._columns(side for sides in self.variates.values() for side in sides)


def relate(
    data: Data,
    choices: Choices | None = None,
    *,
    first: Sequence[str] | None = None,
    second: Sequence[str] | None = None,
    level: float = 0.05,
    held_out: Data | None = None,
    groups: str | ArrayLike | None = None,
    progress: Progress = silent,
) -> Relation:
    """Correlate the columns `first` of `data` with the `second`, and test that at the `level` on other rows.

    Those may be a table of their own, `held_out`. `choices`, `groups` and `progress` are `analyze_table`'s.
    """
    (data, choices), level = prepared(data, choices, groups), _checked_level(level)
    first, second = two_sets(data, first, second)
    split = split_for(data, choices, held_out, [*first, *second])
    count = len(split.train.rows)
    x, y = np.split(all_points(split), [len(sources(first, split.levels))], axis=1)
    for names, points in ((first, x), (second, y)):
        if not np.ptp(points[:count], axis=0).any():
            raise InputError("all_same", f"the training rows are all the same in {listed(names)}")
    models = {
        "kernel": KernelCCA(
            PAIRS, kernel_y=choices.kernel_for(y[:count]), **choices.arguments_for(x[:count])
        ),
        "linear": KernelCCA(PAIRS, LinearKernel(), 0),
    }
    variates, tests, counted = (
        {},
        {},
        split.held_out.groups if split.held_out.count >= LEAST_GROUPS and not split.order else None,
    )
    for kind, model in models.items():
        u, v = model.fit(x[:count], y[:count], **fit_arguments(split, progress)).transform(x, y)
        variates[kind] = u, v
        tests[kind] = permutation_test(
            u[count:, 0],
            v[count:, 0],
            permutations=PERMUTATIONS,
            groups=counted,
            seed=choices.seed,
            progress=progress,
        )
    return Relation(data, choices, split, models, tuple(first), tuple(second), variates, tests, level)


def _checked_level(level: float) -> float:
    if checks.probability("level", level) < 1 / (PERMUTATIONS + 1):
        raise ArgumentError(
            "level", f"must be at least {1 / (PERMUTATIONS + 1):g}, the least possible p-value"
        )
    return level
