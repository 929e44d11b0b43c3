"""Text with a separator between its cells."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import NDArray

from kpca_core._utils.arrays import Indices
from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Cells, Reading, Texts
from kpca_lab.reading.layout import SAMPLE, Layout, Row, body_columns, find_layout, usual_width
from kpca_lab.reading.numerals import MISSING, is_number
from kpca_lab.reading.records import sample_rows, text_lines, text_rows
from kpca_lab.reading.separators import guess_separator
from kpca_lab.reading.words import counted, quoted

MARKED_LINE = re.compile(r"\n[ \t]*[#%/]")
BATCH = 400_000  # So many cells are held as Python strings at once.


def _regular_body(
    text: str, content: bytes, layout: Layout, separator: str
) -> tuple[list[Texts], Indices] | None:
    """The columns and the rows' lines, by Arrow's fast parser, or None if the rows need care."""
    start = sum(map(len, islice(text_lines(text, 0), layout.start)))

    def holds(*marks: str) -> bool:
        return any(text.find(mark[-1], start) >= 0 and text.find(mark, start) >= 0 for mark in marks)

    if not separator.isascii() or (holds("#", "%", "/") and MARKED_LINE.search(text, start)):
        return None
    has_quotes = holds('"')
    if has_quotes and (
        text.count('"', start) % 2 or holds('\\"') or (separator != " " and holds(f'{separator} "'))
    ):
        return None
    if separator == " " and (holds("\t", "  ", "'", "\n ", " \n") or text[start] == " "):
        return None
    is_same = text.isascii() and len(text) == len(content) and b"\r" not in content
    if not is_same:  # Otherwise the file's own bytes spare a copy.
        content, start = text.encode(), len(text[:start].encode())
    block = max(1 << 20, 1000 * layout.width)
    names = [str(place) for place in range(layout.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content)[start:],
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    lines = _row_lines(np.frombuffer(content, np.uint8, offset=start), len(table)) + layout.start + 1
    return (
        ([column.combine_chunks() for column in table.columns], lines) if len(lines) == len(table) else None
    )


def _row_lines(body: NDArray[np.uint8], rows: int) -> Indices:
    """The lines that start a row: those that are neither empty nor inside quotation marks."""
    is_end = body[:-1] == ord("\n")
    if np.count_nonzero(is_end) == rows - 1:
        return np.arange(rows)
    starts = np.append(0, np.flatnonzero(is_end) + 1)
    is_quoted = np.searchsorted(np.flatnonzero(body == ord('"')), starts) % 2 == 1
    return np.flatnonzero((body[starts] != ord("\n")) & ~is_quoted)


def _careful_body(
    text: str, layout: Layout, separator: str, keeps_marked: bool, reading: Reading
) -> tuple[list[Texts], Indices]:
    """The columns, row by row: past comments, padding and rows of the wrong length."""
    width = layout.width
    batches, flat, lines = [], list[str](), []
    comments, short, last = 0, list[Row](), None
    for row in text_rows(text, layout.start, separator, keeps_marked):
        cells = row.cells
        if row.is_comment:
            comments += 1
            continue
        last = row
        if len(cells) != width:
            numbers = sum(map(is_number, cells))
            is_long = any(cells[width:]) and not cells[width].startswith("#")
            is_remark = not numbers or (
                separator == " " and numbers == 1 and not any(map(is_number, cells[:2]))
            )
            if is_remark and (is_long or separator == " "):
                cells = [" ".join(cells)]
            elif is_long:
                raise InputError("long_row", _ragged(row, width, "Quote any cell that holds the separator"))
            elif len(cells) < width and numbers:
                short.append(row)
            cells = cells[:width] + [""] * (width - len(cells))
        flat += cells
        lines.append(row.line + 1)
        if len(flat) > BATCH:
            batches.append(pa.array(flat, pa.string()))
            flat = []
    if short and short[0] is last and not text.endswith("\n"):
        raise InputError("truncated", _ragged(short[0], width, "The file seems truncated"))
    if short and separator == " ":
        raise InputError(
            "short_row", _ragged(short[0], width, "Spaces cannot show which is missing: write NA for it")
        )
    if short:
        reading.note(
            "short_rows",
            f"Found {counted(len(short), 'row')} with fewer than {width} fields, "
            f"first on line {short[0].line + 1:,}. The last fields were read as missing.",
        )
    if comments:
        reading.note("comments", f"Skipped {counted(comments, 'comment line')} among the rows.")
    everything = pa.concat_arrays([*batches, pa.array(flat, pa.string())])
    return [everything[place::width] for place in range(width)], np.array(lines, dtype=np.intp)


def _ragged(row: Row, width: int, advice: str) -> str:
    start = quoted(" ".join(row.cells[:3]), 30)
    fields = counted(len(row.cells), "field")
    return f"Line {row.line + 1:,}, which starts {start}, has {fields}, not {width}. {advice}."


def _count_lines(text: str, content: bytes) -> int:
    if text.isascii() and b"\n" in content:  # NumPy counts several times faster.
        return int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
    return text.count("\n")


def read_delimited(text: str, content: bytes, reading: Reading) -> list[Cells]:
    """Read CSV, TSV and their like. `text` is the decoded `content`."""
    options, limits = reading.options, reading.limits
    start, lines = options.skip_rows or 0, _count_lines(text, content)
    if lines > limits.rows + SAMPLE:
        limits.check_shape(lines, 1)
    for line in islice(text_lines(text, start), 5):
        if len(line) > limits.columns * 40:
            raise InputError("limit", f"A line is too long for the limit of {limits.columns:,} columns.")
    separator = options.separator
    if hint := re.match(r'"?sep=([^"\n])"?\n', text):  # Excel's own hint.
        separator, start = separator or hint[1], max(start, 1)
    guessed = separator or guess_separator(text, start, reading)
    try:
        return _read(text, content, start, lines, guessed, reading)
    except InputError as error:
        if error.kind != "long_row" or separator or guessed != "\t":
            raise
        reading.options, reading.notes = options, []
        reading.note("doubled_tabs", "Some tabs are doubled, so any run of blanks was read as one separator.")
        try:
            return _read(text, content, start, lines, " ", reading)
        except ValueError:
            raise error from None


def _read(text: str, content: bytes, start: int, lines: int, separator: str, reading: Reading) -> list[Cells]:
    limits = reading.limits
    reading.settle(separator=separator)
    sample = sample_rows(text, start, separator, keeps_marked=True)
    width = usual_width(sample) if sample else 0
    # Where the first column is text, a row may really start with "#".
    firsts = [row.cells[0] for row in sample if len(row.cells) == width and not row.is_comment]
    keeps_marked = 2 * sum(is_number(cell) or cell in MISSING for cell in firsts[1:]) < len(firsts) - 1
    if not keeps_marked:
        sample = sample_rows(text, start, separator, keeps_marked=False)
    layout = find_layout(sample, reading)
    limits.check_shape(0, layout.width)
    if (lines - layout.start) * layout.width > limits.cells:
        limits.check_shape(lines - layout.start, layout.width)
    body = _regular_body(text, content, layout, separator) or _careful_body(
        text, layout, separator, keeps_marked, reading
    )
    return body_columns(*body, layout, reading)
