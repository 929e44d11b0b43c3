"""Which columns are features, which is the label, and which are left out."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from kpca_core.common import ArgumentError, InputError
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.looks import (
    CONSTANT,
    FEW_VALUES,
    ROUNDED,
    count_whole,
    number_column,
    shape_notes,
    text_column,
)
from kpca_lab.reading.numerals import blank_missing
from kpca_lab.reading.options import ReadOptions
from kpca_lab.reading.table import Column, Table
from kpca_lab.text import listed, quoted

LABEL_NAME = re.compile(
    r"(class[ _.]?)?labels?|class(e|es)?|target|species|diagnosis|category", re.IGNORECASE
)
MISSING_CODES = (-9, -99, -999, -9999, -99999, -99.9, -999.9, -200, 999, 9999, 99999)


def _missing_codes(numbers: NDArray[np.float64]) -> list[float]:
    """Values such as -999 that lie far outside all the others."""
    if np.fmin.reduce(numbers) not in MISSING_CODES and np.fmax.reduce(numbers) not in MISSING_CODES:
        return []
    is_code = np.isin(numbers, MISSING_CODES)
    if len(rest := numbers[~is_code & np.isfinite(numbers)]) < 5:
        return []
    codes = np.unique(numbers[is_code]).tolist()
    return [code for code in codes if code < 0 <= rest.min() or np.abs(rest - code).min() > np.ptp(rest) > 0]


def _numbers_among(markers: tuple[str, ...]) -> list[float]:
    written = (marker.replace(",", ".").replace("−", "-") for marker in markers)
    return [float(marker) for marker in written if re.fullmatch(r"[-+]?\d+\.?\d*", marker)]


def _label(drafts: list[Cells], columns: list[Column], options: ReadOptions) -> tuple[str, str]:
    """The label's name, which is empty if there is none, and the reason."""
    if options.label is not None:
        return options.label, "chosen as the label"
    free = [column for column in columns if column.name != options.id and not options.naming(column.name)]
    own = {cells.name for cells in drafts if cells.is_label}
    for reason, found in (
        ("the file's own label", [column for column in free if column.name in own]),
        ("the label, by its name", [column for column in free if LABEL_NAME.fullmatch(column.name)]),
        (
            FEW_VALUES,
            [column for column in free if column.kind == "text" and column.looks_like_class],
        ),
    ):
        if found:
            return found[-1].name, reason
    return "", ""


def _check(options: ReadOptions, names: list[str]) -> None:
    chosen = {
        "label": [options.label] if options.label else [],
        "features": options.features or (),
        "ignore": options.ignore,
        "categorical": options.categorical,
        "id": [options.id] if options.id else [],
    }
    known = set(names)
    for option, wanted in chosen.items():
        for name in wanted:
            if name not in known:
                raise ArgumentError(
                    option,
                    f"there is no column {quoted(name)}. The columns are {listed(names)}.",
                    joint=": ",
                    known=names,
                )
    if both := [name for name in options.categorical if name in (options.label, options.id, *options.ignore)]:
        raise InputError(
            "two_roles", f"Column {quoted(both[0])} cannot be categorical and also have another role."
        )
    if options.label and options.label in (*options.ignore, *(options.features or ())):
        raise InputError(
            "two_roles", f"Column {quoted(options.label)} cannot be the label and also a feature or ignored."
        )


def _overrule(column: Column, cells: Cells, label: tuple[str, str], options: ReadOptions) -> Column:
    if column.name == options.id:
        if column.name in (label[0], *(options.features or ())):
            raise InputError(
                "two_roles",
                f"Column {quoted(column.name)} cannot be the identifier and also a feature or the label.",
            )
        column = replace(column, identifies_rows=True, looks_like_class=False)
        return replace(column, role="identifier", reason="chosen as the identifier")
    if column.name == label[0]:
        return replace(column, role="label", reason=label[1])
    if options.naming(column.name) == "categorical":
        return replace(
            column,
            kind="text",
            role="feature",
            reason="categories",
            mean=None,
            looks_like_class=False,
            identifies_rows=False,
        )
    if options.naming(column.name) == "ignore":
        return replace(column, role="ignored", reason="left out by choice")
    if options.naming(column.name) == "features":
        if cells.numbers is None:
            raise InputError(
                "text_feature",
                f"Column {quoted(column.name)} holds {column.reason}, so it cannot be a feature, "
                "unless it is made categorical.",
            )
        return replace(
            column, kind="number", role="feature", reason="chosen as a feature", identifies_rows=False
        )
    if options.features is not None and (column.role == "feature" or column.reason in (CONSTANT, ROUNDED)):
        return replace(column, role="ignored", reason="not among the chosen features")
    if column.role == "feature" and cells.is_label:
        return replace(column, role="ignored", reason="the file's own label")
    return column


