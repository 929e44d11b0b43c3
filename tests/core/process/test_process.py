import itertools

import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose

from kpca_core import (
    BrownianKernel,
    FunctionKernel,
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    Matern32Kernel,
    Matern52Kernel,
    MixtureDensity,
    NormalDensity,
    PeriodicKernel,
    PolynomialKernel,
    StudentDensity,
    UniformDensity,
    WindowKernel,
    process_scores,
    process_spectrum,
    simulate,
)
from kpca_core.process.line import Line


@pytest.mark.parametrize("b", [0.01, 0.75, 30, 300])
def test_the_centred_gaussian_spectrum_against_quadrature(b):
    x = np.linspace(-9, 9, 1401)
    roots = np.sqrt(NormalDensity(1).pdf(x) * (x[1] - x[0]))
    centring = np.eye(len(x)) - np.outer(roots, roots)
    values = np.linalg.eigvalsh(centring @ (GaussianKernel(b)(x) * np.outer(roots, roots)) @ centring)[::-1]
    process = process_spectrum(GaussianKernel(b), NormalDensity(1), n_components=20, centered=True)
    assert_allclose(process.eigenvalue.value, values[:20], rtol=1e-10, atol=1e-15)
    assert_allclose(process.tail.value, values.sum() - np.cumsum(values[:20]), rtol=1e-10, atol=1e-14)


def test_a_centred_study_keeps_the_process_tail_below_the_expected_residual():
    study = simulate(
        GaussianKernel(3), NormalDensity(0.25), centered=True, n_held_out=200_000, n_components=30
    )
    table = study.table
    assert (table["process_tail"] < table["expected_residual"]).all()
    assert_allclose(table["held_out_residual"].loc[:4], table["expected_residual"].loc[:4], rtol=0.03)
    assert "theorem6" not in table
    with pytest.raises(ValueError, match="centered"):
        study.theorem6_terms()


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(
    ("kernel", "density", "rtol"),
    [
        (GaussianKernel(3), NormalDensity(0.25), 1e-9),
        (GaussianKernel(0.01), NormalDensity(1), 1e-9),
        (BrownianKernel(), UniformDensity(0, 2), 1e-5),
        (LaplacianKernel(3), UniformDensity(-1, 2), 1e-5),
        (LaplacianKernel(0.01), UniformDensity(), 1e-5),
        (PeriodicKernel(20), UniformDensity(0, 2 * np.pi), 1e-8),
        (LinearKernel(), UniformDensity(1, 3), 1e-12),
        (LinearKernel(), MixtureDensity(2), 1e-10),
    ],
)
def test_quadrature_and_the_closed_forms_check_each_other(kernel, density, rtol, centered):
    formula = process_spectrum(kernel, density, n_components=25, centered=centered)
    assert formula.method == "closed form" or (centered and isinstance(kernel, LaplacianKernel))
    rule, _ = Line(kernel, density).by_quadrature(25, centered)
    for one, other in ((formula.eigenvalue, rule.eigenvalue), (formula.tail, rule.tail)):
        assert_allclose(other.shown, one.shown, rtol=rtol)
        assert np.all(np.abs(one.value - other.value) <= one.error + other.error + 1e-13 * one.value)


def test_the_laplacian_under_a_normal_density_against_its_differential_equation():
    """exp(−c|x − y|) is the Green's function of (c² − d²/dx²)/2c, so 1/λ are that operator's eigenvalues."""
    from scipy.linalg import eigh_tridiagonal

    c, x = 2.0, np.linspace(-7, 7, 40_001)
    step = x[1] - x[0]
    mass, decay = NormalDensity(1).pdf(x) * step, np.exp(-c * step)
    diagonal = np.full(len(x), 1 + decay**2)
    diagonal[[0, -1]] = 1
    inverse = eigh_tridiagonal(
        diagonal / mass, -decay / np.sqrt(mass[1:] * mass[:-1]), True, "i", (0, 19), tol=1e-14
    )
    process = process_spectrum(LaplacianKernel(c), NormalDensity(1), n_components=20).eigenvalue
    assert_allclose(process.shown, (1 - decay**2) / inverse, rtol=1e-5)


