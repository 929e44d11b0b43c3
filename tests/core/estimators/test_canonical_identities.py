"""KFDA, KCCA and KSIR against other ways to the same numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import eigh, subspace_angles
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import KernelCenterer

from kpca_core import GaussianKernel, LaplacianKernel, LinearKernel, PolynomialKernel
from kpca_core.estimators import KernelCCA, KernelFDA, KernelSIR

RNG = np.random.default_rng(0)
X, NEW = RNG.normal(size=(120, 3)), RNG.normal(size=(40, 3))
Y = np.column_stack([np.sin(X[:, 0]), X[:, 1] * X[:, 2]]) + 0.3 * RNG.normal(size=(120, 2))
TWO = (np.linalg.norm(X, axis=1) + 0.3 * RNG.normal(size=120) > 1.7).astype(int)
KERNELS = [
    GaussianKernel(0.3),
    GaussianKernel(1e-4),
    LaplacianKernel(0.5),
    PolynomialKernel(2),
    LinearKernel(),
]


def smoother(kernel, points, reg):
    """S = Kc(Kc + nεI)⁻¹."""
    centred = KernelCenterer().fit_transform(kernel(points))
    return np.linalg.solve(centred + reg * np.trace(centred) * np.eye(len(points)), centred)


def same_up_to_sign(ours, theirs, atol):
    assert_allclose(ours * np.sign(np.sum(ours * theirs, axis=0)), theirs, atol=atol)


@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
@pytest.mark.parametrize("uneven", [False, True])
def test_linear_kfda_is_lda_even_on_columns_of_very_different_scales(load, uneven):
    points, labels = load(return_X_y=True)
    weights = np.arange(1, labels.max() + 2) ** 2
    priors = weights / weights.sum() if uneven else None
    ours = KernelFDA(kernel=LinearKernel(), reg=0, priors=priors).fit(points[::2], labels[::2])
    theirs = LinearDiscriminantAnalysis(solver="svd", priors=priors).fit(points[::2], labels[::2])
    assert_allclose(ours.predict_proba(points), theirs.predict_proba(points), atol=1e-10)
    assert (ours.predict(points) == theirs.predict(points)).all()


def test_two_class_log_odds_are_grenanders_ratio_plus_the_prior_term():
    def features(x):  # of (1 + x′y)², less the constant
        return np.column_stack([np.sqrt(2) * x, np.einsum("ni,nj->nij", x, x).reshape(len(x), -1)])

    f, priors = features(X), (0.8, 0.2)
    first, second = (f[label == TWO].mean(axis=0) for label in (0, 1))
    within = np.cov(f - np.where(TWO[:, None], second, first), rowvar=False, bias=True)
    ridge = 1e-3 * f.var(axis=0).sum() * np.eye(len(within))
    ratio = (features(NEW) - (first + second) / 2) @ np.linalg.solve(within + ridge, second - first)
    model = KernelFDA(kernel=PolynomialKernel(2), priors=priors).fit(X, TWO)
    assert_allclose(model.decision_function(NEW), ratio + np.log(priors[1] / priors[0]), atol=1e-11)


@pytest.mark.parametrize("kernel", KERNELS)
def test_two_class_scores_are_proportional_to_kernel_ridge(kernel):
    centerer = KernelCenterer().fit(kernel(X))
    centred = centerer.transform(kernel(X))
    ridge = KernelRidge(alpha=1e-3 * np.trace(centred), kernel="precomputed").fit(centred, TWO - TWO.mean())
    theirs = ridge.predict(centerer.transform(kernel(NEW, X)))
    ours = KernelFDA(kernel=kernel).fit(X, TWO).transform(NEW)[:, 0]
    assert_allclose(ours / np.linalg.norm(ours), theirs / np.linalg.norm(theirs), atol=1e-9)


def test_linear_kcca_gives_the_cosines_of_the_principal_angles():
    model = KernelCCA(kernel=LinearKernel(), reg=0).fit(X + 1e3, Y * [1e-8, 1e8])
    cosines = np.sort(np.cos(subspace_angles(X - X.mean(axis=0), Y - Y.mean(axis=0))))[::-1]
    assert_allclose(model.correlations_, cosines, atol=1e-11)
    assert_allclose(model.training_correlations_, cosines, atol=1e-11)
    variates = np.hstack(model.transform(X + 1e3, Y * [1e-8, 1e8]))
    wanted = np.block([[np.eye(2), np.diag(cosines)], [np.diag(cosines), np.eye(2)]])
    assert_allclose(variates.T @ variates / len(X), wanted, atol=1e-11)


@pytest.mark.parametrize("kernel", KERNELS)
def test_kccas_squared_correlations_are_the_eigenvalues_of_two_smoothers(kernel):
    other = GaussianKernel(0.7)
    model = KernelCCA(3, kernel, 1e-2, kernel_y=other).fit(X, Y)
    values, vectors = np.linalg.eig(smoother(kernel, X, 1e-2) @ smoother(other, Y, 1e-2))
    order = np.argsort(-values.real)[:3]
    assert_allclose(model.correlations_**2, values.real[order], atol=1e-11)
    u, v = model.transform(X, Y)
    same_up_to_sign(u / np.linalg.norm(u, axis=0), vectors.real[:, order], atol=1e-9)
    pearson = np.diagonal(np.corrcoef(u.T, v.T), 3)
    assert_allclose(model.training_correlations_, pearson, atol=1e-10)
    assert_allclose(model.correlate(X, Y), pearson, atol=1e-12)
    assert (pearson > model.correlations_).all()


def test_linear_ksir_is_sliced_inverse_regression():
    response, centred = Y[:, 0] + X[:, 1], X - X.mean(axis=0)
    means = centred[np.argsort(response)].reshape(10, 12, 3).mean(axis=1)
    values, directions = eigh(means.T @ means / 10, centred.T @ centred / len(X))
    model = KernelSIR(kernel=LinearKernel(), reg=0).fit(X, response)
    assert_allclose(model.eigenvalues_, values[:0:-1], atol=1e-12)
    same_up_to_sign(model.transform(NEW), (NEW - X.mean(axis=0)) @ directions[:, :0:-1], atol=1e-11)


def test_ksir_is_kcca_against_indicators_and_predicts_by_least_squares():
    kernel, slices = GaussianKernel(0.3), np.argsort(np.argsort(Y[:, 0])) // 30
    projector = (slices[:, None] == slices) / 30
    values = np.sort(np.linalg.eigvals(smoother(kernel, X, 1e-3) @ projector).real)[::-1]
    model = KernelSIR(5, kernel, n_slices=4).fit(X, Y[:, 0])
    assert_allclose(model.eigenvalues_, values[:3], atol=1e-11)
    assert_allclose(KernelFDA(kernel=kernel).fit(X, slices).eigenvalues_, values[:3], atol=1e-11)
    line = LinearRegression().fit(model.transform(X), Y[:, 0])
    assert_allclose(model.predict(NEW), line.predict(model.transform(NEW)), atol=1e-10)


def test_at_full_rank_no_ridge_fits_pure_noise_perfectly():
    points, noise = np.split(np.random.default_rng(1).normal(size=(60, 10)), 2, axis=1)
    assert_allclose(KernelCCA(reg=0).fit(points, noise).correlations_, 1, atol=1e-8)
    assert_allclose(KernelSIR(reg=0).fit(points, noise[:, 0]).eigenvalues_, 1, atol=1e-8)
    with pytest.raises(ValueError, match=r"no spread .* larger reg"):
        KernelFDA(reg=0).fit(points, noise[:, 0] > 0)


@pytest.mark.parametrize("memory", [2**30, 8 * 1200 * 2 * 40])
def test_a_low_rank_fit_is_within_its_stated_error_of_the_dense_one(memory):
    points = np.random.default_rng(2).normal(size=(1200, 3))
    other = np.sin(points[:, :2]) + np.random.default_rng(3).normal(size=(1200, 2))
    kernel = GaussianKernel(0.1)
    model = KernelCCA(kernel=kernel, reg=1e-2, memory=memory).fit(points, other)
    exact = KernelCCA(kernel=kernel, reg=1e-2, tolerance=1e-14).fit(points, other)
    assert len(model.projection_.anchors) < len(exact.projection_.anchors) / 2
    assert (
        exact.error_
        < 1e-10
        < np.abs(model.correlations_**2 - exact.correlations_**2).max()
        < model.error_
        < 1
    )


def test_repeated_rows_count_as_often_as_they_occur_and_order_does_not_matter():
    points, kernel = X.round(), GaussianKernel(0.3)
    model = KernelCCA(kernel=kernel).fit(points, Y)
    values = np.linalg.eigvals(smoother(kernel, points, 1e-3) @ smoother(kernel, Y, 1e-3))
    assert_allclose(model.correlations_**2, np.sort(values.real)[:-3:-1], atol=1e-11)
    assert_allclose(
        KernelCCA(kernel=kernel).fit(points[::-1], Y[::-1]).transform(NEW), model.transform(NEW), atol=1e-9
    )


def test_many_classes_are_still_lda():
    labels = np.arange(400) % 100
    points = np.random.default_rng(4).normal(size=(400, 3)) + 0.1 * labels[:, None]
    ours, theirs = KernelFDA(kernel=LinearKernel(), reg=0), LinearDiscriminantAnalysis()
    assert_allclose(*(model.fit(points, labels).predict_proba(NEW) for model in (ours, theirs)), atol=1e-11)
