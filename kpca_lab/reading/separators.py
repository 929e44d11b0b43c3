"""Guessing the separator of delimited text."""

import re
from itertools import islice

from kpca_lab.reading.draft import Reading
from kpca_lab.reading.layout import Row, usual_width
from kpca_lab.reading.numerals import DATE, MISSING, is_number
from kpca_lab.reading.records import sample_rows, text_lines

# The weights are empirical: they say how far to trust a character that also occurs inside cells.
SEPARATORS = {",": 1, "\t": 1.05, ";": 1.05, "|": 1, " ": 0.8} | dict.fromkeys(":~^\x1f\x01&@!*/", 0.4)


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


def guess_separator(text: str, start: int, reading: Reading) -> str:
    head = "".join(islice((line for line in text_lines(text, start) if line.strip()), 1000))
    scores, samples = {}, {}
    for separator, weight in SEPARATORS.items():
        if separator in ",; " or separator in head:
            try:
                samples[separator] = sample_rows(head, 0, separator, keeps_marked=True, size=60)
            except ValueError:  # An open quotation mark: judge without it, and complain later.
                samples[separator] = sample_rows(
                    head.replace('"', ""), 0, separator, keeps_marked=True, size=60
                )
            scores[separator] = weight * _score(samples[separator])
    best = max(scores, key=scores.__getitem__)
    rows = [row.cells for row in samples[best] if not row.is_comment]
    if best == "," and len(rows) > 1 and all(is_number(",".join(cells)) for cells in rows[1:]):
        if len(rows[0]) == 1 and any(len(cells) > 1 for cells in rows):
            reading.note(
                "one_column", "Read as one column whose numbers hold commas. Set separator to split at them."
            )
            return ";"
        if len(rows[0]) == 2 and is_number(",".join(rows[0])):
            reading.note(
                "two_columns", "Read as two columns. If the commas are decimal marks, set decimal to “,”."
            )
            return ";" if reading.options.decimal == "," else ","
    return best
