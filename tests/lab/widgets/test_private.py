"""An upload must not outlive its session."""

from types import SimpleNamespace

from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.uploaded_file_manager import DeletedFile

from kpca_lab._internals import streamlit as internals
from kpca_lab.widgets import private


def test_a_session_is_closed_just_before_it_expires_and_its_downloads_go(monkeypatch):
    clock, closed, storage = [], [], MemoryMediaFileStorage("/media")
    media = MediaFileManager(storage)
    media.execute_deferred(media.add_deferred(lambda: b"secret", "text/csv", "place", "scores.csv"))
    assert storage._files_by_id
    loop = SimpleNamespace(is_closed=lambda: False, call_soon_threadsafe=lambda call, name: call(name))
    server = SimpleNamespace(
        is_active_session=lambda _: sum(clock) < 50 or 100 < sum(clock) <= 300,  # Once, it comes back.
        close_session=lambda name: closed.append((name, sum(clock))),
        stopped=SimpleNamespace(get_loop=lambda: loop),
        media_file_mgr=media,
    )
    monkeypatch.setattr(internals, "time", SimpleNamespace(sleep=clock.append))

    internals._end_with(server, "mine", lambda: None)
    ((name, when),) = closed
    assert name == "mine"
    assert 300 + 60 < when < 300 + 120
    assert not storage._files_by_id


def test_a_file_that_was_forgotten_and_is_named_again_is_no_upload(monkeypatch):
    monkeypatch.setattr(private.st, "session_state", {"file": DeletedFile("its id")})
    assert private.take_upload("file") is None
