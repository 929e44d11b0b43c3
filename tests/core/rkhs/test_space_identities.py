"""The space's objects against peers, closed forms and quadrature."""

import numpy as np
import pytest
from scipy.special import eval_hermite, factorial
from scipy.stats import multivariate_normal
from sklearn.decomposition import KernelPCA
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KernelDensity

from kpca_core import (
    BrownianKernel,
    FunctionKernel,
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    NormalDensity,
    NotPositiveDefiniteError,
    UniformDensity,
    WindowKernel,
)
from kpca_core.estimators import KernelFDA
from kpca_core.rkhs import (
    CovarianceOperator,
    Function,
    NormalizedKernel,
    bump,
    check_definite,
    find_witness,
    log_likelihood_ratio,
    mean_element,
    spectral_form,
)

RNG = np.random.default_rng(0)
X, Y, Z = RNG.normal(size=(60, 3)), RNG.normal(0.7, 1, size=(35, 3)), RNG.normal(size=(20, 3))
KERNEL = GaussianKernel(0.3)
F, G = Function(KERNEL, X[:7], RNG.normal(size=7)), Function(KERNEL, Y[:9], RNG.normal(size=9))
CENTERS, WEIGHTS = np.array([0.1, 0.35, 0.6, 0.8]), np.array([1.0, -2.0, 0.5, 1.5])
WINDOW = np.array([[2, 0.6, 0], [0.6, 1, -0.2], [0, -0.2, 0.5]])


def close(actual, desired, tolerance=1e-11):
    np.testing.assert_allclose(actual, desired, rtol=0, atol=tolerance * np.abs(desired).max())


def test_a_witness_makes_the_quadratic_form_negative():
    sigmoid = FunctionKernel(lambda x, y: np.tanh(x @ y.T + 1))
    points, xi, value = find_witness(sigmoid, X)
    assert value < 0
    close(xi @ np.tanh(points @ points.T + 1) @ xi, value)
    with pytest.raises(NotPositiveDefiniteError):
        check_definite(sigmoid, X)
    with pytest.raises(NotPositiveDefiniteError):
        Function(sigmoid, points, 3 * xi).norm  # noqa: B018


@pytest.mark.parametrize("kernel", [GaussianKernel(1e-9), LinearKernel(), FunctionKernel(rbf_kernel)])
def test_a_singular_gram_matrix_is_no_witness(kernel):
    assert find_witness(kernel, np.vstack([X, X])) is None


def test_a_bump_reproduces_a_function_and_the_kernel():
    values = rbf_kernel(Z, G.centers, gamma=0.3) @ G.weights
    close(G(Z), values)
    close([G.inner(bump(KERNEL, z)) for z in Z], values)
    close(bump(KERNEL, Z[0]).inner(bump(KERNEL, Z[1])), np.exp(-0.3 * np.sum((Z[0] - Z[1]) ** 2)))


def test_sums_and_multiples_act_pointwise_and_obey_the_parallelogram_law():
    close((np.float64(2) * F - G / 4 + F * 3)(Z), 5 * F(Z) - G(Z) / 4)
    close((F + G).squared_norm + (F - G).squared_norm, 2 * F.norm**2 + 2 * G.norm**2)
    assert (F - F).norm == 0


def test_the_brownian_norm_is_the_integral_of_the_squared_slope():
    knots = np.append(0, CENTERS)
    g = Function(BrownianKernel(), CENTERS, WEIGHTS)
    close(g.squared_norm, np.sum(np.diff(g(knots)) ** 2 / np.diff(knots)))


def test_both_norms_agree_with_coefficients_found_by_quadrature():
    b, variance, j = 3, 0.25, np.arange(12)
    a = 1 / (4 * variance)
    c = np.sqrt(a**2 + 2 * a * b)
    eigenvalues = np.sqrt(2 * a / (a + b + c)) * (b / (a + b + c)) ** j
    x = np.linspace(-6, 6, 2001)
    waves = np.exp(-(c - a) * x**2) * eval_hermite(j[:, None], np.sqrt(2 * c) * x)
    waves /= np.sqrt(np.sqrt(a / c) * 2.0**j * factorial(j))[:, None]
    g, density = Function(GaussianKernel(b), CENTERS, WEIGHTS), NormalDensity(variance)
    coefficients = np.trapezoid(g(x) * waves * density.pdf(x), x)

    form = spectral_form(g, density, n_components=12)
    close(form.coefficients, coefficients)
    close(form.eigenfunctions(x), waves.T)
    close(form.terms, coefficients**2 / eigenvalues)
    close(form.left_out, g.squared_norm - np.sum(coefficients**2 / eigenvalues), 1e-8)
    close(spectral_form(g, density).partial_sum, g.squared_norm)


def test_a_truncated_sum_says_what_it_leaves_out_for_a_rough_kernel():
    g = Function(BrownianKernel(), CENTERS, WEIGHTS)
    frequencies = (np.arange(8) + 0.5) * np.pi
    terms = 2 * (np.sin(np.outer(frequencies, CENTERS)) @ WEIGHTS / frequencies) ** 2
    form = spectral_form(g, UniformDensity(0, 1), n_components=8)
    close(form.terms, terms, 1e-4)
    close(form.left_out, g.squared_norm - terms.sum(), 1e-3)


def test_the_spectral_inner_product_is_the_kernels_under_a_sample():
    rows = np.vstack([F.centers, G.centers, Z, Z[:5]])
    f, g = spectral_form(F, rows), spectral_form(G, rows)
    close(g.eigenvalues, np.linalg.eigvalsh(rbf_kernel(rows, gamma=0.3))[::-1][:36] / len(rows))
    close(g.coefficients, G(rows) @ g.eigenfunctions(rows) / len(rows))
    close(np.sum(f.coefficients * g.coefficients / g.eigenvalues), F.inner(G))
    close(g.partial_sum, G.squared_norm)


