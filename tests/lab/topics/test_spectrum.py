"""The choice of kernel and density, and the spectrum page under each."""

import itertools
import json

import numpy as np
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_core.process import objection
from kpca_core.study.replicates import replicate
from kpca_lab.controls import read_link, write_link
from kpca_lab.figures.sample import sample_figure
from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.simulation.experiment import Simulation, settle
from kpca_lab.topics import spectrum
from kpca_lab.topics import spectrum as words
from kpca_lab.topics.spectrum import gram_band, ratio_figure, spectrum_figure
from support import pages
from support.machine import ROOT

SMALL = {"m": 40, "components": 12, "held_out": 100}


def run(**query):
    app = AppTest.from_file(ROOT / "pages" / "spectrum.py", default_timeout=60)
    app.query_params.update({name: str(value) for name, value in (SMALL | query).items()})
    assert not app.run().exception
    return app


def drawn(app, index=0):
    return {trace["meta"]: trace for trace in json.loads(app.get("plotly_chart")[index].proto.spec)["data"]}


def test_every_link_settles_on_an_offered_pair_and_says_when_it_moved():
    for kernel, density, dimension, degree in itertools.product(KERNELS, DENSITIES, (1, 3), (1, 2)):
        asked = {"kernel": kernel, "density": density, "dimension": dimension, "degree": degree}
        settled, notes = settle(asked)
        settings = Simulation.from_values(asked)
        assert objection(settings.kernel, settings.density) is None
        assert settings.kernel_name == kernel
        assert bool(notes) != (asked.items() <= settled.values.items())
        values = {control.name: settled.values[control.name] for control in SIMULATION}
        assert read_link(SIMULATION, write_link(SIMULATION, values)) == (values, [])


@pytest.mark.parametrize(
    ("values", "uses"),
    [
        ({}, {"b", "variance", "dimension"}),
        ({"kernel": "laplacian"}, {"b", "variance", "dimension"}),
        ({"kernel": "brownian", "density": "circle"}, set()),
        ({"kernel": "window", "density": "mixture"}, {"b", "aspect", "variance", "dimension"}),
        ({"kernel": "brownian", "density": "uniform"}, {"variance"}),
        ({"density": "iris", "dimension": 7}, {"b", "variance"}),
    ],
)
def test_a_pair_names_the_controls_that_it_uses(values, uses):
    assert set(Simulation.from_values(values).sliders) == uses


def test_a_costly_pair_cuts_m_with_a_note():
    settled, (note,) = settle({"dimension": 2, "m": 10**6})
    assert settled.m == 5000
    assert (note.kind, note.fields) == ("m_cut", {"limit": 5000})
    assert settle({"m": 10**6})[1] == []


def test_a_refused_pair_is_noted_and_not_listed():
    app = run(kernel="brownian", density="student")
    (note,) = settle({"kernel": "brownian", "density": "student"})[1]
    assert (note.kind, note.fields) == ("other_density", {"density": "uniform"})
    assert app.warning[0].value == note
    assert "only for x ≥ 0" in note
    assert app.selectbox(key="density").options == ["Uniform", "Uniform on the circle"]
    assert not app.selectbox(key="kernel").select("linear").run().warning
    assert app.selectbox(key="density").value == "uniform"
    assert "kernel must be one of gaussian" in run(kernel="lambda x: x").warning[0].value


@pytest.mark.parametrize(
    ("query", "phrase"),
    [
        ({"kernel": "linear", "dimension": 3}, "rank 3 here"),
        ({"kernel": "polynomial", "degree": 4, "centered": "true"}, "rank 4 here"),
        ({"kernel": "linear", "density": "student"}, "R² is infinite"),
        ({"kernel": "periodic", "density": "circle"}, "ties with the next at k = 2, 4, 6"),
        ({"kernel": "matern52", "density": "mixture"}, "quadrature, with an estimated relative error"),
        ({"kernel": "window", "dimension": 2}, "first of 2 coordinates"),
        ({"kernel": "brownian", "density": "uniform"}, "Here they hold every λₖ"),
    ],
)
def test_the_page_says_what_is_special_about_a_pair(query, phrase):
    app = run(intervals="true", rounding="true", **query)
    text = " ".join([*(element.value for element in app.main.markdown), pages.text(app)])
    assert phrase in text
    assert "nan" not in text.replace(",", " ").replace(".", " ").split()


def test_the_first_paint_has_the_intervals_and_computes_no_band(monkeypatch):
    monkeypatch.setattr("kpca_lab.topics.spectrum.gram_spectrum", None)
    traces = drawn(run(intervals="true", m=41))
    assert "band" not in traces
    upper = Simulation.from_values(SMALL | {"m": 41}).run().guarantees()["eigenvalue_upper"]
    np.testing.assert_allclose(traces["intervals"]["y"][1::3], upper)


def test_a_costly_band_waits_for_its_button_and_outlives_a_new_sample():
    app = run(m=2001)
    assert "band" not in drawn(app)
    assert "band" in drawn(app.button(key="compute_band").click().run())
    assert "band" in drawn(app.button(key="new_sample").click().run(), 1)


def test_the_band_is_that_of_the_replicates_and_holds_nine_new_samples_in_ten():
    settings = Simulation.from_values(SMALL)
    limits = gram_band(settings)
    options = {"m": 40, "n_components": 12, "n_held_out": 1, "n_replicates": 100}
    values = replicate(settings.kernel, settings.density, **options).values("gram_eigenvalue").to_numpy()
    np.testing.assert_allclose(limits.T, np.sort(values[:39], axis=0)[[1, -2]])
    lower, upper = limits.to_numpy().T
    assert 0.8 < np.mean((lower <= values[39:]) & (values[39:] <= upper)) < 0.97

    table = settings.run().table
    limits.loc[2] = np.nan
    for figure in (spectrum_figure(table, 12, band=limits), ratio_figure(table, 12, band=limits)):
        outline = go.Figure(json.loads(json.dumps(figure.to_dict(), allow_nan=False))).data[-1]
        assert 2 not in outline.x
        assert outline.x.count(None) == 2


def test_heavy_tails_are_cut_and_counted_without_inflating_the_histogram():
    settings = Simulation.from_values(SMALL | {"density": "student", "m": 5000})
    study = settings.run()
    outside = int((np.abs(study.sample) > 2.5).sum())
    bars = sample_figure(study.sample, study.kernel, study.density).to_dict()["data"][0]
    assert sum(bars["y"]) * (bars["x"][1] - bars["x"][0]) == pytest.approx(1 - outside / 5000)
    assert f"put {outside} more beyond" in words.sample_sentences(settings, study)[-1]


def test_a_missed_interval_is_admitted_and_an_unresolved_value_is_not_put_under_the_floor():
    table = Simulation.from_values(SMALL).run().table.head(3).copy()
    intervals = table.assign(eigenvalue_lower=[0, 0.9, 0], eigenvalue_upper=1)
    assert "miss at k = 2." in words.intervals_sentence(table, intervals, 0.05)
    table.loc[3, "gram_eigenvalue"] = np.nan
    assert "unresolved" in spectrum.rounding_sentence(table, np.ones(3), 1e-16)
