"""Limits on BLAS's threads.

NumPy's and SciPy's wheels each bring their own BLAS, whose idle threads spin. Work that alternates between
the two, or that is small, runs several times faster with those threads held back. On one thread the last
digits are also the same in a notebook, on the command line and in the server.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import scipy.linalg  # noqa: F401  (loads its BLAS, so that it is found)
from threadpoolctl import ThreadpoolController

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
    """Hold BLAS to one thread, but `spare` the copy that is to do the heavy work."""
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
