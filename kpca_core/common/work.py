"""How long work is run: its threads, its reports of progress, and its parallel jobs."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from time import monotonic
from typing import Any, Literal, TypeVar

import scipy.linalg  # noqa: F401  (loads its BLAS, so that it is found)
from threadpoolctl import ThreadpoolController

from kpca_core.common import checks
from kpca_core.common.arrays import WIDE
from kpca_core.common.messages import ArgumentError

SMALL = 2000  # points on which more threads gain nothing

# A limit is the whole process's, so callers in different threads share it, and the last one lifts it.
_lock = threading.Lock()
_holders: Counter[str] = Counter()
_original: dict[str, int] = {}


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


@contextmanager
def one_thread(*, spare: Literal["numpy", "scipy"] | None = None) -> Iterator[None]:
    """Hold BLAS to one thread, but `spare` the copy that is to do the heavy work.

    NumPy and SciPy each bring their own BLAS, whose idle threads spin. Work that is small, or that alternates
    between the two, runs several times faster without them. Its last digits are then the same everywhere too.
    """
    libraries = _libraries()
    if spare is not None:  # a wheel keeps its copy in a folder such as numpy.libs or numpy/.dylibs
        other = "scipy" if spare == "numpy" else "numpy"
        libraries = [one for one in libraries if re.search(rf"{other}(\.libs|/\.dylibs)", one.filepath)]
    with _lock:
        for library in libraries:
            if not _holders[library.filepath]:
                _original[library.filepath] = library.get_num_threads()
                library.set_num_threads(1)
            _holders[library.filepath] += 1
    try:
        yield
    finally:
        with _lock:
            for library in libraries:
                _holders[library.filepath] -= 1
                if not _holders[library.filepath]:
                    library.set_num_threads(_original[library.filepath])


def kernel_threads(dimension: int) -> AbstractContextManager[None]:
    """For computing a kernel's values. More threads help only on wide rows, where the time goes on BLAS."""
    return one_thread(spare="numpy" if dimension > WIDE else None)


Progress = Callable[[str, float], None]
"""Called with a stage's name and the share of that stage done. An exception from it abandons the work."""


DELAY = 0.5  # Seconds of work before a bar appears.
INTERVAL = 0.1  # Seconds between redraws of one stage.


def silent(stage: str, share: float) -> None:
    """Report to nobody."""


def checked_progress(progress: Progress | None) -> Progress:
    """The argument `progress`, or silence."""
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of (stage, share), got {progress!r}")
    return progress or silent


def during(progress: Progress, stage: str, share: float) -> Progress:
    """Announce one step of many. Its own reports repeat that, so that it can still pause or be abandoned."""
    progress(stage, share)
    return lambda *_: progress(stage, share)


def paced(draw: Progress) -> Progress:
    """Pass reports on to `draw`, but none from quick work, and no faster than they can be read."""
    due = monotonic() + DELAY
    shown: str | None = None

    def report(stage: str, share: float) -> None:
        nonlocal due, shown
        now = monotonic()
        if shown is None and share >= 1:  # A bar that first appeared full would only flash.
            return
        if now >= due or shown not in (None, stage):
            due, shown = now + INTERVAL, stage
            draw(stage, min(max(float(share), 0.0), 1.0))

    return report


T = TypeVar("T")


def in_order(function: Callable[..., T], jobs: Iterable[tuple[Any, ...]], n_jobs: int | None) -> Iterator[T]:
    """`function(*job)` for each job, yielded in order as they finish. `n_jobs` is joblib's."""
    import joblib  # it takes a tenth of a second, which a single study need not pay

    streams = getattr(joblib.parallel.get_active_backend()[0], "supports_return_generator", False)
    parallel = joblib.Parallel(n_jobs=checked_jobs(n_jobs), return_as="generator" if streams else "list")
    yield from parallel(joblib.delayed(_on_one_thread)(function, *job) for job in jobs)


def checked_jobs(n_jobs: int | None) -> int | None:
    """The argument `n_jobs`."""
    if n_jobs is not None and checks.whole("n_jobs", n_jobs, least=-1024, most=1024) == 0:
        raise ArgumentError("n_jobs", "must not be 0: give a number of workers, or -1 for every core")
    return n_jobs


def _on_one_thread(function: Callable[..., T], *arguments: Any) -> T:
    with one_thread():  # BLAS rounds differently on more
        return function(*arguments)
