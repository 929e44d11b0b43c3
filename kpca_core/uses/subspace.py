"""Fitted axes as plain arrays, whichever solver found them: all that new rows need, and a file must hold."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from kpca_core.canonical.views import Projection
from kpca_core.common import EPS, Matrix, Progress, Vector, blocks, silent
from kpca_core.common.arrays import ROUNDING_MARGIN
from kpca_core.common.work import kernel_threads
from kpca_core.solvers import Spectrum, gram_spectrum
from kpca_core.solvers.expansion import ExpansionAxes
from kpca_core.solvers.spectrum import oriented_scores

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


LEAST_RANK = 128  # of a factor. Scores are less accurate than eigenvalues, and one this small costs little.
_EXAMPLES = 1000


class Measures(NamedTuple):
    """Rows' `scores`, their `residuals` with the rounding `errors` of those, and Hotelling's `t_squared`.

    `distances` are Mahalanobis's, or NaN where there is none.
    """

    scores: Matrix
    residuals: Vector
    errors: Vector
    t_squared: Vector
    distances: Vector


@dataclass(frozen=True, eq=False)
class Subspace:
    """Axes with these `eigenvalues`, on which `projection` gives the scores.

    They pass through the point Σ `mean`ⱼψ(anchorⱼ), whose squared length is `mean_squared`. `rounding` is the
    eigenvalues' error. The `examples` are some of the training rows, and `distance` is from their mean.
    """

    projection: Projection
    eigenvalues: Vector
    mean: Vector
    mean_squared: float
    rounding: float
    examples: Matrix
    distance: Mahalanobis | None = None

    @classmethod
    def of(
        cls, spectrum: Spectrum, sample: Matrix, signs: Vector | None = None, progress: Progress = silent
    ) -> Self:
        """The axes of a `spectrum` of this `sample`, with these `signs` or else the usual ones."""
        if not isinstance(spectrum.axes, ExpansionAxes):  # The deep solver's are no sums of kernel functions.
            count, centered = len(spectrum.eigenvalues), spectrum.centered
            spectrum, signs = (
                gram_spectrum(
                    spectrum.kernel, sample, n_components=count, centered=centered, solver="banded"
                ),
                None,
            )
        signs = oriented_scores(spectrum, sample, progress)[1] if signs is None else signs
        axes = spectrum.axes
        assert isinstance(axes, ExpansionAxes)
        centre, signs = axes.centre, signs[: axes.count]
        projection = Projection(
            axes.kernel,
            np.full(sample.shape[1], axes.offset),
            axes.anchors,
            axes.coefficients * signs,
            centre.scores * signs if centre else np.zeros(axes.count),
        )
        mean = (centre.weights, centre.squared_norm) if centre else (np.zeros(len(axes.anchors)), 0.0)
        examples = sample[np.sort(np.random.default_rng(0).permutation(len(sample))[:_EXAMPLES])]
        return cls(projection, axes.eigenvalues, *mean, axes.floor, examples)

    @property
    def count(self) -> int:
        """How many axes there are."""
        return len(self.eigenvalues)

    @property
    def resolved(self) -> int:
        """How many of them give scores with three sound digits."""
        return int(np.sum(self.eigenvalues >= ROUNDING_MARGIN * self.rounding))

    def first(self, count: int) -> Self:
        """The span of the first `count` axes."""
        own = self.projection
        own = replace(own, coefficients=own.coefficients[:, :count], offset=own.offset[:count])
        return replace(self, projection=own, eigenvalues=self.eigenvalues[:count])

    def measure(self, points: Matrix, k: int | None = None, progress: Progress = silent) -> Measures:
        """The scores of the `points` on every axis, and the rest for the first `k`.

        A residual that rounding hides is 0.
        """
        own = self.projection
        with_mean = replace(
            own, coefficients=np.column_stack([own.coefficients, self.mean]), offset=np.append(own.offset, 0)
        )
        scores, (residuals, errors, t_squared) = (
            np.empty((len(points), self.count)),
            np.empty((3, len(points))),
        )
        for block in blocks(len(points), max(len(own.anchors), self.count), 2**22):
            own.kernel.check_domain("a row", shifted := points[block] - own.origin)
            with kernel_threads(points.shape[1]):
                values, lengths = with_mean(points[block]), own.kernel.diagonal(shifted) + self.mean_squared
            scores[block], squares = values[:, :-1], np.square(values[:, :-1][:, :k])
            residuals[block] = lengths - 2 * values[:, -1] - squares.sum(axis=1)
            t_squared[block] = squares @ (1 / self.eigenvalues[:k])
            # Axis i has unit length, and is orthogonal to the rest, only to rounding/μᵢ.
            errors[block] = 2 * self.rounding * t_squared[block] + 32 * EPS * (
                lengths + self.eigenvalues.sum()
            )
            progress("Projecting points", block.stop / len(points))
        distances = self.distance(points) if self.distance else np.full(len(points), np.nan)
        return Measures(scores, np.where(residuals > errors, residuals, 0), errors, t_squared, distances)
