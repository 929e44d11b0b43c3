"""Plots that follow a slider while it moves.

Running the whole page, and building its charts anew, is too slow for a drag. So a moving slider asks a
route of its own for frames: the new curves, which live.js draws on the axes that are there, and the sentence
under them. The release runs the page, which fits the axes and writes the link: a drag is one step of history.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly
from streamlit.components.v2 import component

from kpca_lab.hosting.frames import FrameSource
from kpca_lab.simulation.controls import DELTA, VARIANCE, B, M
from kpca_lab.simulation.description import Simulation
from kpca_lab.widgets import outputs
from kpca_lab.widgets.layout import asset
from kpca_lab.widgets.scheduling import frame_turn, visitor
from kpca_lab.widgets.state import ControlState, control_state

_LIVE = {control.name: control for control in (B, VARIANCE, M, DELTA)}

_painter = component(
    "kpca_lab_frame",
    # The small print, the table and the pin's bold words describe the values at rest.
    css=""".st-key-frame:not(:has(.live-sentence)), .st-key-sentence:has(.live-sentence) > :first-child {
      display: none;
    }
    .stMain:has(.live-frame)
    :is([data-testid="stCaptionContainer"], .stDataFrame):not(.st-key-pinned *, [class*="st-key-before"] *) {
      visibility: hidden;
    }
    .stMain:has(.live-frame) .st-key-pinned strong { font-weight: inherit; }""",
    js=asset("live.js"),
    isolate_styles=False,
)


@dataclass(frozen=True)
class Frame:
    """What follows the sliders: a way to draw each plot, by name, and the sentence under them.

    Of Markdown, the sentence may use paragraphs and bold type.
    """

    figures: Mapping[str, Callable[[], go.Figure]]
    sentence: str


def plot(figure: go.Figure, name: str, alt: str) -> None:
    """As `outputs.plot`, for a chart that frames are drawn on. It is rebuilt once they end."""
    outputs.plot(figure, name, alt, edition=control_state().motion.gestures)


def follow_sliders(sentence: str, frame_at: Callable[[Simulation], Frame]) -> None:
    """Show `sentence` here, and answer the sliders while they move.

    `frame_at` runs outside Streamlit, so it must draw nothing and read no session.
    """
    state = control_state()
    if "frame_source" not in st.session_state:
        st.session_state["frame_source"] = FrameSource()
    source: FrameSource = st.session_state["frame_source"]
    source.draw = partial(_frame_json, visitor(), state, frame_at)
    data = {"answered": state.motion.serial, "edition": state.motion.gestures, "url": source.url}
    with st.container(key="sentence", gap=None):
        st.markdown(sentence)
        _painter(key="frame", data=data)


def _frame_json(
    who: object, state: ControlState, frame_at: Callable[[Simulation], Frame], report: Mapping[str, str]
) -> str:
    with frame_turn(who):
        if not _accept(state, report):
            return "{}"
        frame, unseen = frame_at(Simulation.from_values(state.values)), state.motion.out_of_view
        figures = {
            f"{name}_plot": draw().to_dict()
            for name, draw in frame.figures.items()
            if f"{name}_plot" not in unseen
        }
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
