"""A real server and a real Chromium."""

import shutil
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support.machine import ROOT, free_port, require
from support.server import serving

TIMEOUT_MS = 30_000


@contextmanager
def serve(app=ROOT / "app.py", port=None):
    port = port or free_port()
    flags = ["--server.address=127.0.0.1", f"--server.port={port}", "--server.headless=true"]
    with serving([sys.executable, "-m", "streamlit", "run", app, *flags], port, cwd=ROOT):
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(scope="session")
def window():
    """A laptop's browser. The tests share it, so that it fetches and compiles Plotly once."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")  # The first opens a page soonest.
    found = next(filter(None, map(shutil.which, names)), None)
    chromium = require(found, "chromium on PATH (on Debian: apt-get install chromium)")
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        context = browser.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(TIMEOUT_MS)
        yield context


@pytest.fixture(scope="session")
def server(window):
    """The URL of a server that the tests share."""
    with serve() as url:
        yield url


@pytest.fixture
def cold_server(window):
    """A context manager that gives the URL of a server which has served no page yet."""
    return serve


@pytest.fixture
def page(window):
    """A new tab. The test fails if a script throws, or if the page asks anything of another host."""
    page = window.new_page()
    urls, errors = [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda websocket: urls.append(websocket.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    page.close()
    assert {urlsplit(url).hostname for url in urls} - {None} == {"127.0.0.1"}
    assert errors == []
