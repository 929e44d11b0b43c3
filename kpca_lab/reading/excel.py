"""Excel workbooks."""

import io
import re
from itertools import islice

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.layout import SAMPLE, Row, body_columns, find_layout
from kpca_lab.reading.limits import Limits, open_zip, unzip
from kpca_lab.reading.numerals import is_number

FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)?r\s*=\s*["']([A-Za-z]+)(\d+)["'][^>/]*>""")


def _check_extent(content: bytes, limits: Limits) -> None:
    """Refuse a sheet whose cells lie far apart, since the parser fills the whole rectangle between them."""
    archive = open_zip(content, limits)
    for name in archive.namelist():
        member = unzip(archive, name)
        if b"sheetData" not in member:
            continue
        rows, letters = member.count(b"</row>"), {b"A"}
        limits.check_shape(rows, 1)
        for start in range(0, len(member), 1 << 22):
            found = FILLED_CELL.findall(member, start, start + (1 << 22) + 1000)
            letters |= {column for column, _ in found}
            rows = max([rows, *(int(row) for row in {row for _, row in found})])
            last = max(letters, key=lambda column: (len(column), column.upper())).upper()
            limits.check_shape(
                rows, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            )


def _text(cell: object) -> str:
    """A cell as text from which the same number is read again, whatever the decimal mark of other cells."""
    if not isinstance(cell, float):
        return str(cell).strip()
    text = repr(cell).removesuffix(".0")
    return f"{text}0" if text[-4:-3] == "." else text


def _choose(book: CalamineWorkbook, reading: Reading) -> str:
    """The first visible sheet that has at least a fifth as many numbers as any other."""
    sizes = {}
    for sheet in book.sheets_metadata:
        if (
            sheet.typ == SheetTypeEnum.WorkSheet
            and (cells := book.get_sheet_by_name(sheet.name)).start is not None
        ):
            head = [cell for row in islice(cells.iter_rows(), SAMPLE) for cell in row[:200]]
            share = sum(is_number(_text(cell)) for cell in head) / max(1, len(head))
            weight = 1 if sheet.visible == SheetVisibleEnum.Visible else 1e-9
            sizes[sheet.name] = weight * share * cells.height * cells.width
    if not sizes:
        raise InputError("empty", "The workbook is empty.")
    reading.offer(list(sizes), "filled sheet")
    return reading.options.part or next(
        name for name, size in sizes.items() if 5 * size >= max(sizes.values())
    )


def read_xlsx(content: bytes, reading: Reading) -> list[Cells]:
    """One sheet, with the values that its formulas had when it was saved."""
    _check_extent(content, reading.limits)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    name = _choose(book, reading)
    reading.take(name, "sheet")
    sheet = book.get_sheet_by_name(name)
    top, grid = (sheet.start or (0, 0))[0], sheet.to_python()
    start = reading.options.skip_rows or 0
    rows = (Row(line, list(map(_text, cells))) for line, cells in enumerate(grid, top) if line >= start)
    layout = find_layout(list(islice((row for row in rows if any(row.cells)), SAMPLE)), reading)
    texts = [
        pa.array(list(map(_text, cells)), pa.string())
        for cells in zip(*grid[layout.start - top :], strict=True)
    ]
    return body_columns(texts, np.arange(layout.start, top + len(grid)) + 1, layout, reading)
