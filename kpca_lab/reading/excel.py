"""Workbooks: .xlsx, .xls and .ods."""

import io
import re
from itertools import islice
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kpca_core.common import InputError
from kpca_lab.reading.body import body_columns
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.layout import SAMPLE, Row, find_layout
from kpca_lab.reading.limits import open_zip, unzip
from kpca_lab.reading.numerals import is_number

ROWS_REPEATED = re.compile(rb"""[^>]*number-rows-repeated\s*=\s*["'](\d+)""")
COLUMNS_REPEATED = re.compile(rb"""number-columns-repeated\s*=\s*["'](\d+)""")
FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^>]*?\s)?r\s*=\s*["']([A-Za-z]+)(\d+)["'][^>/]*>""")


def _check_xlsx(archive: ZipFile, reading: Reading) -> None:
    """Refuse a sheet whose cells lie far apart, since the parser fills the whole rectangle between them."""
    for name in archive.namelist():
        member = unzip(archive, name)
        if b"sheetData" not in member:
            continue
        rows, letters = member.count(b"</row>"), {b"A"}
        reading.check_shape(rows, 1)
        for start in range(0, len(member), 1 << 22):
            found = FILLED_CELL.findall(member, start, start + (1 << 22) + 1000)
            letters |= {column for column, _ in found}
            rows = max([rows, *(int(row) for row in {row for _, row in found})])
            last = max(letters, key=lambda column: (len(column), column.upper())).upper()
            reading.check_shape(
                rows, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1]))
            )


def _check_ods(archive: ZipFile, reading: Reading) -> None:
    """The same, where a row or a cell says how often it is repeated. Empty ones at the end cost nothing."""
    for sheet in unzip(archive, "content.xml").split(b"</table:table>"):
        reading.check_shape(sheet.count(b"</table:table-row>") - 1, 1, SAMPLE)
        rows = width = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            rows += int(found[1]) if (found := ROWS_REPEATED.match(row)) else 1
            if (last := row.rfind(b"value-type")) >= 0:
                filled = row[: row.find(b">", last)]
                more = sum(int(count) - 1 for count in COLUMNS_REPEATED.findall(filled))
                width = max(width, filled.count(b"<table:table-cell") + more)
                reading.check_shape(rows - 1, width, SAMPLE)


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
        # The first sheet with at least a fifth as many numbers as any other.
        name
        for name, size in sizes.items()
        if 5 * size >= max(sizes.values())
    )


def read_workbook(content: bytes, reading: Reading) -> list[Cells]:
    """One sheet, with the values that its formulas had when it was saved."""
    if content.startswith(b"PK"):
        (_check_ods if reading.options.format == "ods" else _check_xlsx)(
            open_zip(content, reading.limits), reading
        )
    elif "EncryptedPackage".encode("utf-16-le") in content:
        raise InputError("password", "The workbook is protected by a password. Save it without one.")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    name = _choose(book, reading)
    reading.take(name, "sheet")
    sheet = book.get_sheet_by_name(name)
    reading.check_shape(sheet.height - 1, sheet.width, SAMPLE)
    top, grid = (sheet.start or (0, 0))[0], sheet.to_python()
    start = reading.options.skip_rows or 0
    rows = (Row(line, list(map(_text, cells))) for line, cells in enumerate(grid, top) if line >= start)
    layout = find_layout(list(islice((row for row in rows if any(row.cells)), SAMPLE)), reading)
    texts = [
        pa.array(list(map(_text, cells)), pa.string())
        for cells in zip(*grid[layout.start - top :], strict=True)
    ]
    return body_columns(texts, np.arange(layout.start, top + len(grid)) + 1, layout, reading)
