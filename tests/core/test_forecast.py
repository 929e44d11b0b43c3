"""The forecast, against Marchenko and Pastur's closed form and against the larger sample itself."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_digits

from kpca_core import (
    GaussianKernel,
    LaplacianKernel,
    LinearKernel,
    MatrixKernel,
    estimate_tail,
    forecast,
    forecast_spectrum,
    gram_spectrum,
)
from kpca_core.kernels import median_distance

RNG = np.random.default_rng(0)
DIGITS = RNG.permutation(load_digits().data)
LAPLACIAN = LaplacianKernel(1 / median_distance(DIGITS))


def dense(kernel, points, count):
    gram = kernel(points) - kernel(points).mean(axis=0)
    return np.linalg.eigvalsh(gram - gram.mean(axis=1)[:, None])[::-1][:count] / len(points)


def test_white_noise_shrinks_to_the_law_s_edges():
    table = forecast_spectrum(LinearKernel(), RNG.normal(size=(200, 100)), rows=1600, n_components=80)
    assert table["forecast"][:75].between(0.9 * 0.75**2, 1.3 * 1.25**2).all()  # (1 ± √(100/1600))²
    assert table["gram_eigenvalue"].iloc[-1] < 0.4
    assert table["forecast"][75:].isna().all()  # The last quarter of the rank is left out.


@pytest.mark.parametrize(("m", "fitted"), [(200, 1200), (400, 150)], ids=["whole", "leading part"])
def test_a_few_digits_foretell_them_all(m, fitted, monkeypatch):
    monkeypatch.setattr(forecast, "FITTED_ROWS", fitted)
    table = forecast_spectrum(LAPLACIAN, DIGITS[:m], rows=len(DIGITS), n_components=100, centered=True)
    truth = dense(LAPLACIAN, DIGITS, 100)
    assert_allclose(table["forecast"], truth, rtol=0.3)
    assert ((table["forecast_low"] < truth) & (truth < table["forecast_high"])).all()
    assert table["gram_eigenvalue"].iloc[-1] > 1.6 * truth[-1]


def test_groups_of_copies_foretell_new_rows_and_not_more_of_the_same():
    how, truth = {"rows": 1600, "n_components": 60, "centered": True}, dense(LAPLACIAN, DIGITS[:800], 60)
    twice = DIGITS[:100].repeat(2, 0)
    grouped = forecast_spectrum(LAPLACIAN, twice, groups=np.arange(200) // 2, **how)["forecast"]
    assert (grouped / truth).between(1 / 1.5, 1.5).all()
    assert not forecast_spectrum(LAPLACIAN, twice, **how)["forecast"][60] < 1.5 * truth[-1]


def test_a_gram_matrix_foretells_what_its_points_do():
    matrix = MatrixKernel.of_gram(LAPLACIAN(DIGITS[:100]))
    assert_allclose(
        forecast_spectrum(matrix, matrix.rows), forecast_spectrum(LAPLACIAN, DIGITS[:100]), rtol=0.02
    )


def test_on_a_line_the_tail_is_unknown_and_so_is_everything_from_a_few_rows():
    line = np.random.default_rng(1).normal(size=200)
    assert 0 < forecast_spectrum(GaussianKernel(0.5), line)["forecast"].count() < 8
    for rows in (line[:1], line[:11], np.ones(30)):
        assert forecast_spectrum(GaussianKernel(0.5), rows, centered=True)["forecast"].isna().all()


def test_the_residual_falls_as_far_as_was_forecast():
    def residual(rows):
        return gram_spectrum(LAPLACIAN, rows, n_components=20).mean_residual(DIGITS[1200:]).value[-1]

    few = DIGITS[:150]
    found = forecast.Forecast.of(gram_spectrum(LAPLACIAN, few, n_components=20), few, None, 0)
    tail = estimate_tail(LAPLACIAN, few, n_components=20)
    truth = 1 - np.mean([*map(residual, np.split(DIGITS[:1200], 2))]) / np.mean(
        [*map(residual, np.split(DIGITS[:1200], 8))]
    )
    assert 1 - found.residual(tail, 600)[20] / found.residual(tail, 150)[20] == pytest.approx(truth, rel=0.25)


@pytest.mark.parametrize(
    "bad",
    [{"rows": 49}, {"rows": 501}, {"rows": 60.5}, {"groups": [1, 2]}, {"n_components": 0}, {"seed": -1}],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        forecast_spectrum(LAPLACIAN, DIGITS[:50], **bad)
