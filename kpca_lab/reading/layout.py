"""Where the table lies among rows of cells: its titles, header and footer. Text and sheets share this."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpca_core._utils.arrays import Indices
from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Cells, Reading, Texts
from kpca_lab.reading.footer import ends_in_sums, footer_rows
from kpca_lab.reading.numerals import MISSING, is_number, parse_numbers
from kpca_lab.reading.words import counted, quoted

SAMPLE = 200  # Guesses rest on this many rows.
UNIT = re.compile(r"[kcmµμnd]?(m|g|l|L|s|mol|Hz|Pa|V|W|J)[23²³]?|years?|yrs?|days?|min|h|ppm|deg|mmHg|bpm")


@dataclass(frozen=True)
class Row:
    """A row that is not blank. It starts on line `line`, counted from 0."""

    line: int
    cells: list[str]
    is_comment: bool = False


@dataclass(frozen=True)
class Layout:
    """The header's `names`, if any, the table's `width`, and the line where its data `start`."""

    names: list[str] | None
    width: int
    start: int
    has_row_names: bool = False


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells in a row. Rows with numbers count more, and later rows break a tie."""
    votes: Counter[int] = Counter()
    for row in reversed(rows):
        votes[len(row.cells)] += 10 if any(map(is_number, row.cells[:20])) else 1
    return votes.most_common(1)[0][0]


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _is_rule(row: Row) -> bool:
    """Whether a row is only dashes, as under a heading."""
    return not "".join(row.cells).strip("-–—=_:+")


