"""The sample's axes against the process's: their eigenfunctions, and the angle between their spans."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core.common import EPS, ArgumentError, Matrix, Progress, Vector, blocks, checked_progress, checks
from kpca_core.densities import Density
from kpca_core.process import Process, process_scores
from kpca_core.shortfall import checked_study
from kpca_core.solvers.spectrum import TIE, scores_and_residuals
from kpca_core.study import Study

MAX_AXES = 300


@dataclass(frozen=True, eq=False)
class Alignment:
    """What `align` found. `table` is indexed by k, and holds NaN for whatever is unknown or undefined.

    `angle` is the largest principal angle between Vₖ and V̂ₖ in feature space, in degrees, and `angle_error`
    its estimated error. `sample_mass` is the sample mean of φₖ², whose expectation is 1. In one dimension,
    `beyond_sample` is the share of ∫ φₖ² p that lies outside the sample's range.
    """

    table: pd.DataFrame
    _study: Study = field(repr=False)
    _density: Density = field(repr=False)
    _mixing: Matrix = field(repr=False)
    _sample_scale: Vector = field(repr=False)

    def process_eigenfunctions(self, points: ArrayLike) -> Matrix:
        """φₖ at the `points`, with E φₖ² = 1: a row a point, a column a k.

        A sign, or a tie among the λ, leaves a choice. It goes to the function nearest the sample's.
        """
        scores = process_scores(self._study.kernel, self._density, points, n_components=len(self.table))
        functions: Matrix = np.nan_to_num(scores) @ self._mixing
        return functions

    def sample_eigenfunctions(self, points: ArrayLike) -> Matrix:
        """The estimates of φₖ at the `points`: scores over √μₖ, whose mean square on the sample is 1."""
        rows = checks.points("points", points, self._density.dimension)
        return scores_and_residuals(self._study.spectrum, rows)[0] * self._sample_scale


def align(study: Study, *, progress: Progress | None = None) -> Alignment:
    """The `Alignment` of an uncentred `study`'s axes with those of its density."""
    density = checked_study(study).density
    if density is None or study.centered:
        raise ArgumentError("study", "must be uncentred and have a density, for its process axes to be known")
    count = checks.whole("n_components of the study", len(study.table), most=MAX_AXES)
    lam, mu = (_positive(study.table[name]) for name in ("process_eigenvalue", "gram_eigenvalue"))
    cross, own, process = _moments(study, checked_progress(progress))
    lam[np.isnan(np.diag(process))] = np.nan

    # Sound eigenfunctions are orthonormal on the sample. Each answers for itself and the earlier ones.
    defect = np.triu(np.abs(own / np.outer(np.sqrt(mu), np.sqrt(mu)) - np.eye(count))).max(axis=0)
    sample_scale = np.where(defect < 1e-3, 1 / np.sqrt(mu), np.nan)

    mixing = _nearest_in_ties(np.nan_to_num(cross), lam) / np.sqrt(lam)
    table = _angles(study, cross, own, lam, mu, process_axis_error(study.process, count))
    table["sample_mass"] = np.sum(mixing * (np.nan_to_num(process) @ mixing), axis=0)
    alignment = Alignment(table, study, density, mixing, sample_scale)
    if density.dimension == 1 and density.has_formula:
        table["beyond_sample"] = _beyond(alignment, density, study.sample)
    return alignment


def process_axis_error(process: Process, count: int) -> Vector:
    """An estimate of the angle, in radians, by which `process_scores` misses the span of the first k axes.

    An axis that leans by θ towards far smaller eigenvalues loses θ² of its own. It also turns towards the
    next axis, by about the loss over their gap. So this is NaN at a tie, where the span is not unique.
    """
    truth, lost = process.spectrum(count, False), process.uncaptured(count)
    values = np.where(truth.eigenvalues > 0, truth.eigenvalues, np.nan)
    lean: Vector = 2 * np.sqrt(np.maximum.accumulate(lost / values))
    return lean + lost / _gaps(values, truth.tail.value[-1])


