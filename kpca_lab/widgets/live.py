"""Plots that follow a slider while it moves.

Running the whole page, and building its charts anew, is too slow for a drag. So a moving slider asks one
fragment for frames: the new curves, which live.js draws on the axes that are there, and the sentence under
them. The release runs the page, which fits the axes and writes the link: a drag is one step of history.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import plotly.graph_objects as go
import plotly.io
import streamlit as st
from streamlit.components.v2 import component

from kpca_lab.controls import DELTA, VARIANCE, B, M, Simulation
from kpca_lab.widgets import outputs
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.turns import quick_turn

_LIVE = {control.name: control for control in (B, VARIANCE, M, DELTA)}

_painter = component(
    "kpca_lab_frame",
    # The small print, the table and the pin's bold words describe the values at rest.
    css=""".st-key-frame { position: absolute; }
    .stMain:has(.live-frame) :is([data-testid="stCaptionContainer"], .stDataFrame):not(.st-key-pinned *) {
      visibility: hidden;
    }
    .stMain:has(.live-frame) .st-key-pinned strong { font-weight: inherit; }""",
    js=Path(__file__).with_name("live.js").read_text(encoding="utf-8"),
    isolate_styles=False,
)


@dataclass(frozen=True)
class Frame:
    """What follows the sliders: a way to draw each plot, by name, and the Markdown under them."""

    figures: Mapping[str, Callable[[], go.Figure]]
    sentence: str


def plot(figure: go.Figure, name: str, alt: str) -> None:
    """As `outputs.plot`, for a chart that frames are drawn on. It is rebuilt once they end."""
    outputs.plot(figure, name, alt, edition=control_state().motion.gestures)


@st.fragment
def follow_sliders(sentence: str, frame_at: Callable[[Simulation], Frame]) -> None:
    """Show `sentence` here, and answer the sliders while they move."""
    state, figures = control_state(), {}
    if state.motion.moving:
        with quick_turn():
            frame = frame_at(Simulation.from_values(state.values))
            sentence = frame.sentence
            for name, draw in frame.figures.items():
                if f"{name}_plot" not in state.motion.out_of_view:
                    figures[f"{name}_plot"] = plotly.io.to_json(draw(), validate=False)
    st.markdown(sentence)
    _painter(key="frame", data={"answered": state.motion.serial, "figures": figures}, on_move_change=_record)


def _record() -> None:
    """Take a moving slider's report, unless a later one, or a reset, has overtaken it."""
    state = control_state()
    with suppress(KeyError, TypeError, ValueError):
        move = st.session_state["frame"]["move"]
        control, serial = _LIVE[move["name"]], int(str(move["serial"]))
        is_current = serial > state.motion.serial and move["revision"] == state.revision
        state.motion.serial = max(state.motion.serial, serial)
        if is_current:
            state.edit(control, control.parse(str(move["value"])))
            state.motion.moving = state.motion.grabbed = True
            state.motion.out_of_view = list(move["out_of_view"])
