"""The paper's chain of captured norms, Theorem 7, and Proposition 5."""

from dataclasses import replace

import streamlit as st

from kpca_core.capture import capture_chain, projection_norm
from kpca_lab.bound_controls import KEPT
from kpca_lab.controls import SIMULATION
from kpca_lab.figures import capture as figures
from kpca_lab.figures.parts import round_end
from kpca_lab.sentences import capture as sentences
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS, cached_study
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

METHOD = r"""
A point's **captured norm** is the squared length of its projection on $k$ axes: the sample's, $\hat V_k$, or
the process's, $V_k$. Its mean is over the sample, $\hat{\mathbb E}$, or under the density, $\mathbb E$.
That makes four quantities, which the paper's equation (10) puts in a chain:

$$
\sum_{i \le k} \mu_i = \hat{\mathbb E} \|P_{\hat V_k}\psi\|^2
\;\overset{\text{overfit}}{\ge}\; \hat{\mathbb E} \|P_{V_k}\psi\|^2
\;\overset{\text{chance}}{\approx}\; \mathbb E \|P_{V_k}\psi\|^2 = \sum_{i \le k} \lambda_i
\;\overset{\text{misalignment}}{\ge}\; \mathbb E \|P_{\hat V_k}\psi\|^2 .
$$

Both inequalities hold for every sample, since each set of axes is the best for its own mean. The middle step
is a sample mean against its expectation, and has either sign. The names of the steps are ours.
A step that numerical error swallows is left out.

**Theorem 7** bounds the last quantity from the sample alone. With probability over $1 - \delta$, for every
$k$ at once, it is at least

$$
\max_{1 \le \ell \le k} \Bigg[ \sum_{i \le \ell} \mu_i
- \frac{1 + \sqrt{\ell}}{\sqrt{m}} \sqrt{\frac{2}{m} \sum_{j=1}^m \kappa(x_j, x_j)^2} \Bigg]
- R^2 \sqrt{\frac{19}{m} \ln \frac{2(m+1)}{\delta}} .
$$

**Proposition 5** is the source of that $\sqrt{\ell}$. With $v_i$ the Gram matrix's unit eigenvectors and
$A = \sum_{i \le k} v_i v_i' / (m\mu_i)$, the captured norm is $f(z) = \kappa_z' A \kappa_z$. This is linear
in the feature space of $\kappa^2$, where its squared norm is $\operatorname{trace}(AKAK) = k$.
The page projects the sample afresh, and from its scores $s_i$ computes that trace as
$\sum_{i,j \le k} (s_i' s_j)^2 / (m^2 \mu_i \mu_j)$.
"""

st.title("What does the sample's subspace capture?", anchor=False)
use_controls(*SIMULATION, KEPT)
chosen = simulation_sidebar()
settings = replace(chosen, centered=False)
with st.container(horizontal=True, gap="medium"):
    with st.container(width=300):
        slider(KEPT)
    study = cached_study(settings)
    with page_progress() as progress:
        numbers = RESULTS.get(
            ("capture", settings),
            lambda: capture_chain(study, progress=progress).join(
                projection_norm(study, progress=progress).rename(columns={"error": "norm_error"})
            ),
        )

asked = int(control_state().values[KEPT.name])
k = min(asked, len(numbers))
last_k = max(figures.first_view(numbers), round_end(k, len(numbers)))
total = study.table["process_eigenvalue"][1] + study.table["process_tail"][1]

left, right = st.columns([3, 2])
with left:
    outputs.plot(figures.chain_figure(numbers, last_k, total), "chain", "The captured norms against k")
with right:
    outputs.plot(figures.steps_figure(numbers, last_k), "steps", "The steps of the chain against k")
st.markdown(sentences.chain_sentence(numbers, k))
outputs.notes(
    [
        "The paper states these results for uncentred features, so this page does not centre."
        if chosen.centered
        else "",
        f"The components computed stop at k = {k}." if k < asked else "",
        "The steps are the differences between the first four curves, in the legend's order.",
        sentences.tie_sentence(study.table["process_eigenvalue"], last_k),
    ]
)

st.subheader("Proposition 5: a point's captured norm is a function f, of norm √k", anchor=False)
left, right = st.columns([3, 2])
with left:
    figure = RESULTS.get(("captured function", settings, k), lambda: figures.function_figure(study, k))
    outputs.plot(figure, "function", "The captured norm of a point against its position")
with right:
    figure = figures.norm_figure(numbers["norm"], study.spectrum.rank)
    outputs.plot(figure, "norm", "The computed norm and the square root of k")
st.markdown(sentences.norm_sentence(numbers["norm"], k, study.spectrum.rank))

outputs.method(METHOD)
outputs.table_and_downloads(numbers, "capture")