def _positive(column: "pd.Series[float]") -> Vector:
    return np.where(column > 0, column, np.nan)


def _moments(study: Study, progress: Progress) -> Matrix:
    """Sample means of the products of scores: process × sample, sample × sample, process × process."""
    m, count = len(study.sample), len(study.table)
    sums = np.zeros((3, count, count))
    for block in blocks(m, count):
        exact = study.process.scores(study.sample[block], count)
        fitted, _ = scores_and_residuals(study.spectrum, study.sample[block])
        sums += [exact.T @ fitted, fitted.T @ fitted, exact.T @ exact]
        progress("Comparing the axes", block.stop / m)
    return sums / m


def _nearest_in_ties(cross: Matrix, lam: Vector) -> Matrix:
    """Column k is the unit vector in λₖ's eigenspace that lies nearest to sample axis k."""
    nearest = np.where(np.abs(lam[:, None] - lam) <= TIE * lam, cross, 0)
    peak = np.abs(nearest).max(axis=0)
    nearest = np.where(peak > 0, nearest / np.where(peak > 0, peak, 1), np.eye(len(lam)))
    unit: Matrix = nearest / np.linalg.norm(nearest, axis=0)
    return unit


def _gaps(values: Vector, tail: float) -> Vector:
    """Each value's lead over the next, or NaN at a tie. The one after the last is at most the tail."""
    gaps = values - np.nan_to_num(np.append(values[1:], tail))
    return np.where(gaps > TIE * values, gaps, np.nan)


def _angles(
    study: Study, cross: Matrix, own: Matrix, lam: Vector, mu: Vector, quadrature: Vector
) -> pd.DataFrame:
    """Sample axis j is the mean of ψ(x)·score_j(x) over μⱼ, so cross/μ holds the axes' inner products."""
    count, eigenvalue = len(mu), study.spectrum.eigenvalue
    overlaps = cross / mu
    cosine = np.full(count, np.nan)
    for k in range(1, int(np.logical_and.accumulate(np.isfinite(lam + mu)).sum()) + 1):
        cosine[k - 1] = np.linalg.svd(overlaps[:k, :k], compute_uv=False)[-1]

    # The same formula must give the identity for the sample's own axes, which measures its rounding.
    noise = 10 * np.triu(np.abs(own / mu - np.eye(count))).max(axis=0)
    noise += 64 * EPS * (lam[0] / np.sqrt(lam) / np.sqrt(mu)) + eigenvalue.truncation / mu
    slack = np.cumsum(noise)
    angle, widest, narrowest = np.arccos(np.clip([cosine, cosine - slack, cosine + slack], 0, 1))
    error = np.maximum(widest - angle, angle - narrowest)
    error += eigenvalue.rounding / _gaps(mu, study.spectrum.tail.value[-1])
    # Unknown where the solver's error may pass a twentieth of the angle, or the process axes' a quarter.
    angle[~(20 * error + 4 * quadrature <= angle)] = np.nan
    error += quadrature

    full = study.kernel.feature_dimension(study.sample.shape[1])
    if full <= min(count, study.spectrum.rank):  # both are the whole feature space
        angle[int(full) - 1] = error[int(full) - 1] = 0
    error[np.isnan(angle)] = np.nan
    return pd.DataFrame({"angle": angle, "angle_error": error}, index=study.table.index) * (180 / math.pi)


def _beyond(alignment: Alignment, density: Density, sample: Matrix) -> Vector:
    """One less the integral over the sample's range: to 0.005, judged by a rule of twice the step."""
    x = np.linspace(sample.min(), sample.max(), 2001)
    mass = np.square(alignment.process_eigenfunctions(x)) * density.pdf(x)[:, None]
    fine, coarse = (np.trapezoid(mass[::step], x[::step], axis=0) for step in (1, 2))
    return np.where(np.abs(fine - coarse) < 0.005, np.clip(1 - fine, 0, 1), np.nan)
