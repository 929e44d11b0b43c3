"""The sidebar of the pages that simulate."""

import secrets
from dataclasses import replace

import streamlit as st

from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_lab.controls import Number
from kpca_lab.simulation.controls import (
    CENTERED,
    COMPONENTS,
    DELTA,
    DENSITY,
    HELD_OUT,
    KERNEL,
    PARAMETERS,
    SEED,
    SIMULATION,
    VARIANCE,
    B,
    M,
)
from kpca_lab.simulation.description import Simulation
from kpca_lab.widgets.inputs import menu, slider, switch
from kpca_lab.widgets.nearby import put_off
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.state import control_state

_SHORT_SEEDS = 999_999  # Short enough to copy from a slide.


def simulation_sidebar(*, live: bool = False) -> Simulation:
    """Draw the SIMULATION controls, which the page has passed to `use_controls`, and read them.

    With `live`, the main sliders report while they move: see `kpca_lab.widgets.live`.
    """
    settings = Simulation.from_values(control_state().values)
    with st.sidebar, st.container(gap="xsmall"):
        st.header("Kernel PCA Lab", anchor=False)
        menu(KERNEL)
        menu(DENSITY, settings.densities)
        each = f" in each of {settings.dimension} coordinates" if settings.dimension > 1 else ""
        st.caption(
            f"κ(x, y) = {KERNELS[settings.kernel_name].formula}, "
            f"on m points from {DENSITIES[settings.density_name].formula}{each}."
        )
        _sliders(settings, live)
        seed_button("New sample", SEED)
        slider(COMPONENTS)
        slider(HELD_OUT)
        switch(CENTERED)
        if is_shown("reset"):
            st.button("Reset to the paper's example", key="reset", on_click=_reset)
    return settings


def _sliders(settings: Simulation, live: bool) -> None:
    """Those that the pair uses. The four main ones come first, to be in view on a laptop."""
    limit, live_m = settings.largest_m, settings.largest_live_m if live else 0
    quick, uses = settings.m <= live_m, settings.uses
    first = [name for name in (*KERNELS[settings.kernel_name].uses[:1], VARIANCE.name) if name in uses]
    for control in map(PARAMETERS.__getitem__, first):
        aside = (lambda b: f"h = {(2 * b) ** -0.5:.3g}") if control is B else None
        slider(control, aside, live_up_to=quick * (control in (B, VARIANCE)) * control.high)
    if limit < M.high:
        reason = f"This kernel and density cost more than the paper's, so m stops at {limit:,}."
        limited = replace(M, high=limit, help=f"{M.help} {reason}")
        slider(limited, aside=lambda _: f"limit {limit:,}", live_up_to=live_m, sweeps=live)
    else:
        slider(M, live_up_to=live_m, sweeps=live)
    slider(DELTA, live_up_to=quick * DELTA.high)
    for name in reversed(uses):
        if name not in first:
            slider(PARAMETERS[name])


def seed_button(label: str, control: Number) -> None:
    """A button that draws another seed, and the present one."""
    if put_off(control.name, lambda: seed_button(label, control)):
        return
    state = control_state()
    seed = state.values[control.name]

    def draw() -> None:
        state.edit(
            control, (state.values[control.name] + 1 + secrets.randbelow(_SHORT_SEEDS)) % (_SHORT_SEEDS + 1)
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        if is_shown(control.name):
            st.button(label, key="new_sample", help=control.help, on_click=draw)
        st.caption(f"Seed {seed}", width="content")


def _reset() -> None:
    state = control_state()
    for control in SIMULATION:
        state.edit(control, control.default)
    state.revision += 1
