"""What a column or a table looks like: a feature, a class or a date; a matrix, or a transposed table."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from kpca_core.common import Matrix, Note
from kpca_lab.reading.draft import Cells, Texts
from kpca_lab.reading.layout import FEATURES_NAME, is_scale
from kpca_lab.reading.numerals import DATE
from kpca_lab.reading.options import ReadOptions
from kpca_lab.reading.table import Column, Kind
from kpca_lab.text import quoted

ID_NAME = re.compile(
    r"(?i:(^|[ _.-])(q?id|uuid|identifier)$|^id[ _.-]|^unnamed: 0$|^row.?names?$)|[a-z]I[dD]$"
)
SERIAL_NAME = re.compile(
    r"#|(index|idx|no|nr|num|key|row|obs|observation|case|subject|patient|sample|record|serial|code|zip"
    r"|participant|respondent|student|customer|user|employee|specimen|s[lr]?(?=[ _.]+no))"
    r"([ _.]{0,2}(code|no|nr|num|number|id|#))*\.?",
    re.IGNORECASE,
)
_UNIT = "subject|patient|participant|respondent|student|customer|user|employee|specimen|sample"
_SET = "animal|donor|plot|batch"  # These often name a few classes instead.
UNIT_NAME = re.compile(_UNIT, re.IGNORECASE)
GROUP_NAME = re.compile(
    rf"({_UNIT}|{_SET}|case|record|u?subj|pat|pt)[ _.-]{{0,2}}(code|no|nr|num|number|id|#)\.?",
    re.IGNORECASE,
)
DATE_NAME = re.compile(r"(^|[ _.])(date|datum|day)$", re.IGNORECASE)
TIME_NAME = re.compile(r"time[ _.]?stamp|(^|[ _.])(date|time|epoch)$", re.IGNORECASE)
MOST_CLASSES = 10
# Reasons for a column's role.
FEW_VALUES = "text with few values"
CONSTANT, ROUNDED, REPEATED = "constant", "constant up to rounding", "a repeated identifier, by its name"


def _is_class(levels: int, rows: int, most: int = MOST_CLASSES) -> bool:
    return 2 <= levels <= min(most, rows / 2)


def count_whole(values: NDArray[np.float64]) -> int:
    """How many distinct values there are among whole numbers. In a small range, counting beats hashing."""
    if (low := values.min()) > values.max() - 10_000:
        return int(np.count_nonzero(np.bincount((values - low).astype(np.intp))))
    return len(pd.unique(values))


def is_constant(values: NDArray[np.float64]) -> bool:
    """Whether finite values differ by no more than arithmetic's rounding, as a sum of shares does from 1."""
    low, high = float(values.min()), float(values.max())
    spread, size = high - low, max(high, -low)
    if size < 1e-14:  # What is left of a difference that should be zero lies on the grid of larger numbers.
        return not spread or not np.any(values % 2.0**-60)
    if spread < 5e-3 * size < 0.51 and np.median(values) in (1, 100) and len(np.unique(values)) < 8:
        return True  # Shares or percentages that were rounded, and then added up.
    if spread > 5e-7 * size or spread >= 1:
        return False
    levels = np.unique(values)
    is_single = len(levels) < 9 and all(
        x in (float(np.float32(x)), float(str(np.float32(x)))) for x in levels.tolist()
    )
    return spread <= 1e-14 * size or is_single


def _names_groups(cells: Cells, distinct: int, rows: int) -> bool:
    """Whether an identifier averages two rows a value. A bare “student” with few values is a yes or a no."""
    is_named = ID_NAME.search(cells.name) or GROUP_NAME.fullmatch(cells.name)
    is_named = is_named or (UNIT_NAME.fullmatch(cells.name) if distinct > 3 else None)
    is_named = is_named or (re.fullmatch(_SET, cells.name.lower()) if distinct >= 10 else None)
    is_index = cells.is_row_name or re.match("(?i)unnamed|row.?name", cells.name)
    return bool(is_named) and not is_index and not cells.is_label and 2 <= distinct <= rows / 2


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


