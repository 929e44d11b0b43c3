"""The sidebar of the pages that simulate."""

import secrets

import streamlit as st

from kpca_core import GaussianKernel
from kpca_lab.controls import (
    CENTERED,
    COMPONENTS,
    DELTA,
    HELD_OUT,
    SEED,
    SIMULATION,
    VARIANCE,
    B,
    M,
    Simulation,
)
from kpca_lab.widgets.inputs import slider, switch
from kpca_lab.widgets.state import control_state

_SHORT_SEEDS = 999_999  # Short enough to copy from a slide.


def simulation_sidebar() -> Simulation:
    """Draw the SIMULATION controls, which the page has passed to `use_controls`, and read them."""
    settings = Simulation.from_values(control_state().values)
    with st.sidebar:
        st.header("Kernel PCA Lab", anchor=False)
        st.caption("Kernel PCA with κ(x, y) = exp(−b(x − y)²), on m points drawn from N(0, σ²).")
        slider(B, aside=lambda b: f"h = {GaussianKernel(b=b).bandwidth:.3g}")
        for control in (VARIANCE, M, DELTA, COMPONENTS, HELD_OUT):
            slider(control)
        switch(CENTERED)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("New sample", key="new_sample", help=SEED.help, on_click=_new_sample)
            st.caption(f"Seed {settings.seed}", width="content")
        st.button("Reset to the paper's example", key="reset", on_click=_reset)
    return settings


def _new_sample() -> None:
    state = control_state()
    state.edit(SEED, (state.values[SEED.name] + 1 + secrets.randbelow(_SHORT_SEEDS)) % (_SHORT_SEEDS + 1))


def _reset() -> None:
    state = control_state()
    for control in SIMULATION:
        state.edit(control, control.default)
    state.revision += 1
