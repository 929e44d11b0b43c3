"""KFDA, KCCA and KSIR in scikit-learn's tools, and on problems that are barely there."""

import enum
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_circles
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from kpca_core import FunctionKernel, GaussianKernel, LinearKernel, NotPositiveDefiniteError, PolynomialKernel
from kpca_core.canonical.methods import quantile_slices
from kpca_core.estimators import KernelCCA, KernelFDA, KernelSIR

X, RING = make_circles(90, factor=0.3, noise=0.05, random_state=0)
THREE = np.arange(90) % 3


@pytest.fixture(params=[KernelFDA, KernelCCA, KernelSIR])
def kind(request):
    return request.param


def test_passes_scikit_learns_checks(kind):
    results = check_estimator(kind(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_search_over_a_pipeline_finds_the_bandwidth_that_tells_two_rings(kind):
    pipeline, name = make_pipeline(StandardScaler(), kind(1)), kind.__name__.lower()
    grid = {f"{name}__kernel__b": [1e-9, 1, 1e6]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, RING)
    assert search.best_estimator_[name].kernel_ == GaussianKernel(1)
    assert search.best_score_ > 0.95


def test_pandas_output_and_a_pickle(kind):
    frame = pd.DataFrame(X, columns=["u", "v"], index=np.arange(90)[::-1])
    model = kind().set_output(transform="pandas")
    output = model.fit_transform(frame, THREE)
    assert list(output) == [f"{kind.__name__.lower()}{i}" for i in range(2)]
    assert output.equals(pickle.loads(pickle.dumps(model)).transform(frame))
    assert output.index.equals(frame.index)


@pytest.mark.parametrize(
    "setting",
    [
        {"n_components": 0},
        {"kernel": "sigmoid"},
        {"reg": -1},
        {"reg": np.nan},
        {"cv": 1},
        {"cv": True},
        {"cv": 40},
    ],
)
def test_a_bad_setting_is_named_and_leaves_no_earlier_fit(kind, setting):
    model = kind().fit(X, RING).set_params(**setting)
    with pytest.raises(ValueError, match=next(iter(setting))):
        model.fit(X, RING)
    with pytest.raises(NotFittedError):
        model.transform(X)


@pytest.mark.parametrize(
    ("points", "target", "cause"),
    [
        (X, np.ones(90), "only one class|[yY] is constant"),
        (np.full((90, 2), 0.1), RING, "X is constant"),
        (X, RING[:-1], "X has 90 rows, but [yY] has 89"),
        (X[:1], RING[:1], "1 sample"),
        (X, np.where(np.arange(90) == 7, np.nan, RING), "row 7 holds NaN"),
    ],
)
@pytest.mark.parametrize("kernel", [None, LinearKernel()])
def test_a_problem_that_is_not_there_is_named(kind, kernel, points, target, cause):
    with pytest.raises(ValueError, match=cause):
        kind(kernel=kernel).fit(points, target)


def test_a_kernel_that_is_blind_or_not_definite_is_named(kind):
    with pytest.raises(ValueError, match="constant in feature space"):
        kind(kernel=PolynomialKernel(2, offset=0)).fit(np.resize([[1.0], [-1.0]], (90, 1)), RING)
    with pytest.raises(NotPositiveDefiniteError):
        kind(kernel=FunctionKernel(lambda x, y: np.cos(5 * (x @ y.T)))).fit(X, RING)


@pytest.mark.parametrize("reg", [0, 1e-3])
def test_there_are_no_more_components_than_the_ranks_allow(kind, reg):
    on_a_line = np.column_stack([X[:, 0], 3 * X[:, 0] + 1, np.full(90, 0.1)])
    assert kind(5, LinearKernel(), reg).fit_transform(on_a_line, THREE).shape == (90, 1)
    assert kind(5, None, 1e-3).fit(X, THREE).n_components_ == 2
    assert kind(5, GaussianKernel(1), reg).fit(np.sign(X[:, :1]), THREE).n_components_ == 1


@given(
    rows=st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=2, max_size=9),
    scale=st.sampled_from([1e-20, 1, 1e20]),
    kernel=st.sampled_from(
        [None, LinearKernel(), GaussianKernel(1e-9), GaussianKernel(1e9), PolynomialKernel(3)]
    ),
    reg=st.sampled_from([0, 1e-300, 1e-3, 1e9]),
)
def test_tiny_problems_get_numbers_or_a_named_cause(rows, scale, kernel, reg):
    points, target = np.array(rows)[:, :2] * scale, np.array(rows)[:, 2]
    for kind in (KernelFDA, KernelCCA, KernelSIR):
        model = kind(3, kernel, reg)
        try:
            model.fit(points, target)
        except ValueError as error:
            assert any(cause in str(error) for cause in ("constant", "one class", "no spread"))  # noqa: PT017
            continue
        outputs = [model.transform(points + scale), model.score(points, target), model.error_]
        outputs += [model.predict_proba(points + scale)] if kind is KernelFDA else []
        assert all(np.isfinite(output).all() for output in outputs)


@pytest.mark.parametrize("names", [["in", "out"], [True, False], [0.5, -1.5], [1, "a"], [10**15, -3]])
def test_any_labels(names):
    labels = [names[ring] for ring in RING]
    model = KernelFDA().fit(X, labels)
    assert model.predict(X).tolist() == labels
    assert model.score(X, labels) == 1
    assert KernelFDA().fit(X, pd.Series(labels, dtype="category")).predict(X).tolist() == labels


def test_a_class_of_one_is_found_again():
    points, labels = np.vstack([X, [[3, 3]]]), [*RING, 7]
    assert KernelFDA().fit(points, labels).predict([[3, 3], [0, 0]]).tolist() == [7, 1]


def test_priors_shift_the_log_posteriors_and_n_components_does_not():
    model = KernelFDA(1).fit(X, THREE)
    assert_array_equal(model.predict_proba(X), KernelFDA(2).fit(X, THREE).predict_proba(X))
    reweighted = model.predict_proba(X) * [1, 0, 3]
    reweighted /= reweighted.sum(axis=1, keepdims=True)
    for other in (model.with_priors([1, 0, 3]), KernelFDA(priors={2: 0.75, 0: 0.25, 1: 0}).fit(X, THREE)):
        assert_allclose(other.predict_proba(X), reweighted, atol=1e-12)
    assert_allclose(model.priors_, 1 / 3)
    for priors in ([1, 1], [1, -1, 1], [0, 0, 0], {0: 1, 1: 1, 5: 1}, "abc"):
        with pytest.raises(ValueError, match="priors"):
            model.with_priors(priors)


def test_each_view_has_its_own_kernel_and_its_columns_are_checked():
    other = pd.DataFrame({"a": 100 * X[:, 0] ** 2, "b": X[:, 1]})
    model = KernelCCA().fit(X, other)
    assert (model.kernel_, model.kernel_y_) == tuple(map(GaussianKernel.from_median, (X, other)))
    assert KernelCCA().set_params(kernel_y__b=2).fit(X, other).kernel_y_ == GaussianKernel(2)
    for wrong, cause in ((other[["b", "a"]], "same order"), (other[["a"]], "dimension"), (other[1:], "89")):
        with pytest.raises(ValueError, match=cause):
            model.transform(X, wrong)


@pytest.mark.parametrize(
    ("response", "sizes"),
    [(np.arange(20), [5] * 4), ([0] * 15 + [1, 2, 3, 4, 5], [15, 5]), ([1, 2, 3, 4, 5] + [9] * 95, [5, 95])],
)
def test_slices_are_even_and_keep_ties_together(response, sizes):
    assert_array_equal(
        quantile_slices(np.array(response)[::-1], 4)[::-1], np.repeat(range(len(sizes)), sizes)
    )


def test_labels_without_an_order_and_a_response_in_disguise():
    ring = enum.Enum("Ring", "OUTER INNER")
    labels = [ring(place + 1) for place in RING]
    assert KernelFDA().fit(X, labels).predict(X).tolist() == labels
    with pytest.raises(ValueError, match="looks continuous"):
        KernelFDA().fit(X, X[:, 0].astype(object))


def test_a_score_that_would_mean_nothing_is_refused():
    model = KernelFDA().fit(X, RING)
    assert model.score(X, np.where(THREE, RING, 1 - RING), sample_weight=THREE) == 1
    for weights in (np.zeros(90), np.ones(89), np.full(90, np.nan)):
        with pytest.raises(ValueError, match="sample_weight"):
            model.score(X, RING, weights)
    with pytest.raises(ValueError, match="one is text"):
        model.score(X, RING.astype(str))
    with pytest.raises(ValueError, match="at least 2"):
        KernelSIR().fit(X, RING).score(X[:1], RING[:1])


def test_a_range_whose_square_would_underflow_is_named(kind):
    with pytest.raises(ValueError, match="range of X"):
        kind(kernel=LinearKernel()).fit(X * 1e-170, RING)


def test_the_second_view_goes_by_either_name():
    upper, lower = KernelCCA().fit(X, Y=RING), KernelCCA().fit(X, y=RING)
    assert_array_equal(upper.transform(X, y=RING), lower.transform(X, Y=RING))
    assert upper.score(X, Y=RING) == lower.score(X, y=RING)
    with pytest.raises(ValueError, match="not both"):
        upper.transform(X, RING, y=RING)
