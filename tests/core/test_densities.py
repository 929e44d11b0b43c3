import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from kpca_core import MixtureDensity, NormalDensity, StudentDensity, UniformDensity, named_density
from kpca_core.common import ArgumentError
from kpca_core.densities import DENSITIES


@pytest.mark.parametrize("name", DENSITIES)
class TestContract:
    def test_the_grid_integrates_the_mass_and_the_variance(self, name):
        density = named_density(name, variance=2, dimension=3 if name == "sphere" else 1)
        x, lengths = density.grid(400, 90)
        weights = lengths * density.pdf(x)
        assert weights.sum() == pytest.approx(1, abs=1e-12)
        assert weights @ (x - weights @ x) ** 2 == pytest.approx(
            {"circle": np.pi**2 / 3, "sphere": 1 / 3}.get(name, 2)
        )

    def test_draws_follow_the_pdf(self, name):
        density = named_density(name, variance=2, dimension=3 if name == "sphere" else 1)
        x = np.linspace(-60, 60, 200_001)
        cdf = integrate.cumulative_trapezoid(density.pdf(x), x, initial=0)
        draws = density.draw(20_000, np.random.default_rng(0))[:, 0]
        assert stats.kstest(draws, lambda value: np.interp(value, x, cdf)).pvalue > 0.01

    def test_a_larger_m_extends_and_another_variance_rescales(self, name):
        small = named_density(name, variance=1, dimension=3 if name == "sphere" else 1).draw(
            50, np.random.default_rng(0)
        )
        large = named_density(name, variance=4, dimension=3 if name == "sphere" else 1).draw(
            500, np.random.default_rng(0)
        )
        assert_allclose(large[:50], small * (1 if name in ("circle", "sphere") else 2), rtol=1e-14)


def test_a_normal_density_in_three_dimensions():
    draws = NormalDensity(4, 3).draw(20_000, np.random.default_rng(0))
    assert_allclose(np.cov(draws.T), 4 * np.eye(3), atol=0.15)
    assert_array_equal(draws[:5], NormalDensity(4, 3).draw(5, np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: UniformDensity(1, 1), "high"),
        (lambda: StudentDensity(1, df=2), "df"),
        (lambda: MixtureDensity(1, -1), "separation"),
        (lambda: NormalDensity(1, 0), "dimension"),
        (lambda: named_density("circle", dimension=2), "dimension"),
        (lambda: NormalDensity([1, -1]), "variance"),
        (lambda: NormalDensity([1, 2], 3), "variance"),
        (lambda: NormalDensity([]), "variance"),
        (lambda: named_density("cauchy"), "density"),
    ],
)
def test_bad_densities_are_named(make, name):
    with pytest.raises(ArgumentError) as refused:
        make()
    assert refused.value.argument == name
