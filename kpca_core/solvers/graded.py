"""The graded matrix behind the deep solver, and its singular values to full relative accuracy.

The Gram eigenvalues are the squared singular values of [ψᵢ(xⱼ)√wⱼ]. In the basis of the polynomials
orthogonal on the sample, that matrix's columns shrink steadily, and a Jacobi SVD keeps the relative
accuracy of such a matrix (Demmel and Veselić).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dsbmv
from scipy.linalg.lapack import dgejsv

from kpca_core.common import Matrix, Vector
from kpca_core.solvers.mercer import MercerBasis
from kpca_core.solvers.problem import UnsuitableError


class Lanczos:
    """Tridiagonalise diag(t) from a start vector, with full reorthogonalisation, as far as is asked."""

    def __init__(self, t: Vector, start: Vector) -> None:
        self.t = t
        self.norm = float(np.linalg.norm(start))
        self.vectors = (start / self.norm)[None, :]
        self.diagonal = [float(self.vectors[0] ** 2 @ t)]
        self.off_diagonal: list[float] = []

    def extend(self, steps: int) -> None:
        """Go on until there are `steps` vectors, or the points allow no more."""
        done = len(self.vectors)
        vectors = np.empty((steps, len(self.t)))
        vectors[:done] = self.vectors
        product = self.t * vectors[done - 1]
        while done < steps:
            basis = vectors[:done]
            product -= self.diagonal[-1] * basis[-1]
            if done > 1:
                product -= self.off_diagonal[-1] * basis[-2]
            for _ in range(3):  # Kahan's rule: again only if the pass removed a good part of the vector
                overlap = basis @ product
                product -= overlap @ basis
                length = math.sqrt(product @ product)
                if overlap @ overlap <= 1e-4 * length**2:
                    break
            if length < 1e-150:
                break
            vector = np.divide(product, length, out=vectors[done])
            product = self.t * vector
            self.off_diagonal.append(length)
            self.diagonal.append(float(product @ vector))
            done += 1
        self.vectors = vectors[:done]


MAX_FEATURES = 5000
MAX_STEPS = 700
_NEGLIGIBLE = 1e-180  # a column this small holds no eigenvalue that float64 can represent


@dataclass(frozen=True, eq=False)
class Factorisation:
    """Eigenvalues, and the axes as columns in the Mercer basis. `omitted` estimates the trace left out.

    `polynomials` holds the Lanczos vectors, one a row.
    """

    eigenvalues: Vector
    axes: Matrix
    mean: Vector | None
    omitted: float
    steps: int
    polynomials: Matrix


def factorise(
    basis: MercerBasis,
    t: Vector,
    weights: Vector,
    wanted: int,
    *,
    centered: bool,
    steps: int,
) -> Factorisation:
    """Resolve `wanted` eigenvalues and the tail after them, starting with `steps` polynomials."""
    log_start = basis.log_first_feature(t) + np.log(weights) / 2
    if log_start.min() < -650:
        raise UnsuitableError("solver='deep' cannot reach this sample: it spans too many kernel widths")
    lanczos = Lanczos(t, np.exp(log_start))
    most = min(len(t), MAX_STEPS)
    while True:
        steps = min(steps, most)
        lanczos.extend(steps)
        matrix = _graded_matrix(basis, lanczos)
        squares = np.einsum("ij,ij->j", matrix, matrix)
        omitted = 0.0 if len(squares) == len(t) else float(squares[-2:].sum())
        # A far point enters the polynomials late, and until then its share of the trace is missing.
        if abs(squares.sum() - 1) < 1e-11 and omitted < 1e-11:
            mean = None
            if centered:
                matrix, mean = _centre(basis, matrix)
            eigenvalues, axes = _jacobi_svd(matrix)
            if omitted <= 1e-11 * eigenvalues[min(wanted, len(eigenvalues) - 1)]:
                return Factorisation(eigenvalues, axes, mean, omitted, steps, lanczos.vectors)
        if steps == most or len(squares) < steps:
            raise UnsuitableError("solver='deep' does not converge on this sample")
        steps += max(10, steps // 3)


def _graded_matrix(basis: MercerBasis, lanczos: Lanczos) -> Matrix:
    """The features' recurrence run on the tridiagonal matrix in place of t, until the rows die out."""
    steps = len(lanczos.diagonal)
    band = np.asfortranarray([[0.0, *lanczos.off_diagonal], lanczos.diagonal])
    # The features of the farthest point peak near this index, and then fall by about B a row.
    peak = 2 * float(np.max(lanczos.t**2)) * basis.ratio / (1 + basis.ratio) ** 2
    decay = math.ceil(25 / -math.log(basis.ratio))
    count = max(steps, math.ceil(peak)) + decay + 4
    rows = [np.zeros(steps), np.zeros(steps)]  # ψ₋₁ and ψ₀
    rows[1][0] = lanczos.norm
    while count <= MAX_FEATURES:
        for i in range(len(rows) - 2, count - 1):
            alpha, beta = basis.recurrence(i)
            rows.append(dsbmv(1, alpha, band, rows[-1], beta=beta, y=rows[-2]))
        matrix = np.array(rows[1:])
        sizes = np.abs(matrix)
        largest = sizes.max(axis=0)
        if np.all(sizes[-4:] <= 1e-11 * largest + _NEGLIGIBLE):
            return matrix
        count += max(8, decay // 2, count // 8)
    raise UnsuitableError(f"solver='deep' would need more than {MAX_FEATURES:,} features for this sample")


def _centre(basis: MercerBasis, matrix: Matrix) -> tuple[Matrix, Vector]:
    """Reflect the constant function into one column, and drop it. Also return the mean feature.

    The constant's coordinates come from its Mercer series, and so shrink with the columns. Taken as inner
    products with √w they would stop at 1e-17, and spoil every eigenvalue under about 1e-25.
    """
    constant = basis.unit_function(len(matrix)) @ matrix
    constant /= np.linalg.norm(constant)
    pivot = int(np.argmax(np.abs(constant)))
    mirror = constant.copy()
    mirror[pivot] += math.copysign(1, constant[pivot])
    reflected = matrix - np.outer(matrix @ mirror, mirror / abs(mirror[pivot]))
    return np.delete(reflected, pivot, axis=1), matrix @ constant


def _jacobi_svd(matrix: Matrix) -> tuple[Vector, Matrix]:
    """The squared singular values, and the left singular vectors: a complete set, when that is cheap."""
    complete = len(matrix) <= 300
    keep = np.abs(matrix).max(axis=0) > _NEGLIGIBLE
    keep[0] = True
    values, left, _, work, _, info = dgejsv(
        matrix[:, keep], joba=2, jobu=int(complete), jobv=3, jobr=0, jobp=0
    )
    if info:
        raise UnsuitableError("solver='deep' does not converge on this sample")
    eigenvalues = np.zeros(matrix.shape[1])
    eigenvalues[: len(values)] = np.square(values * (work[0] / work[1]))
    return eigenvalues, left
