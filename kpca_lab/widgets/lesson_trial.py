"""The sidebar of a lesson's step on an example table."""

from collections.abc import Collection

import streamlit as st

from kpca_lab.analysis import controls
from kpca_lab.lessons.trials import Trial
from kpca_lab.methods import Comparison
from kpca_lab.reading import EXAMPLES
from kpca_lab.widgets.method_page import draw_controls, draw_dials
from kpca_lab.widgets.state import control_state


def trial_sidebar(trial: Trial, shown: Collection[str], result: Comparison | None) -> None:
    """The table's name, and those of the controls `shown` that have an effect."""
    example, fit = EXAMPLES[trial.table], controls.in_effect(control_state().values)
    with st.sidebar, st.container(gap="xsmall"):
        st.header(example.label, anchor=False)
        st.caption(example.credit)  # Its description could give the answer away.
        if result:
            draw_dials(trial.method, result, shown)
        draw_controls([control for control in (*trial.method.tuning, *fit) if control.name in shown])
