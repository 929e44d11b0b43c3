"""The estimated tail, against a plain cross-validation and against known processes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from kpca_core import (
    GaussianKernel,
    LinearKernel,
    NormalDensity,
    estimate_tail,
    gram_spectrum,
    process_spectrum,
)
from kpca_core.common.groups import row_folds
from kpca_core.diagnostics import decay_exponents, effective_dimension, nested_spectra

KERNEL, POINTS = GaussianKernel(0.1), np.random.default_rng(0).normal(size=(300, 5))


@pytest.mark.parametrize("centered", [False, True])
def test_it_is_the_midpoint_of_a_plain_cross_validation(centered):
    gram, folds, own, fresh = KERNEL(POINTS), row_folds(300, 10, None, 0), [], []
    for out in (folds == fold for fold in range(10)):
        shift = np.eye(300) - centered * np.outer(np.ones(300), ~out) / 270
        moved = shift @ gram @ shift.T
        values, vectors = (each[..., ::-1] for each in np.linalg.eigh(moved[~out][:, ~out]))
        own.append((values.sum() - np.cumsum(values[:20])) / 270)
        scores = moved[out][:, ~out] @ vectors[:, :20] / np.sqrt(values[:20])
        fresh.append(np.diag(moved)[out, None] - np.cumsum(scores**2, axis=1))
    t, h, s = (
        np.mean(own, axis=0),
        np.vstack(fresh).mean(axis=0),
        np.vstack(fresh).std(axis=0, ddof=1) / 300**0.5,
    )
    tail = estimate_tail(KERNEL, POINTS, n_components=20, centered=centered)
    assert_allclose(tail.iloc[:, 2:].T, [(t + h) / 2, t - 2 * s * t / h, h + 2 * s], rtol=1e-8)


def test_it_is_near_the_truth_where_the_gram_tail_is_not():
    truth = process_spectrum(KERNEL, NormalDensity(1, 5), n_components=100).tail.value
    tail = estimate_tail(KERNEL, POINTS, n_components=100)
    assert tail["train_residual"].iloc[-1] < 0.25 * truth[-1]
    assert (tail["estimated_tail"] / truth).between(1 / 1.5, 1.5).all()
    assert pd.Series(truth, tail.index).between(tail["estimated_tail_low"], tail["estimated_tail_high"]).all()


def test_it_stops_where_a_few_rows_carry_it_and_is_zero_where_nothing_is_left():
    known = estimate_tail(GaussianKernel(3), POINTS[:, 0] / 2)["estimated_tail"].notna()
    assert 2 < known.sum() == known.cummin().sum() < 12
    assert estimate_tail(LinearKernel(), POINTS, n_components=7)["estimated_tail"].loc[5:].tolist() == [
        0,
        0,
        0,
    ]
    assert estimate_tail(KERNEL, POINTS, groups=np.arange(300) % 15)["estimated_tail"].isna().all()
    assert estimate_tail(KERNEL, POINTS[:1])["estimated_tail"].isna().all()


def test_copies_within_groups_change_nothing():
    copies = estimate_tail(KERNEL, POINTS[:100].repeat(3, axis=0), n_components=9, groups=np.arange(300) // 3)
    assert_allclose(copies, estimate_tail(KERNEL, POINTS[:100], n_components=9), rtol=1e-8)


def test_an_exact_power_law_gives_its_exponent_and_a_geometric_fall_gives_none():
    k = pd.Series(np.arange(1.0, 61), index=range(1, 61))
    law, other = (
        decay_exponents(pd.DataFrame({"gram_eigenvalue": each}), 10, 60) for each in (k**-2.5, 0.8**k)
    )
    assert law["gram_eigenvalue"] == pytest.approx(2.5)
    assert 2.2 < law["low"] < 2.5 < law["high"] < 2.8
    assert np.isnan(list(other.values())).all()


@pytest.mark.parametrize(("alpha", "columns"), [(0.5, 200), (0.5, 1000), (1, 500), (2, 300), (3, 100)])
def test_the_interval_holds_the_process_s_exponent(alpha, columns):
    rows = np.random.default_rng(0).normal(size=(300, columns)) * np.arange(1, columns + 1) ** (-alpha / 2)
    nested = nested_spectra(gram_spectrum(LinearKernel(), rows, n_components=40), rows)
    law = decay_exponents(estimate_tail(LinearKernel(), rows, n_components=40), 6, 37, nested=nested)
    assert alpha - 0.5 < law["low"] < alpha < law["high"] < alpha + 0.5


def test_the_effective_dimension_is_bracketed_from_a_few_eigenvalues():
    values, found = (
        np.linalg.eigvalsh(KERNEL(POINTS)) / 300,
        effective_dimension(gram_spectrum(KERNEL, POINTS, n_components=30)),
    )
    truth = (values / (values + found.index.to_numpy()[:, None])).sum(axis=1)
    assert (found["low"] <= truth).all()
    assert (truth <= found["high"]).all()
    assert found["value"].notna().tolist()[::59] == [False, True]


def test_the_leading_eigenvalues_settle_first():
    spectrum = gram_spectrum(KERNEL, POINTS)
    nested = nested_spectra(spectrum, POINTS)
    assert nested.columns.tolist() == [38, 75, 150, 300]
    assert_allclose(nested[300], spectrum.eigenvalues)
    changes = nested[300] / nested[150]
    assert abs(changes[:5].median() - 1) < 0.1 < changes[40:].min() - 1


@pytest.mark.parametrize("outliers", [0, 12])
def test_a_flat_spectrum_is_known_and_its_errors_hold(outliers):
    points = np.random.default_rng(0).normal(size=(3000, 12))
    points[:outliers] += 9
    kernel = GaussianKernel(1 / 48)
    rough = gram_spectrum(kernel, points, solver="low_rank", settle_for=0.2)
    truth = gram_spectrum(kernel, points, solver="iterative")
    assert len(rough.axes.anchors) < 1200
    assert not np.isnan(rough.eigenvalue.shown).any()
    assert (np.abs(rough.eigenvalues - truth.eigenvalues) <= rough.error).all()
    assert (np.abs(rough.tail.value - truth.tail.value) <= rough.tail.error).all()
