"""Published files, opened from the disk with the network off."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from support.command_line import KPCA_LAB

CURVES = (
    "[...document.querySelectorAll('.js-plotly-plot')].flatMap((chart) => chart.data).map((t) => "
    "[t.meta, t.y])"
)
LESSON = """format = 1
title = "</title><script>alert(1)</script>"
[[step]]
title = "<b>One</b>"
plot = "spectrum"
sliders = ["seed"]
question = "</script> Which?"
choices = ["This", "That"]
answer = "B"
explanation = "It is {process_eigenvalue(1)}."
[[step]]
title = "Two"
plot = "new-point"
sliders = ["new_x"]
question = "Where?"
choices = ["Here", "There"]
answer = "A"
"""


def run(*words):
    return subprocess.run([*KPCA_LAB, *map(str, words)], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    path = tmp_path_factory.mktemp("published") / "lab.html"
    run("publish", "--output", path)
    return path


@pytest.fixture
def offline(window):
    context = window.browser.new_context(offline=True, viewport={"width": 1366, "height": 768})
    page, asked, errors = context.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    context.close()
    assert {url.split(":")[0] for url in asked} <= {"file"}
    assert errors == []


@pytest.mark.parametrize(
    "settings",
    [
        {"b": 3, "variance": 0.25, "m": 500, "delta": 0.05, "seed": 0},
        {"b": 0.1875, "variance": 2, "m": 10, "delta": 0.2, "seed": 1},
        {"b": 48, "variance": 0.03125, "m": 100000, "delta": 0.001, "seed": 2},
    ],
)
def test_the_plotted_numbers_are_the_command_lines(lab, offline, settings):
    assert lab.stat().st_size < 5_000_000
    offline.goto(f"{lab.as_uri()}#" + "&".join(f"{name}={value}" for name, value in settings.items()))
    expect(offline.locator(".js-plotly-plot")).to_have_count(2)
    flags = [f"--{name}={value}" for name, value in settings.items()]
    table = json.loads(run("simulate", *flags, "--guarantees=10", "--format=json"))["table"]
    curves = dict(offline.evaluate(CURVES))
    assert {"process_eigenvalue", "gram_eigenvalue", "theorem6", "held_out_residual"} < curves.keys()
    for name, drawn in curves.items():
        assert drawn == [
            pytest.approx(row[name], rel=1e-6, abs=0) if row[name] else None for row in table[: len(drawn)]
        ]


def test_the_keyboard_a_pin_back_and_a_bad_link(lab, offline):
    offline.goto(f"{lab.as_uri()}#m=123&dark=true")
    expect(offline.get_by_role("alert")).to_contain_text("no frame for m = 123")
    expect(offline.locator("body")).to_have_css("background-color", "rgb(14, 17, 23)")
    first = dict(offline.evaluate(CURVES))
    offline.get_by_role("button", name="Pin curves").press("Enter")
    offline.get_by_role("slider", name="Sample size").press("ArrowRight")
    offline.wait_for_url("**m=1000&**pin=**m:500**")
    moved = dict(offline.evaluate(CURVES))
    assert moved["pinned_gram_eigenvalue"] == first["gram_eigenvalue"] != moved["gram_eigenvalue"]
    offline.go_back()
    expect(offline.get_by_role("slider", name="Sample size")).to_have_attribute("aria-valuetext", "500")
    expect(offline.get_by_role("button", name="Remove pin")).to_be_visible()


def test_a_lecturers_lesson_in_a_sandboxed_iframe(offline, tmp_path):
    (tmp_path / "mine.toml").write_text(LESSON)
    run("publish", "--lesson", tmp_path / "mine.toml", "--output", tmp_path / "mine.html", "--jobs", 1)
    (tmp_path / "site.html").write_text(
        '<iframe sandbox="allow-scripts" src="mine.html" width="1200" height="700">'
    )
    offline.goto((tmp_path / "site.html").as_uri())
    lesson = offline.frame_locator("iframe")
    expect(lesson.get_by_role("heading")).to_have_text("<b>One</b>")
    expect(lesson.locator(".js-plotly-plot")).to_have_count(1)
    expect(lesson.get_by_text("It is 0.55")).to_have_count(0)
    lesson.get_by_role("button", name="B. That").click()
    expect(lesson.get_by_role("note")).to_have_text("As you predicted: That. It is 0.55.")
    lesson.get_by_role("button", name="Next").click()
    expect(lesson.get_by_role("slider")).to_have_attribute("aria-valuetext", "9")
    lesson.locator(".nsewdrag").click(position={"x": 2, "y": 100})
    expect(lesson.get_by_role("slider")).to_have_attribute("aria-valuetext", "-15")
