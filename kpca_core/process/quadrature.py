"""Any one-dimensional process spectrum. A quadrature rule is a weighted sample, so the Gram solvers do it."""

import math

import numpy as np

from kpca_core.common import TINY, Estimate, Matrix, padded
from kpca_core.densities import Density
from kpca_core.kernels import GaussianKernel, Kernel, PolynomialKernel
from kpca_core.process.result import ProcessSpectrum
from kpca_core.solvers import Spectrum, solve
from kpca_core.solvers.problem import Problem, rank_limit

MAX_COUNT = 300  # eigenvalues. Later ones are reported as unknown
_MAX_NODES = 2000
_GOAL = 1e-9


def rule_spectrum(
    kernel: Kernel, density: Density, count: int, centered: bool, nodes: int, depth: float
) -> Spectrum:
    """The spectrum of one rule."""
    x, lengths = density.grid(nodes, depth)
    weights = lengths * density.pdf(x)
    kept = weights > 1e-290
    points, weights = x[kept, None], weights[kept] / weights.sum()
    rank = rank_limit(kernel, points, centered)
    return solve(Problem(kernel, points, weights, count, rank, centered))


def by_quadrature(
    kernel: Kernel, density: Density, count: int, centered: bool
) -> tuple[ProcessSpectrum, Spectrum]:
    """Double the rule until the spectrum stops changing. Also return the last rule's, for its axes."""
    wanted = min(count, MAX_COUNT)
    nodes = 125 if wanted <= 30 else 250 if wanted <= 120 else 500
    depth = _depth(kernel, density, wanted, centered, nodes)
    table: list[Matrix] = []
    while True:
        spectrum = rule_spectrum(kernel, density, wanted, centered, nodes, depth)
        # A kink makes the error a series in even powers of the step, which Romberg's scheme cancels.
        row = [np.array([spectrum.eigenvalues, spectrum.tail.value])]
        for j, earlier in enumerate(table if kernel.kink_order else []):
            row.append(row[j] + (row[j] - earlier) / (2.0 ** ((kernel.kink_order or 0) + 2 * j) - 1))
        if table:
            values, change = row[-1], _pooled(np.abs(row[-1] - table[-1]), row[-1])
            rounding = 3 * np.array([spectrum.error, spectrum.tail.error])
            if np.all(change <= _GOAL * values + rounding) or 2 * nodes > _MAX_NODES:
                break
        table, nodes = row, 2 * nodes

    # A rule has no more eigenvalues than nodes, but only the kernel's own limit makes a zero exact.
    rounding += math.exp(-depth) * (values[0, 0] + values[1, 0]) + TINY
    if not kernel.kink_order:  # only after extrapolation is the change far above the real error
        rounding, change = rounding + change, np.zeros_like(change)
    exact_from = kernel.feature_dimension(1, centered)
    parts = []
    for i, first_zero in enumerate((exact_from + 1, exact_from)):
        ceiling = abs(values[i, -1]) + rounding[i, -1] + change[i, -1]
        non_zero = np.arange(1, count + 1) < first_zero
        pieces = (
            padded(values[i], count, 0),
            padded(rounding[i], count, ceiling),
            padded(change[i], count, 0),
        )
        parts.append(Estimate(*(piece * non_zero for piece in pieces)))
    return ProcessSpectrum(parts[0], parts[1], "quadrature"), spectrum


def _pooled(change: Matrix, values: Matrix) -> Matrix:
    """Each change, or its neighbours' relative change if larger: two rules can agree on one value by luck."""
    relative = np.pad(np.minimum(change / (np.abs(values) + TINY), 1e-4), ((0, 0), (1, 1)))
    neighbours: Matrix = np.maximum(relative[:, :-2], relative[:, 2:]) * np.abs(values)
    return np.maximum(change, neighbours)


def _depth(kernel: Kernel, density: Density, count: int, centered: bool, nodes: int) -> float:
    """How far into the tails to go. The mass left out moves no eigenvalue by more than R² times itself."""
    if isinstance(kernel, PolynomialKernel):  # here κ(x, x) grows, and takes back some of the decay
        return min(600, (40 + 8 * kernel.degree) / (1 - 2 * kernel.degree / density.moments))
    if not isinstance(kernel, GaussianKernel) or math.isfinite(density.moments):
        return 32.0
    depth = 40.0
    while depth < 600:  # the deep solver can see eigenvalues that live very far out
        smallest = rule_spectrum(kernel, density, count, centered, nodes, depth).tail.value[-1]
        if (needed := 25 - math.log(smallest + TINY)) <= depth:
            break
        depth = min(600, 1.1 * needed)
    return depth
