"""A progress bar in the page."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from kpca_core.progress import Progress
from kpca_lab.progress import paced


@contextmanager
def page_progress() -> Iterator[Progress]:
    """A callback for the core, which draws a bar here once the work proves long, and removes it after.

    Streamlit stops an outdated run by raising from its next drawing, so moving a control abandons the work.
    """
    slot = st.empty()

    def draw(stage: str, share: float) -> None:
        slot.progress(share, text=f"{stage}…", width=260)

    try:
        yield paced(draw)
    finally:
        slot.empty()