@pytest.mark.parametrize(
    ("density", "fourth"),
    [(NormalDensity(2), 12), (StudentDensity(2, df=5), 36), (UniformDensity(-(6**0.5), 6**0.5), 7.2)],
)
def test_the_quadratic_kernel_from_moments(density, fourth):
    moments = [[1, 0, 2], [0, 4, 0], [2, 0, fourth]]  # of the features 1, √2·x and x²
    process = process_spectrum(PolynomialKernel(2), density, n_components=5)
    assert_allclose(process.eigenvalue.shown, [*np.linalg.eigvalsh(moments)[::-1], 0, 0], rtol=1e-8)
    assert not process.tail.shown[2:].any()


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("kernel", [GaussianKernel(0.3), WindowKernel([[2, 0.5], [0.5, 4]])])
def test_two_dimensions_against_a_product_rule(kernel, centered):
    nodes, weights = np.polynomial.hermite_e.hermegauss(28)
    points, roots = (
        np.array(list(itertools.product(nodes, nodes))),
        np.sqrt(np.outer(weights, weights).ravel()),
    )
    roots /= np.linalg.norm(roots)
    centring = np.eye(len(roots)) - centered * np.outer(roots, roots)
    values = np.linalg.eigvalsh(centring @ (kernel(points) * np.outer(roots, roots)) @ centring)[::-1]
    process = process_spectrum(kernel, NormalDensity(1, 2), n_components=14, centered=centered)
    assert_allclose(process.eigenvalue.shown, values[:14], rtol=1e-6)
    assert_allclose(process.tail.shown, values.sum() - np.cumsum(values[:14]), rtol=1e-6)


PAIRS = [
    (GaussianKernel(3), MixtureDensity(0.5)),
    (GaussianKernel(3), StudentDensity(0.5)),
    (GaussianKernel(0.5), NormalDensity(0.5, 3)),
    (GaussianKernel(1e-3), NormalDensity(0.5, 2)),
    (WindowKernel([[1, 0.3], [0.3, 0.5]]), NormalDensity(0.5, 2)),
    (Matern32Kernel(0.5), UniformDensity(-1, 1)),
    (Matern52Kernel(0.5), StudentDensity(1)),
    (BrownianKernel(), UniformDensity(1, 2)),
    (PeriodicKernel(2), NormalDensity(2)),
    (PolynomialKernel(4), UniformDensity(-1, 1)),
    (LinearKernel(), NormalDensity(2, 5)),
    (FunctionKernel(lambda x, y: 1 / (1 + (x - y.T) ** 2), bound=1), NormalDensity(1)),
    (GaussianKernel(1), NormalDensity([1, 0.25, 0.1])),
    (WindowKernel([[1, 0.3], [0.3, 0.5]]), NormalDensity([1, 0.2])),
    (LinearKernel(), UniformDensity(1, 2, 4)),
    (GaussianKernel(1), scipy.stats.gamma(2)),
]


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(("kernel", "density"), PAIRS, ids=lambda value: type(value).__name__)
def test_the_expected_residual_is_the_limit_of_the_held_out_one(kernel, density, centered):
    study = simulate(kernel, density, m=60, n_held_out=50_000, n_components=3, centered=centered)
    assert not study.process.samples_residual
    last = np.concatenate([rest for *_, rest in study.spectrum.project(study.held_out)])
    table = study.table
    assert abs(last.mean() - table["expected_residual"].loc[3]) < 4 * last.std() / np.sqrt(len(last))
    # They are equal for the linear kernel, where every subspace is as good as any other.
    assert (table["process_tail"] <= table["expected_residual"] + study.errors["expected_residual"]).all()


@pytest.mark.parametrize(
    ("kernel", "density"), PAIRS[:1] + PAIRS[2:3] + PAIRS[4:6] + PAIRS[9:11] + PAIRS[12:15]
)
def test_process_scores_are_uncorrelated_with_the_eigenvalues_as_variances(kernel, density):
    scores = process_scores(kernel, density, density.draw(50_000, np.random.default_rng(0)), n_components=3)
    roots = np.sqrt(process_spectrum(kernel, density, n_components=3).eigenvalue.value)
    assert_allclose(scores.T @ scores / len(scores) / np.outer(roots, roots), np.eye(3), atol=0.03)


@pytest.mark.parametrize(
    ("kernel", "density", "reason"),
    [
        (BrownianKernel(), NormalDensity(1), "negative"),
        (PolynomialKernel(2), StudentDensity(1), "moments of order 4"),
        (BrownianKernel(), UniformDensity(0, 1, 2), "only on a line"),
        (WindowKernel(np.eye(2)), NormalDensity(1), "window has dimension 2"),
    ],
)
def test_a_senseless_pair_is_a_clear_error(kernel, density, reason):
    with pytest.raises(ValueError, match=reason):
        simulate(kernel, density)


def test_an_infinite_radius_leaves_the_theorems_out_and_says_so():
    study = simulate(LinearKernel(), NormalDensity(1, 3), m=50, n_components=5)
    assert "theorem6" not in study.table
    assert "unbounded" in {note.kind for note in study.notes}
    assert not study.table.loc[4:].to_numpy().any()
    assert simulate(LinearKernel(), UniformDensity(0, 3), m=50).radius_squared == 9
