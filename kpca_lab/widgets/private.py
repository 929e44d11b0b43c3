"""Where a user's data lives, and how it is kept from other users, from the log and from outliving them."""

import gc
import threading
import time
import weakref
from asyncio import Future
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

T = TypeVar("T")

_SWEEPS = 60
_watched: set[str] = set()  # Session identifiers, and nothing of their data.


class _Witness:
    """Lives exactly as long as a session's state does."""


def private(kind: type[T]) -> T:
    """This session's one instance of `kind`. Whatever comes from an upload belongs in one of these."""
    key = f"private_{kind.__name__}"
    if key not in st.session_state:
        st.session_state[key] = kind()
    return cast(T, st.session_state[key])


def take_upload(key: str) -> tuple[str, bytes] | None:
    """The name and content of the file in an uploader, which Streamlit then forgets.

    Left alone, it would keep every file that a session ever sent. Draw the next uploader under a new key.
    """
    file, context = st.session_state.get(key), get_script_run_ctx()
    if file is None or context is None:
        return None
    if remove := getattr(context.uploaded_file_mgr, "remove_file", None):
        remove(context.session_id, file.file_id)
    if runtime.exists() and context.session_id not in _watched:
        _watched.add(context.session_id)
        arguments = context.session_id, weakref.ref(private(_Witness))
        threading.Thread(target=_end_with, args=arguments, daemon=True).start()
    return file.name, file.getvalue()


def _end_with(session: str, witness: Callable[[], object]) -> None:
    """Close a session once its browser has been gone too long to come back.

    Streamlit drops an expired session only when another one ends, and frees it, with its download callables
    and the files that they made, only at some later garbage collection. On a quiet server that is never.
    """
    server, patience = runtime.get_instance(), st.get_option("server.disconnectedSessionTTL")
    step, absences = max(patience / 12, 0.1), 0
    while absences < 10:  # Just short of the expiry, after which the session can no longer be closed.
        time.sleep(step)
        absences = 0 if server.is_active_session(session) else absences + 1
    _watched.discard(session)
    loop = cast("Future[None]", server.stopped).get_loop()
    if not loop.is_closed():
        loop.call_soon_threadsafe(server.close_session, session)
    for attempt in range(_SWEEPS):  # Work under way holds the data until its next report of progress.
        time.sleep(step / 2)
        gc.collect()
        server.media_file_mgr.remove_orphaned_files()  # Marks a download, and deletes it the second time.
        if attempt and witness() is None:
            return


@contextmanager
def withholding_messages() -> Iterator[None]:
    """Let an unexpected error reach the log with its type and place, but without a message to quote data."""
    try:
        yield
    except Exception as error:
        withheld = RuntimeError(f"{type(error).__name__} (its message may quote a user's data)")
        raise withheld.with_traceback(error.__traceback__) from None


def download(label: str, name: str, mime: str, make: Callable[[], bytes], token: str) -> None:
    """A button for a file that `make` writes on a click. `token` is secret, and changes with the content.

    Streamlit stores downloads for all sessions under a hash of their type, name and, past 1 MiB, a mere
    sample of their bytes. With the token in the type, no address can be guessed or lead to another's file.
    """
    st.download_button(
        label,
        data=withholding_messages()(make),
        file_name=name,
        mime=f"{mime}; version={token}",
        key=f"download_{name.replace('.', '_')}",
        on_click="ignore",
    )
