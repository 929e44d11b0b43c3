"""The views of a table's analysis. Each draws one tab, and computes only what that tab needs."""

import secrets
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from kpca_core.diagnostics import decay_exponents, effective_dimension
from kpca_lab import takeaway
from kpca_lab.analysis import words
from kpca_lab.analysis.controls import DECAY, USE
from kpca_lab.figures import analysis as figures
from kpca_lab.figures.parts import log_log
from kpca_lab.figures.rebuilt import pairs_figure, pictures_figure, pixel_columns
from kpca_lab.figures.tail import decay_figure, dimension_figure, nested_figure, tail_figure
from kpca_lab.simulation.controls import EVERY_CURVE, LOG_LOG
from kpca_lab.takeaway.analysis import PARTS, first_scatter
from kpca_lab.uses import model_of
from kpca_lab.uses.denoising import rebuilt_part
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import MAIN, Downloads
from kpca_lab.widgets.inputs import number_box, switch
from kpca_lab.widgets.results import Result
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.text import small_print

_LANGUAGES = {"kernlab": "r"}
_ABOUT_FILES = (
    "One file with the verdict and every figure. It opens offline, and prints.",
    "Every row's scores and residual, with its identifiers and its label.",
    "For each k: the eigenvalue, the residuals and the bounds.",
    "Reproduces these numbers from the same file.",
)
_TAIL = "The Gram tail and the estimated process tail against k"
_MOST_REBUILT = 300  # rows that are drawn
_HEIGHT = 385  # Pixels: what a laptop's screen has left under the verdict.


def preview(rows: int, table: pd.DataFrame) -> None:
    """The first picture, from part of the rows."""
    st.info(f"A first look, from {rows:,} of the training rows. It is refined as the work goes on.")
    _plot(tail_figure(table), f"preview_{rows}", _TAIL)


def tail(result: Result) -> None:
    table, with_log = result.part("tail"), control_state().values[LOG_LOG.name]
    heading, detail = words.tail_words(table)
    st.markdown(f"**{heading}**")
    left, right = st.columns([3, 2])
    with left:
        _plot(log_log(tail_figure(table), with_log), "tail", _TAIL, _HEIGHT - 50)
    with right:
        nested = result.part("nested_spectra")
        _plot(
            log_log(nested_figure(nested), with_log),
            "nested",
            "The eigenvalues of growing parts of the sample",
            _HEIGHT - 50,
        )
    st.markdown(f"{detail} {words.nested_words(nested)}")
    switch(LOG_LOG)


def residuals(result: Result) -> None:
    every = control_state().values[EVERY_CURVE.name]
    _plot(
        figures.residuals_figure(result.analysis, every=every), "residuals", "Residuals and bounds against k"
    )
    if result.analysis.is_explored:
        st.markdown(
            "A row's residual is what the first k components miss of it. The cross-validated one comes from "
            "fits that each left out a tenth of the training rows."
        )
        return
    switch(EVERY_CURVE)
    st.markdown(
        "A row's residual is what the first k components miss of it. The verdict is the first k at which "
        "its bound, from the held-out rows alone, meets the target."
    )
    if "indicative" in result.analysis.validity.values():
        st.caption(
            "A bound is only indicative when the rows that it rests on also shaped the kernel: by "
            "standardising, by the median bandwidth, or by your retuning. So it is when those rows are not "
            "independent."
        )


