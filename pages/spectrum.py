"""The home page: the Gram matrix's eigenvalues against the process's."""

import math

import pandas as pd
import streamlit as st

from kpca_core.solvers.plain import WHOLE_UP_TO
from kpca_lab import findings
from kpca_lab.controls import BAND, DEEP, INTERVALS, ROUNDING, SIMULATION, Simulation
from kpca_lab.figures.spectrum import SPECTRA, Plain, first_view, ratio_figure, spectrum_figure
from kpca_lab.pin import PIN
from kpca_lab.sentences import spectrum as words
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.band import deferred_band
from kpca_lab.widgets.cache import (
    cached_intervals,
    cached_plain_eigenvalues,
    cached_sample_figure,
    cached_spectra,
    cached_spectrum_notes,
)
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.pin import pin_button, pin_line
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import use_controls

LIVE_ROUNDING_M = 1_000  # Past this, the ordinary eigenvalue routine is too slow to follow a slider.

METHOD = r"""
The **process eigenvalues** $\lambda_k$ belong to the operator
$f \mapsto \int \kappa(\cdot, x) f(x) p(x)\,dx$:
they are what kernel PCA would find with unlimited data. For $\kappa(x, y) = e^{-b(x-y)^2}$ and
$p = N(0, \sigma^2)$, the paper's example, they fall geometrically:

$$
\lambda_k = (1 - B)\,B^{k-1}, \qquad B = \frac{b}{a + b + \sqrt{a^2 + 2ab}}, \qquad a = \frac{1}{4\sigma^2}.
$$

Several other pairs have closed forms. For the rest we double a quadrature rule until the eigenvalues
settle, and estimate their error from the last change. The note under the plots says which.

The **Gram eigenvalues** $\mu_k$ are those of the matrix $\kappa(x_i, x_j)/m$.
They sum to the sample's mean of $\kappa(x, x)$, and the $\lambda_k$ to its expectation:
both are 1 for a kernel with a bandwidth.
On average the sample's first $k$ take more than their share, so its tail gets less.
A single $\mu_k$ can land on either side of $\lambda_k$ by chance,
so we look for the $k$ from which the ratio *stays* below ½.

**Centred**, the mean in feature space is subtracted first: the density's from the process, and the sample's
from the Gram matrix. Each $\lambda_k$ then lies between the uncentred $\lambda_{k+1}$ and $\lambda_k$,
and $m$ points give at most $m - 1$ components.

**The band** describes chance, and uses the density to draw other samples. **The intervals** are ours, and use
this sample alone. They come from matrix Chernoff bounds, and have not been peer reviewed.

**Rounding.** A standard eigenvalue routine errs by about $10^{-16}\mu_1$ or more in every eigenvalue, so the
small ones come out as noise. For the Gaussian kernel on a line we need not form the Gram matrix. We write
the sample in Hermite functions and take a Jacobi singular value decomposition, which keeps the leading digits
of even the smallest. A value that still cannot be resolved is left out, and marked unknown.
"""

st.title("How much of the true spectrum does a sample see?", anchor=False)
use_controls(*SIMULATION, DEEP, ROUNDING, BAND, INTERVALS, PIN)
settings = simulation_sidebar(live=True)
too_large = settings.m > WHOLE_UP_TO and (settings.kernel_name, settings.dimension) != ("gaussian", 1)
unbounded = math.isinf(settings.kernel.radius_squared(settings.density.reach))
with st.container(horizontal=True, vertical_alignment="center"):
    deep, rounding = switch(DEEP), switch(ROUNDING, disabled=settings.centered or too_large)
    with_intervals, with_band = switch(INTERVALS, disabled=settings.centered or unbounded), switch(BAND)
    pin = pin_button()
    study = cached_spectra(settings)
    pinned = cached_spectra(pin).table if pin else None
    plain = cached_plain_eigenvalues(settings, study) if rounding else None
    intervals = cached_intervals(settings, study) if with_intervals else None
    band = deferred_band(settings) if with_band else None

table = study.table
tables = [table] if pinned is None else [table, pinned]
last_k = max(len(each) if deep else first_view(each, plain[1] if plain else None) for each in tables)
ratio_k = max(len(each) if deep else first_view(each) for each in tables)
process_note, sample_notes = cached_spectrum_notes(settings, study)


def sentence(table: pd.DataFrame, intervals: pd.DataFrame | None, plain: Plain | None, delta: float) -> str:
    sentences = [findings.spectrum_sentence(table)]
    if intervals is not None:
        sentences.append(words.intervals_sentence(table, intervals, delta))
    if plain:
        sentences.append(findings.rounding_sentence(table, *plain))
    return "\n\n".join(sentences)


def frame_at(moved: Simulation) -> live.Frame:
    """The plots for a slider in motion. The band waits for the release, as does a slow overlay."""
    study = cached_spectra(moved)
    plain = cached_plain_eigenvalues(moved, study) if rounding and moved.m <= LIVE_ROUNDING_M else None
    intervals = cached_intervals(moved, study) if with_intervals else None
    bottom = 10 ** spectra.to_dict()["layout"]["yaxis"]["range"][0]
    return live.Frame(
        {
            "spectrum": lambda: spectrum_figure(
                study.table, last_k, plain, intervals=intervals, pinned=pinned, bottom=bottom
            ),
            "ratio": lambda: ratio_figure(study.table, ratio_k, log=deep, pinned=pinned),
            "sample": lambda: cached_sample_figure(moved, study),
        },
        sentence(study.table, intervals, plain, moved.delta),
    )


left, right = st.columns([3, 2])
with left:
    spectra = spectrum_figure(table, last_k, plain, band=band, intervals=intervals, pinned=pinned)
    live.plot(spectra, "spectrum", "Process and Gram eigenvalues against k")
with right:
    ratio = ratio_figure(table, ratio_k, log=deep, band=band, pinned=pinned)
    live.plot(ratio, "ratio", "Gram over process eigenvalue against k")
live.follow_sliders(sentence(table, intervals, plain, settings.delta), frame_at)
pin_line(pin, settings)
# While both spectra are whole and sharp, the study's notes concern only the residuals.
process, gram = (table[column].to_numpy() for column in SPECTRA)
sharp = (study.errors["gram_eigenvalue"].to_numpy() < 1e-3 * gram).all()
complete = len(table) == settings.components and (process > 0).all() and sharp
all_in_view = findings.finite_rank(table) is not None  # The plot itself then marks the zeros.
outputs.notes(
    [
        "" if band is None else words.BAND,
        findings.solver_sentence(study.solver),
        process_note,
        words.no_intervals_sentence(study),
        f"For this kernel, the floating-point overlay stops at m = {WHOLE_UP_TO:,}." if too_large else "",
        "" if all_in_view else findings.view_sentence(min(last_k, len(table)), len(table)),
        "" if all_in_view else findings.zeros_sentence(table, "gram_eigenvalue", "Gram eigenvalue"),
        *([] if complete else study.notes),
    ]
)

st.header("The sample, and the kernel's width", anchor=False)
live.plot(
    cached_sample_figure(settings, study),
    "sample",
    "Histogram of the sample over its density, with the kernel to scale",
)
outputs.notes(sample_notes)

outputs.method(METHOD)


def numbers() -> pd.DataFrame:
    own = table[[*SPECTRA, "process_tail", "train_residual"]].assign(
        ratio=findings.eigenvalue_ratio(table), process_eigenvalue_error=study.errors["process_eigenvalue"]
    )
    return own.join([extra for extra in (band, intervals) if extra is not None])


outputs.table_and_downloads(numbers, "spectrum")
