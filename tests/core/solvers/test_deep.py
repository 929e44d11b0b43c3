import numpy as np
import pytest
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, NormalDensity, analyze, gram_spectrum, simulate
from support.accuracy import assert_honest
from support.oracle import exact_study

RNG = np.random.default_rng(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("b", "variance", "m"),
    [
        (0.03, 0.03, 10),
        (0.03, 0.03, 100),
        (0.03, 10, 60),
        (100, 0.03, 100),
        (10, 1, 100),
        (100, 10, 10),
        (100, 10, 100),
    ],
)
def test_the_extremes_of_the_sliders(b, variance, m):
    study = simulate(GaussianKernel(b), NormalDensity(variance), m=m, n_held_out=20, n_components=100, seed=1)
    bits = 2200 if b * variance < 0.01 else 900
    exact = exact_study(b, study.sample[:, 0], study.held_out[:, 0], variance=variance, count=100, bits=bits)
    assert_honest(study, exact, rtol=1e-6)
    representable = exact["gram_eigenvalue"] > 1e-300
    for name in ("gram_eigenvalue", "expected_residual"):
        assert study.table[name][representable].notna().all()
    assert study.table["held_out_residual"][exact["held_out_residual"] > 1e-18].notna().all()


AWKWARD = {
    "uniform": RNG.uniform(-1, 1, 40),
    "skewed": RNG.exponential(size=40),
    "a point at twenty deviations": np.append(RNG.normal(size=39) / 4, 5),
    "a point out of all reach": np.append(RNG.normal(size=39), 1e6),
    "two tight clusters": np.concatenate([RNG.normal(size=20) / 100, 3 + RNG.normal(size=20) / 100]),
    "nearly equal points": np.array([0, 1e-13, 0.5, 0.5 + 1e-7, 1, 1.4]),
    "repeats": RNG.integers(0, 6, 40) / 4,
    "a large offset": 1.7e9 + np.arange(12) / 8,
}


@pytest.mark.parametrize("centered", [False, True])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_samples_are_right_or_unknown(name, centered):
    x = AWKWARD[name]
    held_out = x[0] + np.linspace(-1, 1, 7)
    study = analyze(GaussianKernel(2), x, held_out, n_components=40, centered=centered)
    assert_honest(study, exact_study(2, x, held_out, count=40, centered=centered, bits=1200), rtol=1e-3)
    assert study.table["gram_eigenvalue"].loc[:4].notna().all()


def test_a_sample_need_not_follow_the_density():
    x = 4 + RNG.normal(size=30)
    study = analyze(GaussianKernel(1), x, [0.0], density=NormalDensity(0.5), n_components=30)
    assert_honest(study, exact_study(1, x, variance=0.5, count=30, bits=600), rtol=1e-8)
    assert study.table.notna().all(axis=None)


def test_two_points_in_closed_form():
    spectrum = gram_spectrum(GaussianKernel(1e-40), [0, 1])
    assert_allclose(spectrum.eigenvalues, [1, 0.5e-40], rtol=1e-12)


def test_underflow_is_unknown_rather_than_zero():
    study = simulate(GaussianKernel(0.03), NormalDensity(0.03), m=200, n_components=100)
    assert np.isnan(study.table["gram_eigenvalue"].loc[100])
    assert (study.table["gram_eigenvalue"].dropna() > 0).all()
    assert study.spectrum.error[-1] > 0


def test_it_refuses_more_than_one_dimension():
    with pytest.raises(ValueError, match="solver='deep'"):
        gram_spectrum(GaussianKernel(1), np.eye(3), solver="deep")
