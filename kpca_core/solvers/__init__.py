"""The spectrum of a Gram matrix, by whichever solver suits it."""

import numpy as np
from numpy.typing import ArrayLike

from kpca_core import checks
from kpca_core.arrays import EPS, Vector
from kpca_core.kernels import Kernel, checked_kernel
from kpca_core.solvers.choice import SOLVERS
from kpca_core.solvers.problem import Problem, distinct_points
from kpca_core.solvers.spectrum import Spectrum

__all__ = ["SOLVERS", "Spectrum", "gram_spectrum", "plain_eigenvalues"]

PLAIN_LIMIT = 5000


def gram_spectrum(
    kernel: Kernel,
    sample: ArrayLike,
    *,
    n_components: int = 60,
    centered: bool = False,
    seed: int = 0,
    solver: str = "auto",
) -> Spectrum:
    """The largest min(n_components, m) eigenvalues of the Gram matrix divided by m, each with its error."""
    kernel = checked_kernel(kernel)
    n_components = checks.whole("n_components", n_components, most=checks.MAX_COMPONENTS)
    centered, seed = checks.flag("centered", centered), checks.whole("seed", seed, least=0)
    if not isinstance(solver, str) or solver not in SOLVERS:
        raise ValueError(f"solver must be one of {', '.join(SOLVERS)}; got {solver!r}")
    rows = checks.points("sample", sample)
    points, weights = distinct_points(rows)
    return SOLVERS[solver](Problem(kernel, points, weights, min(n_components, len(rows)), centered, seed))


def plain_eigenvalues(kernel: Kernel, sample: ArrayLike, *, n_components: int = 60) -> tuple[Vector, float]:
    """What `eigvalsh` reports for the Gram matrix over m, noise included, and the floor ε·μ₁ of that noise."""
    n_components = checks.whole("n_components", n_components, most=checks.MAX_COMPONENTS)
    rows = checks.points("sample", sample)
    if len(rows) > PLAIN_LIMIT:
        raise ValueError(f"sample is limited to {PLAIN_LIMIT:,} points here, got {len(rows):,}")
    values = np.linalg.eigvalsh(checked_kernel(kernel).matrix(rows, rows))[::-1] / len(rows)
    return values[:n_components], EPS * float(values[0])
