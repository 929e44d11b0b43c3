"""KernelNovelty against the conformal rule by hand, the Beta law, and Hotelling's T² from NumPy."""

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn import config_context
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from kpca_core import GaussianKernel
from kpca_core.estimators import KernelNovelty, KernelPCA
from kpca_core.uses import rows_needed

X, NORMAL, NEW = np.random.default_rng(0).normal(size=(3, 199, 4))


@pytest.mark.filterwarnings("ignore:false_alarms=0.1 needs")
@pytest.mark.parametrize("hotelling", [False, True])
def test_passes_scikit_learns_checks(hotelling):
    results = check_estimator(KernelNovelty(false_alarms=0.1, hotelling=hotelling), on_skip=None)
    assert {"check_outliers_train", "check_estimator_sparse_array"} <= {r["check_name"] for r in results}


@pytest.mark.parametrize(("rate", "rank"), [(0.005, 1), (0.01, 2), (0.029, 5), (0.07, 14)])
def test_p_values_and_the_limit_follow_the_conformal_rule(rate, rank):
    watch, pca = (
        KernelNovelty(8, false_alarms=rate, mahalanobis=False).fit(X, calibration=NORMAL),
        KernelPCA(8).fit(X),
    )
    known, new = pca.residuals(NORMAL), pca.residuals(1.3 * NEW)
    p = (1 + (known >= new[:, None]).sum(axis=1)) / 200
    np.testing.assert_allclose(watch.residuals(1.3 * NEW), new, rtol=1e-10)
    np.testing.assert_array_equal(watch.p_values(1.3 * NEW), p)
    np.testing.assert_array_equal(watch.predict(1.3 * NEW), np.where(p <= rate, -1, 1))
    assert watch.limit_ == pytest.approx(np.sort(known)[-rank], rel=1e-9)
    assert watch.rate_range_ == pytest.approx(stats.beta(rank, 200 - rank).interval(0.9))


def test_the_rate_holds_on_average_and_the_training_rows_limit_does_not():
    rng, rates = np.random.default_rng(1), []
    for _ in range(60):
        train, normal, new = rng.normal(size=(60, 8)), rng.normal(size=(99, 8)), rng.normal(size=(400, 8))
        fits = [
            KernelNovelty(false_alarms=0.05, mahalanobis=False).fit(train, calibration=rows)
            for rows in (normal, train)
        ]
        fits.append(KernelNovelty(false_alarms=0.04).fit(train, calibration=normal))
        rates.append([np.mean(fit.predict(new) < 0) for fit in fits])
    held_out, training, shared = np.mean(rates, axis=0)
    assert 0.02 < shared < 0.04  # between either measure's rate and their sum
    assert held_out == pytest.approx(0.05, abs=0.009)  # three standard errors
    assert training > 0.15


def test_a_copy_of_a_normal_row_ties_with_it_whatever_its_batch():
    kinds = np.random.default_rng(2).normal(size=(30, 6))
    watch = KernelNovelty(5).fit(np.repeat(kinds, 5, axis=0), calibration=np.tile(kinds, (10, 1)))
    assert all(np.all(watch.predict(kinds[start:]) == 1) for start in range(30))
    assert watch.p_values(kinds).min() == 2 * 11 / 301
    assert watch.rate_range_[0] == 0


def test_too_few_rows_give_a_warning_and_no_alarm():
    assert [rows_needed(rate) for rate in (0.01, 0.001, 0.03, 0.05, 0.1)] == [99, 999, 33, 19, 9]
    with pytest.warns(UserWarning, match="needs 99 rows for the limit, but has 98"):
        watch = KernelNovelty().fit(X, calibration=NORMAL[:98])
    assert (watch.limit_, watch.predict(100 * NEW).min()) == (np.inf, 1)
    assert KernelNovelty().fit(X, calibration=NORMAL[:99]).predict(100 * NEW).max() == -1


def test_a_group_stays_on_one_side_and_counts_once():
    rows, groups = np.repeat(X[:100], 3, axis=0), np.repeat(np.arange(100), 3)
    watch = KernelNovelty(None, false_alarms=0.1).fit(rows, groups=groups)
    assert (watch.n_calibration_, watch.pca_.n_components_) == (30, 69)
    assert watch.watch_.residuals.min() > 1e-6  # A row that the fit had seen would have none.
    with pytest.warns(UserWarning, match="needs 99 groups"):
        KernelNovelty().fit(X, calibration=rows[:150], groups=groups[:150])


def test_in_time_order_the_last_rows_give_the_limit():
    watch = KernelNovelty(5, false_alarms=0.1, ordered=True, held_out_share=0.5).fit(X[:100])
    assert watch.limit_ == KernelNovelty(5, false_alarms=0.1).fit(X[:50], calibration=X[50:100]).limit_


def test_t_squared_is_the_mahalanobis_distance_and_shares_the_rate():
    watch = KernelNovelty(4, "linear", 0.1, hotelling=True).fit(X, calibration=NORMAL)
    inverse = np.linalg.inv(np.cov(X.T, bias=True))
    known, new = (np.einsum("ij,jk,ik->i", z, inverse, z) for z in (NORMAL - X.mean(0), NEW - X.mean(0)))
    np.testing.assert_allclose(watch.t_squared(NEW), new)
    assert watch.t_squared_limit_ == pytest.approx(np.sort(known)[-10])
    assert not watch.residuals(1e3 * NEW).any()  # Four axes span it all: what is left is rounding.
    np.testing.assert_array_equal(watch.predict(NEW) < 0, new > watch.t_squared_limit_)
    np.testing.assert_array_equal(watch.predict(NEW) < 0, watch.p_values(NEW) <= 0.1)


