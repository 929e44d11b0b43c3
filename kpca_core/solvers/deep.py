"""Every eigenvalue to full relative accuracy, for the Gaussian kernel in one dimension."""

import math
from dataclasses import replace

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Vector, padded, sums_after
from kpca_core.common.arrays import disagreement
from kpca_core.kernels import GaussianKernel
from kpca_core.solvers.compression import NODES, compress, polynomial_bins
from kpca_core.solvers.graded import MAX_FEATURES, Factorisation, factorise
from kpca_core.solvers.mercer import MercerBasis
from kpca_core.solvers.mercer_axes import MercerAxes, square_error
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum, assemble

_LEAST_RELATIVE_ERROR = 5e-11  # empirical; the tests check it against arithmetic of a thousand bits


def applies(problem: Problem) -> bool:
    """Whether the problem has the Mercer expansion that this solver needs."""
    return (
        isinstance(problem.kernel, GaussianKernel)
        and problem.points.shape[1] == 1
        and len(problem.points) > 1
    )


def solve(problem: Problem) -> Spectrum:
    """The spectrum, with errors from a second run wherever the eigenvalues are very small."""
    if not applies(problem):
        raise UnsuitableError("solver='deep' needs a GaussianKernel and distinct one-dimensional points")
    fitted, wanted = _fitted_basis(problem), problem.n_axes
    basis = replace(fitted, mean=0.0)  # Gauss nodes beside a large offset would be rounded too coarsely
    problem, first = _factorise_compressed(replace(problem, points=problem.points - fitted.mean), basis)
    t = basis.coordinate(problem.points[:, 0])
    columns = _columns(first, wanted)
    errors = [square_error(column, len(first.axes)) for column in columns]
    second = None
    smallest = first.eigenvalues[min(wanted, len(first.eigenvalues) - 1)]
    if smallest < 1e-10 or len(first.axes) > 200:
        # Those errors say too little of tiny values or long recurrences.
        # Rounding acts like a nudge to each point, so nudge them on purpose,
        # and see how far every result moves. Nearly equal points show up this way.
        nudge = np.random.default_rng(0).uniform(2, 4, len(t))
        nudge[::2] *= -1
        t += nudge * EPS * np.abs(t).max()
        second = factorise(basis, t, problem.weights, wanted, centered=problem.centered, steps=first.steps)
        errors = [
            np.minimum(error + 100 * np.abs(one - other), disagreement(one, other))
            for error, one, other in zip(errors, columns, _columns(second, wanted), strict=True)
        ]
    eigenvalue, tail = (
        Estimate(column, error + _LEAST_RELATIVE_ERROR * column + first.omitted + TINY)
        for column, error in zip(columns, errors, strict=True)
    )

    count = int(np.sum(np.logical_and.accumulate(eigenvalue.value > 2 * eigenvalue.error)))
    slack = eigenvalue.error[:count] / eigenvalue.value[:count]
    twin = None
    if second is not None and second.axes.shape[1] >= count:
        twin = MercerAxes(fitted, second.axes, second.mean, slack)
    return assemble(
        "deep", problem, eigenvalue, tail, MercerAxes(fitted, first.axes, first.mean, slack, twin)
    )


def _factorise_compressed(problem: Problem, basis: MercerBasis) -> tuple[Problem, Factorisation]:
    """Factorise on as few points as keep the accuracy, and return those points too."""
    x, wanted = problem.points[:, 0], problem.n_axes
    steps = wanted + 12 + round(1.5 * math.sqrt(basis.b) * (x[-1] - x[0]))
    bins, smaller = max(40, 3 * wanted // 4), problem
    rules = np.empty((0, NODES), dtype=np.intp)
    starts = polynomial_bins(x, basis.b, bins)
    compressing = len(x) * steps**2 > 1e7 and len(x) > 3 * NODES * len(starts)
    while True:
        if compressing:
            smaller, rules = compress(problem, starts)
        if 8 * len(smaller.points) * steps > problem.memory:
            raise UnsuitableError("memory is too small for solver='deep' on this sample")
        problem.progress("Finding the eigenvalues", 0.0)
        t = basis.coordinate(smaller.points[:, 0])
        result = factorise(basis, t, smaller.weights, wanted, centered=problem.centered, steps=steps)
        # The squares of the Lanczos vectors count the polynomials that live in each bin. A rule of 16
        # nodes stands in for four of them, to 1e-10. A tight cluster can hold more: then cut it up.
        counts = np.square(result.polynomials[: wanted + 2][:, rules]).sum(axis=(0, 2))
        if np.all(counts < 3.5):
            return smaller, result
        for low, high in smaller.points[rules[counts >= 3.5][:, [0, -1]], 0]:
            first, last = np.searchsorted(x, [low, high])
            cuts = [
                np.searchsorted(x, np.linspace(low, high, 9)),
                np.linspace(first, last, 9).astype(np.intp),
            ]
            starts = np.union1d(starts, np.minimum(np.concatenate(cuts), len(x) - 1))


def _fitted_basis(problem: Problem) -> MercerBasis:
    """The basis whose last wanted Hermite function is about as wide as the sample.

    Any basis gives the same spectrum in exact arithmetic. The density's own needs up to three times the
    features, and with 100 eigenvalues of 100 points it loses seven more digits.
    """
    assert isinstance(problem.kernel, GaussianKernel)
    b, low, high = problem.kernel.b, float(problem.points[0, 0]), float(problem.points[-1, 0])
    half = (high - low) / 2
    spread = b * half**2
    if half > 1e-140 and 1e-270 < spread < 1e6:
        c = 0.65 * (problem.n_axes + 10)  # in units of 1/half², as is a
        a = max(c**2 / (math.hypot(spread, c) + spread), 3.0)
        basis = MercerBasis(b, half**2 / (4 * a), low + half)
        if basis.ratio < 1 - 25 / MAX_FEATURES:
            return basis
    raise UnsuitableError("solver='deep' cannot reach this sample: the kernel is too narrow or too wide")


def _columns(result: Factorisation, count: int) -> list[Vector]:
    return [padded(column, count, 0.0) for column in (result.eigenvalues, sums_after(result.eigenvalues))]
