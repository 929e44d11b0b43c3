"""Results shared among sessions, in caches of bounded size."""

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from kpca_core import Study, plain_eigenvalues
from kpca_lab.controls import Simulation


@st.cache_data(max_entries=128, max_size="64MB", show_spinner=False)
def cached_study(settings: Simulation) -> Study:
    return settings.run()


@st.cache_data(max_entries=128, show_spinner="Running the ordinary eigenvalue routine…")
def cached_plain_eigenvalues(settings: Simulation) -> tuple[NDArray[np.float64], float]:
    """What ordinary floating point reports for the study's sample, and its rounding floor."""
    study = cached_study(settings)
    return plain_eigenvalues(study.kernel, study.sample, n_components=settings.components)
