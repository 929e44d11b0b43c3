"""LAPACK on the whole Gram matrix. Any kernel; each eigenvalue to about 1e-15 of the largest."""

import math

import numpy as np
from scipy.linalg import eigh

from kpca_core.common import EPS, Estimate, Matrix, Vector
from kpca_core.kernels.definiteness import require_definite
from kpca_core.solvers.expansion import Centre, ExpansionAxes, rounding_floor, tail_by_subtraction
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum, assemble


def largest_size(memory: int) -> int:
    """The most points whose Gram matrix fits."""
    return math.isqrt(memory // 8)


def require_room(problem: Problem) -> None:
    """Refuse a problem whose Gram matrix does not fit."""
    size, limit = len(problem.points), largest_size(problem.memory)
    if size > limit:
        raise UnsuitableError(
            f"sample has {size:,} distinct points, but the whole Gram matrix fits in memory only up to "
            f"{limit:,}: use the solver 'auto' or 'low_rank'"
        )


def solve(problem: Problem, *, entry_error: float = 0) -> Spectrum:
    """The spectrum from a full eigendecomposition, of entries with this relative error beyond rounding."""
    require_room(problem)
    weights = problem.weights
    problem.progress("Finding the eigenvalues", 0.0)
    gram = problem.kernel.matrix(problem.points, problem.points)
    if not problem.kernel.proven_definite:
        require_definite(problem.kernel, problem.points, gram)
    row_means = gram @ weights
    grand_mean = float(weights @ row_means)
    if problem.centered:
        gram -= row_means
        gram -= (row_means - grand_mean)[:, None]
    roots = np.sqrt(weights)
    gram *= roots
    gram *= roots[:, None]
    values, vectors = leading_eigenpairs(gram, max(problem.n_axes, 1))
    largest = max(values[0], 0) + problem.centered * abs(grand_mean)
    floor = rounding_floor(largest, len(weights)) + entry_error * largest
    return from_eigenpairs("dense", problem, values, vectors, row_means, floor)


def from_eigenpairs(
    solver: str, problem: Problem, values: Vector, vectors: Matrix, row_means: Vector, floor: float
) -> Spectrum:
    """The spectrum, from eigenpairs of the weighted Gram matrix and the row means of K before centring."""
    weights = problem.weights
    trace = float(weights @ problem.kernel.diagonal(problem.points))
    count = min(problem.n_axes, int(np.sum(values > 2 * floor + problem.entry_error)))
    coefficients = np.sqrt(weights)[:, None] * vectors[:, :count] / np.sqrt(values[:count])
    centre = None
    if problem.centered:
        coefficients -= np.outer(weights, coefficients.sum(axis=0))
        centre = Centre(weights, row_means @ coefficients, float(weights @ row_means))
    axes = ExpansionAxes(problem.kernel, problem.points, coefficients, values[:count], floor, trace, centre)
    tail = tail_by_subtraction(values, trace - (centre.squared_norm if centre else 0), floor, trace)
    return assemble(solver, problem, Estimate(values, floor + 100 * EPS * np.abs(values)), tail, axes)


def leading_eigenpairs(matrix: Matrix, count: int, *, politely: bool = False) -> tuple[Vector, Matrix]:
    """The largest eigenvalues of a symmetric matrix, descending, and their eigenvectors.

    SciPy's routine for a subset is quicker, but stops every other thread. `politely` does without it.
    """
    size = len(matrix)
    values = np.empty(0)
    if 6 * count < size and not politely:
        values, vectors = eigh(matrix, subset_by_index=(size - count, size - 1), check_finite=False)
    if len(values) < count:  # asked for a subset, LAPACK can come up short when eigenvalues tie
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], vectors[:, ::-1][:, :count]
