"""The precision that a kernel's values came in, from the values themselves."""

import numpy as np

from kpca_core._utils.arrays import Matrix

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
    largest, values = float(np.abs(matrix).max()), some[some != 0]
    if not np.any(values % 1) and largest < 1e5:
        return 0.0
    digits = max(len(f"{abs(x):.14e}".partition("e")[0].rstrip("0")) - 1 for x in values.tolist())
    if digits <= 14 and (digits > 1 or np.any(2 * values % 1)):  # So are halves.
        # With a fixed number of decimals the largest entries have the most digits, so one rule serves both
        # ways.
        written, is_single = 0.5 * 10 ** (np.ceil(np.log10(largest)) - digits), digits in (7, 8, 9)
        return float(max(written, is_single * ARITHMETIC * np.finfo(np.float32).eps * largest))
    return ARITHMETIC * binary_precision(some) * largest
