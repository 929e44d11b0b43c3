"""The process's eigenfunctions against the sample's, and the angle between their subspaces."""

from dataclasses import replace

import streamlit as st

from kpca_core.alignment import align
from kpca_lab.controls import SIMULATION
from kpca_lab.figures.tail import angle_figure, eigenfunctions_figure, eigenfunctions_up_to
from kpca_lab.paper_controls import EIGENFUNCTION, largest_aligned_m
from kpca_lab.sentences.tail import angle_sentence, eigenfunction_sentence, rough_axes_sentence
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS, cached_study
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

METHOD = r"""
The process eigenfunction $\varphi_k$ solves $\int \kappa(x, y)\varphi_k(y)p(y)\,dy = \lambda_k\varphi_k(x)$,
with $\int \varphi_k^2\,p = 1$. Kernel PCA replaces the integral by a mean over the sample. With $v_k$ a unit
eigenvector of the Gram matrix, its estimate is

$$
\hat\varphi_k(x) = \frac{1}{\sqrt{m}\,\mu_k} \sum_{j=1}^m v_{kj}\,\kappa(x, x_j).
$$

Both are drawn times $\sqrt{p(x)}$, so that the area under the process curve's square is 1, and its height
shows where it lives. Under a density with thin tails, a high eigenfunction lives where points are rare. The
sample sees little of its variance, and $\mu_k$ falls short of $\lambda_k$. With a rough kernel or a bounded
density it stays among the points, and is lost only when it oscillates faster than they are spaced.

A sign, or a tie among the $\lambda_k$, leaves a choice of $\varphi_k$. The one nearest the estimate is drawn.

**The angle** $\theta_k$ is the largest principal angle, in feature space, between the spans of the first $k$
process axes and the first $k$ sample axes. At 90° the sample has missed a whole direction. Its cosine is the
least singular value of the $k \times k$ matrix of the axes' inner products,

$$
\sqrt{\lambda_i / \mu_j} \cdot \frac{1}{m} \sum_{n=1}^m \varphi_i(x_n)\,\hat\varphi_j(x_n).
$$

There is no angle where a tie makes a span ambiguous, or where rounding spoils the division by a tiny $\mu_j$.
"""

st.title("Why is the tail underestimated?", anchor=False)
use_controls(*SIMULATION, EIGENFUNCTION)
asked = simulation_sidebar()
settings = replace(asked, centered=False, m=min(asked.m, largest_aligned_m(asked)))
with st.container(horizontal=True, gap="medium"):
    with st.container(width=320):
        slider(EIGENFUNCTION)
    study = cached_study(settings)
    with page_progress() as progress:
        alignment = RESULTS.get(("alignment", settings), lambda: align(study, progress=progress))

wanted = int(control_state().values[EIGENFUNCTION.name])
drawn = eigenfunctions_up_to(wanted, settings, study, alignment, RESULTS.get)
table, k, functions = drawn.table, drawn.k, drawn.functions

left, right = st.columns([3, 2])
with left:
    figure = eigenfunctions_figure(functions, study.sample)
    outputs.plot(figure, "eigenfunctions", "Eigenfunctions and their estimates, over a rug of the sample")
with right:
    outputs.plot(angle_figure(table, k), "angles", "The angle between the subspaces against k")
st.markdown(eigenfunction_sentence(table, k, settings.m) + " " + angle_sentence(table))
outputs.notes(
    [
        rough_axes_sentence(drawn.turned),
        "This page is uncentred, as the paper is: it ignores the Centred switch." if asked.centered else "",
        f"For this kernel and density it uses the first {settings.m:,} points."
        if settings != replace(asked, centered=False)
        else "",
        f"These settings have no component past k = {k}." if k < wanted else "",
        "An estimate that rises past twice the process's peak runs off its plot.",
        "The rug shows the outermost 500 points, and 500 others." if settings.m > 1000 else "",
        "The curves are a slice along the first coordinate, times the root of that coordinate's density."
        if settings.dimension > 1
        else "",
        "A gap in the angles is a tie, or a value that could not be resolved."
        if table["angle"][:k].hasnans
        else "",
    ]
)

outputs.method(METHOD)
outputs.table_and_downloads(table, "angles", eigenfunctions=functions)
