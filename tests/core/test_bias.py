import numpy as np
import pytest
from scipy import stats

from kpca_core import GaussianKernel, LinearKernel, NormalDensity, UniformDensity, replicate
from kpca_core.bias import measure_bias

KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)


@pytest.fixture(scope="module")
def wishart():
    return measure_bias(LinearKernel(), NormalDensity(1, 2), m=10, n_replicates=400)


def test_the_means_match_a_wishart_matrix(wishart):
    # For a 2 × 2 Wishart matrix, E (μ₁ − μ₂)/2 is the mean of a χ with m degrees of freedom, times √(π/2)/m.
    excess = stats.chi(10).mean() * np.sqrt(np.pi / 2) / 10
    single, sums = wishart.proposition1(), wishart.proposition2()
    assert (np.abs(single.gram_eigenvalue - [1 + excess, 1 - excess]) < 3 * single.gram_eigenvalue_se).all()
    assert abs(sums.bias[1] - excess) < 3 * sums.bias_se[1] < excess / 4
    assert sums.bias[2] == 0
    assert sums.spread[2] == pytest.approx(np.sqrt(4 / 10), rel=0.12)


def test_fixed_subspace_frequencies_match_chi_squared(wishart):
    epsilon, law = np.array([0.2, 0.5, 0.9]), stats.chi2(10, scale=0.1)
    table = wishart.theorem4(1, epsilon)
    np.testing.assert_allclose(table.frequency, law.sf(1 + epsilon) + law.cdf(1 - epsilon), atol=0.06)
    interval = stats.binomtest(round(400 * table.frequency[0.5]), 400).proportion_ci()
    assert tuple(table.loc[0.5, ["low", "high"]]) == pytest.approx(tuple(interval))
    assert "bound" not in table
    assert "bound" not in wishart.theorem3(1, epsilon)


def test_the_bounds_scale_with_the_radius_and_hold():
    bias = measure_bias(LinearKernel(), UniformDensity(0, 2), m=50, n_replicates=100)
    epsilon = np.array([0.2, 0.4, 0.8])
    for table, rate in ((bias.theorem3(1, epsilon), 100 / 16), (bias.theorem4(1, epsilon), 25 / 16)):
        np.testing.assert_allclose(table.bound, 2 * np.exp(-rate * epsilon**2))
        assert (table.frequency <= table.bound).all()
        # x² has variance 64/45, so the central limit theorem gives the frequency.
        assert table.frequency[0.2] == pytest.approx(2 * stats.norm.sf(0.2 / np.sqrt(64 / 45 / 50)), abs=0.12)


def test_the_samples_are_those_of_replicate_and_rounding_is_not_reported():
    settings = {"m": 100, "n_components": 60, "n_replicates": 5, "seed": 3}
    bias = measure_bias(KERNEL, DENSITY, **settings)
    whole = replicate(KERNEL, DENSITY, n_held_out=1, **settings)
    np.testing.assert_allclose(bias.proposition1().gram_eigenvalue, whole.mean().gram_eigenvalue, rtol=1e-8)
    sums = bias.proposition2()
    np.testing.assert_allclose(sums.train_residual_se[:20], whole.standard_error().train_residual[:20])
    assert (sums.bias[:3] > 0).all()
    assert sums.loc[60, ["bias", "spread"]].isna().all()
    assert bias.theorem3(60, 1e-17).frequency.isna().all()


def test_pairing_sharpens_the_head_and_is_left_out_of_the_deep_tail():
    sums = measure_bias(KERNEL, DENSITY, n_replicates=60).proposition2()
    assert sums.paired[1]
    assert sums.bias_se[1] < sums.spread[1] / np.sqrt(60) / 5
    # The trace is 1 for every sample, so the head's excess is the tail's shortfall.
    shortfall = sums.process_tail - sums.train_residual
    assert (np.abs(sums.bias - shortfall) <= 3 * sums.train_residual_se).all()


def test_bad_arguments_are_named(wishart):
    with pytest.raises(ValueError, match="k is limited to 2"):
        wishart.theorem3(3, 0.1)
    with pytest.raises(ValueError, match="epsilon must be positive"):
        wishart.theorem4(1, [0.1, 0])
    with pytest.raises(ValueError, match="n_replicates must be at least 2"):
        measure_bias(KERNEL, DENSITY, n_replicates=1)
