"""What a density is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kpca_core.common import Matrix, Vector, checks

Rule = tuple[Vector, Vector]  # Ascending points on a line, and a weight for each.


class Density(ABC):
    """A probability density p that points can be drawn from. A subclass writes `draw`.

    Its process is then estimated from a large sample. On a line, `pdf` and `grid` make it exact.
    """

    path = "the others are 0"  # Where `line` runs.
    deepest = math.inf  # The greatest depth that its `rule` can reach.

    @abstractmethod
    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        """`m` points from `rng`, of shape (m, d) or (m,). A larger m should extend them."""

    @cached_property
    def dimension(self) -> int:
        """The number of coordinates of a point."""
        return len(drawn(self, 2, np.random.default_rng(0))[0])

    def pdf(self, x: ArrayLike) -> Vector:
        """The density of the first coordinate, at each number in `x`."""
        raise NotImplementedError

    def grid(self, count: int, depth: float) -> Rule:
        """`count` smoothly spaced points, and the length each stands for. It leaves out e^−`depth` of p."""
        raise NotImplementedError

    def rule(self, count: int, depth: float) -> Rule:
        """The `grid` of that `count` and `depth`, with the probability that each point stands for."""
        x, lengths = self.grid(count, depth)
        return x, lengths * self.pdf(x)

    @property
    def has_formula(self) -> bool:
        """Whether there is a `pdf` and a `rule`."""
        return (type(self).grid, type(self).rule) != (Density.grid, Density.rule)

    @property
    def factors(self) -> "list[Density] | None":
        """The density of each coordinate, if they are independent."""
        return None

    def radii(self, spacing: float, depth: float) -> Rule | None:
        """If p depends on ‖x‖ alone, a rule for that. It has this `spacing` in normal scores, and `depth`."""
        return None

    @property
    def arms(self) -> Matrix | None:
        """A few points with the mean and the covariance of p, if those are known."""
        return None

    @property
    def support(self) -> tuple[float, float]:
        """The interval that holds each coordinate."""
        return -math.inf, math.inf

    def line(self, x: Vector) -> Matrix:
        """Points of the support whose first coordinates are `x`, along which a function can be drawn."""
        return np.pad(x[:, None], ((0, 0), (0, self.dimension - 1)))

    @property
    def moments(self) -> float:
        """E|x|ⁿ is finite for every n below this."""
        return math.inf

    @property
    def reach(self) -> float:
        """The supremum of ‖x‖ over the support."""
        return max(map(abs, self.support)) * math.sqrt(self.dimension)


def drawn(density: Density, count: int, rng: np.random.Generator) -> Matrix:
    """`count` points of shape (count, d), checked."""
    points = checks.points("density's draw", density.draw(count, rng))
    if len(points) != count:
        raise ValueError(f"density's draw must return the {count} points asked for, but gave {len(points)}")
    return points


def even_grid(half_width: float, count: int) -> Rule:
    step = 2 * half_width / count
    return step * (np.arange(count) - (count - 1) / 2), np.full(count, step)


def quantile_rule(*ends: Callable[[Vector], Any], spacing: float, depth: float) -> Rule:
    """The points of evenly spaced normal scores, given the quantile function from each of the two `ends`.

    This is the trapezoidal rule under a normal weight, so it converges fast for any smooth quantile function.
    """
    scores = spacing * (np.arange(math.ceil(math.sqrt(2 * depth) / spacing - 1e-9)) + 0.5)
    masses = spacing * np.exp(-np.square(scores) / 2) / math.sqrt(2 * math.pi)
    points, places = np.unique([end(special.ndtr(-scores)) for end in ends], return_inverse=True)
    return points, np.bincount(places.ravel(), np.tile(masses, 2)).astype(np.float64)


# Nodes and weights on [−1, 1]. The arrays are shared: do not write to them.
gauss_legendre = lru_cache(maxsize=32)(special.roots_legendre)
