"""The process keeps to itself: it asks nothing of other hosts, and logs nothing of its users'."""

import importlib
import socket
import subprocess
import sys
from unittest.mock import MagicMock

import pytest
import requests
from streamlit import config, net_util
from streamlit.web.server.starlette.starlette_websocket import _is_origin_allowed

from kpca_lab.hosting.start import configure
from support.machine import ROOT


@pytest.fixture
def network(monkeypatch):
    """Streamlit as it comes, with mocks in place of the network."""
    network = MagicMock()
    monkeypatch.setattr(socket, "socket", network.socket)
    monkeypatch.setattr(socket, "getaddrinfo", network.getaddrinfo)
    monkeypatch.setattr(requests, "get", network.get)
    network.get.return_value.text = "127.0.0.1"
    monkeypatch.setattr(config, "set_option", lambda *_: None)
    for name in ("get_internal_ip", "get_external_ip", "_internal_ip"):
        monkeypatch.delattr(net_util, name)
    importlib.reload(net_util)  # Another test may have configured this process already.
    return network


def test_streamlit_alone_would_call_out_for_an_unknown_origin(network):
    assert not _is_origin_allowed("https://other.example", "lab.example")
    assert network.socket.called
    assert network.get.called


def test_an_unknown_origin_is_refused_without_a_call(network):
    configure()
    assert not _is_origin_allowed("https://other.example", "lab.example")
    assert _is_origin_allowed("https://lab.example", "lab.example")
    assert network.mock_calls == []


FAILURES = """
import asyncio, logging, sys, threading, warnings
from streamlit.error_util import handle_user_script_exception
from kpca_lab.hosting.start import configure, lifespan
from kpca_lab.widgets.private import withholding_messages

cell = sys.argv[1]

def look_up():
    try:
        float(cell)
    except ValueError as error:
        error.add_note(cell)
        raise KeyError(cell) from error

async def task():
    raise ExceptionGroup(cell, [FileNotFoundError(2, "absent", cell)])

async def main():
    async with lifespan(None):
        try:
            with withholding_messages():
                look_up()
        except Exception as error:
            handle_user_script_exception(error, lambda error: True)
        logging.getLogger("library").error("Conversion error: %s", TypeError(cell))
        thread = threading.Thread(target=getattr, args=(1, cell))
        thread.start()
        thread.join()
        warnings.warn(cell, FutureWarning)
        asyncio.create_task(task())
        await asyncio.sleep(0.01)

configure()
asyncio.run(main())
"""


def test_errors_are_logged_with_type_and_place_but_without_data():
    command = [sys.executable, "-c", FAILURES, "patient-4711"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    log = result.stdout + result.stderr
    assert result.returncode == 0, log
    assert "4711" not in log
    assert "line 11, in look_up" in log
    kinds = ("ValueError", "KeyError", "TypeError", "AttributeError", "FutureWarning", "FileNotFoundError")
    for kind in kinds:
        assert f"{kind} (message withheld)" in log
