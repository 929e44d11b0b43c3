"""Written cells as numbers: missing markers, decimal commas, grouped digits, and units."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kpca_lab.reading.draft import Cells, Reading, Texts
from kpca_lab.reading.options import SHEETS, AmbiguousError
from kpca_lab.text import counted, listed, quoted

MISSING = frozenset(
    {"", "?", "-", "--", "–", "—", ".", "..", "...", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "\\N"}
    | {"NaN", "nan", "NAN", "-nan", "NaT", "NULL", "null", "Null", "None", "missing"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}
)
WORDS = {"-", "--", ".", "na", "None", "missing"}  # Markers among numbers, but values among words.
SPACES = " \u00a0\u202f\u2009"
# These patterns serve both Python and Arrow, so they keep to the syntax that the two share.
ORNAMENT = rf"[{SPACES}]*[$€£¥%][{SPACES}]*|^'|^=\"|\"$|\s+#.*$"
NEGATIVE = r"^\((.*)\)$|^(.*[0-9])-$"  # As accountants write it.
FULL_WIDTH = str.maketrans("０１２３４５６７８９．，＋－", "0123456789.,+-")
DATE = (
    r"^(?:(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|\d{4}-\d\d"
    r"|\d\d?[- ][A-Z][a-z]{2,8}[- ]\d{2,4}|[A-Z][a-z]{2,8} \d\d?, \d{4})(?:[ T]\d\d?:\d\d.*)?"
    r"|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?)$"
)
_AS_PROGRAMS = bytes.maketrans(b",dD", b".ee")
MOSTLY = 0.8  # A column with this share of numbers is numeric, and its stray words are missing values.


def _pattern(decimal: str, thousands: str | None = None) -> str:
    marks = {None: f"{'.' if decimal == ',' else ','}{SPACES}'’", " ": SPACES, "'": "'’"}.get(
        thousands, thousands
    )
    grouped = rf"|[1-9][0-9]{{0,2}}(?:(?:[{marks}][0-9]{{2}})*[{marks}][0-9]{{3}})+" if marks else ""
    digits = rf"(?:[0-9]+{grouped})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return rf"^[-+]?(?:(?:{digits})(?:[eEdD][-+]?[0-9]+)?|(?i:inf|infinity))$"


EITHER = re.compile(f"{_pattern('.')}|{_pattern(',')}")


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with either decimal mark."""
    if len(cell) > 400:
        return False
    if EITHER.match(cell):
        return True
    bare = re.sub(ORNAMENT, "", cell.translate(FULL_WIDTH)).replace("−", "-")
    return bool(EITHER.match(re.sub(NEGATIVE, r"-\1\2", bare)))


def blank_missing(texts: Texts, markers: frozenset[str] = MISSING) -> Texts:
    """The cells trimmed, and null where they hold a missing marker."""
    texts = pc.utf8_trim_whitespace(texts)
    blank = pc.is_in(texts, pa.array(list(markers)))
    return pc.if_else(blank, None, texts) if blank.true_count else texts


def _rewritten(texts: Texts, change: Callable[[NDArray[np.uint8]], NDArray[np.uint8]]) -> Texts:
    """The cells with their bytes changed one for one, which is far quicker than any pattern."""
    valid, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1]
    own = pa.py_buffer(change(np.frombuffer(data, np.uint8)[ends[0] : ends[-1]]))
    cells = pa.StringArray.from_buffers(len(texts), pa.py_buffer(ends - ends[0]), own)
    return pc.if_else(texts.is_valid(), cells, None) if valid and texts.null_count else cells


def _shapes(texts: Texts) -> Texts:
    """A dictionary of the cells with every digit as 1. It is short, so patterns are quick on it."""
    return _rewritten(
        texts, lambda data: np.where(data - np.uint8(48) < 10, np.uint8(49), data)
    ).dictionary_encode()


def _matching(shapes: Texts, pattern: str) -> Texts:
    return pc.match_substring_regex(shapes.dictionary, pattern).take(shapes.indices)


def plain_numbers(texts: Texts) -> Texts | None:
    """The cells as numbers, if all are written as a program would."""
    try:
        texts[:20].cast(pa.float64())  # A cast that fails is slow, so try a few cells first.
        return texts.cast(pa.float64())
    except pa.ArrowInvalid:
        return None