def test_a_sample_leaves_out_what_it_cannot_see():
    form = spectral_form(bump(LaplacianKernel(1), 3), [0, 1])
    close(form.left_out, 1 - np.exp(-4))  # The kernel is Markov: only the nearer point matters.


@pytest.mark.parametrize("b", [1e-6, 0.3])
def test_eigenvalues_that_rounding_hides_give_no_terms(b):
    g = Function(GaussianKernel(b), X[:9, :2], G.weights)
    form = spectral_form(g, RNG.normal(size=(300, 2)), n_components=300)
    assert 0 < len(form.terms) < 300
    assert np.isfinite(form.terms).all()
    assert form.partial_sum <= g.squared_norm * (1 + 1e-9)


def test_the_mean_element_gives_means_and_the_discrepancy():
    close(mean_element(KERNEL, X).inner(G), G(X).mean())
    xx, xy, yy = (rbf_kernel(*pair, gamma=0.3).mean() for pair in ((X, X), (X, Y), (Y, Y)))
    close((mean_element(KERNEL, X) - mean_element(KERNEL, Y)).squared_norm, xx - 2 * xy + yy)


def test_the_covariance_operator_gives_covariances():
    operator, covariance = CovarianceOperator(KERNEL, X), np.cov(F(X), G(X), bias=True)[0, 1]
    close([operator.bilinear(F, G), operator(F).inner(G), operator(G).inner(F)], [covariance] * 3)


def test_the_covariance_operator_has_kernel_pcas_eigenvalues():
    operator, gram = CovarianceOperator(KERNEL, X), rbf_kernel(X, gamma=0.3)
    peer = KernelPCA(kernel="rbf", gamma=0.3).fit(X)
    close(operator.spectrum(n_components=20).eigenvalues, peer.eigenvalues_[:20] / 60)
    close([operator.trace] * 2, [np.diagonal(gram).mean() - gram.mean(), peer.eigenvalues_.sum() / 60])
    axis = Function(KERNEL, X, peer.eigenvectors_[:, 0])
    close(operator(axis)(Z), peer.eigenvalues_[0] / 60 * axis(Z))


def test_the_trace_survives_an_offset_and_a_very_wide_kernel():
    close(CovarianceOperator(LinearKernel(), X + 1e7).trace, X.var(axis=0).sum(), 1e-8)
    close(CovarianceOperator(GaussianKernel(1e-14), X).trace, 2e-14 * X.var(axis=0).sum())


def test_the_normalised_mean_element_is_the_kernel_density_estimate():
    kernel, truth = (
        NormalizedKernel(KERNEL, 3),
        KernelDensity(bandwidth=KERNEL.bandwidth).fit(X).score_samples(Z),
    )
    close(mean_element(kernel, X)(Z), np.exp(truth))
    close(kernel.log_density(X, Z), truth)


def test_the_normalised_window_kernel_is_the_normal_density():
    kernel, normal = NormalizedKernel(WindowKernel(WINDOW), 3), multivariate_normal(X[0], WINDOW)
    close(kernel(Z, X[:1])[:, 0], normal.pdf(Z))
    close(kernel.log_density(X[:1], 100 * Z), normal.logpdf(100 * Z))
    close(kernel.widened(2)(Z, X[:1])[:, 0], multivariate_normal(X[0], 4 * WINDOW).pdf(Z))


def test_a_normaliser_that_underflows_is_kept_as_a_logarithm():
    kernel, points = NormalizedKernel(GaussianKernel(1 / 5000), 300), RNG.normal(size=(4, 300))
    close(kernel.log_density(points[:1], points), multivariate_normal(points[0], 2500).logpdf(points))
    with pytest.raises(ValueError, match="normaliser is about 1e-629"):
        kernel(points)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_grenanders_ratio_with_a_linear_kernel_is_fishers(offset):
    within = (60 * np.cov(X.T, bias=True) + 35 * np.cov(Y.T, bias=True)) / 95
    ridge = 0.01 * np.vstack([X, Y]).var(axis=0).sum()
    w = np.linalg.solve(within + ridge * np.eye(3), Y.mean(axis=0) - X.mean(axis=0))
    ratio = log_likelihood_ratio(LinearKernel(), X + offset, Y + offset, reg=0.01, priors=(1, 4))
    close(ratio(Z + offset), (Z - (X.mean(axis=0) + Y.mean(axis=0)) / 2) @ w + np.log(4), 1e-9)
    close([ratio.ridge, ratio.prior_term], [ridge, np.log(4)], 1e-9)


@pytest.mark.parametrize("priors", [None, (0.9, 0.1)])
@pytest.mark.parametrize("kernel", [KERNEL, LaplacianKernel(0.5), NormalizedKernel(KERNEL, 3)])
def test_grenanders_ratio_is_kfdas_decision_function(kernel, priors):
    model = KernelFDA(kernel=kernel, priors=priors).fit(np.vstack([X, Y]), [0] * 60 + [1] * 35)
    ratio = log_likelihood_ratio(kernel, X, Y, priors=priors)
    close(ratio(Z), model.decision_function(Z), 1e-9)
    middle = (mean_element(kernel, X) + mean_element(kernel, Y)) / 2
    close(ratio(Z[:1]), (bump(kernel, Z[0]) - middle).inner(ratio.direction) + ratio.prior_term, 1e-9)
