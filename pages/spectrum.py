"""The home page: the Gram matrix's eigenvalues against the process's."""

import streamlit as st

from kpca_lab import findings
from kpca_lab.controls import DEEP, ROUNDING, SIMULATION
from kpca_lab.figures.sample import RUG_POINTS
from kpca_lab.figures.spectrum import SPECTRA, first_view, ratio_figure, spectrum_figure
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import cached_plain_eigenvalues, cached_sample_figure, cached_study
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import use_controls

METHOD = r"""
The **process eigenvalues** $\lambda_k$ belong to the operator
$f \mapsto \int \kappa(\cdot, x) f(x) p(x)\,dx$:
they are what kernel PCA would find with unlimited data. For $\kappa(x, y) = e^{-b(x-y)^2}$ and
$p = N(0, \sigma^2)$ they fall geometrically:

$$
\lambda_k = (1 - B)\,B^{k-1}, \qquad B = \frac{b}{a + b + \sqrt{a^2 + 2ab}}, \qquad a = \frac{1}{4\sigma^2}.
$$

The **Gram eigenvalues** $\mu_k$ are those of the matrix $\kappa(x_i, x_j)/m$.
Both spectra sum to 1.
On average the sample's first $k$ take more than their share, so its tail gets less.
A single $\mu_k$ can land on either side of $\lambda_k$ by chance,
so we look for the $k$ from which the ratio *stays* below ½.

**Centred**, the mean in feature space is subtracted first: the density's from the process, and the sample's
from the Gram matrix. Each $\lambda_k$ then lies between the uncentred $\lambda_{k+1}$ and $\lambda_k$,
they sum to $1 - 1/\sqrt{1 + 4b\sigma^2}$, and $m$ points give at most $m - 1$ components.

**Rounding.** A standard eigenvalue routine errs by about $10^{-16}\mu_1$ or more in every eigenvalue, so the
small ones come out as noise. Where that matters we never form the Gram matrix. We write the sample in the
process's eigenfunctions and take a Jacobi singular value decomposition, which keeps the leading digits
of even the smallest. A value that still cannot be resolved is left out, and marked unknown.
"""

st.title("How much of the true spectrum does a sample see?", anchor=False)
use_controls(*SIMULATION, DEEP, ROUNDING)
settings = simulation_sidebar()
with st.container(horizontal=True, gap="medium"):
    deep, rounding = switch(DEEP), switch(ROUNDING, disabled=settings.centered)
    study = cached_study(settings)
    plain = cached_plain_eigenvalues(settings, study) if rounding else None

table = study.table
last_k = len(table) if deep else first_view(table, plain[1] if plain else None)

left, right = st.columns([3, 2])
with left:
    outputs.plot(spectrum_figure(table, last_k, plain), "spectrum", "Process and Gram eigenvalues against k")
with right:
    ratio = ratio_figure(table, last_k if deep else first_view(table), log=deep)
    outputs.plot(ratio, "ratio", "Gram over process eigenvalue against k")
sentences = [findings.spectrum_sentence(table)]
if plain:
    sentences.append(findings.rounding_sentence(table, *plain))
st.markdown("\n\n".join(sentences))
# While both spectra are whole, the study's notes concern only the residuals.
complete = len(table) == settings.components and (table[SPECTRA].to_numpy() > 0).all()
outputs.notes(
    [
        findings.solver_sentence(study.solver),
        "Both spectra are centred; the floating-point overlay needs them uncentred."
        if study.centered
        else "",
        findings.view_sentence(last_k, len(table)),
        findings.zeros_sentence(table, "gram_eigenvalue", "Gram eigenvalue"),
        *([] if complete else study.notes),
    ]
)

st.header("The sample, and the kernel's width", anchor=False)
outputs.plot(
    cached_sample_figure(settings, study),
    "sample",
    "Histogram of the sample over its density, with the kernel to scale",
)
outputs.notes(
    [
        f"The kernel's width is to scale, h = {settings.kernel.bandwidth:.3g} against "
        f"σ = {settings.variance**0.5:.3g}; its height is matched to the density's.",
        f"The ticks mark {RUG_POINTS} of the {settings.m:,} points, the outermost included."
        if settings.m > RUG_POINTS
        else "The ticks mark the points.",
    ]
)

outputs.method(METHOD)
columns = [*SPECTRA, "process_tail", "train_residual"]
outputs.table_and_downloads(table[columns].assign(ratio=findings.eigenvalue_ratio(table)), "spectrum")
