import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import subspace_angles

from kpca_core import GaussianKernel, LinearKernel, NormalDensity, analyze, gram_spectrum, replicate, simulate
from kpca_core import diagnostics as ask
from kpca_core.guarantees import bet


def normal(rows, scales, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, len(scales))) * scales


def test_the_verdict_is_the_first_k_whose_bet_meets_the_target():
    study = simulate(GaussianKernel(3), NormalDensity(0.25), n_held_out=300, n_components=8)
    scores = np.vstack([part for _, part, _ in study.spectrum.project(study.held_out)])
    bounds = [bet(np.clip(1 - np.sum(scores[:, :k] ** 2, axis=1), 0, 1), 0.05) for k in range(1, 9)]
    verdict = ask.fewest_components(study, 0.95)
    assert_allclose(verdict.bound, bounds, rtol=1e-6)
    assert verdict.certified == 1 + np.argmax(np.array(bounds) <= 0.05)
    assert verdict.rows_needed == 59  # 0.95⁵⁹ < 0.05 < 0.95⁵⁸
    assert ask.fewest_components(study, 0.999).certified is None


@pytest.mark.parametrize("centered", [False, True])
def test_the_verdict_is_rarely_wrong_where_the_estimate_often_is(centered):
    def mistakes(study):
        verdict = ask.fewest_components(study, 0.83 if centered else 0.905)
        short = study.table[["expected_residual"]] > verdict.target
        at = short["expected_residual"]
        return short.assign(
            certified=at.get(verdict.certified, False), estimated=at.get(verdict.estimated, False)
        )

    settings = {"m": 60, "n_held_out": 100, "n_components": 7, "centered": centered}
    rates = replicate(
        GaussianKernel(3), NormalDensity(0.25), n_replicates=80, measure=mistakes, **settings
    ).mean()
    assert rates["certified"].loc[1] <= 0.05 < rates["estimated"].loc[1]


def test_an_unbounded_kernel_gets_an_estimate_only():
    rows = normal(400, [10, 1, 1])
    verdict = ask.fewest_components(analyze(LinearKernel(), rows[:300], rows[300:]), 0.9)
    assert (verdict.bound, verdict.certified, verdict.estimated) == (None, None, 1)


@pytest.mark.parametrize("rows", [600, 4000])
def test_stability_is_not_monotone_and_matches_a_plain_bootstrap(rows):
    x = normal(rows, [3, 3, 1, 1, 0.2])
    stability = ask.subspace_stability(
        analyze(LinearKernel(), x, x[:5], n_components=6, centered=True), n_resamples=200
    )
    assert stability["stable"].tolist() == [False, True, False, True, False, False]
    assert stability["near_tie"].tolist() == [True, False, True, False, False, False]
    assert stability["angle"].loc[5:].isna().all()  # Five axes span all the rows, so nothing could turn.

    def plane(points):
        return np.linalg.eigh(np.cov(points.T))[1][:, -2:]

    picks = np.random.default_rng(1).integers(rows, size=(200, rows))
    angles = [np.degrees(subspace_angles(plane(x), plane(x[pick])).max()) for pick in picks]
    assert stability["angle"].loc[2] == pytest.approx(np.quantile(angles, 0.9), rel=0.25)


def test_the_learning_curve_closes_its_gap_and_ends_on_the_study():
    study = simulate(GaussianKernel(0.5), NormalDensity(1, 3), m=400, n_components=10)
    curve = ask.learning_curve(study, 8)
    assert curve.index.is_monotonic_increasing
    assert_allclose(curve.loc[400], study.table.loc[8, curve.columns])
    gap = curve["held_out_residual"] - curve["train_residual"]
    assert gap.iloc[0] > 5 * abs(gap.iloc[-1])


@pytest.mark.parametrize("rows", [300, 5000])
def test_the_mean_keeps_sixty_percent_of_noise(rows):
    x = normal(rows, [1] * 30)
    kernel = GaussianKernel.from_median(x)
    assert ask.mean_share(kernel, x) == pytest.approx(np.exp(-0.5), abs=0.01)
    assert ask.mean_share(kernel, x[:50]) == pytest.approx(kernel(x[:50]).mean())


def test_the_scan_names_both_useless_ends():
    x = normal(150, [1, 1, 1])
    scan = ask.bandwidth_scan(lambda h: GaussianKernel(0.5 / h**2), x, [0.05, 2, 50], n_components=3)
    assert scan["regime"].tolist() == ["near identity", "useful", "near constant"]
    assert_allclose(
        scan.loc[2, [1, 2, 3]].astype(float), gram_spectrum(GaussianKernel(0.125), x).eigenvalues[:3]
    )


def test_shared_rows():
    assert ask.shared_rows(np.array([[0.0, 1], [2, 3]]), np.array([[-0.0, 1], [2, 4], [0, 1]])) == 2


def test_order_dependence_finds_a_series_and_leaves_noise_alone():
    x = normal(200, [1, 1, 1])
    x[1:, 2] += x[:-1, 2]
    column, correlation = ask.order_dependence(x)
    assert (column, correlation) == (2, pytest.approx(0.5, abs=0.15))
    tables = (
        np.hstack([normal(80, [1] * 5, seed), normal(80, [1] * 5, seed + 1000) > 1.8]) for seed in range(500)
    )
    assert sum(ask.order_dependence(table) is not None for table in tables) <= 3


@pytest.mark.parametrize(
    "work",
    [
        lambda study, report: ask.nested_spectra(study.spectrum, study.sample, progress=report),
        lambda study, report: ask.learning_curve(study, 3, progress=report),
        lambda study, report: ask.bandwidth_scan(GaussianKernel, study.sample, [0.1, 1], progress=report),
    ],
    ids=["nested spectra", "learning curve", "bandwidth scan"],
)
def test_work_of_many_fits_reports_from_within_each(work):
    """A server's heavy work can give way to other visitors only when it reports."""
    study = analyze(GaussianKernel(0.1), normal(400, [1] * 5), normal(50, [1] * 5, seed=1), n_components=3)
    shares = []
    work(study, lambda stage, share: shares.append(share))
    assert shares == sorted(shares)
    assert min(map(shares.count, shares)) > 1
