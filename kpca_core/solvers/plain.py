"""What ordinary floating point makes of a Gram matrix. For teaching, not for use."""

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import EPS, Vector, checks
from kpca_core.kernels import GaussianKernel, Kernel
from kpca_core.solvers import deep
from kpca_core.solvers.compression import compress, kernel_bins, polynomial_bins
from kpca_core.solvers.problem import sample_problem

WHOLE_UP_TO = 2000
LIMIT = 5000


def plain_eigenvalues(kernel: Kernel, sample: ArrayLike, *, n_components: int = 60) -> tuple[Vector, float]:
    """The first `n_components` eigenvalues by plain `eigvalsh`, noise included, and that noise's floor ε·μ₁.

    The matrix is that of `kernel` on `sample`, over m. Past 2,000 points on a line, the Gaussian kernel's is
    that of the compressed sample.
    """
    points = checks.points("sample", sample)
    problem = sample_problem(kernel, points, n_components=n_components)
    weights = np.full(len(points), 1 / len(points))
    if len(points) > WHOLE_UP_TO and isinstance(kernel, GaussianKernel) and deep.applies(problem):
        x = problem.points[:, 0]
        smaller, _ = compress(problem, np.union1d(kernel_bins(x, kernel.b), polynomial_bins(x, 0, 24)))
        points, weights = smaller.points, smaller.weights
    if len(points) > LIMIT:
        raise ValueError(
            f"sample is limited to {LIMIT:,} points for plain floating point, got {len(points):,}"
        )
    values = np.linalg.eigvalsh(kernel.matrix(points, points) * np.sqrt(np.outer(weights, weights)))[::-1]
    return values[: problem.n_components], EPS * float(values[0])
