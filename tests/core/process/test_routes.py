"""Each route to a process, against another. Every stated error must hold."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_wine

from kpca_core import (
    BrownianKernel,
    CosineKernel,
    Density,
    EmpiricalDensity,
    FunctionKernel,
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    Matern32Kernel,
    MixtureDensity,
    NeuralTangentKernel,
    NormalDensity,
    PeriodicKernel,
    PolynomialKernel,
    SphereDensity,
    StudentDensity,
    UniformDensity,
    gram_spectrum,
    process_scores,
    process_spectrum,
    simulate,
    typical_spectrum,
)
from kpca_core.densities import draw_sample
from kpca_core.process import process_of, table
from kpca_core.process.product import Product
from kpca_core.process.radial import Radial

WINE = scipy.stats.zscore(load_wine().data)


def assert_within_errors(found, truth, known=1):
    for one, other in ((found.eigenvalue, truth.eigenvalue), (found.tail, truth.tail)):
        shown = ~np.isnan(one.shown)
        assert shown[:known].all()
        assert (np.abs(one.value - other.value) <= one.error + other.error)[shown].all()


class Drawn(Density):
    """A user's density, which only draws."""

    def __init__(self, source):
        self.source = source

    def draw(self, m, rng):
        return self.source.draw(m, rng).squeeze()


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(("dimension", "b"), [(2, 0.5), (5, 3), (10, 0.05), (100, 0.01)])
def test_the_radial_route_meets_the_gaussian_closed_form(dimension, b, centered):
    own = FunctionKernel(lambda x, y: np.exp(-b * cdist(x, y, "sqeuclidean")), bound=1, isotropic=True)
    density = NormalDensity(1, dimension)
    found = process_spectrum(own, density, centered=centered)
    truth = process_spectrum(GaussianKernel(b), density, centered=centered)
    assert (found.method, truth.method) == ("harmonics", "closed form")
    assert_allclose(found.eigenvalues, truth.eigenvalues, rtol=1e-9)
    assert_within_errors(found, truth, 60)


@pytest.mark.parametrize(
    ("dimension", "values"),
    [
        (5, [0.295502, 0.037201, 0.007064, 0.001854, 0.001080]),
        (10, [0.269713, 0.018066, 0.018066, 0.001933, 0.001933]),
    ],
)
def test_reference_values_of_the_laplacian_kernel(dimension, values):
    found = process_spectrum(LaplacianKernel(dimension**-0.5), NormalDensity(1, dimension))
    assert_allclose(found.eigenvalues[[0, 1, 9, 29, 59]], values, atol=6e-7)


@pytest.mark.parametrize("kernel", [LaplacianKernel(1), Matern32Kernel(0.7)])
def test_a_kink_in_the_plane_against_two_cartesian_grids(kernel):
    def on_grid(count):
        x = np.linspace(-5.5, 5.5, count)
        points = np.array(list(itertools.product(x, x)))
        roots = np.exp(-np.square(points).sum(axis=1) / 4)
        weighted = kernel(points) * np.outer(roots, roots) / (roots @ roots)
        return scipy.sparse.linalg.eigsh(weighted, 12, v0=np.cos(np.arange(count**2)))[0][::-1][:8]

    rough, fine = on_grid(31), on_grid(61)
    truth = fine + (fine - rough) / (2 ** (kernel.kink_order + 1) - 1)
    found = process_spectrum(kernel, NormalDensity(1, 2), n_components=8)
    assert_allclose(found.eigenvalues, truth, rtol=1e-3)
    assert (np.abs(found.eigenvalues - truth) <= found.error + np.abs(fine - rough) / 20).all()


@pytest.mark.parametrize("density", [NormalDensity(2, 3), StudentDensity(2, 5, 3)])
def test_a_network_s_kernel_is_the_sphere_s_times_the_mean_squared_length(density):
    on_sphere = process_spectrum(NeuralTangentKernel(), SphereDensity(3), n_components=18).eigenvalues
    found = process_spectrum(NeuralTangentKernel(), density, n_components=18)
    assert_allclose(found.eigenvalues, 6 * on_sphere, rtol=1e-8)


