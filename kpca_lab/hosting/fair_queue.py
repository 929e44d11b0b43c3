"""A line in which threads wait their turn, first come, first served."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from time import monotonic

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
        """Wait for a turn. Meanwhile `waiting` hears the place, 1 for next, and may raise to leave."""
        ticket = _Ticket()
        try:
            with self._lock:
                self._waiting.append(ticket)
            self._wait(ticket, waiting)
            yield
        finally:
            self._remove(lambda other: other is ticket)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Lend this thread's place, if it has one, while it waits for something else. Then it is next."""
        with self._lock:
            own = [ticket for ticket in self._served if ticket.thread == threading.get_ident()]
        self._remove(own.__contains__)
        try:
            yield
        finally:
            for ticket in own:
                with self._lock:
                    ticket.called.clear()
                    resumed = takewhile(lambda other: other.expires < math.inf, self._waiting)
                    self._waiting.insert(len(list(resumed)), ticket)
                self._wait(ticket, lambda place: None)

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
