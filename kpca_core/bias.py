"""Bias and chance in the Gram eigenvalues: Propositions 1 and 2, and Theorems 3 and 4, over many samples."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import bounds
from kpca_core.common import EPS, Matrix, Progress, Vector, checked_progress, checks, in_order
from kpca_core.coverage import clopper_pearson
from kpca_core.densities import Density, draw_sample
from kpca_core.kernels import Kernel
from kpca_core.process import Process, ProcessSpectrum, process_of
from kpca_core.solvers import gram_spectrum
from kpca_core.study.replicates import Replicates, replicate_seeds

_MEASURED = ("gram_eigenvalue", "train_residual", "gram_sum", "fixed_sum", "sum_error")


@dataclass(frozen=True, eq=False)
class Bias:
    """Many samples of `m` points, uncentred. Every `…_se` column is the Monte Carlo standard error of a mean.

    `replicates` holds `gram_eigenvalue`, `train_residual`, `gram_sum` (Σ_{i≤k} μᵢ), `fixed_sum` (the sample's
    mean captured norm on the process's Vₖ) and `sum_error`, the numerical error of those two. They are
    compared with the `process` spectrum. The kernel's `radius_squared` and `feature_dimension` may be
    infinite.
    """

    replicates: Replicates = field(repr=False)
    process: ProcessSpectrum = field(repr=False)
    m: int
    radius_squared: float
    feature_dimension: float

    def proposition1(self) -> pd.DataFrame:
        """λₖ and the mean of μₖ, by k. E μ₁ ≥ λ₁, and E μₖ ≤ λₖ at k = `feature_dimension`."""
        return pd.DataFrame(
            {
                "process_eigenvalue": self.process.eigenvalue.shown,
                **_mean("gram_eigenvalue", self.replicates.values("gram_eigenvalue")),
            }
        )

    def proposition2(self) -> pd.DataFrame:
        """By k: E Σ_{i≤k} μᵢ ≥ Σ_{i≤k} λᵢ, and E Σ_{i>k} μᵢ ≤ Σ_{i>k} λᵢ.

        `bias` is the first sum's mean excess. Where `paired`, each sample's own `fixed_sum` is subtracted
        in place of its expectation Σ_{i≤k} λᵢ, which cancels most of the chance. That is done only where it
        lowers the error: deep in the tail, rare points make `fixed_sum` the wilder of the two. `spread` is
        the standard deviation of one sample's sum.
        """
        sums, fixed = self.replicates.values("gram_sum"), self.replicates.values("fixed_sum")
        target, error = np.cumsum(self.process.eigenvalue.value), self.replicates.mean()["sum_error"]
        plain, pairs = (pd.DataFrame(_mean("bias", sums - other)) for other in (target, fixed))
        paired = (pairs["bias_se"] < plain["bias_se"]) & (pairs["bias"] > 4 * error)
        best = pairs.where(paired, plain, axis=0)
        best.loc[best["bias"].abs() + best["bias_se"] <= 4 * error] = np.nan
        if len(best) == self.feature_dimension:  # the sum is the whole trace, which is a plain mean
            best.iloc[-1] = 0.0
        return pd.DataFrame(
            {
                "process_sum": target,
                "bias": best["bias"],
                "bias_se": best["bias_se"],
                "paired": paired,
                "spread": sums.std().where(sums.std() > 4 * error),
                "process_tail": self.process.tail.shown,
                **_mean("train_residual", self.replicates.values("train_residual")),
            }
        )

    def theorem3(self, k: int, epsilon: ArrayLike) -> pd.DataFrame:
        """How often the sum of the first `k` μᵢ lay `epsilon` or more from its mean over the replicates.

        By ε: `frequency`, its exact 95% interval `low` to `high`, and `bound` if R² is finite and k < m.
        """
        sums = self._at("gram_sum", k)
        table = self._frequencies(k, np.abs(sums - sums.mean()), epsilon)
        if math.isfinite(self.radius_squared) and k < self.m:
            table["bound"] = bounds.theorem3(table.index.to_numpy(), self.m, self.radius_squared)
        return table

    def theorem4(self, k: int, epsilon: ArrayLike) -> pd.DataFrame:
        """How often the mean captured norm on the first `k` process axes lay `epsilon` or more from Σ λᵢ.

        The columns are those of `theorem3`.
        """
        sums = self._at("fixed_sum", k)
        table = self._frequencies(k, np.abs(sums - self.process.eigenvalue.value[: int(k)].sum()), epsilon)
        if math.isfinite(self.radius_squared):
            table["bound"] = bounds.theorem4(table.index.to_numpy(), self.m, self.radius_squared)
        return table

    def _at(self, column: str, k: int) -> Vector:
        values = self.replicates.values(column).to_numpy(dtype=np.float64)
        return values[:, checks.whole("k", k, most=values.shape[1]) - 1]

    def _frequencies(self, k: int, deviations: Vector, epsilon: ArrayLike) -> pd.DataFrame:
        sizes = np.array([checks.positive("epsilon", size) for size in np.ravel(epsilon)])
        n = len(deviations)
        hits = n - np.searchsorted(np.sort(deviations), sizes)
        low, high = clopper_pearson(hits, hits, n)
        table = pd.DataFrame(
            {"frequency": hits / n, "low": low, "high": high}, pd.Index(sizes, name="epsilon")
        )
        table.loc[(sizes < 4 * self._at("sum_error", k).max()) | np.isnan(deviations).any()] = np.nan
        return table


def measure_bias(
    kernel: Kernel,
    density: Density,
    *,
    m: int = 500,
    n_components: int = 20,
    n_replicates: int = 200,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Bias:
    """The `Bias` of the Gram spectra of `kernel`, over `n_replicates` samples of `m` points from `density`.

    They are the samples that `replicate` draws from this `seed`, and `n_jobs` and `progress` are as there. k
    runs to the least of `n_components`, m and the dimension of the feature space.
    """
    process = process_of(kernel, density)
    m, progress = checks.whole("m", m), checked_progress(progress)
    checks.size("m", m, process.density.dimension)
    full = kernel.feature_dimension(process.density.dimension)
    count = int(min(checks.whole("n_components", n_components), m, full))
    truth = process.spectrum(checks.components(count), False)
    seeds = replicate_seeds(seed, checks.whole("n_replicates", n_replicates, least=2))
    rows = []
    for row in in_order(_measure, ((process, m, count, one) for one in seeds), n_jobs):
        rows.append(row)
        progress("Replicates", len(rows) / len(seeds))
    index = pd.MultiIndex.from_product([range(len(seeds)), range(1, count + 1)], names=["replicate", "k"])
    table = pd.DataFrame(np.concatenate(rows), index=index, columns=pd.Index(_MEASURED))
    table["sum_error"] += np.tile(np.cumsum(np.nan_to_num(process.uncaptured(count))), len(seeds))
    return Bias(Replicates(table, seeds), truth, m, process.radius_squared, full)


def _measure(process: Process, m: int, count: int, seed: int) -> Matrix:
    sample = draw_sample(process.density, m, seed)
    spectrum = gram_spectrum(process.kernel, sample, n_components=count, seed=seed)
    fixed = np.cumsum(process.power(sample, np.ones(m), count)) / m
    sums = np.cumsum(spectrum.eigenvalues)
    # The sum is the trace less the tail, so it is as good as the tail where that is the better known.
    error = np.minimum(np.cumsum(spectrum.error), spectrum.tail.error) + 256 * EPS * sums
    return np.column_stack([spectrum.eigenvalue.shown, spectrum.tail.shown, sums, fixed, error])


def _mean(name: str, values: pd.DataFrame) -> "dict[str, pd.Series[float]]":
    """Unknown if any replicate is. Scaled first, because the squares of the deepest values underflow."""
    scale = values.abs().max().replace(0, 1)
    deviation = (values / scale).std(skipna=False) * scale
    return {name: values.mean(skipna=False), f"{name}_se": deviation / math.sqrt(len(values))}
