"""Many points on a line, replaced by a few weighted ones with the same spectrum.

The sorted points are cut into bins. A crowded bin gives way to its own Gauss rule, which has the same
sums for every polynomial up to degree 31. Across a narrow bin the features are such polynomials, to rounding.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg.blas import daxpy

from kpca_core.common import Indices, Vector
from kpca_core.solvers.problem import Problem

NODES = 16
WIDEST = 2.0  # times 1/√b. At 2.5, eigenvalues already move by 1e-13


def kernel_bins(x: Vector, b: float) -> Indices:
    """Where each occupied bin starts, for bins as wide as the kernel allows."""
    cell = np.floor((x - x[0]) * (math.sqrt(b) / WIDEST))
    # Far out, the subtraction above is too coarse to tell cells apart. A wide gap is always a cut.
    cuts = (cell[1:] != cell[:-1]) | (np.diff(x) > WIDEST / math.sqrt(b))
    return np.flatnonzero(np.concatenate([[True], cuts]))


def polynomial_bins(x: Vector, b: float, count: int) -> Indices:
    """Where each of at least `count` bins starts. They narrow towards the ends, as polynomials' zeros do."""
    span = float(x[-1] - x[0])
    count = max(count, math.ceil(span * math.sqrt(b) * math.pi / 2 / WIDEST))
    edges = x[0] + span * np.sin(np.linspace(0, math.pi / 2, count, endpoint=False)) ** 2
    return np.unique(np.searchsorted(x, edges))


def compress(problem: Problem, starts: Indices) -> tuple[Problem, Indices]:
    """The problem on fewer points, and the positions of its Gauss nodes, one row a compressed bin."""
    x, weights = problem.points[:, 0], problem.weights
    stops = np.append(starts[1:], len(x))
    crowded = stops - starts > 2 * NODES
    xs, ws, rules = [], [], []
    done = length = 0
    for start, stop in zip(starts[crowded], stops[crowded], strict=True):
        problem.progress("Compressing the sample", start / len(x))
        nodes, masses = _gauss_rule(x[start:stop], weights[start:stop])
        xs += [x[done:start], nodes]
        ws += [weights[done:start], masses]
        length += start - done + NODES
        rules.append(np.arange(length - NODES, length))
        done = stop
    points, masses = np.concatenate([*xs, x[done:]]), np.concatenate([*ws, weights[done:]])
    smaller = replace(problem, points=points[:, None], weights=masses)
    return smaller, np.array(rules, dtype=np.intp).reshape(-1, NODES)


def _gauss_rule(x: Vector, weights: Vector) -> tuple[Vector, Vector]:
    """Golub and Welsch's rule. Lanczos may lose orthogonality here, but the rule stays accurate."""
    middle, half = (x[0] + x[-1]) / 2, (x[-1] - x[0]) / 2
    t = (x - middle) / half
    total = weights.sum()
    previous, vector, product = np.zeros(len(x)), np.sqrt(weights / total), np.empty(len(x))
    jacobi = np.zeros((NODES, NODES))
    beta = 0.0
    for i in range(NODES):
        np.multiply(t, vector, out=product)
        daxpy(previous, product, a=-beta)
        jacobi[i, i] = alpha = product @ vector
        if i + 1 < NODES:
            daxpy(vector, product, a=-alpha)
            jacobi[i + 1, i] = beta = math.sqrt(product @ product)
            product *= 1 / max(beta, 1e-300)
            previous, vector, product = vector, product, previous
    nodes, vectors = np.linalg.eigh(jacobi)
    return middle + half * nodes, np.maximum(total * vectors[0] ** 2, 1e-40 * total)
