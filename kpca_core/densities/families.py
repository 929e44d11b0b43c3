"""The built-in densities: small frozen values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kpca_core.common import ArgumentError, Matrix, Vector, checks
from kpca_core.densities.base import Density, Rule, even_grid, gauss_legendre, quantile_rule

MAX_DIMENSION = 100


class _Family(Density):
    """Its coordinates are uncorrelated, and each has the `variance`."""

    def _check(self, *positive: str) -> None:
        object.__setattr__(self, "dimension", checks.whole("dimension", self.dimension, most=MAX_DIMENSION))
        for name in positive:
            object.__setattr__(self, name, checks.positive(name, getattr(self, name)))

    @property
    def arms(self) -> Matrix:
        variances = np.broadcast_to(self.variance, self.dimension)  # type: ignore[attr-defined]
        arms = np.diag(np.sqrt(self.dimension * variances))
        return np.vstack([arms, -arms])


def _normal_pdf(x: ArrayLike, mean: float, variance: float) -> Vector:
    exponent = -np.square(np.asarray(x, dtype=np.float64) - mean) / (2 * variance)
    return np.exp(exponent) / math.sqrt(2 * math.pi * variance)


@dataclass(frozen=True)
class NormalDensity(_Family):
    """N(0, σ²I): `dimension` independent coordinates, each with the `variance` σ², or with its own.

    Examples:
        >>> NormalDensity(variance=1).pdf([0, 1]).round(4)  # 1/√(2π) and 1/√(2πe)
        array([0.3989, 0.242 ])
        >>> NormalDensity(variance=[1, 0.25]).dimension
        2
    """

    variance: float | Sequence[float]
    dimension: int = 1

    def __post_init__(self) -> None:
        given = np.asarray(self.variance, dtype=object)
        if given.ndim == 0:
            self._check("variance")
            return
        each = tuple(checks.positive("variance", one) for one in given)
        if not 1 <= len(each) <= MAX_DIMENSION or self.dimension not in (1, len(each)):
            words = f"must have a number for each of 1 to {MAX_DIMENSION} coordinates"
            raise ArgumentError("variance", f"{words}, as many as any dimension says; got {len(each)}")
        object.__setattr__(self, "variance", each if len({*each}) > 1 else each[0])
        object.__setattr__(self, "dimension", len(each))

    @property
    def variances(self) -> Vector:
        """That of each coordinate."""
        return np.broadcast_to(self.variance, self.dimension)

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        points = rng.standard_normal((m, self.dimension))
        points *= np.sqrt(self.variances)
        return points

    def pdf(self, x: ArrayLike) -> Vector:
        return _normal_pdf(x, 0, self.variances[0])

    def grid(self, count: int, depth: float) -> Rule:
        return even_grid(math.sqrt(2 * depth * self.variances[0]), count)

    @property
    def factors(self) -> list[Density]:
        return list(map(NormalDensity, self.variances.tolist()))

    def radii(self, spacing: float, depth: float) -> Rule | None:
        if not isinstance(self.variance, float):
            return None
        ends = (partial(end, self.dimension / 2) for end in (special.gammaincinv, special.gammainccinv))
        squares, masses = quantile_rule(*ends, spacing=spacing, depth=depth)
        return np.sqrt(2 * self.variance * squares), masses


@dataclass(frozen=True)
class UniformDensity(_Family):
    """Uniform on the interval from `low` to `high`, or on the cube of that side in this `dimension`."""

    low: float = 0.0
    high: float = 1.0
    dimension: int = 1
    path = "the others are at their middle"

    def __post_init__(self) -> None:
        self._check()
        object.__setattr__(self, "low", checks.real("low", self.low))
        object.__setattr__(self, "high", checks.real("high", self.high))
        if not self.low < self.high:
            raise ArgumentError("high", f"must be above low, got {self.high:g} and {self.low:g}")

    @property
    def variance(self) -> float:
        """(high − low)²/12."""
        return (self.high - self.low) ** 2 / 12

    @property
    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        return rng.uniform(self.low, self.high, (m, self.dimension))

    def line(self, x: Vector) -> Matrix:
        return np.column_stack([x, np.full((len(x), self.dimension - 1), (self.low + self.high) / 2)])

    @property
    def arms(self) -> Matrix:
        return super().arms + (self.low + self.high) / 2

    @property
    def factors(self) -> list[Density]:
        return [replace(self, dimension=1)] * self.dimension

    def pdf(self, x: ArrayLike) -> Vector:
        points = np.asarray(x, dtype=np.float64)
        return np.where((self.low <= points) & (points <= self.high), 1 / (self.high - self.low), 0.0)

    def grid(self, count: int, depth: float) -> Rule:
        nodes, weights = gauss_legendre(count)
        half = (self.high - self.low) / 2
        return self.low + half * (1 + nodes), half * weights


@dataclass(frozen=True)
class MixtureDensity(_Family):
    """Two equal normal bumps, `separation` of their standard deviations apart; `variance` is of both.

    In a higher `dimension`, the other coordinates are independent and normal, with the same variance.
    """

    variance: float
    separation: float = 5.0
    dimension: int = 1

    def __post_init__(self) -> None:
        self._check("variance", "separation")
        if self.separation > 50:
            raise ArgumentError("separation", f"is limited to 50, got {self.separation:g}")

    @property
    def _deviation(self) -> float:
        return math.sqrt(self.variance / (1 + self.separation**2 / 4))

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        normals = rng.standard_normal((m, self.dimension + 1))
        first = self._deviation * (normals[:, 0] + np.sign(normals[:, 1]) * self.separation / 2)
        return np.column_stack([first, math.sqrt(self.variance) * normals[:, 2:]])

    @property
    def factors(self) -> list[Density]:
        return [replace(self, dimension=1), *[NormalDensity(self.variance)] * (self.dimension - 1)]

    def pdf(self, x: ArrayLike) -> Vector:
        mean, variance = self._deviation * self.separation / 2, self._deviation**2
        return (_normal_pdf(x, -mean, variance) + _normal_pdf(x, mean, variance)) / 2

    def grid(self, count: int, depth: float) -> Rule:
        return even_grid(self._deviation * (self.separation / 2 + math.sqrt(2 * depth)), count)


@dataclass(frozen=True)
class StudentDensity(_Family):
    """Student's t with `df` > 2 degrees of freedom, scaled to this `variance`. It falls as |x|^−(df + 1).

    In a higher `dimension` it is the multivariate t, which depends on ‖x‖ alone.
    """

    variance: float
    df: float = 3.0
    dimension: int = 1

    def __post_init__(self) -> None:
        self._check("variance")
        object.__setattr__(self, "df", checks.real("df", self.df))
        if not 2 < self.df <= 1000:
            raise ArgumentError(
                "df", f"must be above 2, for a finite variance, and at most 1,000; got {self.df:g}"
            )

    @property
    def _scale(self) -> float:
        return math.sqrt(self.variance * (self.df - 2) / self.df)

    @property
    def moments(self) -> float:
        return self.df

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        if self.dimension == 1:
            return self._scale * rng.standard_t(self.df, (m, 1))
        squares = rng.spawn(1)[0].chisquare(self.df, (m, 1))
        return self._scale * rng.standard_normal((m, self.dimension)) * np.sqrt(self.df / squares)

    def radii(self, spacing: float, depth: float) -> Rule:
        a, b = self.dimension / 2, self.df / 2  # ‖x‖² is a ratio of two gamma variables of these shapes.
        squares, masses = quantile_rule(
            lambda q: 1 / (1 / special.betaincinv(a, b, q) - 1),
            lambda q: 1 / special.betaincinv(b, a, q) - 1,
            spacing=spacing,
            depth=depth,
        )
        return self._scale * np.sqrt(self.df * squares), masses

    def pdf(self, x: ArrayLike) -> Vector:
        squares = np.square(np.asarray(x, dtype=np.float64) / self._scale)
        height = 1 / (math.sqrt(self.df) * float(special.beta(0.5, self.df / 2)) * self._scale)
        return height * np.exp(-(self.df + 1) / 2 * np.log1p(squares / self.df))

    def grid(self, count: int, depth: float) -> Rule:
        # The mass beyond x is under (1 + x²/df)^(−df/2). A double sinh gets that far with few points.
        edge = math.sqrt(self.df * math.expm1(min(2 * depth / self.df, 400)))
        u, step = even_grid(math.asinh(math.asinh(edge / 4)), count)
        scale, inner = 4 * self._scale, np.sinh(u)
        return scale * np.sinh(inner), scale * np.cosh(inner) * np.cosh(u) * step


@dataclass(frozen=True)
class SphereDensity(_Family):
    """Uniform on the unit sphere in `dimension` ≥ 2 dimensions. In two it is a circle."""

    dimension: int = 3
    path = "along half a great circle"

    def __post_init__(self) -> None:
        object.__setattr__(self, "dimension", checks.whole("dimension", self.dimension, 2, MAX_DIMENSION))

    @property
    def variance(self) -> float:
        """That of each coordinate, 1/d."""
        return 1 / self.dimension

    @property
    def support(self) -> tuple[float, float]:
        return -1.0, 1.0

    @property
    def reach(self) -> float:
        return 1.0

    def radii(self, spacing: float, depth: float) -> Rule:
        return np.ones(1), np.ones(1)

    def line(self, x: Vector) -> Matrix:
        """Half of a great circle, at the first coordinates `x`."""
        return np.pad(np.column_stack([x, np.sqrt(1 - np.square(x))]), ((0, 0), (0, self.dimension - 2)))

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        points = rng.standard_normal((m, self.dimension))
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))

    def pdf(self, x: ArrayLike) -> Vector:
        rest, half = 1 - np.square(np.asarray(x, dtype=np.float64)), (self.dimension - 1) / 2
        return np.where(rest > 0, np.where(rest > 0, rest, 1) ** (half - 1) / special.beta(0.5, half), 0.0)

    def grid(self, count: int, depth: float) -> Rule:
        angles, steps = UniformDensity(-math.pi / 2, math.pi / 2).grid(count, depth)
        return np.sin(angles), np.cos(angles) * steps
