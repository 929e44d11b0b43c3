import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, NormalDensity, gram_spectrum, plain_eigenvalues, simulate
from kpca_core.solvers import deep
from kpca_core.solvers.compression import compress, kernel_bins
from kpca_core.solvers.graded import factorise
from kpca_core.solvers.problem import sample_problem

RNG = np.random.default_rng(0)
SAMPLES = {
    "normal": RNG.normal(size=20_000) / 2,
    "uniform": RNG.uniform(-1, 1, 20_000),
    "tight clusters": RNG.normal(size=20_000) / 300 + RNG.integers(0, 2, 20_000),
    "offset": 1e9 + RNG.normal(size=20_000) / 2,
}


def test_a_gauss_rule_keeps_the_moments():
    problem = sample_problem(GaussianKernel(0.1), RNG.uniform(-1, 1, (5000, 1)), n_components=5)
    smaller, _ = compress(problem, kernel_bins(problem.points[:, 0], 0.1))
    assert len(smaller.points) == 16
    powers = np.arange(32)
    assert_allclose(
        smaller.weights @ smaller.points**powers, problem.weights @ problem.points**powers, atol=1e-14
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_the_deep_tail_survives_compression(name):
    problem = sample_problem(GaussianKernel(3), SAMPLES[name][:, None], n_components=60)
    basis = deep._fitted_basis(problem)
    whole = factorise(
        basis, basis.coordinate(problem.points[:, 0]), problem.weights, 60, centered=False, steps=80
    )
    spectrum = gram_spectrum(GaussianKernel(3), SAMPLES[name])
    assert spectrum.solver == "deep"
    known = ~np.isnan(spectrum.eigenvalue.shown)
    assert known[:25].all()
    assert np.all(np.abs(spectrum.eigenvalues - whole.eigenvalues[:60]) <= 2 * spectrum.error)


@pytest.mark.slow
def test_the_band_of_a_compressed_sample_has_the_whole_matrix_s_spectrum():
    kernel, sample = GaussianKernel(100), RNG.normal(size=2500)
    spectrum = gram_spectrum(kernel, sample, n_components=40)
    assert spectrum.solver == "banded"
    assert_allclose(spectrum.eigenvalues, np.linalg.eigvalsh(kernel(sample))[:-41:-1] / 2500, rtol=1e-11)
    assert_allclose(plain_eigenvalues(kernel, sample, n_components=40)[0], spectrum.eigenvalues, rtol=1e-11)


@pytest.mark.parametrize(("b", "variance"), [(3, 0.25), (0.03, 0.03), (100, 10), (10, 2)])
def test_a_million_points_come_close_to_the_process(b, variance):
    table = simulate(GaussianKernel(b), NormalDensity(variance), m=10**6).table
    assert table.drop(columns="held_out_residual").notna().all(axis=None)
    assert_allclose(table["gram_eigenvalue"].loc[:4], table["process_eigenvalue"].loc[:4], rtol=0.05)
    assert (table["expected_residual"] >= table["process_tail"]).all()
    assert table["theorem6"].loc[60] < table["train_residual"].loc[60] + 0.031


def test_new_points_are_handled_in_blocks():
    spectrum = gram_spectrum(GaussianKernel(1), RNG.normal(size=(600, 2)), n_components=5)
    points = RNG.normal(size=(30_000, 2))
    tracemalloc.start()
    spectrum.mean_residual(points)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * 600 * 30_000 / 4
