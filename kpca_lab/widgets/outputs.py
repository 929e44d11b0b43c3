"""How a page shows plots, tables and words.

Streamlit's alerts and captions read Markdown, and escaping does not stop them from making links and emoji.
So words that may quote a user's text are drawn as escaped HTML, which nothing reads twice.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, Literal

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kpca_lab.export import table_csv
from kpca_lab.figures.parts import nothing_drawn, with_height
from kpca_lab.topics import Plot, Section
from kpca_lab.widgets.presentation import asset, draw_nearby, presentation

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
    these: Sequence[Plot],
    widths: Sequence[float] = (3, 2),
    gap: Literal["small", "xsmall"] = "small",
    *,
    edition: int = 0,
    height: int = 0,
) -> None:
    """Draw one plot, or several side by side. They are equally wide, unless `widths` has one for each."""
    widths = widths if len(widths) == len(these) else [1] * len(these)
    places: Sequence[Any] = st.columns(widths, gap=gap) if len(these) > 1 else [nullcontext()]
    for place, (name, alt, figure, _) in zip(places, these, strict=False):
        with place:
            plot(with_height(figure, height), name, alt, edition=edition)
            draw_nearby()


def section(shown: Section, widths: Sequence[float] = (3, 2), *, edition: int = 0) -> None:
    """Plots, with their heading, their sentence and their notes."""
    if shown.heading:
        st.subheader(shown.heading, anchor=False)
    plots(shown.plots, widths, edition=edition, height=shown.height)
    if shown.sentence:
        st.markdown(shown.sentence)
    notes(*shown.notes)


def notes(*sentences: str) -> None:
    """Small print under a plot. Even with none it holds its place, so that later plots are not rebuilt."""
    st.html(f'<div class="small-print notes">{escape(" ".join(filter(None, sentences)))}</div>')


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


def table_and_downloads(**tables: Numbers) -> None:
    """Each table as a CSV of its keyword's name. The first is the page's own, and is on screen too."""
    numbers(next(iter(tables.values())))
    with download_row():
        for place, (name, table) in enumerate(tables.items()):
            _download(table, name if place else "table", name, f"{name}_csv" if place else "csv")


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


Tone = Literal["good", "doubt", "bad", "plain"]


def escape(text: str) -> str:
    """The text as HTML. A sentence names its command-line flag in brackets, which a page leaves out."""
    return html.escape(re.sub(r" \(--[a-z][^()]*\)", "", text))


def callout(tone: Tone, lead: str, text: str) -> None:
    """A tinted box of `text`, after a few bold words that make the colour unnecessary."""
    _box(tone, f"<b>{escape(lead)}</b> {escape(text)}", "alert" if tone == "bad" else "note")


def refusal(lead: str, text: str, token: object, *, tone: Tone = "bad") -> None:
    """A callout that is scrolled into view, once for each `token`."""
    callout(tone, lead, text)
    with st.container(key=f"refusal_{tone}_{len(lead)}"):
        st.html(f"<script>/* {hash(token)} */ {asset('refusal.js')}</script>", unsafe_allow_javascript=True)


def headline(tone: Tone, heading: str, *paragraphs: str) -> None:
    """A page's main finding: a large line, and the sentences that back it."""
    large = f'<b style="display: block; font-size: 1.25rem; margin-bottom: 0.2rem">{escape(heading)}</b>'
    _box(tone, large + "<br>".join(map(escape, paragraphs)), "status")


def small_print(text: str) -> None:
    """Like `st.caption`, but literal."""
    st.html(f'<div class="small-print">{escape(text)}</div>')


def _box(tone: Tone, body: str, role: str) -> None:
    st.html(f'<div role="{role}" class="callout {tone}">{body}</div>')
