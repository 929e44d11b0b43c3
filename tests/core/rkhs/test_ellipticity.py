"""The test of elliptical symmetry: its formula, its level and its power."""

import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.stats import chi2

from kpca_core.rkhs.ellipticity import elliptical_p_values

SHAPE = (2, 200, 1000)
SHEAR = np.array([[2.0, 1.0], [-0.3, 0.5]])


def rejected(clouds):
    return np.mean(elliptical_p_values(*np.tensordot(SHEAR, clouds, 1) + 7) <= 0.05)


def test_it_is_the_sum_of_squared_harmonics_of_the_whitened_points():
    points = np.random.default_rng(0).gamma(9, size=(200, 2)) @ SHEAR
    z = (points - points.mean(axis=0)) @ np.linalg.inv(sqrtm(np.cov(points.T)))
    x, y = z[np.argsort(np.linalg.norm(z, axis=1))[10:]].T
    angles = np.arctan2(y, x)
    means = [np.sum(np.sqrt(2) * wave(k * angles)) / 200 for k in (3, 4) for wave in (np.cos, np.sin)]
    expected = chi2.sf(200 * np.sum(np.square(means)) / 0.95, 4)
    assert elliptical_p_values(*points.T) == pytest.approx([expected], rel=1e-9)


@pytest.mark.parametrize("degrees", [None, 5])
def test_it_keeps_its_level_on_normal_and_heavy_tailed_ellipses(degrees):
    rng = np.random.default_rng(1)
    radii = np.sqrt(rng.chisquare(degrees, SHAPE[1:])) if degrees else 1
    assert rejected(rng.normal(size=SHAPE) / radii) == pytest.approx(0.05, abs=0.02)  # 3 standard errors


@pytest.mark.parametrize(("law", "power"), [("random", 0.55), ("standard_exponential", 0.95)])
def test_it_rejects_a_square_and_a_skewed_law(law, power):
    assert rejected(getattr(np.random.default_rng(2), law)(SHAPE)) > power


def test_scale_does_not_matter_even_where_squares_underflow():
    x, y = np.random.default_rng(3).normal(size=(2, 50))
    assert elliptical_p_values(1e-250 * x, 1e90 * y) == pytest.approx(elliptical_p_values(x, y))


def test_tied_radii_all_count():
    x, y = np.tile([[1, 1, -1, -1], [1, -1, 1, -1]], 5)
    assert elliptical_p_values(x, y) == pytest.approx([chi2.sf(2 * 20, 4)])


def test_a_pair_on_a_line_is_unknown():
    x, y = np.random.default_rng(4).normal(size=(2, 50))
    seconds = np.column_stack([3 * x + 1e9, np.full(50, 0.1), x + 1e-4 * y, y])
    p_values = elliptical_p_values(np.column_stack([x] * 4), seconds, error=1e-6)
    assert np.isnan(p_values).tolist() == [True, True, True, False]


@pytest.mark.parametrize(("sizes", "cause"), [((19, 19), "at least 20"), ((30, 31), "same shape")])
def test_bad_sizes_are_named(sizes, cause):
    with pytest.raises(ValueError, match=cause):
        elliptical_p_values(*map(np.arange, sizes))
