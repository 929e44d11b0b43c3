"""Randomly pivoted Cholesky (Chen, Epperly, Tropp and Webber): K ≈ FF′ from a few columns of K."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf, dtrtri
from scipy.sparse.linalg import eigsh

from kpca_core.common import EPS, Matrix, Vector, blocks, one_thread
from kpca_core.kernels import Kernel
from kpca_core.kernels.definiteness import TOLERANCE, require_definite, require_finite
from kpca_core.solvers.problem import Problem, UnsuitableError

MAX_RANK = 4000
# Rows drawn to estimate ‖E‖, and an empirical margin for chance.
_NORM_DRAWS, _NORM_MARGIN = 1500, 1.25


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """f(x) = L⁻¹κ(anchors, x), where LL′ is the anchors' Gram matrix. Then f(x)′f(y) ≈ κ(x, y)."""

    kernel: Kernel
    anchors: Matrix
    lower: Matrix

    def __call__(self, points: Matrix) -> Matrix:
        """One row of features for each point."""
        features = np.empty((len(points), len(self.anchors)))
        for block in blocks(len(points), len(self.anchors), max(2**18, self.anchors.size)):
            similarity = self.kernel.matrix(points[block], self.anchors)
            features[block] = solve_triangular(
                self.lower, similarity.T, lower=True, overwrite_b=True, check_finite=False
            ).T
        return features

    def coefficients(self, directions: Matrix) -> Matrix:
        """The c for which κ(x, anchors)·c = f(x)·directions."""
        solution: Matrix = solve_triangular(self.lower, directions, lower=True, trans="T", check_finite=False)
        return solution


