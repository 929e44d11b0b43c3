import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from kpca_lab.topics.bias import bias_sentence, frequency_sentence, proposition1_sentence
from kpca_lab.topics.tail import angle_sentence, eigenfunction_sentence
from support.pages import text, visit


def run(page, **query):
    return visit(page, **{"m": "40", "draws": "10"} | query)


@pytest.mark.parametrize(("page", "plots"), [("tail", 4), ("bias", 3)])
@pytest.mark.parametrize(
    "query",
    [
        {"m": "10", "centered": "true", "summed": "20"},
        {"components": "1"},
        {"b": "0.03", "variance": "0.03", "eigenfunction": "40", "summed": "20"},
        {"kernel": "linear", "dimension": "3"},
        {"kernel": "linear", "density": "student"},
        {"kernel": "polynomial", "density": "uniform"},
        {"kernel": "periodic", "density": "circle"},
        {"dimension": "2"},
    ],
    ids=str,
)
def test_the_corners_give_valid_plots_and_a_sentence(page, plots, query):
    app = run(page, **query)
    assert not app.exception
    charts = app.get("plotly_chart")
    assert len([go.Figure(json.loads(chart.proto.spec)) for chart in charts]) == plots
    assert app.markdown[0].value.startswith("**")
    assert not re.search(r"\b(nan|inf)\b", " ".join(text.value for text in app.markdown))


def test_long_work_waits_for_the_button(monkeypatch):
    monkeypatch.setattr("kpca_lab.topics.bias._SECONDS", 0)
    app = run("bias")
    assert "Press the button" in app.markdown[0].value
    assert not app.get("plotly_chart")
    assert "From 10 samples" in text(app.button(key="run").click().run())


def test_the_tail_sentences_quote_the_table():
    table = pd.DataFrame(
        {
            "process_eigenvalue": [0.5, 0.2],
            "gram_eigenvalue": [0.5, 0.05],
            "angle": [3.0, 60.0],
            "sample_mass": [np.nan, 0.4],
            "beyond_sample": [np.nan, 0.62],
        },
        index=[1, 2],
    )
    assert re.search(r"62% of.* 30 points.* 0\.40.* 0\.25", eigenfunction_sentence(table, 2, 30))
    assert "Rounding hides" in eigenfunction_sentence(table, 1, 30)
    assert "45° at k = 2" in angle_sentence(table)
    assert "3.0°" in angle_sentence(table[:1])


def test_the_bias_sentences_judge_against_the_errors():
    sums = pd.DataFrame({"bias": [0.1, 3], "bias_se": 0.01, "spread": 1.0, "paired": True}, index=[1, 2])
    assert "mostly chance**: Σμᵢ exceeds Σλᵢ by 0.100 ± 0.020" in bias_sentence(sums, 1)
    assert "mostly bias" in bias_sentence(sums, 2)
    single = pd.DataFrame(
        {"process_eigenvalue": 1.0, "gram_eigenvalue": [1.01, 0.5], "gram_eigenvalue_se": 0.01}, index=[1, 2]
    )
    assert re.search(r"cannot tell.*at most.*show it", proposition1_sentence(single.join(sums * 0), 2, 10))
    assert re.search("chance cancelled.*excess at 0.100", proposition1_sentence(single.join(sums), 2, 10))
    assert "cancelled" not in proposition1_sentence(single.join(sums).assign(paired=False), 2, 10)
    epsilon = np.array([0.01, 0.1])  # at m = 500, the bounds reach 1/20 at √(ln 40/1000) and twice that
    seen = {f"theorem{n}_frequency": [0.3, 0] for n in (3, 4)}
    limits = {f"theorem{n}_bound": 2 * np.exp(-c * epsilon**2) for n, c in ((3, 1000), (4, 250))}
    sentence = frequency_sentence(pd.DataFrame({"epsilon": epsilon, **seen, **limits}))
    assert re.search(r"0\.010 or more; Theorem 3 allows 0\.061.*allows 0\.12", sentence)
    assert "R² is infinite" in frequency_sentence(pd.DataFrame({"theorem4_frequency": [0.5]}))


def test_theorem4_is_not_passed_over_where_its_captured_norm_is_constant():
    app = run("bias", kernel="periodic", density="circle")
    assert "fixed subspace, the deviations are too small" in app.main.markdown[0].value


@pytest.mark.parametrize(("b", "variance", "rough"), [("3", "0.25", False), ("100", "10", True)])
def test_the_tail_page_owns_up_to_rough_process_axes(b, variance, rough):
    app = run("tail", kernel="laplacian", density="uniform", b=b, variance=variance)
    assert ("approximate here" in text(app)) == rough
