"""Our bounds on /residuals, and /coverage."""

import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from kpca_lab.simulation.experiment import Simulation
from kpca_lab.topics.coverage import coverage_sentence
from kpca_lab.topics.residuals import OURS, excess_sentence, ours_sentence
from support.pages import visit


def opened(page, **query):
    app = visit(page, **query)
    assert not app.exception
    return app


def drawn(app, plot=0):
    figure = go.Figure(json.loads(app.get("plotly_chart")[plot].proto.spec))  # which validates it
    return {trace.meta: trace for trace in figure.data}


def test_residuals_draws_our_bounds_as_ours_under_theorem_6():
    assert list(drawn(opened("residuals"))) == [
        "theorem6",
        "held_out_residual",
        "expected_residual",  # The sentence quotes it.
        "train_residual",
        "held_out_bound",
    ]
    app, bounds = opened("residuals", all_curves="true"), Simulation.from_values({}).run().guarantees()
    traces = drawn(app)
    assert next(iter(traces)) == "theorem6"
    assert app.markdown[0].value.startswith("**Theorem 6")
    for column in OURS:
        assert "(ours)" in traces[column].name
        np.testing.assert_allclose([y for y in traces[column].y if y], bounds[column][bounds[column] > 0])
    assert not set(OURS) & set(drawn(opened("residuals", all_curves="true", paper_only="true")))


@pytest.mark.parametrize(
    ("query", "ours", "words"),
    [
        ({"centered": "true"}, ["held_out_bound"], "not stated for centred"),
        ({"kernel": "linear", "dimension": "3"}, [], "R² is infinite"),
        ({"kernel": "polynomial", "centered": "true", "linear": "true"}, [], "R² is infinite"),
        ({"kernel": "linear", "density": "uniform"}, OURS, "Theorem 6"),
        ({"kernel": "brownian", "density": "uniform"}, OURS, "Theorem 6"),
        ({"dimension": "3"}, OURS, "Theorem 6"),
    ],
)
def test_residuals_draws_only_the_bounds_that_apply(query, ours, words):
    app = opened("residuals", m="50", all_curves="true", **query)
    assert [column for column in drawn(app) if column in OURS] == ours
    assert words in app.markdown[0].value
    assert "nan" not in app.markdown[0].value


def test_the_sentences_report_a_miss_and_the_first_poor_k():
    table = pd.DataFrame({"expected_residual": [0.4, 0.3], "process_tail": [0.3, 0.1]}, index=[1, 2])
    bounds = pd.DataFrame({"held_out_bound": [0.5, 0.2]}, index=[1, 2])
    assert "held-out bound missed at k = 2" in ours_sentence(table, bounds)
    assert "missed" not in ours_sentence(table, 2 * bounds)
    assert "first exceeds" in excess_sentence(table)
    assert "stays within" in excess_sentence(table.loc[:1])


def test_a_quick_coverage_run_starts_by_itself():
    app = opened("coverage", samples="20", m="30", held_out="100")
    assert drawn(app)["train_residual"].x[0] > 0.8
    assert np.min(drawn(app, 1)["split_bound"].y) > 1
    assert "is rejected" in app.markdown[0].value


def test_a_costly_run_waits_to_be_asked_and_stays():
    app = opened("coverage", samples="20", m="20", held_out="100", kernel="laplacian", centered="true")
    assert not app.get("plotly_chart")
    app.button(key="run").click().run()
    assert list(drawn(app.run())) == ["held_out_bound", "train_residual"]


def test_coverage_limits_its_work_and_explains_an_infinite_radius():
    assert "stops at 20 samples" in opened("coverage", m="1000000").markdown[0].value
    assert "R² is infinite" in opened("coverage", kernel="linear").markdown[0].value


@pytest.mark.parametrize(
    ("missed", "undecided", "words"),
    [
        (0, 0, "No bound missed in any"),
        (0, 9, "up to 9"),
        (5, 0, "No bound missed more often"),
        (7, 0, "within chance"),
        (30, 0, "too often"),
    ],
)
def test_the_coverage_sentence_follows_the_counts(missed, undecided, words):
    table = pd.DataFrame(
        {"replicates": 100, "missed": [missed, 100], "undecided": [undecided, 0], "rate_upper": 0.04},
        index=["split_bound", "train_residual"],
    )
    assert words in coverage_sentence(table.assign(rejected=table["missed"] > 13), 0.05)
