"""A sample as centred features, their moments, and the way from directions among them to new points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dpstrf
from scipy.sparse import csr_array

from kpca_core.common import EPS, Indices, Matrix, Progress, Vector, blocks, checks, silent
from kpca_core.kernels import Kernel, LinearKernel
from kpca_core.kernels.definiteness import require_finite
from kpca_core.solvers.cholesky import FeatureMap, PivotedCholesky
from kpca_core.solvers.problem import distinct_indices, sample_problem

MAX_RANK = 2000
COMPLETE_UP_TO = 1000  # distinct points, for which a complete factor costs little
_FEW_GROUPS = 64  # up to which a dense product is quicker than a sparse one


@dataclass(frozen=True, eq=False)
class Moments:
    """The mean and the covariance C of some rows' features. `trace` includes what the factor leaves out."""

    mean: Vector
    covariance: Matrix
    trace: float

    @cached_property
    def rank(self) -> int:
        """In how many directions the rows vary by more than rounding. A ridge would hide a lack of them."""
        return len(scaled_cholesky(self.covariance, 0)[1])


def scaled_cholesky(covariance: Matrix, ridge: float) -> tuple[Matrix, Indices]:
    """L, with LL′ = C + εI on the features kept, and those features. The others depend on them, to rounding.

    Unlike an eigendecomposition, this is as accurate for a small feature as for a large one.
    """
    scales = np.sqrt(np.diagonal(covariance) + ridge)
    divisors = np.where(scales > 0, scales, 1)
    scaled = covariance / np.outer(divisors, divisors)
    np.fill_diagonal(scaled, scales > 0)
    lower, order, rank, _ = dpstrf(scaled.T, tol=64 * EPS * (len(scales) + 16), lower=1, overwrite_a=1)
    kept = order[:rank].astype(np.intp) - 1
    return np.tril(lower[:rank, :rank]) * scales[kept, None], kept


@dataclass(frozen=True, eq=False)
class Projection:
    """x ↦ κ(x − origin, anchors)·coefficients − offset: a point's coordinates along some directions."""

    kernel: Kernel
    origin: Vector
    anchors: Matrix
    coefficients: Matrix
    offset: Vector

    def __call__(self, points: Matrix) -> Matrix:
        values = np.empty((len(points), len(self.offset)))
        for block in blocks(len(points), len(self.anchors), max(2**18, self.anchors.size)):
            similarity = self.kernel.matrix(points[block] - self.origin, self.anchors)
            values[block] = similarity @ self.coefficients - self.offset
        require_finite(values)
        return values


