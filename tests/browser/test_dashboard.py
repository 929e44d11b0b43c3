import json
import shutil
from urllib.parse import parse_qsl, quote, urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from kpca_core import EmpiricalDensity, GaussianKernel, NormalDensity, simulate
from kpca_lab.contents import PAGES
from kpca_lab.topics import spectrum
from support.machine import ROOT

PAPER = {"b": 3, "variance": 0.25, "m": 500, "delta": 0.05, "components": 60, "held_out": 2000, "seed": 0}
NEXT_STOP = {"b": 4, "variance": 0.3, "m": 600, "delta": 0.06, "components": 61, "held_out": 2500}
PATHS = {"spectrum": "/", "residuals": "/residuals"}
CURVES = {
    "spectrum": ["process_eigenvalue", "gram_eigenvalue"],
    "residuals": ["theorem6", "held_out_residual", "train_residual"],
}
SWITCHES = {
    "spectrum": {
        "deep": "plot?.layout?.xaxis.range[1] > 60",
        "rounding": "plot?.data?.some((trace) => trace.meta === 'plain_eigenvalue')",
    },
    "residuals": {"linear": "plot?._fullLayout?.yaxis?.type === 'linear'"},
}
HAS_BAND = "plot?.data?.some((trace) => trace.meta === 'band')"
PLOTS = {"spectrum": ["spectrum", "ratio", "sample"], "residuals": ["residuals", "terms"]}


def core_table(values, centered=False):
    return simulate(
        GaussianKernel(b=values["b"]),
        NormalDensity(variance=values["variance"]),
        m=values["m"],
        n_held_out=values["held_out"],
        delta=values["delta"],
        n_components=values["components"],
        seed=values["seed"],
        centered=centered,
    ).table


def eventually(page, check):
    for _ in range(300):
        try:
            return check()
        except AssertionError:
            page.wait_for_timeout(100)
    return check()


def from_plot(page, name, expression):
    selector = f".st-key-{name}_plot .js-plotly-plot"
    return page.evaluate(
        f"() => {{ const plot = document.querySelector('{selector}'); return {expression} }}"
    )