def spectrum(result: Result) -> None:
    analysis, values = result.analysis, control_state().values
    left, right = st.columns([3, 2])
    with left:
        _plot(
            log_log(figures.spectrum_figure(analysis), values[LOG_LOG.name]),
            "spectrum",
            "The eigenvalues against k",
        )
    with right:
        _plot(
            dimension_figure(effective_dimension(analysis.study.spectrum)),
            "dimension",
            "The effective dimension against the ridge",
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        switch(LOG_LOG)
        for control in DECAY:
            with st.container(width=150):
                number_box(control, 1)
    table = result.part("tail")
    usual = words.decay_range(table, len(analysis.study.sample)) or (1, 0)
    first, last = (values[control.name] or k for control, k in zip(DECAY, usual, strict=True))
    if first + 2 <= (last := min(last, len(table))):
        result.decay = first, last
        law = decay_exponents(table, first, last, nested=result.part("nested_spectra"))
        st.markdown(words.decay_words(law, first, last))
        if law["gram_eigenvalue"] > 0:
            _plot(decay_figure(table, law["gram_eigenvalue"], first, last), "decay", "The power law, log-log")
    else:
        st.info(
            f"A decay exponent needs more rows, or a range of three or more of the {len(table)} values of k."
        )
    st.caption(
        f"Each eigenvalue is what one component keeps of the {len(analysis.study.sample):,} training "
        f"rows. {words.DIMENSION}"
    )


def stability(result: Result) -> None:
    table = result.part("stability")
    _plot(figures.stability_figure(table), "stability", "How far each leading subspace turns")
    st.markdown(words.stability_words(table))


def learning_curve(result: Result) -> None:
    curve = result.part("learning_curve")
    _plot(figures.learning_figure(curve), "learning", "Residuals against the number of training rows")
    st.markdown(words.learning_words(result.analysis, curve))


def scores(result: Result) -> None:
    analysis, table = result.analysis, result.part("scores")
    first_x, first_y, first_colour = first_scatter(analysis)
    axes = range(1, sum(str(name).startswith("score_") for name in table) + 1)
    names = [column.name for column in analysis.data.columns]
    # A control starts afresh when its default changes. Keys reach the browser, so they hold no name.
    at = None if first_colour is None else names.index(first_colour)
    key = f"{analysis.data.sha256[:12]}_{at}_{first_x}"

    plot, controls = st.columns([4, 1])
    with controls:
        colour = st.selectbox(
            "Colour by",
            names,
            at,
            placeholder="Choose a column",
            key=f"colour_{key}",
            persist_state="session",
        )
        x = st.selectbox("Component across", axes, first_x - 1, key=f"x_{key}", persist_state="session")
        y = st.selectbox("Component up", axes, first_y - 1, key=f"y_{key}", persist_state="session")
        if first_x > 1:
            st.caption("Uncentred, component 1 is mostly the mean, so the view starts at 2 and 3.")
    if result.scatter != (x, y, colour):
        result.scatter, result.token = (x, y, colour), secrets.token_hex()
    with plot:
        figure = figures.scores_figure(analysis, table, x=x, y=y, colour=colour)
        _plot(figure, "scores", "The rows' scores on two components")
    st.subheader(f"The rows explained worst at k = {analysis.k}", anchor=False)
    st.dataframe(takeaway.worst_rows(analysis, table), hide_index=True, placeholder="unknown")


def rebuilt(result: Result) -> None:
    analysis, split = result.analysis, result.analysis.split
    if analysis.choices.matrix:
        st.info("A matrix has no features to rebuild.")
        return
    part = split.train if analysis.is_explored else split.held_out
    part, k = part.only(np.arange(min(len(part.rows), _MOST_REBUILT))), result.use or analysis.k
    after = result.part(
        f"rows rebuilt at k = {k}", lambda told: rebuilt_part(model_of(analysis, k=k), part, told)
    )
    before, names = part.table.frame.loc[part.rows], [n for n in after if n not in split.levels]
    plot, controls = st.columns([4, 1])
    with controls:
        number_box(USE, 1)
        if {*names} & {*(pixels := pixel_columns(before))}:  # A constant pixel is no feature, and stays.
            figure = pictures_figure(
                before[pixels], before.assign(**{name: after[name] for name in names})[pixels]
            )
        elif names:
            key = f"rebuilt_{analysis.data.sha256[:12]}_{len(names)}"
            across = st.selectbox("Column across", names, key=f"x_{key}", persist_state="session")
            up = st.selectbox(
                "Column up", names, min(1, len(names) - 1), key=f"y_{key}", persist_state="session"
            )
            figure = pairs_figure(before, after, across, up)
        if not analysis.is_explored:
            buttons = Downloads(result.export, result.large, f"{result.token}{k}")
            buttons.button("Rebuilt table (CSV)", "denoised.csv", lambda told: result.export(told).denoised())
    if not names:
        plot.dataframe(before[list(after)].join(after, rsuffix=", rebuilt"))
        return
    with plot:
        _plot(figure, "rebuilt", "Rows before and after they are rebuilt", _HEIGHT - 75)
    st.markdown(words.rebuilt_words(before[names], after[names], k, held_out=not analysis.is_explored))


def bandwidths(result: Result) -> None:
    scan = result.part("bandwidth_scan")
    if scan is None:
        st.info("This kernel has no bandwidth.")
        return
    figure = figures.bandwidth_figure(result.analysis, scan)
    _plot(figure, "bandwidths", "The leading eigenvalues against the bandwidth")
    st.markdown(
        "Too narrow, each row resembles only itself; too wide, all rows look alike. "
        "**Never choose a bandwidth by least residual:** the widest always wins."
    )


def other_tools(result: Result) -> None:
    for tool, lines in result.part("conventions", partial(takeaway.conventions, result.analysis)).items():
        small_print(tool)
        st.code(lines, language=_LANGUAGES.get(tool, "python"), wrap_lines=True)


def downloads(result: Result) -> None:
    """A large table's files wait to be asked for."""
    if result.analysis.is_explored and not result.analysis.is_indefinite:
        st.info("The files hold the verdict and the held-out rows' scores, so they come once you certify.")
        return
    if result.large and not {*PARTS} <= {*result.parts}:
        slot = st.empty()
        about = "The files need every view's results, which take a while for a table of this size."
        if not slot.button("Prepare the downloads", key="prepare", type="primary", help=about):
            return
        slot.empty()
    for name in PARTS:
        result.part(name)
    buttons = Downloads(result.export, result.large, result.token)
    for column, name, about in zip(st.columns(len(MAIN)), MAIN, _ABOUT_FILES, strict=True):
        with column:
            buttons.files([name])
            st.caption(about)
    for heading, is_figure in (("Figures", True), ("More tables", False)):
        st.markdown(f"**{heading}**")
        with st.container(horizontal=True, gap="xsmall"):
            buttons.files(name for name in buttons.others() if name.endswith(".svg") == is_figure)
    with st.container(horizontal=True, gap="xsmall"):
        buttons.archive("All of them (ZIP)", "kernel-pca.zip")
        if not result.analysis.choices.matrix:
            buttons._replace(token=f"{result.token}{result.use}").model()


def _plot(figure: go.Figure, name: str, alt: str, height: int = _HEIGHT) -> None:
    outputs.plot(figure.update_layout(height=height), name, alt)
