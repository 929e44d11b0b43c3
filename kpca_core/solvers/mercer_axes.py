"""Axes written in the Mercer basis: what the deep solver finds."""

from dataclasses import dataclass, replace

import numpy as np

from kpca_core.common import EPS, Matrix, Vector
from kpca_core.solvers.mercer import MercerBasis


@dataclass(frozen=True, eq=False)
class MercerAxes:
    """The axes are the first columns of `coordinates`, and `slack` is each one's relative error.

    When `coordinates` is square, the other columns span all that the axes leave. `twin` is the same
    computation with other rounding errors.
    """

    basis: MercerBasis
    coordinates: Matrix
    mean: Vector | None
    slack: Vector
    twin: "MercerAxes | None" = None

    @property
    def count(self) -> int:
        return len(self.slack)

    @property
    def width(self) -> int:
        return len(self.coordinates)

    def first(self, count: int) -> "MercerAxes":
        return replace(self, slack=self.slack[:count], twin=self.twin and self.twin.first(count))

    def project(self, points: Matrix) -> tuple[Matrix, Vector]:
        # A remainder is a sum of small squares. As a difference of squared lengths it would stop at ε.
        x = points[:, 0]
        features = self.basis.features(x, self.width)
        outside = 1 - _squared_lengths(features)
        edge = np.square(features[-2:]).max(axis=0)
        if self.mean is not None:
            features -= self.mean[:, None]
        if self.coordinates.shape[1] == self.width:
            scores, rest = np.split(self.coordinates.T @ features, [self.count])
        else:
            axes = self.coordinates[:, : self.count]
            scores = axes.T @ features
            rest = np.subtract(features, axes @ scores, out=features)
        remainder = _squared_lengths(rest)

        small = outside < 1e-2
        outside[small] = 0
        self._sum_further_features(x, np.flatnonzero(small), edge[small], remainder, outside)
        return scores.T, remainder + outside

    def _sum_further_features(
        self, x: Vector, pending: np.typing.NDArray[np.intp], edge: Vector, remainder: Vector, outside: Vector
    ) -> None:
        """Set `outside` to Σ ψᵢ(x)² over the features past the basis, for the points where it matters."""
        count, negligible = self.width, 1e-14 * self.basis.first_eigenvalue
        while len(pending := pending[edge > negligible * (remainder[pending] + outside[pending])]):
            count += count // 2 + 8
            further = self.basis.features(x[pending], count)[self.width :]
            outside[pending] = _squared_lengths(further)
            edge = np.square(further[-2:]).max(axis=0)

    def rounding(self, residual: Vector, power: Vector) -> Vector:
        return square_error(residual, self.width) + residual * self.slack


def square_error(squares: Vector, features: int) -> Vector:
    """The rounding error in squared lengths of parts of a unit vector. The constants are empirical."""
    noise = EPS * (16 + features / 4)
    return 2 * noise * np.sqrt(squares) + noise**2


def _squared_lengths(columns: Matrix) -> Vector:
    lengths: Vector = np.einsum("ij,ij->j", columns, columns)
    return lengths
