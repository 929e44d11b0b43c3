"""The sharper bounds, against their defining equations and a plain implementation in feature space."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import logsumexp, rel_entr

from kpca_core import (
    FunctionKernel,
    GaussianKernel,
    LinearKernel,
    NormalDensity,
    PolynomialKernel,
    UniformDensity,
    analyze,
    gram_spectrum,
    guarantees,
    simulate,
)
from kpca_core.guarantees import GUARANTEES, bet, split

KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)


def kl(p, q):
    return rel_entr(p, q) + rel_entr(1 - p, 1 - q)


def plain_bet(z, delta):
    z = np.minimum(z, 1)
    stakes, weights = 0.5 ** np.arange(8), np.array([64, 32, 16, 8, 4, 2, 1, 1]) / 128

    def excess(u):
        with np.errstate(divide="ignore"):
            logs = np.log((1 - np.outer(stakes, z)) / (1 - stakes * u)[:, None]).sum(axis=1)
        return logsumexp(logs, b=weights) + math.log(delta)

    return brentq(excess, 0, 1 - 1e-13, xtol=1e-15, maxiter=999) if excess(1 - 1e-13) > 0 else 1.0


def residuals(kernel, sample, points, count, centered=False):
    """Each point's residual at each k, straight from the Gram matrix."""
    gram, cross, diagonal = kernel(sample), kernel(points, sample), np.diag(kernel(points))
    if centered:
        diagonal = diagonal - 2 * cross.mean(axis=1) + gram.mean()
        cross = cross - cross.mean(axis=1, keepdims=True) - gram.mean(axis=0) + gram.mean()
        gram = gram - gram.mean(axis=1, keepdims=True) - gram.mean(axis=0) + gram.mean()
    values, vectors = np.linalg.eigh(gram)
    scores = cross @ (vectors[:, ::-1][:, :count] / np.sqrt(values[::-1][:count]))
    return diagonal[:, None] - np.cumsum(scores**2, axis=1)


def test_bet_has_its_check_value():
    assert bet([0, 0.01, 0.02, 0.05, 0.3] * 20, 0.05) == pytest.approx(0.1160535, abs=5e-8)


@pytest.mark.parametrize("z", [[0], [1], [0] * 50, [1] * 50, [0, 1] * 15, [0.9] * 3, [0] * 99 + [1]])
@pytest.mark.parametrize("delta", [0.5, 0.05, 1e-6])
def test_bet_is_the_root_from_above_and_respects_the_distribution_free_floor(z, delta):
    root = plain_bet(z, delta)
    assert root - 1e-14 <= bet(z, delta) <= root + 1e-9
    assert bet(z, delta) >= 1 - delta ** (1 / len(z))


@pytest.mark.parametrize(
    ("values", "delta", "name"),
    [([1.5], 0.1, "values"), ([], 0.1, "values"), ([math.nan], 0.1, "values"), ([0], 1, "delta")],
)
def test_bet_names_a_bad_argument(values, delta, name):
    with pytest.raises(ValueError, match=name):
        bet(values, delta)


@pytest.mark.parametrize("m", [1, 20, 500, 10**6])
def test_the_intervals_solve_their_equations(m):
    p = np.array([1, 0.9, 0.3, 0.11, 0.02, 1e-4, 1e-30, 0])
    e, j = 0.05 / (2 * len(p)), np.arange(1, len(p) + 1)
    tail = guarantees.process_tail_lower(p, m, 1, 0.05)
    lower, upper = guarantees.eigenvalue_lower(p, m, 1, 0.05), guarantees.eigenvalue_upper(p, m, 1, 0.05)
    assert np.all((tail <= p) & (lower <= p) & (p <= upper))
    assert np.all(lower[m * p <= 1] == 0)
    assert np.all(lower[m * p > 2] > 0)
    for ends, level in [
        (tail, np.full(len(p), len(p) / 0.05)),
        (upper, j / e),
        (lower, 1 / (e * np.maximum(lower, 1e-200))),
    ]:
        inside = (ends > 1e-200) & (ends < 1 - 1e-6)
        np.testing.assert_allclose(m * kl(p[inside], ends[inside]), np.log(level[inside]), rtol=1e-5)


