"""Where a user's data lives, and how it is kept from other users, from the log and from outliving them."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import streamlit as st

from kpca_lab._internals.streamlit import can_forget_uploads, forget_upload

T = TypeVar("T")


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
    # A browser that has not yet seen the next uploader names the forgotten file again, and that has no
    # content.
    file: Any = st.session_state.get(key)
    if not hasattr(file, "getvalue") or not can_forget_uploads():
        return None
    forget_upload(file.file_id, weakref.ref(private(_Witness)))
    return file.name, file.getvalue()


@contextmanager
def withholding_messages(*expected: type[Exception]) -> Iterator[None]:
    """Let an unexpected error reach the log with its type and place, but without a message to quote data."""
    try:
        yield
    except expected:
        raise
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
