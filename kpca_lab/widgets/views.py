"""The tabs of a table's analysis. Each computes only what it shows."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from kpca_core.common import Progress
from kpca_core.forecast import FURTHEST, USUAL
from kpca_lab import takeaway
from kpca_lab.analysis import Analysis, words
from kpca_lab.analysis.controls import BACKTEST, DECAY, FORECAST, USE
from kpca_lab.figures.parts import log_log
from kpca_lab.figures.rebuilt import pairs_figure, pictures_figure, pixel_columns
from kpca_lab.figures.tail import tail_figure
from kpca_lab.hosting.scheduling import page_progress
from kpca_lab.simulation.controls import EVERY_CURVE, LOG_LOG
from kpca_lab.takeaway.analysis import AnalysisExport
from kpca_lab.topics import Plot, Section, your_data
from kpca_lab.uses.model import model_of, rebuilt_part
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import MAIN, Downloads
from kpca_lab.widgets.inputs import number_box, slider, switch
from kpca_lab.widgets.private import private
from kpca_lab.widgets.sources import Loaded, is_large, remembered
from kpca_lab.widgets.state import control_state

_LANGUAGES = {"kernlab": "r"}
_ABOUT_FILES = (
    "One file with the verdict and every figure. It opens offline, and prints.",
    "Every row's scores and residual, with its identifiers and its label.",
    "For each k: the eigenvalue, the residuals and the bounds.",
    "Reproduces these numbers from the same file.",
)
_menu: Callable[..., Any] = partial(st.selectbox, persist_state="session")
_MOST_REBUILT = 300  # rows that are drawn
_HEIGHT = 320  # Pixels: what a laptop's screen has left under the verdict.


@dataclass
class _Chosen:
    """The scores' axes and colouring, for the downloads, and the table that they were chosen for."""

    scatter: your_data.Scatter | None = None
    table: object = None


def preview(rows: int, table: pd.DataFrame) -> None:
    """The first picture, from part of the rows."""
    st.info(f"A first look, from {rows:,} of the training rows. It is refined as the work goes on.")
    outputs.plots([Plot(f"preview_{rows}", your_data.TAIL, tail_figure(table))], height=_HEIGHT)


def _show(make: Callable[[Progress], Section], height: int = _HEIGHT) -> None:
    """The tab's name stands for the heading. A plot against k can be log-log."""
    with page_progress() as progress:
        shown = make(progress)
    with_log = control_state().values[LOG_LOG.name]
    plots = [
        plot._replace(
            name="bandwidths" if plot.name == "bandwidth" else plot.name,  # as links know it
            figure=log_log(plot.figure, with_log and plot.name in ("tail", "nested", "spectrum")),
        )
        for plot in shown.plots
    ]
    outputs.section(shown._replace(plots=plots, heading="", height=height))


def tail(analysis: Analysis, data: Loaded) -> None:
    _show(partial(your_data.tail, analysis))
    switch(LOG_LOG)


def residuals(analysis: Analysis, data: Loaded) -> None:
    _show(lambda _: your_data.residuals(analysis, every=control_state().values[EVERY_CURVE.name]))
    if not analysis.is_explored:
        switch(EVERY_CURVE)


def _decay(analysis: Analysis, progress: Progress) -> tuple[int, int] | None:
    """The user's range of k, as far as it is one."""
    values = control_state().values
    usual = words.decay_range(analysis.tail(progress), len(analysis.study.sample)) or (1, 0)
    first, last = (values[control.name] or k for control, k in zip(DECAY, usual, strict=True))
    return (first, last) if first + 2 <= (last := min(last, len(analysis.table))) else None


def spectrum(analysis: Analysis, data: Loaded) -> None:
    _show(lambda _: your_data.spectrum(analysis))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        switch(LOG_LOG)
        for control in DECAY:
            with st.container(width=150):
                number_box(control, 1)
    _show(lambda progress: your_data.decay(analysis, progress, _decay(analysis, progress)))


def components(analysis: Analysis, data: Loaded) -> None:
    _show(partial(your_data.components, analysis))
    _show(partial(your_data.stability, analysis))


def _rows(analysis: Analysis) -> int:
    """For how many rows to forecast."""
    m = len(analysis.study.sample)
    return int(np.clip(control_state().values[FORECAST.name] or USUAL * m, m, FURTHEST * m))


def more_rows(analysis: Analysis, data: Loaded) -> None:
    m, rows = len(analysis.study.sample), _rows(analysis)
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with left:
        control = replace(FORECAST, low=m, high=FURTHEST * m, default=USUAL * m)
        slider(control, lambda rows: f"{rows / m:.2g} times yours", unset_as=rows)
    with right:
        backtest = switch(BACKTEST)
    _show(lambda progress: your_data.more_rows(analysis, progress, rows, backtest=backtest), _HEIGHT - 50)


def bandwidths(analysis: Analysis, data: Loaded) -> None:
    _show(partial(your_data.bandwidths, analysis))


