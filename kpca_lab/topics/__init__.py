"""One module a page: its controls, its figures and its sentences. No Streamlit.

A page whose layout is the usual one has no other file. Its `TOPIC` is a `Topic`, or a `comparison.Method`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from kpca_lab.controls import Number, Switch
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store


class Plot(NamedTuple):
    """A figure, the stem of its file, and what it shows, for those who cannot see it."""

    name: str
    alt: str
    figure: go.Figure


class Section(NamedTuple):
    """One or two plots, the sentence that says what they show, and small print. Empty notes are left out."""

    plots: Sequence[Plot]
    sentence: str
    notes: Sequence[str] = ()
    heading: str = ""


class View(NamedTuple):
    """A page at some settings: its sections, its numbers by k, and further tables to download, by name."""

    sections: Sequence[Section]
    table: pd.DataFrame
    downloads: Mapping[str, pd.DataFrame] = {}
    table_name: str = ""  # The page's path, unless it is given.


class Topic(NamedTuple):
    """A page on a simulation. `view` gets that, the values of the page's own `controls`, and a store."""

    title: str
    formulas: str
    controls: tuple[Number | Switch, ...]
    view: Callable[[Simulation, Mapping[str, Any], Store], View]
