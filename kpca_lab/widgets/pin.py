"""The button that pins the present curves, and the line that says what is pinned."""

import streamlit as st

from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.pin import PIN, pin_sentence
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.state import control_state


def pin_button() -> Simulation | None:
    """Draw the button, and return what is pinned. The page has passed PIN to `use_controls`."""
    state = control_state()
    if is_shown(PIN.name):
        st.button(
            PIN.label,
            key=PIN.name,
            help=PIN.help,
            type="tertiary",
            icon=":material/push_pin:",
            on_click=lambda: state.edit(PIN, Simulation.from_values(state.values)),
        )
    pinned: Simulation | None = state.values[PIN.name]
    return pinned


def pin_line(pinned: Simulation | None, present: Simulation) -> None:
    """Say what is pinned, beside a button that removes it."""
    if pinned is None:
        st.empty()  # Holds the place, so that the plots below are not rebuilt.
        return
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", key="pinned"):
        if is_shown(PIN.name):
            st.button("Remove pin", key="unpin", on_click=lambda: control_state().edit(PIN, None))
        st.caption(pin_sentence(pinned, present), width="stretch")
