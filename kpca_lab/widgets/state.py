"""The controls' values: kept in the session, so that they outlive a page, and mirrored in the URL."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from kpca_lab.controls import Control, Number, Refusal, read_link, write_link
from kpca_lab.hosting.cache import RESULTS, store_in
from kpca_lab.simulation.controls import DENSITY, SIMULATION
from kpca_lab.simulation.experiment import PIN, Store, settle
from kpca_lab.widgets.outputs import callout
from kpca_lab.widgets.population import own_population, own_tables
from kpca_lab.widgets.presentation import keep_nearby
from kpca_lab.widgets.private import private
from kpca_lab.widgets.sources import Results


@dataclass
class Motion:
    """What a drag or a sweep needs between one run and the next."""

    serial: int = 0  # That of the sliders' latest report.
    moving: bool = False  # Whether a slider has asked for a frame since the whole page last ran.
    grabbed: bool = False  # Whether a drag or a sweep is under way, so that no unasked work should start.
    gestures: int = 0  # How many drags and sweeps have ended.
    out_of_view: list[str] = field(default_factory=list)  # The plots that need no frames.

    def come_to_rest(self) -> None:
        self.gestures += self.moving
        self.moving = False


@dataclass
class ControlState:
    """One session's values, by control name."""

    values: dict[str, Any] = field(default_factory=dict)
    # Counts the changes made from outside the sliders, so that they know when to move their thumbs.
    revision: int = 0
    token: str = field(default_factory=secrets.token_hex)  # After a restart the count begins again.
    # Whether the user has changed a value since the link was last written.
    edited: bool = False
    link: dict[str, str] = field(default_factory=dict)
    refusals: list[Refusal] = field(default_factory=list)
    # What had to give way to the choice of kernel and density.
    adjustments: Sequence[str] = field(default_factory=list)
    motion: Motion = field(default_factory=Motion)
    # By control: the table, or the columns, that its value was chosen for.
    meant_for: dict[str, object] = field(default_factory=dict)

    def edit(self, control: Control, value: object) -> None:
        """Record what the user did to one control."""
        self.values[control.name] = value
        self.edited, self.motion.grabbed = True, False
        self.refusals, self.adjustments = [], []


def control_state() -> ControlState:
    """The state of the present section of the menu. Two sections may each have a `kernel` of their own."""
    key = f"control_state{st.session_state.get('control_scope', '')}"
    state: ControlState = st.session_state.setdefault(key, ControlState())
    return state


def page_store() -> Store:
    """The results that all visitors share, or the session's own while it works on a table of its own."""
    values, own = control_state().values, private(Results).simulated
    names = {values.get(DENSITY.name), getattr(values.get(PIN.name), "density_name", None)}
    return store_in(own if own and names - {None, *dict(DENSITY.options)} else RESULTS)


def use_controls(*controls: Control) -> None:
    """Tie these controls to the URL, and point out what is wrong in it. A page calls this first."""
    read_controls(controls)
    write_controls(controls)


def read_controls(controls: Sequence[Control]) -> bool:
    """The first half of `use_controls`. Returns whether the values came from a link."""
    state = control_state()
    state.motion.come_to_rest()
    keep_nearby()
    query = _query(controls)

    # A query that we did not write is a link, or the Back button. But the menu empties the query,
    # and an edit can arrive with a query that is one step behind: then the session is right.
    if linked := bool(query) and query != state.link and not state.edited:
        values, state.refusals = read_link(controls, query)
        state.values.update(values)
        state.adjustments = []
        state.revision += 1
    for control in controls:
        value = state.values.setdefault(control.name, control.default)
        if isinstance(control, Number) and value != control.default:  # Another page may allow it more.
            state.values[control.name] = min(max(value, control.low), control.high)
    unread = ""
    if DENSITY in controls:
        key = state.values[DENSITY.name]
        try:
            is_own = key not in dict(DENSITY.options) and key in own_tables()
            state.values["population"] = own_population(key) if is_own else None
        except ValueError as error:
            state.values[DENSITY.name], unread = DENSITY.default, f"{str(error).removesuffix('.')}."
        settled, adjustments = settle(state.values)
        if adjustments:
            state.values.update({control.name: settled.values[control.name] for control in SIMULATION})
            state.adjustments = adjustments
            state.revision += 1

    # One slot whether or not there are notes, so that the plots below keep their places.
    notes = st.empty()
    if unread:
        with notes:
            callout("bad", "That table cannot serve as a density:", unread)
    elif state.refusals or state.adjustments:
        with notes.container(gap="xsmall"):
            st.warning(" ".join([refusal.reason for refusal in state.refusals] + [*state.adjustments]))
            if state.refusals:
                st.text("The link said: " + ", ".join(refusal.echo for refusal in state.refusals))
    return linked


def write_controls(controls: Sequence[Control], leave_out: Sequence[Control] = ()) -> None:
    """The second half of `use_controls`, for a page that settles some values itself."""
    state, query = control_state(), _query(controls)
    link = write_link([control for control in controls if control not in leave_out], state.values)
    replace_query(query, link)
    state.link, state.edited = link, False


def replace_query(old: Mapping[str, str], new: Mapping[str, str]) -> None:
    """Put `new` in the place of the parameters `old`, in one step of history, and keep all others."""
    if new != old:
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in old}
        st.query_params.from_dict({**new, **others})


def _query(controls: Sequence[Control]) -> dict[str, str]:
    query = st.query_params.to_dict()
    return {control.name: query[control.name] for control in controls if control.name in query}
