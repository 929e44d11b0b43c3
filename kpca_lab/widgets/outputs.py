"""How a page shows a plot, a table, its notes and its method."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kpca_lab.figures.parts import nothing_drawn
from kpca_lab.text.tables import table_csv
from kpca_lab.topics import Plot, Section
from kpca_lab.widgets.nearby import draw_nearby
from kpca_lab.widgets.presentation import presentation
from kpca_lab.widgets.text import callout

Numbers = pd.DataFrame | Callable[[], pd.DataFrame]  # A function is called only once its table is asked for.


def plot(figure: go.Figure, name: str, alt: str, *, edition: int = 0) -> None:
    """Draw a figure, with a button that saves it as `name`.svg. A new `edition` draws it afresh."""
    st.session_state.setdefault("plots", {})[name] = None  # For a link that asks for one alone.
    if reason := nothing_drawn(figure):
        with st.container(key=f"{name}_plot"):
            callout("plain", f"{alt}.", reason)
        return
    st.plotly_chart(
        figure,
        key=f"{name}_plot",
        alt=alt,
        height="stretch" if presentation().plot == name else "content",
        config={
            "displayModeBar": True,
            "displaylogo": False,
            "modeBarButtons": [["toImage", "resetScale2d"]],
            "toImageButtonOptions": {"format": "svg", "filename": name},
            "edition": edition,  # Plotly ignores it. Streamlit rebuilds a chart whose configuration changes.
        },
    )


def plots(
    these: Sequence[Plot], widths: Sequence[float] = (3, 2), gap: Literal["small", "xsmall"] = "small"
) -> None:
    """Draw one plot, or several side by side."""
    places: Sequence[Any] = st.columns(widths, gap=gap) if len(these) > 1 else [nullcontext()] * len(these)
    for place, (name, alt, figure) in zip(places, these, strict=True):
        with place:
            plot(figure, name, alt)
            draw_nearby()


def section(shown: Section, widths: Sequence[float] = (3, 2)) -> None:
    """Plots, with their heading, their sentence and their notes."""
    if shown.heading:
        st.subheader(shown.heading, anchor=False)
    plots(shown.plots, widths)
    st.markdown(shown.sentence)
    notes(shown.notes)


def notes(sentences: Iterable[str]) -> None:
    """Small print under a plot. The sentences are read as Markdown, so they must be our own."""
    if text := " ".join(sentence for sentence in sentences if sentence):
        st.caption(text)
    else:
        st.empty()  # Holds the place, so that the plots below are not rebuilt when a note appears.


def method(markdown: str) -> None:
    """The formulas, typeset only once they are asked for."""
    expander = st.expander("Formulas and method", key="method", on_change="rerun")
    with expander:
        if expander.open:
            st.markdown(markdown)


def numbers(*tables: Numbers, style: str = "%.6e") -> None:
    """Tables on screen, once they are asked for."""
    expander = st.expander("The numbers", key="numbers", on_change="rerun")
    with expander:
        for shown in map(_made, tables if expander.open else ()):
            formats = dict.fromkeys(
                shown.select_dtypes("float").columns, st.column_config.NumberColumn(format=style)
            )
            st.dataframe(shown, column_config=formats, placeholder="unknown")


def table_and_downloads(table: Numbers, name: str, **others: Numbers) -> None:
    """The page's numbers, on screen and as `name`.csv. Each other table is a download under its keyword."""
    numbers(table)
    with download_row():
        _download(table, "table", name, "csv")
        for other, extra in others.items():
            _download(extra, other, other, f"{other}_csv")


@contextmanager
def download_row() -> Iterator[None]:
    """A row for download buttons, which ends by saying how to get the plots."""
    with st.container(horizontal=True, vertical_alignment="center"):
        yield
        st.caption("The camera button on each plot downloads it as SVG.", width="content")


def _made(table: Numbers) -> pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else table()


def _download(table: Numbers, what: str, name: str, key: str) -> None:
    st.download_button(
        f"Download the {what} (CSV)",
        data=lambda: table_csv(_made(table)),
        file_name=f"{name}.csv",
        mime="text/csv",
        key=key,
        on_click="ignore",
    )
