"""The contract that every kernel keeps, and each one's formula against a peer's."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import kernels as peer
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel

from kpca_core import (
    BrownianKernel,
    FunctionKernel,
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    Matern32Kernel,
    Matern52Kernel,
    NotPositiveDefiniteError,
    PeriodicKernel,
    PolynomialKernel,
    WindowKernel,
    analyze,
    gram_spectrum,
    named_kernel,
)
from kpca_core.common import ArgumentError
from kpca_core.kernels import KERNELS
from kpca_core.kernels.base import StationaryKernel
from support.accuracy import assert_honest, textbook

CONTRACT = [
    (named_kernel(name, b=0.4, dimension=dimension), dimension)
    for name in KERNELS
    for dimension in ((1,) if name == "brownian" else (1, 5))
] + [(FunctionKernel(rbf_kernel, bound=1), 3), (PolynomialKernel(3, offset=0), 2), (GaussianKernel(1e-3), 2)]


def points(count, dimension, seed=0):
    return np.random.default_rng(seed).uniform(0, 2, (count, dimension))


@pytest.mark.parametrize(("kernel", "dimension"), CONTRACT, ids=lambda value: repr(value)[:24])
class TestContract:
    def test_shapes_symmetry_definiteness_and_diagonal(self, kernel, dimension):
        x, y = points(70, dimension), points(11, dimension, 1)
        gram = kernel(x)
        assert kernel(x, y).shape == (70, 11)
        assert_allclose(kernel(x, y), kernel(y, x).T, rtol=1e-13)
        assert np.linalg.eigvalsh(gram)[0] > -1e-14 * np.trace(gram)
        assert_allclose(kernel.diagonal(x), np.diagonal(gram), rtol=1e-13)
        assert_array_equal(x, points(70, dimension))

    def test_what_it_claims_of_itself(self, kernel, dimension):
        x = points(70, dimension) - kernel.isotropic / 2  # A kernel of the angle needs both signs.
        assert kernel.diagonal(x).max() <= kernel.radius_squared(np.linalg.norm(x, axis=1).max()) * (
            1 + 1e-14
        )
        assert not kernel.non_negative or kernel(x).min() >= 0
        centring = np.eye(70) - 1 / 70
        for centered, gram in ((False, kernel(x)), (True, centring @ kernel(x) @ centring)):
            if (limit := kernel.feature_dimension(dimension, centered)) < 70:
                assert np.linalg.matrix_rank(gram, 1e-10) == limit
        assert_allclose(centring @ kernel.for_centring(x).matrix(x, x) @ centring, gram, atol=1e-12)

    def test_it_is_a_frozen_value(self, kernel, dimension):
        copy = pickle.loads(pickle.dumps(kernel))
        assert copy == kernel
        assert hash(copy) == hash(kernel)
        with pytest.raises(AttributeError):
            kernel.b = 1

    @pytest.mark.parametrize("solver", ["auto", "low_rank"])
    def test_the_solvers_take_it(self, kernel, dimension, solver):
        x, z = points(130, dimension) - kernel.isotropic / 2, points(20, dimension, 1)
        count = int(min(2, kernel.feature_dimension(dimension, True) - 1))
        study = analyze(kernel, x, z, n_components=3, centered=True, solver=solver)
        exact = textbook(kernel, x, z, max(count, 1), centered=True)
        assert_allclose(study.spectrum.eigenvalues[0], exact["gram_eigenvalue"][0], rtol=1e-4)
        if solver == "low_rank" and np.any(study.spectrum.eigenvalue.truncation > 1e-12):
            assert_honest(study, exact)


WINDOW = np.array([[2, 0.5], [0.5, 1]])


def window_density(x, y):
    normal = multivariate_normal(cov=WINDOW)
    return normal.pdf(x[:, None] - y) / normal.pdf([0, 0])


@pytest.mark.parametrize(
    ("kernel", "formula", "dimension"),
    [
        (GaussianKernel(0.7), lambda x, y: rbf_kernel(x, y, gamma=0.7), 6),
        (WindowKernel(WINDOW), window_density, 2),
        (LaplacianKernel(2), peer.Matern(0.5, nu=0.5), 3),
        (Matern32Kernel(0.7), peer.Matern(0.7, nu=1.5), 3),
        (Matern52Kernel(0.7), peer.Matern(0.7, nu=2.5), 3),
        (PeriodicKernel(4), peer.ExpSineSquared(0.5, 2 * np.pi), 1),
        (BrownianKernel(), lambda x, y: (x + y.T - abs(x - y.T)) / 2, 1),
        (LinearKernel(), linear_kernel, 3),
        (PolynomialKernel(3, 0.5), lambda x, y: polynomial_kernel(x, y, 3, 1, 0.5), 3),
    ],
)
def test_the_formula(kernel, formula, dimension):
    x, y = points(12, dimension), points(10, dimension, 1)
    assert_allclose(kernel(x, y), formula(x, y), rtol=1e-12)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: WindowKernel([[1, 2], [2, 1]]), "window must be positive definite"),
        (lambda: WindowKernel([[1, 0.1], [0, 1]]), "symmetric"),
        (lambda: PolynomialKernel(2, -1), "offset"),
        (lambda: PolynomialKernel(1.5), "degree"),
        (lambda: LaplacianKernel(0), "c must be positive"),
        (lambda: named_kernel("rbf"), "kernel must be one of"),
        (
            lambda: gram_spectrum(BrownianKernel(), [1, -1]),
            "sample must be one-dimensional and never negative",
        ),
        (lambda: gram_spectrum(PolynomialKernel(9), [1e50]), "rescale"),
        (lambda: gram_spectrum(rbf_kernel, [1, 2]), "FunctionKernel"),
        (lambda: gram_spectrum(FunctionKernel(lambda x, y: 1.0), [1, 2]), "must return a real 2 × 2 matrix"),
        (lambda: analyze(FunctionKernel(linear_kernel, bound=1), [1, 2], [1]), "radius_squared is 1"),
    ],
)
def test_bad_kernels_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_an_indefinite_function_comes_with_a_witness():
    kernel = FunctionKernel(lambda x, y: np.tanh(x @ y.T - 1))
    with pytest.raises(NotPositiveDefiniteError) as caught:
        gram_spectrum(kernel, points(30, 2))
    witness = caught.value
    assert witness.coefficients @ kernel(witness.points) @ witness.coefficients == pytest.approx(
        witness.value
    )
    assert witness.value < 0


def test_a_new_stationary_kernel_has_its_numbers_checked():
    @dataclass(frozen=True)
    class Flat(StationaryKernel):
        b: float
        power: float

        def matrix(self, x, y):
            return np.ones((len(x), len(y)))

    with pytest.raises(ArgumentError) as refused:
        Flat(1, -1)
    assert refused.value.argument == "power"
