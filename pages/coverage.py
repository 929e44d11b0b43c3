"""A coverage experiment: every bound against the truth, over many samples."""

import math

import streamlit as st

from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.simulation.store import bounded_components
from kpca_lab.topics import coverage as experiment
from kpca_lab.topics.coverage import FORMULAS, SAMPLES, coverage_sentence, misses_figure, room_figure
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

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
    samples = min(asked, experiment.most_samples(settings))
    key = ("coverage", settings, samples)
    if not experiment.is_quick(settings, samples):
        if st.button(f"Run {samples:,} samples", key="run", type="primary"):
            st.session_state["coverage_run"] = key
        started = st.session_state.get("coverage_run") == key
    else:
        started = True
    if started:
        with page_progress() as progress:
            result = RESULTS.get(key, lambda: experiment.run_coverage(settings, samples, progress))

cut = f"At this m the page stops at {samples:,} samples; Python goes further." if samples < asked else ""
if not started:
    st.markdown(
        "**This experiment waits for you to run it**, because it may take from seconds to minutes. "
        f"Moving any control stops it. {cut}"
    )
    st.stop()

left, right = st.columns(2)
with left:
    outputs.plot(misses_figure(result.table, settings.delta), "misses", "How often each bound missed")
with right:
    outputs.plot(room_figure(result.replicates), "room", "Each bound over the expected residual, against k")
st.markdown(coverage_sentence(result.table, settings.delta))
outputs.notes(
    [
        f"Each sample has {settings.m:,} points and {settings.held_out:,} held-out points, "
        f"and is checked up to K = {bounded_components(settings)}.",
        cut,
        "Centred, only the held-out bound is stated." if settings.centered else "",
        "The ratio has a gap wherever the expected residual is zero or unknown."
        if not (result.replicates.table["expected_residual"] > 0).all()
        else "",
    ]
)

outputs.method(FORMULAS)
numbers = result.table.reset_index().assign(k=bounded_components(settings))
outputs.table_and_downloads(numbers.set_index("k"), "coverage")
