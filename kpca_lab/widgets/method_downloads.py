"""The files of a kernel method's comparison."""

import streamlit as st

from kpca_lab.methods import Comparison
from kpca_lab.takeaway import spreadsheet_csv
from kpca_lab.widgets.private import download
from kpca_lab.widgets.sources import Data


def method_downloads(comparison: Comparison, data: Data, token: str) -> None:
    """A button for each file. A file is written only on a click."""
    with st.container(horizontal=True, vertical_alignment="center"):
        download(
            "Scores (CSV)",
            "scores.csv",
            "text/csv",
            lambda: spreadsheet_csv(comparison.scores()).encode(),
            token,
        )