def test_kernels_of_finite_rank_are_rebuilt_from_their_radial_scores():
    density = NormalDensity(0.5, 3)
    points = density.draw(20, np.random.default_rng(0))
    for kernel, rank in ((PolynomialKernel(3), 20), (CosineKernel(), 3)):
        scores = process_scores(kernel, density, points, n_components=25)
        assert_allclose(scores @ scores.T, kernel(points), atol=1e-8)
        assert np.count_nonzero(process_spectrum(kernel, density).eigenvalue.shown) == rank


def test_a_false_claim_to_be_isotropic_is_refused():
    own = FunctionKernel(lambda x, y: np.exp(-cdist(x, y, "cityblock")), isotropic=True)
    with pytest.raises(ValueError, match="said to be isotropic"):
        process_spectrum(own, NormalDensity(1, 3))


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize(
    ("kernel", "density"),
    [
        (GaussianKernel(2), UniformDensity(-1, 2, 2)),
        (PeriodicKernel(1), MixtureDensity(0.25, dimension=2)),
        (GaussianKernel(0.4), NormalDensity([1, 0.25])),
    ],
)
def test_independent_coordinates_against_a_product_rule(kernel, density, centered):
    (x, u), (y, v) = (factor.rule(44, 24) for factor in density.factors)
    points, roots = np.array(list(itertools.product(x, y))), np.sqrt(np.outer(u, v).ravel())
    away = np.eye(len(roots)) - centered * np.outer(roots, roots)
    values = np.linalg.eigvalsh(away @ (kernel(points) * np.outer(roots, roots)) @ away)[::-1]
    found = process_spectrum(kernel, density, n_components=14, centered=centered)
    assert_allclose(found.eigenvalue.shown, values[:14], rtol=1e-5)
    assert_allclose(found.tail.shown, values.sum() - np.cumsum(values[:14]), rtol=1e-5)
    if not centered:
        scores = process_scores(kernel, density, points, n_components=14) * roots[:, None]
        assert_allclose(scores.T @ scores, np.diag(values[:14]), atol=1e-6)


def test_the_product_route_s_errors_hold_where_centring_mixes_many_features():
    pair = GaussianKernel(0.5), NormalDensity(1, 5)
    assert_within_errors(Product(*pair).spectrum(60, True), process_spectrum(*pair, centered=True), 20)


def test_scipy_s_normal_is_the_paper_s_example():
    found, truth = (
        process_spectrum(GaussianKernel(3), p) for p in (scipy.stats.norm(0, 0.5), NormalDensity(0.25))
    )
    assert_allclose(found.eigenvalues, truth.eigenvalues, rtol=1e-9)
    assert_within_errors(found, truth, 60)


@pytest.mark.parametrize(
    ("kernel", "theirs", "ours"),
    [
        (BrownianKernel(), scipy.stats.uniform(0, 2), UniformDensity(0, 2)),
        (LaplacianKernel(1), scipy.stats.t(3), StudentDensity(3)),
    ],
)
def test_other_scipy_distributions_against_our_own(kernel, theirs, ours):
    assert_within_errors(*(process_spectrum(kernel, p, n_components=20) for p in (theirs, ours)), 20)


@pytest.mark.parametrize("own", [scipy.stats.gamma(0.5), scipy.stats.lognorm(0.5), scipy.stats.beta(0.5, 2)])
def test_the_quadratic_kernel_from_a_scipy_distribution_s_moments(own):
    scale = np.array([1, 2**0.5, 1])
    moments = scipy.linalg.hankel(*np.array([own.moment(n) for n in (0, 1, 2, 2, 3, 4)]).reshape(2, 3))
    found = process_spectrum(PolynomialKernel(2), own, n_components=3).eigenvalue.shown
    assert_allclose(found, np.linalg.eigvalsh(moments * np.outer(scale, scale))[::-1], rtol=1e-7)


