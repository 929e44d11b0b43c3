"""What a fitted method gives any row. The scores of a comparison and a saved model both come from this."""

from dataclasses import dataclass

import numpy as np

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core.canonical.views import Projection


@dataclass(frozen=True, eq=False)
class Variates:
    """The columns `name`_1, `name`_2, …: a `projection` of the features from the place `start` on.

    With `weights`, variates·weights + `constants` is a prediction, or else a score for each of the `classes`.
    """

    name: str
    projection: Projection
    start: int = 0
    weights: Matrix | None = None
    constants: Vector | None = None
    classes: tuple[str, ...] = ()

    def of(self, points: Matrix) -> dict[str, object]:
        """The columns for these scaled `points`."""
        own = points[:, self.start : self.start + len(self.projection.origin)]
        if len(own):
            self.projection.kernel.check_domain("a row", own)
        return self.columns(self.projection(own))

    def columns(self, variates: Matrix) -> dict[str, object]:
        """The columns for rows whose `variates` are known."""
        own = numbered(self.name, variates)
        if self.weights is None or self.constants is None:
            return own
        scores = variates @ self.weights + self.constants
        if self.classes:
            return {f"{self.name}_class": np.array(self.classes, dtype=object)[scores.argmax(axis=1)]} | own
        return {f"{self.name}_prediction": scores[:, 0]} | own


def numbered(prefix: str, variates: Matrix) -> dict[str, object]:
    """Columns named `prefix`_1, `prefix`_2, …."""
    return {f"{prefix}_{k}": column for k, column in enumerate(variates.T, start=1)}