def _notes(columns: list[Column], drafts: list[Cells], reading: Reading) -> None:
    left_out, coded = defaultdict(list), defaultdict(list)
    for column in columns:
        if column.role == "ignored":
            left_out[column.reason].append(column.name)
    for reason, names in left_out.items():
        reading.note("left_out", f"Not used as features ({reason}): {listed(names, 8)}.", columns=names)
    for c in (column for column in columns if column.role == "label"):
        reading.note("label", f"{quoted(c.name)} is the label and not a feature ({c.reason}).", column=c.name)
    if classes := [
        column.name for column in columns if column.reason == "numeric" and column.looks_like_class
    ]:
        words = "Kept as features, though each has so few whole values that it looks like a class"
        advice = "If one is a class, make it the label."
        reading.note("like_classes", f"{words}: {listed(classes, 12)}. {advice}", columns=classes)
    guessed = [
        (column.name, cells.numbers)
        for column, cells in zip(columns, drafts, strict=True)
        if column.reason == "numeric" and cells.numbers is not None
    ]
    for column, cells in zip(columns, drafts, strict=True):
        if column.kind == "number" and column.role in ("feature", "label") and cells.numbers is not None:
            for code in {*_missing_codes(cells.numbers)} - {*_numbers_among(reading.options.not_missing)}:
                coded[code].append(column.name)
    for code, names in sorted(coded.items()):
        words = (
            f"{code:g} stands apart from the other values of {listed(names, 8)}, and was read as a number. "
            f"Say whether it marks a missing value (--missing {code:g}) or is real (--not-missing {code:g})."
        )
        reading.note("missing_code", words, code=code, columns=names)
    for name, first in guessed[:1]:
        if len(first) > 9 and (first[1:] > first[:-1]).all() and (first == np.floor(first)).all():
            reading.note(
                "rising", f"{quoted(name)} rises with every row. If it only numbers them, ignore it."
            )
        elif _is_shuffled_count(first):
            words = "has a whole number of its own in every row. If it names them, ignore it."
            reading.note("like_identifier", f"{quoted(name)} {words}")


def _is_shuffled_count(numbers: NDArray[np.float64]) -> bool:
    """Whether whole numbers are too close together to be all distinct by chance."""
    rows = len(numbers)
    is_dense = rows > 19 and bool(np.isfinite(numbers).all()) and np.ptp(numbers) < rows**2 / 10
    return bool(is_dense and (numbers == np.floor(numbers)).all() and count_whole(numbers) == rows)


def _values(column: Column, cells: Cells) -> "NDArray[np.float64] | pd.Series[str]":
    """What the frame holds: numbers, or an identifier's or a date's text as written."""
    if column.role == "identifier" and cells.written is not None:  # There, even NA is a name.
        return pd.Series(blank_missing(cells.written, frozenset({""})), dtype="str")
    if cells.numbers is not None and column.kind == "number":
        return cells.numbers
    if cells.numbers is None:
        return pd.Series(cells.texts, dtype="str")
    if cells.texts is None:
        return as_text(pd.Series(cells.numbers))
    return pd.Series(blank_missing(cells.texts.cast(pa.string())), dtype="str")


def as_text(numbers: "pd.Series[float]") -> "pd.Series[str]":
    """Numbers that are names, each with all its digits, and a whole one without a point."""
    return numbers.map(lambda x: repr(x + 0.0).removesuffix(".0"), na_action="ignore").astype("str")


def build_table(name: str, sha256: str, drafts: list[Cells], reading: Reading) -> Table:
    """Guess each column's role, apply the user's choices, and say what was done."""
    options = reading.options
    _check(options, [cells.name for cells in drafts])
    if codes := _numbers_among(options.missing):
        for cells in drafts:
            if cells.numbers is not None:
                cells.numbers = np.where(np.isin(cells.numbers, codes), np.nan, cells.numbers)
    numeric = [cells.numbers for cells in drafts if cells.numbers is not None]
    if not numeric and not options.categorical:
        raise InputError(
            "all_text",
            "The file has no numeric column: it is all text. If it holds numbers, set separator or "
            "decimal. If it holds categories, set categorical.",
        )
    if not len(numeric[0] if numeric else drafts[0].texts or ()):
        raise InputError("empty", "The file has no rows of data.")
    others = None
    if options.header is False and len(numeric) > 1:
        others = max(float(np.fmax.reduce(np.abs(numbers), initial=0)) for numbers in numeric[1:])
    columns = [
        text_column(cells, cells.texts)
        if cells.numbers is None
        else number_column(cells, cells.numbers, others if cells is drafts[0] else None)
        for cells in drafts
    ]
    label = _label(drafts, columns, options)
    columns = [
        _overrule(column, cells, label, options) for column, cells in zip(columns, drafts, strict=True)
    ]
    columns = [replace(c, kind="text") if c.identifies_rows and c.kind == "number" else c for c in columns]
    frame = pd.DataFrame(
        {column.name: _values(column, cells) for column, cells in zip(columns, drafts, strict=True)}
    )
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    as_written = [{"column": name} for name in (options.id, *options.categorical)]
    reading.notes = [n for n in reading.notes if n.kind != "stray_text" or n.fields not in as_written]
    _notes(columns, drafts, reading)
    reading.notes += (shapes := shape_notes(drafts, reading.options))
    if any(note.kind == "looks_like_matrix" for note in shapes):
        reading.notes = [note for note in reading.notes if note.kind != "like_classes"]
    written = {cells.name: cells.written or cells.texts for cells in drafts}
    worded = {note.fields["column"] for note in reading.notes if note.kind == "stray_text"}
    spellings = {
        name: texts
        for name, texts in written.items()
        if texts and (name in worded or len(texts[:400].unique()) <= 250)
    }
    lines = None if reading.lines is None else reading.lines[: len(frame)]
    return Table(
        name, sha256, frame, tuple(columns), tuple(reading.notes), options, reading.parts, spellings, lines
    )
