"""Text with a separator between its cells."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from kpca_core.common import Indices, InputError
from kpca_lab.reading.body import body_columns
from kpca_lab.reading.draft import Cells, Reading, Texts
from kpca_lab.reading.layout import SAMPLE, Layout, Row, find_layout, ragged, usual_width
from kpca_lab.reading.numerals import MISSING, is_number
from kpca_lab.reading.records import guess_separator, sample_rows, text_lines, text_rows, unwrapped
from kpca_lab.reading.summaries import SUMMARY
from kpca_lab.text import counted

Bytes = NDArray[np.uint8]
Parsed = tuple[list[Texts], Indices, dict[int, str]]  # The columns, their lines, and any other rows by line.
BATCH = 400_000  # So many cells are held as Python strings at once.
_LARGE = 1000  # lines, from which measurements are parsed straight into numbers
_END, _QUOTE, _SPACE, _TAB = b'\n" \t'


def _squeezed(body: Bytes, has_quotes: bool) -> Bytes:
    """One space between cells, and none at a line's ends."""
    blank = (body == _SPACE) | (body == _TAB)
    if has_quotes:
        blank &= ~np.bitwise_xor.accumulate(body == _QUOTE)
    kept = ~(blank & np.append(blank[1:] | (body[1:] == _END), True))
    body, blank = body[kept], blank[kept]
    body[blank] = _SPACE
    return np.asarray(body[~(blank & np.append(True, body[:-1] == _END))])


def _measurements(rows: Iterable[Row], layout: Layout, reading: Reading) -> tuple[str, list[int]]:
    """A decimal mark, and the columns whose first rows are so plainly measurements that their text can go."""
    options, table = (
        reading.options,
        [row.cells for row in islice(rows, SAMPLE) if len(row.cells) == layout.width],
    )
    names = layout.names or [f"x{place + 1}" for place in range(layout.width)]
    for mark in [options.decimal] if options.decimal else ".,":
        telling = re.compile(rf"[-+]?\d*[{mark}](\d\d?|\d{{4,}})([eE][-+]?\d+)?|-?0[{mark}]\d+")
        places = [
            place
            for place, cells in enumerate(zip(*table, strict=True))
            if len({*cells}) > 0.8 * SAMPLE
            and any(map(telling.fullmatch, cells))
            and names[place] != options.id
        ]
        if places and mark != options.thousands and not options.transposed:
            return mark, places
    return ".", []


def _parsed(body: Bytes, layout: Layout, reading: Reading, mark: str, numeric: list[int]) -> Parsed | None:
    """By Arrow, with the `numeric` columns as numbers. None if it cannot."""
    odd, names = dict[int, str](), [str(place) for place in range(layout.width)]

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    types = dict.fromkeys(names, pa.string()) | {str(place): pa.float64() for place in numeric}
    markers, separator = [*MISSING, *reading.options.missing], reading.options.separator
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=max(1 << 20, 1000 * layout.width)
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, check_utf8=False, decimal_point=mark, null_values=markers
            ),
        )
    except pa.ArrowInvalid:
        return None
    lines = _row_lines(body, len(table) + len(odd)) + layout.start
    if len(lines) != len(table) + len(odd):
        return None
    odd, lines = {int(lines[place]): row for place, row in odd.items()}, np.delete(lines, list(odd))
    if (
        0 not in numeric
        and (marked := pc.match_substring_regex(table[0], r"^[ \t]*(#|%|//)").to_numpy()).any()
    ):
        every = body.tobytes().split(b"\n")  # These may be comments.
        odd |= {line: every[line - layout.start].decode() for line in lines[marked].tolist()}
        table, lines = table.filter(~marked), lines[~marked]
    return [column.combine_chunks() for column in table.columns], lines, odd


def _plain_body(text: str, layout: Layout, separator: str) -> Bytes | None:
    """The bytes from the first row of data on, unless they are quoted in a way that Arrow would misread."""
    head = "".join(islice(text_lines(text, 0), layout.start))
    has_quotes = text.find('"', len(head)) >= 0
    if not separator.isascii() or (separator == " " and text.find("'", len(head)) >= 0):
        return None
    body = np.frombuffer(text.encode(), np.uint8, offset=len(head.encode()))
    if has_quotes:
        quotes = np.flatnonzero(body == _QUOTE)
        before = body[quotes - 1]
        if len(quotes) % 2 or ord("\\") in before or (separator != " " and _SPACE in before[::2]):
            return None
    return _squeezed(body, has_quotes) if separator == " " else body


def _row_lines(body: Bytes, rows: int) -> Indices:
    """The lines that start a row: those that are neither empty nor inside quotation marks."""
    is_end = body[:-1] == _END
    if np.count_nonzero(is_end) == rows - 1:
        return np.arange(rows)
    starts = np.append(0, np.flatnonzero(is_end) + 1)
    is_quoted = np.searchsorted(np.flatnonzero(body == _QUOTE), starts) % 2 == 1
    return np.flatnonzero((body[starts] != _END) & ~is_quoted)