def test_blame_names_the_column_that_broke_the_relation():
    load = np.random.default_rng(3).uniform(-1, 1, (500, 1))
    rows = np.hstack([load, load**3, np.sin(load), np.exp(load), -load, np.tanh(2 * load)])
    watch, broken = KernelNovelty(10).fit(rows), rows[:6] + 1.5 * np.eye(6)
    assert np.abs(watch.blame(broken)).argmax(axis=1).tolist() == list(range(6))
    assert watch.predict(broken).max() == -1


def test_sparse_rows_and_a_precomputed_kernel_give_the_same_answer():
    def p_values(kernel, train, new):
        return KernelNovelty(6, kernel, 0.1).fit(train).p_values(new)

    expected = p_values(GaussianKernel(0.25), X, NEW)
    np.testing.assert_array_equal(p_values("rbf", sparse.csr_matrix(X), sparse.coo_array(NEW)), expected)
    alone = KernelNovelty(6, "rbf", 0.1, mahalanobis=False).fit(X).p_values(NEW)
    np.testing.assert_array_equal(p_values("precomputed", rbf_kernel(X), rbf_kernel(NEW, X)), alone)


def test_a_single_column_is_watched_too():
    watch = KernelNovelty(false_alarms=0.05).fit(X[:, :1], calibration=NORMAL[:, :1])
    assert watch.predict([[0], [0.7], [6], [-6]]).tolist() == [1, 1, -1, -1]
    np.testing.assert_allclose(watch.residuals([[6]]), watch.pca_.residuals([[6]]), rtol=1e-3)


def test_components_that_span_everything_give_a_warning():
    with pytest.warns(UserWarning, match="spans all 4 dimensions"):
        assert (
            KernelNovelty(kernel="linear", mahalanobis=False).fit(X, calibration=NORMAL).rate_range_[0] == 0
        )


def test_the_distance_has_half_the_rate_and_sees_a_small_break_of_a_linear_relation():
    train, normal, new = (
        np.c_[rows, rows[:, :2].sum(axis=1) + 0.02 * rows[::-1, 3]] for rows in (X, NORMAL, NEW)
    )
    new[:, -1] += 0.2
    watch, scaler = KernelNovelty().fit(train, calibration=normal), StandardScaler().fit(train)
    inverse = np.linalg.inv(np.corrcoef(train.T) + 1e-4 * np.eye(5))
    known = np.einsum("ij,jk,ik->i", z := scaler.transform(normal), inverse, z)
    assert watch.distance_limit_ == pytest.approx(known.max())
    assert watch.limit_ == pytest.approx(watch.residuals(normal).max())
    assert np.all(watch.predict(new) < 0)
    np.testing.assert_array_equal(
        watch.decision_function(NEW[:, [0, 1, 2, 3, 0]]) < 0, watch.p_values(NEW[:, [0, 1, 2, 3, 0]]) <= 0.01
    )
    fewer = KernelNovelty().fit(train, calibration=normal[:198])
    assert (fewer.distance_limit_, fewer.limit_) == (
        np.inf,
        pytest.approx(watch.residuals(normal[:198]).max()),
    )
    assert np.mean(fewer.predict(new) < 0) < 0.1


@pytest.mark.parametrize("hotelling", [False, True])
def test_with_too_few_rows_the_scores_still_rank(hotelling):
    with pytest.warns(UserWarning, match="needs"):
        watch = KernelNovelty(3, hotelling=hotelling).fit(X[:60])
    rows = np.outer([0, 3, 4], [1, 0, 0, 0]) + np.outer([0, 0, 2], [0, 1, 1, 1])
    decisions = watch.decision_function(rows)
    assert decisions[0] > decisions[1] > decisions[2] > 0
    np.testing.assert_allclose(decisions, watch.score_samples(rows) - watch.offset_)


@pytest.mark.parametrize(("scale", "shift"), [(100, 500), (3, 0), (0.1, 0.8), ([4, 1, 1, 1], 0)])
def test_a_pipeline_refuses_calibration_rows_that_it_has_not_scaled(scale, shift):
    train, normal, new = (scale * rows + shift for rows in (X, NORMAL, 2 * NEW))
    with pytest.raises(ValueError, match="transform_input"):
        make_pipeline(StandardScaler(), KernelNovelty()).fit(train, kernelnovelty__calibration=normal)
    with config_context(enable_metadata_routing=True):
        last = KernelNovelty().set_fit_request(calibration=True)
        pipeline = make_pipeline(StandardScaler(), last, transform_input=["calibration"])
        found = pipeline.fit(train, calibration=normal).predict(new)
    scaled = StandardScaler().fit(train).transform
    expected = KernelNovelty().fit(scaled(train), calibration=scaled(normal)).predict(scaled(new))
    np.testing.assert_array_equal(found, expected)
