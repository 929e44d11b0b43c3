"""Points' coordinates on a spectrum's axes, with signs that do not depend on the solver."""

import numpy as np

from kpca_core._utils.arrays import Matrix, Vector
from kpca_core._utils.progress import Progress, silent
from kpca_core.solvers import Spectrum


def scores_and_residuals(
    spectrum: Spectrum, points: Matrix, progress: Progress = silent
) -> tuple[Matrix, Vector]:
    """Each point's scores, with the solver's own signs, and its residual beyond all the axes."""
    scores, residuals = np.empty((len(points), len(spectrum.eigenvalues))), np.empty(len(points))
    for block, *parts in spectrum.project(points, progress=progress):
        scores[block], residuals[block] = parts
    return scores, residuals


def oriented_scores(spectrum: Spectrum, sample: Matrix, progress: Progress = silent) -> tuple[Matrix, Vector]:
    """The sample's scores, with each column's largest entry made positive, and the signs that did it."""
    scores, _ = scores_and_residuals(spectrum, sample, progress)
    signs = column_signs(scores, sample)
    scores *= signs
    return scores, signs


def column_signs(scores: Matrix, sample: Matrix) -> Vector:
    """The sign of each column's largest entry in size. Among equals, the least point decides."""
    signs = np.ones(scores.shape[1])
    for k, column in enumerate(scores.T):
        sizes = np.abs(column)
        if sizes.any():
            largest = np.flatnonzero(sizes >= (1 - 1e-6) * sizes.max())
            signs[k] = np.sign(column[largest[np.lexsort(sample[largest].T[::-1])[0]]])
    return signs
