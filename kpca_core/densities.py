"""Densities: small frozen values, each registered by name in `DENSITIES`."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kpca_core.common import ArgumentError, Matrix, Vector, checks
from kpca_core.common.checks import Named, Parameter, look_up, parameters_of

MAX_DIMENSION = 100


class Density(ABC):
    """A probability density p that points can be drawn from."""

    dimension: int = 1

    @abstractmethod
    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        """`m` points from `rng`, shape (m, d). A larger m extends them, and another scale rescales them."""

    @abstractmethod
    def pdf(self, x: ArrayLike) -> Vector:
        """The density of one coordinate, at each number in `x`."""

    @abstractmethod
    def grid(self, count: int, depth: float) -> tuple[Vector, Vector]:
        """`count` smoothly spaced points, and the length each stands for. It leaves out e^−`depth` of p."""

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


def _even_grid(half_width: float, count: int) -> tuple[Vector, Vector]:
    step = 2 * half_width / count
    return step * (np.arange(count) - (count - 1) / 2), np.full(count, step)


def _normal_pdf(x: ArrayLike, mean: float, variance: float) -> Vector:
    exponent = -np.square(np.asarray(x, dtype=np.float64) - mean) / (2 * variance)
    return np.exp(exponent) / math.sqrt(2 * math.pi * variance)


@dataclass(frozen=True)
class NormalDensity(Density):
    """N(0, σ²I): `dimension` independent coordinates, each with the `variance` σ².

    Examples:
        >>> NormalDensity(variance=1).pdf([0, 1]).round(4)  # 1/√(2π) and 1/√(2πe)
        array([0.3989, 0.242 ])
    """

    variance: float
    dimension: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "variance", checks.positive("variance", self.variance))
        object.__setattr__(self, "dimension", checks.whole("dimension", self.dimension, most=MAX_DIMENSION))

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        points = rng.standard_normal((m, self.dimension))
        points *= math.sqrt(self.variance)
        return points

    def pdf(self, x: ArrayLike) -> Vector:
        return _normal_pdf(x, 0, self.variance)

    def grid(self, count: int, depth: float) -> tuple[Vector, Vector]:
        return _even_grid(math.sqrt(2 * depth * self.variance), count)


@dataclass(frozen=True)
class UniformDensity(Density):
    """Uniform on the interval from `low` to `high`."""

    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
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
        return rng.uniform(self.low, self.high, (m, 1))

    def pdf(self, x: ArrayLike) -> Vector:
        points = np.asarray(x, dtype=np.float64)
        return np.where((self.low <= points) & (points <= self.high), 1 / (self.high - self.low), 0.0)

    def grid(self, count: int, depth: float) -> tuple[Vector, Vector]:
        nodes, weights = gauss_legendre(count)
        half = (self.high - self.low) / 2
        return self.low + half * (1 + nodes), half * weights


@dataclass(frozen=True)
class MixtureDensity(Density):
    """Two equal normal bumps, `separation` of their standard deviations apart; `variance` is of both."""

    variance: float
    separation: float = 5.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "variance", checks.positive("variance", self.variance))
        object.__setattr__(self, "separation", checks.positive("separation", self.separation))
        if self.separation > 50:
            raise ArgumentError("separation", f"is limited to 50, got {self.separation:g}")

    @property
    def _deviation(self) -> float:
        return math.sqrt(self.variance / (1 + self.separation**2 / 4))

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        normals = rng.standard_normal((m, 2))
        return self._deviation * (normals[:, :1] + np.sign(normals[:, 1:]) * self.separation / 2)

    def pdf(self, x: ArrayLike) -> Vector:
        mean, variance = self._deviation * self.separation / 2, self._deviation**2
        return (_normal_pdf(x, -mean, variance) + _normal_pdf(x, mean, variance)) / 2

    def grid(self, count: int, depth: float) -> tuple[Vector, Vector]:
        return _even_grid(self._deviation * (self.separation / 2 + math.sqrt(2 * depth)), count)


@dataclass(frozen=True)
class StudentDensity(Density):
    """Student's t with `df` > 2 degrees of freedom, scaled to this `variance`. It falls as |x|^−(df + 1)."""

    variance: float
    df: float = 3.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "variance", checks.positive("variance", self.variance))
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
        return self._scale * rng.standard_t(self.df, (m, 1))

    def pdf(self, x: ArrayLike) -> Vector:
        squares = np.square(np.asarray(x, dtype=np.float64) / self._scale)
        height = 1 / (math.sqrt(self.df) * float(special.beta(0.5, self.df / 2)) * self._scale)
        return height * np.exp(-(self.df + 1) / 2 * np.log1p(squares / self.df))

    def grid(self, count: int, depth: float) -> tuple[Vector, Vector]:
        # The mass beyond x is under (1 + x²/df)^(−df/2). A double sinh gets that far with few points.
        edge = math.sqrt(self.df * math.expm1(min(2 * depth / self.df, 400)))
        u, step = _even_grid(math.asinh(math.asinh(edge / 4)), count)
        scale, inner = 4 * self._scale, np.sinh(u)
        return scale * np.sinh(inner), scale * np.cosh(inner) * np.cosh(u) * step


