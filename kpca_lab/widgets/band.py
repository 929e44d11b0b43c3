"""The band over replicates, which waits until the page is drawn and the controls are at rest."""

import threading
from dataclasses import replace

import pandas as pd
import streamlit as st

from kpca_lab.simulation.description import Simulation
from kpca_lab.topics.spectrum import REPLICATES, band_is_quick, gram_band
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.scheduling import is_crowded
from kpca_lab.widgets.state import control_state

_REST = 1.0  # Seconds without a move before the work starts.
_UNASKED = threading.Lock()  # Work that nobody asked for takes one thread, however many visitors there are.


def deferred_band(settings: Simulation) -> pd.DataFrame | None:
    """The band, if it is ready. If not, the page runs again once it is; a costly one waits for a button.

    So does any, on a crowded server.
    """
    settings = replace(settings, seed=0, delta=0, held_out=0)  # None of these changes it.
    if st.session_state.get("band_ready", (None,))[0] != settings:
        slot = st.empty()
        if band_is_quick(settings) and not is_crowded():
            st.session_state["band_due"] = False
            with slot.container(width="content"):
                _when_at_rest(settings)
            return None
        if not slot.button(f"Compute the band ({REPLICATES} samples)", key="compute_band", type="tertiary"):
            return None
        slot.empty()
        _compute(settings)
    band: pd.DataFrame = st.session_state["band_ready"][1]
    return band


@st.fragment(run_every=_REST)
def _when_at_rest(settings: Simulation) -> None:
    """The page's own call only starts the browser's timer, which every move starts afresh."""
    due, st.session_state["band_due"] = st.session_state["band_due"], True
    if not due or control_state().motion.grabbed or not _UNASKED.acquire(blocking=False):
        return
    try:
        _compute(settings)
    finally:
        _UNASKED.release()
    control_state().edited = True  # The timer's request may carry a query that is one step behind.
    st.rerun()


def _compute(settings: Simulation) -> None:
    band = page_store().get(("band", settings), lambda progress: gram_band(settings, progress))
    st.session_state["band_ready"] = settings, band
