"""The rows of a table that are not data: remarks, totals and other summaries."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kpca_lab.reading.draft import Cells, Texts, as_written
from kpca_lab.reading.numerals import MISSING, is_number, plain_numbers

_TOTAL = r"(grand |sub[- ]?)?totals?|sum|suma|somme|(zwischen|gesamt)?summe|gesamt|sous-total"
_CENTRE = r"mean|average|avg|moyenne|media|promedio|mittelwert|median"
_SPREAD = r"s\.?[de]\.?m?|st(an)?d?(ard)?[ ._]*(dev(iation)?|err(or)?)?\.?|var(iance)?|cv|(min|max)(imum|\.)?"
_DESCRIBED = (
    r"count|n|unique|top|freq|\d\d?%|(1st|3rd) qu\.|skew(ness)?|kurt(osis)?|range|%? " r"?rsd[ (%)]*|iqr|mode"
)  # The rest of pandas' and R's summaries.
_OF_PART = r".+ ((sub)?total|average|mean)|(sub-?)?total\W.+"
# These patterns serve both Python and Arrow.
SUMMARY = re.compile(rf"(?i)^\s*({_TOTAL}|{_CENTRE}|{_SPREAD}|{_DESCRIBED}|{_OF_PART})\s*:?\s*$")
_IS_TOTAL, _IS_CENTRE = (re.compile(rf"(?i)({names})\s*:?") for names in (_TOTAL, _CENTRE))


def remark_rows(texts: list[Texts]) -> int:
    """How many of the last rows are remarks."""
    tail = [
        [cell.strip() for cell in row]
        for row in zip(*(as_written(column[-30:]).to_pylist() for column in texts[:200]), strict=True)
    ]
    numeric = [place for place, cells in enumerate(zip(*tail, strict=True)) if any(map(is_number, cells))]
    for count, row in enumerate(reversed(tail) if numeric else ()):
        words = [cell for cell in row if cell]
        is_sparse = (len(words) <= max(1, len(row) // 2) or row[0].endswith(":")) and not any(
            is_number(row[place]) for place in numeric
        )
        # In a column of names, a lone name is a row with its values missing, and a remark is a phrase.
        is_phrase = 0 in numeric or ":" in row[0] or row[0].count(" ") > 2 or row[0].startswith(("*", "`"))
        if not (is_sparse and row[0] and is_phrase) or MISSING & set(words):
            return count
    return 0


def summary_rows(texts: list[Texts], *, by_name: bool = True) -> dict[int, str]:
    """The places and names of the totals, means and their like, wherever they stand.

    Unless `by_name`, a row's numbers must show it.
    """
    found: dict[int, str] = {}
    for column in {place: texts[place] for place in (*range(min(3, len(texts))), len(texts) - 1)}.values():
        if plain_numbers(column) is None and len(
            places := pc.indices_nonzero(pc.match_substring_regex(column, SUMMARY.pattern))
        ):
            names = pd.Series(column.take(places).to_pylist(), places.to_numpy().astype(int)).str.strip()
            found |= _summaries(names, texts, by_name)
    return dict(sorted(found.items()))


def _summaries(names: "pd.Series[str]", texts: list[Texts], by_name: bool) -> dict[int, str]:
    """Those of the rows with such `names` that cannot be data. “SD” may be a state, and “average” a grade."""
    rows, places = len(texts[0]), names.index.to_numpy()
    if 3 * len(names) > 2 * rows:
        return {}
    is_once, runs = ~names.duplicated(keep=False), np.cumsum(np.diff(places, prepend=-2) > 1)
    is_sure = names.str.fullmatch(_IS_TOTAL) | names.str.fullmatch(_IS_CENTRE)
    is_last, length = np.isin(runs, runs[places == rows - 1]), is_once.groupby(runs).transform("sum")
    is_block = (length > 2) | ((length > 1) & (is_last | is_sure.groupby(runs).transform("any")))
    is_edge = is_last | ((places == 0) & names.str.fullmatch(_IS_TOTAL))
    chosen = is_once & (is_block | (is_sure & is_edge) | names.str.contains("(?i)^sub.?total$")) & by_name
    doubtful = ~chosen & (is_sure | names.str.contains("(?i)total|average|mean"))
    if doubtful.any():
        numbers = [
            pd.to_numeric(as_written(each).to_pandas().str.replace(",", "."), errors="coerce")
            for each in texts[:12]
        ]
        confirmed = pd.Series(_sum_up(np.column_stack(numbers), places), places)
        confirmed &= confirmed.groupby(names).transform("mean") > 0.7
        chosen |= (doubtful & confirmed).groupby(runs).transform("any")  # A deviation beside it goes too.
    return dict(zip(names.index[chosen], names[chosen], strict=True))


def _sum_up(numbers: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Whether each of those rows holds the sums or the means of those just above, just below, or of all."""
    plain, ends = np.isfinite(numbers), np.concatenate([[-1], places, [len(numbers)]])
    plain[places] = False
    sums, counts = (
        np.cumsum(np.vstack([0 * each[:1], each]), axis=0) for each in (np.where(plain, numbers, 0), plain)
    )
    spread = pd.DataFrame(numbers).where(plain).std().to_numpy()
    own, agrees = numbers[places], np.zeros(len(places), dtype=bool)
    for start, stop in (ends[:-2] + 1, places), (places, ends[2:]), (0 * places, 0 * places - 1):
        total, count = sums[stop] - sums[start], counts[stop] - counts[start]
        for summary, slack in (total, 5e-3 * np.abs(total)), (total / np.maximum(count, 1), 0.05 * spread):
            near = (np.abs(own - summary) <= slack) & (count > 1) & (spread > 0)
            agrees |= 2 * near.sum(axis=1) >= np.maximum(
                np.sum(np.isfinite(own) & (spread > 0), axis=1) + (summary is not total), 1
            )
    return agrees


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
