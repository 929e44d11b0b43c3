"""The controls for the analysis of a table. They last as long as the session."""

from dataclasses import asdict
from typing import Any

import streamlit as st

from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Choices
from kpca_lab.analysis.choices import MAX_COMPONENTS, OF_ANALYSIS
from kpca_lab.analysis.controls import SHAPES
from kpca_lab.simulation.controls import DELTA, KERNEL, SEED

_PERCENTAGES = ("keep", "held_out_share")
_TUNING = ("kernel", "b", "degree", "aspect", "standardize", "centered", "held_out_share", "seed")


def choice_controls(*, split: bool) -> Choices:
    """Draw the controls, and read them. Without `split`, a second file is the held-out set."""
    for name, value in _shown(Choices()).items():
        st.session_state.setdefault(_key(name), value)

    st.subheader("The question", anchor=False)
    left, right = st.columns(2, gap="xsmall")
    with left:
        _number("keep", "Keep (%)", 1.0, 99.99, 1.0, "The share of new data that the components must keep.")
    with right:
        _number("delta", "Risk δ", DELTA.low, DELTA.high, 0.01, "The verdict has confidence 1 − δ.")
    _number("components", "Components to compute", 1, MAX_COMPONENTS, 10, "The most that a verdict can name.")

    st.subheader("The fit", anchor=False)
    st.caption("Changing these after seeing a verdict makes it indicative only.")
    kernel = st.selectbox(
        "Kernel",
        list(KERNELS),
        format_func=lambda name: KERNELS[name].label,
        help=KERNEL.help,
        key=_key("kernel"),
        persist_state="session",
    )
    uses = KERNELS[kernel].uses
    if "b" in uses:
        about = (
            "b = 1/(2h²), for a bandwidth h: scikit-learn's gamma. Left empty, h is the median distance "
            "between training rows."
        )
        _number("b", "Bandwidth parameter b", 1e-12, 1e12, 0.01, about, value=None, placeholder="median")
    if "degree" in uses:
        _number(
            "degree",
            SHAPES["degree"].label,
            int(SHAPES["degree"].low),
            int(SHAPES["degree"].high),
            1,
            "The power of 1 + x′y.",
        )
    if "aspect" in uses:
        _number(
            "aspect",
            SHAPES["aspect"].label,
            float(SHAPES["aspect"].low),
            float(SHAPES["aspect"].high),
            0.25,
            SHAPES["aspect"].help,
        )
    st.toggle(
        "Standardise the columns",
        help="Give each feature mean 0 and deviation 1 on the training rows, so that units do not matter.",
        key=_key("standardize"),
        persist_state="session",
    )
    st.toggle("Centre in feature space", key=_key("centered"), persist_state="session")
    st.caption(
        "Off, as in the paper, the first component mostly describes what all rows share. "
        "On, as in scikit-learn, that is removed, and the components describe how rows differ."
    )
    left, right = st.columns(2, gap="xsmall")
    with left:
        about = "The share of the rows that the fit never sees. A second file takes their place."
        _number("held_out_share", "Hold out (%)", 1.0, 95.0, 5.0, about, disabled=not split)
    with right:
        _number("seed", "Seed", 0, int(SEED.high), 1, "Fixes the split, and every other random draw.")

    values = {name: st.session_state[_key(name)] for name in _shown(Choices())}
    return Choices(**values | {name: round(values[name] / 100, 12) for name in _PERCENTAGES})


def restore_tuning(choices: Choices) -> None:
    """Set the controls of the fit to `choices`. For a button's callback."""
    shown = _shown(choices)
    for name in _TUNING:
        st.session_state[_key(name)] = shown[name]


def restore_choices(choices: Choices) -> None:
    """Set every control to `choices`, before they are drawn."""
    st.session_state.update({_key(name): value for name, value in _shown(choices).items()})


def shown_choices() -> dict[str, Any]:
    """What the controls hold, in their own units."""
    return {name: st.session_state.get(_key(name)) for name in _shown(Choices())}


def _key(name: str) -> str:
    return f"data_{name}"  # The pages that simulate have controls of the same names.


def _shown(choices: Choices) -> dict[str, Any]:
    values = {name: value for name, value in asdict(choices).items() if name in OF_ANALYSIS[:-1]}
    return values | {name: round(100 * values[name], 10) for name in _PERCENTAGES}


def _number(name: str, label: str, low: float, high: float, step: float, about: str, **more: Any) -> None:
    st.number_input(
        label,
        low,
        high,
        step=step,
        format="%d" if isinstance(step, int) else "%g",
        help=about,
        key=_key(name),
        persist_state="session",
        **more,
    )
