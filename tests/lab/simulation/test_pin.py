import json

import numpy as np
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from kpca_lab.controls import read_link
from kpca_lab.simulation.experiment import PIN, Simulation, pin_sentence
from support.machine import ROOT


def run(page, **query):
    app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=60)
    app.query_params.update(query)
    return app.run()


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"b": 0.1 + 0.2, "m": 1_000_000, "seed": 2**32 - 1},
        {"kernel": "window", "dimension": 3, "centered": True},
    ],
)
def test_a_pin_survives_its_link(values):
    pinned = Simulation.from_values(values)
    assert PIN.parse(PIN.format(pinned)) == pinned


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "such as b:3"),
        ("b:3,b:4", "such as b:3"),
        ("**x**:3", "such as b:3"),
        ("b:**x**", "its b must be a number from 0.03"),
        ("m:1000001", "its m must be a whole number"),
        ("kernel:laplacian,m:6000", "at most 5,000"),
        ("kernel:brownian,density:normal", "not offered"),
    ],
)
def test_a_bad_pin_is_left_out_with_its_cause(text, cause):
    values, (refusal,) = read_link([PIN], {"pin": text})
    assert values == {"pin": None}
    assert cause in refusal.reason
    assert "**x**" not in refusal.reason


def test_the_sentence_stresses_what_differs():
    sentence = pin_sentence(PIN.parse("b:5,seed:2"), Simulation.from_values({}))
    assert sentence.split("**")[1::2] == ["b = 5", "seed 2"]


@pytest.mark.parametrize(
    ("page", "column", "query"),
    [
        ("spectrum", "gram_eigenvalue", {"band": "false"}),
        ("residuals", "theorem6", {}),
        ("residuals", "train_residual", {"centered": "true"}),
    ],
)
def test_ghosts_are_the_pinned_study_and_lie_within_the_axes(page, column, query):
    app = run(page, pin="b:10,m:200", m="10", **query)
    assert not app.exception
    specs = [json.loads(chart.proto.spec) for chart in app.get("plotly_chart")]
    first, *_ = [go.Figure(spec) for spec in specs]  # Plotly validates each.
    ghost = next(trace for trace in first.data if trace.meta == f"pinned_{column}")
    np.testing.assert_allclose(ghost.y, Simulation.from_values({"b": 10, "m": 200}).run().table[column])
    last_k, (low, high) = int(first.layout.xaxis.range[1]), first.layout.yaxis.range
    assert last_k > 10
    assert 10**low < min(ghost.y[:last_k]) <= max(ghost.y) < 10**high
    # Ten points have no eleventh component, which is no fault of rounding.
    assert all(shape.x1 <= 10.5 for shape in first.layout.shapes if shape.type == "rect")


def test_a_page_shows_the_note_on_a_bad_pin():
    app = run("residuals", pin="m:5")
    assert "pin is left out" in app.warning[0].value
    assert "pin" not in app.query_params
