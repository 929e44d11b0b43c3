"""Rows known by their contents, so that a copy is recognised however it was saved."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from kpca_core.common import Indices, Matrix, Vector
from kpca_core.diagnostics.dependence import too_many_shared

_GRIDS = (1e-4, 0.1)  # in standard deviations. The coarse one sees through a copy that has lost digits.
_MOST_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A hash of each row on each grid. It is taken from the `columns` at those places, in these `units`."""

    columns: Indices
    units: Vector
    hashes: tuple[Indices, ...] = ()

    @classmethod
    def of(cls, points: Matrix) -> "Fingerprints":
        """From the columns that tell rows apart best."""
        head = pd.DataFrame(np.where(np.isfinite(points[:2000]), points[:2000], np.nan)).clip(-1e100, 1e100)
        columns = np.sort(np.argsort(-head.nunique().to_numpy(), kind="stable")[:_MOST_COLUMNS])
        some = head[columns]
        units = (
            some.quantile(0.84) - some.quantile(0.16)
        ) / 2  # A code such as -999 must not widen the grid.
        units = units.where(units > 0, some.std())
        return cls(columns, units.where(units > 0, 1).to_numpy()).taken_from(points)

    def taken_from(self, points: Matrix) -> "Fingerprints":
        """The same fingerprints of other rows."""
        with np.errstate(over="ignore"):  # The odd offset keeps round numbers off the grid's lines.
            cells = [np.floor(points[:, self.columns] / (grid * self.units) + 0.382) for grid in _GRIDS]
        hashes = (pd.util.hash_pandas_object(pd.DataFrame(each), index=False) for each in cells)
        return Fingerprints(self.columns, self.units, tuple(each.to_numpy().view(np.intp) for each in hashes))

    def overlaps(self, other: "Fingerprints") -> bool:
        """Whether more rows are in both than chance allows."""
        return any(map(too_many_shared, self.hashes, other.hashes))


def is_copy(sample: Matrix, other: Matrix) -> bool:
    """Whether `other` repeats rows of `sample`, if only to a digit or two."""
    if (fingerprints := Fingerprints.of(sample)).overlaps(fingerprints.taken_from(other)):
        return True
    if min(len(sample), len(other)) < 30:
        return False
    rng, tree = np.random.default_rng(0), KDTree(sample[:, :40])
    own, theirs = (
        tree.query(rng.permutation(rows[:, :40])[:150], k=[k])[0] for rows, k in ((sample, 2), (other, 1))
    )
    return bool(np.mean(theirs < np.quantile(own, 0.1) / 3) > 0.2)


def column_prints(points: Matrix) -> tuple[set[int], set[int]]:
    """A hash of each column that no other table could share by chance: as it stands, and sorted."""
    telling = [
        x
        for x in np.nan_to_num(points[:, :200]).T
        if len(x) > 9 and np.any(x % 1) and 3 * len(pd.unique(x)) > len(x)
    ]
    # An axis or a grid is the same in every run of an instrument.
    digits = [
        np.round(x / np.abs(x).max(), 7)
        for x in telling
        if len(np.unique(np.diff(np.unique(x)).round(6))) > 5
    ]
    return {hash(x.tobytes()) for x in digits}, {hash(np.sort(x).tobytes()) for x in digits}
