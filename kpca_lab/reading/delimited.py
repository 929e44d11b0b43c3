"""Text with a separator between its cells."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from kpca_lab.reading.draft import Cells, Reading, Texts
from kpca_lab.reading.layout import SAMPLE, Layout, Row, body_columns, find_layout, usual_width
from kpca_lab.reading.numerals import DATE, MISSING, is_number
from kpca_lab.reading.words import counted, quoted

# The weights are empirical: they say how far to trust a character that also occurs inside cells.
SEPARATORS = {",": 1, "\t": 1.05, ";": 1.05, "|": 1, " ": 0.8} | dict.fromkeys(":~^\x1f\x01&@!*/", 0.4)
COMMENT = re.compile(r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])#*|%+|//|@(?i:relation|attribute|data))[ \t]*")
SPACED_CELL = re.compile(r"""(?:"((?:[^"\\]|""|\\.)*)"|'([^']*)')(?![^ \t])|([^ \t]+)""")
MARKED_LINE = re.compile(r"\n[ \t]*[#%/]")
LINE = re.compile(r"[^\n]*\n|[^\n]+")
BATCH = 400_000  # So many cells are held as Python strings at once.


class _RaggedError(ValueError):
    """A row has too many fields."""


def _lines(text: str, start: int) -> Iterator[str]:
    return (match[0] for match in islice(LINE.finditer(text), min(start, len(text)), None))


def _split(line: str, more: Iterator[str], separator: str) -> tuple[list[str], int]:
    """A row's cells and its number of lines. It draws on `more` only while a quotation mark is open."""
    if separator == " ":
        if '"' not in line and "'" not in line and line.isascii():
            return line.split(), 1
        found = SPACED_CELL.findall(line.strip())
        return [
            double.replace('""', '"').replace('\\"', '"') or single or bare for double, single, bare in found
        ], 1
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)], 1

    def source() -> Iterator[str]:
        yield line
        for following in more:  # noqa: UP028 - `yield from` would close `more` along with this generator
            yield following
        raise csv.Error

    # R's write.table escapes a quotation mark with a backslash.
    escape = (
        "\\"
        if re.search(rf'\\"[^"{re.escape(separator)}\n]|\\""(?!")', line) and '\\"""' not in line
        else None
    )
    reader = csv.reader(source(), delimiter=separator, skipinitialspace=True, escapechar=escape)
    return [cell.strip() for cell in next(reader)], reader.line_num


def _rows(text: str, start: int, separator: str, keeps_marked: bool = False) -> Iterator[Row]:
    """The rows from line `start` on. With `keeps_marked`, "#1,2.5" is a row and not a comment."""
    lines, number = _lines(text, start), start
    for line in lines:
        mark = COMMENT.match(line)
        if mark:
            whole = [cell.strip() for cell in line.split(None if separator == " " else separator)]
            if keeps_marked and " " not in mark[0] and any(map(is_number, whole[1:])):
                mark = None
            elif line[mark.end() :].startswith(separator):
                yield Row(number, whole, is_comment=True)  # The mark may name the first column.
                number += 1
                continue
        try:
            cells, used = (
                _split(line[mark.end() :].replace('"', ""), lines, separator)
                if mark
                else _split(line, lines, separator)
            )
        except csv.Error:
            raise ValueError(
                f"A quotation mark on line {number + 1:,} is never closed. The file may be truncated."
            ) from None
        if any(cells):
            yield Row(number, cells, is_comment=bool(mark))
        number += used


def _sample(text: str, start: int, separator: str, keeps_marked: bool, size: int = SAMPLE) -> list[Row]:
    rows: list[Row] = []
    cells = 0
    for row in _rows(text, start, separator, keeps_marked):
        rows.append(row)
        if not row.is_comment:
            size, cells = size - 1, cells + len(row.cells)
        if not size or (cells > 100_000 and len(rows) > 5):
            break
    return rows


def _score(rows: list[Row]) -> float:
    """How much like a table the rows are: equally long, and made of numbers and dates."""
    if not (rows := [row for row in rows if not row.is_comment]):
        return 0
    width = usual_width(rows)
    full = [row for row in rows if len(row.cells) == width]
    cells = [cell for row in full[-12:] for cell in row.cells[:15] + row.cells[15:][-15:]]
    typed = sum(cell in MISSING or is_number(cell) or bool(re.match(DATE, cell)) for cell in cells) / len(
        cells
    )
    return len(full) / len(rows) * (typed + 0.3 if width > 1 else 0.9 * typed + 0.01)


def _separator(text: str, start: int, reading: Reading) -> str:
    head = "".join(islice((line for line in _lines(text, start) if line.strip()), 1000))
    scores, samples = {}, {}
    for separator, weight in SEPARATORS.items():
        if separator in ",; " or separator in head:
            try:
                samples[separator] = _sample(head, 0, separator, keeps_marked=True, size=60)
            except ValueError:  # An open quotation mark: judge without it, and complain later.
                samples[separator] = _sample(head.replace('"', ""), 0, separator, keeps_marked=True, size=60)
            scores[separator] = weight * _score(samples[separator])
    best = max(scores, key=scores.__getitem__)
    rows = [row.cells for row in samples[best] if not row.is_comment]
    if best == "," and len(rows) > 1 and all(is_number(",".join(cells)) for cells in rows[1:]):
        if len(rows[0]) == 1 and any(len(cells) > 1 for cells in rows):
            reading.notes.append(
                "Read as one column whose numbers hold commas. Set separator to split at them."
            )
            return ";"
        if len(rows[0]) == 2 and is_number(",".join(rows[0])):
            reading.notes.append("Read as two columns. If the commas are decimal marks, set decimal to “,”.")
            return ";" if reading.options.decimal == "," else ","
    return best


