"""Densities: small frozen values, each registered by name in `DENSITIES`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from kpca_core import checks
from kpca_core.arrays import Matrix, Vector


class Density(ABC):
    """A probability density p that points can be drawn from."""

    dimension: int = 1

    @abstractmethod
    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        """m points, shape (m, d). A larger m extends the same draws, and another scale rescales them."""

    @abstractmethod
    def pdf(self, x: ArrayLike) -> Vector:
        """The density of one coordinate, at each x."""

    @property
    def reach(self) -> float:
        """The supremum of ‖x‖ over the support."""
        return math.inf


@dataclass(frozen=True)
class NormalDensity(Density):
    """N(0, variance)."""

    variance: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "variance", checks.positive("variance", self.variance))

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        points = rng.standard_normal((m, self.dimension))
        points *= math.sqrt(self.variance)
        return points

    def pdf(self, x: ArrayLike) -> Vector:
        exponent = -np.square(np.asarray(x, dtype=np.float64)) / (2 * self.variance)
        return np.exp(exponent) / math.sqrt(2 * math.pi * self.variance)


DENSITIES: dict[str, type[Density]] = {"normal": NormalDensity}


def checked_density(density: object) -> Density:
    """The argument `density`, if it is one."""
    return checks.instance("density", density, Density, "NormalDensity(variance=0.25)")  # type: ignore[type-abstract]
