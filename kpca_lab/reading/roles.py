"""Which columns are features, which is the label, and which are left out."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kpca_core._utils.messages import ArgumentError, InputError
from kpca_lab.reading.draft import Cells, Reading, Texts
from kpca_lab.reading.numerals import DATE, blank_missing
from kpca_lab.reading.options import ReadOptions
from kpca_lab.reading.table import Column, Kind, Table
from kpca_lab.reading.words import listed, quoted

LABEL_NAME = re.compile(
    r"(class[ _.]?)?labels?|class(e|es)?|target|species|diagnosis|category", re.IGNORECASE
)
ID_NAME = re.compile(
    r"(?i:(^|[ _.-])(q?id|uuid|identifier)$|^id[ _.-]|^unnamed: 0$|^row.?names?$)|[a-z]I[dD]$"
)
SERIAL_NAME = re.compile(
    r"#|(index|idx|no|nr|num|key|row|obs|observation|case|subject|patient|sample|record|serial|code|zip"
    r"|participant|respondent|student|customer|user|employee|specimen|s[lr]?(?=[ _.]+no))"
    r"([ _.]{0,2}(code|no|nr|num|number|id|#))*\.?",
    re.IGNORECASE,
)
DATE_NAME = re.compile(r"(^|[ _.])(date|datum|day)$", re.IGNORECASE)
TIME_NAME = re.compile(r"time[ _.]?stamp|(^|[ _.])(date|time|epoch)$", re.IGNORECASE)
MOST_CLASSES = 10
MISSING_CODES = (-9, -99, -999, -9999, -99999, -99.9, -999.9, -200, 999, 9999, 99999)


def _is_class(levels: int, rows: int, most: int = MOST_CLASSES) -> bool:
    return 2 <= levels <= min(most, rows / 2)


def _count_whole(values: NDArray[np.float64]) -> int:
    """How many distinct values there are among whole numbers. In a small range, counting beats hashing."""
    if (low := values.min()) > values.max() - 10_000:
        return int(np.count_nonzero(np.bincount((values - low).astype(np.intp))))
    return len(pd.unique(values))


def _missing_code(numbers: NDArray[np.float64]) -> float | None:
    """A value such as -999 that lies far outside all the others."""
    for code in np.fmin.reduce(numbers), np.fmax.reduce(numbers):
        if code not in MISSING_CODES or len(rest := numbers[np.abs(numbers - code) > 0]) < 5:
            continue
        if code < 0 <= rest.min() or np.abs(rest - code).min() > np.ptp(rest) > 0:
            return float(code)
    return None


def _is_date(name: str, values: NDArray[np.float64]) -> bool:
    """Whether whole numbers are dates: 20240131, or a count of days or Unix time under a fitting name."""
    if TIME_NAME.search(name) and any(
        values.min() / unit > 5e8 and values.max() / unit < 4e9 for unit in (1, 1e3)
    ):
        return True
    if DATE_NAME.search(name) and values.min() > 20_000 and values.max() < 60_000:
        return True
    in_range = values.min() > 19000100 and values.max() < 21000000
    return bool(
        in_range
        and pd.to_datetime(values.astype(int).astype(str), format="%Y%m%d", errors="coerce").notna().all()
    )


def _identifier(cells: Cells, values: NDArray[np.float64], distinct: int, others: float | None) -> str | None:
    """Why whole numbers name rows, if they do. `others` is the largest value in later columns."""
    rows = len(values)
    if ID_NAME.search(cells.name) or (SERIAL_NAME.fullmatch(cells.name) and distinct > 0.8 * rows):
        return "an identifier, by its name"
    if rows > 3 and distinct == rows and values[0] in (0, 1) and (np.diff(values) == 1).all():
        return "row numbers"
    if cells.texts is not None and pc.any(pc.match_substring_regex(cells.texts[:200], r"^0\d{3,}$")).as_py():
        return "a code with leading zeros"
    if (
        others is not None
        and distinct > 0.8 * rows
        and values.min() > 0
        and np.median(values) > max(1e4, 10 * others)
    ):
        return "an identifier, by its long and nearly distinct numbers"
    return None


def _number_column(cells: Cells, numbers: NDArray[np.float64], others: float | None) -> Column:
    absent = np.isnan(numbers)
    values = numbers[~absent] if absent.any() else numbers
    if not values.size:
        return Column(cells.name, "number", "ignored", "empty", len(numbers), None)
    with np.errstate(all="ignore"):
        mean = float(values.mean())
    finite = bool(np.isfinite(mean))
    column = Column(
        cells.name, "number", "feature", "numeric", len(numbers) - values.size, mean if finite else None
    )
    if cells.is_row_name:
        return replace(column, role="ignored", reason="row names", identifies_rows=True)
    if finite and (values == np.floor(values)).all():
        is_exact = values.max() < 2**53
        distinct = _count_whole(values) if is_exact or cells.texts is None else len(cells.texts.unique())
        column = replace(column, looks_like_class=_is_class(distinct, values.size))
        if not cells.is_label and _is_date(cells.name, values):
            return replace(column, kind="date", role="ignored", reason="dates", looks_like_class=False)
        if not cells.is_label and (reason := _identifier(cells, values, distinct, others)):
            names_rows = distinct > values.size / 2
            return replace(
                column, role="ignored", reason=reason, identifies_rows=names_rows, looks_like_class=False
            )
    if len(numbers) > 1 and finite and values.min() == values.max():
        return replace(column, role="ignored", reason="constant")
    if 2 * values.size < len(numbers):
        return replace(column, role="ignored", reason="missing in most rows")
    return column


def _text_column(cells: Cells, texts: Texts) -> Column:
    values = texts.drop_null()
    distinct = len(values.unique())
    is_date = len(values) > 0 and pc.mean(pc.match_substring_regex(values[:200], DATE)).as_py() > 0.9
    kind: Kind = "date" if is_date else "text"
    is_row_name = cells.is_row_name and distinct > len(texts) / 2
    names_rows = is_row_name or distinct == len(texts) or bool(ID_NAME.search(cells.name))
    reason = "row names" if is_row_name else "dates" if is_date else "text"
    is_class = not is_date and not names_rows and _is_class(distinct, len(values), 3 * MOST_CLASSES)
    return Column(cells.name, kind, "ignored", reason, texts.null_count, None, is_class, names_rows)


def _label(drafts: list[Cells], columns: list[Column], options: ReadOptions) -> tuple[str, str]:
    """The label's name, which is empty if there is none, and the reason."""
    if options.label is not None:
        return options.label, "chosen as the label"
    free = [column for column in columns if column.name not in (*options.ignore, *(options.features or ()))]
    own = {cells.name for cells in drafts if cells.is_label}
    for reason, found in (
        ("the file's own label", [column for column in free if column.name in own]),
        ("the label, by its name", [column for column in free if LABEL_NAME.fullmatch(column.name)]),
        (
            "text with few values",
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
    }
    known = set(names)
    for option, wanted in chosen.items():
        for name in wanted:
            if name not in known:
                raise ArgumentError(
                    option, f"there is no column {quoted(name)}. The columns are {listed(names)}.", joint=": "
                )
    if options.label and options.label in (*options.ignore, *(options.features or ())):
        raise InputError(
            "two_roles", f"Column {quoted(options.label)} cannot be the label and also a feature or ignored."
        )


def _overrule(column: Column, cells: Cells, label: tuple[str, str], options: ReadOptions) -> Column:
    if column.name == label[0]:
        return replace(column, role="label", reason=label[1])
    if column.name in options.ignore:
        return replace(column, role="ignored", reason="left out by choice")
    if options.features is not None and column.name in options.features:
        if cells.numbers is None:
            raise InputError(
                "text_feature",
                f"Column {quoted(column.name)} holds {column.reason}, so it cannot be a feature.",
            )
        return replace(
            column, kind="number", role="feature", reason="chosen as a feature", identifies_rows=False
        )
    if column.role == "feature" and options.features is not None:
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
    if classes := [column.name for column in columns if column.role == "feature" and column.looks_like_class]:
        words = "Kept as features, though each has so few whole values that it looks like a class"
        advice = "If one is a class, make it the label."
        reading.note("like_classes", f"{words}: {listed(classes, 12)}. {advice}", columns=classes)
    guessed = [
        (column.name, cells.numbers)
        for column, cells in zip(columns, drafts, strict=True)
        if column.reason == "numeric" and cells.numbers is not None
    ]
    for name, numbers in guessed:
        if (code := _missing_code(numbers)) is not None:
            coded[code].append(name)
    for code, names in coded.items():
        words = (
            f"{code:g} stands apart from the other values of {listed(names, 8)}, and was read as a number."
        )
        reading.note("missing_code", f"{words} If it marks a missing value, set missing.", code=code)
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
    return bool(is_dense and (numbers == np.floor(numbers)).all() and _count_whole(numbers) == rows)


def _values(column: Column, cells: Cells) -> "NDArray[np.float64] | pd.Series[str]":
    """What the frame holds: numbers, or an identifier's or a date's text as written."""
    if cells.numbers is not None and column.kind == "number":
        return cells.numbers
    if cells.numbers is None:
        return pd.Series(cells.texts, dtype="str")
    texts = (
        cells.texts
        if cells.texts is not None
        else pc.cast(pa.array(cells.numbers, from_pandas=True), pa.int64(), safe=False)
    )
    return pd.Series(blank_missing(texts.cast(pa.string())), dtype="str")


def build_table(name: str, sha256: str, drafts: list[Cells], reading: Reading) -> Table:
    """Guess each column's role, apply the user's choices, and say what was done."""
    options = reading.options
    _check(options, [cells.name for cells in drafts])
    if codes := [float(marker) for marker in options.missing if re.fullmatch(r"[-+]?\d+\.?\d*", marker)]:
        for cells in drafts:
            if cells.numbers is not None:
                cells.numbers = np.where(np.isin(cells.numbers, codes), np.nan, cells.numbers)
    numeric = [cells.numbers for cells in drafts if cells.numbers is not None]
    if not numeric:
        raise InputError(
            "all_text",
            "The file has no numeric column: it is all text. If it holds numbers, set separator or decimal.",
        )
    if not len(numeric[0]):
        raise InputError("empty", "The file has no rows of data.")
    others = None
    if options.header is False and len(numeric) > 1:
        others = max(float(np.fmax.reduce(np.abs(numbers), initial=0)) for numbers in numeric[1:])
    columns = [
        _text_column(cells, cells.texts)
        if cells.numbers is None
        else _number_column(cells, cells.numbers, others if cells is drafts[0] else None)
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
    _notes(columns, drafts, reading)
    spellings = {
        column.name: cells.texts
        for column, cells in zip(columns, drafts, strict=True)
        if column.kind == "number" and cells.texts is not None and len(cells.texts[:400].unique()) <= 250
    }
    return Table(name, sha256, frame, tuple(columns), tuple(reading.notes), options, reading.parts, spellings)
