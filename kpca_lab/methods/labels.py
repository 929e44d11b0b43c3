"""A column of a table as classes. They are names, even where they look like numbers."""

import unicodedata
from dataclasses import replace

import pandas as pd

from kpca_core.common import Indices, InputError, Note
from kpca_lab.analysis.columns import name_key
from kpca_lab.reading import Table
from kpca_lab.reading.further import respelled_note, respellings
from kpca_lab.reading.numerals import MISSING, is_number
from kpca_lab.reading.roles import as_text
from kpca_lab.text import counted, listed, quoted

MOST_CLASSES = 200
NAMES_OR_MARKERS = frozenset(marker for marker in MISSING if marker[:1].isalpha())  # NA, None, null, …


def with_classes(table: Table, label: str, *, keep_na: bool = False) -> Table:
    """The table with that column as a label, and as text: 1.1 and 1.10 are two classes, and 3a is a third."""
    if label not in table.frame:
        return table
    values = table.frame[label]
    outdated = ("stray_text", {"column": label}), ("left_out", {"columns": [label]})
    notes = [note for note in table.notes if (note.kind, note.fields) not in outdated]
    if label in table.spellings:
        written = pd.Series(table.spellings[label], index=values.index, dtype="str").str.strip()
        # A number that is missing is so by the user's own code.
        lost = {text for text in written[values.isna()].dropna().unique() if not is_number(text)}
        kept = lost - {*table.options.missing} - (MISSING - NAMES_OR_MARKERS if keep_na else MISSING)
        values = written.where(values.notna() | written.isin(kept))
        unsure = written.isin(NAMES_OR_MARKERS - {*table.options.missing}) & (not keep_na)
        for name, rows in values[unsure].groupby(written[unsure]):
            notes.append(_marker_note(str(name), len(rows), is_class=bool(rows.notna().any())))
    elif pd.api.types.is_float_dtype(values):
        values = as_text(values)
    if label in table.named("feature"):
        notes.append(Note("label", f"Here {quoted(label)} holds the classes, and so is not a feature."))
    missing = int(values.isna().sum())
    columns = tuple(
        replace(c, role="label", reason="holds the classes", missing=missing) if c.name == label else c
        for c in table.columns
    )
    frame = table.frame.copy(deep=False)
    frame[label] = values
    return replace(table, frame=frame, columns=columns, notes=tuple(notes))


def spelled_as(table: Table, first: Table, label: str) -> Table:
    """A later table, with its classes spelled as the `first` one's are."""
    own = table.frame[label].dropna().unique() if label in table.frame else ()
    if not (changes := respellings(own, first.frame[label].dropna().unique())):
        return table
    note = respelled_note(f"{quoted(label)} of {table.name}", changes)
    return replace(table, frame=table.frame.replace({label: changes}), notes=(*table.notes, note))


def _marker_note(name: str, rows: int, *, is_class: bool) -> Note:
    words = f"{quoted(name)}, the class of {counted(rows, 'row')}, was read as"
    if is_class:
        return Note(
            "marker_as_class", f"{words} a class. If it marks a missing value, set missing.", name=name
        )
    return Note(
        "class_as_marker",
        f"{words} missing. If it is a class, choose to keep NA (--keep-na).",
        name=name,
        rows=rows,
    )


def _plain(name: str) -> str:
    """What is left of a name without its case, its outer spaces, a last full stop and its Unicode form."""
    bare = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold()).strip()
    return name_key(bare.removesuffix(".").strip() or bare)


def spellings(labels: pd.Series) -> list[list[str]]:
    """Each set of names that may be one class, the commonest first."""
    alike: dict[str, dict[str, str]] = {}
    for name in map(str, labels.value_counts().index):
        alike.setdefault(_plain(name), {}).setdefault(name_key(name), name)
    return [list(names.values()) for names in alike.values() if len(names) > 1]


def spelling_note(alike: list[list[str]], *, merged: bool) -> Note:
    """What was done about those."""
    sets = "; ".join(map(listed, alike[:6])) + (f"; and {len(alike) - 6} more" if len(alike) > 6 else "")
    how = "differ only in case, spaces, a last full stop or Unicode form"
    if merged:
        return Note("merged_classes", f"Merged class names that {how}: {sets}.", names=alike)
    advice = "They are separate classes, unless you choose to merge spellings (--merge-classes)."
    return Note("class_spellings", f"Some class names {how}: {sets}. {advice}", names=alike)


def numbered_classes(
    labels: pd.Series, training: int, name: str, *, merge: bool = False
) -> tuple[tuple[str, ...], Indices]:
    """The first `training` rows' classes in order, then any others; and each row's place among them."""
    if merge:
        usual = {name_key(other): names[0] for names in spellings(labels) for other in names}
        labels = labels.map({text: usual.get(name_key(text), text) for text in labels.unique()})
    keys = labels.map({text: name_key(text) for text in labels.unique()})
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
