"""The pages on the shortfall, the captured norm and the sample size, and their sentences."""

import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from kpca_core import Premises
from kpca_core.sample_size import SampleSize
from kpca_lab.topics import capture, sample_size, shortfall
from support.pages import text, visit

CORNERS = {
    "few points": {"m": "10", "k": "40", "kernel": "periodic", "density": "circle", "target": "1e-6"},
    "one component": {"components": "1", "k": "1", "kernel": "brownian", "density": "uniform"},
    "centred": {"centered": "true", "kernel": "matern52", "m": "50"},
    "infinite radius": {"kernel": "linear", "dimension": "3"},
    "underflow": {"b": "0.03", "variance": "0.03", "dimension": "2", "k": "30"},
}


@pytest.mark.parametrize(("page", "plots"), [("shortfall", 2), ("capture", 4), ("sample_size", 1)])
@pytest.mark.parametrize("query", CORNERS.values(), ids=CORNERS)
def test_the_corners_give_valid_plots_and_a_sentence(page, plots, query):
    app = visit(page, **query)
    assert not app.exception
    charts = [go.Figure(json.loads(chart.proto.spec)) for chart in app.get("plotly_chart")]
    is_spanned = (page, query.get("kernel")) == ("sample_size", "linear")
    assert (len(charts), "There is nothing to draw" in text(app)) == (plots - is_spanned, is_spanned)
    assert app.main.markdown[0].value.startswith("**")
    assert not re.search(r"\b(nan|inf|None)\b", " ".join(words.value for words in app.main.markdown))


def by_k(**columns):
    return pd.DataFrame(columns).rename(index=lambda row: row + 1)


def test_the_shortfall_is_told_with_its_sign_and_its_limits():
    table = by_k(
        shortfall=[-0.02, 0.01],
        theorem6_limit=[0.7, 0.8],
        split_limit=[0.1, 0.005],
        held_out_limit=[0.1, 0.2],
    )
    text = shortfall.headline(table, Premises(False, True, False), 0.05)
    assert re.search(r"at k = 2, by 0.010.*95%.*0.80 .Theorem 6., 0.0050 .our split", text)
    assert "negative at k = 1:" in shortfall.sign_sentence(table)
    assert "fails here, at k = 2" in shortfall.miss_sentence(table, 0.05)
    assert shortfall.miss_sentence(table[:1], 0.05) == ""
    text = shortfall.headline(table[["shortfall"]][:1], Premises(False, False, False), 0.05)
    assert re.search("does not fall short.*0.020 over.*R² is infinite", text)


def test_the_capture_sentences_own_up():
    chain = by_k(train_captured=[0.6], process_captured=[0.55], expected_captured=[0.5], theorem7=[-0.2])
    assert re.search(
        "0.6000 on the sample, and 0.5000 on new.*tells nothing", capture.chain_sentence(chain, 1)
    )
    norm = by_k(norm=[1.001, np.nan])["norm"]
    assert re.search(
        "Rounding spoils.*k = 1, .*at most (0.0010|1.0.×.10⁻³)", capture.norm_sentence(norm, 2, 9)
    )
    assert "spans only 1 axis" in capture.norm_sentence(norm, 2, 1)


@pytest.mark.parametrize(
    ("real", "bound", "words"),
    [
        (
            SampleSize("reached", 10, exact=True),
            SampleSize("reached", 5000),
            r"m = 10\*.*m ≈ 5,000\*\*, 500 times",
        ),
        (SampleSize("reached", 5, exact=True), SampleSize("unresolved"), "already meets 0.05 at m = 5"),
        (SampleSize("never"), SampleSize("never"), "No amount of data.*leave 0.02,"),
        (
            SampleSize("past_limit", missed_at=1000),
            SampleSize("past_limit", missed_at=1000, forecast=12_345),
            "not reached 0.05 by m = 1,000.*about 12,000",
        ),
        (SampleSize("unresolved"), SampleSize("unresolved"), "Numerical error hides"),
    ],
)
def test_every_outcome_of_the_search_has_words(real, bound, words):
    found = {"expected_residual": real, "theorem6": bound}
    assert re.search(words, sample_size.verdict(found, 5, 0.05, 0.02, centered=False))
