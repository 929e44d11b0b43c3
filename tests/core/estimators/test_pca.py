"""KernelPCA's scores and residuals, against scikit-learn and the Gram matrix."""

import numpy as np
import pytest
from sklearn import decomposition
from sklearn.datasets import make_circles
from sklearn.metrics.pairwise import rbf_kernel

from kpca_core import GaussianKernel
from kpca_core.estimators import KernelPCA


@pytest.mark.parametrize(
    ("solver", "m", "dimension", "atol"),
    [
        ("deep", 300, 1, 1e-9),
        ("banded", 600, 1, 1e-9),
        ("dense", 100, 3, 1e-9),
        ("iterative", 300, 8, 1e-9),
        ("low_rank", 600, 2, 1e-6),
        ("low_rank", 900, 4, 1e-3),
    ],
)
def test_scores_are_scikit_learns_up_to_sign(solver, m, dimension, atol):
    sample, fresh = np.split(np.random.default_rng(0).normal(size=(m + 50, dimension)), [m])
    b = 0.25 / dimension
    model = KernelPCA(5, GaussianKernel(b), solver=solver)
    peer = decomposition.KernelPCA(5, kernel="rbf", gamma=b, eigen_solver="dense")
    ours, theirs = model.fit_transform(sample), peer.fit_transform(sample)
    signs = np.sign(np.sum(ours * theirs, axis=0))
    assert model.solver_ == solver
    np.testing.assert_allclose(ours, theirs * signs, atol=atol)
    np.testing.assert_allclose(model.transform(fresh), peer.transform(fresh) * signs, atol=atol)
    assert np.all(np.abs(model.eigenvalues_ - peer.eigenvalues_ / m) <= model.eigenvalue_errors_ + 1e-15)
    assert np.all(ours.max(axis=0) > -ours.min(axis=0))


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("solver", ["deep", "banded", "dense", "iterative", "low_rank"])
def test_a_residual_is_the_squared_distance_from_the_axes(solver, centered):
    rng = np.random.default_rng(1)
    sample, fresh = rng.normal(size=(200, 1)), 4 * rng.normal(size=(30, 1))
    gram, cross = rbf_kernel(sample, gamma=1), rbf_kernel(fresh, sample, gamma=1)
    norms = np.ones(30)
    if centered:
        norms += gram.mean() - 2 * cross.mean(axis=1)
        centring = np.eye(200) - 1 / 200
        gram, cross = centring @ gram @ centring, (cross - gram.mean(axis=0)) @ centring
    values, vectors = np.linalg.eigh(gram)
    wanted = norms - np.sum((cross @ vectors[:, -4:]) ** 2 / values[-4:], axis=1)
    model = KernelPCA(4, GaussianKernel(1), centered=centered, solver=solver).fit(sample)
    np.testing.assert_allclose(model.residuals(fresh), wanted, atol=1e-8)
    assert model.residuals(sample).mean() == pytest.approx(values[:-4].sum() / 200, rel=1e-9)


def test_points_off_a_ring_are_more_novel_than_any_on_it():
    points, inner = make_circles(600, factor=0.3, noise=0.03, random_state=0)
    sample, usual = np.split(points[inner == 0], 2)
    model = KernelPCA(12, GaussianKernel(2)).fit(sample)
    novel = np.vstack([points[inner == 1], [[50, 50]]])
    assert model.residuals(novel).min() > 2 * model.residuals(usual).max()
    np.testing.assert_array_equal(model.score_samples(novel), -model.residuals(novel))