@dataclass(frozen=True)
class SphereDensity(Density):
    """Uniform on the unit sphere in `dimension` ≥ 2 dimensions. In two it is a circle."""

    dimension: int = 3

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

    def line(self, x: Vector) -> Matrix:
        """Half of a great circle, at the first coordinates `x`."""
        return np.pad(np.column_stack([x, np.sqrt(1 - np.square(x))]), ((0, 0), (0, self.dimension - 2)))

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        points = rng.standard_normal((m, self.dimension))
        return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))

    def pdf(self, x: ArrayLike) -> Vector:
        rest, half = 1 - np.square(np.asarray(x, dtype=np.float64)), (self.dimension - 1) / 2
        return np.where(rest > 0, np.where(rest > 0, rest, 1) ** (half - 1) / special.beta(0.5, half), 0.0)

    def grid(self, count: int, depth: float) -> tuple[Vector, Vector]:
        angles, steps = UniformDensity(-math.pi / 2, math.pi / 2).grid(count, depth)
        return np.sin(angles), np.cos(angles) * steps


# Nodes and weights on [−1, 1]. The arrays are shared: do not write to them.
gauss_legendre = lru_cache(maxsize=32)(special.roots_legendre)


VARIANCE = Parameter(
    "variance",
    "σ²",
    "Density variance σ²",
    "Changing σ² stretches the same sample. With a Gaussian, Laplacian or Matérn kernel, "
    "the spectra depend only on the product b·σ².",
    low=0.03,
    high=10,
    default=0.25,
)
_COORDINATES = "The number of coordinates of a point. Normal ones are independent, each of variance σ²."
DIMENSION = Parameter("dimension", "d", "Dimension d", _COORDINATES, low=1, high=10, default=1, whole=True)

_NAMED: tuple[Named[Density], ...] = (
    Named("normal", "Normal", "N(0, σ²)", (DIMENSION, VARIANCE), NormalDensity),
    Named(
        "uniform",
        "Uniform",
        "the uniform density on [0, √12·σ]",
        (VARIANCE,),
        lambda variance: UniformDensity(0, math.sqrt(12 * variance)),
    ),
    Named(
        "circle",
        "Uniform on the circle",
        "the uniform density on [0, 2π)",
        (),
        lambda: UniformDensity(0, 2 * math.pi),
    ),
    Named("mixture", "Two bumps", "two normal bumps, of variance σ² in all", (VARIANCE,), MixtureDensity),
    Named(
        "student",
        "Heavy-tailed",
        "Student's t (3 degrees of freedom) of variance σ²",
        (VARIANCE,),
        StudentDensity,
    ),
    Named(
        "sphere", "Uniform on a sphere", "the uniform density on the unit sphere", (DIMENSION,), SphereDensity
    ),
)
DENSITIES = {named.name: named for named in _NAMED}
DENSITY_PARAMETERS = parameters_of(_NAMED)


def named_density(name: str, **parameters: float) -> Density:
    """The density that the pages and the command line call `name`.

    `parameters` are `variance`, which "circle" and "sphere" ignore, and `dimension`, for "normal" and
    "sphere".
    """
    named, values = look_up("density", name, DENSITIES, parameters)
    if parameters.get("dimension", 1) != values.get("dimension", 1):
        raise ArgumentError("dimension", f"must be 1 for the {name} density, got {parameters['dimension']}")
    return named.build(**values)


def checked_density(density: object) -> Density:
    """The argument `density`, if it is one."""
    return checks.instance("density", density, Density, "NormalDensity(variance=0.25)")  # type: ignore[type-abstract]


def draw_sample(density: Density, m: int, seed: int) -> Matrix:
    """The sample of `simulate`. A larger m extends it."""
    return density.draw(m, np.random.default_rng(seed).spawn(2)[0])


def draw_held_out(density: Density, count: int, seed: int) -> Matrix:
    """Its held-out points, from a stream of their own."""
    return density.draw(count, np.random.default_rng(seed).spawn(2)[1])
