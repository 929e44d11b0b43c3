"""The page of a simulation: its sidebar, its pin, and its usual layout."""

import secrets
from dataclasses import replace

import streamlit as st

from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_core.study.premises import ESTIMATED
from kpca_lab.controls import Number, Switch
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
    UPLOAD,
    VARIANCE,
    B,
    M,
)
from kpca_lab.simulation.experiment import PIN, Simulation, pin_sentence
from kpca_lab.topics import Topic
from kpca_lab.widgets import outputs
from kpca_lab.widgets.inputs import menu, slider, switch
from kpca_lab.widgets.population import offer_every_row, own_tables
from kpca_lab.widgets.presentation import is_shown, put_off
from kpca_lab.widgets.state import control_state, page_store, use_controls

_SHORT_SEEDS = 999_999  # Short enough to copy from a slide.


def simulation_sidebar(*, live: bool = False) -> Simulation:
    """Draw the SIMULATION controls, which the page has passed to `use_controls`, and read them.

    With `live`, the main sliders report while they move: see `kpca_lab.widgets.live`.
    """
    settings = Simulation.from_values(control_state().values)
    with st.sidebar, st.container(gap="xsmall"):
        st.header("Kernel PCA Lab", anchor=False)
        menu(KERNEL)
        suited = {name: dict(DENSITY.options)[name] for name in settings.densities}
        menu(DENSITY, (own_tables() if suited.keys() - DENSITIES else {}) | suited)
        st.caption(
            f"κ(x, y) = {KERNELS[settings.kernel_name].formula}, on m points from {_source(settings)}."
        )
        if settings.density_name == UPLOAD:
            offer_every_row()
        _sliders(settings, live)
        seed_button("New sample", SEED)
        slider(COMPONENTS)
        slider(HELD_OUT)
        switch(CENTERED)
        if is_shown("reset"):
            st.button("Reset to the paper's example", key="reset", on_click=_reset)
    return settings


def _source(settings: Simulation) -> str:
    if settings.population:
        return f"{len(settings.population.rows):,} rows of the table"
    more = f", in {settings.dimension} dimensions" if settings.dimension > 1 else ""
    return DENSITIES[settings.density_name].formula + more


def about_process(settings: Simulation) -> None:
    """What every page must say of its truth."""
    notes = settings.population.notes if settings.population else ()
    outputs.small_print(" ".join([*notes, *([ESTIMATED] if settings.process.is_estimate else [])]))


def _sliders(settings: Simulation, live: bool) -> None:
    """Those that the pair uses. The four main ones come first, to be in view on a laptop."""
    limit, live_m = settings.largest_m, settings.largest_live_m if live else 0
    quick, uses = settings.m <= live_m, settings.sliders
    first = [name for name in (*KERNELS[settings.kernel_name].uses[:1], VARIANCE.name) if name in uses]
    for control in map(PARAMETERS.__getitem__, first):
        aside = (lambda b: f"h = {(2 * b) ** -0.5:.3g}") if control is B else None
        is_live = quick and settings.process.is_quick and control in (B, VARIANCE)
        slider(control, aside, live_up_to=control.high if is_live else 0)
    if limit < M.high:
        reason = f"This kernel and density cost more than the paper's, so m stops at {limit:,}."
        limited = replace(M, high=limit, help=f"{M.help} {reason}")
        slider(limited, aside=lambda _: f"limit {limit:,}", live_up_to=live_m, sweeps=live)
    else:
        slider(M, live_up_to=live_m, sweeps=live)
    slider(DELTA, live_up_to=DELTA.high if quick else 0)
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


def topic_page(topic: Topic) -> None:
    """The sidebar, the page's own controls in a row, and its view."""
    st.title(topic.title, anchor=False)
    use_controls(*SIMULATION, *topic.controls)
    settings, values = simulation_sidebar(), control_state().values
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        for control in topic.controls:
            if isinstance(control, Switch):
                switch(control)
            else:
                with st.container(width=310 if len(topic.controls) == 1 else 230):
                    slider(control)
        offer = topic.offer(settings, values)
        if offer and not (agreed := st.session_state.get("agreed") == offer[1]):
            st.button(offer[0], key="run", on_click=st.session_state.update, args=({"agreed": offer[1]},))
        store = page_store()
    sections = topic.view(settings, values | {"agreed": offer and agreed}, store)
    for section in sections:
        outputs.section(section, topic.widths)
    about_process(settings)
    outputs.method(topic.formulas)
    if sections[0].tables:
        outputs.table_and_downloads(**sections[0].tables)
