"""Densities. The built-in ones are registered by name in `DENSITIES`."""

import math

import numpy as np

from kpca_core.common import ArgumentError, Matrix, checks
from kpca_core.common.checks import Named, Parameter, look_up, parameters_of
from kpca_core.densities.base import Density, drawn
from kpca_core.densities.families import (
    MAX_DIMENSION,
    MixtureDensity,
    NormalDensity,
    SphereDensity,
    StudentDensity,
    UniformDensity,
)
from kpca_core.densities.given import EmpiricalDensity, ScipyDensity

VARIANCE = Parameter(
    "variance",
    "σ²",
    "Density variance σ²",
    "Changing σ² stretches the same sample. With a Gaussian, Laplacian or Matérn kernel, "
    "the spectra depend only on the product b·σ². A table's columns share σ² between them.",
    low=0.03,
    high=10,
    default=0.25,
)
_COORDINATES = "The number of coordinates of a point. Off the sphere, each has the variance σ²."
DIMENSION = Parameter("dimension", "d", "Dimension d", _COORDINATES, 1, MAX_DIMENSION, default=1, whole=True)
_BOTH = DIMENSION, VARIANCE

_NAMED: tuple[Named[Density], ...] = (
    Named("normal", "Normal", "N(0, σ²)", _BOTH, NormalDensity),
    Named(
        "uniform",
        "Uniform",
        "the uniform density on [0, √12·σ]",
        _BOTH,
        lambda dimension, variance: UniformDensity(0, math.sqrt(12 * variance), dimension),
    ),
    Named(
        "circle",
        "Uniform on the circle",
        "the uniform density on [0, 2π)",
        (),
        lambda: UniformDensity(0, 2 * math.pi),
    ),
    Named("mixture", "Two bumps", "two normal bumps, of variance σ² in all", _BOTH, MixtureDensity),
    Named(
        "student", "Heavy-tailed", "Student's t (3 degrees of freedom) of variance σ²", _BOTH, StudentDensity
    ),
    Named(
        "sphere", "Uniform on a sphere", "the uniform density on the unit sphere", (DIMENSION,), SphereDensity
    ),
)
DENSITIES = {named.name: named for named in _NAMED}
DENSITY_PARAMETERS = parameters_of(_NAMED)


def named_density(name: str, **parameters: float) -> Density:
    """The density that the pages and the command line call `name`.

    `parameters` are `variance`, which "circle" and "sphere" ignore, and `dimension`, which is 1 for "circle".
    """
    named, values = look_up("density", name, DENSITIES, parameters)
    if parameters.get("dimension", 1) != values.get("dimension", 1):
        raise ArgumentError("dimension", f"must be 1 for the {name} density, got {parameters['dimension']}")
    return named.build(**values)


def checked_density(density: object) -> Density:
    """The argument `density`, if it is one, or a continuous SciPy distribution."""
    if all(hasattr(density, name) for name in ("pdf", "ppf", "isf")):
        return ScipyDensity(density)
    example = "NormalDensity(variance=0.25), EmpiricalDensity(rows) or scipy.stats.gamma(2)"
    return checks.instance("density", density, Density, example)  # type: ignore[type-abstract]


def draw_sample(density: Density, m: int, seed: int) -> Matrix:
    """The sample of `simulate`. A larger m extends it."""
    return drawn(density, m, np.random.default_rng(seed).spawn(2)[0])


def draw_held_out(density: Density, count: int, seed: int) -> Matrix:
    """Its held-out points, from a stream of their own."""
    return drawn(density, count, np.random.default_rng(seed).spawn(2)[1])
