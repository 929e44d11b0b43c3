"""KernelFeatures against the Gram matrix that it stands for."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from kpca_core import GaussianKernel
from kpca_core.estimators import KernelFeatures

SAMPLE, FRESH = np.split(np.random.default_rng(0).normal(size=(450, 2)), [400])
KERNEL, GRAM = GaussianKernel(0.3), rbf_kernel(SAMPLE, gamma=0.3)


def test_inner_products_are_the_kernel():
    model = KernelFeatures(kernel=KERNEL).fit(SAMPLE)
    features = model.transform(SAMPLE)
    assert model.n_components_ == features.shape[1] == len(model.landmarks_) < 200
    assert model.error_ <= 1e-8
    np.testing.assert_allclose(features @ features.T, GRAM, atol=400 * 1e-8)
    wanted = rbf_kernel(FRESH, SAMPLE, gamma=0.3)
    np.testing.assert_allclose(model.transform(FRESH) @ features.T, wanted, atol=1e-4)


@pytest.mark.parametrize("limit", [{"n_components": 12}, {"memory": 12 * 8 * 400}])
def test_a_limit_stops_it_with_the_true_error(limit):
    model = KernelFeatures(kernel=KERNEL, **limit)
    features = model.fit_transform(SAMPLE)
    left = GRAM - features @ features.T
    assert features.shape == (400, 12)
    assert model.error_ == pytest.approx(np.trace(left) / 400, rel=1e-10)
    assert np.linalg.eigvalsh(left)[0] > -1e-11


def test_equal_rows_need_one_feature():
    np.testing.assert_allclose(KernelFeatures(5).fit_transform(np.full((20, 3), 7)), np.ones((20, 1)))
