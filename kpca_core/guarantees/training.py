"""The bounds that need only the training sample's spectrum, uncentred."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlog1py, xlogy

from kpca_core.common import Vector, checks
from kpca_core.guarantees.held_out import SLACK, union_log_odds


def refined_bound(train_residual: ArrayLike, m: int, radius_squared: float, delta: float) -> Vector:
    """Upper bound on the expected residual: min over ℓ ≤ k of Tₗ + R²√(ℓ/m), plus R²√(ln(K/δ)/(2m)).

    `train_residual` holds T₁ … T_K, of `m` points. R² is `radius_squared`, and δ is `delta`.
    """
    tail = _shares("train_residual", train_residual, m, radius_squared)
    best_so_far: Vector = np.minimum.accumulate(tail + np.sqrt(np.arange(1, len(tail) + 1) / m))
    confidence = math.sqrt(union_log_odds(len(tail), delta) / (2 * m))
    return radius_squared * (1 + SLACK) * (best_so_far + confidence)


def process_tail_lower(train_residual: ArrayLike, m: int, radius_squared: float, delta: float) -> Vector:
    """Lower bound on the process tail: the least q with m·kl(Tₖ, q) ≤ ln(K/δ), in units of R².

    `train_residual` holds T₁ … T_K, of `m` points. R² is `radius_squared`, and δ is `delta`.
    """
    tail = _shares("train_residual", train_residual, m, radius_squared)
    return radius_squared * (1 - SLACK) * np.exp(_log_root(tail, union_log_odds(len(tail), delta) / m))


def eigenvalue_upper(eigenvalues: ArrayLike, m: int, radius_squared: float, delta: float) -> Vector:
    """Upper end of an interval for λⱼ: the largest q with m·kl(μⱼ, q) ≤ ln(2Kj/δ), in units of R².

    `eigenvalues` holds μ₁ … μ_K, of `m` points, and R² is `radius_squared`. It spends half of `delta`.
    """
    values = _shares("eigenvalues", eigenvalues, m, radius_squared)
    levels = (union_log_odds(2 * len(values), delta) + np.log(np.arange(1, len(values) + 1))) / m
    upper = -np.expm1(_log_root(1 - values, levels))  # kl(p, q) = kl(1 − p, 1 − q)
    return radius_squared * np.minimum(upper + SLACK, 1)


def eigenvalue_lower(eigenvalues: ArrayLike, m: int, radius_squared: float, delta: float) -> Vector:
    """Lower end of an interval for λⱼ: the q < μⱼ with m·kl(μⱼ, q) = ln(2K/(qδ)), or 0 if mμⱼ ≤ 1.

    `eigenvalues`, `m` and `radius_squared` are as in `eigenvalue_upper`. It spends the other half of `delta`.
    """
    values = _shares("eigenvalues", eigenvalues, m, radius_squared)
    level = union_log_odds(2 * len(values), delta) / m
    return radius_squared * (1 - SLACK) * np.exp(_log_root(values, level, tilt=1 / m))


def _shares(name: str, values: ArrayLike, m: int, radius_squared: float) -> Vector:
    """The values over R². A margin for error may have taken one outside [0, 1], where none can lie."""
    checks.whole("m", m)
    array = np.asarray(values, dtype=np.float64)
    if array.ndim != 1 or not array.size or np.isnan(array).any():
        raise ValueError(f"{name} must hold one number for each k, and no NaN")
    return np.clip(array / checks.positive("radius_squared", radius_squared), 0, 1)


def _log_root(p: Vector, level: Vector | float, tilt: float = 0.0) -> Vector:
    """The s < ln p at which kl(p, eˢ) + tilt·s = level, or −∞ if there is none.

    The left side is convex in s, so Newton's method, started on its asymptote, stays below the root.
    """
    result = np.full(len(p), -np.inf)
    exists = p > tilt + 1e-100
    offset = (xlogy(p, p) + xlog1py(1 - p, -p) - level)[exists]
    p = p[exists]
    s = offset / (p - tilt)
    for _ in range(100):
        q, rest = np.exp(s), -np.expm1(s)
        log_rest = np.where(q < 0.5, np.log1p(-np.minimum(q, 0.5)), np.log(rest))
        excess = offset - (p - tilt) * s - (1 - p) * log_rest
        step = np.maximum(excess, 0) / (p - tilt - (1 - p) * q / rest)
        s += step
        if np.all(step <= -1e-10 * s):
            break
    result[exists] = s * (1 + SLACK)
    return result
