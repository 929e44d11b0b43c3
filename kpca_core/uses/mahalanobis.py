"""Mahalanobis's distance, which sees the small breaks of a tight linear relation that a residual misses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from kpca_core._utils.arrays import Matrix, Vector, blocks

MOST_COLUMNS = 1000
_RIDGE = 1e-4  # Empirical: anything from 1e-2 to 1e-6 does about as well.


@dataclass(frozen=True, eq=False)
class Mahalanobis:
    """z′(C + εI)⁻¹z for the standardised row z. That is the squared length of (x − `mean`)·`whitening`."""

    mean: Vector
    whitening: Matrix

    @classmethod
    def of(cls, sample: Matrix) -> Self | None:
        """From the training rows; or None if they have over 1,000 columns."""
        if sample.shape[1] > MOST_COLUMNS:
            return None
        mean, spread = sample.mean(axis=0), sample.std(axis=0)
        spread = np.where(spread > 1e-12 * np.abs(mean), spread, 1)
        standard = (sample - mean) / spread
        variances, axes = np.linalg.eigh(standard.T @ standard / len(sample))
        return cls(mean, axes / np.sqrt(np.maximum(variances, 0) + _RIDGE) / spread[:, None])

    def __call__(self, points: Matrix) -> Vector:
        distances = np.empty(len(points))
        for block in blocks(*points.shape):
            distances[block] = np.square((points[block] - self.mean) @ self.whitening).sum(axis=1)
        return distances

    def blame(self, points: Matrix) -> Matrix:
        """Zeros, but for the one column whose correction shortens a row's distance most.

        There it is the value less what the other columns predict for it.
        """
        precision = self.whitening @ self.whitening.T
        pull = (points - self.mean) @ precision
        off = pull / precision.diagonal()
        return np.where(np.arange(off.shape[1]) == np.argmax(pull * off, axis=1)[:, None], off, 0)
