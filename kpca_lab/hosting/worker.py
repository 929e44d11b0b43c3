"""A second process for short calls, so that a server with one interpreter can use two cores.

The standard pools do not fit: they would import `__main__` again, which under Streamlit is a page.
This one needs only two pipes, and ends when the server's end of them closes, however the server stops.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TypeVar, cast

T = TypeVar("T")

_RETRY = 60.0  # Seconds from one start to the next, so that a worker that cannot live costs little.


class WorkerError(Exception):
    """The worker gave no result. Making the call here gives the result, or the real error."""


class Worker:
    """Runs one picklable call at a time. It starts when it is first wanted, with the call `warm_up`."""

    def __init__(self, warm_up: Callable[[], object]) -> None:
        self._warm_up = warm_up
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = -float("inf")

    def is_ready(self) -> bool:
        """Whether a call would be answered. If not, the worker starts in the background."""
        if self._process is None and monotonic() >= self._next_start:
            self._next_start = monotonic() + _RETRY
            threading.Thread(target=self._start, daemon=True).start()
        return self._process is not None

    def call(self, function: Callable[[], T]) -> T:
        """`function()`, from the worker."""
        with self._lock:
            if self._process is None:
                raise WorkerError
            try:
                succeeded, result = _exchange(self._process, function)
            except WorkerError:
                self._process = None
                raise
        if not succeeded:
            raise WorkerError
        return cast(T, result)

    def stop(self) -> None:
        """End the process."""
        with self._lock:
            if self._process is not None:
                _end(self._process)
            self._process = None

    def _start(self) -> None:
        with suppress(OSError, WorkerError):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
            _exchange(process, self._warm_up)
            with self._lock:
                if self._process is None:
                    self._process = process
                else:
                    _end(process)


def _exchange(process: subprocess.Popen[bytes], function: Callable[[], object]) -> tuple[bool, object]:
    assert process.stdin
    assert process.stdout
    request = pickle.dumps(function, protocol=5)
    try:
        process.stdin.write(request)
        process.stdin.flush()
        return cast(tuple[bool, object], pickle.load(process.stdout))
    except (OSError, EOFError, pickle.UnpicklingError):
        _end(process)
        raise WorkerError from None


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server too, which then closes the pipe.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        while True:
            function = pickle.load(sys.stdin.buffer)
            try:
                answer = pickle.dumps((True, function()), protocol=5)
            except Exception:
                answer = pickle.dumps((False, None))
            answers.write(answer)
            answers.flush()
    os._exit(0)  # An ordinary exit would flush the broken pipe again, and complain.


if __name__ == "__main__":
    _serve()
