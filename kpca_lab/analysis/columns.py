"""Columns by name: those that each method is about, and those that hold groups."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kpca_core.common import ArgumentError, InputError
from kpca_lab.reading import Table
from kpca_lab.reading.roles import as_text
from kpca_lab.text import listed, quoted


def numeric_columns(table: Table) -> list[str]:
    """The features, and the label if it holds numbers."""
    return [c.name for c in table.columns if c.role in ("feature", "label") and c.kind == "number"]


def set_columns(table: Table) -> list[str]:
    """Those, and the categorical features."""
    return [*numeric_columns(table), *table.options.categorical]


def class_column(table: Table, chosen: str | None = None) -> str:
    """The column of classes: the label, or else the last column that looks like one."""
    if chosen is not None:
        return _known(table, chosen)
    found = table.named("label") or [column.name for column in table.columns if column.looks_like_class]
    if not found:
        raise InputError(
            "no_label", f"{table.name} has no label, and no column that looks like classes: choose one"
        )
    return found[-1]


def response_column(table: Table, chosen: str | None = None) -> str:
    """The response: the label if it holds numbers, or else the last feature."""
    if chosen is not None:
        return _numeric(table, chosen)
    numeric = numeric_columns(table)
    if not numeric:
        raise InputError("no_response", f"{table.name} has no numeric column to predict")
    return next((name for name in table.named("label") if name in numeric), numeric[-1])


def two_sets(
    table: Table, first: Sequence[str] | None = None, second: Sequence[str] | None = None
) -> tuple[list[str], list[str]]:
    """Two sets of numeric columns. One that is not given takes the other features; with neither, halves."""
    features = table.named("feature")
    if first is None and second is None:
        if len(features) < 2:
            raise InputError(
                "one_feature", f"{table.name} has only {len(features)} feature, and two sets need one each"
            )
        first = features[: len(features) // 2]
    taken = {*(first or ()), *(second or ())}
    rest = [name for name in features if name not in taken]
    one, other = (
        [
            name if name in table.options.categorical else _numeric(table, name)
            for name in dict.fromkeys(rest if names is None else names)
        ]
        for names in (first, second)
    )
    for word, names in (("first", one), ("second", other)):
        if not names:
            raise InputError("empty_set", f"the {word} set has no column")
    if both := [name for name in one if name in set(other)]:
        raise InputError(
            "in_both_sets", f"{listed(both)} cannot be in both sets: any column is related to itself"
        )
    return one, other


def other_features(table: Table, target: str) -> list[str]:
    """The features from which `target` is to be told."""
    if features := [name for name in table.named("feature") if name != target]:
        return features
    raise InputError("no_features", f"{table.name} has no feature besides {quoted(target)}")


def _known(table: Table, name: str) -> str:
    if name not in table.frame:
        raise InputError(
            "no_such_column",
            f"{table.name} has no column {quoted(name)}. The columns are {listed(list(table.frame))}",
        )
    return name


def _numeric(table: Table, name: str) -> str:
    column = table.columns[list(table.frame).index(_known(table, name))]
    if column.kind != "number":
        raise InputError(
            "not_numbers", f"column {quoted(name)} of {table.name} must hold numbers, but holds {column.kind}"
        )
    return name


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
