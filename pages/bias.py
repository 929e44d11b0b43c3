"""Propositions 1 and 2, and Theorems 3 and 4, over many samples."""

import math
from dataclasses import replace

import streamlit as st

from kpca_core.bias import measure_bias
from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.topics.bias import (
    FORMULAS,
    MOST_SUMMED,
    SAMPLES,
    SUMMED,
    affordable_samples,
    bias_figure,
    bias_sentence,
    frequency_figure,
    frequency_sentence,
    frequency_table,
    means_figure,
    proposition1_sentence,
    seconds_per_sample,
)
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

st.title("Is it bias or chance?", anchor=False)
use_controls(*SIMULATION, SUMMED, SAMPLES)
settings = simulation_sidebar()
values = control_state().values
wanted = int(values[SAMPLES.name])
features = settings.kernel.feature_dimension(settings.dimension)
count = int(features) if math.isfinite(features) else min(settings.components, MOST_SUMMED)
job = replace(settings, components=count, delta=0, held_out=0, centered=False)
agreed = st.session_state.get("bias_agreed") == (job, wanted)
n_samples = wanted if agreed else min(wanted, affordable_samples(settings))

with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
    for control in (SUMMED, SAMPLES):
        with st.container(width=250):
            slider(control)
    if n_samples < wanted:
        st.button(
            f"Draw all {wanted:,} (roughly {math.ceil(wanted * seconds_per_sample(settings)):,} s)",
            key="draw_all",
            on_click=lambda: st.session_state.update(bias_agreed=(job, wanted)),
        )
    if n_samples:
        with page_progress() as progress:
            bias = RESULTS.get(
                ("bias", job, n_samples),
                lambda: measure_bias(
                    job.kernel,
                    job.density,
                    m=job.m,
                    n_components=count,
                    n_replicates=n_samples,
                    seed=job.seed,
                    progress=progress,
                ),
            )
if not n_samples:
    st.info(f"Many samples of {job.m:,} points take a while. Press the button to draw them, or lower m.")
    st.stop()

single, sums = RESULTS.get(("means", job, n_samples), lambda: (bias.proposition1(), bias.proposition2()))
k = min(int(values[SUMMED.name]), len(sums))
frequencies = RESULTS.get(("frequencies", job, n_samples, k), lambda: frequency_table(bias, k))

left, right = st.columns(2)
with left:
    outputs.plot(bias_figure(sums, k), "bias", "The bias of the summed eigenvalues against k")
with right:
    figure = frequency_figure(frequencies, n_samples)
    outputs.plot(figure, "frequencies", "Observed tail frequencies against Theorems 3 and 4")
st.markdown(bias_sentence(sums, k) + " " + frequency_sentence(frequencies))
degree = settings["degree"] if settings.kernel_name == "polynomial" else 1
wild = math.isinf(bias.radius_squared) and settings.density.moments <= 4 * degree
outputs.notes(
    [
        f"From {n_samples:,} samples; each ± is two standard errors (s.e.).",
        "More would take a while: the button draws them." if n_samples < wanted else "",
        "This page is uncentred, as the paper is: it ignores the Centred switch."
        if settings.centered
        else "",
        f"These settings have no component past k = {k}." if k < values[SUMMED.name] else "",
        "**Here κ(x, x) has infinite variance, so the errors and the standard deviation cannot be trusted.**"
        if wild
        else "Deep in the tail, rare samples dominate, so the errors and the s.d. tend to be too small.",
    ]
)

outputs.plot(means_figure(single, sums), "means", "Mean eigenvalues and tails over the process's, against k")
st.markdown(proposition1_sentence(single.join(sums), features, settings.m))

outputs.method(FORMULAS)
outputs.table_and_downloads(single.join(sums), "bias", frequencies=frequencies)
