"""A column of a table as classes. They are names, even where they look like numbers."""

import re
from dataclasses import replace

import pandas as pd

from kpca_core._utils.arrays import Indices
from kpca_core._utils.messages import InputError, Note
from kpca_lab.reading import Table
from kpca_lab.reading.numerals import MISSING, is_number
from kpca_lab.reading.words import quoted

MOST_CLASSES = 200
_WHOLE = re.compile(r"([+-]?[0-9]{1,100})(\.0*)?")


def with_classes(table: Table, label: str) -> Table:
    """The table with that column as a label, and as text: 1.1 and 1.10 are two classes, and 3a is a third."""
    if label not in table.frame:
        return table
    values, notes = table.frame[label], table.notes
    if label in table.spellings:
        written = pd.Series(table.spellings[label], index=values.index, dtype="str").str.strip()
        stray = [text for text in written[values.isna()].dropna().unique() if text not in MISSING]
        stray = [text for text in stray if not is_number(text)]  # A number is missing by the user's own code.
        values = written.where(values.notna() | written.isin(stray))
        notes = tuple(note for note in notes if (note.kind, note.fields) != ("stray_text", {"column": label}))
    elif pd.api.types.is_float_dtype(values):
        values = values.map(lambda value: repr(value + 0.0).removesuffix(".0"), na_action="ignore")
    if label in table.named("feature"):
        notes = (*notes, Note("label", f"Here {quoted(label)} holds the classes, and so is not a feature."))
    notes = tuple(note for note in notes if (note.kind, note.fields) != ("left_out", {"columns": [label]}))
    missing = int(values.isna().sum())
    columns = tuple(
        replace(c, role="label", reason="holds the classes", missing=missing) if c.name == label else c
        for c in table.columns
    )
    frame = table.frame.copy(deep=False)
    frame[label] = values
    return replace(table, frame=frame, columns=columns, notes=notes)


def class_key(text: str) -> str:
    """What two spellings of one class share. Only a whole number has several: 1, +1, 01 and 1.0."""
    return str(int(found[1])) if (found := _WHOLE.fullmatch(text)) else text


def numbered_classes(labels: pd.Series, training: int, name: str) -> tuple[tuple[str, ...], Indices]:
    """The first `training` rows' classes in order, then any others; and each row's place among them."""
    keys = labels.map({text: class_key(text) for text in labels.unique()})
    seen, spelling = list(keys[:training].unique()), labels.groupby(keys, sort=False).first()
    if len(seen) == 1:
        raise InputError(
            "one_class",
            f"the training rows have only one class in {quoted(name)}, {quoted(spelling.iloc[0])}, "
            "so there is nothing to separate",
        )
    if len(spelling) > min(MOST_CLASSES, max(len(labels) / 2, 2)):
        raise InputError(
            "many_classes",
            f"{quoted(name)} has {len(spelling):,} different values in {len(labels):,} rows, too many for "
            f"classes (the limit is {MOST_CLASSES}, and half the rows). If it is a quantity, KSIR "
            "is the method",
        )
    seen.sort()
    if pd.to_numeric(pd.Series(seen), errors="coerce").notna().all():
        seen.sort(key=float)
    order = pd.Index(list(dict.fromkeys([*seen, *spelling.index])))
    return tuple(spelling[order]), order.get_indexer(pd.Index(keys))
