"""Axes written as sums of kernel functions: what every solver but the deep one finds."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Matrix, Vector, blocks
from kpca_core.kernels import Kernel
from kpca_core.kernels.definiteness import require_finite


@dataclass(frozen=True, eq=False)
class Centre:
    """The sample's mean feature, ψ̄ = Σ weightsⱼ ψ(anchorⱼ), with its scores and ‖ψ̄‖²."""

    weights: Vector
    scores: Vector
    squared_norm: float


@dataclass(frozen=True, eq=False)
class ExpansionAxes:
    """Axis i is Σⱼ coefficientsⱼᵢ ψ(anchorⱼ). `floor` is the rounding error of the `eigenvalues`.

    `offset` is taken from points before they meet the anchors. `span` gives coordinates in the anchors'
    span, when that is smaller than the sample's.
    """

    kernel: Kernel
    anchors: Matrix
    coefficients: Matrix
    eigenvalues: Vector
    floor: float
    trace: float
    centre: Centre | None
    offset: float = 0.0
    span: Callable[[Matrix], Matrix] | None = None

    @property
    def count(self) -> int:
        """How many axes the solver could resolve."""
        return len(self.eigenvalues)

    @property
    def width(self) -> int:
        """How many numbers a point needs while it is being projected."""
        return max(len(self.anchors), self.count)

    def first(self, count: int) -> "ExpansionAxes":
        """The first `count` axes."""
        centre = self.centre and replace(self.centre, scores=self.centre.scores[:count])
        own = np.ascontiguousarray(self.coefficients[:, :count])
        return replace(self, coefficients=own, eigenvalues=self.eigenvalues[:count], centre=centre)

    def project(self, points: Matrix) -> tuple[Matrix, Vector]:
        """Each point's scores, and its squared distance from the span of all the axes."""
        similarity = self.kernel.matrix(points - self.offset if self.offset else points, self.anchors)
        if not self.kernel.proven_definite:
            require_finite(similarity)
        scores = similarity @ self.coefficients
        squared_norm = self.kernel.diagonal(points)
        if self.centre is not None:
            scores -= self.centre.scores
            squared_norm = squared_norm - 2 * (similarity @ self.centre.weights) + self.centre.squared_norm
        return scores, squared_norm - np.einsum("ij,ij->i", scores, scores)

    def mean_outside(self, points: Matrix, weights: Vector) -> float:
        """The points' mean squared distance from the anchors' span. Zero when that is the sample's."""
        total = 0.0
        for block in blocks(len(points) if self.span else 0, self.width):
            assert self.span is not None
            inside = np.square(self.span(points[block])).sum(axis=1)
            total += float(weights[block] @ np.maximum(self.kernel.diagonal(points[block]) - inside, 0))
        return total

    def rounding(self, residual: Vector, power: Vector) -> Vector:
        """The rounding error of mean residuals, given each axis's mean squared score."""
        # Axis i has unit length, and is orthogonal to the rest, only to floor/μᵢ.
        slack = self.floor / self.eigenvalues
        subtraction = 16 * EPS * (self.trace + residual + np.cumsum(power))
        return 2 * np.cumsum(power * slack) + residual * slack + subtraction


def rounding_floor(largest: float, size: int) -> float:
    """How far rounding can move an eigenvalue of a matrix of this norm and size.

    Weyl's inequality gives the form. The constant is empirical, some ten times the worst error seen.
    """
    return EPS * largest * (16 + math.sqrt(size)) + TINY


def tail_by_subtraction(eigenvalues: Vector, total: float, floor: float, trace: float) -> Estimate:
    """Σ_{i>k} μᵢ from the sum of all the eigenvalues. `trace` is that sum before any centring."""
    rounding = floor * np.sqrt(np.arange(1, len(eigenvalues) + 1)) + 32 * EPS * trace
    return Estimate(total - np.cumsum(eigenvalues), rounding)
