"""Inputs that break other tools, in every solver, and at sizes that do not fall back on the dense one."""

import tracemalloc
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from kpca_core import GaussianKernel, Kernel, NotPositiveDefiniteError, gram_spectrum
from kpca_core.estimators import KernelPCA
from kpca_core.solvers import SOLVERS
from kpca_core.solvers.problem import UnsuitableError
from support.oracle import exact_study

ANY_KERNEL = [name for name in SOLVERS if name not in ("deep", "banded")]
ANY_SPREAD = [name for name in SOLVERS if name != "deep"]
CASES = [(name, 1) for name in SOLVERS] + [(name, 5) for name in ANY_KERNEL]

pytestmark = pytest.mark.filterwarnings("error")
both_ways = pytest.mark.parametrize("centered", [False, True])


class Linear(Kernel):
    def matrix(self, x, y):
        return x @ y.T


class Sigmoid(Kernel):
    def matrix(self, x, y):
        return np.tanh(x @ y.T + 1)


class Box(Kernel):
    def matrix(self, x, y):
        return 1.0 * (cdist(x, y) < 1)


class Distance(Kernel):
    def matrix(self, x, y):
        return cdist(x, y)


class Dented(Kernel):
    """One small negative eigenvalue, under many large ones."""

    def matrix(self, x, y):
        return x[:, 1:] @ y[:, 1:].T - 1e-4 * np.outer(x[:, 0], y[:, 0])


@dataclass(frozen=True)
class Spoiled(Kernel):
    """The Gaussian, but for `value` wherever both points have a first coordinate over 50."""

    value: float

    def matrix(self, x, y):
        return np.where(np.outer(x[:, 0] > 50, y[:, 0] > 50), self.value, GaussianKernel(1).matrix(x, y))


def normal(m, dimension=1):
    return np.random.default_rng(0).normal(size=(m, dimension))


def gaussian_eigenvalues(b, points, centered):
    """All of them, from differences of coordinates. Centring removes a constant, so it starts from κ − 1."""
    exponent = -b * cdist(points, points, "sqeuclidean")
    gram = np.expm1(exponent) if centered else np.exp(exponent)
    if centered:
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    return np.linalg.eigvalsh(gram)[::-1] / len(points)


def assert_within_error(spectrum, truth):
    miss = np.abs(spectrum.eigenvalues - truth[: len(spectrum.error)])
    assert np.all(miss <= spectrum.error + 1e-14 * truth[0])


@both_ways
@pytest.mark.parametrize("solver", ANY_SPREAD)
@pytest.mark.parametrize(("m", "count"), [(50, 50), (50, 7), (400, 25)])
def test_when_all_eigenvalues_tie_none_is_lost(solver, m, count, centered):
    x = 100.0 * np.arange(m)
    spectrum = gram_spectrum(GaussianKernel(1), x, n_components=count, centered=centered, solver=solver)
    wanted = np.append(np.full(m - 1, 1 / m), 0 if centered else 1 / m)[:count]
    np.testing.assert_allclose(spectrum.eigenvalues, wanted, rtol=1e-12)
    assert_within_error(spectrum, wanted)


@both_ways
@pytest.mark.parametrize("solver", ANY_SPREAD)
def test_every_copy_of_a_repeated_eigenvalue_is_found(solver, centered):
    x = (np.arange(40)[:, None] / 16 + 64 * np.arange(6)).reshape(-1, 1)
    spectrum = gram_spectrum(GaussianKernel(1), x, n_components=14, centered=centered, solver=solver)
    np.testing.assert_allclose(spectrum.eigenvalues, gaussian_eigenvalues(1, x, centered)[:14], rtol=1e-4)


@pytest.mark.parametrize("x", [100.0 * np.arange(50), np.append(normal(200), 1e6)])
def test_the_deep_solver_refuses_what_it_cannot_reach(x):
    with pytest.raises(UnsuitableError, match="deep"):
        gram_spectrum(GaussianKernel(1), x, solver="deep")


@pytest.mark.parametrize("solver", SOLVERS)
def test_six_timestamps(solver):
    spectrum = gram_spectrum(GaussianKernel(0.5), 1.7e9 + np.arange(6), centered=True, solver=solver)
    np.testing.assert_allclose(6 * spectrum.eigenvalues[:3], [1.737, 1.167, 0.566], atol=5e-4)
    assert_within_error(spectrum, gaussian_eigenvalues(0.5, np.arange(6.0)[:, None], True))


@pytest.mark.parametrize(("solver", "dimension"), CASES)
def test_an_offset_changes_nothing(solver, dimension):
    x = np.round(normal(300, dimension) * 2**16) / 2**16  # so that adding the offset is exact
    near, far = (KernelPCA(6, GaussianKernel(0.5), solver=solver) for _ in range(2))
    np.testing.assert_allclose(far.fit_transform(x + 1.7e9), near.fit_transform(x), atol=1e-9)
    assert_within_error(far.spectrum_, gaussian_eigenvalues(0.5, x, True))


