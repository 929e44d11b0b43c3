"""The home page: the Gram matrix's eigenvalues against the process's."""

import math

import pandas as pd
import streamlit as st

from kpca_lab.figures.parts import log_log
from kpca_lab.figures.spectra import SPECTRA, eigenvalue_ratio
from kpca_lab.simulation.controls import DEEP, ESTIMATE, LOG_LOG, SIMULATION
from kpca_lab.simulation.experiment import PIN, Simulation, too_large_for_plain
from kpca_lab.topics import Section, spectrum
from kpca_lab.topics.common import estimate_section
from kpca_lab.topics.spectrum import BAND, INTERVALS, ROUNDING, TYPICAL
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.downloads import publish_button
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.simulation import about_process, pin_button, pin_line, simulation_sidebar
from kpca_lab.widgets.state import page_store, use_controls

LIVE_ROUNDING_M = 1_000  # Past this, the ordinary eigenvalue routine is too slow to follow a slider.

st.title("How much of the true spectrum does a sample see?", anchor=False)
st.html(
    '<a class="first-look" href="lessons?lesson=first-look">New to kernel PCA? Start with five pictures →</a>'
)
use_controls(*SIMULATION, DEEP, ROUNDING, BAND, TYPICAL, INTERVALS, LOG_LOG, ESTIMATE, PIN)
settings = simulation_sidebar(live=True)
with st.container(horizontal=True, vertical_alignment="center"):
    deep = switch(DEEP)
    rounding = switch(ROUNDING, disabled=settings.centered or too_large_for_plain(settings))
    with_intervals = switch(INTERVALS, disabled=settings.centered or math.isinf(settings.radius_squared))
    with_band, with_typical, with_log = switch(BAND), switch(TYPICAL), switch(LOG_LOG)
    pin, store = pin_button(), page_store()
    study, pinned = store.spectra(settings), store.spectra(pin).table if pin else None
    band = live.deferred_band(settings) if with_band else None

last_k, ratio_k = (
    max(len(t) if deep else spectrum.first_view(t, floor) for t in (study.table, pinned) if t is not None)
    for floor in (store.plain(settings, study)[1] if rounding else None, None)
)


def section_at(chosen: Simulation, bottom: float | None = None) -> Section:
    """A moving slider draws down to the `bottom` of the axis in view. What is slow waits for the release."""
    own, is_at_rest = store.spectra(chosen).at_delta(chosen.delta), bottom is None
    shown = spectrum.section(
        own,
        (last_k, ratio_k),
        plain=store.plain(chosen, own) if rounding and (is_at_rest or chosen.m <= LIVE_ROUNDING_M) else None,
        intervals=spectrum.intervals_of(store, chosen, own) if with_intervals else None,
        deep=deep,
        bottom=bottom,
        typical=store.typical(chosen) if is_at_rest or with_typical else None,
        draw_typical=with_typical,
        band=band if is_at_rest else None,
        pinned=pinned,
    )
    return shown._replace(plots=[p._replace(figure=log_log(p.figure, with_log)) for p in shown.plots])


def frame_at(moved: Simulation) -> Section:
    frame = section_at(moved, 10 ** resting.plots[0].figure.to_dict()["layout"]["yaxis"]["range"][0])
    return frame._replace(plots=[*frame.plots, *spectrum.sample_section(store, moved).plots])


def numbers() -> pd.DataFrame:
    own = study.table[[*SPECTRA, "process_tail", "train_residual"]].assign(
        ratio=eigenvalue_ratio(study.table), process_eigenvalue_error=study.errors["process_eigenvalue"]
    )
    intervals = spectrum.intervals_of(store, settings, study) if with_intervals else None
    return pd.concat([own, band, intervals, store.typical(settings) if with_typical else None], axis=1)


live.follow_sliders(resting := section_at(settings), frame_at)
pin_line(pin, settings)
outputs.notes("" if band is None else spectrum.BAND_SENTENCE, *spectrum.notes(settings, study, last_k))
about_process(settings)
with st.container():
    if switch(ESTIMATE):
        outputs.section(estimate_section(store, settings, study, with_log))
outputs.section(spectrum.sample_section(store, settings), edition=live.edition())
outputs.method(spectrum.FORMULAS)
outputs.table_and_downloads(spectrum=numbers)
publish_button()
