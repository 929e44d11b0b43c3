"""Where the table lies among rows of cells: its titles and its headings. Text and sheets share this."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from kpca_core.common import InputError, Vector
from kpca_lab.reading.draft import Reading
from kpca_lab.reading.numerals import MISSING, is_number
from kpca_lab.text import counted, quoted

SAMPLE = 200  # Guesses rest on this many rows.
# A first heading that says that each row is a feature.
FEATURES_NAME = re.compile(
    r"^\W*(gene|probe|feature|otu|asv|tax(on|a)|metabolite|protein|transcript|variable|id_ref$|wave|wellenl\w+|lambda|λ|nm\b"
    r"|cm.?-1|m/?z\b|raman|ppm\b|2.?theta)(s|.?(id|name|symbol|set|length|number|shift|description|accession).*|\W.*|_nm)?$",
    re.IGNORECASE,
)
LOGGERS = {"TOA5": 4, "TOACI1": 2}  # Campbell's formats, and their lines of headings.
_ORANGE_MEASURES, _ORANGE_OTHERS = {"c", "continuous"}, {"d", "discrete", "s", "string", "t", "time"}
_ORANGE_ROLES = dict.fromkeys(("m", "meta", "i", "ignore", "w", "weight"), "aside") | {
    "c": "label",
    "class": "label",
}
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
    # By place: what the file declares a column to be, if that is no measurement.
    aside: Mapping[int, str] = field(default_factory=dict)
    label: int | None = None


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells in a row. Rows with numbers count more, and later rows break a tie."""
    votes: Counter[int] = Counter()
    for row in reversed(rows):
        votes[len(row.cells)] += 10 if any(map(is_number, row.cells[:20])) else 1
    return votes.most_common(1)[0][0]


def is_scale(values: Vector) -> bool:
    """Whether numbers run one way in steps that hardly change, as an instrument's axis does."""
    steps = np.diff(values)
    return bool(len(steps) > 1 and steps.all() and np.all(np.abs(np.diff(steps)) <= 0.2 * np.abs(steps[1:])))


_ADVICE = {
    "long_row": "Quote any cell that holds the separator",
    "short_row": "Nothing shows which is missing: write NA for it",
    "truncated": "The file seems truncated",
}


def ragged(kind: str, row: Row, width: int) -> InputError:
    """The error for a row of the wrong length."""
    start, fields = quoted(" ".join(row.cells[:3]), 30), counted(len(row.cells), "field")
    words = f"Line {row.line + 1:,}, which starts {start}, has {fields}, not {width}. {_ADVICE[kind]}."
    return InputError(kind, words, line=row.line + 1)


