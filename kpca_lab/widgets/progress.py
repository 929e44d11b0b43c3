"""Long work in a page: its place in the line, then its progress bar."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import thread_time

import streamlit as st

from kpca_core._utils.progress import Progress, paced, silent
from kpca_lab._internals.streamlit import DeltaGenerator, in_page
from kpca_lab.widgets.scheduling import HEAVY, QUICK, place_in_line, stop_if_outdated

# Seconds of processor time.
_POLITE_AFTER = 0.05
_HEAVY_AFTER = 0.6
_LONGEST_PAUSE = 1.0  # So that heavy work still ends, on a server that is never idle.


@contextmanager
def page_progress(place: DeltaGenerator | None = None) -> Iterator[Progress]:
    """A callback for the core, which draws a bar here, or in an empty `place`, while the work proves long.

    Work that proves heavy waits its turn. It is abandoned at its next report when its visitor moves a
    control or leaves. The work for a frame is short, and has no page to draw in.
    """
    if not in_page():
        yield silent
        return
    slot, start = place or st.empty(), thread_time()

    drawn = False

    def bar(share: float, text: str) -> None:
        nonlocal drawn
        drawn = True
        slot.progress(share, text=text, width=320)

    def waiting(place: int) -> None:
        bar(0.0, place_in_line(place))

    with ExitStack() as held:
        held.callback(lambda: drawn and slot.empty())
        show = paced(lambda stage, share: bar(share, f"{stage}…"))

        def report(stage: str, share: float) -> None:
            stop_if_outdated()
            spent = thread_time() - start
            if spent > _POLITE_AFTER:
                QUICK.give_way(_LONGEST_PAUSE)
            if spent > _HEAVY_AFTER and not HEAVY.has_turn():
                held.enter_context(HEAVY.turn(waiting))
            show(stage, share)

        yield report
