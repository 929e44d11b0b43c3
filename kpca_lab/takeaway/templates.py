"""The report and the script, filled in by Jinja."""

import html
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from kpca_lab.text.tables import UNKNOWN, printable

if TYPE_CHECKING:
    from jinja2 import Template


class Section(NamedTuple):
    """A part of a report. `style` is "long" if it may break across pages, or "dense" for small type."""

    title: str
    text: Sequence[str] = ()
    table: pd.DataFrame | None = None
    svg: str = ""
    code: str = ""
    digits: int = 6
    unknown: str = UNKNOWN
    style: str = ""

    def cells(self) -> Iterator[Iterator[tuple[str, bool]]]:
        """The table's heading and rows: each cell's text, and whether its column holds numbers."""
        assert self.table is not None
        numeric = list(map(pd.api.types.is_numeric_dtype, self.table.dtypes))
        for row in (tuple(self.table.columns), *self.table.itertuples(index=False, name=None)):
            yield zip(map(self._cell, row), numeric, strict=True)

    def _cell(self, value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return self.unknown
        return f"{value:.{self.digits}g}" if isinstance(value, float) else str(value)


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
    environment.filters["repr"] = repr
    return environment.get_template(f"{name}.jinja")


def _as_text(value: object) -> object:
    """All that reaches a report passes here. Unlike Jinja's escaping, it spells out control characters."""
    if hasattr(value, "__html__") and isinstance(value, str):
        return value
    return html.escape("\n".join(map(printable, str(value).split("\n"))), quote=False)
