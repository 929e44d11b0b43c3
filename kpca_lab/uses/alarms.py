"""A file's alarms as a person needs them: the values that are plainly wrong, and the episodes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from kpca_lab.reading import Table
from kpca_lab.text import counted, listed

_PAUSE = 5  # An episode goes on through so many rows without an alarm.
_LEAST_ALARMS = 3  # in an episode


def readings(table: Table, ranges: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    """By row and column: 0 within the column's range, the signed excess outside it, and NaN if unknown.

    A cell such as >1000 is outside if all that it may stand for is.
    """
    found = {}
    for name in (name for name in ranges if name in table.frame and table.options.naming(name) != "ignore"):
        (low, high), cells = ranges[name], table.frame[name]
        values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=np.float64)
        found[name] = excess = values - values.clip(low, high)
        if len(gaps := np.flatnonzero(np.isnan(values))):
            written = pd.Series(table.spellings.get(name, cells), dtype="str").iloc[gaps]
            parts = written.str.extract(r"^\s*([<>≤≥])=?\s*([-+]?[0-9][0-9.,]*(?:[eE][-+]?[0-9]+)?)\s*$")
            digits = parts[1].str.replace("." if table.options.decimal == "," else ",", "")
            bounds = pd.to_numeric(digits.str.replace(",", "."), errors="coerce").to_numpy(dtype=np.float64)
            beyond = bounds - bounds.clip(low, high)
            excess[gaps] = np.where(np.where(parts[0].isin([">", "≥"]), beyond, -beyond) > 0, beyond, np.nan)
    return pd.DataFrame(found, index=table.frame.index.rename("row"), dtype=float)


def episodes(results: pd.DataFrame) -> pd.DataFrame:
    """Each stretch of alarms: its `first` and `last` row, its count of `alarms`, and the columns `blamed`.

    Those are the columns that lead in at least a fifth as many of its rows as the first does, up to three.
    """
    blamed = results["blamed"][results["alarm"].fillna(False)]
    stretch = np.cumsum(np.diff(blamed.index, prepend=-np.inf) > _PAUSE + 1)
    blamed, found = blamed[long := np.bincount(stretch)[stretch] >= _LEAST_ALARMS], []
    for _, own in blamed.groupby(stretch[long]):
        counts = own.value_counts()
        leading = list(counts.index[5 * counts >= counts.max()][:3])
        found.append((own.index[0], own.index[-1], len(own), leading))
    return pd.DataFrame(found, columns=["first", "last", "alarms", "blamed"])


def count_words(results: pd.DataFrame) -> str:
    """How many rows raised an alarm, and how many could not be checked."""
    unchecked = int(results["alarm"].isna().sum())
    words = f"{results['alarm'].sum():,} of {counted(len(results), 'new row')} raised an alarm"
    return f"{words}, and {unchecked:,} could not be checked" if unchecked else words


def episode_words(results: pd.DataFrame) -> str:
    """When the alarms start, how long they last, and what is to blame; or ''."""
    found, alarmed = episodes(results), results[results["alarm"].fillna(False)]
    shown = found.nlargest(3, "alarms").sort_index() if len(found) else found
    words = [
        f"Alarms start at row {first:,} and last {last - first + 1:,} rows, "
        f"with {listed(names)} most to blame."
        for first, last, names in zip(shown["first"], shown["last"], shown["blamed"], strict=True)
    ]
    if more := len(found) - len(shown):
        words.append(f"There {'is' if more == 1 else 'are'} {counted(more, 'shorter episode')} too.")
    if lone := len(alarmed) - int(found["alarms"].sum()):
        words.append(f"{counted(lone, 'alarm')} {'is' if lone == 1 else 'are'} part of no episode.")
    return " ".join(words)
