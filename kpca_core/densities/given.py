"""Densities made from what a user has: the rows of a table, or a SciPy distribution."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from kpca_core.common import ArgumentError, Matrix, Vector, checks
from kpca_core.densities.base import Density, Rule, quantile_rule


class EmpiricalDensity(Density):
    """The `rows` of a table as the whole population: a sample is drawn from them with replacement.

    The rows are taken as they are given. Results describe them, and not the world that they came from.

    Examples:
        >>> from kpca_core import LinearKernel, process_spectrum
        >>> process_spectrum(LinearKernel(), EmpiricalDensity([[2, 0], [0, 1]]), n_components=3).eigenvalues
        array([2. , 0.5, 0. ])
    """

    def __init__(self, rows: ArrayLike) -> None:
        self.rows = checks.points("rows", rows).copy()
        self.rows.flags.writeable = False
        self.dimension = self.rows.shape[1]
        self.fits: dict[Any, Any] = {}  # The last spectra of the rows. Kept here, they go when the rows do.

    def __reduce__(self) -> tuple[Any, ...]:
        return EmpiricalDensity, (self.rows,)

    def __repr__(self) -> str:
        return f"EmpiricalDensity({len(self.rows):,} rows × {self.dimension:,} columns)"

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        return self.rows[(len(self.rows) * rng.random(m)).astype(np.intp)]

    @cached_property
    def support(self) -> tuple[float, float]:
        return float(self.rows.min()), float(self.rows.max())

    @cached_property
    def reach(self) -> float:
        return float(np.linalg.norm(self.rows, axis=1).max())


@dataclass(frozen=True, repr=False)
class ScipyDensity(Density):
    """A frozen continuous `distribution`, on a line."""

    distribution: Any
    dimension = 1

    def __post_init__(self) -> None:
        try:
            ends = np.array(self.distribution.support())
        except TypeError:  # It has not been given its shape.
            ends = np.array([])
        if ends.shape != (2,) or not ends[0] < ends[1]:
            raise ArgumentError("density", "must have one valid number for each parameter, as gamma(2) has")

    def __repr__(self) -> str:
        given = {"args": (), "kwds": {}, "dist": self.distribution} | vars(self.distribution)
        arguments = [*map(str, given["args"]), *(f"{name}={value}" for name, value in given["kwds"].items())]
        return f"scipy.stats.{given['dist'].name}({', '.join(arguments)})"

    def draw(self, m: int, rng: np.random.Generator) -> Matrix:
        return np.asarray(self.distribution.rvs(size=(m, 1), random_state=rng))

    def pdf(self, x: ArrayLike) -> Vector:
        points = np.where(np.abs(x) < 1e-250, 0, x)  # Beside a pole, SciPy overflows.
        return np.asarray(np.nan_to_num(self.distribution.pdf(points), posinf=0))

    @cached_property
    def has_formula(self) -> bool:
        """The rule needs a smooth quantile function, which a gap or a step in the density denies it."""
        shares = special.ndtr(np.linspace(-3, 3, 601))
        ends, middles = (self.distribution.ppf(each) for each in (shares, (shares[1:] + shares[:-1]) / 2))
        return np.allclose(np.diff(ends) * self.pdf(middles), np.diff(shares), rtol=0.05, atol=1e-5)

    def rule(self, count: int, depth: float) -> Rule:
        ends, depth = (self.distribution.ppf, self.distribution.isf), min(depth, self.deepest)
        return quantile_rule(*ends, spacing=2 * math.sqrt(2 * depth) / count, depth=depth)

    @cached_property
    def support(self) -> tuple[float, float]:
        low, high = self.distribution.support()
        return float(low), float(high)

    @cached_property
    def deepest(self) -> float:  # type: ignore[override]
        """Many quantile functions lose their way in a far tail, which the way back shows."""
        own, depths = self.distribution, np.array([8.0, 16, 22, 28, 33, 75, 150, 300, 600])
        shares, sound = np.exp(-depths - 3), np.ones(len(depths), dtype=bool)
        for end, there, back in zip(self.support, (own.ppf, own.isf), (own.cdf, own.sf), strict=True):
            with np.errstate(all="ignore"):
                points = there(shares)
                returns = np.isclose(back(points), shares, rtol=0.01, atol=0) | np.isclose(points, end)
            sound &= returns & (np.abs(points) < 1e30)
        return float(depths[np.logical_and.accumulate(sound)].max(initial=depths[0]))

    @cached_property
    def moments(self) -> float:
        """A tail is heavy if its far quantiles follow one power law."""
        own, shares, powers = self.distribution, np.array([1e-6, 1e-9, 1e-12]), [math.inf]
        for end, there in zip(self.support, (own.ppf, own.isf), strict=True):
            with np.errstate(all="ignore"):
                near, far = math.log(1e3) / np.diff(np.log(np.abs(there(shares) - own.median())))
            if math.isinf(end) and abs(far - near) < 0.05 * far:
                powers.append(round(float(far), 2))
        return min(powers)
