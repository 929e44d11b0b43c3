"""A second process for short calls, so that a server with one interpreter can use two cores.

The standard pools do not fit: they would import `__main__` again, which under Streamlit is a page.
"""

import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from time import monotonic
from typing import Any, TypeVar, cast

T = TypeVar("T")

# For the processes that loky starts. They import nothing from the current folder, and they free
# the semaphores of a server that has stopped abruptly, as ours does, without a warning.
ENVIRONMENT = {"PYTHONSAFEPATH": "1", "PYTHONWARNINGS": "ignore:resource_tracker"}
_RETRY = 60.0  # Seconds from one start to the next, so that a worker that cannot live costs little.


class WorkerError(Exception):
    """The worker gave no result. Making the call here gives the result, or the real error."""


class Worker:
    """Runs one picklable call at a time. It starts when it is first wanted, with the call `warm_up`."""

    def __init__(self, warm_up: Callable[[], object]) -> None:
        self._warm_up = warm_up
        self._pool: Any = None
        self._warmed: Future[object] = Future()
        self._next_start = -float("inf")
        self._lifeline, self._held = Pipe(duplex=False)

    def is_ready(self) -> bool:
        """Whether to try a call. If there is no worker, one starts in the background."""
        if self._pool is None and monotonic() >= self._next_start:
            self._next_start = monotonic() + _RETRY
            from loky import ProcessPoolExecutor  # Late, as it takes the place of joblib's own copy.

            with suppress(OSError, NotImplementedError):  # No process or semaphore is to be had.
                pool = ProcessPoolExecutor(1, initializer=_end_with_server, initargs=(self._lifeline,))
                self._warmed, self._pool = pool.submit(self._warm_up), pool
        return self._pool is not None and self._warmed.done()

    def call(self, function: Callable[[], T]) -> T:
        """`function()`, from the worker."""
        try:
            return cast(T, self._pool.submit(function).result())
        except Exception as error:
            if isinstance(error, BrokenExecutor):
                self.stop()
            raise WorkerError from None

    def stop(self) -> None:
        """End the process, even in the middle of a call."""
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.shutdown(kill_workers=True)


def _end_with_server(lifeline: Connection) -> None:
    """loky's workers outlive a parent that is killed. This pipe closes however the server stops."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too.
    threading.Thread(target=lambda: wait([lifeline]) and os._exit(0), daemon=True).start()
