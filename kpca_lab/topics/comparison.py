"""The record of a table method, and the figure that all of them share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import plotly.graph_objects as go

from kpca_core.common import Indices
from kpca_lab.analysis.controls import Columns
from kpca_lab.contents import METHOD_PAGES
from kpca_lab.controls import Number, Switch
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, panel
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import KINDS, Finding, pooled
from kpca_lab.text import signed
from kpca_lab.topics import Plot, Section, Values

C = TypeVar("C", bound=Comparison)

MOST_POINTS = 1500


class Dial(NamedTuple):
    """A control that reads a finished fit anew. With `options`, it is a menu whose values count from 1."""

    control: Number
    options: Sequence[str] = ()
    unset_as: float | None = None  # Where a slider rests until it is moved.


@dataclass(frozen=True, kw_only=True)
class Method(Generic[C]):
    """A table method, described once for its page, its command, its report and the lessons."""

    result: type[C]
    run: Callable[..., C]  # Takes a table and choices, and by name the `columns` and the `tuning`.
    title: str
    formulas: str  # Markdown
    example: str
    example_columns: Values = field(default_factory=dict)

    columns: tuple[Columns, ...]
    ask: Callable[..., dict[str, Any]]  # From a table and any of the `columns`: all of them, checked.
    needs: Callable[..., Sequence[str]]  # From a table and the `columns`: those that must hold numbers.
    tuning: tuple[Number | Switch, ...] = ()
    remedies: Mapping[str, Switch] = field(
        default_factory=dict
    )  # Of the `tuning`, by the warning that each meets.
    flags: Mapping[str, Values] = field(default_factory=dict)  # Further flags, in argparse's terms,
    from_flags: Callable[[Values], dict[str, Any]] = lambda _: {}  # and the arguments that they make.

    readings: tuple[Number, ...] = ()  # Controls that need no new fit,
    dials: Callable[[C, Values], Sequence[Dial]] | None = None  # how they look, if that rests on the fit,
    read: Callable[[C, Values], C] = lambda result, _: result  # and what they do.

    view: Callable[[C, str], go.Figure]  # Of the "kernel" or the "linear" method,
    view_words: str  # and what it shows.
    details: Callable[[C], Section] | None = None
    key: str  # To the table of scores.
    tables: Mapping[str, tuple[str, str]] = field(
        default_factory=dict
    )  # A report's heading and key for each.
    files: tuple[str, ...] = ()  # Every file that `more_tables` and the `details` can add to a folder.

    # For lessons: further numbers to quote, how a score is written, and the finding at the readings' values.
    counts: Mapping[str, Callable[[C, Values], int]] = field(default_factory=dict)
    table_numbers: tuple[str, ...] = ()
    score: Callable[[float], str] = signed
    finding: Callable[[C, Values], Finding] = lambda result, _: result.finding

    @property
    def controls(self) -> tuple[Columns | Number | Switch, ...]:
        """The method's own, beside those that all methods have."""
        return (*self.columns, *self.readings, *self.tuning)

    def tuned(self, values: Values) -> dict[str, Any]:
        """The `tuning` among some values."""
        return {control.name: values[control.name] for control in self.tuning}

    def plots(self, result: C, folds: Sequence[C] = ()) -> list[Plot]:
        """Each method's view of the rows, and then their scores, or those of all the `folds`."""
        views = [
            Plot(kind, f"{result.names[kind]}: {self.view_words}", self.view(result, kind)) for kind in KINDS
        ]
        return [
            *views,
            Plot("verdict", f"{result.measure}, training against held out", verdict_figure(result, folds)),
        ]


@cache
def methods() -> dict[str, Method[Any]]:
    """Every table method, by the path of its page."""
    return {page.path: page.topic for page in METHOD_PAGES}


def method_of(result: C) -> Method[C]:
    """The method that gave a result."""
    return next(method for method in methods().values() if isinstance(result, method.result))


def drawn_rows(comparison: Comparison, *, held_out: bool) -> tuple[Indices, str]:
    """The places of at most MOST_POINTS seeded rows of one set, and words for an axis if more exist."""
    rows = np.flatnonzero(comparison.is_held_out == held_out)
    if len(rows) <= MOST_POINTS:
        return rows, ""
    some = np.random.default_rng(comparison.choices.seed).choice(rows, MOST_POINTS, replace=False)
    return np.sort(some), f" ({MOST_POINTS:,} rows drawn)"


def verdict_figure(comparison: Comparison, folds: Sequence[Comparison] = ()) -> go.Figure:
    """Each method's score on its training rows and on the held-out ones, and how sure the second is."""
    table, places = pooled(folds) if folds else comparison.table, np.arange(2)
    quantity = "chance_range" if "chance" in table else "held_out_interval"
    bars = (table[["lower", "upper"]] if folds else comparison.ranges).assign(gap=np.nan).to_numpy().ravel()
    traces = [
        parts.curve(quantity, np.repeat(places + 0.13, 3), bars, mode="lines", hoverinfo="skip", opacity=0.45)
    ]
    for column, shift in (("training", -0.13), ("held_out", 0.13)):
        trace = parts.curve(column, places + shift, table[column], mode="markers", hovertemplate="%{y:.3f}")
        trace["marker"]["size"] = 11
        traces.append(trace | {"legendrank": 1})
    if folds:
        traces[0]["name"], traces[2]["name"] = "Range of the folds", "Cross-validated"
    elif comparison.assumptions.limit:
        del traces[0]
    name, level = comparison.yardstick or ("", 0.0)
    if name:
        traces.append(parts.curve("target", [-0.5, 1.5], [level] * 2, mode="lines", name=name))
    low = float(np.nanmin([level, *bars, *table["training"], *table["held_out"]]))
    pad = 0.06 * (1 - low) + 0.01
    return panel(
        "",
        traces,
        {"range": [-0.5, 1.5], "tickvals": [0, 1], "ticktext": list(table.index), **axis("Method")},
        axis(comparison.measure, range=[low - 2 * pad, 1 + pad]),
    )
