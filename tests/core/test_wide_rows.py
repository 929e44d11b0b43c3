"""Rows of many columns take quicker routes, which must give what the plain ones do."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import distance

from kpca_core import GaussianKernel, LaplacianKernel, estimate_tail, gram_spectrum
from kpca_core.common.arrays import row_order
from kpca_core.kernels import median_distance
from kpca_core.solvers.iterative import sharing_gram
from kpca_core.solvers.spectrum import scores_and_residuals

RNG = np.random.default_rng(0)
SPREAD = RNG.normal(size=(150, 100))
ROWS = {
    "spread": SPREAD,
    "far from the origin": SPREAD + 1e6,
    "near copies": SPREAD[:15].repeat(10, 0) + 1e-7 * SPREAD,
    "an outlier": np.vstack([SPREAD, 1e5 * SPREAD[0]]),
}


@pytest.mark.parametrize("name", ROWS)
def test_the_kernels_are_those_of_exact_distances(name):
    rows = ROWS[name]
    exact = distance.cdist(rows, rows)
    assert_allclose(LaplacianKernel(0.1)(rows), np.exp(-0.1 * exact), rtol=0, atol=2e-15)
    assert_allclose(GaussianKernel(0.005)(rows), np.exp(-0.005 * exact**2), rtol=0, atol=5e-15)
    assert median_distance(rows) == pytest.approx(np.median(distance.pdist(rows)), rel=1e-13)


@pytest.mark.parametrize("rows", [SPREAD, np.sign(SPREAD), np.hstack([np.ones((150, 9)), SPREAD])])
def test_rows_are_sorted_by_all_their_columns(rows):
    assert_array_equal(rows[row_order(rows)], sorted(rows.tolist()))


def test_held_out_rows_meet_the_kernel_once_and_changed_ones_again(monkeypatch):
    spectrum, rows, calls = (
        gram_spectrum(GaussianKernel(0.005), SPREAD[:100], n_components=5),
        SPREAD[100:].copy(),
        [],
    )
    matrix = GaussianKernel.matrix
    monkeypatch.setattr(GaussianKernel, "matrix", lambda *given: calls.append(1) or matrix(*given))
    mean, (scores, rest) = spectrum.mean_residual(rows), scores_and_residuals(spectrum, rows)
    assert len(calls) == 1
    assert_allclose(np.square(scores).sum(axis=1) + rest, 1)
    assert mean.value[-1] == pytest.approx(rest.mean())
    rows[0] += 1
    assert scores_and_residuals(spectrum, rows)[1][0] > rest[0]


def test_folds_that_share_the_gram_matrix_give_what_their_own_would(monkeypatch):
    rows, kernel, entries = np.random.default_rng(1).normal(size=(2100, 80)), GaussianKernel(0.01), []
    rows[:50] = rows[50:100]
    matrix = GaussianKernel.matrix
    monkeypatch.setattr(
        GaussianKernel, "matrix", lambda *a: entries.append(len(a[1]) * len(a[2])) or matrix(*a)
    )
    alone, apart = estimate_tail(kernel, rows, n_components=5, centered=True), sum(entries)
    with sharing_gram():
        assert_allclose(estimate_tail(kernel, rows, n_components=5, centered=True), alone, rtol=1e-10)
    assert apart - (sum(entries) - apart) > 10 * 1800**2 / 2  # A triangle for each fold.
