"""A matrix in place of features, and the precision that its values came in."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.base import clone
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_score

from kpca_core import (
    FunctionKernel,
    GaussianKernel,
    LinearKernel,
    MatrixKernel,
    NotPositiveDefiniteError,
    gram_spectrum,
)
from kpca_core.estimators import KernelCCA, KernelFDA, KernelFeatures, KernelPCA, KernelSIR

X, NEW = np.split(np.random.default_rng(0).normal(size=(130, 2)), [100])
KERNEL, Y = GaussianKernel(0.1), (X[:, 0] ** 2 > 0.5).astype(int)


@pytest.mark.parametrize(
    "model", [KernelPCA(4), KernelPCA(4, centered=False), KernelFDA(), KernelSIR(1), KernelCCA(1)]
)
def test_a_precomputed_kernel_gives_what_the_kernel_gives(model):
    own = clone(model).set_params(
        kernel=KERNEL, **({"kernel_y": KERNEL} if isinstance(model, KernelCCA) else {})
    )
    given = clone(own).set_params(kernel="precomputed").fit(KERNEL(X), Y)
    assert_allclose(np.abs(given.transform(KERNEL(NEW, X))), np.abs(own.fit(X, Y).transform(NEW)), atol=1e-5)


def test_features_rebuild_it_and_folds_take_rows_and_columns_together():
    features = KernelFeatures(kernel="precomputed").fit_transform(KERNEL(X))
    assert_allclose(features @ features.T, KERNEL(X), atol=1e-6)
    scores = [
        cross_val_score(KernelFDA(kernel=k), data, Y) for k, data in ((KERNEL, X), ("precomputed", KERNEL(X)))
    ]
    assert_allclose(*scores)


def test_residuals_need_the_diagonal_unless_it_is_constant():
    assert_allclose(
        KernelPCA(3, "precomputed").fit(KERNEL(X)).residuals(KERNEL(NEW, X)),
        KernelPCA(3, KERNEL).fit(X).residuals(NEW),
    )
    linear = KernelPCA(1, "precomputed").fit(X @ X.T)
    with pytest.raises(ValueError, match="diagonal is needed"):
        linear.residuals(NEW @ X.T)
    truth = KernelPCA(1, LinearKernel()).fit(X).residuals(NEW)
    assert_allclose(linear.residuals(NEW @ X.T, diagonal=(NEW**2).sum(axis=1)), truth, atol=1e-12)


def test_an_indefinite_matrix_gives_its_positive_eigenvalues_and_no_residuals():
    gram = -(cdist(X, X, "cityblock") ** 2) / 2
    with pytest.warns(UserWarning, match="not positive semi-definite"):
        model = KernelPCA(3, "precomputed").fit(gram)
    peer = decomposition.KernelPCA(3, kernel="precomputed").fit(gram)
    assert_allclose(np.abs(model.transform(gram)), np.abs(peer.transform(gram)), atol=1e-8)
    values = np.linalg.eigvalsh((np.eye(100) - 0.01) @ gram @ (np.eye(100) - 0.01))
    assert model.negative_share_ == pytest.approx(-values[values < 0].sum() / np.abs(values).sum())
    with pytest.raises(ValueError, match="no residuals"):
        model.residuals(gram)
    with pytest.raises(ValueError, match="not positive semi-definite"):
        KernelFDA(kernel="precomputed").fit(gram, Y)
    for bad, cause in ((X, "square"), (np.triu(KERNEL(X)), "symmetric")):
        with pytest.raises(ValueError, match=cause):
            KernelPCA(2, "precomputed").fit(bad)


@pytest.mark.parametrize("saved", ["%.6g", "%.6f", "%.3f", "%.4e", "float32", "%.8g"])
def test_rounded_entries_are_semi_definite_and_their_error_is_stated(saved):
    gram = 37 * KERNEL(X)
    rounded = gram.astype(saved) if saved == "float32" else np.char.mod(saved, gram).astype(float)
    kernel = MatrixKernel.of_gram(rounded)
    assert (
        np.abs(rounded - gram).max() <= kernel.error < 50 * np.abs(rounded - gram).max()
    )  # Eight digits may be float32's.
    assert (kernel.negative_share, kernel.constant_diagonal) == (0, 37)
    found, truth = gram_spectrum(kernel, kernel.rows), np.linalg.eigvalsh(gram)[::-1][:60] / 100
    assert (np.abs(found.eigenvalues - truth) <= found.error).all()
    assert np.isnan(found.eigenvalue.shown).tolist()[::59] == [False, True]


@pytest.mark.parametrize(("rows", "solver"), [(300, "auto"), (2500, "auto"), (2500, "low_rank")])
def test_a_kernel_computed_in_float32_is_accepted(rows, solver):
    points = np.random.default_rng(0).normal(size=(rows, 2))
    single = FunctionKernel(lambda x, y: rbf_kernel(x.astype("float32"), y.astype("float32"), gamma=0.1), 1)
    found, truth = (
        gram_spectrum(each, points, n_components=5, centered=True, solver=solver) for each in (single, KERNEL)
    )
    assert_allclose(found.eigenvalue.shown, truth.eigenvalues, rtol=1e-3 if solver == "low_rank" else 1e-5)
    with pytest.raises(NotPositiveDefiniteError):
        gram_spectrum(FunctionKernel(lambda x, y: np.tanh(x @ y.T).astype("float32")), points)
