"""How the visitors of one server share it.

Ordinary runs of a page go one at a time: as threads they would only fight over the interpreter, and all
finish late. Heavy work waits in a line of its own, and pauses whenever an ordinary run is under way.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from time import monotonic

import streamlit as st

from kpca_lab.hosting.fair_queue import FairQueue
from kpca_lab.settings import settings

QUICK = FairQueue(places=1, lease=0.4)
HEAVY = FairQueue(places=settings().heavy_jobs)

_CROWD = 4  # Visitors who have run a page in the last
_RECENTLY = 5.0  # seconds.
_recent: deque[tuple[float, object]] = deque(maxlen=100)


def stop_if_outdated() -> None:
    """Raise if this run's visitor has moved on or left, which Streamlit checks when the session is read."""
    st.session_state.get("control_state")


def visitor() -> object:
    """What stands for this session among the visitors."""
    return st.session_state.setdefault("visitor", object())


def quick_turn() -> AbstractContextManager[None]:
    """The turn in which a page runs."""
    _recent.append((monotonic(), visitor()))
    return QUICK.turn(lambda place: stop_if_outdated())


def frame_turn(visitor: object) -> AbstractContextManager[None]:
    """The turn in which a frame is drawn, outside any run of a page."""
    _recent.append((monotonic(), visitor))
    return QUICK.turn(lambda place: None)


def place_in_line(place: int) -> str:
    """What a visitor reads while heavy work waits."""
    return f"The server is busy. You are number {place} in line."


@contextmanager
def turn(heavy: bool) -> Iterator[None]:
    """If the work is heavy, wait for its turn, and show the place in line here meanwhile."""
    if not heavy or HEAVY.has_turn():
        yield
        return
    slot = st.empty()
    QUICK.give_way(0)
    with HEAVY.turn(lambda place: slot.info(place_in_line(place))):
        slot.empty()
        yield


def is_crowded() -> bool:
    """Whether so many visitors are active that work which nobody asked for should not start."""
    since = monotonic() - _RECENTLY
    recent = {who for time, who in _recent.copy() if time > since}
    return max(len(recent), QUICK.waiting) >= _CROWD
