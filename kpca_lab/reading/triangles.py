"""One triangle of a symmetric matrix, as the whole of it."""

import re

import numpy as np
import pyarrow as pa

from kpca_core.common import InputError
from kpca_lab.reading.body import name_columns
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.text import counted, quoted

# A count, then a name with no distance or with a 0, then a name with one number more.
_ZERO = r"[ \t]+0\.?0*"
_NAME = r"(?:\S+|[^\d\s][^\d\n]*?|[^\d\s].{0,9}?)"  # PHYLIP's has ten characters, of any kind.
_START = re.compile(rf"\s*\d+[ \t]*\n{_NAME}({_ZERO})?[ \t]*\n\S.*[ \t][-+.\d]\S*(?(1){_ZERO})[ \t]*\n")


def is_triangle(text: str) -> bool:
    """Whether a text starts as PHYLIP's and mothur's lower triangle of distances does."""
    return bool(_START.match(text[:2000])) and not re.search(r'[,;]\s*[-+.\d"]', text[:2000])


def read_triangle(text: str, reading: Reading) -> list[Cells]:
    """Each row has a name, and its distances from the rows above. An indented line goes on with a row."""
    has_diagonal = bool((start := _START.match(text[:2000])) and start[1])
    first, *rows = re.split(r"\n+(?=\S)", text.strip())
    if int(first) != len(rows):
        words = (
            f"The first line promises {counted(int(first), 'row')} of distances, and there are {len(rows):,}."
        )
        raise InputError("damaged", words)
    reading.check_shape(len(rows), len(rows))
    names, values = [], np.full((len(rows), len(rows)), np.nan)
    for place, row in enumerate(rows):
        name, *cells = row.rsplit(None, count := place + has_diagonal)
        names.append(name.strip())
        if len(cells) < count:
            words = f"The row {quoted(name)} has {counted(len(cells), 'distance')}, and needs {count:,}."
            raise InputError("short_row", words)
        values[place, :count] = np.array(cells, dtype=np.float64)
    columns = [Cells("", None, pa.array(names), is_row_name=True), *map(Cells, names, values.T)]
    name_columns(columns, reading)
    return columns


def mirror(columns: list[Cells], reading: Reading) -> None:
    """If the last numeric columns are a square with one triangle empty, fill that from the other."""
    numeric = [column for column in columns if column.numbers is not None]
    count = len(first) if numeric and (first := numeric[-1].numbers) is not None else 0
    if not 2 < count <= len(numeric) <= count + 2:
        return
    square = np.array([column.numbers for column in numeric[-count:]])
    gaps, above = np.isnan(square), np.triu_indices(count, 1)
    if not any(one[above].all() and not one.T[above].any() for one in (gaps, gaps.T)):
        return
    reading.note("triangle", "The table is one triangle of a symmetric matrix, and the other was filled in.")
    for column, values in zip(numeric[-count:], np.nan_to_num(np.where(gaps, square.T, square)), strict=True):
        column.numbers, column.texts, column.written = values, None, None
