"""Large type, chosen controls, an iframe, "Copy link" and the glossary."""

import sys
import threading
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from support.machine import ROOT, free_port
from support.server import serving

NO_CLIPBOARD = "delete Navigator.prototype.clipboard"  # As over plain http.
FONT_SIZE = "element => parseFloat(getComputedStyle(element).fontSize)"


@pytest.fixture
def course_site(tmp_path):
    """The URL of another origin, which serves tmp_path."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture
def under_base_path():
    port = free_port()
    flags = [f"--server.port={port}", "--server.headless=true", "--server.baseUrlPath=class/lab"]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.address=127.0.0.1", *flags]
    with serving(command, port, "/class/lab", cwd=ROOT):
        yield f"http://127.0.0.1:{port}/class/lab"


def sentence(page):
    return page.get_by_test_id("stMain").locator(".stMarkdown p").first


def test_an_embedded_view_survives_a_change_of_page_and_its_link_restores_it(
    page, under_base_path, course_site, tmp_path
):
    query = "m=200&seed=7&large=true&controls=m,pin&embed=true&embed_options=dark_theme"
    (tmp_path / "index.html").write_text(
        f'<iframe src="{under_base_path}/residuals?{escape(query)}" width=1300 height=680></iframe><input>'
    )
    page.add_init_script(NO_CLIPBOARD)
    page.goto(course_site)
    frame = page.frame_locator("iframe")
    expect(sentence(frame)).to_contain_text("Theorem 6")
    frame.get_by_test_id("stHeader").get_by_role("link", name="Spectrum").click()
    expect(sentence(frame)).to_contain_text("Gram eigenvalues")
    expect(frame.get_by_role("slider")).to_have_count(1)
    expect(frame.get_by_role("switch")).to_have_count(0)
    assert frame.locator(".st-key-spectrum_plot .xtick text").first.evaluate(FONT_SIZE) >= 15
    assert frame.locator(".st-key-m label").evaluate(FONT_SIZE) >= 17

    frame.get_by_role("button", name="Pin curves").click()
    page.frames[1].wait_for_url("**pin=*")
    seen = sentence(frame).inner_text()
    frame.get_by_role("button", name="Copy link").click()
    expect(frame.locator("#outcome")).to_have_text("Link copied.")
    page.locator("input").press("Control+v")
    link = page.locator("input").input_value()
    assert urlsplit(link).path.rstrip("/") == "/class/lab"
    assert set(parse_qsl(urlsplit(link).query)) >= {*parse_qsl(query)}
    assert "pin=" in link

    page.goto(link)
    expect(sentence(page)).to_have_text(seen)
    expect(page.get_by_role("slider")).to_have_count(1)
    expect(page.locator(".stApp")).to_have_css("color-scheme", "dark")


def test_on_a_phone_the_glossary_keeps_the_view_and_a_refused_copy_is_admitted(page, server):
    page.set_viewport_size({"width": 390, "height": 844})
    page.add_init_script(f"{NO_CLIPBOARD}; document.execCommand = () => false")
    page.goto(f"{server}/your-data?components=8&seed=5")
    expect(page.locator(".st-key-noise_plot .js-plotly-plot")).to_be_visible()
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    link = page.url
    menu, copy = page.get_by_test_id("stMainMenu").bounding_box(), page.locator("#copy").bounding_box()
    assert menu["x"] + menu["width"] <= copy["x"]

    page.get_by_role("button", name="Glossary").click()
    expect(page.get_by_role("dialog")).to_contain_text("Process eigenvalue")
    expect(page.get_by_role("dialog")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)

    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#receipt")).to_contain_text("would not copy")
    expect(page.locator("#receipt")).to_contain_text("An upload is not in the link")
    expect(page.get_by_label("The link to this view")).to_have_value(link)
    assert "seed=5" in link
