"""Heavy work runs one job at a time, whichever sessions ask for it, so that their memory does not add up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

_TURN = threading.Lock()
_PATIENCE = 0.25  # Seconds between looks at whether the user still wants the work.


@contextmanager
def turn(heavy: bool) -> Iterator[None]:
    """If the work is heavy, wait until no other is running, and say so at this place in the page."""
    if not heavy:
        yield
        return
    slot = st.empty()
    while not _TURN.acquire(timeout=_PATIENCE):
        # Streamlit stops an outdated run when it draws, so a user who moves on stops waiting.
        slot.info("Another large job is running. Yours starts when that one ends.")
    try:
        slot.empty()
        yield
    finally:
        _TURN.release()
