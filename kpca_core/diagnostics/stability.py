"""Which leading subspaces survive resampling."""

import numpy as np
import pandas as pd

from kpca_core.common import Indices, Matrix, Progress, checked_progress, checks
from kpca_core.solvers.cholesky import factorise
from kpca_core.solvers.problem import sample_problem
from kpca_core.study import Study

STABLE_ANGLE = 20.0  # degrees
QUANTILE = 0.9
_RANK = 300
_LOTS = 60
_SINGLY_UP_TO = 1500  # rows. Beyond, random lots of rows are resampled, which costs one pass in all


def subspace_stability(
    study: Study, *, n_resamples: int = 40, progress: Progress | None = None
) -> pd.DataFrame:
    """For each k, how far the span of the `study`'s first k axes turns in `n_resamples` bootstrap samples.

    `angle` is the largest principal angle, in degrees, that nine resamples in ten stay within, and `stable`
    says that it is under 20. `near_tie` says that μₖ − μₖ₊₁ is under twice its own bootstrap deviation.
    Resamples take the study's groups whole. The work uses 300 features. `angle` is
    NaN where they miss μₖ by over 10%, and where k axes span the whole sample, so that nothing could turn.
    """
    n_resamples, progress = (
        checks.whole("n_resamples", n_resamples, least=10, most=10_000),
        checked_progress(progress),
    )
    rng, count = np.random.default_rng(study.seed), len(study.table)
    features = _principal_features(study, rng)
    variances = np.append(np.mean(features**2, axis=0), 0)
    reached = min(count, max(int(np.sum(variances > 1e-20 * variances[0])) - 1, 0))
    truth = study.table["gram_eigenvalue"].to_numpy()[:reached]
    known = int(np.sum(np.logical_and.accumulate(np.abs(variances[:reached] - truth) < 0.1 * truth)))

    if study.groups is not None and not study.groups.any():  # A single group has no other resample.
        known = 0
    angles, gaps = np.full((n_resamples, count), np.nan), np.full((n_resamples, count), np.nan)
    resample = _Bootstrap(features, study.centered, study.groups, rng)
    for done in range(n_resamples if known else 0):
        moments = resample()
        axes = np.linalg.eigh(moments)[1][:, ::-1]
        cosines = [np.linalg.svd(axes[:k, :k], compute_uv=False)[-1] for k in range(1, known + 1)]
        angles[done, :known] = np.degrees(np.arccos(np.minimum(cosines, 1)))
        gaps[done, :known] = -np.diff(np.append(np.diagonal(moments), 0))[:known]
        progress("Resampling", (done + 1) / n_resamples)
    angle = np.quantile(angles, QUANTILE, axis=0)
    near_tie = np.zeros(count, dtype=bool)
    near_tie[:known] = -np.diff(variances)[:known] < 2 * gaps[:, :known].std(axis=0, ddof=1)
    return pd.DataFrame(
        {"angle": angle, "stable": angle < STABLE_ANGLE, "near_tie": near_tie}, index=study.table.index
    )


def _principal_features(study: Study, rng: np.random.Generator) -> Matrix:
    """The sample's features, turned so that their principal axes are the coordinate axes, largest first."""
    kernel = study.kernel.for_centring(study.sample) if study.centered else study.kernel
    some = study.sample[rng.permutation(len(study.sample))[:5000]]
    problem = sample_problem(kernel, some, n_components=1, seed=study.seed)
    features = factorise(problem, 1e-12, _RANK).feature_map()(study.sample)
    if study.centered:
        features -= features.mean(axis=0)
    turned: Matrix = features @ np.linalg.eigh(features.T @ features)[1][:, ::-1]
    return turned


class _Bootstrap:
    """Each call gives the second moments of one resample."""

    def __init__(
        self, features: Matrix, centered: bool, groups: Indices | None, rng: np.random.Generator
    ) -> None:
        self.rng, self.centered, self.sums, self.products = rng, centered, features, None
        self.unit_of = np.arange(len(features)) if groups is None else groups
        self.sizes = np.ones(len(features))
        if len(features) > _SINGLY_UP_TO:
            units = int(self.unit_of.max()) + 1
            lots = np.array_split(rng.permutation(units), min(_LOTS, units))
            rows = lots if groups is None else [np.flatnonzero(np.isin(groups, lot)) for lot in lots]
            self.unit_of, self.sizes = np.arange(len(rows)), np.array([len(lot) for lot in rows], dtype=float)
            self.sums = np.array([features[lot].sum(axis=0) for lot in rows])
            self.products = np.array([features[lot].T @ features[lot] for lot in rows])

    def __call__(self) -> Matrix:
        units = int(self.unit_of.max()) + 1
        counts = np.bincount(self.rng.integers(units, size=units), minlength=units)[self.unit_of]
        weights = counts / (counts @ self.sizes)
        moments: Matrix = (
            (self.sums.T * weights) @ self.sums
            if self.products is None
            else np.tensordot(weights, self.products, 1)
        )
        mean = weights @ self.sums
        return moments - np.outer(mean, mean) if self.centered else moments
