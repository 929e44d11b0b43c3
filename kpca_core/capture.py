"""What the sample's subspace captures: the paper's chain (10), and Proposition 5."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core.alignment import process_axis_error
from kpca_core.common import EPS, ArgumentError, Estimate, Progress, Vector, checked_progress, checks, padded
from kpca_core.shortfall import checked_study, column_estimate, difference, truth_of
from kpca_core.study import Study


def capture_chain(study: Study, *, progress: Progress | None = None) -> pd.DataFrame:
    """By k: the four mean captured norms of chain (10), the three steps between them, and Theorem 7.

    `train_captured` (the sample, on its own axes) − `overfit` = `train_on_process` (on the process's); −
    `chance` = `process_captured` (the density, on those axes); − `misalignment` = `expected_captured` (on the
    sample's). Only `chance` can be negative. Where λₖ = λₖ₊₁, any choice of process axes serves. The `study`
    must be uncentred and have a density.
    """
    truth = truth_of(checked_study(study))
    if study.centered:
        raise ArgumentError("study", "must have centered=False: the chain is stated for uncentred features")
    process, m, count = study.process, len(study.sample), len(study.table)
    power = process.power(study.sample, np.full(m, 1 / m), count, checked_progress(progress))
    on_process = _running_sum(Estimate(power, 1e-13 * power, 10 * process.uncaptured(count)))
    if process.has_rough_axes:
        # The mean under p hardly notices that axis k is turned towards the next. The sample's moves by twice
        # the angle times its mean product of the two scores, which chance makes about power/√m. Allow double.
        angle = process_axis_error(process, min(count + 1, checks.MAX_COMPONENTS))[:count]
        turning = 4 * np.fmin(angle, 0.5) * np.fmax(power, truth.eigenvalues) / math.sqrt(m)
        on_process = replace(on_process, truncation=on_process.truncation + turning)
    train, best = _running_sum(study.spectrum.eigenvalue), _running_sum(truth.eigenvalue)

    # From the residuals, which keep their digits long after the captured norms agree to the last one.
    expected = column_estimate(study, "expected_residual")
    misalignment = difference(expected, truth.tail)
    ceiling = np.fmin.accumulate(expected.value + expected.error)  # for a residual too small to resolve
    known = ~np.isnan(misalignment.value)
    loss = Estimate(
        np.where(known, misalignment.value, 0),
        np.zeros(count),
        np.where(known, misalignment.error, ceiling),
    )
    columns = {
        "train_captured": train,
        "train_on_process": on_process,
        "process_captured": best,
        "expected_captured": difference(best, loss),
        "overfit": difference(train, on_process),
        "chance": difference(on_process, best),
        "misalignment": misalignment,
    }
    table = pd.DataFrame({name: column.shown for name, column in columns.items()}, index=study.table.index)
    return table.join(study.table.filter(["theorem7"]))


def captured_norm(study: Study, points: ArrayLike, *, k: int) -> Vector:
    """Proposition 5's function: the squared length of ψ(z) on the `study`'s first `k` axes.

    There is a value for each z of the `points`. All are NaN if rounding hides one of those axes.
    """
    spectrum = checked_study(study).spectrum
    k = checks.whole("k", k, most=len(study.table))
    values = np.concatenate([np.square(part[:, :k]).sum(axis=1) for _, part, _ in spectrum.project(points)])
    return values * np.nan if np.isnan(spectrum.eigenvalue.shown[:k]).any() else values


def projection_norm(study: Study, *, progress: Progress | None = None) -> pd.DataFrame:
    """By k, the `norm` of `captured_norm` in the feature space of κ², and its `error`. Proposition 5: √k.

    With A = Σ vᵢvᵢ′/(mμᵢ) and sᵢ the sample's scores, trace(AKAK) = Σᵢⱼ (sᵢ′sⱼ)²/(m²μᵢμⱼ), which needs no m ×
    m matrix. The `study`'s sample is projected afresh. The norm is NaN where the
    error, which is estimated without looking at it, spoils it, and where the sample has under k axes.
    """
    spectrum = checked_study(study).spectrum
    length = len(study.table)
    count = min(spectrum.axes.count, int(np.logical_and.accumulate(spectrum.eigenvalue.shown > 0).sum()))
    roots = np.sqrt(spectrum.eigenvalues[:count])
    overlaps = np.zeros((count, count))
    for _, scores, _ in spectrum.project(study.sample, progress=checked_progress(progress)):
        units = scores[:, :count] / roots
        overlaps += units.T @ units / len(study.sample)
    norm = np.sqrt(np.square(overlaps).cumsum(axis=0).cumsum(axis=1).diagonal())

    # A score carries the rounding of a whole feature vector, however small the axis's eigenvalue is.
    noise = EPS * (16 + spectrum.axes.width / 4) * math.sqrt(study.kernel.diagonal(study.sample).mean())
    relative = spectrum.eigenvalue.rounding[:count] / roots**2 + 2 * noise / roots
    root_k = np.sqrt(np.arange(1.0, count + 1))
    error = np.cumsum(relative) / root_k
    norm = np.where(np.isnan(Estimate(root_k, error).shown), np.nan, norm)
    return pd.DataFrame(
        {"norm": padded(norm, length, np.nan), "error": padded(error, length, np.nan)},
        index=study.table.index,
    )


def _running_sum(terms: Estimate) -> Estimate:
    sums = np.cumsum(terms.value)
    truncation = np.broadcast_to(terms.truncation, len(sums))
    return Estimate(sums, np.cumsum(terms.rounding) + 8 * EPS * sums, np.cumsum(truncation))
