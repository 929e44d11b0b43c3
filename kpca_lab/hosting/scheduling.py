"""How the visitors of one server share it.

Ordinary runs of a page go one at a time: as threads they would only fight over the interpreter, and all
finish late. Heavy work waits in a line of its own, and pauses whenever an ordinary run is under way.
"""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from time import monotonic, thread_time

import streamlit as st

from kpca_core.common import Progress, silent
from kpca_core.common.work import paced
from kpca_lab._internals.streamlit import DeltaGenerator, in_page
from kpca_lab.settings import settings

_LOOK_UP = 0.25  # Seconds between a waiting thread's reports of its place,
_PER_PLACE = 0.05  # and more far back: hundreds that all looked up so often would stop the server.


@dataclass(eq=False)
class _Ticket:
    thread: int = field(default_factory=threading.get_ident)
    called: threading.Event = field(default_factory=threading.Event)
    expires: float = math.inf


class FairQueue:
    """At most `places` turns at once. A turn that outlasts its `lease` goes on, but gives up its place."""

    def __init__(self, places: int, lease: float = math.inf) -> None:
        self._places, self._lease = places, lease
        self._lock = threading.Lock()
        self._waiting: deque[_Ticket] = deque()
        self._served: list[_Ticket] = []
        self._empty = threading.Event()
        self._empty.set()

    @contextmanager
    def turn(self, waiting: Callable[[int], object]) -> Iterator[None]:
        """Wait for a turn. Meanwhile `waiting` is told the place, 1 for next, and may raise to leave."""
        ticket = _Ticket()
        try:
            with self._lock:
                self._waiting.append(ticket)
            self._wait(ticket, waiting)
            yield
        finally:
            self._remove(lambda other: other is ticket)

    @property
    def waiting(self) -> int:
        """How many threads are in the line."""
        return len(self._waiting)

    def has_turn(self) -> bool:
        """Whether this thread holds a place."""
        with self._lock:
            return any(ticket.thread == threading.get_ident() for ticket in self._served)

    def give_way(self, longest: float) -> None:
        """Give up this thread's place, if it has one, and pause until the line is empty."""
        self._remove(lambda ticket: ticket.thread == threading.get_ident())
        self._empty.wait(longest)

    def _wait(self, ticket: _Ticket, waiting: Callable[[int], object]) -> None:
        while place := self._place(ticket):
            waiting(place)
            pause = min(self._lease, _LOOK_UP) if place == 1 else max(_LOOK_UP, _PER_PLACE * place)
            ticket.called.wait(pause)

    def _place(self, ticket: _Ticket) -> int:
        with self._lock:
            self._call_next()
            return 0 if ticket.called.is_set() else self._waiting.index(ticket) + 1

    def _remove(self, leaves: Callable[[_Ticket], bool]) -> None:
        with self._lock:
            self._waiting = deque(ticket for ticket in self._waiting if not leaves(ticket))
            self._served = [ticket for ticket in self._served if not leaves(ticket)]
            self._call_next()

    def _call_next(self) -> None:
        now = monotonic()
        self._served = [ticket for ticket in self._served if ticket.expires > now]
        while self._waiting and len(self._served) < self._places:
            ticket = self._waiting.popleft()
            ticket.expires = now + self._lease
            self._served.append(ticket)
            ticket.called.set()
        (self._empty.clear if self._served else self._empty.set)()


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
