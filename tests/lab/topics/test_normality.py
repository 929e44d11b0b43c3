"""The normality page without a browser, and the rows, figures and sentences behind it."""

import re
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats import zscore

from kpca_lab.analysis.choices import Choices
from kpca_lab.methods.normality import equal_sets, p_value_table, projection_table
from kpca_lab.reading import read_table
from kpca_lab.reading.examples import example_table
from kpca_lab.topics import normality as sentences
from kpca_lab.topics.normality import pair_figure, quantile_figure, share_figure
from support.pages import text, visit

SETS = equal_sets(example_table("sine"), rows=40)


def csv(rows, names=("u", "v"), seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(names))).round(5)
    return pd.DataFrame(values, columns=list(names)).to_csv(index=False).encode()


start = partial(visit, "normality")


def test_the_sets_are_equal_apart_nested_and_standardised_on_the_training_rows():
    table = example_table("sine")
    small, large = SETS.split, equal_sets(table, rows=1000).split
    assert len(large.train.rows) == len(large.held_out.rows) == 300
    assert not set(large.train.rows) & set(large.held_out.rows)
    assert set(small.train.rows) < set(equal_sets(table, rows=50).split.train.rows)
    train, fresh = (
        table.frame[small.features].to_numpy()[part.rows - 1] for part in (small.train, small.held_out)
    )
    assert small.held_out.points == pytest.approx((fresh - train.mean(axis=0)) / train.std(axis=0))


def test_a_second_file_is_the_held_out_set():
    first, second = read_table(csv(90), "a.csv"), read_table(csv(25, seed=1), "b.csv")
    split = equal_sets(first, second, standardize=False).split
    assert len(split.train.rows) == 25
    assert split.held_out.points == pytest.approx(second.frame.to_numpy())


def test_the_figures_and_files_hold_the_experiments_numbers():
    experiment = SETS.experiment(Choices())
    rows, tests = projection_table(SETS, experiment), p_value_table(experiment)
    train, fresh = rows[:40], rows[40:]
    quantiles = go.Figure(quantile_figure(experiment, "random", 7).to_dict())
    assert quantiles.data[2].y == pytest.approx(np.sort(zscore(fresh["random_7"])))
    pair = go.Figure(pair_figure(experiment, "components", 3).to_dict())
    assert pair.data[1].y == pytest.approx(
        list((fresh["components_1"] - train["components_1"].mean()) / train["components_1"].std(ddof=0))
    )
    shares = go.Figure(share_figure(experiment, "elliptical").to_dict())
    failed = (tests["elliptical_p"] <= 0.05).groupby([tests["set"], tests["along"]], sort=False).mean()
    assert shares.data[2].x == pytest.approx([failed["held_out", along] for along in tests["along"].unique()])
    assert f"{100 * failed['held_out', 'random']:g}% of kernel pairs" in sentences.ellipticity_sentence(
        experiment
    )
    assert sentences.artefact_sentence(experiment) == sentences.unknown_sentence(experiment) == ""


def test_what_is_unknown_is_said_to_be():
    experiment = SETS.experiment(Choices(width=0.001))
    assert sentences.normality_heading(experiment).startswith("Cannot say")
    assert "an unknown share of kernel projections" in sentences.normality_sentence(experiment)
    assert "an unknown number fail in training" in sentences.normality_sentence(experiment)
    assert "206 of the 806 projections" in sentences.unknown_sentence(experiment)
    assert [note.text for note in share_figure(experiment).layout.annotations] == ["unknown"] * 3
    assert quantile_figure(experiment, "random").data[2].name == "Held out, unknown"


def test_a_narrow_kernel_is_called_an_artefact_and_the_link_is_kept():
    app = start(width="0.1", drawn="components", projection="9")
    assert "100% of kernel projections fail" in text(app)
    assert re.search(r"An artefact\..*correlation 1\.00", text(app))
    assert "200 training rows and 200 held out, drawn at random from 600" in text(app)
    assert (app.query_params["width"], app.query_params["projection"]) == ("0.1", "3")


def test_uploads_large_or_too_small():
    app = start(rows="30", kernel="polynomial")
    app.file_uploader[0].set_value(("big.csv", csv(5000), "text/csv")).run()
    assert "30 training rows and 30 held out, drawn at random from 5,000" in text(app)
    assert app.query_params["table"] == "upload"
    app.file_uploader[0].set_value(("few.csv", csv(41, ("<b>u</b>", "v")) + b",1\n", "text/csv")).run()
    assert "missing value in “<b>u</b>”" in text(app)
    app.file_uploader[0].set_value(("few.csv", csv(30), "text/csv")).run()
    assert "need 20 training rows and 20 held out, but there are 15 and 15" in text(app)