def _check_width(rows: list[Row], profile: "_Profile", is_spaced: bool) -> None:
    """The header sets the width, even if most rows are longer. Only R's row names make all of them so."""
    counts = [sum(map(is_number, row.cells[:200])) for row in rows]
    first = next(
        (place for place, row in enumerate(rows) if len(row.cells) == profile.width and counts[place]), 0
    )
    top = next(
        (place for place in reversed(range(first)) if not counts[place] and not _is_rule(rows[place])), None
    )
    if top is None or not 1 < _filled(rows[top]) + (not rows[top].cells[0]) == (
        width := len(rows[top].cells)
    ):
        return
    under = list(zip(rows, counts, strict=True))[top + 1 :]
    long = [
        row
        for row, count in under
        if count and any(row.cells[width:]) and not row.cells[width].startswith("#")
    ]
    if not long or profile.width <= width:
        return
    names = [row.cells[0] for row in long]
    is_measured = all(re.fullmatch(r"-?\d*\.\d+", name) for name in names) and not is_scale(
        np.array(names, float)
    )
    has_row_names = profile.width == width + 1 and len({*names}) == len(names) and not is_measured
    is_header = not is_spaced and 2 * width > profile.width and rows[top].line + 1 == rows[top + 1].line
    fits = any(
        len(row.cells) == width and count >= counts[first] - is_header for row, count in under if count
    )
    if fits or (is_header and not has_row_names and (width > 2 or profile.width == width + 1)):
        raise ragged("long_row", long[0], width)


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

    def is_axis(self, row: Row, below: list[Row]) -> bool:
        """Whether a row of numbers names the columns: 0, 1, 2, or years, or wavelengths."""
        others = [other for other in below[2 * (len(below) > 7) : 40] if not self.missing & set(other.cells)]
        try:
            first, *rest = (
                np.array(
                    [
                        each.cells[place].replace(",", ".")
                        for place in self.numeric
                        if is_number(row.cells[place])
                    ],
                    float,
                )
                for each in [row, *others]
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
        if is_scale(first) and first.size > 5 and len(rest) > 4 and not any(map(is_scale, rest)):
            return True
        low, high = values.min(axis=0), values.max(axis=0)
        ordered = (steps > 0).all() or (steps < 0).all()
        apart = ((first > 2 * high - low) | (first < 2 * low - high)).all()
        years = whole and first.min() >= 1900 and first.max() <= 2100
        is_long = first.size > 3 or years or (first.size > 2 and not row.cells[0] and len(rest) > 4)
        return bool(ordered and is_long and (apart or (years and np.abs(steps).max() == 1)))

    def heads_flags(self, row: Row, below: list[Row]) -> bool:
        """Whether whole numbers stand beside words that no later row has, over columns of a few flags."""
        later = [other.cells for other in below if len(other.cells) == self.width]
        numerals = [row.cells[place] for place in self.numeric]
        if len(later) < 12 or not all(map(str.isdigit, numerals)) or len({*numerals}) < len(numerals):
            return False
        seen = {place: {cells[place] for cells in later} for place in range(min(self.width, 200))}
        flags = [
            place
            for place, words in seen.items()
            if place not in self.numeric and 4 * len(words) <= len(later)
        ]
        is_new = all(row.cells[place] not in seen[place] | self.missing for place in flags)
        has_fractions = not any(later[0][place].isdigit() for place in self.numeric)
        return is_new and len(flags) + (has_fractions and len(numerals) > 1) > 1


def _header(rows: list[Row], comments: list[Row], profile: _Profile) -> tuple[Row | None, int]:
    """The header, if there is one, and the place in `rows` of the first row of data."""
    first = next((place for place, row in enumerate(rows) if profile.is_data(row)), None)
    if rows[0].cells[0] in LOGGERS and len(rows) > 1:
        return rows[1], LOGGERS[rows[0].cells[0]]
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
        named = last - 1 if is_units and not is_prose else last
        while named - 1 in wordy and rows[named - 1].line == rows[named].line - 1:
            # A logger has a line of names, one of units and one of statistics. Only names never repeat.
            if not len({*rows[named].cells}) < len({*rows[named - 1].cells} - {""}) == profile.width:
                break
            named -= 1
        under = next(
            at
            for at in range(last + 1, first + 1)
            if at == first or profile.count(rows[at])[0] or not profile.count(rows[at])[1]
        )
        return rows[named], under + _is_rule(rows[under])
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
    corner |= 0 in profile.numeric and bool(FEATURES_NAME.search(row.cells[0]))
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
    if below and (own_words or corner or profile.is_axis(row, below) or profile.heads_flags(row, below)):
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


def _orange(rows: list[Row], reading: Reading) -> Layout | None:
    """Orange writes a line of types and one of roles under the names. A type may be a list of categories."""
    names, types, roles = (row.cells for row in rows[:3])
    if len(names) != len(types) or not _ORANGE_MEASURES & {*types} or any(map(is_number, types)):
        return None
    if not all(kind in _ORANGE_MEASURES | _ORANGE_OTHERS or " " in kind for kind in types):
        return None
    has_roles = all(role in _ORANGE_ROLES or "=" in role for role in " ".join(roles).split())
    if not has_roles and rows[2].line == rows[1].line + 1 and "continuous" not in types:
        return None  # They may be units: c, d, s and t all are.
    own = dict(enumerate(roles[: len(names)] if has_roles else ()))
    aside = {at: "categories" for at, kind in enumerate(types) if kind not in _ORANGE_MEASURES}
    aside |= {at: "marked as no feature" for at, role in own.items() if _ORANGE_ROLES.get(role) == "aside"}
    label = next((at for at, role in own.items() if _ORANGE_ROLES.get(role) == "label"), None)
    reading.note("typed_header", "The lines under the header were read as Orange's types and roles.")
    reading.settle(header=True, skip_rows=rows[0].line)
    return Layout(names, len(names), rows[2 + has_roles].line, aside=aside, label=label)


def find_layout(sample: list[Row], reading: Reading) -> Layout:
    """Find the header and the first row of data among the first rows, which start at `skip_rows`."""
    options = reading.options
    rows = [row for row in sample if not row.is_comment]
    if not rows:
        raise InputError(
            "empty", "The file has no rows of data: it is empty, or all of it is comments or skipped."
        )
    if len(rows) > 3 and options.header is not False and (layout := _orange(rows, reading)):
        return layout
    profile = _Profile(rows, options.missing)
    # Words that stand apart from the rows, and are not one for each column, are a title.
    is_title = options.separator == " " and len(rows) > 1 and rows[1].line > rows[0].line + 1
    if (
        is_title
        and len(rows[0].cells) != profile.width
        and options.skip_rows is None
        and not any(map(is_number, rows[0].cells))
    ):
        rows[0] = Row(rows[0].line, [" ".join(rows[0].cells)])
    if options.header is not False:
        _check_width(rows, profile, options.separator == " ")
    header, first = _header(rows, [row for row in sample if row.is_comment], profile)
    if options.skip_rows is not None and not (header and header.line <= rows[0].line):
        header, first = (rows[0], max(first, 1)) if header or not profile.count(rows[0])[0] else (None, 0)
    if options.header is False and header:
        first = first if header.is_comment else rows.index(header)
        header = None
    elif options.header and not header:
        header, first = rows[first], first + 1
    if options.transposed and header and not header.is_comment:  # Further headings are columns of labels.
        first = rows.index(header)
        while first and len(rows[first - 1].cells) == _filled(rows[first - 1]) == profile.width:
            first -= 1
        header, first = rows[first], first + 1
    while (
        header
        and not options.transposed
        and first < len(rows)
        and profile.is_axis(rows[first], rows[first + 1 :])
    ):
        corner = rows[first].cells[0]  # Under words, a row is data unless its first cell says otherwise.
        is_heading = (
            profile.count(header)[0] or not corner or FEATURES_NAME.search(corner) or UNIT.fullmatch(corner)
        )
        if len(profile.numeric) < 3 or len(rows) < first + 6 or not is_heading:
            break
        first += 1
    while options.every_row and header and first and rows[first - 1].line > header.line:
        name, *others = rows[first - 1].cells  # A row that lacks every reading has a name, and one marker.
        if not name or len({*others} - profile.missing) > 1 or any(map(UNIT.fullmatch, filter(None, others))):
            break
        first -= 1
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
        lines = [row.line + 1 for row in rows[:first] if row.line > header.line]
        which = (
            f"line {lines[0]}, which seems"
            if len(lines) == 1
            else f"lines {lines[0]} to {lines[-1]}, which seem"
        )
        reading.note("second_header", f"Skipped {which} to hold units or a second header.", lines=lines)
    between = (row for row in sample if row.is_comment and header.line < row.line < rows[first].line)
    if marked := [row for row in between if len(row.cells) == profile.width and profile.count(row)[0]]:
        reading.note("comments", f"Skipped {counted(len(marked), 'comment line')} under the header.")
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
    adjoins = options.every_row and first and rows[first - 1] is header and "\n" not in "".join(names)
    return Layout(
        names + [""] * (width - len(names)), width, header.line + 1 if adjoins else rows[first].line
    )