@dataclass
class _Written:
    """A column of numbers that are not all plain, with the cells that fit each decimal mark."""

    column: Cells
    texts: Texts
    bare: Texts
    shapes: Texts  # of the bare cells
    fits: dict[str, Texts]

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell can only be read with."""
        pairs = (".", ","), (",", ".")
        return {
            mark for mark, other in pairs if pc.any(pc.and_not(self.fits[mark], self.fits[other])).as_py()
        }

    def open_cell(self) -> str | None:
        """A cell such as 1,234, whose value depends on the decimal mark."""
        both = pc.and_(pc.and_(self.fits["."], self.fits[","]), _matching(self.shapes, "[.,]"))
        return str(self.bare[pc.index(both, True).as_py()].as_py()) if both.true_count else None


def _written(column: Cells, texts: Texts, reading: Reading) -> _Written | None:
    """The column, if most of it is numbers, or if it is a feature of rows that a fit is applied to."""
    options = reading.options
    is_due = (
        options.every_row
        and column.name in (options.features or ())
        and column.name not in options.categorical
    )
    sample = texts.drop_null()[:: max(1, len(texts) // 50)].to_pylist()
    if sum(map(is_number, sample)) < len(sample) / 3 and not is_due:
        return None
    bare = texts
    if _matching(shapes := _shapes(bare), "[$€£¥%]").true_count:
        shapes = _shapes(bare := pc.utf8_trim(bare, f"$€£¥%{SPACES}"))
    if _matching(shapes, rf"[^-+0-9.,eE{SPACES}'’]|^'|-$").true_count:
        if _matching(shapes, "[０-９]").true_count:
            bare = pa.array([cell and cell.translate(FULL_WIDTH) for cell in texts.to_pylist()], pa.string())
        bare = pc.replace_substring(pc.replace_substring_regex(bare, ORNAMENT, ""), "−", "-")
        shapes = _shapes(bare := pc.replace_substring_regex(bare, NEGATIVE, r"-\1\2"))
    fits = {mark: _matching(shapes, _pattern(mark, options.thousands)) for mark in ".,"}
    for mark in ".,":  # A shape does not show the zero that rules out 0,123 as thousands.
        if (grouped := pc.and_(fits[mark], _matching(shapes, rf"[^-+0-9eEdD{mark}]"))).true_count:
            zeros = reduce(pc.or_, (pc.starts_with(bare, sign + "0") for sign in ("", "-", "+")))
            fits[mark] = pc.and_not(fits[mark], pc.and_(grouped, zeros))
    for mark in ".,":
        overruled = options.decimal not in (None, mark) and options.format not in SHEETS
        if overruled or options.thousands == mark:
            fits[mark] = pc.and_(fits[mark], False)
    either = pc.or_(*fits.values())
    strays = len(texts.filter(pc.invert(either)).unique())
    share = pc.mean(either).as_py()
    return (
        _Written(column, texts, bare, shapes, fits)
        if is_due or share >= MOSTLY or (share > 0.5 and strays == 1)
        else None
    )


def _decimal(written: _Written, in_file: set[str], reading: Reading) -> str:
    """A column's decimal mark: by the user's word, its own cells, other columns, or the separator."""
    for marks in ({reading.options.decimal} - {None}, written.marks, in_file):
        if len(marks) == 1:
            return str(next(iter(marks)))
    if (cell := written.open_cell()) is None:
        return "."
    name = quoted(written.column.name)
    cause = f"{quoted(cell)} in column {name} may hold a decimal or a thousands mark."
    if "," in cell and reading.options.separator != ";":
        raise AmbiguousError(cause, "decimal", (".", ","))
    mark = "," if "," in cell else "."
    if not any(note.kind == "open_decimal" for note in reading.notes):
        reading.note("open_decimal", f"{cause} It was read as a decimal mark. Set decimal to change that.")
    return mark


def _percentages(written: _Written) -> NDArray[np.bool_]:
    """Which cells have a percent sign, even inside an accountant's brackets."""
    if written.bare is written.texts:
        return np.zeros(len(written.texts), dtype=bool)
    return np.asarray(_matching(_shapes(written.texts), "^[^#]*%").fill_null(False))


