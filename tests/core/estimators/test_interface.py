"""Both estimators as scikit-learn's tools use them."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.datasets import make_circles
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from kpca_core import GaussianKernel
from kpca_core.estimators import KernelFeatures, KernelPCA

X, Y = make_circles(150, factor=0.3, noise=0.05, random_state=0)


@pytest.fixture(params=[KernelPCA, KernelFeatures])
def kind(request):
    return request.param


@pytest.mark.parametrize("kernel", [None, GaussianKernel(0.1)])
def test_passes_scikit_learns_checks(kind, kernel):
    results = check_estimator(kind(kernel=kernel), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("kernel", [None, GaussianKernel(7)])
def test_grid_search_finds_the_bandwidth_that_separates_two_rings(kind, kernel):
    pipeline = Pipeline([("map", kind(8, kernel)), ("classify", RidgeClassifier())])
    search = GridSearchCV(pipeline, {"map__kernel__b": [1e-6, 2, 1e6]}, cv=3, error_score="raise").fit(X, Y)
    assert search.best_estimator_["map"].kernel_ == GaussianKernel(2)
    assert search.best_score_ == 1
    assert pipeline["map"].kernel is kernel


def test_set_params_replaces_the_kernel_and_clone_keeps_it(kind):
    kernel = GaussianKernel(1)
    model = kind(3, kernel, seed=4).set_params(kernel__b=5)
    assert (kernel.b, model.get_params()["kernel__b"]) == (1, 5)
    assert clone(model).get_params() == model.get_params()
    assert model.set_params(kernel__b=2, kernel=GaussianKernel(9)).kernel == GaussianKernel(2)
    with pytest.raises(ValueError, match="kernel__gamma"):
        model.set_params(kernel__gamma=1)


def test_no_kernel_means_the_median_bandwidth(kind):
    model = kind().fit(X)
    assert model.kernel is None
    assert model.kernel_.b == pytest.approx(0.5 / np.median(pdist(X)) ** 2, rel=1e-14)


def test_pandas_output_keeps_the_index_and_checks_the_columns(kind):
    frame = pd.DataFrame(X, columns=["u", "v"], index=np.arange(len(X))[::-1])
    model = kind(3).set_output(transform="pandas")
    for output in (model.fit_transform(frame), model.transform(frame)):
        assert list(output.columns) == [f"{kind.__name__.lower()}{i}" for i in range(3)]
        assert output.index.equals(frame.index)
        np.testing.assert_array_equal(output, kind(3).fit_transform(X))
    with pytest.raises(ValueError, match="same order"):
        model.transform(frame[["v", "u"]])


@pytest.mark.parametrize("dimension", [1, 2])
@pytest.mark.parametrize("b", [1e-5, 1, 1e3])
def test_a_pickle_gives_the_same_numbers(kind, dimension, b):
    points, shares = X[:, :dimension], []
    model = kind(5, GaussianKernel(b)).fit(points, progress=lambda _, share: shares.append(share))
    assert shares
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.transform(points + 0.1), model.transform(points + 0.1))


def test_a_fit_does_not_follow_later_changes_to_the_data(kind):
    points = X.copy()
    model = kind(3).fit(points)
    before = model.transform(X)
    points[:] = 0
    np.testing.assert_array_equal(model.transform(X), before)


@pytest.mark.parametrize(
    "setting", [{"n_components": 0}, {"kernel": "rfb"}, {"tolerance": 2}, {"memory": 0}, {"seed": None}]
)
def test_a_bad_setting_is_named_and_leaves_the_estimator_unfitted(kind, setting):
    model = kind(**setting)
    with pytest.raises(ValueError, match=next(iter(setting))):
        model.fit(X)
    with pytest.raises(NotFittedError):
        model.transform(X)


def test_masked_entries_are_refused(kind):
    with pytest.raises(ValueError, match="X has masked entries"):
        kind().fit(np.ma.masked_greater(X, 1))


@pytest.mark.slow
def test_the_core_alone_does_not_load_scikit_learn():
    script = "import sys, kpca_core; print('sklearn' in sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert output.stdout.strip() == "False"
