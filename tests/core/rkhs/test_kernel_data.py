import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.spatial.distance import cdist

from kpca_core import BrownianKernel, GaussianKernel, LinearKernel, PolynomialKernel
from kpca_core.rkhs.kernel_data import KINDS, TooLargeError, kernel_data

SAMPLE, NEW = np.random.default_rng(0).normal(size=(2, 40, 3))
KERNEL = GaussianKernel(b=0.4)


def gaussian(x, y):
    return np.exp(-0.4 * cdist(x, y, "sqeuclidean"))


def test_complete_features_give_back_the_gram_matrix():
    data = kernel_data(KERNEL, SAMPLE)
    assert data.matrix @ data.matrix.T == pytest.approx(gaussian(SAMPLE, SAMPLE), abs=1e-11)
    assert data(NEW) @ data.matrix.T == pytest.approx(gaussian(NEW, SAMPLE), abs=1e-11)


def test_full_kernel_data_is_the_gram_matrix_repeated_rows_and_all():
    sample = np.vstack([SAMPLE, SAMPLE[:5]])
    data = kernel_data(KERNEL, sample, kind="full", n_landmarks=3)
    assert data.matrix == pytest.approx(gaussian(sample, sample), abs=1e-13)
    assert data(NEW) == pytest.approx(gaussian(NEW, sample), abs=1e-13)
    assert data.left_out == 0


def test_reduced_kernel_data_spans_the_features_space():
    sample = np.vstack([SAMPLE[:5], SAMPLE])
    reduced, features = (kernel_data(KERNEL, sample, kind=k, n_landmarks=12) for k in ("reduced", "features"))
    assert reduced.matrix.shape == (45, 12)
    assert reduced(NEW) == pytest.approx(gaussian(NEW, sample[reduced.landmark_rows]), abs=1e-13)
    assert subspace_angles(reduced.matrix, features.matrix).max() < 1e-11
    assert features.matrix[features.landmark_rows] == pytest.approx(features.lower, abs=1e-12)


def test_what_is_left_out_is_nystroms_remainder():
    data = kernel_data(KERNEL, SAMPLE, n_landmarks=10)
    cross = gaussian(SAMPLE, data.landmarks)
    nystrom = cross @ np.linalg.solve(gaussian(data.landmarks, data.landmarks), cross.T)
    assert data.matrix @ data.matrix.T == pytest.approx(nystrom, abs=1e-11)
    assert data.left_out == pytest.approx(1 - np.trace(nystrom) / 40)


def test_a_ridge_on_the_features_is_kernel_ridge_regression():
    y, data = np.sin(SAMPLE[:, 0]), kernel_data(KERNEL, SAMPLE)
    weights = np.linalg.solve(data.matrix.T @ data.matrix + 0.1 * np.eye(40), data.matrix.T @ y)
    dual = np.linalg.solve(gaussian(SAMPLE, SAMPLE) + 0.1 * np.eye(40), y)
    assert data(NEW) @ weights == pytest.approx(gaussian(NEW, SAMPLE) @ dual, abs=1e-10)


def test_a_kernel_of_finite_rank_gets_no_more_columns_than_that():
    data = kernel_data(PolynomialKernel(2), SAMPLE)
    assert data.matrix.shape == (40, 10)
    assert data(NEW) @ data(NEW).T == pytest.approx((1 + NEW @ NEW.T) ** 2, abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_size_past_the_limit_is_refused(kind):
    with pytest.raises(TooLargeError, match="room for 125 landmarks"):
        kernel_data(KERNEL, np.arange(200_000), kind=kind)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kernel_data(KERNEL, SAMPLE, kind="some"), "kind must be one of"),
        (lambda: kernel_data(KERNEL, SAMPLE, n_landmarks=0), "n_landmarks must be at least 1"),
        (lambda: kernel_data(LinearKernel(), np.zeros(5)), "zero on the whole sample"),
        (lambda: kernel_data(KERNEL, SAMPLE)(NEW[:, :2]), "points has dimension 2"),
        (lambda: kernel_data(BrownianKernel(), [1, 2])([-1]), "points"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
