"""The process on a sphere."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from kpca_core import (
    ArcCosineKernel,
    GaussianKernel,
    LaplacianKernel,
    NeuralTangentKernel,
    PolynomialKernel,
    SphereDensity,
    process_scores,
    process_spectrum,
    simulate,
)
from kpca_core.process.radial import multiplicity


def test_the_neural_tangent_kernels_first_eigenvalues():
    process = process_spectrum(NeuralTangentKernel(), SphereDensity(3), n_components=18)
    values = np.repeat([1 / 4, 1 / 6, 5 / 128, 1 / 384], [1, 3, 5, 9])
    assert_allclose(process.eigenvalue.value, values, rtol=1e-12)
    assert_allclose(process.tail.value, 1 - np.cumsum(values), rtol=1e-11)
    centred = process_spectrum(NeuralTangentKernel(), SphereDensity(3), n_components=17, centered=True)
    assert_allclose([centred.eigenvalue.value, centred.tail.value], [values[1:], process.tail.value[1:]])


@pytest.mark.parametrize(("dimension", "b"), [(2, 0.1), (2, 100), (3, 3), (10, 1), (100, 0.5)])
def test_the_gaussian_kernel_gives_bessel_functions_within_its_errors(dimension, b):
    index, degrees = dimension / 2 - 1, np.arange(150)
    exact = special.gamma(index + 1) * b**-index * special.ive(degrees + index, 2 * b)
    exact = np.repeat(exact, [min(multiplicity(int(n), dimension), 200) for n in degrees])[:200]
    found = process_spectrum(GaussianKernel(b), SphereDensity(dimension), n_components=200).eigenvalue
    assert (np.abs(found.value - exact) <= found.error + 1e-13 * exact).all()
    assert np.isfinite(found.shown[exact > 1e-8]).all()


def test_a_polynomial_kernel_has_exact_zeros():
    process = process_spectrum(PolynomialKernel(2), SphereDensity(3), n_components=12)
    assert_allclose(process.eigenvalue.shown, np.repeat([4 / 3, 2 / 3, 2 / 15, 0], [1, 3, 5, 3]), rtol=1e-12)
    assert process.tail.shown[8:].tolist() == [0] * 4


def test_the_arc_cosine_kernel_is_a_wide_relu_layer():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(4, 3)), np.zeros(3)])
    units = np.maximum(points @ rng.normal(size=(3, 400_000)), 0)
    assert_allclose(ArcCosineKernel()(points), 2 * units @ units.T / 400_000, atol=0.02)


def test_the_process_scores_rebuild_a_kernel_of_finite_rank():
    points = SphereDensity(4).draw(20, np.random.default_rng(0))
    scores = process_scores(PolynomialKernel(3), SphereDensity(4), points, n_components=35)
    assert_allclose(scores @ scores.T, PolynomialKernel(3)(points), atol=1e-9)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(
    "kernel", [NeuralTangentKernel(), LaplacianKernel(1), GaussianKernel(0.003), PolynomialKernel(3)]
)
def test_the_expected_residual_is_that_of_a_fine_rule(kernel, centered):
    study = simulate(kernel, SphereDensity(2), m=40, n_components=3, centered=centered)
    angles = np.linspace(0, 2 * np.pi, 20_000, endpoint=False)
    truth = study.spectrum.mean_residual(np.column_stack([np.cos(angles), np.sin(angles)])).value
    assert_allclose(study.table["expected_residual"], truth, rtol=1e-4)
