"""A widget for each kind of control.

Streamlit's own sliders have no log scale and cannot rest between their stops, so ours is a component.
"""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.components.v2 import component

from kpca_lab.controls import Choice, Number, Switch
from kpca_lab.widgets.presentation import asset, is_shown, put_off
from kpca_lab.widgets.state import control_state

_slider = component(
    "kpca_lab_slider",
    html="""<div class="slider">
      <div class="head">
        <label for="input"></label>
        <button id="ask" type="button" aria-describedby="help">?</button>
        <span id="help" role="tooltip"></span>
        <button id="play" type="button" hidden></button>
        <span class="reading"><span class="value" contenteditable="plaintext-only" role="textbox"
          inputmode="decimal" enterkeyhint="done" title="Type a value"></span><span
          class="aside"></span></span>
      </div>
      <div id="refusal" role="alert" hidden></div>
      <input id="input" type="range" role="slider" min="0" step="1" aria-describedby="help">
    </div>""",
    css=asset("slider.css"),
    js=asset("slider.js"),
)


def slider(
    control: Number,
    aside: Callable[[float], str] | None = None,
    *,
    live_up_to: float = 0,
    sweeps: bool = False,
    unset_as: float | None = None,
) -> None:
    """A slider over the control's stops and its present value. `aside` words a note beside a value.

    It reports on release, and also while it moves among values up to `live_up_to`, for which the page must
    call `live.follow_sliders`. With `sweeps`, a play button runs through those values.
    While the control is not set, the thumb rests at `unset_as`.
    """
    again = partial(slider, control, aside, live_up_to=live_up_to, sweeps=sweeps, unset_as=unset_as)
    if not is_shown(control.name) or put_off(control.name, again):
        return
    state = control_state()
    value = state.values[control.name] if unset_as is None else unset_as
    stops = sorted({*control.stops, value})

    def record() -> None:
        # The browser's report is checked as a link is. There is none when the slider is redrawn afresh.
        with suppress(KeyError, TypeError, ValueError):
            choice, motion = st.session_state[control.name]["choice"], state.motion
            # A release that crossed a reset on the wire is void: the thumb is about to follow the reset.
            if choice.get("revision", state.revision) == state.revision:
                state.edit(control, control.parse(str(choice["value"])))
            motion.serial = max(motion.serial, int(str(choice.get("serial", 0))))
            motion.grabbed = choice.get("grabbed") is True

    _slider(
        key=control.name,
        data={
            "name": control.name,
            "label": control.label,
            "help": control.help,
            "value": value,
            "whole": control.whole,
            "session": state.token,
            "stops": tuple(stops),  # Streamlit takes long to see that a list is no data frame.
            "asides": tuple(map(aside, stops)) if aside else (),
            "state_revision": state.revision,
            "live_up_to": live_up_to,
            "sweeps": sweeps and is_shown("play"),
            "revision": f"{state.revision} {control.high} {control.label} {unset_as}",  # Each needs a redraw.
        },
        on_choice_change=record,
    )


def menu(control: Choice, offered: Mapping[str, str] | None = None) -> None:
    """A drop-down list of the control's options, or of those `offered`, each with its label."""
    if not is_shown(control.name) or put_off(control.name, partial(menu, control, offered)):
        return
    state, labels = control_state(), offered or dict(control.options)
    # Set at every run: each page makes a new widget, which would otherwise start from its default.
    st.session_state[control.name] = state.values[control.name]
    st.selectbox(
        control.label,
        list(labels),
        format_func=labels.__getitem__,
        key=control.name,
        help=control.help,
        on_change=lambda: state.edit(control, st.session_state[control.name]),
    )


def switch(control: Switch, *, disabled: bool = False) -> bool:
    """A toggle, and whether it is on. A disabled one shows as off, and keeps its value for later."""
    state = control_state()
    on = bool(state.values[control.name]) and not disabled
    if not is_shown(control.name) or put_off(control.name, partial(switch, control, disabled=disabled)):
        return on
    st.session_state[control.name] = on  # At every run, as in `menu`.
    return st.toggle(
        control.label,
        key=control.name,
        help=control.help,
        disabled=disabled,
        on_change=lambda: state.edit(control, st.session_state[control.name]),
    )


def number_box(control: Number, step: float, *, percent: bool = False, disabled: bool = False) -> None:
    """A box to type the value in, where a slider's stops would be too coarse."""
    again = partial(number_box, control, step, percent=percent, disabled=disabled)
    if not is_shown(control.name) or put_off(control.name, again):
        return
    state, key, unit = control_state(), f"{control.name}_box", 100 if percent else 1

    def shown(value: float) -> float:
        return int(value) if control.whole else float(round(unit * value, 10) if percent else value)

    def record() -> None:
        typed = st.session_state[key]
        state.edit(
            control, control.default if typed is None else round(typed / unit, 12) if percent else typed
        )

    value = state.values[control.name]
    st.session_state[key] = None if control.unset and not value else shown(value)  # As in `menu`.
    st.number_input(
        f"{control.label} (%)" if percent else control.label,
        shown(control.low),
        shown(control.high),
        None if control.unset else "min",
        step,
        "%d" if control.whole else "%g",
        key=key,
        help=control.help,
        on_change=record,
        placeholder=control.unset,
        disabled=disabled,
    )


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
