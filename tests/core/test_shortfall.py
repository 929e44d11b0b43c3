import numpy as np
import pytest

from kpca_core import GaussianKernel, LinearKernel, NormalDensity, analyze, simulate
from kpca_core.shortfall import tail_shortfall

KERNEL, DENSITY = GaussianKernel(b=3), NormalDensity(variance=0.25)
RATIO = 3 / (4 + np.sqrt(7))  # B of the closed form: the process tail is Bᵏ.


def test_the_shortfall_and_theorem6_match_a_plain_eigendecomposition():
    study = simulate(KERNEL, DENSITY, m=200)
    x, k = study.sample[:, 0], np.arange(1, 11)
    train = 1 - np.cumsum(np.linalg.eigvalsh(np.exp(-3 * np.subtract.outer(x, x) ** 2))[::-1][:10]) / 200
    bound = np.minimum.accumulate(train + (1 + np.sqrt(k)) * 0.1) + np.sqrt(0.09 * np.log(8000))
    table = tail_shortfall(study)
    np.testing.assert_allclose(table["shortfall"], RATIO**k - train, atol=1e-13)
    np.testing.assert_allclose(table["theorem6_limit"], bound - train, atol=1e-13)
    assert (table["lower_limit"] <= table["shortfall"]).all()
    assert (table["shortfall"] <= table["optimism"]).all()
    assert (table["optimism"] <= table.filter(like="_limit").drop(columns="lower_limit").min(axis=1)).all()


def test_a_sample_wider_than_its_density_has_a_negative_shortfall():
    study = analyze(KERNEL, [-5, 5], [0.0], density=DENSITY)  # Two orthogonal features: μ = ½, ½.
    np.testing.assert_allclose(tail_shortfall(study)["shortfall"], [RATIO - 0.5, RATIO**2])


def test_only_the_columns_that_apply_are_there():
    unbounded = tail_shortfall(simulate(LinearKernel(), NormalDensity(1, 3), m=30))
    assert list(unbounded) == ["shortfall", "optimism"]
    centred = tail_shortfall(simulate(KERNEL, DENSITY, m=30, centered=True), n_components=4)
    assert (list(centred), len(centred)) == (["shortfall", "optimism", "held_out_limit"], 4)
    assert "shortfall" not in tail_shortfall(analyze(KERNEL, [0, 1, 2, 3], [0.5]))


def test_a_difference_of_two_hidden_tails_is_unknown():
    study = simulate(KERNEL, DENSITY, m=100, solver="dense")
    shortfall = tail_shortfall(study, n_components=60)["shortfall"]
    assert shortfall[25] == pytest.approx(RATIO**25, rel=1e-3)
    assert np.isnan(shortfall[60])