@pytest.mark.parametrize("own", [scipy.stats.f(5, 5), scipy.stats.fisk(3), scipy.stats.t(2.04)])
def test_a_heavy_tail_s_second_moment_is_within_its_error(own):
    found = process_spectrum(LinearKernel(), own, n_components=1)
    assert abs(found.eigenvalues[0] - own.moment(2)) <= found.error[0]


def test_a_density_with_a_gap_or_a_pole():
    nodes, weights = np.polynomial.legendre.leggauss(30)
    x, roots = np.r_[(nodes + 1) / 2, (nodes + 5) / 2], np.sqrt(np.r_[weights / 3, weights / 6])
    truth = np.linalg.eigvalsh(GaussianKernel(1)(x) * np.outer(roots, roots))[::-1][:3]
    gap = scipy.stats.rv_histogram(([2, 0, 1], [0, 1, 2, 3]), density=False)
    found = process_spectrum(GaussianKernel(1), gap, n_components=3).eigenvalue
    assert (np.abs(found.shown - truth) <= found.error).all()
    table = simulate(GaussianKernel(3), scipy.stats.beta(0.3, 3), n_components=2, n_held_out=100_000).table
    assert_allclose(table["expected_residual"], table["held_out_residual"], rtol=0.05)


@pytest.mark.parametrize(
    ("kernel", "density", "reason"),
    [
        (LinearKernel(), scipy.stats.cauchy(), "moments of order 2"),
        (PolynomialKernel(2), scipy.stats.t(4), "moments of order 4"),
        (GaussianKernel(1), scipy.stats.poisson(2), "density must be"),
        (GaussianKernel(1), scipy.stats.gamma, "density must have one valid number"),
        (GaussianKernel(1), scipy.stats.norm(0, -1), "density must have one valid number"),
        (BrownianKernel(), Drawn(NormalDensity(1)), "negative"),
    ],
)
def test_what_has_no_process_is_refused(kernel, density, reason):
    with pytest.raises(ValueError, match=reason):
        simulate(kernel, density)


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("kernel", [GaussianKernel(0.05), PolynomialKernel(2), LinearKernel()])
def test_a_table_against_dense_numpy(kernel, centered):
    study = simulate(kernel, EmpiricalDensity(WINE), m=40, n_components=10, centered=centered)
    gram, away = kernel(WINE), np.eye(178) - centered / 178
    values = np.linalg.eigvalsh(away @ gram @ away / 178)[::-1]
    assert_allclose(study.table["process_eigenvalue"], values[:10], rtol=1e-10)
    assert_allclose(study.table["process_tail"], values.sum() - np.cumsum(values[:10]), rtol=1e-10)
    assert study.radius_squared == pytest.approx(gram.diagonal().max())
    assert ("theorem6" in study.table) != centered

    drawn = cdist(study.sample, WINE).argmin(axis=1)
    assert_array_equal(study.sample, WINE[drawn])
    shift = np.eye(178) - centered * np.bincount(drawn, minlength=178) / 40
    gram = shift @ gram @ shift.T
    sizes, vectors = (each[..., ::-1][..., :10] for each in np.linalg.eigh(gram[np.ix_(drawn, drawn)]))
    captured = np.cumsum(np.mean(np.square(gram[:, drawn] @ vectors), axis=0) / sizes)
    assert_allclose(study.table["expected_residual"], gram.diagonal().mean() - captured, rtol=1e-8)


def test_a_table_s_spectrum_is_computed_once_for_a_kernel_and_is_zero_past_its_rows(monkeypatch):
    density, fits = EmpiricalDensity(WINE[:8]), []
    monkeypatch.setattr(table, "gram_spectrum", lambda *a, **k: fits.append(a) or gram_spectrum(*a, **k))
    small, large = (simulate(GaussianKernel(0.05), density, m=m, seed=3) for m in (20, 400))
    assert len(fits) == 1
    assert_array_equal(large.sample[:20], small.sample)
    assert not large.table.loc[9:, ["process_eigenvalue", "gram_eigenvalue"]].to_numpy().any()
    assert not pickle.loads(pickle.dumps(density)).fits


