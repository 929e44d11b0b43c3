"""Lanczos iteration, by ARPACK, on the whole Gram matrix or on its band. As accurate as the dense solver."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

import numpy as np
from scipy.linalg.blas import dsbmv, dsymv
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from kpca_core.common import EPS, Indices, Matrix, Vector, one_thread
from kpca_core.common.work import kernel_threads
from kpca_core.kernels import GaussianKernel
from kpca_core.kernels.definiteness import require_definite, require_finite
from kpca_core.solvers import dense
from kpca_core.solvers.compression import compress, kernel_bins
from kpca_core.solvers.expansion import ExpansionAxes, rounding_floor
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum

Product = Callable[[Vector], Vector]

_CUTOFF = 6.3  # times 1/√b. Kernel values further out are under 1e-17
_FARTHEST = 1e4  # likewise. Further from the origin, rounding a Gauss node would change the kernel by 1e-12
_built: ContextVar[list[tuple[Problem, Matrix, float]]] = ContextVar("built")


@contextmanager
def sharing_gram() -> Iterator[None]:
    """Keep the last Gram matrix that was built in here, for the folds of its sample."""
    token = _built.set([])
    try:
        yield
    finally:
        _built.reset(token)


def solve(problem: Problem) -> Spectrum:
    """Iterate on one triangle of the Gram matrix."""
    dense.require_room(problem)
    if is_small(problem):
        with one_thread(spare="scipy"):
            return dense.solve(problem)
    if (built := _built.get([])) and not problem.may_tie:  # Only the search for ties needs the exact norm.
        whole, triangle, norm = built[0]
        place = {point.tobytes(): at for at, point in enumerate(whole.points)}
        places = np.array([place.get(point.tobytes(), -1) for point in problem.points])
        if whole.kernel is problem.kernel and places.min() >= 0:
            return _on_triangle(problem, triangle, norm, places)
    built.clear()
    points, step = problem.points, min(max(64, problem.points.shape[1]), 1024)
    size = len(points)
    triangle = np.empty((size, size))
    squares, unit = 0.0, float(problem.kernel.diagonal(points).max()) or 1.0
    with kernel_threads(points.shape[1]):
        for start in range(0, size, step):
            problem.progress("Building the Gram matrix", 1 - (1 - start / size) ** 2)
            rows = slice(start, start + step)
            block = triangle[rows, start:] = problem.kernel.matrix(points[rows], points[start:])
            if not problem.kernel.proven_definite:
                require_finite(block)
            block /= unit  # so that its squares neither overflow nor vanish
            column_squares = problem.weights[rows] @ np.square(block, out=block) * problem.weights[start:]
            squares += column_squares[:step].sum() + 2 * column_squares[step:].sum()
    if not problem.kernel.proven_definite:
        with one_thread(spare="scipy"):
            require_definite(problem.kernel, points, triangle)
    built.append((problem, triangle, unit * math.sqrt(squares)))
    return _on_triangle(problem, triangle, unit * math.sqrt(squares), np.arange(size))


@one_thread(spare="scipy")
def _on_triangle(problem: Problem, triangle: Matrix, norm: float, places: Indices) -> Spectrum:
    """The problem's points are at these `places` among the matrix's."""
    roots = np.sqrt(problem.weights)

    def multiply(vector: Vector) -> Vector:
        product: Vector = dsymv(1.0, triangle.T, np.bincount(places, roots * vector, len(triangle)), lower=1)
        return roots * product[places]

    try:
        return _iterate("iterative", problem, multiply, norm)
    except UnsuitableError:  # a dense cluster of eigenvalues can defeat the iteration
        return dense.solve(problem)


def solve_banded(problem: Problem) -> Spectrum:
    """For the Gaussian kernel on a line: compress the points, and iterate on the entries that matter."""
    if not isinstance(problem.kernel, GaussianKernel) or problem.points.shape[1] != 1:
        raise UnsuitableError("solver='banded' needs a GaussianKernel and one-dimensional points")
    b = problem.kernel.b
    x = problem.points[:, 0]
    if x[0] * x[-1] > 0 and 0.5 < x[0] / x[-1] < 2:  # an offset, which comes off exactly
        spectrum = solve_banded(replace(problem, points=problem.points - x[0]))
        assert isinstance(spectrum.axes, ExpansionAxes)
        return replace(spectrum, axes=replace(spectrum.axes, offset=float(x[0])))
    starts = kernel_bins(x, b)
    far = np.flatnonzero(np.abs(x) * math.sqrt(b) > _FARTHEST)
    problem, rules = compress(problem, np.union1d(starts, far) if len(far) else starts)
    moved = EPS * math.sqrt(b) * float(np.abs(problem.points[rules]).max(initial=0)) + 1e-14
    if is_small(problem):
        return replace(dense.solve(problem, entry_error=moved), solver="banded")
    x, roots = problem.points[:, 0], np.sqrt(problem.weights)
    size = len(x)
    width = max(1, int(np.max(np.searchsorted(x, x + _CUTOFF / math.sqrt(b), "right") - np.arange(size))))
    if 8 * size * (width + 4 * problem.n_axes + 40) > problem.memory:
        raise UnsuitableError("memory is too small for the band of this sample's Gram matrix")
    band = np.zeros((width, size), order="F")
    for offset in range(width):
        near, off = slice(size - offset), slice(offset, size)
        band[offset, near] = np.exp(-b * (x[off] - x[near]) ** 2) * roots[off] * roots[near]
    band[band < 1e-100] = 0  # subnormal products are slow

    def multiply(vector: Vector) -> Vector:
        product: Vector = dsbmv(width - 1, 1.0, band, vector, lower=1)
        return product

    return _iterate("banded", problem, multiply, math.sqrt(2 * np.sum(band**2) - band[0] @ band[0]), moved)


def is_small(problem: Problem) -> bool:
    """Whether LAPACK would be quicker: few points, or many of their eigenvalues wanted."""
    return len(problem.points) < max(120, 5 * problem.n_axes)


def _iterate(name: str, problem: Problem, multiply: Product, norm: float, entry_error: float = 0) -> Spectrum:
    """The spectrum of A = W^½ K W^½, given its product with a vector and its Frobenius norm."""
    roots = np.sqrt(problem.weights)
    size, count = len(roots), problem.n_axes
    image = multiply(roots)
    row_means, grand_mean = image / roots, float(roots @ image)
    rng = np.random.default_rng(problem.seed)
    scale, products = norm or 1.0, 0
    squares = 1 - problem.centered * (2 * np.sum(np.square(image / scale)) - (grand_mean / scale) ** 2)

    def leading(count: int, known: Matrix, tolerance: float = 0) -> tuple[Vector, Matrix]:
        """The largest eigenpairs orthogonal to the rows of `known`."""

        def shifted(vector: Vector) -> Vector:
            nonlocal products
            products += 1
            problem.progress("Finding the eigenvalues", products / (products + 2 * problem.n_axes))
            product = multiply(vector - (known @ vector) @ known)
            product -= (known @ product) @ known
            # ARPACK's test is relative. The shift spares it from polishing eigenvalues that are noise.
            return product / scale + 1e-3 * vector

        operator = LinearOperator((size, size), matvec=shifted, dtype=np.float64)
        try:
            values, vectors = eigsh(
                operator,
                count,
                which="LA",
                tol=tolerance,
                ncv=12 if tolerance and count == 1 else None,
                maxiter=100,
                rng=rng,
            )
        except ArpackError as error:
            raise UnsuitableError(f"solver={name!r} does not converge on this sample") from error
        return (values[::-1] - 1e-3) * scale, vectors[:, ::-1]

    removed = roots[None, :] if problem.centered else np.empty((0, size))
    tolerance = 0 if problem.may_tie else 1e-5  # A large sample's fold needs no more.
    values, vectors = leading(count, removed, tolerance)
    largest = max(values[0], 0) + problem.centered * grand_mean + 1e-3 * norm
    floor = 2 * rounding_floor(largest, size) + entry_error * largest
    floor += tolerance * (values[-1] + 1e-3 * norm)

    # Lanczos can miss a copy of a repeated eigenvalue. Either what is left of the Frobenius norm rules
    # that out, or a fresh search, orthogonal to all that was found, must come up with nothing larger.
    for _ in range(count if problem.may_tie else 0):
        if squares - np.sum(np.square(values / scale)) + 1e3 * EPS <= (values[-1] / scale) ** 2:
            break
        known = np.linalg.qr(np.vstack([removed, vectors.T[values > floor]]).T)[0].T
        if leading(1, known, 1e-2)[0][0] + 2e-5 * norm < 0.95 * values[-1]:
            break
        more_values, more_vectors = leading(1, known)
        if more_values[0] <= max(values[-1], floor) + floor:
            break
        order = np.argsort(-np.append(values, more_values), kind="stable")[:count]
        values, vectors = np.append(values, more_values)[order], np.hstack([vectors, more_vectors])[:, order]
    return dense.from_eigenpairs(name, problem, values, vectors, row_means, floor)