def test_refined_bound_is_its_formula():
    bound = guarantees.refined_bound([1.0, 0.2, 0.19], 100, 2.0, 0.03)
    best = np.array([1.2, 0.2 + 0.2 * math.sqrt(2), 0.2 + 0.2 * math.sqrt(2)])
    np.testing.assert_allclose(bound, best + 2 * math.sqrt(math.log(100) / 200))


@pytest.mark.parametrize("centered", [False, True])
def test_held_out_bound_bets_on_the_residuals_within_their_range(centered):
    study = simulate(KERNEL, DENSITY, m=100, n_held_out=200, centered=centered)
    largest = 1 + centered * KERNEL(study.sample).mean()
    z = residuals(KERNEL, study.sample, study.held_out, 6, centered) / largest
    bounds = study.guarantees(6)
    assert tuple(bounds) == (GUARANTEES[:1] if centered else GUARANTEES)
    expected = [largest * plain_bet(column, 0.05 / 6) for column in z.T]
    np.testing.assert_allclose(bounds["held_out_bound"], expected, rtol=1e-7)
    alone = guarantees.held_out_bound(
        study.spectrum, study.held_out, largest, 0.05, n_components=6, simultaneous=False
    )
    np.testing.assert_allclose(alone, [largest * plain_bet(column, 0.05) for column in z.T], rtol=1e-7)


def test_a_centred_range_of_r_squared_is_wrong_and_refused():
    study = simulate(KERNEL, DENSITY, m=100, centered=True)
    assert residuals(KERNEL, study.sample, [5.0], 1, centered=True).item() > 1.3
    with pytest.raises(ValueError, match="largest_residual"):
        guarantees.held_out_bound(study.spectrum, [5.0], 1, 0.05)


def test_the_centred_range_of_a_signed_kernel_is_reached():
    sample = np.array([[0.6, 0.1], [0.6, -0.1], [0.6, 0.3], [0.6, -0.3]])
    spectrum = gram_spectrum(LinearKernel(), sample, n_components=1, centered=True)
    assert guarantees.residual_range(spectrum, sample, 1) == pytest.approx(1.6**2)
    assert spectrum.mean_residual([[-1, 0]]).value[0] == pytest.approx(1.6**2)


