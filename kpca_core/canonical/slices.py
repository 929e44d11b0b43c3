"""A response or a set of classes as the second view: the indicators of its slices."""

import numpy as np

from kpca_core._utils.arrays import Indices, Matrix, Vector
from kpca_core.canonical.views import Moments, View


def quantile_slices(response: Vector, count: int) -> Indices:
    """Each value's slice, from 0, of at most `count` with about equal sizes. Equal values stay together."""
    _, positions, sizes = np.unique(response, return_inverse=True, return_counts=True)
    if len(sizes) <= count:
        return positions
    twice_the_middle = 2 * np.cumsum(sizes) - sizes
    _, slices = np.unique(twice_the_middle * count // (2 * len(response)), return_inverse=True)
    return slices[positions]


def slice_cross(
    view: View, rows: Indices, slices: Indices, count: int, moments: Moments
) -> tuple[Matrix, Vector]:
    """The covariance of some rows' features with their slices' whitened indicators, and the slices' shares.

    Column c is √p_c (f̄_c − f̄), so the matrix times its transpose is the covariance between slices.
    """
    sizes = np.bincount(slices[rows], minlength=count)
    deviations = view.totals(rows, slices[rows], count) - np.outer(moments.mean, sizes)
    return deviations / np.sqrt(np.maximum(sizes, 1) * len(rows)), sizes / len(rows)
