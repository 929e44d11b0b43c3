"""Plots that follow a slider while it moves.

Running the whole page, and building its charts anew, is too slow for a drag. So a moving slider asks a
route of its own for frames: the new curves, which live.js draws on the axes that are there, and the sentence
under them. The release runs the page, which fits the axes and writes the link: a drag is one step of history.
"""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st
from plotly.io.json import to_json_plotly
from streamlit.components.v2 import component

from kpca_lab.hosting.frames import FrameSource
from kpca_lab.hosting.scheduling import frame_turn, is_crowded, visitor
from kpca_lab.simulation.controls import DELTA, VARIANCE, B, M
from kpca_lab.simulation.experiment import Simulation
from kpca_lab.topics import Section
from kpca_lab.topics.spectrum import REPLICATES, band_is_quick, gram_band
from kpca_lab.widgets import outputs
from kpca_lab.widgets.presentation import asset
from kpca_lab.widgets.state import ControlState, control_state, page_store

_LIVE = {control.name: control for control in (B, VARIANCE, M, DELTA)}

_painter = component(
    "kpca_lab_frame",
    # The small print, the table and the pin's bold words describe the values at rest.
    css=""".st-key-frame:not(:has(.live-sentence)), .st-key-sentence:has(.live-sentence) > :first-child {
      display: none;
    }
    .stMain:has(.live-frame)
    :is(.notes, .stDataFrame) {
      visibility: hidden;
    }
    .stMain:has(.live-frame) .st-key-pinned strong { font-weight: inherit; }""",
    js=asset("live.js"),
    isolate_styles=False,
)


def edition() -> int:
    """For a chart that frames are drawn on. It changes once they end, so that the chart is rebuilt."""
    return control_state().motion.gestures


def follow_sliders(
    shown: Section, frame_at: Callable[[Simulation], Section], draw: Callable[..., None] = outputs.plots
) -> None:
    """Show the plots and the sentence here, and answer the sliders while they move.

    `frame_at` runs outside Streamlit, so it must draw nothing and read no session.
    """
    draw(shown.plots, edition=edition())
    state = control_state()
    if "frame_source" not in st.session_state:
        st.session_state["frame_source"] = FrameSource()
    source: FrameSource = st.session_state["frame_source"]
    source.draw = partial(_frame_json, visitor(), state, frame_at)
    data = {"answered": state.motion.serial, "edition": state.motion.gestures, "url": source.url}
    with st.container(key="sentence", gap=None):
        st.markdown(shown.sentence)
        _painter(key="frame", data=data)


def _frame_json(
    who: object, state: ControlState, frame_at: Callable[[Simulation], Section], report: Mapping[str, str]
) -> str:
    with frame_turn(who):
        if not _accept(state, report):
            return "{}"
        frame, unseen = frame_at(Simulation.from_values(state.values)), state.motion.out_of_view
        figures = {key: p.figure.to_dict() for p in frame.plots if (key := f"{p.name}_plot") not in unseen}
        return str(to_json_plotly({"figures": figures, "sentence": frame.sentence}))


def _accept(state: ControlState, report: Mapping[str, str]) -> bool:
    """Take a moving slider's report, unless it is unsound, or a later one or a reset has overtaken it."""
    try:
        control, serial, revision = _LIVE[report["name"]], int(report["serial"]), int(report["revision"])
        value = control.parse(report["value"])
    except (KeyError, ValueError):
        return False
    if serial <= state.motion.serial or revision != state.revision:
        return False
    moved = Simulation.from_values(state.values | {control.name: value})
    if moved.m > moved.largest_live_m:
        return False
    state.edit(control, value)
    state.motion.serial, state.motion.moving, state.motion.grabbed = serial, True, True
    state.motion.out_of_view = report.get("unseen", "").split(",")
    return True


_REST = 1.0  # Seconds without a move before the work starts.
_UNASKED = threading.Lock()  # Work that nobody asked for takes one thread, however many visitors there are.


def deferred_band(settings: Simulation) -> pd.DataFrame | None:
    """The band, if it is ready. If not, the page runs again once it is; a costly one waits for a button.

    So does any, on a crowded server.
    """
    settings = replace(settings, seed=0, delta=0, held_out=0)  # None of these changes it.
    if st.session_state.get("band_ready", (None,))[0] != settings:
        slot = st.empty()
        if band_is_quick(settings) and not is_crowded():
            st.session_state["band_due"] = False
            with slot.container(width="content"):
                _when_at_rest(settings)
            return None
        if not slot.button(f"Compute the band ({REPLICATES} samples)", key="compute_band", type="tertiary"):
            return None
        slot.empty()
        _compute(settings)
    band: pd.DataFrame = st.session_state["band_ready"][1]
    return band


@st.fragment(run_every=_REST)
def _when_at_rest(settings: Simulation) -> None:
    """The page's own call only starts the browser's timer, which every move starts afresh."""
    due, st.session_state["band_due"] = st.session_state["band_due"], True
    if not due or control_state().motion.grabbed or not _UNASKED.acquire(blocking=False):
        return
    try:
        _compute(settings)
    finally:
        _UNASKED.release()
    control_state().edited = True  # The timer's request may carry a query that is one step behind.
    st.rerun()


def _compute(settings: Simulation) -> None:
    band = page_store().get(("band", settings), lambda progress: gram_band(settings, progress))
    st.session_state["band_ready"] = settings, band
