"""A process spectrum."""

from dataclasses import dataclass

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Vector
from kpca_core.solvers.spectrum import Eigenvalues


@dataclass(frozen=True, eq=False)
class ProcessSpectrum(Eigenvalues):
    """The `eigenvalue` λₖ and the `tail` Σ_{i>k} λᵢ, for k = 1, 2, …. Each has a `value` and an `error`.

    `method` is "closed form", "quadrature" or, on a sphere, "harmonics".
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