def _mended(
    rows: Iterable[Row], layout: Layout, open_line: int, reading: Reading
) -> tuple[list[Texts], Indices]:
    """The same for rows that may be comments, remarks or of the wrong length. `open_line` has no line end."""
    width, is_spaced = layout.width, reading.options.separator == " "
    batches, flat, lines, comments, short = [], list[str](), [], 0, list[Row]()
    for row in rows:
        cells = row.cells
        if row.is_comment:
            comments += 1
            continue
        if len(cells) != width:
            numbers = sum(map(is_number, cells))
            is_long = any(cells[width:]) and not cells[width].startswith("#")
            is_remark = not numbers or (is_spaced and numbers == 1 and not any(map(is_number, cells[:2])))
            if is_remark and (is_long or is_spaced):
                names = layout.names or []
                cells = names if names and (cells[1:] == names or cells == names[1:]) else [" ".join(cells)]
            elif is_long and not (SUMMARY.fullmatch(cells[0]) and len(cells) == width + 1):
                raise ragged("long_row", row, width)
            elif len(cells) < width and numbers:
                short.append(row)
            cells = cells[:width] + [""] * (width - len(cells))
        flat += cells
        lines.append(row.line)
        if len(flat) > BATCH:
            batches.append(pa.array(flat, pa.string()))
            flat = []
    if short and (short[0].line == open_line or is_spaced or layout.has_row_names):
        raise ragged("truncated" if short[0].line == open_line else "short_row", short[0], width)
    if short:
        words = f"Found {counted(len(short), 'row')} with fewer than {width} fields, first on line"
        reading.note("short_rows", f"{words} {short[0].line + 1:,}. The last fields were read as missing.")
    if comments:
        reading.note("comments", f"Skipped {counted(comments, 'comment line')} among the rows.")
    everything = pa.concat_arrays([*batches, pa.array(flat, pa.string())])
    return [everything[place::width] for place in range(width)], np.array(lines, dtype=np.intp)


def text_body(text: str, layout: Layout, reading: Reading, keeps_marked: bool = False) -> list[Cells]:
    """The columns of a text whose layout and separator are settled. It tries the quickest way first."""
    separator = str(reading.options.separator)
    body, rows = (
        _plain_body(text, layout, separator),
        partial(text_rows, text, layout.start, separator, keeps_marked),
    )
    count = text.count("\n") if body is None else layout.start + int(np.count_nonzero(body == _END))
    reading.check_shape(count - layout.start + (not text.endswith("\n")), layout.width, SAMPLE)
    mark, numeric = _measurements(rows(), layout, reading) if count > _LARGE else (".", [])
    for typed in dict.fromkeys([tuple(numeric), ()]):
        if body is None or (parsed := _parsed(body, layout, reading, mark, list(typed))) is None:
            continue
        (texts, lines, odd), notes = parsed, len(reading.notes)
        others = (
            replace(row, line=at)
            for at in sorted(odd)
            for row in text_rows(odd[at], 0, separator, keeps_marked)
        )
        more, their_lines = _mended(others, layout, count, reading)
        if any(any(more[place].to_pylist()) for place in typed):
            del reading.notes[notes:]
            continue
        if len(their_lines):
            more = [
                pa.nulls(len(each), pa.float64()) if at in typed else each for at, each in enumerate(more)
            ]
            order = np.argsort(lines := np.append(lines, their_lines))
            texts = [pa.concat_arrays(both).take(order) for both in zip(texts, more, strict=True)]
            lines = lines[order]
        reading.decimals = {mark} if typed else set()
        return body_columns(texts, lines + 1, layout, reading)
    texts, lines = _mended(rows(), layout, count, reading)
    return body_columns(texts, lines + 1, layout, reading)


def read_delimited(text: str, reading: Reading) -> list[Cells]:
    """Read CSV, TSV and their like."""
    options, limits, start = reading.options, reading.limits, reading.options.skip_rows or 0
    for line in islice(text_lines(text, start), 5):
        if len(line) > (limits.rows if options.transposed else limits.columns) * 40:
            raise InputError("limit", f"A line is too long for the limit of {limits.columns:,} columns.")
    text, separator = unwrapped(text, reading), options.separator
    if hint := re.match(r'"?sep=([^"\n])"?\n', text):  # Excel's own hint.
        separator, start = separator or hint[1], max(start, 1)
    guessed, notes = separator or guess_separator(text, start, reading), list(reading.notes)
    try:
        return _read(text, start, guessed, reading)
    except InputError as error:
        if error.kind != "long_row" or separator or guessed != "\t" or "\t\t" not in text:
            raise
        reading.options, reading.notes = options, notes
        reading.note("doubled_tabs", "Some tabs are doubled, so any run of blanks was read as one separator.")
        try:
            return _read(text, start, " ", reading)
        except ValueError:
            raise error from None


def _read(text: str, start: int, separator: str, reading: Reading) -> list[Cells]:
    reading.settle(separator=separator)
    sample = sample_rows(text, start, separator, keeps_marked=True)
    width = usual_width(sample) if sample else 0
    # Where the first column is text, a row may really start with "#".
    firsts = [row.cells[0] for row in sample if len(row.cells) == width and not row.is_comment]
    keeps_marked = 2 * sum(is_number(cell) or cell in MISSING for cell in firsts[1:]) < len(firsts) - 1
    if not (keeps_marked := keeps_marked or reading.options.every_row):
        sample = sample_rows(text, start, separator, keeps_marked=False)
    return text_body(text, find_layout(sample, reading), reading, keeps_marked)
