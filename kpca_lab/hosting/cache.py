"""A store of results that threads share, bounded in bytes.

Streamlit's caches do not fit: they replay whatever the work drew, so it cannot move a progress bar, and the
one that is bounded in bytes copies its value, sample and all, at every read.
"""

import pickle
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import streamlit as st
from cachetools import LRUCache

from kpca_core.common import Progress
from kpca_lab.hosting.scheduling import page_progress
from kpca_lab.settings import settings as server_settings
from kpca_lab.simulation.experiment import Store

T = TypeVar("T")


def size_in_bytes(value: object) -> int:
    """The pickled size of `value`, found without copying its arrays."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    return len(rest) + sum(buffer.raw().nbytes for buffer in buffers)


class Memo:
    """Keeps the most recently used results that fit in `max_bytes`. They are shared: never change one."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(max_bytes, lambda entry: entry[1])
        self._lock = threading.Lock()
        self._key_locks: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The result for `key`. Simultaneous callers compute it once; if that fails, the next one tries.

        Nobody waits long for another, who may be waiting in turn: past a second, each computes for itself.
        """
        with self._lock:  # `cachetools.cached` would wait for ever, so the keys have locks of our own.
            key_lock = self._key_locks.setdefault(key, threading.RLock())
        locked = key_lock.acquire(timeout=1)
        try:
            with self._lock, suppress(KeyError):
                return cast(T, self._entries[key][0])
            value = compute()
            size = size_in_bytes(value)
            with self._lock, suppress(ValueError):  # It is larger than the whole store.
                self._entries[key] = value, size
            return value
        finally:
            if locked:
                key_lock.release()


RESULTS = Memo(max_bytes=server_settings().cache_bytes)  # A study of a million points takes about 9 MB.


def store_in(memo: Memo) -> Store:
    """Work that proves long gets a progress bar at this place."""
    slot = st.empty()

    def keep(key: Hashable, compute: Callable[[Progress], Any]) -> Any:
        def with_progress() -> Any:
            with page_progress(slot) as progress:
                return compute(progress)

        return memo.get(key, with_progress)

    return Store(keep)