@dataclass(frozen=True, eq=False)
class View:
    """Features F of a sample, less their mean `centre`, with FF′ ≈ K.

    Equal rows share a column of `features`. `remainder` is trace(K − FF′)/n.
    """

    features: Matrix
    column_of_row: Indices
    centre: Vector
    remainder: float
    feature_map: FeatureMap
    origin: Vector

    @property
    def rank(self) -> int:
        """How many features there are."""
        return len(self.features)

    def totals(self, rows: Indices, groups: Indices, count: int, weights: Vector | None = None) -> Matrix:
        """For each of `count` groups, as a column, the sum of its rows' features times their `weights`."""
        values, places = (
            np.ones(len(rows)) if weights is None else weights,
            (self.column_of_row[rows], groups),
        )
        members = csr_array((values, places), shape=(self.features.shape[1], count))
        totals = np.zeros((self.rank, count))
        for block in blocks(self.features.shape[1], max(self.rank, _FEW_GROUPS), 2**22):
            part = members[block]
            totals += np.asarray(self.features[:, block] @ (part.toarray() if count <= _FEW_GROUPS else part))
        return totals

    def moments(self, rows: Indices, progress: Progress = silent) -> Moments:
        """The moments of these rows. The features are centred on all rows already, so little cancels."""
        counts = np.bincount(self.column_of_row[rows], minlength=self.features.shape[1]).astype(np.float64)
        total, squares = self.features @ counts, np.zeros((self.rank, self.rank))
        for block in blocks(len(counts), self.rank, 2**22):
            progress("Finding the covariance", block.start / len(counts))
            features = self.features[:, block]
            if np.any(counts[block] != 1):
                features = features * np.sqrt(counts[block])
            squares += features @ features.T
        mean = total / len(rows)
        covariance = squares / len(rows) - np.outer(mean, mean)
        # A feature that is constant on these rows leaves only rounding.
        flat = np.diagonal(covariance) <= 8 * EPS * mean**2
        covariance[flat], covariance[:, flat] = 0, 0
        return Moments(mean, covariance, float(np.trace(covariance)) + self.remainder)

    def cross(self, other: "View", rows: Indices, progress: Progress = silent) -> Matrix:
        """The mean product of these features with another view's, over some rows."""
        products, rows = np.zeros((self.rank, other.rank)), rows[np.argsort(self.column_of_row[rows])]
        for block in blocks(len(rows), max(self.rank, other.rank), 2**22):
            progress("Finding the cross-covariance", block.start / len(rows))
            own, theirs = (
                view.features.take(view.column_of_row[rows[block]], axis=1) for view in (self, other)
            )
            products += own @ theirs.T
        return products / len(rows)

    def variates(self, rows: Indices, directions: Matrix, moments: Moments) -> Matrix:
        """Rows' coordinates along some directions, measured from the mean in `moments`."""
        return (directions.T @ self.features).T[self.column_of_row[rows]] - moments.mean @ directions

    def projection(self, directions: Matrix, moments: Moments) -> Projection:
        """What gives any point its `variates`."""
        return Projection(
            self.feature_map.kernel,
            self.origin,
            self.feature_map.anchors,
            self.feature_map.coefficients(directions),
            (self.centre + moments.mean) @ directions,
        )


def factorised_view(
    name: str,
    kernel: Kernel,
    points: Matrix,
    *,
    tolerance: float,
    most: int = MAX_RANK,
    memory: int,
    seed: int,
    progress: Progress = silent,
) -> View:
    """Features that leave at most `tolerance` of the covariance's trace, if `most` and `memory` allow.

    Points with no spread in feature space raise a ValueError about `name`.
    """
    kernel.check_domain(name, points)
    if not (extent := float(np.ptp(points, axis=0).max())):
        raise ValueError(f"{name} is constant: all its {len(points):,} rows are the same")
    checks.positive(f"the range of {name}", extent)
    if isinstance(kernel, LinearKernel) and points.shape[1] <= most:
        return _columns_as_features(kernel, points)
    problem = sample_problem(
        kernel.for_centring(points), points, n_components=1, seed=seed, memory=memory, progress=progress
    )
    cholesky, mean, goal = PivotedCholesky(problem, most), np.empty(0), 0.0
    while cholesky.remainder > goal and cholesky.grow():
        mean = np.append(mean, cholesky.factor[len(mean) :] @ cholesky.roots)
        goal = tolerance * (cholesky.trace - cholesky.remainder - float(mean @ mean))
        progress("Factorising the Gram matrix", cholesky.share_done(goal))
    if cholesky.trace - float(mean @ mean) <= 64 * EPS * cholesky.trace:
        raise ValueError(f"{name} is constant in feature space: to this kernel, all its rows look the same")
    feature_map, features = cholesky.feature_map(), cholesky.factor
    features /= cholesky.roots
    features -= mean[:, None]
    origin = np.zeros(points.shape[1])
    return View(features, distinct_indices(points), mean, cholesky.remainder, feature_map, origin)


def _columns_as_features(kernel: LinearKernel, points: Matrix) -> View:
    """Going through the Gram matrix would lose a column whose scale is far below the others'."""
    origin = np.where(np.ptp(points, axis=0) > 0, points.mean(axis=0), points[0])
    identity = np.eye(points.shape[1])
    features = np.subtract(points.T, origin[:, None], order="C")
    feature_map = FeatureMap(kernel, identity, identity)
    return View(features, np.arange(len(points)), np.zeros(len(origin)), 0.0, feature_map, origin)
