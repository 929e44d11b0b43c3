"""From scores back to rows.

A projection in feature space is seldom the image of any row, so find the nearest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpca_core.common import TINY, Matrix, Progress, Vector, blocks, one_thread, silent
from kpca_core.kernels import GaussianKernel, Kernel, LinearKernel, WindowKernel, median_distance
from kpca_core.kernels.gaussian import AnchoredGaussian
from kpca_core.kernels.sparse import Rows, SparseKernel, inner_products, squared_lengths
from kpca_core.kernels.unbounded import _ShiftedLinear
from kpca_core.uses.subspace import Subspace

_STEPS = 200
_SETTLED = 1e-7  # of the bandwidth, or of the anchors' extent if that is less: a step that ends the iteration
_RIDGES = 10.0 ** np.arange(-8, 1.1, 0.5)


@dataclass(frozen=True, eq=False)
class Preimages:
    """Rows from their scores on a `subspace`.

    They are exact for the linear kernel, and come from Mika and others' iteration for the Gaussian. For any
    other, a ridge regression learns the way back on the subspace's examples.
    """

    subspace: Subspace

    @one_thread()
    def __call__(self, scores: Matrix, progress: Progress = silent) -> Matrix:
        """A row for each row of `scores`."""
        own = self.subspace.projection
        anchors = self._rows(own.anchors)
        rows = np.empty((len(scores), anchors.shape[1]))
        for block in blocks(len(scores), max(*anchors.shape, len(self.subspace.examples))):
            progress("Rebuilding the rows", block.start / len(scores))
            # The projection is Σ weightsⱼψ(anchorⱼ).
            weights = scores[block] @ own.coefficients.T + self.subspace.mean
            if isinstance(self._kernel, LinearKernel):
                rows[block] = weights @ anchors + own.origin
            elif isinstance(self._kernel, _ShiftedLinear):
                rows[block] = weights @ (anchors - self._kernel.origin) + self._kernel.origin + own.origin
            elif isinstance(self._kernel, GaussianKernel | WindowKernel | AnchoredGaussian):
                rows[block] = self._iterated(scores[block], weights) + own.origin
            else:
                rows[block] = self._learnt(scores[block])
        return rows

    @property
    def _kernel(self) -> Kernel:
        kernel = self.subspace.projection.kernel
        return kernel.base if isinstance(kernel, SparseKernel) else kernel

    def _rows(self, points: Matrix) -> Rows:
        kernel = self.subspace.projection.kernel
        return kernel.rows_at(points) if isinstance(kernel, SparseKernel) else points

    @cached_property
    def _at_anchors(self) -> Matrix:
        """Each anchor's inner product with each axis, and last with the mean."""
        own = self.subspace.projection
        directions = np.column_stack([own.coefficients, self.subspace.mean])
        parts = blocks(len(own.anchors), len(own.anchors))
        return np.vstack([own.kernel.matrix(own.anchors[part], own.anchors) @ directions for part in parts])

    def _iterated(self, scores: Matrix, weights: Matrix) -> Matrix:
        """Climb f(z) = Σ wⱼκ(z, xⱼ) by z ← Σ wⱼκ(z, xⱼ)xⱼ/f(z), from the best anchor.

        A step that does not climb is halved, so the last iterate is the best, and none is lost to a vanishing
        f.
        """
        own = self.subspace.projection
        kernel, anchors = own.kernel, self._rows(own.anchors)
        best = anchors[(scores @ self._at_anchors[:, :-1].T + self._at_anchors[:, -1]).argmax(axis=1)]
        if isinstance(kernel, AnchoredGaussian):  # Its features are ψ(x) − ψ(origin).
            weights = np.column_stack([weights, 1 - weights.sum(axis=1)])
            anchors, kernel = np.vstack([anchors, kernel.origin]), GaussianKernel(kernel.b)
        if isinstance(kernel, SparseKernel):
            similarity, best, extent = kernel.between, best.toarray(), abs(anchors).max()
        else:
            similarity, extent = kernel.matrix, np.ptp(anchors, axis=0).max()
        least = (_SETTLED * min(self._kernel.bandwidth, extent)) ** 2
        heights, steps, moving = np.full(len(best), -np.inf), np.zeros_like(best), np.arange(len(best))
        for _ in range(_STEPS):
            tried = best[moving] + steps[moving]
            terms = similarity(tried, anchors) * weights[moving]
            height = terms.sum(axis=1)
            # Near the top, f changes by less than its rounding, while the steps still gain.
            climbs = height >= heights[moving] - 1e-15 * np.abs(terms).sum(axis=1)
            goes_on = climbs & (height > 1e-9 * np.abs(terms).sum(axis=1) + TINY)
            best[moving[climbs]], heights[moving[climbs]] = tried[climbs], height[climbs]
            steps[moving] *= np.where(climbs, 0, 0.5)[:, None]
            steps[moving[goes_on]] = (terms[goes_on] / height[goes_on, None]) @ anchors - tried[goes_on]
            if not len(moving := moving[squared_lengths(steps[moving]) > least]):
                break
        return np.asarray(best)

    def _learnt(self, scores: Matrix) -> Matrix:
        known, centre, unit, solve = self._regression
        shares = _similarity((scores - centre) / unit, known) @ solve
        shares += (1 - shares.sum(axis=1, keepdims=True)) / len(known)  # It is about the examples' mean.
        return np.asarray(shares @ self._rows(self.subspace.examples))

    @cached_property
    def _regression(self) -> tuple[Matrix, Vector, float, Matrix]:
        """The examples' scaled scores, their centre and unit, and (K + ridge)⁻¹.

        Generalised cross-validation chooses the ridge.
        """
        rows, scores = self._rows(self.subspace.examples), self.subspace.projection(self.subspace.examples)
        centre, unit = scores.mean(axis=0), median_distance(scores) if scores.size else 1.0
        known = (scores - centre) / unit
        values, vectors = np.linalg.eigh(_similarity(known, known))
        values, about_mean = np.maximum(values, 0), vectors - vectors.mean(axis=0)
        rows = rows - rows.mean(axis=0) if isinstance(rows, np.ndarray) else rows
        power = np.einsum("ij,ij->j", about_mean, inner_products(rows, rows) @ about_mean)
        left = _RIDGES[:, None] / (values + _RIDGES[:, None])
        ridge = _RIDGES[np.argmin(left**2 @ power / left.sum(axis=1) ** 2)]
        return known, centre, unit, vectors / (values + ridge) @ vectors.T


def _similarity(x: Matrix, y: Matrix) -> Matrix:
    """A line, and bumps for what that misses."""
    return x @ y.T + (GaussianKernel(1).matrix(x, y) if x.shape[1] else 0)
