"""A bound on the axes of the whole sample from that sample alone: one half designs a test for the other."""

import math

import numpy as np
from numpy.typing import ArrayLike

from kpca_core.common import EPS, Matrix, Progress, Vector, blocks, checked_progress, checks
from kpca_core.guarantees.held_out import Bets, union_log_odds
from kpca_core.solvers import Spectrum, gram_spectrum
from kpca_core.solvers.expansion import ExpansionAxes

_SHUFFLE_STREAM = 0x5B117B0D  # keeps the shuffle apart from every other use of the seed
_PILOT_RANK = 500  # a rougher pilot can loosen the bound, but never break it


def split_bound(
    spectrum: Spectrum,
    sample: ArrayLike,
    radius_squared: float,
    delta: float,
    *,
    n_components: int = 10,
    seed: int = 0,
    progress: Progress | None = None,
) -> Vector:
    """Upper bound on the expected residual of the `spectrum`'s own axes, fitted uncentred on all of `sample`.

    It holds for all k up to K = `n_components` with probability 1 − `delta`. A pilot fit on half the rows
    gives an operator Mₗ for each ℓ ≤ K. The other half bounds E⟨ψ, Mₗψ⟩ by Uₗ, and every residual at k is at
    most aₗₖ⟨ψ, Mₗψ⟩. The bound is the least aₗₖUₗ, or R² = `radius_squared` if that is less. `seed` picks the
    halves.
    """
    if spectrum.centered:
        raise ValueError("spectrum must be uncentred: the split bound is not stated for centered=True")
    count = checks.whole("n_components", n_components, most=len(spectrum.eigenvalues))
    scale, log_odds = checks.positive("radius_squared", radius_squared), union_log_odds(count, delta)
    points, progress = checks.points("sample", sample, spectrum.dimension), checked_progress(progress)
    order = np.random.default_rng([_SHUFFLE_STREAM, checks.whole("seed", seed, least=0)]).permutation(
        len(points)
    )
    first, second = np.split(points[order], [len(points) // 2])
    if not len(first):
        return np.full(count, scale)
    pilot = _fit_pilot(spectrum, first, count, seed, progress)
    if not (kept := min(pilot.axes.count, count)):
        return np.full(count, scale)

    # Row ℓ − 1 of `weights` is the diagonal of D. The pilot alone may choose τ, so it also keeps τ clear of
    # its own rounding, which D magnifies by 1/τ.
    values, tails = pilot.eigenvalues[:kept] / scale, pilot.tail.value[:kept] / scale
    least = max(1e-12, 1000 * float(pilot.eigenvalue.rounding[0]) / scale)
    ridge = np.maximum(least, np.sqrt(tails * (tails + log_odds / len(second)) / len(first)))
    weights = np.tril(np.maximum(values / ridge[:, None] - 1, 0))
    rounding = (pilot.eigenvalue.rounding[:kept] + spectrum.eigenvalue.rounding[:kept]) / scale + 16 * EPS

    bets = Bets(kept)
    for _, scores, remainder in pilot.project(second, progress=progress):
        squares = np.square(scores)
        # A sum of positive terms: κ(x, x) less a nearly equal number would lose a small z.
        z = remainder[:, None] + squares[:, kept:].sum(axis=1, keepdims=True)
        z = z + squares[:, :kept] @ (1 / (1 + weights)).T
        power = squares[:, : pilot.axes.count].mean(axis=0)
        z += pilot.residual_from_power(power, float(remainder.mean())).rounding[:kept]
        bets.add(z / scale)

    overlap = _overlap(pilot, first, spectrum, progress)[:kept, :count]
    bound = np.ones(count)
    for row, upper in zip(weights, bets.upper(log_odds), strict=True):
        bound = np.minimum(bound, upper * _stretch(row, overlap, rounding / values))
    return scale * np.minimum.accumulate(bound)


def _fit_pilot(whole: Spectrum, points: Matrix, count: int, seed: int, progress: Progress) -> Spectrum:
    """Any orthonormal axes would be valid. Where the whole fit had to be of low rank, so is the pilot."""
    if whole.solver != "low_rank":
        return gram_spectrum(whole.kernel, points, n_components=count, seed=seed, progress=progress)
    memory = 8 * len(points) * max(_PILOT_RANK, 4 * count)
    return gram_spectrum(
        whole.kernel,
        points,
        n_components=count,
        seed=seed,
        solver="low_rank",
        memory=memory,
        progress=progress,
    )


def _overlap(pilot: Spectrum, points: Matrix, whole: Spectrum, progress: Progress) -> Matrix:
    """The inner products ⟨qᵢ, uⱼ⟩, from writing each pilot axis qᵢ as a combination of points."""
    axes = pilot.axes
    if isinstance(axes, ExpansionAxes):  # exact even where the axes are only nearly eigenvectors
        points, coefficients = axes.anchors + axes.offset, axes.coefficients
    else:
        scores = np.concatenate([block[:, : axes.count] for _, block, _ in pilot.project(points)])
        coefficients = scores / (len(points) * pilot.eigenvalues[: axes.count])
    overlap = np.zeros((axes.count, len(whole.eigenvalues)))
    for rows, scores, _ in whole.project(points, progress=progress):
        overlap += coefficients[rows].T @ scores
    return overlap


def _stretch(weights: Vector, overlap: Matrix, row_error: Vector) -> Vector:
    """a = 1 + the largest eigenvalue of D^½(I − OO′)D^½, for each k, with room for errors in O's rows."""
    used = weights > 0
    if not used.any():
        return np.ones(overlap.shape[1])
    weights = weights[used]
    scaled = overlap[used].T * np.sqrt(weights)
    left = np.diag(weights)
    largest = np.empty(len(scaled))
    for block in blocks(len(scaled), left.size):
        matrices = left - np.cumsum(scaled[block, :, None] * scaled[block, None, :], axis=0)
        largest[block], left = np.linalg.eigvalsh(matrices)[:, -1], matrices[-1]
    margin = 2 * math.sqrt(weights.max() * float(weights @ np.square(row_error[used])))
    stretch: Vector = 1 + np.maximum(largest, 0) + margin
    return stretch
