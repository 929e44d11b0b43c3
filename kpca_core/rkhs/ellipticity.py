"""A test of elliptical symmetry in the plane."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from kpca_core.common import EPS, Matrix, Vector, checks

LEAST_POINTS = 20  # Below this the χ² limit has not been checked.
MARGIN = 1000  # A spread counts once it is this many times its numerical error.
_INNER_SHARE = 0.05
_HARMONICS = (3, 4)


def elliptical_p_values(first: ArrayLike, second: ArrayLike, *, error: ArrayLike = 0.0) -> Vector:
    """Manzotti, Pérez and Quiroz's (2002) test, for each column of `first` with the same one of `second`.

    Whitened, an elliptical cloud has uniform angles θ. Over the m points left without the innermost 5%,
    (2/m)(|Σ exp 3iθ|² + |Σ exp 4iθ|²) then tends to χ² on 4 degrees of freedom, given four finite moments.

    A pair that lies on a line gets NaN. `error` is how far its values may be out, in standard deviations.
    """
    x, y = checks.points("first", first), checks.points("second", second)
    if x.shape != y.shape:
        raise ValueError(f"first and second must have the same shape, got {x.shape} and {y.shape}")
    if len(x) < LEAST_POINTS:
        raise ValueError(f"first must have at least {LEAST_POINTS} points, got {len(x)}")
    (x, x_error), (y, y_error) = _with_rounding(x), _with_rounding(y)
    across = y - x * np.mean(x * y, axis=0)
    known = across.std(axis=0) > MARGIN * (x_error + y_error + np.asarray(error, dtype=float))

    whitened = x[:, known] + 1j * standard_scores(across[:, known])
    radii = np.abs(whitened)
    # Points tied with the cut all stay, or rounding would choose among them. The centre has no angle.
    outer = (radii >= (1 - 1e-9) * np.quantile(radii, _INNER_SHARE, axis=0)) & (radii > 1e-9)
    phases = np.divide(whitened, radii, out=np.zeros_like(whitened), where=outer)
    power = sum(np.abs(np.sum(phases**k, axis=0)) ** 2 for k in _HARMONICS)
    p_values = np.full(len(known), np.nan)
    p_values[known] = chdtrc(2 * len(_HARMONICS), 2 * power / outer.sum(axis=0))
    return p_values


def standard_scores(values: Matrix) -> Matrix:
    """Each column with mean 0 and deviation 1, even if its squares underflow. A constant one is all NaN."""
    ranges = np.ptp(values, axis=0)
    scaled = (values - values[0]) / np.where(ranges > 0, ranges, np.nan)
    scores: Matrix = (scaled - scaled.mean(axis=0)) / scaled.std(axis=0)
    return scores


def deviations(values: Matrix) -> Vector:
    """Each column's standard deviation, even if its squares underflow. A constant one's is NaN."""
    found: Vector = np.ptp(values, axis=0) / np.ptp(standard_scores(values), axis=0)
    return found


def _with_rounding(values: Matrix) -> tuple[Matrix, Vector]:
    """Standard scores, and what storing the values has cost them."""
    return standard_scores(values), EPS * np.abs(values).max(axis=0) / deviations(values)