def number_column(cells: Cells, numbers: NDArray[np.float64], others: float | None) -> Column:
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
    if cells.aside:
        is_class = cells.aside == "categories" and _is_class(len(pd.unique(values)), values.size)
        return replace(column, role="ignored", reason=cells.aside, looks_like_class=is_class)
    if finite and (values == np.floor(values)).all():
        is_exact = values.max() < 2**53
        distinct = count_whole(values) if is_exact or cells.texts is None else len(cells.texts.unique())
        column = replace(column, looks_like_class=_is_class(distinct, values.size))
        if not cells.is_label and _is_date(cells.name, values):
            return replace(column, kind="date", role="ignored", reason="dates", looks_like_class=False)
        groups = _names_groups(cells, distinct, values.size if absent[0] else len(numbers))
        if not cells.is_label and (
            reason := _identifier(cells, values, distinct, others) or REPEATED * groups
        ):
            column = replace(column, identifies_rows=distinct > values.size / 2, names_groups=groups)
            return replace(column, role="ignored", reason=reason, looks_like_class=False)
    if len(numbers) > 1 and finite and values.min() == values.max():
        return replace(column, role="ignored", reason=CONSTANT)
    if len(numbers) > 1 and finite and 2 * values.size >= len(numbers) and is_constant(values):
        return replace(column, role="ignored", reason=ROUNDED)
    if 2 * values.size < len(numbers):
        return replace(column, role="ignored", reason="missing in most rows")
    return column


def text_column(cells: Cells, texts: Texts) -> Column:
    values = texts.drop_null()
    distinct = len(values.unique())
    is_date = len(values) > 0 and pc.mean(pc.match_substring_regex(values[:200], DATE)).as_py() > 0.9
    kind: Kind = "date" if is_date else "text"
    is_row_name = cells.is_row_name and distinct > len(texts) / 2
    names_rows = is_row_name or distinct == len(texts) or bool(ID_NAME.search(cells.name))
    groups = _names_groups(cells, distinct, len(texts) if texts[:1].null_count == 0 else len(values))
    reason = (
        "row names" if is_row_name else "dates" if is_date else REPEATED if groups else cells.aside or "text"
    )
    is_class = not (is_date or names_rows or groups) and _is_class(distinct, len(values), 3 * MOST_CLASSES)
    return Column(cells.name, kind, "ignored", reason, texts.null_count, None, is_class, names_rows, groups)


_MARKER = re.compile(r"rs\d+|cg\d{8}|ENS[A-Z]{1,4}\d{11}|ILMN_\d+|\d+_([sx]_)?at$|(?i:otu|asv)_?\d+")
DOUBTS = ("looks_transposed", "looks_like_matrix")  # Kinds of note that put any verdict in doubt.


def shape_notes(columns: list[Cells], options: ReadOptions) -> list[Note]:
    """What the table seems to be, if it is not observations by features."""
    numeric = [column.numbers for column in columns if column.numbers is not None]
    count = len(numeric[0]) if numeric else 0
    if 2 < count <= len(numeric) <= count + 2:
        for square in (numeric[-count:], numeric[:count]):
            if kind := _matrix_kind(np.array(square)):
                what = "a Gram matrix" if kind == "gram" else "a distance matrix"
                words = f"The table is square and symmetric, so it seems to be {what} and not features."
                return [
                    Note(
                        "looks_like_matrix",
                        f"{words} To analyse it so, set matrix (--matrix {kind}).",
                        matrix=kind,
                    )
                ]
    if options.transposed is None and len(numeric) > 2 and (sign := _sideways(columns, options)):
        advice = "If each column is an observation, set transposed (--transposed)."
        return [Note("looks_transposed", f"Each row was read as an observation, but {sign}. {advice}")]
    return []


def _matrix_kind(square: Matrix) -> str:
    known = np.where(np.isfinite(square), square, square.T)
    size = np.abs(known).max()
    if not 0 < size < np.inf or not np.allclose(known, known.T, rtol=1e-3, atol=1e-5 * size):
        return ""
    return (
        "distance"
        if np.abs(np.diagonal(known)).max() <= 1e-6 * size and known.min() >= -1e-6 * size
        else "gram"
    )


def _sideways(columns: list[Cells], options: ReadOptions) -> str:
    if [column.name.lower() for column in columns[:2]] in (["name", "description"], ["row id", "row m/z"]):
        return "its first headings are those of a table of genes or of peaks"
    for first in columns[: 1 + columns[0].is_row_name]:
        values = None if first.numbers is None else first.numbers[:200]
        is_axis = (
            values is not None and len(values) > 4 and bool(np.isfinite(values).all()) and is_scale(values)
        )
        names_rows = (
            first.numbers is None
            and first.texts is not None
            and 2 * len(first.texts.unique()) > len(first.texts)
        )
        if FEATURES_NAME.search(first.name) and (is_axis or names_rows or first.name.lower().endswith("id")):
            return f"the first heading, {quoted(first.name)}, names features"
        if names_rows and first.texts and all(_MARKER.match(str(x)) for x in first.texts[:20].to_pylist()):
            return f"the rows have the names of genetic markers, such as {quoted(first.texts[0].as_py())}"
        is_unnamed = options.header is False or first.is_row_name or first.name.lower() in ("x", "x1")
        if values is not None and is_axis and is_unnamed and abs(values[0]) > 1:
            return "the first column rises or falls steadily, as wavelengths do"
    return ""