def _regular_body(text: str, content: bytes, layout: Layout, separator: str) -> list[Texts] | None:
    """The columns by Arrow's fast parser, or None if the rows need care."""
    start = sum(map(len, islice(_lines(text, 0), layout.start)))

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
    if not (text.isascii() and len(text) == len(content)):  # Otherwise the file's own bytes spare a copy.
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
    return [column.combine_chunks() for column in table.columns]


def _careful_body(
    text: str, layout: Layout, separator: str, keeps_marked: bool, reading: Reading
) -> list[Texts]:
    """The columns, row by row: past comments, padding and rows of the wrong length."""
    width = layout.width
    batches, flat = [], list[str]()
    comments, short, last = 0, list[Row](), None
    for row in _rows(text, layout.start, separator, keeps_marked):
        cells = row.cells
        if row.is_comment:
            comments += 1
            continue
        last = row
        if len(cells) != width:
            if (
                len(cells) < width
                and any(map(is_number, cells))
                and (separator != " " or is_number(cells[0]))
            ):
                short.append(row)
            elif separator == " " and len(cells) > 1 and not is_number(cells[0]) and not is_number(cells[1]):
                cells = [" ".join(cells)]
            elif any(cells[width:]) and not cells[width].startswith("#"):
                if any(map(is_number, cells)):
                    raise _RaggedError(_ragged(row, width, "Quote any cell that holds the separator"))
                cells = [" ".join(cells)]
            elif len(cells) < width and any(map(is_number, cells)):
                short.append(row)
            cells = cells[:width] + [""] * (width - len(cells))
        flat += cells
        if len(flat) > BATCH:
            batches.append(pa.array(flat, pa.string()))
            flat = []
    if short and short[0] is last and not text.endswith("\n"):
        raise ValueError(_ragged(short[0], width, "The file seems truncated"))
    if short and separator == " ":
        raise ValueError(_ragged(short[0], width, "Spaces cannot show which is missing: write NA for it"))
    if short:
        reading.notes.append(
            f"Found {counted(len(short), 'row')} with fewer than {width} fields, first on line {short[0].line + 1:,}. "
            "The last fields were read as missing."
        )
    if comments:
        reading.notes.append(f"Skipped {counted(comments, 'comment line')} among the rows.")
    everything = pa.concat_arrays([*batches, pa.array(flat, pa.string())])
    return [everything[place::width] for place in range(width)]


def _ragged(row: Row, width: int, advice: str) -> str:
    start = quoted(" ".join(row.cells[:3]), 30)
    fields = counted(len(row.cells), "field")
    return f"Line {row.line + 1:,}, which starts {start}, has {fields}, not {width}. {advice}."


def read_delimited(text: str, content: bytes, reading: Reading) -> list[Cells]:
    """Read CSV, TSV and their like. `text` is the decoded `content`."""
    options, limits = reading.options, reading.limits
    start, lines = options.skip_rows or 0, text.count("\n")
    if lines > limits.rows + SAMPLE:
        limits.check_shape(lines, 1)
    for line in islice(_lines(text, start), 5):
        if len(line) > limits.columns * 40:
            raise ValueError(f"A line is too long for the limit of {limits.columns:,} columns.")
    separator = options.separator
    if hint := re.match(r'"?sep=([^"\n])"?\n', text):  # Excel's own hint.
        separator, start = separator or hint[1], max(start, 1)
    guessed = separator or _separator(text, start, reading)
    try:
        return _read(text, content, start, lines, guessed, reading)
    except _RaggedError as error:
        if separator or guessed != "\t":
            raise
        reading.options, reading.notes = (
            options,
            ["Some tabs are doubled, so any run of blanks was read as one separator."],
        )
        try:
            return _read(text, content, start, lines, " ", reading)
        except ValueError:
            raise error from None


def _read(text: str, content: bytes, start: int, lines: int, separator: str, reading: Reading) -> list[Cells]:
    limits = reading.limits
    reading.settle(separator=separator)
    sample = _sample(text, start, separator, keeps_marked=True)
    width = usual_width(sample) if sample else 0
    # Where the first column is text, a row may really start with "#".
    firsts = [row.cells[0] for row in sample if len(row.cells) == width and not row.is_comment]
    keeps_marked = 2 * sum(is_number(cell) or cell in MISSING for cell in firsts[1:]) < len(firsts) - 1
    if not keeps_marked:
        sample = _sample(text, start, separator, keeps_marked=False)
    layout = find_layout(sample, reading)
    limits.check_shape(0, layout.width)
    if (lines - layout.start) * layout.width > limits.cells:
        limits.check_shape(lines - layout.start, layout.width)
    texts = _regular_body(text, layout, separator) or _careful_body(
        text, layout, separator, keeps_marked, reading
    )
    return body_columns(texts, layout, reading)
