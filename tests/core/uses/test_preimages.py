"""The way back from scores: against PCA, against a general optimiser, and on the digits."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.decomposition import PCA

from kpca_core import GaussianKernel, LaplacianKernel, LinearKernel, WindowKernel
from kpca_core.estimators import KernelPCA

X, NEW = np.random.default_rng(0).normal(size=(2, 120, 3)) * [3, 1, 0.3] + 50
GAUSSIAN = [GaussianKernel(0.2), GaussianKernel(1e-5), WindowKernel(np.diag([9, 2, 1]))]


def test_the_linear_kernel_gives_pca_s_own():
    ours, theirs = KernelPCA(2, LinearKernel()).fit(X), PCA(2).fit(X)
    expected = theirs.inverse_transform(theirs.transform(NEW))
    np.testing.assert_allclose(ours.inverse_transform(ours.transform(NEW)), expected, rtol=1e-12)
    assert ours.score(NEW) == pytest.approx(-np.square(NEW - expected).sum(axis=1).mean())
    whole = KernelPCA(5, LinearKernel(), centered=False).fit(X)
    np.testing.assert_allclose(whole.inverse_transform(whole.transform(NEW)), NEW, rtol=1e-8)


@pytest.mark.parametrize("centered", [True, False])
@pytest.mark.parametrize("kernel", GAUSSIAN, ids=["usual", "very wide", "window"])
def test_no_nearby_row_is_nearer_to_the_projection(kernel, centered):
    pca = KernelPCA(4, kernel, centered=centered).fit(X)
    scores = pca.transform(NEW[:4])
    for target, found in zip(scores, pca.inverse_transform(scores), strict=True):

        def distance(z, target=target):
            return np.square(pca.transform([z]) - target).sum() + pca.residuals([z])[0]

        best = minimize(distance, found + 0.01, method="Nelder-Mead", options={"maxfev": 150})
        assert distance(found) <= best.fun * (1 + 1e-6) + 1e-14


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("kernel", [None, GaussianKernel(1e4), "poly", "cosine", LaplacianKernel(1)], ids=str)
def test_any_scores_give_finite_rows(kernel, columns):
    pca = KernelPCA(6, kernel).fit(X[:, :columns] - 50)
    scores = np.random.default_rng(1).normal(size=(5, 6)) * np.array([0, 1e-300, 1, 1e6, 1e90])[:, None]
    assert np.isfinite(pca.inverse_transform(scores)).all()


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize("kernel", [None, "poly", LaplacianKernel(0.1)], ids=str)
def test_with_many_components_a_row_comes_back(kernel, columns):
    rows, new = (X[:, :columns] - 50), (NEW[:, :columns] - 50)
    assert -KernelPCA(40, kernel).fit(rows).score(new) < 0.01 * rows.var(axis=0).sum()


def test_the_low_rank_solver_gives_the_dense_one_s_rows():
    dense, low = (KernelPCA(5, solver=solver).fit(X) for solver in ("dense", "low_rank"))
    scores = dense.transform(NEW)
    np.testing.assert_allclose(low.inverse_transform(scores), dense.inverse_transform(scores), atol=1e-4)


def test_noisy_digits_are_cleaned_beyond_any_linear_pca():
    rng = np.random.default_rng(0)
    digits = rng.permutation(load_digits().data / 16)
    train, clean = digits[:1000], digits[1000:1100]
    pca = KernelPCA(300, GaussianKernel(0.214)).fit(train)
    rebuilt = pca.inverse_transform(pca.transform(clean + rng.normal(0, 0.25, clean.shape)))
    assert np.mean(np.square(rebuilt - clean)) < 0.015


def test_what_has_no_way_back_says_so():
    with pytest.raises(ValueError, match="precomputed"):
        KernelPCA(2, "precomputed").fit(X @ X.T).inverse_transform([[0, 0]])
    with pytest.raises(ValueError, match="each of the 2 components"):
        KernelPCA(2).fit(X).inverse_transform(X)


def test_the_linear_kernel_gives_back_columns_of_very_different_sizes():
    rows = load_breast_cancer().data
    pca = KernelPCA(30, "linear").fit(rows)
    assert np.abs((pca.inverse_transform(pca.transform(rows)) - rows) / rows.std(axis=0)).max() < 1e-2
