"""Whatever costs more as m grows, computed once and shared among sessions."""

from contextlib import nullcontext, suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from numpy.typing import NDArray

from kpca_core import Study, plain_eigenvalues
from kpca_core.process import process_spectrum
from kpca_core.progress import Progress
from kpca_lab.controls import DELTA, Simulation
from kpca_lab.figures.sample import sample_figure
from kpca_lab.memo import Memo
from kpca_lab.sentences.spectrum import process_sentence, sample_sentences
from kpca_lab.settings import settings as server_settings
from kpca_lab.widgets.progress import in_page, page_progress
from kpca_lab.widgets.turns import QUICK, is_crowded
from kpca_lab.worker import Worker, WorkerError

RESULTS = Memo(max_bytes=server_settings().cache_bytes)  # A study of a million points takes about 9 MB.
WORKER = Worker(warm_up=Simulation.from_values({}).run)


def cached_study(settings: Simulation) -> Study:
    """The study, with a progress bar at this place in the page if it takes long."""
    fit = replace(settings, delta=DELTA.default)  # Only the bounds depend on δ.
    with page_progress() as progress:
        return RESULTS.get(("study", fit), lambda: _run(fit, progress)).at_delta(settings.delta)


def _run(settings: Simulation, progress: Progress) -> Study:
    """In a crowd, a quick study goes to the worker, and the next visitor's page is drawn meanwhile."""
    if settings.is_quick and is_crowded() and WORKER.is_ready():
        with QUICK.aside(), suppress(WorkerError):
            return WORKER.call(settings.run)
    return settings.run(progress)


def cached_spectra(settings: Simulation) -> Study:
    """The study without its residuals on new data, at the default δ."""
    return cached_study(replace(settings, held_out=0, delta=DELTA.default))


def cached_terms(settings: Simulation, study: Study) -> pd.DataFrame:
    """The terms of Theorem 6."""
    return RESULTS.get(("terms", settings), study.theorem6_terms)


def cached_intervals(settings: Simulation, study: Study) -> pd.DataFrame:
    """Our intervals for the first process eigenvalues."""
    columns = ["eigenvalue_lower", "eigenvalue_upper"]
    return RESULTS.get(
        ("eigenvalue intervals", settings), lambda: study.at_delta(settings.delta).guarantees()[columns]
    )


def cached_spectrum_notes(settings: Simulation, study: Study) -> tuple[str, list[str]]:
    """What the spectrum page says of the process, and of the sample plot."""

    def compute() -> tuple[str, list[str]]:
        process = process_spectrum(
            settings.kernel, settings.density, n_components=len(study.table), centered=settings.centered
        )
        return process_sentence(study, process.method), sample_sentences(settings, study)

    return RESULTS.get(("spectrum notes", settings), compute)


def cached_sample_figure(settings: Simulation, study: Study) -> go.Figure:
    """The histogram and rug of the sample."""
    return RESULTS.get(
        ("sample", settings.kernel, settings.density, settings.m, settings.seed),
        lambda: sample_figure(study.sample, settings.kernel, settings.density),
    )


def cached_plain_eigenvalues(settings: Simulation, study: Study) -> tuple[NDArray[np.float64], float]:
    """What ordinary floating point reports for the uncentred Gram matrix, and its rounding floor."""
    # One call, with no share to report.
    with st.spinner("Running the ordinary eigenvalue routine…") if in_page() else nullcontext():
        return RESULTS.get(
            ("plain", replace(settings, delta=0, held_out=0)),
            lambda: plain_eigenvalues(study.kernel, study.sample, n_components=settings.components),
        )
