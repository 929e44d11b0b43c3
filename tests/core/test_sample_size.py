import pytest

from kpca_core import GaussianKernel, LinearKernel, NormalDensity, simulate
from kpca_core.common import ArgumentError
from kpca_core.sample_size import _search, learning_curve, least_sample_size

PAIR = GaussianKernel(b=3), NormalDensity(variance=0.25)


def cell(column, m, **options):
    return simulate(*PAIR, m=m, n_components=5, n_held_out=1, **options).table[column][5]


def test_the_curve_follows_the_seeds_sample_to_the_closed_form():
    curve = learning_curve(*PAIR, k=5, sizes=[20_000, 50], seed=3)
    assert curve["expected_residual"][50] == cell("expected_residual", 50, seed=3)
    assert curve["expected_residual"][20_000] == pytest.approx((3 / (4 + 7**0.5)) ** 5, rel=0.01)
    assert (curve.filter(like="_bound").min(axis=1) > curve["expected_residual"]).all()


@pytest.mark.parametrize("options", [{"seed": 0}, {"seed": 1}, {"seed": 2, "centered": True}])
def test_the_least_m_is_the_first_that_a_scan_finds(options):
    first = next(m for m in range(5, 55) if cell("expected_residual", m, **options) <= 0.05)
    found = least_sample_size(*PAIR, k=5, target=0.05, **options)
    assert (found.outcome, found.m, found.exact) == ("reached", first, True)
    assert found.value == pytest.approx(cell("expected_residual", first, **options))


def test_theorem6_is_bracketed_to_one_percent_and_forecast_from_afar():
    found = least_sample_size(*PAIR, k=5, target=0.2, quantity="theorem6")
    assert cell("theorem6", found.m) <= 0.2 < cell("theorem6", found.missed_at)
    assert found.missed_at >= 0.99 * found.m
    short = least_sample_size(*PAIR, k=5, target=0.2, quantity="theorem6", max_m=100)
    assert (short.outcome, short.m, short.missed_at) == ("past_limit", None, 100)
    assert short.forecast == pytest.approx(found.m, rel=0.03)


def test_the_search_finds_an_early_dip_and_a_late_crossing():
    assert _search(lambda m: 0 if m == 17 else 1, 0.5, 5, 5, 54, 1000).m == 17
    late = _search(lambda m: 1 / m, 1 / 70_001, 5, 5, 54, 10**6)
    assert late.missed_at < 70_001 <= late.m <= 1.011 * late.missed_at
    assert not late.exact


def test_never_and_past_the_limit_are_answers():  # The process tail is 0.018745.
    assert least_sample_size(*PAIR, k=5, target=0.0187).outcome == "never"
    assert least_sample_size(*PAIR, k=5, target=0.0188, max_m=20).outcome == "past_limit"


def test_a_target_under_rounding_is_unresolved():
    pair = GaussianKernel(b=1e-9), NormalDensity(1, 2)
    assert least_sample_size(*pair, k=6, target=1e-20, max_m=20).outcome == "unresolved"


@pytest.mark.parametrize("bad", [{"k": 0}, {"target": 0}, {"max_m": 4}, {"quantity": "theorem7"}], ids=str)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ArgumentError) as refused:
        least_sample_size(*PAIR, **{"k": 5, "target": 0.1} | bad)
    assert refused.value.argument == next(iter(bad))


def test_theorem6_needs_a_finite_radius():
    with pytest.raises(ValueError, match="finite R²"):
        least_sample_size(LinearKernel(), PAIR[1], k=1, target=0.1, quantity="theorem6")


def test_leaving_out_the_split_bound_changes_nothing_else():
    whole, quick = (learning_curve(*PAIR, k=3, sizes=[40], max_split_m=most) for most in (40, 39))
    assert quick["split_bound"].isna().all()
    assert quick.drop(columns="split_bound").equals(whole.drop(columns="split_bound"))
