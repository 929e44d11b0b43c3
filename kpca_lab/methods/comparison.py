"""What all comparisons of a kernel method with its linear one have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core import Kernel
from kpca_core._utils.arrays import Matrix
from kpca_core._utils.messages import InputError
from kpca_core.estimators.canonical import CanonicalEstimator
from kpca_lab.analysis.cautions import row_cautions
from kpca_lab.analysis.choices import FOLDS, Choices
from kpca_lab.analysis.split import Split, split_table
from kpca_lab.reading import Table
from kpca_lab.text.numbers import decimal

Mask = NDArray[np.bool_]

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

    @property
    @abstractmethod
    def finding(self) -> Finding: ...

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

    @property
    def status(self) -> Literal["valid", "indicative"]:
        """Whether the held-out figures mean what they say, given independent rows."""
        return "indicative" if self.choices.retuned else "valid"

    @property
    def caveat(self) -> str:
        """What follows a heading about these figures; or ''."""
        return " (indicative only)" if self.choices.retuned else ""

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

    @cached_property
    def _cautions(self) -> tuple[list[str], list[str]]:
        return row_cautions(self.split)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What puts the held-out figures in doubt."""
        retuned = (
            "These held-out rows have already judged other settings, so the figures are only indicative: "
            "the best of several tries flatters. A held-out file of new rows would give a fresh test."
        )
        return (*([retuned] if self.choices.retuned else []), *self._cautions[0])

    @property
    def notes(self) -> tuple[str, ...]:
        """How the fit was made, and what else only informs."""
        model, split = self.models["kernel"], self.split
        widths = " and ".join(f"{k.bandwidth:.3g}" for k in self.kernels if math.isfinite(k.bandwidth))
        settings = f"{f'h = {widths} and ' if widths else ''}the ridge {decimal(model.reg_)}"
        notes = [
            f"Fitted on {len(split.train.rows):,} rows and judged on {len(split.held_out.rows):,} others, "
            f"with {settings}."
        ]
        if model.cv_results_ is not None:
            notes.append(
                f"{FOLDS}-fold cross-validation on the training rows chose these from "
                f"{len(model.cv_results_)} candidates."
            )
        if model.error_ > 0.7 and model.reg_ > 0 and len(split.train.rows) > len(model.projection_.anchors):
            notes.append(
                f"The kernel method is reduced to {len(model.projection_.anchors):,} landmarks, too few to "
                "vouch that the full one would agree. The scores are those of the reduced fit."
            )
        if self.models["linear"].reg_:
            notes.append(
                f"{self.names['linear']} needed a ridge, {self.models['linear'].reg_:g}, because a direction "
                "separates the training rows without any spread."
            )
        return (*notes, *split.notes, *self._cautions[1])


def split_for(
    table: Table,
    choices: Choices,
    held_out: Table | None,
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


def numbered(prefix: str, variates: Matrix) -> dict[str, object]:
    """Columns named `prefix`_1, `prefix`_2, …."""
    return {f"{prefix}_{k}": column for k, column in enumerate(variates.T, start=1)}


def by_method(names: Mapping[str, str], rows: Sequence[Mapping[str, float]]) -> pd.DataFrame:
    """A `table` from the kernel method's row and the linear one's."""
    return pd.DataFrame(rows, index=pd.Index([names[kind] for kind in KINDS], name="method"))
