"""Which rows a user has explored or spent, known by their contents and their places, not by a file's name."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kpca_core.common import Indices
from kpca_lab.analysis.fingerprints import Fingerprints, column_prints
from kpca_lab.analysis.split import Mask
from kpca_lab.reading import ReadOptions, Table


class Plan(NamedTuple):
    """A confirmed split: the `training` rows, `Choices.undrawn`, and the controls' `values` for it."""

    training: Mask
    undrawn: tuple[int, ...]
    values: Mapping[str, Any]


class First(NamedTuple):
    """The first verdict on a question: what tells its `fit` from another, and the way back to it.

    One that `is_estimate` claimed no confidence.
    """

    fit: Hashable
    values: Mapping[str, Any]
    options: tuple[ReadOptions, ...]
    training: "Rows"
    is_estimate: bool


@dataclass(eq=False)
class Rows:
    """One table's rows, however it was saved. `copies` are other tables with some of them, in other places.

    `asked` has the questions that the user chose to certify. Of the data, it keeps only hashes.
    """

    names: list[str]
    width: int
    fingerprints: Fingerprints
    prints: tuple[set[int], set[int]]
    explored: Mask
    copies: list["Rows"] = field(default_factory=list)
    plan: Plan | None = None
    is_opened: bool = False  # Whether the user has let a simulation use the held-out rows too.
    asked: set[Hashable] = field(default_factory=set)
    verdicts: dict[Hashable, First] = field(default_factory=dict)

    def are_seen(self, held_out: Indices, training: "Rows") -> bool:
        """Whether any of these rows was explored. The split itself looks for copies of `training`."""
        used = (other for other in self.copies if other.explored.any() or other.verdicts)
        return bool(self.explored[held_out].any()) or any(other is not training for other in used)

    def fingerprints_of(self, table: Table) -> Fingerprints | None:
        """Another table's fingerprints, from the columns of the same names, or else of the same places."""
        names, numeric = self.names, _numeric(table)
        if not {*names} <= {*table.frame}:
            if len(numeric) != self.width:
                return None
            names = [numeric[place] for place in self.fingerprints.columns]
        points = table.frame[names].apply(pd.to_numeric, errors="coerce").to_numpy(dtype=np.float64)
        return replace(self.fingerprints, columns=np.arange(len(names))).taken_from(points)


@dataclass
class UsedRows:
    """All the tables of a session."""

    known: dict[Hashable, Rows] = field(default_factory=dict)
    accepted: set[str] | None = None  # Just after Confirm: the kinds of caution that the user had in view.

    def rows(self, table: Table) -> Rows:
        """The record of a table's rows. A copy with the same rows in the same places has the same record."""
        key = table.sha256, len(table.frame), table.options.part, table.options.transposed
        if key not in self.known:
            self.known[key] = self._recognise(table)
        return self.known[key]

    def _recognise(self, table: Table) -> Rows:
        copies, numeric = [], _numeric(table)
        points = table.frame[numeric].to_numpy(dtype=np.float64)
        prints = column_prints(points)
        for old in dict.fromkeys(self.known.values()):
            fingerprints = old.fingerprints_of(table)
            if prints[0] & old.prints[0] or (
                fingerprints and np.array_equal(fingerprints.hashes[0], old.fingerprints.hashes[0])
            ):
                return old
            if prints[1] & old.prints[1] or (fingerprints and fingerprints.overlaps(old.fingerprints)):
                copies.append(old)
        fingerprints = Fingerprints.of(points)
        names = [numeric[place] for place in fingerprints.columns]
        new = Rows(names, len(numeric), fingerprints, prints, np.zeros(len(table.frame), dtype=bool), copies)
        for old in copies:
            old.copies.append(new)
        return new


def _numeric(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.kind == "number"]
