"""Does the kernel map make data normal? Project a sample and held-out points, and test each projection."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core.common import EPS, TINY, Matrix, Vector, checks, one_thread
from kpca_core.kernels import Kernel, checked_kernel
from kpca_core.kernels.base import in_domain
from kpca_core.kernels.definiteness import require_definite, require_finite
from kpca_core.rkhs.ellipticity import LEAST_POINTS, MARGIN, deviations, elliptical_p_values, standard_scores

LEVEL = 0.05
COMPONENTS = 3
MOST_POINTS = 2000
SETS = ("training", "held_out")


@dataclass(frozen=True, eq=False)
class Projections:
    """Some points' `values` along several directions, one a column, each up to a shift that both sets share.

    `normal` has each column's Shapiro–Wilk p-value. `elliptical` has that of its pair with the next column,
    the last being paired with the first. Whatever is constant, or lost to rounding, is NaN.
    """

    values: Matrix
    normal: Vector
    elliptical: Vector


@dataclass(frozen=True, eq=False)
class NormalityExperiment:
    """`projections` is keyed by "raw", "random", "components" or "normal", and then by one of SETS.

    `weight_correlation` is the mean correlation of the training points' random projections with the normal
    weights that made them. Near 1, the tests see those weights and not the data.
    """

    projections: Mapping[tuple[str, str], Projections] = field(repr=False)
    weight_correlation: float

    @cached_property
    def table(self) -> pd.DataFrame:
        """For each test, how many projections could be tested, and the share of those rejected at 5%."""
        rows = []
        for each in self.projections.values():
            row: dict[str, float] = {"projections": len(each.normal)}
            for test, p_values in (("normal", each.normal), ("elliptical", each.elliptical)):
                known = p_values[~np.isnan(p_values)]
                row[f"{test}_tested"] = len(known)
                row[f"{test}_rejected"] = float(np.mean(known <= LEVEL)) if len(known) else np.nan
            rows.append(row)
        return pd.DataFrame(rows, pd.MultiIndex.from_tuples(list(self.projections), names=["along", "set"]))


def normality_experiment(
    kernel: Kernel, sample: ArrayLike, held_out: ArrayLike, *, n_directions: int = 200, seed: int = 0
) -> NormalityExperiment:
    """Test projections of `sample` and `held_out`, of their images under `kernel`, and of truly normal draws.

    Each of the `n_directions` random directions in feature space is Σ αᵢκ(xᵢ, ·) with α = K^(−1/2)w and w
    standard normal, which favours no direction in the sample's span. The sets must be of one size, because
    the tests' power grows with it. One `seed` gives the same w for every kernel.
    """
    train = in_domain(checked_kernel(kernel), "sample", sample)
    fresh, n = in_domain(kernel, "held_out", held_out, train.shape[1]), len(train)
    if not LEAST_POINTS <= n <= MOST_POINTS:
        raise ValueError(f"sample must have from {LEAST_POINTS} to {MOST_POINTS:,} points, got {n:,}")
    if len(fresh) != n:
        raise ValueError(f"held_out must have as many points as the sample, {n:,}, got {len(fresh):,}")
    count = checks.whole("n_directions", n_directions, least=3, most=2000)
    # The second word keeps these draws apart from those of data that were simulated with the same seed.
    streams = np.random.default_rng([checks.whole("seed", seed, least=0), 1]).spawn(4)
    raw, weights, *normal = (
        stream.normal(size=(size, count))
        for stream, size in zip(streams, (train.shape[1], n, n, n), strict=True)
    )

    with one_thread():
        gram, cross = kernel.matrix(train, train), kernel.matrix(fresh, train)
        require_finite(gram)
        require_finite(cross)
        if not kernel.proven_definite:
            require_definite(kernel, train)
        size = max(float(np.abs(gram).max()), TINY)  # The kernel's scale changes no test.
        gram, cross = gram / size, cross / size
        random, floor = _random_directions(gram, weights)
        axes, drift = _components(gram, floor)
        found = {}
        for name, points, rows, draws in zip(SETS, (train, fresh), (gram, cross), normal, strict=True):
            found["raw", name] = _tested(points - train[0], raw)
            found["random", name] = _tested(rows, random, TINY / size * np.abs(random).sum(axis=0))
            found["components", name] = _tested(rows, axes, drift * _reach(rows) + TINY / size)
            found["normal", name] = _with_p_values(draws, np.zeros(count))

    echoes = np.mean(standard_scores(found["random", "training"].values) * standard_scores(weights), axis=0)
    echoes = echoes[~np.isnan(echoes)]
    return NormalityExperiment(
        {
            (along, name): found[along, name]
            for along in ("raw", "random", "components", "normal")
            for name in SETS
        },
        float(echoes.mean()) if len(echoes) else np.nan,
    )


def _random_directions(gram: Matrix, weights: Matrix) -> tuple[Matrix, float]:
    """The coefficients K^(−1/2)w, and the floor below which K's eigenvalues are rounding, and left out."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    floor = len(gram) * EPS * max(float(eigenvalues[-1]), 1)
    vectors, roots = vectors[:, eigenvalues > floor], np.sqrt(eigenvalues[eigenvalues > floor])
    coefficients = (vectors / roots) @ (vectors.T @ weights)
    # What is left out would add up to √floor to a projection. That must be slight beside what is there.
    coefficients[:, (gram @ coefficients).std(axis=0) <= 100 * np.sqrt(floor)] = np.nan
    return coefficients, floor


