"""The rows under a table that are not data: remarks, totals and other summaries."""

import re

import numpy as np

from kpca_lab.reading.draft import Cells, Texts
from kpca_lab.reading.numerals import MISSING, is_number

TOTAL = r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg|moyenne|mittelwert|median)"
SPREAD = r"s\.?[de]\.?m?|st(an)?d?(ard)?[ ._]*(dev(iation)?|err(or)?)?\.?|var(iance)?|cv|(min|max)(imum)?"
SUMMARY = re.compile(rf"({TOTAL}|{SPREAD}|count|n)\s*:?", re.IGNORECASE)
SURE = re.compile(rf"{TOTAL}\s*:?", re.IGNORECASE)


def _is_sure(rows: list[list[str]]) -> bool:
    """Whether the summaries among these last rows, if any, cannot be rows with an unlucky name."""
    names = [name for row in rows if SUMMARY.fullmatch(name := next(filter(None, row)))]
    return len(names) != 1 or bool(SURE.fullmatch(names[0]))


def footer_rows(texts: list[Texts]) -> int:
    """How many of the last rows are remarks or totals."""
    tail = [
        [cell.strip() for cell in row]
        for row in zip(*(column[-30:].to_pylist() for column in texts[:200]), strict=True)
    ]
    numeric = [place for place, cells in enumerate(zip(*tail, strict=True)) if any(map(is_number, cells))]
    for count, row in enumerate(reversed(tail)):
        words = [cell for cell in row if cell]
        is_remark = len(words) <= max(1, len(row) // 2) and not any(
            is_number(row[place]) for place in numeric
        )
        # In a column of names, a lone name is a row with its values missing, and a remark is a phrase.
        is_phrase = 0 in numeric or ":" in row[0] or row[0].count(" ") > 2 or row[0].startswith("*")
        is_remark = is_remark and not MISSING & set(words) and bool(row[0]) and is_phrase
        is_total = bool(SUMMARY.fullmatch(words[0])) and sum(words[0] in other for other in tail) == 1
        if not numeric or not (is_remark or is_total):
            # Alone, "SD" or "Max" is as likely to be a state or a person.
            return next((size for size in range(count, 0, -1) if _is_sure(tail[-size:])), 0)
    return 0


def ends_in_sums(columns: list[Cells]) -> bool:
    """Whether the last row holds the sums of the rows above, and is too large to do so by chance."""
    numeric = [column.numbers for column in columns if column.numbers is not None]
    large = 0
    for numbers in numeric:
        if len(numbers) > 5 and np.isfinite(last := numbers[-1]):
            with np.errstate(all="ignore"):
                if not np.isclose(np.nansum(numbers[:-1]), last, rtol=1e-6, atol=0):
                    return False
            large += abs(last) > 2 * np.fmax.reduce(np.abs(numbers[:-1]))
    return bool(large > 1)
