"""What the reader does to the handles of a plot: see `kpca_lab.figures.gestures`."""

import math
from collections.abc import Callable
from contextlib import suppress

import streamlit as st
from streamlit.components.v2 import component

_listener = component(
    "kpca_lab_handles",
    js="""let tell;
    addEventListener("kpca-lab-handle", ({ detail }) => tell?.("move", { ...detail, at: Date.now() }));
    export default ({ setStateValue }) => ((tell = setStateValue), () => (tell = null));""",
)


def follow_handles(heed: Callable[[int, float, float, bool], None]) -> None:
    """Call `heed` with a handle's index or -1, the x and y where it was let go, and whether it was a tap."""

    def record() -> None:
        with suppress(KeyError, TypeError, ValueError):  # The browser's report is checked as a link is.
            move = st.session_state["handles"]["move"]
            if math.isfinite(x := float(move["x"])) and math.isfinite(y := float(move["y"])):
                heed(int(str(move["index"])), x, y, move["tapped"] is True)

    _listener(key="handles", on_move_change=record)