def _convert(written: _Written, decimal: str, reading: Reading) -> None:
    other = "," if decimal == "." else "."
    values = np.full(len(written.bare), np.nan)
    for mark, cells in (
        (decimal, written.fits[decimal]),
        (other, pc.and_not(written.fits[other], written.fits[decimal])),
    ):
        chosen = cells.fill_null(False)
        if not chosen.true_count:
            continue
        digits = written.bare if chosen.true_count == len(chosen) else written.bare.filter(chosen)
        for grouping in {*f".,{SPACES}'’"} & {*"".join(written.shapes.dictionary.to_pylist())} - {mark}:
            digits = pc.replace_substring(digits, grouping, "")
        digits = _rewritten(
            digits, lambda data: np.frombuffer(data.tobytes().translate(_AS_PROGRAMS), np.uint8)
        )
        values[chosen.to_numpy(zero_copy_only=False)] = digits.cast(pa.float64()).to_numpy()
    name = quoted(written.column.name)
    if len(written.marks) == 2:
        reading.note(
            "mixed_decimals",
            f"Column {name} mixes decimal points and decimal commas. Both were read.",
            column=written.column.name,
        )
    percent = _percentages(written)
    if percent.any():
        values[percent] /= 100
        reading.note(
            "percentages",
            f"Column {name} holds percentages, read as fractions: 50% is 0.5.",
            column=written.column.name,
        )
    strays = np.flatnonzero(np.isnan(values) & written.texts.is_valid().to_numpy(zero_copy_only=False))
    if strays.size:
        reading.note(
            "stray_text",
            f"Column {name} has text in {counted(strays.size, 'row')}, read as missing: "
            f"{listed(written.texts.take(strays).unique().to_pylist(), 3)}, first in row {strays[0] + 1:,}.",
            column=written.column.name,
        )
    written.column.numbers = values


def parse_numbers(columns: list[Cells], reading: Reading) -> None:
    """Give `numbers` to each written column that holds them, and settle the decimal mark."""
    options = reading.options
    unusual: list[_Written] = []
    plain: list[tuple[Cells, Texts]] = []
    for column in columns:
        if column.texts is None or column.numbers is not None:
            continue
        texts = column.written = column.texts
        numbers = None if options.missing else plain_numbers(texts)
        if numbers is None:
            texts = blank_missing(texts, MISSING.union(options.missing))
            numbers = plain_numbers(texts)
        if numbers is not None:
            column.numbers = numbers.to_numpy(zero_copy_only=False)
            plain.append((column, texts))
        elif written := _written(column, texts, reading):
            unusual.append(written)
        else:
            texts = blank_missing(column.texts, (MISSING - WORDS).union(options.missing))
        column.texts = texts
    in_file = reading.decimals.union(*(written.marks for written in unusual))
    if unusual or options.decimal == "," or options.thousands == "." or options.separator == ";":
        # Here a point may group thousands, so the plain columns are witnesses, and some are suspects.
        for column, texts in plain:
            pointed = texts.filter(pc.match_substring(texts, "."))
            if not len(pointed):
                continue
            grouped = (pc.match_substring_regex(some, _pattern(",")) for some in (pointed[:200], pointed))
            if options.decimal != "," and not all(pc.all(fits).as_py() for fits in grouped):
                in_file.add(".")
                continue
            column.numbers = None
            if written := _written(column, blank_missing(texts), reading):
                unusual.append(written)
    used = set(in_file)
    for written in unusual:
        decimal = _decimal(written, in_file, reading)
        _convert(written, decimal, reading)
        if (cell := written.open_cell()) is not None:
            used.add(decimal)
            if decimal not in cell and not options.decimal:
                reading.note(
                    "thousands",
                    f"In column {quoted(written.column.name)}, {quoted(cell)} was read as thousands.",
                )
    if "," in used:
        reading.note("decimal_comma", "Commas in numbers were read as decimal marks.")
    if options.decimal is None and len(used) < 2:
        reading.settle(decimal=next(iter(used), "," if options.thousands == "." else "."))
