"""Which column, if any, says that rows belong together."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core._utils.groups import numbered_groups
from kpca_core._utils.messages import ArgumentError, Note
from kpca_lab.analysis.choices import AS_RECORDED, Choices
from kpca_lab.reading import AmbiguousError, Column, Table
from kpca_lab.reading.looks import REPEATED, ROUNDED
from kpca_lab.reading.roles import as_text
from kpca_lab.reading.words import listed, quoted

_WHOLE = re.compile(r"([+-]?[0-9]{1,100})(\.0*)?")


def candidates(table: Table, target: str | None = None) -> list[str]:
    """The repeated identifiers, other than a label, a feature or the `target`."""
    return [
        c.name
        for c in table.columns
        if c.names_groups and c.role not in ("label", "feature") and c.name != target
    ]


def group_column(table: Table, choices: Choices, target: str | None = None) -> str | None:
    """The column that was chosen, or else the table's one repeated identifier."""
    if choices.group and choices.group == target:
        raise ArgumentError("group", f"cannot be {quoted(target)}, which is the column to be predicted")
    if choices.group is not None or choices.split in ("random", AS_RECORDED):
        return choices.group or None
    if len(found := candidates(table, target)) > 1:
        raise AmbiguousError(f"Several columns could be the group: {listed(found)}.", "group", [*found, ""])
    return next(iter(found), None)


def prepared(
    table: Table, choices: Choices | None, groups: str | ArrayLike | None = None
) -> tuple[Table, Choices]:
    """The table with a chosen group in its role. `groups` is a column's name, or a label for each row."""
    choices = choices or Choices()
    if groups is not None and not isinstance(groups, str):
        numbers, groups = numbered_groups("groups", groups, len(table.frame)), "group"
        while groups in table.frame:
            groups += "_"
        column = Column(groups, "number", "ignored", "", 0, None)
        table = replace(
            table, frame=table.frame.assign(**{groups: numbers}), columns=(*table.columns, column)
        )
    choices = choices if groups is None else replace(choices, group=groups)
    return _as_recorded(table) if choices.split == AS_RECORDED else with_group(table, choices.group), choices


def with_group(table: Table, name: str | None) -> Table:
    """The table with that column as the group, and so as neither a feature nor a guessed label."""
    if not name or name in table.named("group"):
        return table
    if name not in table.frame:
        raise ArgumentError(
            "group",
            f"there is no column {quoted(name)}. The columns are {listed(list(table.frame))}",
            joint=": ",
        )
    if name == table.options.label:
        raise ArgumentError("group", f"cannot be {quoted(name)}, which is the label")
    columns = tuple(
        replace(c, role="group", reason="chosen as the group", looks_like_class=False)
        if c.name == name
        else c
        for c in table.columns
    )
    notes = tuple(note for note in table.notes if note.fields not in ({"columns": [name]}, {"column": name}))
    return replace(table, columns=columns, notes=notes)


def _as_recorded(table: Table) -> Table:
    """With the features that a script of format 1 had."""
    former = [c for c in table.columns if c.kind == "number" and c.reason in (ROUNDED, REPEATED)]
    if not former or table.options.features is not None:
        return table
    words = (
        f"This script's features are kept, but today {listed([c.name for c in former])} would be left out."
    )
    warnings.warn(words, stacklevel=4)
    columns = tuple(replace(c, role="feature") if c in former else c for c in table.columns)
    return replace(table, columns=columns, notes=(*table.notes, Note("as_recorded", words)))


def name_key(text: str) -> str:
    """What two spellings of one name share. Only a whole number has several: 1, +1, 01 and 1.0."""
    return str(int(found[1])) if (found := _WHOLE.fullmatch(text)) else text


def group_labels(table: Table, name: str) -> np.ndarray:
    """Each row's group, as text that is the same in any file. Rows that have none share the empty one."""
    codes, levels = pd.factorize(table.frame[name])
    if codes[0] == 0 and np.sum(codes >= 0) == len(levels) <= len(codes) / 2:
        codes = np.maximum.accumulate(codes)  # Merged cells name a group in its first row only.
    names = pd.Series(levels) if levels.dtype.kind not in "fiu" else as_text(pd.Series(levels, dtype=float))
    return np.array([*map(name_key, map(str, names)), ""], dtype=object)[codes]
