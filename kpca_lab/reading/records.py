"""Delimited text as rows of cells, one by one: its first rows, and those that Arrow's parser cannot take."""

import csv
import re
from collections.abc import Iterator
from itertools import accumulate, islice

from clevercsv import Sniffer

from kpca_core.common import InputError
from kpca_lab.reading.draft import Reading
from kpca_lab.reading.layout import SAMPLE, Row
from kpca_lab.reading.numerals import is_number

COMMENT = re.compile(r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])#*|%+|//)[ \t]*")
SPACED_CELL = re.compile(r"""(?:"((?:[^"\\]|""|\\.)*)"|'([^']*)')(?![^ \t])|([^ \t]+)""")
WRAPPED = re.compile(r'^"([^"\n]*+(?:""[^"\n]*+)*+)"[;,]*$', re.MULTILINE)
SEPARATORS = ",\t;| :~^\x1f\x01&@!*/"
_LONG = 4000  # characters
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


def guess_separator(text: str, start: int, reading: Reading) -> str:
    """CleverCSV's choice, from the lines that are least likely to be titles."""
    lines = [line.strip(" \n") for line in islice(text_lines(text, start), 1000)]
    lines = [line for line in lines if line and not COMMENT.match(line)] or [line for line in lines if line]
    if wide := [line for line in lines[:50][-20:] if len(line) > _LONG]:
        for (
            mark
        ) in "\t;|, ":  # Such lines are too long to sniff, and their separator is plain from its count.
            counts = [line.count(mark) for line in wide]
            if min(counts) > max(_LONG / 100, 0.9 * max(counts) if mark != " " else 0):
                return mark
    lines = [line[:_LONG] for line in lines]
    if len(lines) > 1 and all(map(is_number, lines[1:])) and "," in "".join(lines[1:]):
        if "," not in lines[0]:
            reading.note(
                "one_column", "Read as one column whose numbers hold commas. Set separator to split at them."
            )
            return ";"
        if lines[0].count(",") == 1 and is_number(lines[0]):
            reading.note(
                "two_columns", "Read as two columns. If the commas are decimal marks, set decimal to “,”."
            )
            return ";" if reading.options.decimal == "," else ","
    quotes = accumulate((line.count('"') for line in lines[:50]), initial=0)
    whole = [place for place, count in enumerate(quotes) if count % 2 == 0]  # where no quoted cell is cut
    # Dates and times would pass for several cells, and so would the padding of aligned columns.
    sample = re.sub(
        r"\d+([-/:]\d+)+( \d+(:\d+)+)?", "0", "\n".join(lines[whole[-21:][0] : whole[-1]] or lines[:20])
    )
    if re.search(r"(?m)(^|[;\t| ])-?\d+,\d+(e.\d+)?[;\t| ]", sample):  # And so would decimal commas.
        sample = re.sub(r"(?m)(?<![^;\t| \n])-?\d+,\d+(e.\d+)?(?![^;\t| \n])", "0", sample)
    sample = re.sub(r"[ \t]+" if re.search(r"\d {2,}[-.\d]", sample) else " +", " ", sample)
    found = Sniffer().detect(sample, delimiters=list(SEPARATORS), method="consistency") if sample else None
    return str(found.delimiter) if found and found.delimiter else ","


def unwrapped(text: str, reading: Reading) -> str:
    """A spreadsheet that opened a file with the wrong separator saves each line as one quoted cell."""
    lines = [line for line in islice(text_lines(text, 0), 40) if line.strip()]
    whole = [line for line in lines if WRAPPED.match(line)]
    is_wrapped = 2 * len(whole) > len(lines) or any('""' in line for line in whole)
    if not (is_wrapped and any(all(mark in line.rstrip(";\n") for line in lines) for mark in ",;\t|")):
        return text
    reading.note("wrapped", "Whole lines were in quotation marks, which were taken off.")
    if all(line.count('"') == 2 and line.endswith('"\n') for line in lines) and '""' not in text:
        return text.replace('"', "")
    return WRAPPED.sub(lambda line: line[1].replace('""', '"'), text)
