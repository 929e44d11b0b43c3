import numpy as np
import pytest
from numpy.testing import assert_allclose

from kpca_core.solvers.mercer import MercerBasis

X = np.linspace(-1.5, 2.5, 9)


@pytest.mark.parametrize("basis", [MercerBasis(3, 0.25), MercerBasis(0.1, 2, 1), MercerBasis(80, 0.01, 0.5)])
def test_the_features_sum_to_the_kernel_and_to_one(basis):
    features = basis.features(X, 1500)
    assert_allclose(features.T @ features, np.exp(-basis.b * (X[:, None] - X) ** 2), atol=1e-12)
    assert_allclose(basis.unit_function(1500) @ features, 1, rtol=1e-12)


def test_the_features_are_orthogonal_under_the_density():
    basis = MercerBasis(3, 0.25)
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    features = basis.features(nodes / 2, 8)
    eigenvalues = basis.first_eigenvalue * basis.ratio ** np.arange(8)
    assert_allclose((features * weights / weights.sum()) @ features.T, np.diag(eigenvalues), atol=1e-12)
