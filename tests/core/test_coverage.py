"""Seeded coverage runs. benchmarks/guarantees.py has the long ones."""

import numpy as np
import pytest
from scipy.stats import binomtest

from kpca_core import (
    GaussianKernel,
    LaplacianKernel,
    MixtureDensity,
    NormalDensity,
    StudentDensity,
    Study,
    UniformDensity,
)
from kpca_core.coverage import CLAIMS, IMPOSTOR, coverage

KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)


@pytest.fixture(scope="module")
def paper():
    return coverage(KERNEL, DENSITY, n_replicates=100)


@pytest.mark.slow
def test_the_medians_on_the_papers_example_match_a_separate_implementation(paper):
    medians = paper.replicates.table.groupby("k").median().loc[[3, 5, 10]]
    for column, reference, digit in [
        ("refined_bound", [0.24, 0.19, 0.19], 0),
        ("split_bound", [0.18, 0.072, 0.028], 0),
        ("held_out_bound", [0.107, 0.027, 0.0036], 0),
        ("process_tail_lower", [0.055, 0.005, 0], 1e-3),
        ("eigenvalue_lower", [0.061, 0.003, 0], 1e-3),
        ("eigenvalue_upper", [0.171, 0.059, 0.018], 0),
    ]:
        # Within 10% of a number that rounds to the reference: a single digit cannot fix one to 10%.
        np.testing.assert_allclose(medians[column], reference, rtol=0.1, atol=digit / 2, err_msg=column)


@pytest.mark.slow
def test_the_table_counts_misses_and_gives_exact_intervals(paper):
    assert list(paper.table.index) == list(CLAIMS)
    values = paper.replicates.values
    assert (
        paper.table["missed"][IMPOSTOR] == (values(IMPOSTOR) < values("expected_residual")).any(axis=1).sum()
    )
    for row in paper.table.itertuples():
        test = binomtest(row.missed, 100, 0.05, alternative="greater")
        assert row.rejected == (test.pvalue < 0.001) == (row.Index == IMPOSTOR)
        np.testing.assert_allclose(
            [row.rate_lower, row.rate_upper], binomtest(row.missed, 100).proportion_ci()
        )


@pytest.mark.parametrize(
    ("kernel", "density", "settings"),
    [
        (KERNEL, DENSITY, {"m": 20}),
        (KERNEL, DENSITY, {"m": 50, "centered": True}),
        (KERNEL, MixtureDensity(0.25), {"m": 50}),
        (KERNEL, StudentDensity(0.25), {"m": 50}),
        (LaplacianKernel(3), UniformDensity(), {"m": 50}),
    ],
)
def test_every_bound_covers_and_the_training_residual_is_rejected(kernel, density, settings):
    table = coverage(kernel, density, n_replicates=40, n_held_out=100, **settings).table
    bounds = table.drop(IMPOSTOR)
    assert (bounds["missed"] + bounds["undecided"]).max() <= 0.05 * 40
    assert table["rejected"][IMPOSTOR]


@pytest.mark.parametrize(
    ("column", "factor", "claim"),
    [
        ("split_bound", 0.1, "split_bound"),
        ("process_tail_lower", 3, "process_tail_lower"),
        ("eigenvalue_lower", 3, "eigenvalue_interval"),
        ("eigenvalue_upper", 0.3, "eigenvalue_interval"),
    ],
)
def test_a_spoiled_bound_is_rejected(monkeypatch, column, factor, claim):
    honest = Study.guarantees
    monkeypatch.setattr(
        Study,
        "guarantees",
        lambda study, k: honest(study, k).assign(**{column: lambda t: factor * t[column]}),
    )
    table = coverage(KERNEL, DENSITY, n_replicates=8, m=200, n_held_out=50).table.drop(IMPOSTOR)
    assert list(table.index[table["rejected"]]) == [claim]
