"""Propositions 1 and 2, and Theorems 3 and 4, over many samples."""

import math

import streamlit as st

from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.topics import bias
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls
from kpca_lab.widgets.topic_page import show_view

st.title("Is it bias or chance?", anchor=False)
use_controls(*SIMULATION, bias.SUMMED, bias.SAMPLES)
settings, values = simulation_sidebar(), control_state().values
job, wanted = bias.job_for(settings), int(values[bias.SAMPLES.name])
agreed = st.session_state.get("bias_agreed") == (job, wanted)
n_samples = wanted if agreed else min(wanted, bias.affordable_samples(settings))

with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
    for control in (bias.SUMMED, bias.SAMPLES):
        with st.container(width=250):
            slider(control)
    if n_samples < wanted:
        st.button(
            f"Draw all {wanted:,} (roughly {math.ceil(wanted * bias.seconds_per_sample(settings)):,} s)",
            key="draw_all",
            on_click=lambda: st.session_state.update(bias_agreed=(job, wanted)),
        )
    store = page_store()
if n_samples:
    show_view(bias.view(settings, values, store, n_samples), bias.FORMULAS, "bias", widths=(1, 1))
else:
    st.info(f"Many samples of {job.m:,} points take a while. Press the button to draw them, or lower m.")
