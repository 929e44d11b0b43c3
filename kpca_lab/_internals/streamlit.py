"""Streamlit's private parts, each looked up when it is needed.

Where one has gone, what needs it is refused: with a line in the log, or with a `ValueError`.
"""

import gc
import logging
import threading
import time
from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import streamlit as st

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator as DeltaGenerator
else:
    DeltaGenerator = type(st.sidebar)

_CONTEXT = "runtime.scriptrunner:get_script_run_ctx"
_SWEEPS = 60
_watched: set[str] = set()  # Session identifiers, and nothing of their data.


@cache
def _find(path: str) -> Any:
    try:
        return resolve_name(f"streamlit.{path}")
    except (ImportError, AttributeError):
        raise ValueError(f"Streamlit {st.__version__} has no {path}; install a supported version") from None


@cache
def _has(*paths: str, otherwise: str) -> bool:
    try:
        return all(map(_find, paths))
    except ValueError as error:
        logging.getLogger(__name__).warning(f"{otherwise}: {error}")
        return False


def set_option(name: str, value: object) -> None:
    """Set an option of the server, which `st.set_option` refuses to do."""
    _find("config:set_option")(name, value)


def disable_address_lookups() -> None:
    """Before it refuses a websocket from an unknown origin, Streamlit asks other hosts for this machine's
    addresses, in case the origin is one of them. No option turns that off.
    """
    for lookup in ("get_internal_ip", "get_external_ip"):
        _find(f"net_util:{lookup}")
        setattr(_find("net_util"), lookup, lambda: None)


def in_page() -> bool:
    """Whether this thread is known to run a page."""
    return _has(_CONTEXT, otherwise="Progress is not shown") and bool(_find(_CONTEXT)(suppress_warning=True))


def can_forget_uploads() -> bool:
    """Whether `forget_upload` has what it needs. If not, no upload may be taken."""
    server = ("instance", "exists", "is_active_session", "close_session", "stopped", "media_file_mgr")
    remove = "runtime.memory_uploaded_file_manager:MemoryUploadedFileManager.remove_file"
    paths = (f"runtime:Runtime.{name}" for name in server)
    return _has(_CONTEXT, remove, *paths, otherwise="Uploads are refused")


def forget_upload(file_id: str, witness: Callable[[], object]) -> None:
    """Drop Streamlit's copy of a file now, and the whole session once its visitor has left.

    `witness` is a weak reference to something in the session's state.
    """
    context, runtime = _find(_CONTEXT)(), _find("runtime:Runtime")
    context.uploaded_file_mgr.remove_file(context.session_id, file_id)
    if runtime.exists() and context.session_id not in _watched:
        _watched.add(context.session_id)
        arguments = runtime.instance(), context.session_id, witness
        threading.Thread(target=_end_with, args=arguments, daemon=True).start()


def _end_with(server: Any, session: str, witness: Callable[[], object]) -> None:
    """Close a session once its browser has been gone too long to come back.

    Streamlit drops an expired session only when another one ends, and frees it, with its download callables
    and the files that they made, only at some later garbage collection. On a quiet server that is never.
    """
    patience = st.get_option("server.disconnectedSessionTTL")
    step, absences = max(patience / 12, 0.1), 0
    while absences < 10:  # Just short of the expiry, after which the session can no longer be closed.
        time.sleep(step)
        absences = 0 if server.is_active_session(session) else absences + 1
    _watched.discard(session)
    loop = server.stopped.get_loop()
    if not loop.is_closed():
        loop.call_soon_threadsafe(server.close_session, session)
    for attempt in range(_SWEEPS):  # Work under way holds the data until its next report of progress.
        time.sleep(step / 2)
        gc.collect()
        server.media_file_mgr.remove_orphaned_files()  # Marks a download, and deletes it the second time.
        if attempt and witness() is None:
            return
