"""A sentence is a result: what it says is read back, and checked against the numbers beside it."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kpca_core import LaplacianKernel, PolynomialKernel, SphereDensity, UniformDensity, simulate
from kpca_core.common import silent
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Choices, explore_table, words
from kpca_lab.methods.normality import equal_sets
from kpca_lab.reading import example_table
from kpca_lab.simulation.experiment import Simulation, Store, settle
from kpca_lab.text import number
from kpca_lab.topics import capture, normality, residuals, spectrum, your_data
from support.tables import read_frame

QUICK = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def said(pattern, sentence):
    found = re.search(pattern, sentence.replace("\N{NO-BREAK SPACE}", " "))
    return found and int(found[1])


@st.composite
def studies(draw):
    kernel = draw(st.sampled_from(list(KERNELS)))
    asked = {
        "kernel": kernel,
        "density": draw(st.sampled_from(Simulation.from_values({"kernel": kernel}).densities)),
        "dimension": draw(st.integers(1, 3)),
        "m": draw(st.sampled_from([10, 40, 150])),
        "components": draw(st.sampled_from([5, 14])),
        "held_out": 100,
        "seed": draw(st.integers(0, 9)),
    }
    chosen = settle(asked)[0]
    assume(not chosen.process.is_estimate and chosen.density_name != "digits")  # Those take seconds.
    return chosen.run()


@QUICK
@given(studies())
def test_what_is_said_of_a_simulation(study):
    table, sentence = study.table, spectrum.spectrum_sentence(study.table)
    ratio = (table["gram_eigenvalue"] / table["process_eigenvalue"]).dropna()
    if k := said(r"From k = (\d+) on", sentence):
        assert ratio.loc[k:].max() < 0.5
        assert k == 1 or ratio.loc[: k - 1].iloc[-1] >= 0.5
    elif rank := said(r"has rank (\d+)", sentence):
        assert (table[spectrum.SPECTRA].loc[rank + 1 :] == 0).all(axis=None)
        assert said(r"at most (\d+) dimensions", " ".join(study.notes)) in (None, rank)
    else:
        assert ratio.empty or ratio.iloc[-1] >= 0.5
    if study.premises.theorems_apply:
        sentence = residuals.bound_sentence(table, study.radius_squared)
        assert "held" in sentence or table["expected_residual"].isna().all()
        if k := said(r"At its lowest, k = (\d+)", sentence):
            assert k == table["theorem6"].idxmin()
            assert f"allows {number(table['theorem6'].min())}" in sentence


@QUICK
@given(
    st.sampled_from(["gaussian", "laplacian", "linear"]),
    st.integers(12, 120),
    st.integers(1, 4),
    st.integers(0, 99),
)
def test_what_is_said_of_a_table_s_eigenvalues(kernel, rows, columns, seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("v")
    frame["v0"] += frame.sum(axis=1) * (seed % 3)
    analysis = explore_table(read_frame(frame), Choices(kernel, components=20, split="random"))
    heading, section = words.answer_words(analysis)[0], your_data.components(analysis, silent)
    if columns == 1:
        assert ("noise" in heading, section.plots) == (False, [])
    else:
        own, copies = (np.array(trace.y, dtype=float) for trace in section.plots[0].figure.data[:2])
        count = said(r"(\d+) component", heading) or 0
        assert np.all(own[:count] > copies[:count])
        assert not np.any(own[count : count + 1] > 1.001 * copies[count : count + 1])

    section = your_data.more_rows(analysis, silent, 3 * rows)
    drawn = {trace.name: np.array(trace.y, dtype=float) for trace in section.plots[0].figure.data}
    forecast, k = drawn[f"Forecast for {3 * rows}"], said(r"Eigenvalue (\d+) would", section.sentence) or 0
    assert np.isfinite(forecast).sum() == k
    assert not k or f"to about {number(forecast[k - 1])} (" in section.sentence


@pytest.mark.parametrize(("dimension", "rank"), [(2, 5), (3, 9)])
def test_a_quadratic_on_the_sphere_has_the_harmonics_of_three_degrees_and_is_drawn_on_it(dimension, rank):
    study = simulate(PolynomialKernel(2), SphereDensity(dimension), m=60, n_components=12)
    for name in ("train_residual", "expected_residual", "held_out_residual"):
        assert (study.table[name] == 0).idxmax() == rank == study.spectrum.rank
    figure = capture.function_figure(study, rank)
    np.testing.assert_allclose([trace.y for trace in figure.data[:2]], study.radius_squared)
    assert "great circle" in figure.layout.xaxis.title.text


@pytest.mark.parametrize("name", ["sine", "noise", "wine", "rings"])
def test_the_projection_that_is_drawn_agrees_with_the_headline(name):
    experiment = equal_sets(example_table(name)).experiment(Choices())
    p = experiment.projections["random", "held_out"].normal[
        normality.typical_projection(experiment, "random") - 1
    ]
    assert (p <= 0.05) == normality.normality_heading(experiment).startswith(("No:", "No,"))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({}, "the cause is rare regions"),
        ({"kernel": "matern32"}, "the cause is rare regions"),
        ({"dimension": 10, "b": 1, "m": 200}, "the cause is spreading"),
        ({"density": "digits", "kernel": "laplacian", "m": 200}, "the cause is spreading"),
        ({"density": "iris", "m": 3000, "components": 4}, "no μₖ is off"),
    ],
)
def test_the_cause_that_is_named_is_the_one_that_is_drawn(values, cause):
    shown = spectrum.causes(Store(lambda _, compute: compute(silent)), Simulation.from_values(values))
    assert cause in shown.sentence
    ratio, predicted = (np.array(trace.y, dtype=float) for trace in shown.plots[1].figure.data)
    if k := said(r"At k = (\d+)", shown.sentence):
        assert f"is {number(ratio[k - 1])} times λₖ" in shown.sentence
        assert shown.sentence.endswith(f"predicts {number(predicted[k - 1])}.")
        assert (0.7 < ratio[k - 1] / predicted[k - 1] < 1.4) == ("spreading" in cause)
    else:
        assert (np.abs(np.log(ratio)) < np.log(1.25)).all()


def test_an_estimate_is_never_drawn_without_its_band():
    study = simulate(LaplacianKernel(1), UniformDensity(0, 1, 2), m=50, n_components=8)
    for section, name in (
        (spectrum.section(study), "process_eigenvalue"),
        (residuals.section(study), "process_tail"),
        (residuals.section(study), "expected_residual"),
    ):
        band = next(trace for trace in section.plots[0].figure.data if trace.meta == f"{name}_error")
        ends = [y for x, y in zip(band.x, band.y, strict=True) if x == 1]
        value, error = study.table[name][1], study.errors[name][1]
        assert (min(ends), max(ends)) == pytest.approx((value - error, value + error))
