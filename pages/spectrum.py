"""The home page: the Gram matrix's eigenvalues against the process's."""

import math
from contextlib import nullcontext

import pandas as pd
import streamlit as st

from kpca_core.solvers.plain import WHOLE_UP_TO
from kpca_lab.figures.parts import log_log
from kpca_lab.simulation.controls import DEEP, ESTIMATE, LOG_LOG, SIMULATION
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.pin import PIN
from kpca_lab.simulation.store import too_large_for_plain
from kpca_lab.topics import common as findings
from kpca_lab.topics import spectrum as words
from kpca_lab.topics.estimate import estimate_section
from kpca_lab.topics.spectrum import (
    BAND,
    FORMULAS,
    INTERVALS,
    ROUNDING,
    SPECTRA,
    Plain,
    first_view,
    ratio_figure,
    spectrum_figure,
)
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.band import deferred_band
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.nearby import draw_nearby
from kpca_lab.widgets.pin import pin_button, pin_line
from kpca_lab.widgets.publishing import publish_button
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import use_controls

LIVE_ROUNDING_M = 1_000  # Past this, the ordinary eigenvalue routine is too slow to follow a slider.


st.title("How much of the true spectrum does a sample see?", anchor=False)
st.html(
    '<a class="first-look" href="lessons?lesson=first-look">New to kernel PCA? Start with five pictures →</a>'
)
use_controls(*SIMULATION, DEEP, ROUNDING, BAND, INTERVALS, LOG_LOG, ESTIMATE, PIN)
settings = simulation_sidebar(live=True)
too_large, unbounded = too_large_for_plain(settings), math.isinf(settings.radius_squared)
with st.container(horizontal=True, vertical_alignment="center"):
    deep, rounding = switch(DEEP), switch(ROUNDING, disabled=settings.centered or too_large)
    with_intervals, with_band = switch(INTERVALS, disabled=settings.centered or unbounded), switch(BAND)
    with_log = switch(LOG_LOG)
    pin, store = pin_button(), page_store()
    study = store.spectra(settings)
    pinned = store.spectra(pin).table if pin else None
    with st.spinner("Running the ordinary eigenvalue routine…") if rounding else nullcontext():
        plain = store.plain(settings, study) if rounding else None
    intervals = words.intervals_of(store, settings, study) if with_intervals else None
    band = deferred_band(settings) if with_band else None

table = study.table
tables = [table] if pinned is None else [table, pinned]
last_k = max(len(each) if deep else first_view(each, plain[1] if plain else None) for each in tables)
ratio_k = max(len(each) if deep else first_view(each) for each in tables)
process_note, sample_notes = words.notes_of(store, settings, study)


def sentence(table: pd.DataFrame, intervals: pd.DataFrame | None, plain: Plain | None, delta: float) -> str:
    sentences = [words.spectrum_sentence(table)]
    if intervals is not None:
        sentences.append(words.intervals_sentence(table, intervals, delta))
    if plain:
        sentences.append(words.rounding_sentence(table, *plain))
    return "\n\n".join(sentences)


def frame_at(moved: Simulation) -> live.Frame:
    """The plots for a slider in motion. The band waits for the release, as does a slow overlay."""
    study = store.spectra(moved)
    plain = store.plain(moved, study) if rounding and moved.m <= LIVE_ROUNDING_M else None
    intervals = words.intervals_of(store, moved, study) if with_intervals else None
    bottom = 10 ** spectra.to_dict()["layout"]["yaxis"]["range"][0]
    return live.Frame(
        {
            "spectrum": lambda: spectrum_figure(
                study.table, last_k, plain, intervals=intervals, pinned=pinned, bottom=bottom
            ),
            "ratio": lambda: ratio_figure(study.table, ratio_k, log=deep, pinned=pinned),
            "sample": lambda: words.sample_plot(store, moved, study),
        },
        sentence(study.table, intervals, plain, moved.delta),
    )


left, right = st.columns([3, 2])
with left:
    spectra = spectrum_figure(table, last_k, plain, band=band, intervals=intervals, pinned=pinned)
    live.plot(log_log(spectra, with_log), "spectrum", "Process and Gram eigenvalues against k")
    draw_nearby()
with right:
    ratio = ratio_figure(table, ratio_k, log=deep, band=band, pinned=pinned)
    live.plot(log_log(ratio, with_log), "ratio", "Gram over process eigenvalue against k")
live.follow_sliders(sentence(table, intervals, plain, settings.delta), frame_at)
pin_line(pin, settings)
# While both spectra are whole and sharp, the study's notes concern only the residuals.
process, gram = (table[column].to_numpy() for column in SPECTRA)
sharp = (study.errors["gram_eigenvalue"].to_numpy() < 1e-3 * gram).all()
complete = len(table) == settings.components and (process > 0).all() and sharp
all_in_view = words.finite_rank(table) is not None  # The plot itself then marks the zeros.
outputs.notes(
    [
        "" if band is None else words.BAND_SENTENCE,
        findings.solver_sentence(study.solver),
        process_note,
        words.no_intervals_sentence(study),
        f"For this kernel, the floating-point overlay stops at m = {WHOLE_UP_TO:,}." if too_large else "",
        "" if all_in_view else findings.view_sentence(min(last_k, len(table)), len(table)),
        "" if all_in_view else findings.zeros_sentence(table, "gram_eigenvalue", "Gram eigenvalue"),
        *([] if complete else study.notes),
    ]
)

with st.container():
    if switch(ESTIMATE):
        outputs.section(estimate_section(store, settings, study, with_log))

st.header("The sample, and the kernel's width", anchor=False)
live.plot(
    words.sample_plot(store, settings, study),
    "sample",
    "Histogram of the sample over its density, with the kernel to scale",
)
outputs.notes(sample_notes)

outputs.method(FORMULAS)


def numbers() -> pd.DataFrame:
    own = table[[*SPECTRA, "process_tail", "train_residual"]].assign(
        ratio=words.eigenvalue_ratio(table), process_eigenvalue_error=study.errors["process_eigenvalue"]
    )
    return own.join([extra for extra in (band, intervals) if extra is not None])


outputs.table_and_downloads(numbers, "spectrum")
publish_button()
