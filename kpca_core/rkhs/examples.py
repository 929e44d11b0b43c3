"""Simulated data on which a kernel method finds what its linear one cannot."""

import numpy as np

from kpca_core.common import Matrix, Vector, checks


def sine_sample(n: int = 200, *, seed: int = 0) -> Matrix:
    """The lecture's Example 1: x₂ = sin x₁ + N(0, 0.4²), and the other four uniform on (0, 2π).

    There are `n` rows, and a larger n extends the same `seed`'s sample.
    """
    uniform, normal = _streams(n, seed)
    points = uniform.uniform(0, 2 * np.pi, (int(n), 5))
    points[:, 1] = np.sin(points[:, 0]) + normal.normal(0, 0.4, int(n))
    return points


def parabola_sample(n: int = 400, *, seed: int = 0) -> tuple[Matrix, Vector]:
    """`n` rows of five standard normals, and y = x₁² + N(0, 0.2²). A larger n extends the `seed`'s sample."""
    first, second = _streams(n, seed)
    points = first.normal(size=(int(n), 5))
    return points, points[:, 0] ** 2 + second.normal(0, 0.2, int(n))


def _streams(n: int, seed: int) -> list[np.random.Generator]:
    checks.size("n", checks.whole("n", n), 5)
    return np.random.default_rng(checks.whole("seed", seed, least=0)).spawn(2)
