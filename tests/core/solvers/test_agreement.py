"""The solvers agree within their stated errors, and those errors cover the truth."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, analyze, gram_spectrum
from support.accuracy import assert_honest, textbook

SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "uniform": lambda rng, size: rng.uniform(size=size),
    "heavy": lambda rng, size: rng.standard_t(2, size=size),
    "grid": lambda rng, size: rng.integers(0, 200 if size[1] == 1 else 7, size=size) / 20,
    "clusters": lambda rng, size: rng.normal(size=size) + 30 * rng.integers(0, 3, size=(size[0], 1)),
}


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.sampled_from(sorted(SHAPES)),
    st.sampled_from([1, 1, 2, 5]),
    st.floats(-4, 2),
    st.booleans(),
    st.sampled_from([None, 1e-2, 1e-8]),
    st.integers(0, 2**32),
)
def test_every_solver_agrees_with_the_dense_one(shape, dimension, log_b, centered, tolerance, seed):
    points = SHAPES[shape](np.random.default_rng(seed), (330, dimension))
    options = {"n_components": 12, "centered": centered, "seed": seed, "tolerance": tolerance}
    kernel, sample, held_out = GaussianKernel(10**log_b), points[:260], points[260:]
    reference = analyze(kernel, sample, held_out, solver="dense", **options)
    for solver in ("auto", "iterative", "low_rank", *(["banded"] if dimension == 1 else [])):
        study = analyze(kernel, sample, held_out, solver=solver, **options)
        gap = np.abs(study.spectrum.eigenvalues - reference.spectrum.eigenvalues)
        assert np.all(gap <= study.spectrum.error + reference.spectrum.error), solver
        wrong = (study.table - reference.table).abs() > study.errors + reference.errors
        wrong.loc[[*reference.spectrum.ties, 12], "held_out_residual"] = False  # the 13th may tie unseen
        assert not wrong.any(axis=None), solver


@pytest.fixture(scope="module")
def cloud():
    rng = np.random.default_rng(0)
    sample, held_out = rng.normal(size=(2100, 3)), rng.normal(size=(300, 3))
    kernel = GaussianKernel.from_median(sample)
    return kernel, sample, held_out, textbook(kernel, sample, held_out, 20, centered=True)


@pytest.mark.slow
def test_a_large_sample_goes_low_rank_and_reaches_the_default_accuracy(cloud):
    kernel, sample, held_out, exact = cloud
    study = analyze(kernel, sample, held_out, n_components=20, centered=True)
    assert study.solver == "low_rank"
    assert study.table.notna().all(axis=None)
    assert_honest(study, exact)
    assert_allclose(study.table["gram_eigenvalue"], exact["gram_eigenvalue"], rtol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("tolerance", [1e-2, 1e-5, 1e-8])
def test_a_tolerance_is_certified(cloud, tolerance):
    kernel, sample, _, exact = cloud
    spectrum = gram_spectrum(
        kernel, sample, n_components=20, centered=True, solver="low_rank", tolerance=tolerance
    )
    assert np.all(np.abs(spectrum.eigenvalues - exact["gram_eigenvalue"]) <= spectrum.error)
    assert np.all(spectrum.error <= tolerance * spectrum.eigenvalues)


@pytest.mark.slow
@pytest.mark.parametrize("rank", [1, 8, 30, 60])
def test_short_of_memory_it_returns_what_it_has(cloud, rank):
    kernel, sample, held_out, exact = cloud
    study = analyze(
        kernel, sample, held_out, n_components=20, centered=True, tolerance=1e-6, memory=8 * 2100 * rank
    )
    assert np.all(np.abs(study.spectrum.eigenvalues - exact["gram_eigenvalue"]) <= study.spectrum.error)
    assert_honest(study, exact)
    assert study.table["gram_eigenvalue"].isna().loc[20] or rank > 30
    assert "short_of_tolerance" in {note.kind for note in study.notes}


def test_a_matrix_of_high_rank_goes_to_the_iterative_solver():
    sample = np.random.default_rng(0).normal(size=(2100, 30))
    spectrum = gram_spectrum(GaussianKernel(0.03), sample, n_components=5)
    assert spectrum.solver == "iterative"
    assert np.all(spectrum.error < 1e-10 * spectrum.eigenvalues)


@pytest.mark.parametrize("solver", ["iterative", "banded"])
def test_every_copy_of_a_repeated_eigenvalue_is_found(solver):
    cluster = np.arange(20) / 8
    sample = (cluster + 64 * np.arange(12)[:, None]).ravel()
    expected = np.repeat(np.linalg.eigvalsh(GaussianKernel(1)(cluster))[::-1], 12) / 240
    assert_allclose(
        gram_spectrum(GaussianKernel(1), sample, n_components=30, solver=solver).eigenvalues, expected[:30]
    )


@pytest.mark.slow
def test_progress_is_reported_and_can_abandon_the_work(cloud):
    kernel, sample, held_out, _ = cloud
    reports = []
    analyze(kernel, sample, held_out, n_components=20, progress=lambda *report: reports.append(report))
    assert len(reports) > 3
    assert all(0 <= share <= 1 for _, share in reports)
    assert reports[-1] == ("Projecting points", 1)

    def abandon(stage, share):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        gram_spectrum(kernel, sample, progress=abandon)
