"""The dashboard's entry point: `streamlit run app.py`."""

import os
from pathlib import Path

import streamlit as st

from kpca_lab.navigation import report_error, run_current_page

# Sessions are threads already. This works because only the pages import NumPy, and they run later.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def main() -> None:
    run_current_page(Path(__file__).resolve().parent / "pages")


# With a plain script, a deep link to a cold server would run a file in pages/ without the navigation.
app = st.App(main, on_script_error=report_error)
