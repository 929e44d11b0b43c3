"""One module a page: its controls, its figures and its sentences. No Streamlit.

A page whose layout is the usual one has no other file. Its `TOPIC` is a `Topic`, or a `comparison.Method`.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from kpca_lab.controls import Number, Switch
from kpca_lab.simulation.experiment import Simulation, Store

Values = Mapping[str, Any]  # Of controls, by name.


class Plot(NamedTuple):
    """A figure, the stem of its file, what it shows for those who cannot see it, and any words over it."""

    name: str
    alt: str
    figure: go.Figure
    caption: str = ""


class Section(NamedTuple):
    """Plots with their words: the one form that pages, lessons, reports and published files draw.

    The `sentence` is our own, and may have paragraphs and **bold** type. All other words are shown literally.
    `tables` are by the stem of their file on a page, and by their caption in a report.
    """

    plots: Sequence[Plot] = ()
    sentence: str = ""
    notes: Sequence[str] = ()
    heading: str = ""
    tables: Mapping[str, pd.DataFrame] = {}
    warnings: Sequence[str] = ()
    code: str = ""
    height: int = 0  # Of each plot, if not the usual one.


class Topic(NamedTuple):
    """A page on a simulation. `view` gets that, the values of the page's own `controls`, and a store.

    Work that is slow waits for a button. `offer` then gives its label, and a key for the work. Once it has
    been pressed, the values have "agreed". Two plots share a row in the ratio of the `widths`.
    """

    title: str
    formulas: str
    controls: tuple[Number | Switch, ...]
    view: Callable[[Simulation, Values, Store], Sequence[Section]]
    offer: Callable[[Simulation, Values], tuple[str, Hashable] | None] = lambda settings, values: None
    widths: tuple[int, int] = 3, 2
