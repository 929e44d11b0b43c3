"""Propositions 1 and 2, and Theorems 3 and 4, over many samples."""

import math
from dataclasses import replace

import streamlit as st

from kpca_core.bias import measure_bias
from kpca_lab.controls import SIMULATION
from kpca_lab.figures.bias import bias_figure, frequency_figure, frequency_table, means_figure
from kpca_lab.paper_controls import MOST_SUMMED, SAMPLES, SUMMED, affordable_samples, seconds_per_sample
from kpca_lab.sentences.bias import bias_sentence, frequency_sentence, proposition1_sentence
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

METHOD = r"""
**Bias** is what remains after averaging over samples. **Chance** is how far one sample strays from that mean.

| Result | What it says |
|---|---|
| Proposition 1 | $E\mu_1 \ge \lambda_1$. With $d$ features in all, $E\mu_d \le \lambda_d$. |
| Proposition 2 | $E\sum_{i \le k}\mu_i \ge \sum_{i \le k}\lambda_i$, so the tail is too small on average. |
| Theorem 3 | $\sum_{i \le k}\mu_i$ strays by $\epsilon$ with chance $\le 2e^{-2\epsilon^2 m/R^4}$. |
| Theorem 4 | So does a fixed subspace's mean captured norm, with chance $\le 2e^{-\epsilon^2 m/(2R^4)}$. |

Proposition 2 speaks of sums: a single $\mu_k$ may be biased either way. The fixed subspace here is the
process's $V_k$, whose expected captured norm is $\sum_{i \le k}\lambda_i$. The mean in Theorem 3 is unknown,
and the mean over these samples stands in for it.

The bias is the mean of $\sum\mu_i - \sum\lambda_i$. Wherever it lowers the error, what $V_k$ captures of the
same sample is subtracted in place of $\sum\lambda_i$. That has the same expectation and cancels most of the
chance. The difference is then never negative, which is the proof of Proposition 2. The table's `paired`
column says where this was done. A bias of zero or less cannot be drawn on the log axis.

Bars are two Monte Carlo standard errors. The bands are exact 95% binomial intervals, for each $\epsilon$
alone. A frequency's curve ends where no sample strayed so far.
"""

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
degree = settings.degree if settings.kernel_name == "polynomial" else 1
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

outputs.method(METHOD)
outputs.table_and_downloads(single.join(sums), "bias", frequencies=frequencies)
