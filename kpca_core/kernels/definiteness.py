"""Evidence that a kernel is not positive semi-definite."""

import numpy as np
from scipy.linalg.lapack import dpotrf

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core.kernels.base import Kernel

TOLERANCE = 1e-10  # of the trace. A negative eigenvalue smaller than this may be rounding


class NotPositiveDefiniteError(ValueError):
    """A kernel with Σ ξᵢξⱼ κ(xᵢ, xⱼ) = `value` < 0, for the `points` x and the unit `coefficients` ξ."""

    def __init__(self, points: Matrix, coefficients: Vector, value: float) -> None:
        super().__init__(points, coefficients, value)
        self.points, self.coefficients, self.value = points, coefficients, value

    def __str__(self) -> str:
        return (
            f"kernel is not positive semi-definite: its Gram matrix on {len(self.points):,} of the points "
            f"has the eigenvalue {self.value:.3g}"
        )


def require_finite(values: Matrix) -> None:
    """Raise if a kernel's values are not all numbers."""
    if not np.isfinite(values).all():
        raise ValueError("kernel gave a value that is not finite: NaN or an infinity")


def require_definite(kernel: Kernel, points: Matrix, gram: Matrix | None = None) -> None:
    """Raise if the points' Gram matrix has a negative eigenvalue. Only `gram`'s upper triangle is read."""
    error = kernel.entry_error(points)
    if gram is None:
        gram = kernel.matrix(points, points)
        require_finite(gram)
        skew = np.abs(gram - gram.T)
        if skew.max() > TOLERANCE * np.abs(gram).max() + 2 * error:
            i, j = np.unravel_index(np.argmax(skew), skew.shape)
            raise ValueError(
                f"kernel is not symmetric, so not positive semi-definite: it gives {gram[i, j]:.6g} "
                f"for the points {points[i]} and {points[j]}, but {gram[j, i]:.6g} the other way round"
            )
    lifted = np.triu(gram)
    require_finite(lifted)
    lifted[np.diag_indices_from(lifted)] += (
        TOLERANCE * np.abs(np.diagonal(gram)).sum() + len(gram) * error + 1e-300
    )
    failed_at = int(dpotrf(lifted.T, lower=1, overwrite_a=1, clean=0)[1])
    if failed_at:
        values, vectors = np.linalg.eigh(np.triu(gram[:failed_at, :failed_at]), UPLO="U")
        raise NotPositiveDefiniteError(points[:failed_at], vectors[:, 0], float(values[0]))