class _Profile:
    """Which columns hold numbers, judged by the later rows."""

    def __init__(self, rows: list[Row], missing: tuple[str, ...]) -> None:
        self.missing = MISSING | set(missing)
        self.width = usual_width(rows)
        self.full = [row for row in rows if len(row.cells) == self.width]
        later = self.full[len(self.full) // 2 :][:40]
        self.filled = sorted(map(_filled, later))[len(later) // 2]
        self.numeric = []
        for place in range(min(self.width, 200)):
            cells = [row.cells[place] for row in later if row.cells[place] not in self.missing]
            if cells and 2 * sum(map(is_number, cells)) >= len(cells):
                self.numeric.append(place)

    def count(self, row: Row) -> tuple[int, int]:
        """How many numbers, and how many words, a row has in the numeric columns."""
        cells = [row.cells[place] for place in self.numeric if place < len(row.cells)]
        numbers = sum(map(is_number, cells))
        return numbers, sum(cell not in self.missing and not is_number(cell) for cell in cells)

    def is_data(self, row: Row) -> bool:
        numbers, words = self.count(row)
        return numbers > words and 2 * _filled(row) > self.filled and len(row.cells) >= self.width

    def is_wide(self, row: Row) -> bool:
        """Whether a row has about one cell for each column, as a header has and a title has not."""
        used = max(place for place, cell in enumerate(row.cells) if cell) + 1
        enough = 2 * _filled(row) > self.filled or (self.filled == 2 and not row.cells[0])
        return enough and len(row.cells) >= self.width - 1 and used <= self.width + 1

    def has_number_names(self, row: Row, below: list[Row]) -> bool:
        """Whether a row of numbers names the columns: 0, 1, 2, or years, or wavelengths."""
        if not below:
            return False
        try:
            first, *rest = (
                np.array(
                    [other.cells[place].replace(",", ".") for place in self.numeric if row.cells[place]],
                    float,
                )
                for other in [row, *(other for other in below[:40] if not self.missing & set(other.cells))]
            )
        except (ValueError, IndexError):
            return False
        if first.size < 2 or len(rest) < 2 or not np.isfinite(first).all():
            return False
        steps, values = np.diff(first), np.array(rest)
        whole = all(cell.isdigit() for cell in row.cells if is_number(cell))
        if whole and first[0] in (0, 1) and (steps == 1).all():
            fractions = (values != values.round()).mean() > 0.8
            return bool(fractions or (first.size > 4 and not (np.diff(values) == 1).all(axis=1).any()))
        low, high = values.min(axis=0), values.max(axis=0)
        ordered = (steps > 0).all() or (steps < 0).all()
        apart = ((first > 2 * high - low) | (first < 2 * low - high)).all()
        years = whole and first.min() >= 1900 and first.max() <= 2100
        return bool(ordered and (first.size > 3 or years) and (apart or (years and np.abs(steps).max() == 1)))


def _header(rows: list[Row], comments: list[Row], profile: _Profile) -> tuple[Row | None, int]:
    """The header, if there is one, and the place in `rows` of the first row of data."""
    first = next((place for place, row in enumerate(rows) if profile.is_data(row)), None)
    if first is None:
        place = next((place for place, row in enumerate(rows) if profile.is_wide(row)), 0)
        return rows[place], place + 1
    row, below = rows[first], rows[first + 1 :]
    wide = [place for place in range(first) if profile.is_wide(rows[place])]
    wordy = [place for place in wide if profile.count(rows[place])[1] > profile.count(rows[place])[0]]
    wordy = [place for place in wordy if not _is_rule(rows[place])]
    if wordy:
        # Of two header rows, the second is units, unless the first has gaps, as headings of groups have.
        last = wordy[-1]
        above = rows[last - 1]
        adjoins = (
            last - 1 in wordy and above.line == rows[last].line - 1 and len(above.cells) >= profile.width
        )
        is_units = adjoins and _filled(above) >= _filled(rows[last]) and not above.cells[0].endswith(":")
        is_prose = any(" " in cell for cell in above.cells) and not re.search(
            r"[(\[/%°]", "".join(rows[last].cells)
        )
        is_prose = is_prose and 2 * sum(map(bool, map(UNIT.fullmatch, rows[last].cells))) <= profile.width
        return rows[last - 1 if is_units and not is_prose else last], last + 1 + _is_rule(rows[last + 1])
    if wide and len(rows[wide[-1]].cells) == profile.width - 1 > 1 and profile.count(rows[wide[-1]])[0]:
        return rows[wide[-1]], wide[-1] + 1
    counts_rows = [each.cells[0] for each in rows[first : first + 3]] == ["1", "2", "3"]
    if (
        profile.width == 2
        and counts_rows
        and first == 1
        and len(rows[0].cells) == 1
        and rows[0].line == row.line - 1
    ):
        return rows[0], 1  # R's write.table of one column.
    corner = not row.cells[0] and len({other.cells[0] for other in below} - {""}) == len(below)
    corner = corner and all(row.cells[1:]) and all(cell.isdigit() for cell in row.cells[1:])
    words = {cell for cell in row.cells if not is_number(cell)} - profile.missing
    own_words = profile.count(row)[1] > 0 and not any(words & set(other.cells) for other in below)
    # Numbers that name columns come in order. Others are data, beside a slip of the pen.
    numerals = [cell for cell in row.cells if is_number(cell)]
    slip = r"\d\.\d" if all(map(str.isdigit, numerals)) else r"\d\.\d|\s\d"
    in_order = sorted(set(numerals), key=lambda cell: (len(re.split("[.,]", cell)[0]), cell))
    own_words = (
        own_words
        and numerals in (in_order, in_order[::-1])
        and not any(re.search(slip, word) for word in words)
    )
    if below and (own_words or corner or profile.has_number_names(row, below)):
        return row, first + 1
    while first and len(rows[first - 1].cells) == profile.width and not profile.count(rows[first - 1])[1]:
        if not profile.count(rows[first - 1])[0] and _filled(rows[first - 1]) < 2:
            break
        first -= 1  # A row of data with most of its values missing.
    above_data = [comment for comment in comments if comment.line < rows[first].line][-1:]
    if above_data and len(above_data[0].cells) == profile.width and not profile.count(above_data[0])[0]:
        return above_data[0], first
    return None, first


def _counts(width: int) -> list[list[str]]:
    """The names that programs give to unnamed columns."""
    return [[str(place + start) for place in range(width)] for start in (0, 1)]


def find_layout(sample: list[Row], reading: Reading) -> Layout:
    """Find the header and the first row of data among the first rows, which start at `skip_rows`."""
    options = reading.options
    rows = [row for row in sample if not row.is_comment]
    if not rows:
        raise InputError(
            "empty", "The file has no rows of data: it is empty, or all of it is comments or skipped."
        )
    profile = _Profile(rows, options.missing)
    header, first = _header(rows, [row for row in sample if row.is_comment], profile)
    if options.skip_rows is not None and not (header and header.line <= rows[0].line):
        header, first = (rows[0], 1) if header or not profile.count(rows[0])[0] else (None, 0)
    if options.header is False and header:
        first = first if header.is_comment else rows.index(header)
        header = None
    elif options.header and not header:
        header, first = rows[first], first + 1
    if first >= len(rows):
        raise InputError("empty", "The file has one line of text and no rows of data under it.")
    top = header or rows[first]
    if titles := [row for row in rows[:first] if row.line < top.line]:
        shown = quoted(" ".join(filter(None, titles[0].cells)))
        reading.note(
            "titles", f"Skipped {counted(len(titles), 'row')} above the table, starting with {shown}."
        )
    reading.settle(header=header is not None, skip_rows=top.line)
    if header is None:
        reading.note("no_header", "The file has no header, so the columns are named x1, x2 and so on.")
        if options.header is None and len(top.cells) > 1 and top.cells in _counts(len(top.cells)):
            reading.note(
                "counting_row",
                f"Line {top.line + 1} counts {', '.join(top.cells[:2])} and so on, but was read as data. "
                "If it names the columns, set header.",
            )
        return Layout(None, profile.width, top.line)
    if first and rows[first - 1].line > header.line:
        reading.note(
            "second_header",
            f"Skipped line {rows[first - 1].line + 1}, which seems to hold units or a second header.",
        )
    if options.header is None and profile.count(header)[0]:
        reading.note(
            "numeric_header",
            f"Line {header.line + 1} holds numbers, but was read as the header. Set header to change that.",
        )
    names = list(header.cells)
    while len(names) > profile.width and not names[-1]:
        names.pop()
    if len(names) == profile.width - 1 and any(row.cells[-1] for row in profile.full):
        reading.note("row_names", "The header is one field short, so the first column was read as row names.")
        return Layout(["", *names], profile.width, rows[first].line, has_row_names=True)
    width = max(len(names), profile.width)
    return Layout(names + [""] * (width - len(names)), width, rows[first].line)


def _rows_equal(texts: list[Texts], cells: list[str]) -> Texts:
    """For each row, whether it holds just these cells."""
    same = pa.scalar(True)
    for column, cell in zip(texts, cells, strict=True):
        same = pc.and_(same, pc.equal(pc.utf8_trim_whitespace(column), cell))
        if not same.true_count:
            break
    return same


def body_columns(texts: list[Texts], lines: Indices, layout: Layout, reading: Reading) -> list[Cells]:
    """The columns under the header, without blank rows, repeated headers, the footer and empty margins."""
    names = layout.names or [""] * len(texts)
    for cells, noun in ([""] * len(texts), "blank row"), (names, "repeated header"):
        if (same := _rows_equal(texts, cells)).true_count:
            reading.note("skipped_rows", f"Skipped {counted(same.true_count, noun)}.")
            texts = [column.filter(pc.invert(same)) for column in texts]
            lines = lines[~same.to_numpy(zero_copy_only=False)]
    if footer := footer_rows(texts):
        shown = quoted(" ".join(column[-footer].as_py() for column in texts[:5]).strip())
        reading.note(
            "footer",
            f"Skipped {counted(footer, 'row')} of totals or remarks at the end, starting with {shown}.",
        )
        texts = [column[:-footer] for column in texts]
    reading.limits.check_shape(len(texts[0]), len(texts))
    kept = [
        place
        for place, (name, column) in enumerate(zip(names, texts, strict=True))
        if name or pc.max(pc.binary_length(pc.utf8_trim_whitespace(column))).as_py()
    ]
    if kept and layout.names is None:  # Columns are named by their places, so a gap must keep its own.
        kept = list(range(kept[0], kept[-1] + 1))
        if margins := len(texts) - len(kept):
            reading.note("empty_columns", f"Skipped {counted(margins, 'empty column')} at the table's edge.")
    columns = [Cells(names[place], texts=texts[place]) for place in kept]
    if layout.has_row_names:
        columns[0].is_row_name = True
    name_columns(columns, reading)
    parse_numbers(columns, reading)
    if ends_in_sums(columns):
        reading.note("sums", "Skipped the last row, which holds the sums of the rows above it.")
        for each in columns:
            each.texts = None if each.texts is None else each.texts[:-1]
            each.written = None if each.written is None else each.written[:-1]
            each.numbers = None if each.numbers is None else each.numbers[:-1]
    reading.lines = lines
    return columns


def name_columns(columns: list[Cells], reading: Reading) -> None:
    """Give every column a name of its own. An unnamed first column of distinct values is row names."""
    if (
        len(columns) > 1
        and not columns[0].name
        and columns[1].name
        and (texts := columns[0].texts) is not None
    ):
        is_whole = not pc.all(pc.match_substring_regex(texts[:SAMPLE], r"^-?\d*[.,]\d+$")).as_py()
        # pandas' index starts again with each table that was joined on.
        restarts = texts[:3].to_pylist() == ["0", "1", "2"]
        columns[0].is_row_name |= is_whole and (restarts or len(texts.unique()) == len(texts))
    written, taken = {column.name for column in columns}, set[str]()
    copies: Counter[str] = Counter()
    for place, column in enumerate(columns, 1):
        name = wanted = column.name or ("row" if column.is_row_name else f"x{place}")
        while name in taken or (name != column.name and name in written):
            copies[wanted] += 1
            name = f"{wanted}_{copies[wanted] + 1}"
        if column.name and name != column.name:
            reading.note(
                "repeated_name",
                f"The name {quoted(wanted)} is repeated, so column {place} is {quoted(name)}.",
            )
        column.name = name
        taken.add(name)
