"""The Gram eigenvalues that a process typically gives, by Marchenko and Pastur's equation.

m points must share the whole trace among m eigenvalues, which lifts some and lowers others. The equation has
this spreading. It knows nothing of regions that a sample never visits. Its use on kernels is unproved.
"""

import math

import numpy as np

from kpca_core.common import Vector, checks
from kpca_core.densities import Density
from kpca_core.kernels import Kernel
from kpca_core.process import process_of


def typical_spectrum(
    kernel: Kernel, density: Density, *, m: int = 500, n_components: int = 60, centered: bool = False
) -> Vector:
    """The first `n_components` Gram eigenvalues that `m` points from `density` are predicted to give.

    The prediction is good in many dimensions. On a line it is close to the process itself, and a sample falls
    far below it. It is NaN wherever the process of this `kernel` is unknown, and `centered` is as there.

    Examples:
        >>> from kpca_core import LinearKernel, NormalDensity
        >>> typical_spectrum(LinearKernel(), NormalDensity(1, 100), m=400, n_components=1).round(1)
        array([2.2])
    """
    process, m = process_of(kernel, density), checks.whole("m", m)
    count, centered = min(checks.components(n_components), m), checks.flag("centered", centered)
    further = 10 if process.is_quick and process.density.dimension > 5 else 2  # Only flat spectra need it.
    spectrum = process.spectrum(min(further * max(count, 60) + 20, checks.MAX_COMPONENTS), centered)
    shown = spectrum.eigenvalue.shown
    known = int(np.logical_and.accumulate(shown > 1e-250).sum())
    typical = np.where(shown[:count] == 0, 0.0, np.nan)
    typical[m - centered :] = 0
    if reach := min(known, count, m - centered):
        values, counts = np.unique(shown[:known], return_counts=True)
        if (rest := spectrum.tail.value[known - 1]) > spectrum.tail.error[known - 1]:
            # The later eigenvalues go in as one, with their sum, and the sum of squares of a power law.
            size = max(values[0] / (rest / (known * values[0]) + 2), 1e-9 * rest / m)
            values, counts = np.append(values, size), np.append(counts, rest / size)
        typical[:reach] = spread(values, counts.astype(np.float64), m - centered, reach) * (m - centered) / m
    return typical


def spread(values: Vector, counts: Vector, m: int, count: int) -> Vector:
    """The first `count` typical eigenvalues of `m` points, if the process has `values` so many times each.

    In Silverstein's form, x = u + Σ nλu/(u − λ)/m. Where that is real for u = r·exp(iθ) in the upper half
    plane, it is a sample eigenvalue, and a contour integral counts those above it.
    """
    top = values.max() * (1 + math.sqrt(counts @ np.square(values / values.max()) / m))
    order = np.argsort(-values)
    leading = values[order][: np.searchsorted(np.cumsum(counts[order]), 2 * count + 2) + 1]
    # Beside an even grid, a radius at each eigenvalue, so that none that stands alone is missed.
    r = np.unique([*np.geomspace(leading[-1] / 30, 3 * top, 200), *(1.0001 * leading)])[::-1]
    ratios = np.clip(r[:, None] / values, 1e-100, 1e100)
    along, low, high = np.square(ratios - 1), np.zeros(len(r)), np.full(len(r), math.pi)
    for _ in range(22):  # x is real where Σ nλ²/|u − λ|² = m, and that sum falls with θ.
        theta = (low + high) / 2
        is_above = (1 / (along + 4 * ratios * np.sin(theta / 2)[:, None] ** 2)) @ counts > m
        low, high = np.where(is_above, theta, low), np.where(is_above, high, theta)
    turn = np.exp(1j * theta)
    x = r * (turn * (1 + (1 / (ratios * turn[:, None] - 1)) @ counts / m)).real
    above = np.angle(1 - 1 / (ratios * turn[:, None])) @ counts + m * (theta - x * turn.imag / r)
    kept = np.logical_and.accumulate(x > 0)
    above, x = np.maximum.accumulate(above[kept] / math.pi), np.minimum.accumulate(x[kept])
    return np.asarray(np.exp(np.interp(np.arange(count) + 0.5, above, np.log(x), right=np.nan)))
