"""Rows that come in independent groups, such as patients. The group is then the unit of every draw."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core.common.arrays import Indices, Matrix, Vector
from kpca_core.common.messages import ArgumentError

_STREAM = 0x6209  # keeps these draws apart from every other use of the seed


def numbered_groups(name: str, groups: ArrayLike | None, rows: int) -> Indices | None:
    """Each row's group as a number from 0, in order of appearance. The labels may be of any kind."""
    if groups is None:
        return None
    labels = np.asarray(groups, dtype=None if hasattr(groups, "dtype") else object)
    if labels.shape != (rows,):
        raise ArgumentError(
            name, f"must have one label for each of the {rows:,} rows, got shape {labels.shape}"
        )
    numbers: Indices = pd.factorize(labels)[0]
    if (numbers < 0).any():
        raise ArgumentError(name, f"has no label for row {numbers.argmin()}")
    return numbers


def group_weights(groups: Indices | None) -> Vector | None:
    """The rows' weights in a mean that counts every group alike."""
    return None if groups is None else 1 / (np.bincount(groups)[groups] * (groups.max() + 1))


def group_means(values: Matrix, groups: Indices) -> Matrix:
    """A row for each group that occurs, in the order of their numbers."""
    return pd.DataFrame(values).groupby(groups).mean().to_numpy()


def one_of_each(groups: Indices, seed: int) -> Indices:
    """The places of one seeded row from each group, ascending. They are an independent sample."""
    order = np.random.default_rng([_STREAM, seed]).permutation(len(groups))
    return np.sort(order[np.unique(groups[order], return_index=True)[1]])


def shuffled_groups(groups: Indices, seed: int) -> Indices:
    """The same groups, numbered in a seeded order."""
    return np.random.default_rng([_STREAM, 1, seed]).permutation(groups.max() + 1)[groups]


def row_folds(rows: int, folds: int, groups: Indices | None, seed: int, *, ordered: bool = False) -> Indices:
    """Each row's fold: whole groups, or single rows, at random or else consecutive. Fold 0 is then the last.

    With fewer groups than `folds`, each group is a fold.
    """
    units = np.arange(rows) if groups is None else groups
    count = int(units.max()) + 1
    places = count - 1 - units if ordered else shuffled_groups(units, seed)
    return places * min(folds, count) // count