def _components(gram: Matrix, floor: float) -> tuple[Matrix, Vector]:
    """The first centred components' coefficients, and how far rounding may have moved each column.

    A component that ties with a neighbour has no direction of its own, and is NaN.
    """
    eigenvalues, vectors = np.linalg.eigh(_centred(gram))
    leading, vectors = eigenvalues[::-1][: COMPONENTS + 1], vectors[:, ::-1][:, :COMPONENTS]
    below = -np.diff(np.maximum(leading, 0))
    gaps = np.minimum(below, np.append(np.inf, below[:-1]))
    gaps = np.where(gaps > MARGIN * floor, gaps, np.nan)
    lengths = np.sqrt(np.where(np.isnan(gaps), np.nan, leading[:-1]))
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(COMPONENTS)])
    return (vectors - vectors.mean(axis=0)) * signs / lengths, floor / gaps / lengths


def _centred(matrix: Matrix) -> Matrix:
    columns = matrix - matrix.mean(axis=0)
    centred: Matrix = columns - columns.mean(axis=1, keepdims=True)
    return centred


def _reach(rows: Matrix) -> float:
    """The most that a unit change in coefficients which sum to 0 can move a point from the others."""
    return float(np.hypot.reduce(_centred(rows), axis=1).max())


def _tested(rows: Matrix, coefficients: Matrix, error: Vector | float = 0.0) -> Projections:
    rounding = np.sqrt(len(coefficients)) * EPS * (np.abs(rows) @ np.abs(coefficients)).max(axis=0)
    return _with_p_values(rows @ coefficients, rounding + error)


def _with_p_values(values: Matrix, error: Vector) -> Projections:
    from scipy.stats import shapiro  # Slow to import.

    scores, spreads = standard_scores(values), deviations(values)
    known = spreads > MARGIN * error
    normal, elliptical = np.full((2, len(known)), np.nan)
    if known.any():
        normal[known] = shapiro(scores[:, known], axis=0).pvalue
    if len(first := np.flatnonzero(known & np.roll(known, -1))):
        pair = np.array([first, (first + 1) % len(known)])
        elliptical[first] = elliptical_p_values(
            scores[:, pair[0]], scores[:, pair[1]], error=(error[pair] / spreads[pair]).sum(axis=0)
        )
    return Projections(np.where(known, values, np.nan), normal, elliptical)