def scores(analysis: Analysis, data: Loaded) -> None:
    first_x, first_y, first_colour = your_data.first_scatter(analysis)
    axes, names = range(1, len(analysis.table) + 1), analysis.data.names
    # A control starts afresh when its default changes. Keys reach the browser, so they hold no name.
    at = None if first_colour is None else names.index(first_colour)
    key = f"{analysis.data.sha256[:12]}_{at}_{first_x}"
    plot, controls = st.columns([4, 1])
    with controls:
        colour = _menu("Colour by", names, at, placeholder="Choose a column", key=f"colour_{key}")
        x = _menu("Component across", axes, first_x - 1, key=f"x_{key}")
        y = _menu("Component up", axes, first_y - 1, key=f"y_{key}")
        if first_x > 1:
            st.caption("Uncentred, component 1 is mostly the mean, so the view starts at 2 and 3.")
    chosen = private(_Chosen)
    chosen.scatter, chosen.table = (x, y, colour), (data.key, len(axes))
    with plot:
        _show(lambda progress: your_data.scores(analysis, progress, chosen.scatter))
    st.subheader(f"The rows explained worst at k = {analysis.k}", anchor=False)
    st.dataframe(takeaway.worst_rows(analysis, analysis.scores()), hide_index=True, placeholder="unknown")


def _use(analysis: Analysis) -> int | None:
    return min(control_state().values[USE.name], analysis.choices.components) or None


def _buttons(analysis: Analysis, data: Loaded) -> Downloads:
    chosen = private(_Chosen)
    scatter = chosen.scatter if chosen.table == (data.key, len(analysis.table)) else None
    with page_progress() as progress:
        own = {"scatter": scatter, "decay": _decay(analysis, progress), "use": _use(analysis)}
    own["forecast"] = _rows(analysis)
    export = partial(AnalysisExport, analysis, data.options, (), (), **own)  # type: ignore[arg-type]
    return Downloads(export, is_large(data), secrets.token_hex())


def rebuilt(analysis: Analysis, data: Loaded) -> None:
    if analysis.choices.matrix:
        st.info("A matrix has no features to rebuild.")
        return
    split, k = analysis.split, _use(analysis) or analysis.k
    part = split.train if analysis.is_explored else split.held_out
    part = part.only(np.arange(min(len(part.rows), _MOST_REBUILT)))
    with page_progress() as progress:
        make = partial(rebuilt_part, model_of(analysis, k=k), part, progress)
        after = remembered(data, (analysis.fit_key, k, analysis.is_explored), make)
    before, names = part.table.frame.loc[part.rows], [n for n in after if n not in split.levels]
    plot, controls = st.columns([4, 1])
    with controls:
        number_box(USE, 1)
        if {*names} & {*(pixels := pixel_columns(before))}:  # A constant pixel is no feature, and stays.
            figure = pictures_figure(before[pixels], before.assign(**after[names])[pixels])
        elif names:
            key = f"rebuilt_{analysis.data.sha256[:12]}_{len(names)}"
            across = _menu("Column across", names, key=f"x_{key}")
            up = _menu("Column up", names, min(1, len(names) - 1), key=f"y_{key}")
            figure = pairs_figure(before, after, across, up)
        if not analysis.is_explored:
            buttons = _buttons(analysis, data)
            buttons.button("Rebuilt table (CSV)", "denoised.csv", lambda at: buttons.export(at).denoised())
    if not names:
        plot.dataframe(before[list(after)].join(after, rsuffix=", rebuilt"))
        return
    with plot:
        outputs.plots([Plot("rebuilt", "Rows before and after they are rebuilt", figure)], height=310)
    st.markdown(words.rebuilt_words(before[names], after[names], k, held_out=not analysis.is_explored))


def other_tools(analysis: Analysis, data: Loaded) -> None:
    with page_progress() as progress:
        key = analysis.fit_key, analysis.k, analysis.choices
        tools = remembered(data, key, partial(takeaway.conventions, analysis, progress))
    for tool, lines in tools.items():
        outputs.small_print(tool)
        st.code(lines, language=_LANGUAGES.get(tool, "python"), wrap_lines=True)


def downloads(analysis: Analysis, data: Loaded) -> None:
    """A large table's files wait to be asked for."""
    if analysis.is_explored and not analysis.is_indefinite:
        st.info("The files hold the verdict and the held-out rows' scores, so they come once you certify.")
        return
    if is_large(data) and st.session_state.get("prepared") != (key := hash(analysis.fit_key)):
        about = "The files need every view's results, which take a while for a table of this size."
        agree = partial(st.session_state.update, prepared=key)
        st.button("Prepare the downloads", key="prepare", type="primary", help=about, on_click=agree)
        return
    buttons = _buttons(analysis, data)
    with page_progress() as progress:
        others = [name for name in buttons.export(progress).names() if name not in MAIN]
    for column, name, about in zip(st.columns(len(MAIN)), MAIN, _ABOUT_FILES, strict=True):
        with column:
            buttons.files([name])
            st.caption(about)
    for heading, is_figure in (("Figures", True), ("More tables", False)):
        st.markdown(f"**{heading}**")
        with st.container(horizontal=True, gap="xsmall"):
            buttons.files(name for name in others if name.endswith(".svg") == is_figure)
    with st.container(horizontal=True, gap="xsmall"):
        buttons.archive("All of them (ZIP)", "kernel-pca.zip")
        if not analysis.choices.matrix:
            buttons.model()
