"""The dashboard's entry point: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from kpca_lab.hosting.frames import UnknownSessionIsNotFound, frame_route
from kpca_lab.hosting.start import configure, lifespan

configure()  # First, because the modules below read the settings as they load.

from kpca_lab.navigation import report_error, run_current_page  # noqa: E402

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    run_current_page(PAGES)


# With a plain script, a deep link to a cold server would run a file in pages/ without the navigation.
app = st.App(
    main,
    on_script_error=report_error,
    lifespan=lifespan,
    routes=[frame_route()],
    middleware=[Middleware(UnknownSessionIsNotFound)],
)
