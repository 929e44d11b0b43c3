"""The theorems of Shawe-Taylor and Williams, one function each. Entry k − 1 of a result is for k axes."""

import math
from typing import NamedTuple

import numpy as np

from kpca_core.common import Indices, Vector


class Theorem6Terms(NamedTuple):
    """The three terms of Theorem 6, at the ℓ ≤ k that makes their sum least."""

    best_l: Indices
    train_term: Vector
    complexity_term: Vector
    confidence_term: Vector


def complexity(diagonal: Vector, count: int) -> Vector:
    """Cₗ = (1 + √ℓ)/√m · √((2/m) Σ κ(xⱼ, xⱼ)²), for ℓ = 1 … count."""
    m = len(diagonal)
    roots: Vector = np.sqrt(np.arange(1.0, count + 1))
    return (1 + roots) * (math.sqrt(2 * float(diagonal @ diagonal)) / m)


def theorem6_terms(
    train_residual: Vector, diagonal: Vector, radius_squared: float, delta: float
) -> Theorem6Terms:
    """Theorem 6 taken apart."""
    m, count = len(diagonal), len(train_residual)
    penalty = complexity(diagonal, count)
    total = train_residual + penalty
    best = np.maximum.accumulate(np.where(total == np.minimum.accumulate(total), np.arange(count), 0))
    confidence = radius_squared * math.sqrt(18 / m * (math.log(2 * m) - math.log(delta)))
    return Theorem6Terms(best + 1, train_residual[best], penalty[best], np.full(count, confidence))


def theorem6(train_residual: Vector, diagonal: Vector, radius_squared: float, delta: float) -> Vector:
    """Upper bound on the expected residual, for every k at once, with probability 1 − `delta`.

    `train_residual` holds Σ_{i>k} μᵢ for k = 1, 2, …, uncentred. `diagonal` holds κ(x, x) for each of the m
    training points, and `radius_squared` is R², a bound on κ(x, x) known in advance.

    Examples:
        >>> theorem6(np.array([0.5, 0.2]), np.ones(20_000), 1.0, 0.05).round(3)
        array([0.631, 0.335])
    """
    terms = theorem6_terms(train_residual, diagonal, radius_squared, delta)
    return terms.train_term + terms.complexity_term + terms.confidence_term


def theorem7(eigenvalues: Vector, diagonal: Vector, radius_squared: float, delta: float) -> Vector:
    """Lower bound on the expected captured norm, for every k at once, with probability 1 − `delta`.

    `eigenvalues` holds μ₁, μ₂, …, uncentred. `diagonal` and `radius_squared` are as in `theorem6`.
    """
    m = len(diagonal)
    best_so_far = np.maximum.accumulate(np.cumsum(eigenvalues) - complexity(diagonal, len(eigenvalues)))
    return best_so_far - radius_squared * math.sqrt(19 / m * (math.log(2 * (m + 1)) - math.log(delta)))


def theorem3(epsilon: Vector, m: int, radius_squared: float) -> Vector:
    """Upper bound on the chance that Σ_{i≤k} μᵢ lies `epsilon` or more from its mean, for any one k < m.

    The sample has `m` points, and `radius_squared` is R², a bound on κ(x, x).
    """
    chance: Vector = 2 * np.exp(-2 * m * np.square(epsilon / radius_squared))
    return chance


def theorem4(epsilon: Vector, m: int, radius_squared: float) -> Vector:
    """Upper bound on the chance that a fixed subspace's mean captured norm is `epsilon` or more off.

    The mean is over `m` points, and estimates its expectation. `radius_squared` is R², a bound on κ(x, x).
    """
    return 2 * np.exp(-m / 2 * np.square(epsilon / radius_squared))