@pytest.mark.parametrize(
    ("solver", "b", "m"), [("deep", 3, 120), ("dense", 3, 121), ("low_rank", 3, 120), ("banded", 90, 600)]
)
def test_split_bound_matches_explicit_operators(solver, b, m):
    kernel, count = GaussianKernel(b), 6
    sample = DENSITY.draw(m, np.random.default_rng(1)) + 40
    values, vectors = np.linalg.eigh(kernel(sample))
    features = (vectors * np.sqrt(np.maximum(values, 0)))[:, values > 1e-13]
    order = np.random.default_rng([split._SHUFFLE_STREAM, 0]).permutation(m)
    first, second = np.split(features[order], [m // 2])
    _, singular, q = np.linalg.svd(first, full_matrices=False)
    nu, u, eye = singular**2 / len(first), np.linalg.svd(features)[2], np.eye(features.shape[1])
    expected = np.ones(count)
    for size in range(1, count + 1):
        tail = nu[size:].sum()
        ridge = math.sqrt(tail * (tail + math.log(count / 0.05) / len(second)) / len(first))
        inverse = eye + q[:size].T * np.maximum(nu[:size] / ridge - 1, 0) @ q[:size]
        upper = plain_bet(np.sum(second @ np.linalg.inv(inverse) * second, axis=1), 0.05 / count)
        stretch = [np.linalg.eigvalsh(u[k:] @ inverse @ u[k:].T)[-1] for k in range(1, count + 1)]
        expected = np.minimum(expected, upper * np.array(stretch))
    bound = analyze(kernel, sample, sample, n_components=count, solver=solver).guarantees(count)[
        "split_bound"
    ]
    np.testing.assert_allclose(bound, expected, rtol=2e-3 if solver == "low_rank" else 1e-5)


@pytest.mark.parametrize("scale", [1e-30, 7.0, 1e30])
@pytest.mark.parametrize("centered", [False, True])
def test_every_bound_scales_with_the_kernel(scale, centered):
    sample, held_out = np.split(DENSITY.draw(200, np.random.default_rng(0)), 2)

    def bounds(c):
        kernel = FunctionKernel(lambda x, y: c * KERNEL.matrix(x, y))
        study = analyze(kernel, sample, held_out, radius_squared=c, n_components=8, centered=centered)
        return study.guarantees(8) / c

    np.testing.assert_allclose(bounds(scale), bounds(1.0), rtol=1e-6, atol=1e-15)


def test_a_starved_low_rank_solver_widens_the_intervals_and_is_bounded_on_its_own_axes():
    density = NormalDensity(0.25, dimension=3)
    sample, held_out, fresh = np.split(density.draw(21_000, np.random.default_rng(0)), [600, 1000])
    exact = analyze(KERNEL, sample, held_out, n_components=5).guarantees(5)
    study = analyze(KERNEL, sample, held_out, n_components=5, solver="low_rank", memory=8 * 600 * 20)
    rough = study.guarantees(5)
    assert study.spectrum.error.min() > 1e-3
    for column in ("eigenvalue_upper", "refined_bound"):
        assert np.all(rough[column] >= exact[column])
    for column in ("eigenvalue_lower", "process_tail_lower"):
        assert np.all(rough[column] <= exact[column])
    for column in ("held_out_bound", "split_bound"):
        assert np.all(rough[column] > study.spectrum.mean_residual(fresh).value)
    with pytest.raises(ValueError, match="n_components=6"):
        study.guarantees(6)


def test_more_components_than_the_study_has_are_computed():
    few, many = (simulate(KERNEL, DENSITY, m=100, n_components=count).guarantees(10) for count in (3, 60))
    np.testing.assert_allclose(few, many, rtol=1e-6, atol=1e-15)


@pytest.mark.parametrize("m", [1, 2, 3, 7])
def test_a_tiny_sample_gives_a_finite_row_for_each_point(m):
    bounds = simulate(KERNEL, DENSITY, m=m, n_held_out=1).guarantees()
    assert list(bounds.index) == list(range(1, m + 1))
    assert np.isfinite(bounds.to_numpy()).all()
    assert bounds["split_bound"].max() <= 1


def test_past_a_finite_rank_the_bounds_rest_on_their_floor():
    study = simulate(PolynomialKernel(2), UniformDensity(-1, 1), m=400, n_held_out=200)
    last, floor = study.guarantees(5).loc[5], 4 * plain_bet([0] * 200, 0.01)
    assert last["held_out_bound"] == pytest.approx(floor)
    assert floor <= last["split_bound"] < 1.05 * floor
    assert last["process_tail_lower"] == last["eigenvalue_lower"] == 0


def test_validity_follows_the_premises():
    sample = DENSITY.draw(30, np.random.default_rng(0))
    fixed = analyze(KERNEL, sample, sample)
    assert fixed.validity() == dict.fromkeys(["theorem6", "theorem7", *GUARANTEES], "valid")
    assert set(fixed.validity(held_out_reused=True).values()) == {"indicative"}
    tuned = analyze(KERNEL, sample, sample, kernel_from_sample=True).validity()
    assert tuned == dict.fromkeys(fixed.validity(), "indicative") | {"held_out_bound": "valid"}
    assert analyze(KERNEL, sample, sample, centered=True).validity() == {"held_out_bound": "valid"}
    unbounded = analyze(LinearKernel(), sample, sample)
    assert unbounded.validity() == {}
    with pytest.raises(ValueError, match="finite R²"):
        unbounded.guarantees()
