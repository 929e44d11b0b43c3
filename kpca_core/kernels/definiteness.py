"""How far a kernel's values can be trusted: their precision, and whether they are semi-definite."""

import numpy as np
from scipy.linalg.lapack import dpotrf

from kpca_core.common import Matrix, Vector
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


ARITHMETIC = 4  # Values that were computed in a short format are off by a few of its roundings. Empirical.


def binary_precision(values: Matrix) -> float:
    """The relative spacing of float16 or float32, if the values fill the digits of one; or else 0."""
    if not np.any(values * 2**8 % 1):  # Counts, halves and quarters are exact in any format.
        return 0.0
    with np.errstate(over="ignore"):
        fitting = (kind for kind in (np.float16, np.float32) if np.array_equal(values.astype(kind), values))
        return next((float(np.finfo(kind).eps) for kind in fitting), 0.0)


def entry_error(matrix: Matrix) -> float:
    """How far a short format, or up to 14 digits, can have moved an entry. Small whole numbers are exact."""
    some = matrix[:: 1 + len(matrix) // 60, :: 1 + matrix.shape[1] // 60]
    tops = np.sort(np.abs(matrix).max(axis=1))[-60:]  # The largest entries show how many digits there are.
    largest, values = float(tops[-1]), np.append(some[some != 0], tops[tops != 0])
    if not np.any(values % 1) and largest < 1e5:
        return 0.0
    digits = max(len(f"{abs(x):.14e}".partition("e")[0].rstrip("0")) - 1 for x in values.tolist())
    if digits <= 14 and (digits > 1 or np.any(2 * values % 1)):  # So are halves.
        # With a fixed number of decimals the largest entries have the most digits, so one rule serves both
        # ways.
        written, is_single = 0.5 * 10 ** (np.ceil(np.log10(largest)) - digits), digits in (7, 8, 9)
        return float(max(written, is_single * ARITHMETIC * np.finfo(np.float32).eps * largest))
    return ARITHMETIC * binary_precision(some) * largest