class PivotedCholesky:
    """A factor of A = W^½ K W^½ that grows a block of rows at a time.

    E = A − factor′·factor stays positive semi-definite, and `left` is its diagonal.
    """

    def __init__(self, problem: Problem, most: int = MAX_RANK) -> None:
        size = len(problem.points)
        self.problem = problem
        self.most = min(size, most, problem.memory // (8 * size))
        if self.most < 1:
            raise UnsuitableError(f"memory must be at least {8 * size:,} bytes for this sample")
        self.roots = np.sqrt(problem.weights)
        self.diagonal = problem.weights * problem.kernel.diagonal(problem.points)
        self.left = self.diagonal.copy()
        self.trace = float(self.diagonal.sum())
        self.pivots = np.empty(0, dtype=np.intp)
        self._rows = np.empty((self.most, size))  # memory is taken only as the rows are written
        self._rng = np.random.default_rng(problem.seed)
        self._check_definite()

    @property
    def rank(self) -> int:
        """How many rows the factor has."""
        return len(self.pivots)

    @property
    def factor(self) -> Matrix:
        """One row a pivot, one column a point."""
        return self._rows[: self.rank]

    @property
    def remainder(self) -> float:
        """τ = trace E. No eigenvalue of A exceeds the factor's by more."""
        return float(np.maximum(self.left, 0).sum())

    def share_done(self, goal: float) -> float:
        """A guess at how much of the work is done, on the way to τ = goal or to the last row."""
        goal = min(max(goal, EPS * self.trace), self.trace / 2)
        falling = math.log(max(self.remainder, goal) / self.trace) / math.log(goal / self.trace)
        return min(1.0, max(falling**2, (self.rank / self.most) ** 2))

    def grow(self) -> bool:
        """Add a block of pivots. False when there is no room, or nothing is left but rounding."""
        rank, points, kernel = self.rank, self.problem.points, self.problem.kernel
        noise = EPS * (16 + rank) * self.diagonal + 100 * self.problem.entry_error * self.problem.weights
        chances = np.cumsum(np.where(self.left > noise, self.left, 0))
        if rank == self.most or chances[-1] <= 4 * EPS * self.trace:
            return False
        draws = min(96, 24 + rank // 6)
        chosen = np.unique(np.searchsorted(chances, (1 - self._rng.random(draws)) * chances[-1]))

        # Keep a candidate only while the others leave it a fair part of its own residual.
        known = self.factor[:, chosen]
        sizes = np.sqrt(self.left[chosen])
        among = kernel.matrix(points[chosen], points[chosen]) * np.outer(
            self.roots[chosen], self.roots[chosen]
        )
        require_finite(among)
        among = (among - known.T @ known) / np.outer(sizes, sizes)
        np.fill_diagonal(among, 1)
        lower, order, count, _ = dpstrf(among, tol=0.2, lower=1)
        count = min(count, self.most - rank)
        kept = order[:count] - 1
        chosen, lower = chosen[kept], np.tril(lower[:count, :count]) * sizes[kept, None]

        # NumPy's products, unlike SciPy's, let other threads run: a server stays responsive meanwhile.
        rows, inverse = self._rows[rank : rank + count], dtrtri(lower, lower=1)[0]
        earlier = np.ascontiguousarray(known[:, kept].T)
        for block in blocks(len(points), count, 2**17):
            columns = kernel.matrix(points[chosen], points[block])
            if not kernel.proven_definite:
                require_finite(columns)
            columns *= self.roots[block]
            columns *= self.roots[chosen, None]
            columns -= earlier @ self.factor[:, block]
            np.matmul(inverse, columns, out=rows[:, block])
        self.left -= np.einsum("ij,ij->j", rows, rows)
        self.left[chosen] = 0
        self.pivots = np.append(self.pivots, chosen)
        self._check_definite()
        return True

    def _check_definite(self) -> None:
        """A negative residual on the diagonal shows a negative eigenvalue among the pivots and that point."""
        if not self.problem.kernel.proven_definite:
            require_finite(self.left)
            worst = np.argmin(self.left / self.problem.weights)
            if (
                self.left[worst]
                < -(TOLERANCE * self.trace + self.problem.entry_error) * self.problem.weights[worst]
            ):
                require_definite(self.problem.kernel, self.problem.points[np.append(self.pivots, worst)])

    def norm_bound(self, group: int) -> float:
        """A bound on ‖E‖ below its trace: the sum of the Frobenius norms of its diagonal blocks.

        For E = GG′ and any split of G's rows, ‖E‖ = ‖Σ Gᵦ′Gᵦ‖ ≤ Σ ‖GᵦGᵦ′‖. Points far apart have nearly
        orthogonal residuals, so each block takes them from all over the sorted sample.
        """
        problem, size = self.problem, len(self.left)
        count = math.ceil(size / group)
        total = 0.0
        for first in range(0, count, 8):
            problem.progress("Sharpening the error bound", first / count)
            members = np.arange(0, size, count)[:, None] + np.arange(first, min(first + 8, count))
            columns = self.factor[:, np.minimum(members, size - 1).ravel()].T.reshape(*members.shape, -1)
            for j, indices in enumerate(members.T):
                inside = indices[indices < size]
                known, points, roots = columns[: len(inside), j], problem.points[inside], self.roots[inside]
                block = problem.kernel.matrix(points, points) * np.outer(roots, roots) - known @ known.T
                total += float(np.linalg.norm(block))
        return total

    def norm_estimate(self) -> float:
        """An overestimate of ‖E‖, which is far below τ where the spectrum is flat.

        For E = GG′, draw rows of G by their squared lengths, and scale each to τ/count. That estimates G′G
        without bias, so its norm is too large on average (Jensen). The margin for chance is empirical.
        """
        problem, left = self.problem, np.maximum(self.left, 0)
        drawn, times = np.unique(
            self._rng.choice(len(left), _NORM_DRAWS, p=left / left.sum()), return_counts=True
        )
        known, points, roots = self.factor[:, drawn], problem.points[drawn], self.roots[drawn]
        sizes = np.sqrt(times / left[drawn])
        block = (problem.kernel.matrix(points, points) * np.outer(roots, roots) - known.T @ known) * np.outer(
            sizes, sizes
        )
        top = (
            eigsh(block, 1, which="LA", tol=1e-2, rng=self._rng)[0][0] if len(block) > 2 else np.trace(block)
        )
        return _NORM_MARGIN * float(top) * self.remainder / _NORM_DRAWS

    def feature_map(self) -> FeatureMap:
        """The map that gives new points their features. On the sample it gives factor′/√w."""
        lower = np.tril(self.factor[:, self.pivots].T) / self.roots[self.pivots, None]
        return FeatureMap(self.problem.kernel, self.problem.points[self.pivots], lower)

    def mean(self) -> Vector:
        """The sample's mean feature."""
        return self.factor @ self.roots


@one_thread(spare="numpy")
def factorise(problem: Problem, tolerance: float, most: int = MAX_RANK) -> PivotedCholesky:
    """A factor that leaves at most `tolerance` of the trace, if the rank `most` and the memory allow."""
    cholesky = PivotedCholesky(problem, most)
    while cholesky.remainder > tolerance * cholesky.trace and cholesky.grow():
        problem.progress("Factorising the Gram matrix", cholesky.share_done(tolerance * cholesky.trace))
    return cholesky
