"""Private parts of Streamlit and Plotly are used in one folder, which copes when one of them is renamed."""

import ast
import re
import subprocess
import sys

import plotly.graph_objects as go
import pytest

from kpca_lab._internals.plotly import LazyFigure
from support.machine import ROOT

PUBLIC = {
    "plotly.graph_objects",
    "plotly.io",
    "plotly.io.json.to_json_plotly",
    "plotly.offline.get_plotlyjs",
    "streamlit",
    "streamlit.components.v2.component",
}


def private_uses(source):
    """Imports beyond the documented ones, and the ways to a private part that need no import."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
    imported = {name for name in names if re.match(r"_?(streamlit|plotly)", name)} - PUBLIC
    return imported | set(re.findall(r"\b(?:st|go)\.(?:_\w+|(?:runtime|config|web)\b)|\b_validate=", source))


@pytest.mark.parametrize(
    "source",
    ["from streamlit import config", "import streamlit.web.cli", "st.runtime.exists()", "F(_validate=False)"],
)
def test_a_private_use_is_noticed(source):
    assert private_uses(source)


def test_no_other_source_file_uses_a_private_part():
    folders = ("kpca_core", "kpca_lab", "pages")
    files = [ROOT / "app.py", *(file for folder in folders for file in (ROOT / folder).rglob("*.py"))]
    uses = {file: private_uses(file.read_text("utf-8")) for file in files if file.parent.name != "_internals"}
    assert {file: names for file, names in uses.items() if names} == {}


# Streamlit has loaded the module for itself, so only we miss it, as after a change of its name.
START = """
import runpy, sys
import streamlit as st
from streamlit.testing.v1 import AppTest
import kpca_lab._internals.streamlit as internals

def resolve_name(path, resolve=internals.resolve_name):
    return resolve(path.replace(sys.argv[1], "streamlit.renamed"))

internals.resolve_name = resolve_name
runpy.run_path("app.py")
print(st.get_option("server.maxUploadSize") > 0)
page = AppTest.from_string(
    "from pathlib import Path; from kpca_lab.navigation import run_current_page;"
    "run_current_page(Path('pages').resolve())", default_timeout=60
).run()
print(not page.exception and len(page.get("plotly_chart")) > 0)
"""


def start_without(module):
    command = [sys.executable, "-c", START, f"streamlit.{module}"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    return result, [line.partition(":")[0] for line in result.stderr.splitlines() if " has no " in line]


@pytest.mark.parametrize(
    ("module", "uploads", "logged"),
    [
        ("nothing", True, []),
        ("runtime", False, ["Uploads are refused", "Progress is not shown"]),
    ],
)
def test_the_dashboard_draws_without_a_private_module(module, uploads, logged):
    result, lines = start_without(module)
    assert (result.stdout.split(), lines) == ([str(uploads), "True"], logged), result.stderr


@pytest.mark.parametrize("module", ["config", "net_util"])
def test_it_does_not_start_without_a_safeguard(module):
    result, lines = start_without(module)
    assert (result.returncode, result.stdout, lines) == (2, "", ["kpca-lab"])
    assert module in result.stderr
    assert "Traceback" not in result.stderr


def test_a_figure_is_validated_if_plotly_no_longer_lets_that_be_skipped(monkeypatch, caplog):
    spec = {"data": [{"type": "scatter", "y": [1, 2]}], "layout": {"height": 300}}
    assert LazyFigure(spec).layout.height == 300
    assert not caplog.records
    build = go.Figure.__init__
    monkeypatch.setattr(go.Figure, "__init__", lambda self, data: build(self, data))
    figure = LazyFigure(spec)
    assert (figure.data[0].y, figure.layout.height, len(caplog.records)) == ((1, 2), 300, 1)
