"""SIGTERM ends the server within seconds, with status 0."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

GRACE = 3.0  # Seconds for open requests. Uvicorn alone would wait for ever on a stalled upload.


@contextmanager
def prompt_stop() -> Iterator[None]:
    """Wrap the web server's handler of SIGTERM, which closes the connections and then leaves this block."""
    close_connections = signal.getsignal(signal.SIGTERM)
    if threading.current_thread() is not threading.main_thread() or not callable(close_connections):
        yield
        return
    deadline = threading.Timer(GRACE, _leave)

    def stop(number: int, frame: FrameType | None) -> None:
        if deadline.ident is None:
            deadline.start()
        close_connections(number, frame)

    signal.signal(signal.SIGTERM, stop)
    yield
    if deadline.ident is not None:
        _leave()


def _leave() -> None:
    """Nothing is kept on disk, and an ordinary exit would unload BLAS under threads that still use it."""
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(0)