@pytest.mark.parametrize("source", [NormalDensity(0.25), NormalDensity(0.1, 3)])
def test_a_density_that_only_draws_gets_estimates_whose_errors_hold(source):
    kernel, own = GaussianKernel(3), Drawn(source)
    study = simulate(kernel, own, m=100, n_components=30)
    assert {"reference", "sampled"} <= {note.kind for note in study.notes}
    assert_within_errors(
        study.process.spectrum(30, False), process_spectrum(kernel, source, n_components=30), 4
    )
    assert study.table["process_eigenvalue"].hasnans
    exact = simulate(kernel, source, m=100, n_components=30).table["expected_residual"]
    gaps = (study.table["expected_residual"] - exact).abs()
    assert gaps.count() >= 4
    assert (gaps <= study.errors["expected_residual"])[gaps.notna()].all()


def test_a_residual_with_no_finite_variance_is_unknown():
    study = simulate(NeuralTangentKernel(), StudentDensity(1, dimension=3), m=30, n_components=5)
    assert study.table["expected_residual"].isna().all()
    assert study.table["process_tail"].notna().all()


@pytest.mark.parametrize(
    "density",
    [
        UniformDensity(0, 12**0.5, 3),
        MixtureDensity(1, dimension=3),
        StudentDensity(1, 9, 3),
        NormalDensity([1, 1, 1]),
    ],
)
def test_in_several_dimensions_the_coordinates_are_uncorrelated_and_samples_extend(density):
    draws = draw_sample(density, 40_000, 0)
    assert_allclose(np.cov(draws.T), np.eye(3), atol=0.05)
    assert_array_equal(draws[:7], draw_sample(density, 7, 0))
    if isinstance(process := process_of(LaplacianKernel(1), density), Radial):
        scores = process.scores(draws[:5000], 5)
        assert_allclose(np.mean(scores**2, axis=0), process.spectrum(5, False).eigenvalues, rtol=0.15)


def digits():
    rows = load_digits().data
    return EmpiricalDensity(scipy.stats.zscore(rows[:, rows.std(axis=0) > 0]))


@pytest.mark.parametrize(
    ("kernel", "density", "centered"),
    [
        (GaussianKernel(1 / 60), lambda: NormalDensity(1, 30), False),
        (GaussianKernel(0.05), lambda: NormalDensity(1, 10), True),
        (GaussianKernel(3), lambda: NormalDensity(0.25, 100), False),
        (LaplacianKernel(0.1), digits, False),
    ],
)
def test_in_many_dimensions_the_prediction_is_within_15_percent_of_the_median_sample(
    kernel, density, centered
):
    density = density()
    samples = (draw_sample(density, 200, seed) for seed in range(21))
    median = np.median([gram_spectrum(kernel, x, centered=centered).eigenvalues for x in samples], axis=0)
    assert_allclose(typical_spectrum(kernel, density, m=200, centered=centered), median, rtol=0.15)


def test_the_prediction_for_white_noise_has_marchenko_and_pastur_s_quantiles():
    x = np.linspace(2.25, 0.25, 20_001)  # (1 ± √¼)²
    above = np.cumsum(np.sqrt(np.abs((2.25 - x) * (x - 0.25))) / x)
    found = typical_spectrum(LinearKernel(), NormalDensity(1, 100), m=400, n_components=110)
    assert_allclose(found[:100], np.interp(np.arange(100) + 0.5, 100 * above / above[-1], x), rtol=5e-3)
    assert not found[100:].any()


def test_on_a_line_the_prediction_stays_near_the_process():
    pair = GaussianKernel(3), NormalDensity(0.25)
    assert_allclose(typical_spectrum(*pair, m=500), process_spectrum(*pair).eigenvalues, rtol=0.13)
