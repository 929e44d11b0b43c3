"""The cells under a table's headings as named columns, the right way up."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kpca_core.common import Indices, InputError
from kpca_lab.reading.draft import Cells, Reading, Texts, as_written
from kpca_lab.reading.layout import FEATURES_NAME, SAMPLE, Layout, is_scale
from kpca_lab.reading.numerals import MISSING, is_number, parse_numbers
from kpca_lab.reading.summaries import ends_in_sums, remark_rows, summary_rows
from kpca_lab.text import counted, listed, quoted

# Columns that describe a feature, in a table with one observation a column.
_ANNOTATION = re.compile(
    r"(?i)(grand )?totals?|sum|mean|average|start|end|length|(row )?(m/?z|rt|retention time|id)"
)


def _rows_equal(texts: list[Texts], cells: list[str]) -> Texts:
    """For each row, whether it holds just these cells."""
    same = pa.scalar(True)
    for column, cell in zip(texts, cells, strict=True):
        if column.type == pa.string():
            same = pc.and_(same, pc.equal(pc.utf8_trim_whitespace(column), cell))
        else:
            same = pc.and_(same, pc.and_(column.is_null(), not cell))
        if not same.true_count:
            break
    return same


def _refuse_other_order(texts: list[Texts], lines: Indices, names: list[str]) -> None:
    """Two tables that were joined with their columns in different orders cannot be read as one."""
    own, some = (
        [name.strip().lower() for name in names],
        [each for each in texts if each.type == pa.string()][:4],
    )
    known = {name for name in own if name and not is_number(name)}
    if len(known) < 2 or len(some) < 2:
        return
    cells = (pc.utf8_lower(pc.utf8_trim_whitespace(column)) for column in some)
    hits = sum(
        pc.is_in(each, pa.array(list(known))).to_numpy(zero_copy_only=False).astype(int) for each in cells
    )
    for row in np.flatnonzero(np.greater(hits, 1))[:20].tolist():
        found = [str(column[row].as_py()).strip().lower() for column in texts]
        is_moved = any(cell in known and cell != name for cell, name in zip(found, own, strict=True))
        if is_moved and 2 * len(known & {*found}) > len(known):
            words = f"Line {lines[row]:,} is a second heading, with the columns in another order."
            raise InputError("other_order", f"{words} Put both parts in one order, or in two files.")


def body_columns(texts: list[Texts], lines: Indices, layout: Layout, reading: Reading) -> list[Cells]:
    """The columns under the header, without blank rows, repeated headers, summaries and empty margins."""
    names = layout.names or [""] * len(texts)
    headers = [names, ["", *names[1:]]] if len(names) > 2 else [names]
    for cells, noun in ([""] * len(texts), "blank row"), *((each, "repeated header") for each in headers):
        same = _rows_equal(texts, cells)
        if reading.options.every_row and same.true_count and not any(cells):  # Only those at the end go.
            same = pa.array(np.logical_and.accumulate(same.to_numpy(zero_copy_only=False)[::-1])[::-1])
        if same.true_count:
            reading.note("skipped_rows", f"Skipped {counted(same.true_count, noun)}.")
            texts = [column.filter(pc.invert(same)) for column in texts]
            lines = lines[~same.to_numpy(zero_copy_only=False)]
    _refuse_other_order(texts, lines, names)
    remarks = 0 if reading.options.every_row and not reading.options.transposed else remark_rows(texts)
    if len(skipped := np.arange(len(lines) - remarks, len(lines))):
        shown = quoted(" ".join(as_written(column[skipped[0] :])[0].as_py() for column in texts[:5]).strip())
        reading.note(
            "footer", f"Skipped {counted(len(skipped), 'row')} of remarks at the end, starting with {shown}."
        )
        texts, lines = [column[: skipped[0]] for column in texts], lines[: skipped[0]]
    if summaries := summary_rows(texts, by_name=not reading.options.transposed):
        kept, where = np.delete(np.arange(len(lines)), list(summaries)), lines[sorted(summaries)].tolist()
        words = (
            f"Skipped {counted(len(where), 'row')} of totals or other summaries, first on line {where[0]:,}"
        )
        reading.note(
            "summaries", f"{words}: {listed(list(dict.fromkeys(summaries.values())), 8)}.", lines=where
        )
        texts, lines = [column.take(kept) for column in texts], lines[kept]
    reading.check_shape(len(texts[0]), len(texts))
    places = [
        place
        for place, (name, column) in enumerate(zip(names, texts, strict=True))
        if name
        or column.type != pa.string()
        or column[:1].to_pylist() > [" "]
        or pc.max(pc.binary_length(pc.utf8_trim_whitespace(column))).as_py()
    ]
    if places and layout.names is None:  # Columns are named by their places, so a gap must keep its own.
        places = list(range(places[0], places[-1] + 1))
        if margins := len(texts) - len(places):
            reading.note("empty_columns", f"Skipped {counted(margins, 'empty column')} at the table's edge.")
    columns = [
        Cells(names[at], texts=texts[at], is_label=at == layout.label, aside=layout.aside.get(at, ""))
        for at in places
    ]
    for column in columns:
        if column.texts is not None and column.texts.type != pa.string():
            column.numbers, column.texts = column.texts.to_numpy(zero_copy_only=False), None
    if reading.options.transposed:
        return turned(columns, reading)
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


def turned(columns: list[Cells], reading: Reading) -> list[Cells]:
    """Each column as an observation. The features' names come first, or after the row numbers."""
    texts = [as_written(pa.array(each.numbers) if each.texts is None else each.texts) for each in columns]
    heads = [
        [cell.strip() for cell in each[:40].to_pylist() if cell.strip() not in MISSING] for each in texts
    ]
    numeric = [2 * sum(map(is_number, head)) > len(head) for head in heads]

    def is_naming(place: int) -> bool:
        values = pd.to_numeric(
            pd.Series(heads[place], dtype="str").str.replace(",", "."), errors="coerce"
        ).dropna()
        is_sorted = values.is_unique and (values.is_monotonic_increasing or values.is_monotonic_decreasing)
        is_corner = FEATURES_NAME.search(columns[place].name) or (
            not columns[place].name and columns[-1].name
        )
        return (
            not numeric[place]
            or bool(is_sorted and is_corner)
            or (len(values) > 3 and is_scale(values.to_numpy()))
        )

    counts = len(texts) > 2 and heads[0] in (
        [str(n + start) for n in range(len(heads[0]))] for start in (0, 1)
    )
    named = 1 if counts and is_naming(1) else 0 if counts or is_naming(0) else -1
    if named >= 0 and not numeric[named]:  # Of a description and an identifier, the one that never repeats.
        named = max(
            range(named, numeric.index(True, named) if any(numeric[named:]) else named + 1),
            key=lambda at: len(texts[at].unique()),
        )
    places = [
        at
        for at in range(named + 1, len(texts))
        if numeric[at]
        and not _ANNOTATION.fullmatch(columns[at].name)
        and (named < 0 or heads[at] != heads[named])
    ]
    if not places:
        raise InputError("all_text", "The file has no column of numbers to take for an observation.")
    if others := [
        columns[at].name or f"x{at + 1}"
        for at in sorted({*range(int(counts), len(texts))} - {named, *places})
    ]:
        reading.note(
            "annotations", f"Skipped columns that are no observations: {listed(others, 8)}.", columns=others
        )
    count = len(texts[0])
    grid = pa.concat_arrays([texts[at] for at in places]).take(
        np.arange(count * len(places)).reshape(-1, count).T.ravel()
    )
    names = (
        [name.strip() for name in texts[named].to_pylist()]
        if named >= 0
        else [f"x{n + 1}" for n in range(count)]
    )
    found = [
        Cells(name, texts=grid[at * len(places) : (at + 1) * len(places)]) for at, name in enumerate(names)
    ]
    if any(titles := [columns[at].name for at in places]):
        corner = columns[named].name if named >= 0 else ""
        is_label = 2 * len({*titles}) <= len(titles)
        found.insert(0, Cells((corner or "class") * is_label, None, pa.array(titles), is_label, not is_label))
    reading.note(
        "transposed", f"Each column was read as an observation, and each of the {count:,} rows as a feature."
    )
    reading.lines = None
    name_columns(found, reading)
    parse_numbers(found, reading)
    return found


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