@both_ways
@pytest.mark.parametrize(("solver", "dimension"), CASES)
@pytest.mark.parametrize(("distinct", "count"), [(1, 4), (3, 700), (150, 8)])
def test_repeated_rows(solver, dimension, distinct, count, centered):
    x = np.repeat(normal(distinct, dimension), 2 + np.arange(distinct) % 3, axis=0)
    if solver == "deep" and distinct == 1:
        with pytest.raises(UnsuitableError, match="distinct"):
            KernelPCA(solver=solver).fit(x)
        return
    model = KernelPCA(count, GaussianKernel(1), centered=centered, solver=solver)
    scores, rank = model.fit_transform(x), distinct - centered
    truth = np.append(gaussian_eigenvalues(1, x, centered), np.zeros(count))[: min(count, len(x))]
    assert_within_error(model.spectrum_, truth)
    np.testing.assert_allclose(np.mean(scores**2, axis=0), truth, rtol=1e-4, atol=1e-14)
    np.testing.assert_array_equal(model.transform(x), scores)
    assert not model.eigenvalues_[rank:].any()
    assert not model.transform(x + 1)[:, rank:].any()


@both_ways
@pytest.mark.parametrize("solver", ANY_KERNEL)
@pytest.mark.parametrize("scale", [0, 1e-30, 1, 1e30])
def test_components_past_the_kernels_rank_are_zero(solver, scale, centered):
    x = scale * normal(300, 3)
    model = KernelPCA(8, Linear(), centered=centered, solver=solver)
    scores = model.fit_transform(x)
    left, singular, _ = np.linalg.svd(x - centered * x.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(np.abs(scores[:, :3]), np.abs(left * singular), atol=1e-9 * scale)
    assert not scores[:, 3:].any()
    assert not model.eigenvalues_[3:].any()


@both_ways
@pytest.mark.parametrize(("solver", "dimension"), CASES)
def test_signs_depend_on_neither_solver_nor_seed_nor_row_order(solver, dimension, centered):
    x, order = normal(400, dimension), np.random.default_rng(1).permutation(400)
    wanted = KernelPCA(6, centered=centered, solver="dense").fit_transform(x)
    model = KernelPCA(6, centered=centered, solver=solver, seed=5)
    scores = model.fit_transform(x)
    np.testing.assert_allclose(scores, wanted, atol=2e-3 if solver == "low_rank" else 1e-9)
    np.testing.assert_array_equal(model.fit_transform(x), scores)
    np.testing.assert_allclose(model.fit_transform(x[order]), scores[order], atol=1e-12)


@pytest.mark.parametrize("solver", ANY_KERNEL)
def test_tied_eigenvalues_give_the_same_subspace(solver):
    """On a regular polygon the axes are pairs of waves, and the first pair spans the coordinates."""
    angles = 2 * np.pi * np.arange(240) / 240
    x = np.column_stack([np.cos(angles), np.sin(angles)])
    model = KernelPCA(2, GaussianKernel(1), solver=solver)
    scores = model.fit_transform(x)
    np.testing.assert_allclose(scores @ scores.T / model.eigenvalues_[0], 2 * x @ x.T, atol=1e-9)


@both_ways
@pytest.mark.parametrize("solver", ANY_KERNEL)
@pytest.mark.parametrize("kernel", [Sigmoid(), Box(), Distance(), Dented()], ids=lambda k: type(k).__name__)
def test_an_indefinite_kernel_is_refused_with_evidence(kernel, solver, centered):
    with pytest.raises(NotPositiveDefiniteError, match="not positive semi-definite") as caught:
        gram_spectrum(kernel, normal(500, 3), n_components=5, centered=centered, solver=solver)
    evidence = caught.value
    form = evidence.coefficients @ kernel(evidence.points) @ evidence.coefficients
    assert form == pytest.approx(evidence.value)
    assert form < 0


@pytest.mark.parametrize("solver", ANY_KERNEL)
@pytest.mark.parametrize("m", [100, 501])
def test_a_kernel_that_is_indefinite_at_one_point_is_refused(solver, m):
    with pytest.raises(NotPositiveDefiniteError):
        gram_spectrum(Spoiled(-1), np.append(normal(m), 99), n_components=5, solver=solver)


@pytest.mark.parametrize("solver", ANY_KERNEL)
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("m", [100, 501])
def test_a_kernel_that_is_not_finite_is_refused(solver, value, m):
    with pytest.raises(ValueError, match="kernel"):
        gram_spectrum(Spoiled(value), np.append(normal(m), 99), n_components=5, solver=solver)


@pytest.mark.slow
def test_113270_rows_stay_within_the_memory():
    """The Gram matrix of a grid is a Kronecker product, which gives the exact answer. 47·241·5·2·1 rows."""
    sides = [np.linspace(-1, 1, count)[:, None] for count in (47, 241, 5, 2, 1)]
    x = np.stack(np.meshgrid(*sides), axis=-1).reshape(113_270, 5)
    truth = np.ones(1)
    for side in sides:
        truth = np.sort(np.outer(truth, gaussian_eigenvalues(0.2, side, False)), axis=None)[::-1][:10]
    tracemalloc.start()
    try:
        spectrum = gram_spectrum(GaussianKernel(0.2), x, n_components=10, memory=2**26)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * 2**26
    assert_within_error(spectrum, truth)
    np.testing.assert_allclose(spectrum.eigenvalues, truth, rtol=1e-2)


@pytest.mark.parametrize(("solver", "dimension"), CASES)
def test_every_container_gives_the_float64_answer_and_is_left_alone(solver, dimension):
    whole = np.round(100 * normal(200, dimension))
    frozen = whole.copy()
    frozen.flags.writeable = False
    kernel = GaussianKernel(1e-4)
    wanted = gram_spectrum(kernel, whole.copy(), n_components=5, solver=solver).eigenvalues
    np.testing.assert_allclose(wanted, gaussian_eigenvalues(1e-4, whole, False)[:5], rtol=1e-4)
    scores = KernelPCA(5, kernel, solver=solver).fit_transform(whole.copy())
    for x in (
        whole.astype(np.float32),
        whole.astype(np.int16),
        whole.tolist(),
        pd.DataFrame(whole),
        pd.DataFrame(whole).astype("Int64"),
        np.repeat(whole, 2, axis=1)[:, ::2],
        np.asfortranarray(whole),
        frozen,
    ):
        spectrum = gram_spectrum(kernel, x, n_components=5, solver=solver)
        np.testing.assert_array_equal(spectrum.eigenvalues, wanted)
        np.testing.assert_array_equal(KernelPCA(5, kernel, solver=solver).fit_transform(x), scores)
        np.testing.assert_array_equal(np.asarray(x, dtype=float), whole)


def extreme(name, m, dimension):
    """A value of b, and the points."""
    x = normal(m, dimension)
    if name == "outlier":
        x[0] = 1e12
    if name == "clusters":
        x[::2] += 1e7
    return {"wide": 1e-12, "narrow": 1e5}.get(name, 0.5), x


@both_ways
@pytest.mark.parametrize(("solver", "dimension"), [case for case in CASES if case[0] != "deep"])
@pytest.mark.parametrize("name", ["outlier", "clusters", "wide", "narrow"])
def test_extreme_geometry_gives_the_right_values(name, solver, dimension, centered):
    b, x = extreme(name, 300, dimension)
    spectrum = gram_spectrum(GaussianKernel(b), x, n_components=10, centered=centered, solver=solver)
    truth = gaussian_eigenvalues(b, x, centered)
    assert_within_error(spectrum, truth)
    rtol = 1e-4 if solver == "low_rank" else 1e-9
    size = 1 if solver == "banded" else truth[0]  # the band holds the entries as they are before centring
    np.testing.assert_allclose(spectrum.eigenvalues, truth[:10], rtol=rtol, atol=1e-13 * size)


@both_ways
@pytest.mark.parametrize("dimension", [1, 5])
@pytest.mark.parametrize("name", ["outlier", "clusters", "wide", "narrow"])
def test_without_room_for_the_matrix_the_error_admits_what_is_unknown(name, dimension, centered):
    b, x = extreme(name, 400, dimension)
    spectrum = gram_spectrum(GaussianKernel(b), x, n_components=10, centered=centered, memory=8 * 400 * 25)
    assert_within_error(spectrum, gaussian_eigenvalues(b, x, centered))


@both_ways
@pytest.mark.parametrize(("b", "last"), [(1e-12, 0), (0.5, 12)])
def test_the_deep_solver_keeps_every_digit_of_a_wide_kernel_or_an_outlier(b, last, centered):
    x = np.append(normal(60), last)
    spectrum = gram_spectrum(GaussianKernel(b), x, n_components=12, centered=centered, solver="deep")
    truth = exact_study(b, x, count=12, centered=centered)["gram_eigenvalue"]
    np.testing.assert_allclose(spectrum.eigenvalues, truth, rtol=1e-8)


@pytest.mark.parametrize("solver", SOLVERS)
def test_centring_leaves_no_false_eigenvalues_under_a_short_spectrum(solver):
    x = 2.0 ** -np.arange(130)[:, None]
    spectrum = gram_spectrum(GaussianKernel(1), x, n_components=20, centered=True, solver=solver)
    assert_within_error(spectrum, gaussian_eigenvalues(1, x, True))


@pytest.mark.parametrize("solver", ANY_KERNEL)
@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_a_kernel_whose_square_leaves_float64_is_still_solved(solver, scale):
    x = normal(300, 3)
    spectrum = gram_spectrum(Linear(), scale * x, n_components=3, solver=solver)
    assert_within_error(spectrum, scale**2 * np.linalg.eigvalsh(x.T @ x / 300)[::-1])
