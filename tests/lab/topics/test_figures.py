import copy
import itertools
import json
import pickle

import numpy as np
import plotly.graph_objects as go
import plotly.io
import pytest

from kpca_core import plain_eigenvalues
from kpca_lab.figures import parts, sample
from kpca_lab.simulation.experiment import Simulation
from kpca_lab.topics import residuals, spectrum

CORNERS = [
    {},
    {"components": 1},
    *(
        {"b": b, "variance": variance, "m": m, "components": 100, "held_out": 100}
        for (b, variance), m in itertools.product([(0.03, 0.03), (100, 10)], [10, 300])
    ),
]


def traces(figure):
    return {trace["meta"]: trace for trace in figure.to_dict()["data"]}


@pytest.fixture(scope="module")
def paper():
    return Simulation.from_values({}).run()


@pytest.mark.parametrize("values", CORNERS, ids=str)
def test_every_figure_is_valid_and_has_all_its_data_in_view(values):
    study = Simulation.from_values(values).run()
    table = study.table
    plain = plain_eigenvalues(study.kernel, study.sample, n_components=len(table))
    for figure in (
        spectrum.spectrum_figure(table, spectrum.first_view(table)),
        spectrum.spectrum_figure(table, len(table), plain),
        spectrum.ratio_figure(table, spectrum.first_view(table)),
        spectrum.ratio_figure(table, len(table), log=True),
        residuals.residuals_figure(table, residuals.first_view(table)),
        residuals.residuals_figure(table, len(table), log=False),
        residuals.excess_figure(table, len(table)),
        residuals.terms_figure(study.theorem6_terms(), len(table), study.radius_squared),
        sample.sample_figure(study.sample, study.kernel, study.density),
    ):
        valid = go.Figure(json.loads(json.dumps(figure.to_dict(), allow_nan=False)))
        (left, right), (bottom, top) = valid.layout.xaxis.range, valid.layout.yaxis.range
        for trace in valid.data:
            x, y = np.array(trace.x, dtype=float), np.array(trace.y, dtype=float)
            y = y[(left <= x) & (x <= right) & ~np.isnan(y)]
            if valid.layout.yaxis.type == "log":
                y = np.log10(y[y > 0])
            assert ((bottom <= y) & (y <= top)).all(), trace.name
            assert y.size or trace is not valid.data[0]


def test_the_first_view_shows_the_agreement_and_the_parting(paper):
    k = spectrum.parting_k(paper.table)
    assert 0.25 < k / spectrum.first_view(paper.table) < 0.7


def test_the_overlay_reaches_noise_above_the_process_and_shades_the_floor(paper):
    values, floor = plain_eigenvalues(paper.kernel, paper.sample, n_components=60)
    k = spectrum.first_view(paper.table, floor)
    assert values[k - 1] > paper.table["process_eigenvalue"][k]
    shapes = spectrum.spectrum_figure(paper.table, k, (values, floor)).to_dict()["layout"]["shapes"]
    assert [shape["y1"] for shape in shapes if shape["type"] == "rect"] == [floor]


def test_unknown_values_are_gaps_under_a_shade(paper):
    table = paper.table.copy()
    table.loc[41:, "gram_eigenvalue"] = np.nan
    figure = spectrum.spectrum_figure(table, 60)
    assert traces(figure)["gram_eigenvalue"]["y"][40:] == [None] * 20
    (band,) = (shape for shape in figure.to_dict()["layout"]["shapes"] if shape["type"] == "rect")
    assert (band["x0"], band["x1"]) == (40.5, 60.5)


def test_the_bars_stack_to_the_bound(paper):
    bars = traces(residuals.terms_figure(paper.theorem6_terms(), 20, 1))
    np.testing.assert_allclose(
        sum(np.array(bars[term]["y"]) for term in residuals.TERMS), paper.table["theorem6"]
    )


def test_the_kernel_is_drawn_to_scale(paper):
    bump = traces(sample.sample_figure(paper.sample, paper.kernel, paper.density))["kernel"]
    np.testing.assert_allclose(np.divide(bump["y"], max(bump["y"])), np.exp(-3 * np.square(bump["x"])))


def test_the_sample_figure_keeps_the_extremes_and_does_not_grow(paper):
    points = np.random.default_rng(0).normal(scale=0.5, size=(100_000, 1))
    figure = sample.sample_figure(points, paper.kernel, paper.density)
    rug = traces(figure)["sample"]["x"]
    ordered = sorted(points[:, 0])
    assert rug[:10] + rug[-10:] == ordered[:10] + ordered[-10:]
    assert len(figure.to_json()) < 25_000


@pytest.mark.parametrize(
    "use",
    [
        go.Figure,
        copy.deepcopy,
        lambda figure: pickle.loads(pickle.dumps(figure)),
        lambda figure: plotly.io.from_json(figure.to_json()),
        lambda figure: figure.update_layout(width=500),
    ],
)
def test_a_figure_that_is_not_yet_built_is_a_plotly_figure_to_whatever_uses_it(use):
    used = use(parts.figure([parts.curve("ratio", [1, 2], [3, 4])], height=200))
    assert (list(used.data[0].y), used["layout"]["height"]) == ([3, 4], 200)
