from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq

from kpca_core import (
    BrownianKernel,
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    NormalDensity,
    UniformDensity,
    analyze,
    simulate,
)
from kpca_core.capture import capture_chain, captured_norm, projection_norm
from kpca_core.common import ArgumentError

KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)


def proposition5_matrix(gram, k):
    values, vectors = np.linalg.eigh(gram)
    return (vectors[:, -k:] / values[-k:]) @ vectors[:, -k:].T


def test_the_chain_matches_the_sines_of_brownian_motion():
    study = simulate(BrownianKernel(), UniformDensity(0, 1), m=60, n_components=6)
    x, omega = study.sample, (np.arange(6) + 0.5) * np.pi
    gram, z = np.minimum(x, x.T), (np.arange(4000) + 0.5) / 4000
    across = np.minimum(x, z)
    chain = capture_chain(study)
    reference = {
        "train_captured": np.cumsum(np.linalg.eigvalsh(gram)[::-1][:6]) / 60,
        "train_on_process": np.cumsum(np.mean(2 * np.sin(omega * x) ** 2, axis=0) / omega**2),
        "process_captured": np.cumsum(omega**-2),
        "expected_captured": [
            np.sum(across * (proposition5_matrix(gram, k) @ across)) / 4000 for k in range(1, 7)
        ],
    }
    for column, values in reference.items():
        np.testing.assert_allclose(chain[column], values, rtol=1e-5, err_msg=column)
    steps = -np.diff(list(reference.values()), axis=0).T
    np.testing.assert_allclose(chain[["overfit", "chance", "misalignment"]], steps, atol=2e-6)


@pytest.mark.parametrize(("c", "h", "least_shown"), [(14.0, 5.5, 0), (2.0, 1.0, 15)])
def test_a_kink_shows_no_step_that_its_turned_axes_have_spoilt(c, h, least_shown):
    order = np.arange(12)
    omega = np.array(
        [brentq(lambda w, i=i: w * h - i * np.pi / 2 - np.arctan(c / w), 1e-9, 99) for i in order]
    )
    eigenvalues = c / (h * (omega**2 + c**2))
    mean_square = 0.5 + (-1.0) ** order * np.sin(2 * omega * h) / (4 * omega * h)
    shown = 0
    for seed in (1, 2):
        study = simulate(
            LaplacianKernel(c), UniformDensity(-h, h), m=15, n_held_out=1, n_components=12, seed=seed
        )
        mass = np.mean(np.cos(omega * study.sample - order * np.pi / 2) ** 2, axis=0) / mean_square
        chance = capture_chain(study)["chance"]
        assert not (abs(chance - np.cumsum(eigenvalues * (mass - 1))) > abs(chance) / 4).any()
        shown += chance.count()
    assert shown >= least_shown


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("density", [DENSITY, NormalDensity(0.25, 2)])
def test_both_inequalities_hold_for_every_sample(density, seed):
    chain = capture_chain(simulate(KERNEL, density, m=40, n_components=8, seed=seed))
    assert (chain[["overfit", "misalignment"]] > 0).all(axis=None)
    assert (chain["theorem7"] < chain["expected_captured"]).all()


def test_a_step_under_rounding_is_unknown_while_its_ends_are_known():
    row = capture_chain(simulate(KERNEL, DENSITY)).loc[60]
    assert np.isnan(row["overfit"])
    assert row["train_on_process"] == pytest.approx(1)


@pytest.mark.parametrize("solver", ["dense", "deep"])
def test_proposition5_matches_its_matrix(solver):
    study = simulate(KERNEL, DENSITY, m=80, solver=solver)
    gram, z = KERNEL(study.sample), np.linspace(-2, 2, 9)
    a, across = proposition5_matrix(gram, 5), KERNEL(study.sample, z)
    np.testing.assert_allclose(
        captured_norm(study, z, k=5), np.sum(across * (a @ across), axis=0), atol=1e-12
    )
    table = projection_norm(study)
    assert table["norm"][5] == pytest.approx(np.sqrt(np.trace(a @ gram @ a @ gram)), rel=1e-12)
    known = table.dropna()
    assert 10 < len(known) < 60
    assert (abs(known["norm"] - np.sqrt(known.index)) <= known["error"]).all()


def test_the_norm_is_computed_so_that_wrong_axes_show():
    study = simulate(KERNEL, DENSITY, m=80, n_components=4, solver="dense")
    axes = replace(study.spectrum.axes, coefficients=2 * study.spectrum.axes.coefficients)
    wrong = replace(study, spectrum=replace(study.spectrum, axes=axes))
    assert projection_norm(wrong)["norm"][4] == pytest.approx(8)


def test_axes_that_are_hidden_or_absent():
    assert np.isnan(captured_norm(simulate(KERNEL, DENSITY, m=80, solver="dense"), [0.0], k=50)).all()
    flat = simulate(LinearKernel(), NormalDensity(1, 2), m=20, n_components=3)
    assert captured_norm(flat, [[3, 4]], k=3) == pytest.approx([25])
    np.testing.assert_allclose(projection_norm(flat)["norm"], [1, 2**0.5, np.nan])


def test_the_chain_names_what_it_lacks():
    with pytest.raises(ArgumentError, match="density"):
        capture_chain(analyze(KERNEL, [0, 1], [0.5]))
    with pytest.raises(ArgumentError, match="centered"):
        capture_chain(simulate(KERNEL, DENSITY, m=10, centered=True))
