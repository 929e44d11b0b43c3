"""The sidebar of a lesson's step on an example table."""

from collections.abc import Collection

import streamlit as st

from kpca_core.kernels import KERNELS
from kpca_lab import method_controls as controls
from kpca_lab.controls import Choice, Switch
from kpca_lab.lessons.trials import Trial, chosen_class
from kpca_lab.methods import Classification, Comparison
from kpca_lab.reading import EXAMPLES
from kpca_lab.widgets.comparisons import prior_slider
from kpca_lab.widgets.inputs import menu, slider, switch
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.sidebar import seed_button
from kpca_lab.widgets.state import control_state


def trial_sidebar(trial: Trial, shown: Collection[str], result: Comparison | None) -> None:
    """The table's name, and those of the controls `shown` that have an effect."""
    values, example = control_state().values, EXAMPLES[trial.table]
    uses, chooses = KERNELS[values[controls.KERNEL.name]].uses, values[controls.CV.name]
    idle = {
        controls.WIDTH: chooses or "b" not in uses,
        controls.REG: chooses,
        controls.DEGREE: "degree" not in uses,
    }
    with st.sidebar, st.container(gap="xsmall"):
        st.header(example.label, anchor=False)
        st.caption(example.credit)  # Its description could give the answer away.
        for control in trial.method.controls:
            if control.name not in shown or any(control is other and off for other, off in idle.items()):
                continue
            if control is controls.CLASS or control is controls.PRIOR:
                if isinstance(result, Classification):
                    (_class_menu if control is controls.CLASS else _prior_slider)(result)
            elif control is controls.SEED:
                seed_button("New split", controls.SEED)
            elif isinstance(control, Switch):
                switch(control)
            elif isinstance(control, Choice):
                menu(control)
            else:
                slider(control)


def _class_menu(result: Classification) -> None:
    state, control = control_state(), controls.CLASS
    if is_shown(control.name):
        st.session_state["lesson_class"] = state.values[control.name]
        st.selectbox(
            control.label,
            range(1, len(result.shares) + 1),
            format_func=lambda number: result.classes[number - 1],
            key="lesson_class",
            help=control.help,
            on_change=lambda: state.edit(control, st.session_state["lesson_class"]),
        )


def _prior_slider(result: Classification) -> None:
    prior_slider(result, chosen_class(result, control_state().values))
