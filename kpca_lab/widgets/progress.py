"""Long work in a page: its place in the line, then its progress bar."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from time import thread_time

import streamlit as st

from kpca_core.progress import Progress
from kpca_lab.progress import paced
from kpca_lab.widgets.turns import HEAVY, QUICK, stop_if_outdated

# Seconds of processor time.
_POLITE_AFTER = 0.05
_HEAVY_AFTER = 0.6
_LONGEST_PAUSE = 0.2  # So that heavy work still ends, on a server that is never idle.


@contextmanager
def page_progress(*, heavy: bool = False) -> Iterator[Progress]:
    """A callback for the core, which draws a bar here once the work proves long, and removes it after.

    Work that proves heavy waits its turn. With `heavy`, it does so at its first report, before it has taken
    its memory. The work is abandoned at its next report when its visitor moves a control or leaves.
    """
    slot, start = st.empty(), thread_time()
    draw = paced(lambda stage, share: _draw(slot, share, f"{stage}…"))

    def waiting(place: int) -> None:
        _draw(slot, 0.0, f"The server is busy. You are number {place} in line…")

    with ExitStack() as turn:
        turn.callback(slot.empty)

        def report(stage: str, share: float) -> None:
            stop_if_outdated()
            spent = thread_time() - start
            if heavy or spent > _POLITE_AFTER:
                QUICK.give_way(_LONGEST_PAUSE)
            if (heavy or spent > _HEAVY_AFTER) and not HEAVY.has_turn():
                turn.enter_context(HEAVY.turn(waiting))
            draw(stage, share)

        yield report


def _draw(slot: st.delta_generator.DeltaGenerator, share: float, text: str) -> None:
    slot.progress(share, text=text, width=320)