def link(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def slider(page, name):
    return page.locator(f".st-key-{name}").get_by_role("slider")


def expect_band(page):
    def check():
        assert from_plot(page, "spectrum", HAS_BAND)

    eventually(page, check)


def expect_view(page, name, values):
    """The plot has the core's numbers for `values`, and the URL and the sliders say so."""
    table = core_table(values)

    def check():
        drawn = {trace["meta"]: trace["y"] for trace in from_plot(page, name, "plot?.data") or []}
        for column in CURVES[name]:
            assert column in drawn
            np.testing.assert_allclose(np.array(drawn[column], dtype=float), table[column], rtol=1e-9)
        assert {key: float(link(page).get(key, "nan")) for key in values} == values

    eventually(page, check)
    for key in NEXT_STOP:
        expect(slider(page, key)).to_have_attribute("aria-valuenow", str(values[key]))


@pytest.mark.parametrize("name", PATHS)
def test_a_deep_link_to_a_cold_server_then_every_slider(page, cold_server, name):
    with cold_server() as url:
        page.goto(url + PATHS[name])
        values = dict(PAPER)
        expect_view(page, name, values)
        expect(page.get_by_test_id("stTopNavLink")).to_have_text([entry.title for entry in PAGES[""]])
        expect(page.locator(f".st-key-{name}_plot")).to_be_in_viewport(ratio=1)
        expect(page.get_by_test_id("stMain").locator("p:has(strong)").first).to_be_in_viewport(ratio=1)
        for key in ("b", "variance", "m", "delta"):
            expect(slider(page, key)).to_be_in_viewport(ratio=1)
        for key, stop in NEXT_STOP.items():
            slider(page, key).press("ArrowRight")
            values[key] = stop
            expect_view(page, name, values)


def test_a_link_between_stops_survives_other_moves_pages_and_reloads(page, server):
    values = PAPER | {"b": 2.718281828, "m": 137, "seed": 42}
    page.goto(f"{server}/?b=2.718281828&m=137&seed=42&band=false")
    expect_view(page, "spectrum", values)
    expect(slider(page, "b")).to_have_attribute("aria-valuetext", "2.718281828, h = 0.429")

    box = slider(page, "variance").bounding_box()
    slider(page, "variance").click(position={"x": box["width"] - 2, "y": box["height"] / 2})
    values["variance"] = 10
    expect_view(page, "spectrum", values)
    page.get_by_role("link", name="Residuals").click()
    expect_view(page, "residuals", values)
    page.reload()
    expect_view(page, "residuals", values)
    slider(page, "m").press("ArrowLeft")
    expect_view(page, "residuals", values | {"m": 120})
    page.go_back()
    expect_view(page, "residuals", values)


def test_new_sample_reset_and_quick_keys(page, server):
    page.goto(f"{server}/?band=false")
    expect_view(page, "spectrum", PAPER)
    for _ in range(2):  # The same value must register again after a reset.
        slider(page, "b").press("ArrowRight")
        expect_view(page, "spectrum", PAPER | {"b": 4})
        page.get_by_role("button", name="Reset to the paper's example").click()
        expect_view(page, "spectrum", PAPER)

    for key in ("b", "m", "b", "m", "b"):
        slider(page, key).press("ArrowLeft")
    values = PAPER | {"b": 1.5, "m": 300}
    expect_view(page, "spectrum", values)
    page.get_by_role("button", name="New sample").click()
    page.wait_for_function("new URLSearchParams(location.search).get('seed') !== '0'")
    expect_view(page, "spectrum", values | {"seed": int(link(page)["seed"])})


def test_a_million_points_then_centring_which_outlives_the_page(page, server):
    values = PAPER | {"m": 1_000_000}
    centred = core_table(values, centered=True)

    def check(name, column):
        drawn = {trace["meta"]: trace["y"] for trace in from_plot(page, name, "plot?.data") or []}
        assert column in drawn
        assert "theorem6" not in drawn
        np.testing.assert_allclose(np.array(drawn[column], dtype=float), centred[column], rtol=1e-9)
        assert link(page).get("centered") == "true"

    page.goto(server)
    slider(page, "m").press("End")
    expect_view(page, "spectrum", values)
    page.locator(".st-key-centered label").first.click()
    eventually(page, lambda: check("spectrum", "gram_eigenvalue"))
    page.get_by_role("link", name="Residuals").click()
    eventually(page, lambda: check("residuals", "held_out_residual"))
    expect(page.locator(".st-key-centered input")).to_be_checked()
    page.get_by_role("button", name="Reset to the paper's example").click()
    expect_view(page, "residuals", PAPER)
    expect(page.locator(".st-key-centered input")).not_to_be_checked()


def test_a_bad_link_gets_a_note_with_its_text_kept_literal(page, server):
    text = "**a** <b>b</b> `c`"
    page.goto(f"{server}/?b={quote(text)}&m=5&delta=0.1")
    expect_view(page, "spectrum", PAPER | {"delta": 0.1})
    expect(page.get_by_role("alert")).to_contain_text("m must be a whole number from 10 to")
    expect(page.get_by_test_id("stText")).to_have_text(f"The link said: b={text}, m=5")
    slider(page, "b").press("ArrowRight")
    expect(page.get_by_role("alert")).to_have_count(0)


def check_a_switch_changes_the_plot_and_lives_in_the_link(page, name, switch, shown):
    def check():
        assert from_plot(page, name, shown)
        assert link(page).get(switch) == "true"

    assert not from_plot(page, name, shown)
    page.locator(f".st-key-{switch} label").first.click()
    eventually(page, check)
    page.go_back()
    expect(page.locator(f".st-key-{switch} input")).not_to_be_checked()
    page.go_forward()
    eventually(page, check)
    expect(page.locator(f".st-key-{switch} input")).to_be_checked()


def check_the_table_downloads_as_csv_and_every_plot_as_svg(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the table (CSV)").click()
    saved = pd.read_csv(download.value.path(), index_col="k")
    np.testing.assert_allclose(saved[CURVES[name]], core_table(PAPER)[CURVES[name]], rtol=1e-9)

    expect(page.locator(".js-plotly-plot")).to_have_count(len(PLOTS[name]))
    for plot in PLOTS[name]:
        with page.expect_download() as download:
            page.locator(f".st-key-{plot}_plot .modebar-btn[data-title^='Download']").click()
        assert download.value.suggested_filename == f"{plot}.svg"
        drawing = ElementTree.parse(download.value.path())
        assert drawing.findall(".//{http://www.w3.org/2000/svg}path[@class='js-line']")

    page.get_by_text("Formulas and method").click()
    expect(page.locator(".katex-display")).to_be_visible()
    expect(page.locator(".katex-error")).to_have_count(0)
    page.get_by_text("The numbers").click()
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()


@pytest.mark.parametrize("name", PATHS)
def test_downloads_and_switches(page, server, name):
    page.goto(server + PATHS[name])
    expect_view(page, name, PAPER)
    if name == "spectrum":
        expect_band(page)
    check_the_table_downloads_as_csv_and_every_plot_as_svg(page, name)
    for switch, shown in SWITCHES[name].items():
        check_a_switch_changes_the_plot_and_lives_in_the_link(page, name, switch, shown)


def test_a_new_pair_moves_the_density_and_m_and_outlives_the_page(page, server):
    page.goto(f"{server}/?m=6000&components=3&held_out=100")
    page.locator(".st-key-kernel input").click()
    page.get_by_role("option", name="Brownian").click()
    expect(page.get_by_role("alert")).to_contain_text("cut from 6,000 to 5,000")
    expect(slider(page, "m")).to_have_attribute("aria-valuemax", "5000")
    slider(page, "m").press("Home")
    expect(slider(page, "b")).to_have_count(0)
    expect_band(page)
    page.get_by_text("The paper", exact=True).click()
    page.get_by_role("menuitem", name="Why the tail").click()
    page.wait_for_url("**/tail?*")
    assert link(page).items() >= {"kernel": "brownian", "density": "uniform", "m": "10"}.items()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("min(x, y), on m points from the uniform")
    for name in ("Spectrum", "Residuals"):  # A widget that forgets may do so only at every other move.
        page.get_by_role("link", name=name).click()
        expect(page.locator(f".st-key-{name.lower()}_plot")).to_be_visible()
        expect(page.locator(".st-key-kernel input")).to_have_value("Brownian")


ENDLESS_PAGE = """
import time
import streamlit as st
from kpca_lab.hosting.scheduling import page_progress

stop = st.button("Enough")
with page_progress() as progress:
    try:
        while not stop:
            progress("Working", 0.25)
            time.sleep(0.02)
    finally:
        if not stop:
            open(__file__ + ".abandoned", "w").close()
"""


def test_an_error_shows_a_plain_message_and_a_click_abandons_long_work(page, cold_server, tmp_path):
    shutil.copy(ROOT / "app.py", tmp_path)
    pages = shutil.copytree(ROOT / "pages", tmp_path / "pages")
    (pages / "spectrum.py").write_text("raise RuntimeError('a private detail')")
    (pages / "residuals.py").write_text(ENDLESS_PAGE)
    with cold_server(tmp_path / "app.py") as url:
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text("Something went wrong")
        expect(page.locator("body")).not_to_contain_text("private detail")

        page.get_by_role("link", name="Residuals").click()
        expect(page.get_by_test_id("stProgress")).to_contain_text("Working")
        page.get_by_role("button", name="Enough").click()
        expect(page.get_by_test_id("stProgress")).to_have_count(0)

        def abandoned():
            assert (pages / "residuals.py.abandoned").exists()

        eventually(page, abandoned)


# Logs what the sliders send and the answers that they get, and loses the next `lose` reports.
WIRETAP = """() => {
  Object.assign(window, { log: [], lose: 0 });
  const answered = () => log.push("answered");
  const [send, ask] = [WebSocket.prototype.send, fetch];
  WebSocket.prototype.send = function (bytes) {
    log.push("sent");
    addEventListener("kpca-lab-answer", answered, { once: true });
    if (lose-- <= 0) send.call(this, bytes);
  };
  window.fetch = (...request) => {
    log.push("sent");
    return lose-- <= 0 ? ask(...request).finally(answered) : Promise.reject(new TypeError());
  };
}"""
AXES = "[plot._fullLayout.xaxis, plot._fullLayout.yaxis].map((axis) => [...axis.range, axis._offset])"
# The heights of the Gram curve's markers on the screen, read against Plotly's own axis.
ON_SCREEN = """[...plot.querySelectorAll('.live-frame [data-name=gram_eigenvalue] .point')]
  .map((point) => point.getBoundingClientRect())
  .map((box) => box.y + box.height / 2 - plot.getBoundingClientRect().y - plot._fullLayout.yaxis._offset)
  .map((y) => plot._fullLayout.yaxis.p2d(y))"""


def value_of(page, name):
    return json.loads(slider(page, name).get_attribute("aria-valuenow"))


def test_a_drag_redraws_on_still_axes_and_is_one_step_of_history(page, server):
    page.goto(f"{server}/?band=false")
    expect_view(page, "spectrum", PAPER)
    page.evaluate(WIRETAP)
    axes, entries = from_plot(page, "spectrum", AXES), page.evaluate("history.length")
    box = slider(page, "b").bounding_box()

    def move(share):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=8)

    def follows():
        drawn = from_plot(page, "spectrum", ON_SCREEN)
        assert len(drawn) >= 10
        wanted = core_table(PAPER | {"b": value_of(page, "b")})["gram_eigenvalue"]
        np.testing.assert_allclose(drawn[:10], wanted[:10], rtol=0.02)

    move(0.57)
    page.mouse.down()
    for share in (0.9, 0.7):
        move(share)
        eventually(page, follows)
    sentence = spectrum.spectrum_sentence(core_table(PAPER | {"b": value_of(page, "b")}))
    expect(page.locator(".st-key-sentence p:visible")).to_have_text(sentence.replace("**", ""))
    assert "sent sent" not in " ".join(page.evaluate("log"))
    assert from_plot(page, "spectrum", AXES) == axes

    page.evaluate("lose = 1")
    move(0.8)
    eventually(page, follows)
    page.evaluate("lose = 1")  # The release itself.
    page.mouse.up()
    expect_view(page, "spectrum", PAPER | {"b": value_of(page, "b")})
    expect(page.locator(".live-frame, .live-sentence")).to_have_count(0)
    assert page.evaluate("history.length") == entries + 1
    page.go_back()
    expect_view(page, "spectrum", PAPER)

    move(0.57)  # A drag that ends where it began must end too.
    page.mouse.down()
    move(0.7)
    eventually(page, follows)
    move(0.57)
    page.mouse.up()
    expect(page.locator(".live-frame, .live-sentence")).to_have_count(0)
    expect_view(page, "spectrum", PAPER)


def test_a_pin_stays_through_a_sweep_and_a_reload_until_it_is_removed(page, server):
    def ghost():
        drawn = from_plot(page, "residuals", "plot?.data?.find((t) => t.meta === 'pinned_theorem6')?.y")
        assert drawn
        np.testing.assert_allclose(drawn, core_table(PAPER)["theorem6"], rtol=1e-9)

    page.goto(f"{server}/residuals")
    page.get_by_role("button", name="Pin curves").click()
    eventually(page, ghost)
    page.get_by_role("button", name="Play the sweep of m").press("Enter")
    expect(page.locator(".live-frame [data-name=pinned_theorem6]")).to_have_count(2)
    assert link(page)["m"] == "500"
    page.get_by_role("button", name="Pause the sweep of m").press("Enter")
    values = PAPER | {"m": value_of(page, "m")}
    assert values["m"] > 500
    expect_view(page, "residuals", values)

    page.reload()
    eventually(page, ghost)
    expect(page.locator(".st-key-pinned strong")).to_have_text("m = 500")
    page.get_by_role("button", name="Remove pin").click()
    page.wait_for_url(lambda url: "pin" not in url)
    expect(page.locator(".st-key-pinned")).to_have_count(0)


def test_the_first_click_counts_on_a_server_that_has_taken_over(page, cold_server):
    with cold_server() as url:
        page.goto(f"{url}/?band=false&b=5")
        expect_view(page, "spectrum", PAPER | {"b": 5})
    app = page.locator(".stApp")
    expect(app).not_to_have_attribute("data-test-connection-state", "CONNECTED")
    page.evaluate("addEventListener('kpca-lab-answer', () => (window.answered = true))")
    with cold_server(port=urlsplit(url).port):
        page.wait_for_function("window.answered")
        page.get_by_role("button", name="Reset to the paper's example").click()
        expect_view(page, "spectrum", PAPER)


def test_back_after_the_band_has_come_never_ends_the_session(page, server):
    page.goto(f"{server}/?m=100&components=12")
    for _ in range(4):
        expect_band(page)
        before = page.url
        slider(page, "b").press("ArrowRight")
        page.wait_for_url(lambda url, before=before: url != before)
        expect_band(page)
        page.go_back()
        expect(page).to_have_url(before)
    expect(page.locator(".stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_download_that_the_server_has_forgotten_is_asked_for_again(page, server):
    spoilt = []

    def between(browser):
        upstream = browser.connect_to_server()

        def forward(message):
            request = BackMsg.FromString(message)
            if request.HasField("backend_operation_request") and not spoilt:
                spoilt.append(True)  # as if a rerun had overtaken it
                request.backend_operation_request.deferred_file.file_id = "gone"
            upstream.send(request.SerializeToString())

        browser.on_message(forward)

    page.route_web_socket("**/_stcore/stream", between)
    page.goto(f"{server}/residuals?m=100&components=12")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the table (CSV)").click()
    assert (spoilt, len(pd.read_csv(download.value.path()))) == ([True], 12)


@pytest.mark.parametrize(
    ("path", "plot", "control"), [("tail", "eigenfunctions", "eigenfunction"), ("", "spectrum", "m")]
)
def test_a_plot_alone_fills_a_small_frame_above_its_slider(page, server, path, plot, control):
    page.set_viewport_size({"width": 760, "height": 700})
    page.goto(f"{server}/{path}?plot={plot}&controls={control}")
    expect(slider(page, control)).to_be_in_viewport(ratio=1)
    page.wait_for_function(f"document.querySelector('.st-key-{plot}_plot .main-svg')?.clientHeight > 550")


def test_the_m_slider_moves_on_an_upload(page, server):
    rows = np.random.default_rng(0).normal(size=(300, 6))
    content = pd.DataFrame(rows).add_prefix("v").to_csv(index=False).encode()
    page.goto(f"{server}/your-data")
    expect(page.locator(".st-key-verdict")).to_be_visible()
    file = {"name": "<b>mine.csv", "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-upload input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Confirm").click()
    page.get_by_role("button", name="Certify").click()
    expect(page.locator(".st-key-verdict")).to_contain_text("With 95% confidence")

    page.get_by_test_id("stHeader").get_by_role("link", name="Spectrum").click()
    page.locator(".st-key-density").get_by_role("combobox").click()
    page.get_by_role("option", name="<b>mine.csv").click()
    page.get_by_role("button", name="Use the held-out rows too").click()
    expect(page.get_by_text("The population is the 300 rows of <b>mine.csv")).to_be_visible()
    slider(page, "m").press("ArrowLeft")
    density = EmpiricalDensity((rows - rows.mean(axis=0)) / rows.std(axis=0) * (0.25 / 6) ** 0.5)
    table = simulate(GaussianKernel(3), density, m=400).table

    def check():
        drawn = {trace["meta"]: trace["y"] for trace in from_plot(page, "spectrum", "plot?.data") or []}
        for column in CURVES["spectrum"]:
            np.testing.assert_allclose(drawn.get(column, []), table[column], rtol=1e-8)
        assert link(page)["density"] == "upload"

    eventually(page, check)
