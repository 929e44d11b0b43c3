"""A table's rows as the whole population of a simulation."""

import hashlib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from kpca_core import EmpiricalDensity
from kpca_core.common import Matrix, Note
from kpca_core.solvers.dense import leading_eigenpairs
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.split import training_split
from kpca_lab.reading import EXAMPLES, Table, example_table
from kpca_lab.text import quoted

MOST_ROWS = 5000


@dataclass(frozen=True)
class Population:
    """The `rows` have mean 0, and variances that sum to 1. Populations with the same `digest` are equal.

    The first of the `notes` says which rows they are. Any may quote the user's text.
    """

    digest: str
    rows: Matrix = field(compare=False, repr=False)
    notes: tuple[str, ...] = field(compare=False, repr=False)
    _kept: dict[object, Any] = field(default_factory=dict, compare=False, repr=False)

    def density(self, variance: float) -> EmpiricalDensity:
        """The rows, scaled until their variances sum to `variance`. The last few keep their spectra."""
        kept: dict[float, EmpiricalDensity] = self._kept.get("densities", {})
        found = kept.get(variance) or EmpiricalDensity(self.rows * variance**0.5)
        self._kept["densities"] = dict(list(kept.items())[-3:]) | {variance: found}
        return found

    @property
    def plane(self) -> Matrix:
        """The directions of the first two principal components, as columns."""
        if "plane" not in self._kept:
            directions = leading_eigenpairs(self.rows.T @ self.rows, 2, politely=True)[1]
            self._kept["plane"] = np.pad(directions, ((0, 0), (0, 2 - directions.shape[1])))
        return np.asarray(self._kept["plane"])


def population_of(table: Table, group: str | None = None) -> Population:
    """The `table`'s usable rows, standardised. Any column that is its `group` is no feature."""
    split = training_split(table, Choices(group=group, split="random"))
    rows, kind = split.train.points, "rows" if table.within is None else "training rows"
    which = f"the {len(rows):,} {kind} of {table.name}"
    if len(rows) > MOST_ROWS:
        rows = rows[np.sort(np.random.default_rng(0).choice(len(rows), MOST_ROWS, replace=False))]
        which = f"a fixed random {MOST_ROWS:,} of {which}"
    rows = rows - rows.mean(axis=0)
    if rows.shape[1] > len(rows):  # Fewer coordinates keep every distance and dot product.
        rows = np.transpose(np.linalg.qr(rows.T, mode="r"))
    rows /= np.sqrt(rows.var(axis=0).sum())
    words = (
        f"The population is {which}, standardised and scaled until their variances sum to σ². Samples are "
        "drawn from it with replacement, so the results describe these rows, and not where they came from."
    )
    grouped = f"{quoted(split.group)} names groups of rows, so it is no feature (--features can keep it)."
    is_moved = split.group in table.named("feature") and split.group not in split.columns
    credit = [Note("credit", f"Data: {EXAMPLES[table.name].credit}")] if table.is_example else []
    notes: tuple[str, ...] = (
        Note("population", words, rows=len(rows)),
        *(credit or split.reading_notes),
        *split.notes,
    )
    notes += (Note("group_found", grouped, column=split.group),) if is_moved else ()
    return Population(hashlib.sha256(rows.tobytes()).hexdigest()[:16], rows, notes)


@cache
def example_population(name: str) -> Population:
    return population_of(example_table(name))
