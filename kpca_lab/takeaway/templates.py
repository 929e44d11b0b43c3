"""The report and the script, filled in by Jinja."""

import html
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from kpca_lab.export import UNKNOWN, printable

if TYPE_CHECKING:
    from jinja2 import Template


def cells(table: pd.DataFrame) -> Iterator[Iterator[tuple[str, bool]]]:
    """A table's heading and rows: each cell's text, and whether its column holds numbers."""
    if table.index.name or table.index.dtype.kind != "i":
        table = table.reset_index(names=[table.index.name or ""], allow_duplicates=True)
    numeric, digits = list(map(pd.api.types.is_numeric_dtype, table.dtypes)), 3 if table.shape[1] > 9 else 5
    for row in (tuple(table.columns), *table.itertuples(index=False, name=None)):
        yield ((_cell(*each, digits), each[1]) for each in zip(row, numeric, strict=True))


def _cell(value: Any, is_number: bool, digits: int) -> str:
    if pd.isna(value):
        return UNKNOWN if is_number and value is not pd.NA else ""
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


class Script(NamedTuple):
    """A reproduce.py. Its `body` is our own code, and leaves a `table` that must start as `recorded`.

    `arguments` are dictionaries, by the start of the statement that takes them as keywords. `same` is a
    further test.
    """

    imports: Sequence[str]
    arguments: Mapping[str, Mapping[str, object]]
    body: Sequence[str]
    recorded: Mapping[Hashable, pd.Series]
    same: str = ""
    atol: float = 0


def leading(table: pd.DataFrame, *columns: str) -> dict[Hashable, pd.Series]:
    """The first five values of these columns, as far as they are known."""
    return {name: values[values.notna().cummin()] for name, values in table.filter(columns).head().items()}


@cache
def template(name: str) -> "Template":
    """The template for the file of that name."""
    from jinja2 import Environment, PackageLoader  # Only a run that writes files pays for loading it.

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        finalize=_as_text if name.endswith(".html") else None,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"repr": repr, "cells": cells}
    return environment.get_template(f"{name}.jinja")


def _as_text(value: object) -> object:
    """All that reaches a report passes here. Unlike Jinja's escaping, it spells out control characters."""
    if hasattr(value, "__html__") and isinstance(value, str):
        return value
    return html.escape("\n".join(map(printable, str(value).split("\n"))), quote=False)
