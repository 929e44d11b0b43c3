import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from kpca_core import GaussianKernel, NormalDensity, analyze, gram_spectrum, simulate

KERNEL, DENSITY = GaussianKernel(3), NormalDensity(0.25)


def test_a_simulation_is_an_analysis_of_its_own_draws():
    study = simulate(KERNEL, DENSITY, seed=4)
    again = analyze(KERNEL, study.sample, study.held_out, density=DENSITY)
    pd.testing.assert_frame_equal(study.table, again.table, check_exact=True)


def test_moving_a_setting_keeps_the_draws():
    small = simulate(KERNEL, DENSITY, m=50, n_held_out=100)
    large = simulate(KERNEL, NormalDensity(1), m=80, n_held_out=200)
    assert_array_equal(large.sample[:50], 2 * small.sample)
    assert_array_equal(large.held_out[:100], 2 * small.held_out)
    assert not np.isin(small.sample, small.held_out).any()
    assert not np.isin(simulate(KERNEL, DENSITY, m=50, seed=1).sample, small.sample).any()


@pytest.mark.parametrize("centered", [False, True])
def test_another_delta_needs_no_new_fit(centered):
    moved = simulate(KERNEL, DENSITY, m=50, centered=centered).at_delta(0.3)
    fresh = simulate(KERNEL, DENSITY, m=50, centered=centered, delta=0.3)
    for part in (lambda study: study.table, lambda study: study.errors, lambda study: study.guarantees()):
        pd.testing.assert_frame_equal(part(moved), part(fresh), check_exact=True)


def test_only_b_times_variance_matters():
    first, second = simulate(KERNEL, DENSITY), simulate(GaussianKernel(0.075), NormalDensity(10))
    assert_allclose(first.table.loc[:25], second.table.loc[:25], rtol=1e-8)


@settings(max_examples=25)
@given(st.floats(-3, 3), st.integers(2, 150), st.integers(0, 2**32))
def test_what_holds_for_every_sample(log_b, m, seed):
    study = simulate(
        GaussianKernel(10**log_b), NormalDensity(1), m=m, n_held_out=50, n_components=25, seed=seed
    )
    table = study.table
    assert not (table["process_tail"] > table["expected_residual"] * (1 + 1e-9)).any()
    assert not (table.diff().drop(columns="theorem7") > 1e-12).any(axis=None)
    assert_allclose(table["gram_eigenvalue"].cumsum() + table["train_residual"], 1, rtol=1e-10)


def test_the_training_points_as_held_out_give_the_training_residual():
    sample = np.random.default_rng(0).normal(size=200)
    table = analyze(KERNEL, sample, sample, n_components=30).table
    assert_allclose(table["held_out_residual"], table["train_residual"], rtol=1e-6)


def test_theorem6_is_its_three_terms_at_the_best_l():
    study = simulate(KERNEL, DENSITY)
    terms = study.theorem6_terms()
    assert_allclose(terms.drop(columns="best_l").sum(axis=1), study.table["theorem6"], rtol=1e-15)
    assert_array_equal(terms["train_term"], study.table["train_residual"].loc[terms["best_l"]])
    assert_allclose(terms["complexity_term"], (1 + np.sqrt(terms["best_l"])) * np.sqrt(2 / 500))


def test_notes_explain_short_tables_zeros_ties_and_premises():
    notes = " ".join(analyze(KERNEL, [0, 0, 100, 100], [1], kernel_from_sample=True).notes)
    for phrase in ("k stops at 4", "at most 2 dimensions", "ties with the next at k = 1", "only indicative"):
        assert phrase in notes


def test_one_point():
    table = analyze(KERNEL, [0.0], [1.0]).table
    assert_allclose(
        table.loc[1, ["gram_eigenvalue", "train_residual", "held_out_residual"]], [1, 0, 1 - np.exp(-6)]
    )


@pytest.mark.parametrize("value", [0, -1, np.inf, np.nan, "3", None, True, 10**400])
def test_bad_scales_are_named(value):
    with pytest.raises(ValueError, match=r"^b "):
        GaussianKernel(value)
    with pytest.raises(ValueError, match=r"^variance "):
        NormalDensity(value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[
            (name, bad)
            for name in ("m", "n_held_out", "n_components")
            for bad in (0, -1, 2.5, np.nan, np.inf, 10**12)
        ],
        *[("delta", bad) for bad in (0, 1, -0.1, np.nan)],
        ("seed", -1),
        ("centered", "yes"),
        ("solver", "best"),
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        simulate(KERNEL, DENSITY, **{name: value})


@pytest.mark.parametrize(
    "points",
    [
        [],
        3.0,
        [1, np.nan],
        [np.inf],
        [[1, 2], [3]],
        ["a"],
        [1j],
        [1, None],
        np.zeros((2, 2, 2)),
        range(10**12),
    ],
)
def test_bad_points_are_named(points):
    with pytest.raises(ValueError, match=r"^sample "):
        gram_spectrum(KERNEL, points)
    with pytest.raises(ValueError, match=r"^held_out "):
        analyze(KERNEL, [0, 1], points)


def test_mismatched_arguments_are_named():
    with pytest.raises(ValueError, match=r"^held_out has dimension 2"):
        analyze(KERNEL, [0, 1], [[0, 1]])
    with pytest.raises(ValueError, match=r"^density has dimension 1"):
        analyze(KERNEL, [[0, 1]], [[0, 1]], density=DENSITY)
    with pytest.raises(ValueError, match=r"^kernel "):
        simulate(3, DENSITY)


@pytest.mark.parametrize("centered", [False, True])
def test_without_residuals_every_other_number_is_the_same(centered):
    whole, bare = (
        simulate(GaussianKernel(3), NormalDensity(0.25), m=60, centered=centered, residuals=wanted)
        for wanted in (True, False)
    )
    assert bare.table.equals(whole.table.drop(columns=["held_out_residual", "expected_residual"]))
    assert bare.guarantees().to_dict() == whole.guarantees().drop(columns="held_out_bound").to_dict()
    assert set(whole.validity()) - set(bare.validity()) == {"held_out_bound"}
