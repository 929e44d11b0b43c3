"""What a process is."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Matrix, Progress, Vector, blocks, silent
from kpca_core.densities import Density
from kpca_core.kernels import Kernel
from kpca_core.process.expected import by_sampling
from kpca_core.solvers import Spectrum
from kpca_core.solvers.spectrum import Eigenvalues


@dataclass(frozen=True, eq=False)
class ProcessSpectrum(Eigenvalues):
    """The `eigenvalue` λₖ and the `tail` Σ_{i>k} λᵢ, for k = 1, 2, …. Each has a `value` and an `error`.

    `method` is "closed form", "quadrature", "harmonics", "the whole table" or "a reference sample".
    """

    eigenvalue: Estimate
    tail: Estimate
    method: str = "closed form"


def from_formula(eigenvalues: Vector, tail: Vector, *, subtracted_from: float = 0.0) -> ProcessSpectrum:
    """A closed form, good to the accuracy of its special functions."""
    tail_error = 1e-12 * np.abs(tail) + 64 * EPS * subtracted_from
    return ProcessSpectrum(
        Estimate(eigenvalues, 1e-12 * eigenvalues + TINY), Estimate(tail, tail_error + TINY)
    )


@dataclass(frozen=True)
class Process(ABC):
    """The operator f ↦ ∫ κ(·, x) f(x) p(x) dx of a `kernel` and a `density`. A subclass is a route to it."""

    kernel: Kernel
    density: Density

    is_estimate: ClassVar[bool] = False  # Whether the spectrum comes from a sample, and so needs its band.
    is_quick: ClassVar[bool] = True  # Whether another kernel's spectrum takes only a moment.

    @property
    @abstractmethod
    def suits(self) -> bool:
        """Whether this route applies to the pair."""

    @abstractmethod
    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        """The first `count` eigenvalues, and their tails."""

    @abstractmethod
    def scores(self, points: Matrix, count: int) -> Matrix:
        """√λₖ·φₖ(x), uncentred: a row for each of the `points`, and a column for each k up to `count`."""

    def expected_residual(self, sample: Matrix, fit: Spectrum, least: float, progress: Progress) -> Estimate:
        """By k, the mean residual under p of the `fit` to a `sample`. None is below `least`."""
        return by_sampling(self.kernel, self.density, fit, progress)

    @property
    def samples_residual(self) -> bool:
        """Whether the expected residual has no formula, and so is an estimate."""
        return type(self).expected_residual is Process.expected_residual

    def uncaptured(self, count: int) -> Vector:
        """An estimate of how much of its eigenvalue each axis of `scores` fails to capture."""
        return self.spectrum(count, False).error

    @property
    def has_rough_axes(self) -> bool:
        """Whether the axes of `scores` may be visibly turned towards each other."""
        return self.is_estimate

    @property
    def has_short_series(self) -> bool:
        """Whether scores, on the sample's axes and on the process's, cost only a few terms a point."""
        return False

    @property
    def effort(self) -> int:
        """What a large sample costs: 0 is little more than reading it, 1 a thin factor, 2 its Gram matrix."""
        dimension = self.density.dimension
        if dimension <= 10 and math.isfinite(self.kernel.feature_dimension(dimension)):
            return int(dimension > 1)
        return 2 if self.kernel.kink_order or dimension > 1 else 1

    @property
    def radius_squared(self) -> float:
        """R², the supremum of κ(x, x) over the support."""
        return self.kernel.radius_squared(self.density.reach)

    def power(self, points: Matrix, weights: Vector, count: int, progress: Progress = silent) -> Vector:
        """The points' mean squared score on each axis."""
        power = np.zeros(count)
        for block in blocks(len(points), count):
            power += weights[block] @ self.scores(points[block], count) ** 2
            progress("Projecting on the process axes", block.stop / len(points))
        return power

    def _deepened(self, depth: float) -> float:
        """How far into the tails a rule must go, where κ(x, x) grows and takes back some of the decay."""
        growth = self.kernel.growth
        return min(600, (depth + 4 * growth) / (1 - growth / self.density.moments)) if growth else depth

    @property
    def _is_frozen(self) -> bool:
        """Only our own kernels are known not to change."""
        return self.kernel.proven_definite and isinstance(self.kernel, Hashable)


Method = TypeVar("Method", bound=Callable[..., Any])


def remembered(method: Method) -> Method:
    """Replicates and sliders ask for the same process again. A result takes at most 5 MB."""
    kept = lru_cache(maxsize=8)(method)

    @wraps(method)
    def call(self: Process, *arguments: Hashable) -> Any:
        is_ours = type(self.density).__module__.startswith("kpca_core.")
        return (kept if self._is_frozen and is_ours else method)(self, *arguments)

    return cast(Method, call)
