"""A table as the population, in Python, on the command line and on the pages."""

import gc
import io
import json
import runpy
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from scipy.stats import zscore
from sklearn.metrics.pairwise import rbf_kernel
from streamlit.testing.v1 import AppTest

from kpca_lab.cli import main
from kpca_lab.hosting.cache import RESULTS
from kpca_lab.reading import read_frame
from kpca_lab.settings import settings
from kpca_lab.simulation.population import population_of
from support.command_line import refusal
from support.machine import ROOT
from support.pages import press, text, visit

ROWS = np.random.default_rng(0).normal(size=(120, 3)) * [1, 10, 100]
CSV = pd.DataFrame(ROWS, columns=["u", "v", "w"]).to_csv(index=False)


def dense(rows, variance=0.25):
    scaled = zscore(rows) * np.sqrt(variance / rows.shape[1])
    return np.linalg.eigvalsh(rbf_kernel(scaled, gamma=3) / len(rows))[::-1]


def drawn(app):
    assert not app.exception
    return json.loads(app.get("plotly_chart")[0].proto.spec)["data"][0]["y"]


def test_a_long_table_gives_a_seeded_subset_and_says_so():
    table = read_frame(np.random.default_rng(0).normal(size=(6000, 2)))
    population = population_of(table)
    assert population.rows.shape == (5000, 2)
    assert population == population_of(table)
    assert "random 5,000 of the 6,000 rows" in population.notes[0]
    assert population.density(2).rows.var(axis=0).sum() == pytest.approx(2)


def test_a_wide_table_keeps_its_distances():
    rows = np.random.default_rng(0).normal(size=(30, 400))
    population = population_of(read_frame(rows))
    assert population.rows.shape == (30, 30)
    assert_allclose(pdist(population.rows), pdist(zscore(rows)) / 20)


def test_a_column_of_groups_is_left_out_aloud():
    rng, dose = np.random.default_rng(0), np.tile(np.arange(20), 10)
    frame = pd.DataFrame(rng.normal(size=(20, 3))[dose] + rng.normal(0, 0.3, (200, 3))).assign(dose=dose)
    population = population_of(read_frame(frame.sample(frac=1, random_state=0)))
    assert population.rows.shape == (200, 3)
    assert population.notes[-1].fields == {"column": "dose"}


def test_the_commands_take_a_file_and_the_script_repeats_the_work(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my, rows.csv").write_text(CSV)
    flags = ["my, rows.csv", "--components=5", "--variance=1", "--ignore", "w"]
    assert main(["simulate", *flags, "--m=50", "--format=json", "--output=out"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert_allclose(pd.DataFrame(report["table"])["process_eigenvalue"], dense(ROWS[:, :2], 1)[:5])
    assert report["note_kinds"][0] == {"kind": "population", "rows": 120}
    monkeypatch.setattr("sys.argv", ["reproduce.py"])
    runpy.run_path("out/reproduce.py")
    assert "match those recorded" in capsys.readouterr().out

    assert main(["sweep", *flags, "--m=20,40", "--replicates=2"]) == 0
    sweep = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert_allclose(sweep["process_eigenvalue"], np.tile(dense(ROWS[:, :2], 1)[:5], 4))
    assert "is to be read" in refusal(capsys, "sweep", *flags, "--output=my, rows.csv", "--overwrite")
    assert (tmp_path / "my, rows.csv").read_text() == CSV


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--example=iris", "--density=uniform"], "only one of"),
        (["--label=x"], "no FILE"),
        (["absent.csv"], "absent.csv"),
        (["--example=iris", "--kernel=brownian"], "negative points"),
    ],
)
def test_bad_input_is_named(capsys, flags, words):
    assert words in refusal(capsys, "simulate", *flags)


def test_a_shared_table_is_a_density_and_a_bad_one_is_named(tmp_path, monkeypatch):
    (tmp_path / "Rows.csv").write_text(CSV)
    (tmp_path / "words.csv").write_text("a\nx\ny\nz\nw\nv\n")
    monkeypatch.setenv("KPCA_LAB_DATA_FOLDER", str(tmp_path))
    settings.cache_clear()
    try:
        assert_allclose(drawn(visit("spectrum", density="shared/Rows.csv", m="70")), dense(ROWS)[:60])
        assert "cannot serve as a density" in text(visit("spectrum", density="shared/words.csv", m="10"))
        for absent in ("shared/../secret.csv", "upload"):
            assert "the table is not here" in visit("spectrum", density=absent, m="10").warning[0].value
    finally:
        settings.cache_clear()


TWO_PAGES = f"""
import runpy
import streamlit as st
name = st.session_state.get("page", "your_data")
st.session_state["control_scope"] = "data" if name == "your_data" else ""
runpy.run_path({str(ROOT / "pages")!r} + f"/{{name}}.py")
"""


def turn_to(app, page):
    app.session_state["page"] = page
    app.query_params.clear()
    return app.run()


def test_looking_at_an_upload_costs_no_guarantee_and_leaves_no_trace():
    app = AppTest.from_string(TWO_PAGES, default_timeout=60).run()
    app.file_uploader[0].set_value(("mine.csv", CSV.encode(), "text/csv")).run()
    assert "mine.csv" not in turn_to(app, "spectrum").selectbox("density").options
    press(turn_to(app, "your_data"), "confirm")
    training = list(app.session_state["private_UsedRows"].known.values())[-1].plan.training

    turn_to(app, "spectrum").selectbox("density").set_value("upload").run()
    assert_allclose(drawn(app), dense(ROWS[training])[:60])
    assert "the 84 training rows of mine.csv" in text(app)
    assert "95% confidence" in text(press(turn_to(app, "your_data"), "certify"))

    assert_allclose(drawn(turn_to(app, "spectrum")), dense(ROWS[training])[:60])  # Nothing is spent unasked.
    press(app, "every_row", "pin")
    assert_allclose(drawn(app), dense(ROWS)[:60])
    assert "upload" not in repr(list(RESULTS._entries))
    rows = weakref.ref(app.session_state["control_state"].values["population"].rows)
    press(turn_to(app, "your_data"), "remove")
    gc.collect()
    assert rows() is None
    assert "the table is not here" in turn_to(app, "spectrum").warning[0].value
