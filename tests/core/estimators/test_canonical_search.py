"""Cross-validation against a fresh fit for every candidate and fold, and the permutation test."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import r2_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score

from kpca_core import GaussianKernel, LinearKernel, named_kernel
from kpca_core.canonical import search
from kpca_core.canonical.methods import quantile_slices
from kpca_core.canonical.permutation import permutation_test
from kpca_core.estimators import KernelCCA, KernelFDA, KernelSIR, Search, canonical
from kpca_core.kernels import KERNELS

RNG = np.random.default_rng(0)
X = RNG.normal(size=(90, 2))
Y = np.sin(3 * X[:, 0]) + 0.3 * RNG.normal(size=90)
CLASSES = np.digitize(Y, [-0.5, 0.5])
GRID = Search(3, bandwidths=[0.25, 1, 4], ridges=[1e-4, 1e-1])


@pytest.mark.parametrize(
    ("kind", "target", "strata"),
    [(KernelFDA, CLASSES, CLASSES), (KernelCCA, Y, 0 * CLASSES), (KernelSIR, Y, quantile_slices(Y, 10))],
)
def test_every_candidate_scores_as_if_fitted_afresh_and_the_best_is_kept(kind, target, strata):
    model = kind(kernel=GaussianKernel(0.5), cv=GRID, seed=3).fit(X, target)
    folds = PredefinedSplit(search.assign_folds(strata, 3, seed=3)[1])
    for bandwidth, reg, score in model.cv_results_.itertuples(index=False):
        fresh = kind(2, GaussianKernel(0.5 / bandwidth**2), reg)
        if kind is KernelSIR:
            assert score == pytest.approx(r2_score(Y, cross_val_predict(fresh, X, Y, cv=folds)), abs=1e-7)
        else:
            assert score == pytest.approx(cross_val_score(fresh, X, target, cv=folds).mean(), abs=1e-7)
    bandwidth, reg, best = model.cv_results_.iloc[0]
    assert best == model.cv_results_["score"].max()
    fresh = kind(2, GaussianKernel(0.5 / bandwidth**2), reg, seed=3).fit(X, target)
    np.testing.assert_array_equal(model.transform(X), fresh.transform(X))


@pytest.mark.parametrize(("kernel", "count"), [(None, 3 + 1), (LinearKernel(), 1 + 1)])
def test_one_factorisation_serves_all_ridges_and_folds(monkeypatch, kernel, count):
    calls, factorise = [], canonical.factorised_view
    monkeypatch.setattr(canonical, "factorised_view", lambda *a, **k: calls.append(1) or factorise(*a, **k))
    KernelFDA(kernel=kernel, cv=GRID).fit(X, CLASSES)
    assert len(calls) == count


def test_a_search_survives_a_class_of_one_a_rare_response_and_a_subsample(monkeypatch):
    monkeypatch.setattr(search, "MOST_ROWS", 45)
    rare = (np.arange(90) == 5).astype(int)
    for kind, target in (
        (KernelFDA, CLASSES + 9 * rare),
        (KernelFDA, rare),
        (KernelSIR, rare),
    ):
        assert np.isfinite(kind(cv=GRID).fit(X, target).cv_results_["score"]).all()
    with pytest.raises(ValueError, match="Y, in the rows that cv draws, is constant"):
        KernelCCA(cv=GRID).fit(X, rare)


@pytest.mark.parametrize("name", [name for name, kernel in KERNELS.items() if "b" in kernel.uses])
def test_a_widened_kernel_is_the_one_named_with_that_bandwidth(name):
    wide = named_kernel(name, b=2, dimension=2).widened(3)
    np.testing.assert_allclose(wide(X[:5]), named_kernel(name, b=2 / 9, dimension=2)(X[:5]), rtol=1e-13)


def test_the_p_value_is_the_exact_permutation_tests():
    u, v = X[:7, 0], X[:7, 0] + 2 * X[:7, 1]
    exact = stats.pearsonr(u, v, alternative="greater", method=stats.PermutationMethod(np.inf))
    test = permutation_test(u, v, permutations=20_000)
    assert test.correlation == pytest.approx(exact.statistic)
    assert test.p_value == pytest.approx(exact.pvalue, abs=4 * np.sqrt(exact.pvalue / 20_000))
    assert permutation_test(u, np.ones(7)).p_value == 1
    assert permutation_test(X[:, 0], X[:, 0], permutations=99).p_value == 0.01
