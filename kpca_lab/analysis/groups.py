"""A column whose values are names: of groups, classes or categories."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from kpca_core._utils.messages import ArgumentError
from kpca_lab.reading import Table
from kpca_lab.reading.roles import as_text
from kpca_lab.reading.words import listed, quoted

_WHOLE = re.compile(r"([+-]?[0-9]{1,100})(\.0*)?")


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
