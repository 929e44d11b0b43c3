"""The pages without a browser. What needs one, such as the sliders, is in tests/browser/."""

import subprocess
import sys

import numpy as np
import pytest

from kpca_core import GaussianKernel
from kpca_core.common import work as progress
from kpca_lab.simulation.experiment import Simulation
from support.machine import ROOT
from support.pages import text, visit


@pytest.mark.parametrize(("page", "plots"), [("spectrum", 3), ("residuals", 2)])
@pytest.mark.parametrize(
    "query",
    [
        {"m": "10", "components": "100", "delta": "0.001", "rounding": "true"},
        {"b": "100", "variance": "10", "m": "100", "linear": "true", "rounding": "true"},
        {"b": "0.03", "variance": "0.03", "m": "2000", "components": "100", "deep": "true"},
        {"components": "1", "held_out": "100", "delta": "0.5", "seed": "4294967295"},
        {"m": "1000000", "rounding": "true"},
        {"m": "10", "centered": "true", "rounding": "true"},
        {"b": "0.03", "variance": "0.03", "components": "100", "deep": "true", "centered": "true"},
    ],
    ids=["few points", "flat", "underflow", "one component", "a million", "centred", "centred underflow"],
)
@pytest.mark.slow
def test_the_corners_give_plots_and_a_sentence(page, plots, query):
    app = visit(page, **query)
    assert not app.exception
    assert not app.warning
    assert len(app.get("plotly_chart")) == plots
    sentence = app.markdown[0].value
    assert sentence.startswith("**")
    assert not {"nan", "inf"} & set(sentence.replace(",", " ").replace(".", " ").split())


@pytest.mark.parametrize("page", ["spectrum", "residuals"])
def test_a_page_names_its_solver_and_a_rerun_does_no_work_on_the_sample(page, monkeypatch):
    app = visit(page, m="5000", rounding="true")
    assert f"“{Simulation.from_values({'m': 5000}).run().solver}” solver" in text(app)
    for owner, name in [(Simulation, "run"), (GaussianKernel, "diagonal"), (np, "histogram")]:
        monkeypatch.setattr(owner, name, None)
    assert not app.run().exception


def test_centred_pages_offer_no_uncentred_overlay_or_bound():
    spectrum = visit("spectrum", centered="true", rounding="true")
    assert spectrum.toggle(key="rounding").disabled
    assert "rounding floor" not in spectrum.markdown[0].value
    assert "not stated for centred" in visit("residuals", centered="true").markdown[0].value


def test_a_bar_that_was_drawn_is_removed(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    app = visit("spectrum", m="5001")
    assert not app.exception
    assert not app.get("progress")


@pytest.mark.slow
def test_the_entry_point_leaves_numpy_until_its_threads_are_set():
    code = (
        "import os; os.environ.clear(); import app, scipy.linalg, threadpoolctl; "
        "assert {each['num_threads'] for each in threadpoolctl.threadpool_info()} == {1}"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
