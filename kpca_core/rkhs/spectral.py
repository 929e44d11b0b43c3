"""A function on the eigenfunctions of its kernel, where its squared norm is Σ gⱼ²/λⱼ."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import Matrix, Vector, blocks, checks
from kpca_core.densities import Density
from kpca_core.process import process_scores, process_spectrum
from kpca_core.rkhs.functions import Function, points_for
from kpca_core.solvers import gram_spectrum

_CLEAR = 1e4  # how many times its rounding error a sample's eigenvalue must be, for its axis to be of use


@dataclass(frozen=True, eq=False)
class SpectralForm:
    """The first `eigenvalues` λⱼ under a measure, and the `function`'s `coefficients` gⱼ = ∫ g φⱼ.

    `terms` are gⱼ²/λⱼ. The signs of the φⱼ are arbitrary, but the same for every function.
    """

    function: Function
    eigenvalues: Vector
    coefficients: Vector
    terms: Vector
    _scores: Callable[[Matrix], Matrix] = field(repr=False)  # √λⱼφⱼ

    @property
    def partial_sum(self) -> float:
        """The sum of the `terms`, which is at most ‖g‖²."""
        return float(self.terms.sum())

    @property
    def left_out(self) -> float:
        """α′Kα less the `partial_sum`: the later terms, and any part of g that the measure cannot see."""
        return max(self.function.squared_norm - self.partial_sum, 0.0)

    def eigenfunctions(self, points: ArrayLike) -> Matrix:
        """φⱼ at the `points`, a row a point and a column a j. Each has mean square 1 under the measure."""
        rows = points_for(self.function.kernel, "points", points, self.function.dimension)
        return self._scores(rows)[:, : len(self.eigenvalues)] / np.sqrt(self.eigenvalues)


def spectral_form(
    function: Function, measure: Density | ArrayLike, *, n_components: int = 60
) -> SpectralForm:
    """The `SpectralForm` of `function` under a `measure`: a density, or a sample whose rows weigh equally.

    There are fewer than `n_components` terms if the later eigenvalues are zero, or rounding hides them.
    """
    checks.instance("function", function, Function, "bump(kernel, 0)")
    kernel, count = function.kernel, checks.components(n_components)
    if isinstance(measure, Density) and measure.dimension != function.dimension:
        raise ValueError(f"measure has dimension {measure.dimension}, and the function {function.dimension}")
    function.squared_norm  # noqa: B018  (refuses a function past the limit, before any other work)
    if isinstance(measure, Density):
        eigenvalues = process_spectrum(kernel, measure, n_components=count).eigenvalue.shown

        def scores(points: Matrix) -> Matrix:
            return process_scores(kernel, measure, points, n_components=count)
    else:
        sample = points_for(kernel, "measure", measure, function.dimension)
        spectrum = gram_spectrum(kernel, sample, n_components=count)
        estimate = spectrum.eigenvalue
        eigenvalues = np.where(estimate.value > _CLEAR * estimate.rounding, estimate.shown, 0)

        def scores(points: Matrix) -> Matrix:
            return np.concatenate([part for _, part, _ in spectrum.project(points)])

    # The √λⱼφⱼ are orthonormal in the space, and reproduce: ⟨g, √λⱼφⱼ⟩ = Σ αᵢ√λⱼφⱼ(xᵢ) = gⱼ/√λⱼ.
    # So no integral is taken, and no small number divides another.
    along = np.zeros(len(eigenvalues))
    for block in blocks(len(function.centers), count):
        along += function.weights[block] @ scores(function.centers[block])
    known = np.logical_and.accumulate((eigenvalues > 0) & np.isfinite(along))
    eigenvalues, along = eigenvalues[known], along[known]
    return SpectralForm(function, eigenvalues, along * np.sqrt(eigenvalues), along**2, scores)
