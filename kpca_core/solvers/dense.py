"""LAPACK on the whole Gram matrix. Any kernel; each eigenvalue to about 1e-15 of the largest."""

import math

import numpy as np
from scipy.linalg import eigh

from kpca_core.arrays import EPS, Matrix, Vector
from kpca_core.estimate import Estimate
from kpca_core.solvers.expansion import Centre, ExpansionAxes, rounding_floor, tail_by_subtraction
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum, assemble


def largest_size(memory: int) -> int:
    """The most points whose Gram matrix fits."""
    return math.isqrt(memory // 8)


def solve(problem: Problem) -> Spectrum:
    """The spectrum from a full eigendecomposition."""
    size, weights = len(problem.points), problem.weights
    if size > largest_size(problem.memory):
        raise UnsuitableError(
            f"sample has {size:,} distinct points, "
            f"and the whole Gram matrix is limited to {largest_size(problem.memory):,}"
        )
    gram = problem.kernel.matrix(problem.points, problem.points)
    trace = float(weights @ np.diagonal(gram))
    row_means = gram @ weights
    grand_mean = float(weights @ row_means)
    if problem.centered:
        gram -= row_means
        gram -= (row_means - grand_mean)[:, None]
    roots = np.sqrt(weights)
    gram *= roots
    gram *= roots[:, None]
    values, vectors = leading_eigenpairs(gram, max(problem.n_axes, 1))

    removed = grand_mean if problem.centered else 0.0
    floor = rounding_floor(values[0] + removed, size)
    count = min(problem.n_axes, int(np.sum(values > 2 * floor)))
    coefficients = roots[:, None] * vectors[:, :count] / np.sqrt(values[:count])
    centre = None
    if problem.centered:
        coefficients -= np.outer(weights, coefficients.sum(axis=0))
        centre = Centre(weights, row_means @ coefficients, grand_mean)
    axes = ExpansionAxes(problem.kernel, problem.points, coefficients, values[:count], floor, trace, centre)
    tail = tail_by_subtraction(values, trace - removed, floor, trace)
    return assemble("dense", problem, Estimate(values, floor + 100 * EPS * np.abs(values)), tail, axes)


def leading_eigenpairs(matrix: Matrix, count: int) -> tuple[Vector, Matrix]:
    """The largest eigenvalues of a symmetric matrix, descending, and their eigenvectors."""
    size = len(matrix)
    values = np.empty(0)
    if 6 * count < size:
        values, vectors = eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)
    if len(values) < count:  # asked for a subset, LAPACK can come up short when eigenvalues tie
        values, vectors = eigh(matrix, driver="evd", check_finite=False)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
