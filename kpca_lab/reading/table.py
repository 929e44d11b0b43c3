"""A user's table, with a record of how it was read."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pandas import DataFrame

from kpca_core.common import Indices, Note
from kpca_lab.reading.options import GUESS, ReadOptions

Role = Literal["feature", "label", "identifier", "group", "ignored"]
Kind = Literal["number", "text", "date"]


@dataclass(frozen=True)
class Column:
    """One column: its `name`, `kind` and `role`, with the `reason` for that, its count of `missing` values,
    and the `mean` of the others. It may be one that `looks_like_class`, `identifies_rows` or `names_groups`.
    """

    name: str
    kind: Kind
    role: Role
    reason: str
    missing: int
    mean: float | None
    looks_like_class: bool = False
    identifies_rows: bool = False
    names_groups: bool = False


@dataclass(frozen=True, eq=False)
class Dependence:
    """Which of a table's rows belong together, as it was found for the settings in `asked`.

    `units` numbers each row's group, or its set of copies, and is None if every row stands alone. `classes`
    numbers its class. `order` is the evidence that neighbours are alike, or ''.
    """

    asked: Hashable
    group: str | None
    units: Indices | None
    classes: Indices
    order: str = ""
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """The file of that `name` and `sha256`. `frame` has its `columns`, and is indexed by row number from 1.

    Numbers are float64 with NaN where missing, and everything else is text. An identifier is kept as text,
    exactly as written. `notes` are plain sentences about the reading, and may quote the user's text.
    `options` are those really used, and `parts` are the sheets or variables that `options.part` may name.
    `spellings` has the cells as written, as Arrow arrays, of the columns that could be classes, or that
    have words among their numbers.
    `lines` has each row's line in the file or sheet, if it has lines. A table that is `within` a mask of its
    rows has only those fitted or judged. One that `is_example` is built in, and has independent rows. Any
    other is examined before it is split, and then has its `dependence`.
    """

    name: str
    sha256: str
    frame: DataFrame = field(repr=False)
    columns: tuple[Column, ...]
    notes: tuple[Note, ...] = ()
    options: ReadOptions = GUESS
    parts: tuple[str, ...] = ()
    spellings: Mapping[str, Any] = field(default_factory=dict, repr=False)
    lines: Indices | None = field(default=None, repr=False)
    within: NDArray[np.bool_] | None = field(default=None, repr=False)
    is_example: bool = False
    dependence: Dependence | None = field(default=None, repr=False)

    @property
    def names(self) -> list[str]:
        """Those of the columns."""
        return [column.name for column in self.columns]

    def named(self, role: Role) -> list[str]:
        """The names of the columns in a `role`."""
        return [column.name for column in self.columns if column.role == role]

    @property
    def carried(self) -> list[str]:
        """The columns that go along with a row's results: its identifiers, its group and its label."""
        return [
            c.name
            for c in self.columns
            if c.identifies_rows or c.names_groups or c.role in ("label", "group")
        ]


Data = Table | DataFrame | ArrayLike  # What a function on a table takes.
