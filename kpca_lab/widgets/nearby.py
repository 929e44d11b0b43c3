"""Controls that go right under the plot: a lesson step's, and the main ones on a narrow screen.

The sidebar asks for them as usual, and they are put off until the page has drawn its first plot.
"""

from collections.abc import Callable, Iterable

import streamlit as st

from kpca_lab.widgets.presentation import presentation

_MAIN = ("b", "variance", "m", "delta", "width", "reg", "prior", "bumps", "bump_width", "penalty", "probe")


def is_narrow() -> bool:
    """Whether the browser has said that its sidebar would cover the page."""
    return bool(st.session_state.get("toolbar", {}).get("narrow"))


def keep_nearby(names: Iterable[str] | None = None) -> None:
    """Say which controls this run is to put off. By default, the main ones if the screen is narrow."""
    usual, chosen = _MAIN if is_narrow() else (), presentation()
    names = chosen.controls or () if chosen.plot else usual if names is None else names
    st.session_state["nearby"] = dict.fromkeys(names)


def put_off(name: str, draw: Callable[[], object]) -> bool:
    """Whether the control waits. If so, `draw` is called once its place is known."""
    if waits := name in (waiting := st.session_state.get("nearby", {})):
        waiting[name] = draw
    return waits


def draw_nearby(*, is_last: bool = False) -> None:
    """Draw here, side by side, whatever still waits. Under a plot that stands alone, that `is_last`."""
    if presentation().plot and not is_last:
        return
    if waiting := [draw for draw in st.session_state.pop("nearby", {}).values() if draw]:
        with st.container(key="nearby", horizontal=True, vertical_alignment="bottom"):
            for draw in waiting:
                with st.container():
                    draw()
