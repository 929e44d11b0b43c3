"""Delimited text as rows of cells, with its quotes and comments understood."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from kpca_core._utils.messages import InputError
from kpca_lab.reading.layout import SAMPLE, Row
from kpca_lab.reading.numerals import is_number

COMMENT = re.compile(r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])#*|%+|//|@(?i:relation|attribute|data))[ \t]*")
SPACED_CELL = re.compile(r"""(?:"((?:[^"\\]|""|\\.)*)"|'([^']*)')(?![^ \t])|([^ \t]+)""")
LINE = re.compile(r"[^\n]*\n|[^\n]+")


def text_lines(text: str, start: int) -> Iterator[str]:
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


def text_rows(text: str, start: int, separator: str, keeps_marked: bool = False) -> Iterator[Row]:
    """The rows from line `start` on. With `keeps_marked`, "#1,2.5" is a row and not a comment."""
    lines, number = text_lines(text, start), start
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
            raise InputError(
                "open_quote",
                f"A quotation mark on line {number + 1:,} is never closed. The file may be truncated.",
            ) from None
        if any(cells):
            yield Row(number, cells, is_comment=bool(mark))
        number += used


def sample_rows(text: str, start: int, separator: str, keeps_marked: bool, size: int = SAMPLE) -> list[Row]:
    rows: list[Row] = []
    cells = 0
    for row in text_rows(text, start, separator, keeps_marked):
        rows.append(row)
        if not row.is_comment:
            size, cells = size - 1, cells + len(row.cells)
        if not size or (cells > 100_000 and len(rows) > 5):
            break
    return rows
