"""A coverage experiment: every bound against the truth, over many samples."""

import math

import streamlit as st

from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.topics.coverage import FORMULAS, SAMPLES, is_quick, most_samples, view
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls
from kpca_lab.widgets.topic_page import show_view

st.title("Do the bounds hold as often as they promise?", anchor=False)
use_controls(*SIMULATION, SAMPLES)
settings = simulation_sidebar()

if math.isinf(settings.radius_squared):
    st.markdown(
        "**There is no bound to check, because R² is infinite**: κ(x, x) has no limit under this density. "
        "Theorem 6 and all of ours need a finite R². Choose the uniform density, or a bounded kernel."
    )
    st.stop()

with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
    with st.container(width=320):
        slider(SAMPLES)
    asked = control_state().values[SAMPLES.name]
    samples = min(asked, most_samples(settings))
    quick = is_quick(settings, samples)
    if not quick and st.button(f"Run {samples:,} samples", key="run", type="primary"):
        st.session_state["coverage_run"] = settings, samples
    store = page_store()

cut = f"At this m the page stops at {samples:,} samples; Python goes further." if samples < asked else ""
if quick or st.session_state.get("coverage_run") == (settings, samples):
    show_view(view(settings, samples, store, cut), FORMULAS, "coverage", widths=(1, 1))
else:
    st.markdown(
        "**This experiment waits for you to run it**, because it may take from seconds to minutes. "
        f"Moving any control stops it. {cut}"
    )
