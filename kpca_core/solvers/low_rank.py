"""The spectrum from a low-rank factor, with a certificate. Any kernel, any dimension, any number of points.

K − FF′ is positive semi-definite, so by Weyl's inequality each true eigenvalue lies between the factor's
and that plus ‖K − FF′‖/m.
"""

import math

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Matrix, one_thread
from kpca_core.solvers.cholesky import PivotedCholesky
from kpca_core.solvers.dense import leading_eigenpairs
from kpca_core.solvers.expansion import Centre, ExpansionAxes, rounding_floor, tail_by_subtraction
from kpca_core.solvers.problem import Problem, UnsuitableError
from kpca_core.solvers.spectrum import Spectrum, assemble

DEFAULT_ACCURACY = 1e-4
_WORST_CERTIFICATE = 0.05
_FIRST_LOOK = (
    600  # The least rank at which ‖K − FF′‖ is estimated. The pivots have then found any lump in it.
)


@one_thread(spare="numpy")
def solve(problem: Problem, *, give_up_at: int | None = None) -> Spectrum:
    """Grow the factor until the wanted eigenvalues are accurate, or the memory is spent.

    With `give_up_at`, raise instead as soon as it looks as if that rank will not be enough.
    """
    cholesky = PivotedCholesky(problem)
    wanted = max(problem.n_axes, 1)
    moments, norm, next_look = np.zeros((0, 0)), None, max(_FIRST_LOOK, 3 * wanted)
    smallest, settled, history = 0.0, False, [(1, cholesky.trace)]
    while cholesky.grow():
        rank, remainder = cholesky.rank, cholesky.remainder
        if not settled and rank > wanted and rank >= 1.4 * len(moments):
            moments = _second_moments(cholesky, moments)
            smallest = max(float(np.linalg.eigvalsh(_about_centre(cholesky, moments))[-wanted]), 0)
            settled = remainder < 3 * smallest
        goal = smallest * _allowance(cholesky)
        if remainder <= goal and rank >= problem.least_rank:
            break
        problem.progress("Factorising the Gram matrix", cholesky.share_done(goal))
        history.append((rank, remainder))
        if problem.settle_for and not (give_up_at or problem.tolerance) and rank >= next_look:
            next_look = int(1.25 * rank)
            if _is_hopeless(history, goal, 2 * rank) and remainder < 200 * smallest:
                if (norm := cholesky.norm_estimate()) <= problem.settle_for * smallest:
                    break
                norm = None
        if (
            give_up_at is not None
            and goal < remainder
            and _is_hopeless(history, goal, min(give_up_at, cholesky.most))
        ):
            raise UnsuitableError("the Gram matrix is not of low rank")
    return _spectrum(problem, cholesky, _second_moments(cholesky, moments), norm)


def _allowance(cholesky: PivotedCholesky) -> float:
    """How large τ may be, as a share of the last wanted eigenvalue.

    A stated tolerance is certified. The default is not: τ is spread over all directions, and the share
    that falls on any one eigenvalue is, empirically, under τ/rank, unless τ sits on fewer points than that.
    """
    if (tolerance := cholesky.problem.tolerance) is not None:
        return tolerance / 2  # the other half is for rounding
    shares = np.maximum(cholesky.left, 0) / (cholesky.remainder + TINY)
    spread = min(cholesky.rank, 1 / (float(shares @ shares) + TINY))
    return min(DEFAULT_ACCURACY * spread / 2, _WORST_CERTIFICATE)


def _is_hopeless(history: list[tuple[int, float]], goal: float, limit: int) -> bool:
    """Extrapolate τ to the rank `limit`, as a power of the rank, with room for the fall to steepen."""
    rank, remainder = history[-1]
    if rank >= limit:
        return True
    if rank < limit / 4 or goal == 0:
        return False
    earlier_rank, earlier = next(entry for entry in reversed(history) if entry[0] <= max(1, rank / 1.5))
    power = math.log(earlier / remainder) / math.log(rank / earlier_rank + EPS)
    return bool(remainder * (rank / limit) ** (2 * power + 1) > goal)


def _second_moments(cholesky: PivotedCholesky, known: Matrix) -> Matrix:
    """factor·factor′, given its leading block."""
    old, new = np.split(cholesky.factor, [len(known)])
    across = new @ old.T
    return np.block([[known, across.T], [across, new @ new.T]])


def _about_centre(cholesky: PivotedCholesky, moments: Matrix) -> Matrix:
    if not cholesky.problem.centered:
        return moments
    mean = cholesky.mean()
    return moments - np.outer(mean, mean)


def _spectrum(problem: Problem, cholesky: PivotedCholesky, moments: Matrix, norm: float | None) -> Spectrum:
    rank, wanted, remainder = cholesky.rank, max(problem.n_axes, 1), cholesky.remainder
    values, vectors = np.zeros(wanted), np.zeros((rank, 0))
    if rank:
        values[: min(wanted, rank)], vectors = leading_eigenpairs(
            _about_centre(cholesky, moments), min(wanted, rank), politely=rank > 800
        )
    mean = cholesky.mean()
    removed = float(mean @ mean) if problem.centered else 0.0
    floor = rounding_floor(values[0] + removed, len(problem.points)) + EPS * math.sqrt(rank) * cholesky.trace

    certificate = remainder
    if norm is not None or (
        problem.tolerance is None
        and remainder > max(floor, _WORST_CERTIFICATE * values[-1])
        and rank >= _FIRST_LOOK
    ):
        certificate = min(remainder, cholesky.norm_estimate() if norm is None else norm)
    elif remainder > max(floor, (problem.tolerance or 20 * DEFAULT_ACCURACY) * values[-1]):
        certificate = min(remainder, cholesky.norm_bound(max(32, rank // 8)))

    count = min(problem.n_axes, int(np.sum(values > 2 * floor + problem.entry_error)))
    features = cholesky.feature_map()
    centre = None
    if problem.centered:
        centre = Centre(features.coefficients(mean), mean @ vectors[:, :count], removed)
    coefficients = features.coefficients(vectors[:, :count])
    axes = ExpansionAxes(
        problem.kernel,
        features.anchors,
        coefficients,
        values[:count],
        floor,
        cholesky.trace,
        centre,
        span=features,
    )
    tail = tail_by_subtraction(values, cholesky.trace - removed, floor, cholesky.trace)
    # The first k eigenvalues together are short by at most τ, as is the mean's squared norm with them.
    shortfall = np.minimum(remainder, certificate * (np.arange(1, wanted + 1) + problem.centered))
    eigenvalue = Estimate(values, floor + 100 * EPS * np.abs(values), certificate)
    return assemble("low_rank", problem, eigenvalue, Estimate(tail.value, tail.rounding, shortfall), axes)
