"""Tables that hold the user's own text, and the CSV in which a spreadsheet takes that text for text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas import DataFrame

from kpca_core.common import Progress, silent
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.split import Part, Split
from kpca_lab.reading.table import Table
from kpca_lab.uses import Applied

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_BLOCK = 5000  # rows
_BYTE_ORDER_MARK = "\ufeff"


def spreadsheet_csv(frame: DataFrame, progress: Progress = silent) -> str:
    """The text of a CSV of `frame`, whose digits read back exactly.

    Unknown cells are empty, and text that a spreadsheet would run gets an apostrophe in front. Text beyond
    ASCII brings a byte-order mark, without which Excel does not read UTF-8.
    """
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].map(inert, na_action="ignore")
    safe.columns = pd.Index([inert(str(name)) for name in frame.columns])
    blocks = []
    for start in range(0, max(len(safe), 1), _BLOCK):
        progress("Writing the rows", start / max(len(safe), 1))
        # With both characters as the line ending, a cell that holds either one is quoted.
        blocks.append(
            safe.iloc[start : start + _BLOCK].to_csv(index=False, header=not start, lineterminator="\r\n")
        )
    text = "".join(blocks)
    return text if text.isascii() else _BYTE_ORDER_MARK + text


def scores_csv(analysis: Analysis, scores: DataFrame, progress: Progress = silent) -> str:
    """A CSV of an `analysis`'s `scores` in the file's order, with identifiers."""
    return spreadsheet_csv(in_file_order(analysis.split, scores), progress)


def in_file_order(split: Split, scores: DataFrame, *more: Part) -> DataFrame:
    """The `scores` of the split's rows and of any `more`, identified, each with its `line`, file by file."""
    parts = split.train, split.held_out, *more
    if any(part.table.lines is not None for part in parts):
        lines = (
            np.full(len(p.rows), np.nan) if p.table.lines is None else p.table.lines[p.rows - 1]
            for p in parts
        )
        scores = scores.assign(line=pd.array(np.concatenate(list(lines)), dtype="Int64"))
    files = np.repeat(
        [part.table is not split.train.table for part in parts], [len(part.rows) for part in parts]
    )
    return identified(split, scores, *more).iloc[np.lexsort((scores["row"], files))]


def worst_rows(analysis: Analysis, scores: DataFrame, count: int = 10) -> DataFrame:
    """The `count` rows of `scores` that the `analysis` explains worst with its k components, worst first."""
    named = identified(analysis.split, scores[["row", "set", "residual"]])
    return named.sort_values("residual", ascending=False, kind="stable").head(count).reset_index(drop=True)


def reading_frame(table: Table) -> DataFrame:
    """A frame with a row for each column of `table`: its role, and why it has it."""
    return DataFrame(
        [(c.name, c.role, c.reason, c.kind, c.missing, c.mean) for c in table.columns],
        columns=["column", "role", "why", "kind", "missing", "mean"],
    ).astype({"mean": float})


def identified(split: Split, scores: DataFrame, *more: Part) -> DataFrame:
    """`scores` with the identifiers and labels after `row`."""
    table = split.train.table
    return _beside(scores, {name: split.column(name, *more) for name in table.carried}, table)


def applied_rows(applied: Applied, carried: Sequence[str] = ()) -> DataFrame:
    """A model's results, with each row's number, its line, its identifiers, and any `carried` columns."""
    table, results = applied.table, applied.results.reset_index()
    if table.lines is not None:
        results = results.assign(line=table.lines)
    wanted = {*carried, *table.carried}
    names = [name for name in table.names if name in wanted]
    return _beside(results, {name: table.frame[name].reset_index(drop=True) for name in names}, table)


def blame_rows(applied: Applied, carried: Sequence[str] = ()) -> DataFrame:
    """The alarmed rows' numbers and identifiers, and then each feature's blame."""
    blame = applied.blame
    rows = applied_rows(replace(applied, results=DataFrame(index=applied.results.index)), carried)
    own = blame.rename(columns=lambda name: f"{name} (feature)" if name in rows else name)
    return rows.drop(columns="line", errors="ignore").merge(own, left_on="row", right_index=True)


def _beside(scores: DataFrame, columns: Mapping[str, pd.Series], table: Table) -> DataFrame:
    """A table's `columns` go after `row`. One named as ours gains " (file)"."""
    taken, theirs = {*scores.columns, *table.frame.columns}, {}
    for name, values in columns.items():
        if name in scores:
            while name in taken:
                name += " (file)"
            taken.add(name)
        theirs[name] = whole_if_possible(values)
    return pd.concat([scores[["row"]], DataFrame(theirs, index=scores.index), scores.iloc[:, 1:]], axis=1)


def whole_if_possible(values: pd.Series) -> pd.Series:
    """A class that was read as 1 is written as 1, not as 1.0."""
    if not pd.api.types.is_float_dtype(values):
        return values
    known = values.dropna()
    return values.astype("Int64") if np.all((known.abs() < 2**53) & (known == known.round())) else values


def inert(value: object) -> object:
    """The value, with an apostrophe in front if a spreadsheet would run it as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
