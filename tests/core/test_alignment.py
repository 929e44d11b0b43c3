import numpy as np
import pytest
from scipy import integrate, linalg, special

from kpca_core import (
    BrownianKernel,
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    NormalDensity,
    PeriodicKernel,
    PolynomialKernel,
    UniformDensity,
    analyze,
    process_scores,
    process_spectrum,
    simulate,
)
from kpca_core.alignment import align, process_axis_error
from kpca_core.common import ArgumentError
from kpca_core.process import process_of

KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)


def hermite(k, x):
    """The paper's example: a = 1 and c = √7."""
    c, n = np.sqrt(7), k - 1
    norm = c**0.25 / np.sqrt(2.0**n * special.factorial(n))
    return norm * np.exp(-(c - 1) * x**2) * special.eval_hermite(n, np.sqrt(2 * c) * x)


@pytest.mark.parametrize("solver", ["deep", "dense", "low_rank"])
def test_angles_match_explicit_features_within_their_errors_or_are_unknown(solver):
    study = simulate(KERNEL, DENSITY, n_components=30, solver=solver)
    table = align(study).table
    axes = linalg.svd(process_scores(KERNEL, DENSITY, study.sample, n_components=90))[2].T
    known = table.dropna(subset="angle")
    assert list(known.index[:10]) == list(range(1, 11))
    assert np.isnan(table.angle[30])
    for k, row in known.iterrows():
        exact = np.degrees(linalg.subspace_angles(np.eye(90, k), axes[:, :k])[0])
        assert abs(row.angle - exact) <= row.angle_error


def test_eigenfunctions_are_hermite_functions_and_gram_eigenvectors():
    study = simulate(KERNEL, DENSITY)
    alignment, x = align(study), study.sample[:, 0]
    process, sample = alignment.process_eigenfunctions(x), alignment.sample_eigenfunctions(x)
    vectors = linalg.eigh(KERNEL(x))[1][:, ::-1]
    for k in (1, 4, 15):
        np.testing.assert_allclose(np.abs(process[:, k - 1]), np.abs(hermite(k, x)), atol=1e-9)
        np.testing.assert_allclose(np.abs(sample[:, k - 1]), np.abs(vectors[:, k - 1]) * 500**0.5, atol=1e-5)
        assert process[:, k - 1] @ sample[:, k - 1] > 0
        inside = integrate.quad(lambda t, k=k: hermite(k, t) ** 2 * DENSITY.pdf(t), x.min(), x.max())[0]
        assert alignment.table.beyond_sample[k] == pytest.approx(1 - inside, abs=1e-4)
        assert alignment.table.sample_mass[k] == pytest.approx(np.mean(hermite(k, x) ** 2))
    assert np.isnan(sample[:, -1]).all()


def test_brownian_angles_match_the_sine_basis():
    study = simulate(BrownianKernel(), UniformDensity(0, 1), m=200, n_components=8)
    x, omega = study.sample[:, 0], (np.arange(8) + 0.5) * np.pi
    values, vectors = linalg.eigh(np.minimum.outer(x, x))
    overlaps = (np.sqrt(2) * np.sin(np.outer(omega, x)) / omega[:, None]) @ (vectors / values**0.5)[:, ::-1]
    exact = [np.degrees(np.arccos(linalg.svdvals(overlaps[:k, :k])[-1])) for k in range(1, 8)]
    np.testing.assert_allclose(align(study).table.angle[:7], exact, rtol=0.01)


@pytest.mark.slow
def test_the_error_of_a_narrow_kernels_axes_covers_their_angle_to_the_exact_cosine():
    kernel, density = LaplacianKernel(100), UniformDensity(-1, 1)
    value = process_spectrum(kernel, density, n_components=1).eigenvalue.value[0]
    x = np.linspace(-1, 1, 10_001)
    wave = np.cos(np.sqrt(100 / value - 100**2) * x)
    score = process_scores(kernel, density, x, n_components=2)[:, 0]
    cosine = abs(np.trapezoid(wave * score, x) / 2) / np.sqrt(value * np.trapezoid(wave**2, x) / 2)
    assert process_axis_error(process_of(kernel, density), 2)[0] > np.arccos(cosine) > 0.1


def test_a_tie_has_no_angle_and_its_eigenfunction_is_the_nearest_wave():
    study = simulate(PeriodicKernel(2), UniformDensity(0, 2 * np.pi), m=2000, n_components=6)
    alignment, x = align(study), np.linspace(0, 2 * np.pi, 64, endpoint=False)
    assert list(alignment.table.angle.dropna().index) == [1, 3, 5]
    wave = alignment.process_eigenfunctions(x)[:, 1]
    assert abs(np.fft.rfft(wave)[1]) / 32 == pytest.approx(np.sqrt(2))
    assert np.abs(wave - alignment.sample_eigenfunctions(x)[:, 1]).max() < 0.4


@pytest.mark.parametrize(
    ("kernel", "density"), [(LinearKernel(), NormalDensity(1, 3)), (PolynomialKernel(2), DENSITY)]
)
def test_a_whole_feature_space_has_angle_zero_and_nothing_after(kernel, density):
    table = align(simulate(kernel, density, m=50, n_components=5)).table
    assert table.angle[3] == 0
    assert table.loc[4:].isna().all(axis=None)


def test_a_study_without_process_axes_is_refused():
    for study in (simulate(KERNEL, DENSITY, m=20, centered=True), analyze(KERNEL, [0, 1], [2]), None):
        with pytest.raises(ArgumentError) as refused:
            align(study)
        assert refused.value.argument == "study"
