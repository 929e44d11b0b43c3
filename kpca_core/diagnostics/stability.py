"""Which leading subspaces survive resampling."""

import numpy as np
import pandas as pd

from kpca_core._utils import checks
from kpca_core._utils.arrays import Matrix
from kpca_core._utils.progress import Progress, checked_progress
from kpca_core.solvers.cholesky import factorise
from kpca_core.solvers.problem import sample_problem
from kpca_core.study import Study

STABLE_ANGLE = 20.0  # degrees
QUANTILE = 0.9
_RANK = 300
_GROUPS = 60
_SINGLY_UP_TO = 1500  # rows. Beyond, random groups of rows are resampled, which costs one pass in all


def subspace_stability(
    study: Study, *, n_resamples: int = 40, progress: Progress | None = None
) -> pd.DataFrame:
    """For each k, how far the span of the `study`'s first k axes turns in `n_resamples` bootstrap samples.

    `angle` is the largest principal angle, in degrees, that nine resamples in ten stay within, and `stable`
    says that it is under 20. `near_tie` says that μₖ − μₖ₊₁ is under twice its own bootstrap deviation. The
    work, reported to `progress`, uses 300 features. Where they miss μₖ by over 10%, or it is 0, `angle` is
    NaN.
    """
    n_resamples, progress = (
        checks.whole("n_resamples", n_resamples, least=10, most=10_000),
        checked_progress(progress),
    )
    rng, count = np.random.default_rng(study.seed), len(study.table)
    features = _principal_features(study, rng)
    variances = np.append(np.mean(features**2, axis=0), 0)
    reached = min(count, features.shape[1])
    truth = study.table["gram_eigenvalue"].to_numpy()[:reached]
    known = int(np.sum(np.logical_and.accumulate(np.abs(variances[:reached] - truth) < 0.1 * truth)))

    angles, gaps = np.full((n_resamples, count), np.nan), np.full((n_resamples, count), np.nan)
    resample = _Bootstrap(features, study.centered, rng)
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

    def __init__(self, features: Matrix, centered: bool, rng: np.random.Generator) -> None:
        self.rng, self.centered, self.sums = rng, centered, features
        self.sizes, self.products = np.ones(len(features)), None
        if len(features) > _SINGLY_UP_TO:
            groups = np.array_split(rng.permutation(len(features)), _GROUPS)
            self.sizes = np.array([len(group) for group in groups], dtype=np.float64)
            self.sums = np.array([features[group].sum(axis=0) for group in groups])
            self.products = np.array([features[group].T @ features[group] for group in groups])

    def __call__(self) -> Matrix:
        units = len(self.sizes)
        counts = np.bincount(self.rng.integers(units, size=units), minlength=units)
        weights = counts / (counts @ self.sizes)
        moments: Matrix = (
            (self.sums.T * weights) @ self.sums
            if self.products is None
            else np.tensordot(weights, self.products, 1)
        )
        mean = weights @ self.sums
        return moments - np.outer(mean, mean) if self.centered else moments
