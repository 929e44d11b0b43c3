"""What a user of scikit-learn's KernelPCA brings along, against that estimator itself."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import decomposition
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from kpca_core import GaussianKernel, LaplacianKernel, PeriodicKernel
from kpca_core.estimators import KernelCCA, KernelFDA, KernelFeatures, KernelPCA, KernelSIR

X, NEW = np.random.default_rng(0).normal(size=(2, 80, 6)) * (
    np.random.default_rng(1).random((2, 80, 6)) < 0.5
)
NAMED = [
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": 0.7},
    {"kernel": "poly"},
    {"kernel": "poly", "gamma": 0.3, "degree": 2, "coef0": 0},
    {"kernel": "linear", "gamma": 5},
    {"kernel": "cosine"},
]


@pytest.mark.parametrize("given", NAMED, ids=str)
@pytest.mark.parametrize("fitted", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("new", [np.asarray, sparse.csc_array])
def test_a_name_means_what_it_does_there(given, fitted, new):
    ours, theirs = KernelPCA(4, **given).fit(fitted(X)), decomposition.KernelPCA(4, **given).fit(X)
    np.testing.assert_allclose(80 * ours.eigenvalues_, theirs.eigenvalues_, rtol=1e-10)
    np.testing.assert_allclose(np.abs(ours.transform(new(NEW))), np.abs(theirs.transform(NEW)), atol=1e-9)
    dense = KernelPCA(4, **given).fit(X)
    np.testing.assert_allclose(ours.residuals(new(NEW)), dense.residuals(NEW), atol=1e-9)
    assert ours.score(new(NEW)) == pytest.approx(dense.score(NEW), rel=1e-3)


@pytest.mark.parametrize("kind", [KernelFeatures, KernelFDA, KernelCCA, KernelSIR])
def test_every_estimator_takes_the_names(kind):
    assert kind(kernel="rbf", gamma=0.3).fit(X, np.sign(X[:, 0])).kernel_ == GaussianKernel(0.3)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear", "cosine"])
def test_each_name_passes_scikit_learns_checks(kernel):
    assert len(check_estimator(KernelPCA(kernel=kernel), on_skip=None)) > 40


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"kernel": "sigmoid"}, "not positive semi-definite"),
        ({"kernel": "laplacian"}, "L1 norm"),
        ({"kernel": "poly", "coef0": -1}, "coef0 must be at least 0"),
        ({"kernel": "poly", "degree": 2.5}, "degree must be a whole number"),
        ({"kernel": "rbf", "gamma": 0}, "gamma must be positive"),
        ({"kernel": GaussianKernel(1), "gamma": 2}, "a Kernel has its own"),
        ({"n_components": 1.5}, "n_components"),
    ],
)
def test_what_cannot_be_is_refused(given, words):
    with pytest.raises(ValueError, match=words):
        KernelPCA(**given).fit(X)


@pytest.mark.parametrize("kernel", [None, "rbf", LaplacianKernel(0.1)])
def test_a_matrix_too_wide_to_be_dense_is_fitted(kernel):
    def wide(rows):
        own = sparse.csr_array(rows)
        return sparse.csr_array((own.data, own.indices * 10**5, own.indptr), shape=(len(rows), 10**6))

    rows = np.tile(X, (20, 1)) + np.random.default_rng(2).normal(size=(1600, 6))  # 13 GB, if it were dense
    gamma = {"gamma": 0.2} if kernel == "rbf" else {}
    ours = KernelPCA(3, kernel, **gamma).fit(wide(rows))
    expected = KernelPCA(3, ours.kernel_).fit(rows).transform(NEW)
    np.testing.assert_allclose(np.abs(ours.transform(wide(NEW))), np.abs(expected), atol=1e-7)


def test_sparse_rows_have_the_median_bandwidth_and_need_a_suited_kernel():
    assert KernelPCA().fit(sparse.csr_array(X)).kernel_.b == pytest.approx(KernelPCA().fit(X).kernel_.b)
    with pytest.raises(ValueError, match="X is sparse"):
        KernelPCA(2, PeriodicKernel(1)).fit(sparse.csr_array(X))
    with pytest.raises(ValueError, match="too long for this bandwidth"):
        KernelPCA(2, "rbf").fit(sparse.csr_array(X + 1e7 * np.eye(6)[0]))


@pytest.mark.parametrize("share", [0.3, 0.95, 0.9999])
def test_a_share_of_the_variance_takes_the_fewest_components_that_keep_it(share):
    every = decomposition.KernelPCA(kernel="rbf").fit(X).eigenvalues_
    ratios = every / every.sum()
    count, ours = 1 + np.sum(ratios.cumsum() < share), KernelPCA(share, "rbf").fit(X)
    np.testing.assert_allclose(ours.explained_variance_ratio_, ratios[:count], rtol=1e-7)
    np.testing.assert_allclose(
        ours.residuals(NEW), KernelPCA(int(count), "rbf").fit(X).residuals(NEW), atol=1e-9
    )
    assert ours.transform(NEW).shape == (80, ours.n_components_) == (80, count)


def test_the_linear_kernel_has_the_ratios_of_pca_and_none_takes_them_all():
    ours = KernelPCA(None, "linear").fit(np.column_stack([X, X[:, 0]]))
    expected = decomposition.PCA(6).fit(np.column_stack([X, X[:, 0]])).explained_variance_ratio_
    np.testing.assert_allclose(ours.explained_variance_ratio_, expected)
    assert KernelPCA(None, "rbf").fit(X).n_components_ == len(np.unique(X, axis=0)) - 1


def test_the_score_chooses_a_bandwidth_where_the_residual_takes_the_widest():
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 6.3, 240)
    rows = np.column_stack([wave(n * angle) for n in range(1, 5) for wave in (np.sin, np.cos)])
    rows, grid = rows + rng.normal(0, 0.05, rows.shape), {"gamma": [1e-4, 0.2, 200]}
    assert GridSearchCV(KernelPCA(4, "rbf"), grid, cv=3).fit(rows).best_params_ == {"gamma": 0.2}
    by_residual = GridSearchCV(KernelPCA(4, "rbf"), grid, scoring=lambda pca, x: -pca.residuals(x).mean())
    assert by_residual.fit(rows).best_params_ == {"gamma": 1e-4}


@pytest.mark.parametrize("kernel", ["rbf", lambda x, y, power: (1 + x @ y) ** power])
def test_every_argument_of_scikit_learn_s_is_taken(kernel):
    points = np.random.default_rng(0).normal(size=(12, 2))
    theirs = decomposition.KernelPCA(40, kernel=kernel, random_state=3, n_jobs=1, remove_zero_eig=True)
    theirs.set_params(kernel_params={"power": 2} if callable(kernel) else None, eigen_solver="dense")
    ours = KernelPCA(**theirs.get_params())
    found, expected = ours.fit_transform(points), theirs.fit_transform(points)
    assert found.shape == (12, 5 if callable(kernel) else 11)
    np.testing.assert_allclose(np.abs(found), np.abs(expected[:, : found.shape[1]]), atol=1e-7)
    assert KernelPCA(40, "rbf").fit_transform(points).shape == (12, 12)
