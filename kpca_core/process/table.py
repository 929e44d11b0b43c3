"""Processes that are the Gram spectrum of some rows: a table's, a few that stand for p, or a large sample."""

from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
import scipy

from kpca_core.common import TINY, Estimate, Matrix, Progress, Vector, padded
from kpca_core.densities import EmpiricalDensity, drawn
from kpca_core.kernels import LinearKernel
from kpca_core.process.base import Process, ProcessSpectrum
from kpca_core.process.expected import standard_errors
from kpca_core.solvers import Spectrum, gram_spectrum
from kpca_core.solvers.spectrum import scores_and_residuals

REFERENCE_ROWS = 4000
_AT_ONCE = 140  # eigenvalues: enough for a page and its prediction, so that a kernel needs one fit
_EXACT_ROWS = 5000  # Past this many, the solver may stop at an error that it states.


class Table(Process):
    """The rows are the population, so nothing is approximate."""

    is_quick = False
    method = "the whole table"

    @property
    def suits(self) -> bool:
        return isinstance(self.density, EmpiricalDensity)

    @property
    def population(self) -> EmpiricalDensity:
        assert isinstance(self.density, EmpiricalDensity)
        return self.density

    def fit(self, count: int, centered: bool) -> Spectrum:
        """That of all the rows, as far as `count`."""
        rows, fits, key = self.population.rows, self.population.fits, (self.kernel, centered)
        fit: Spectrum | None = fits.get(key) if self._is_frozen else None
        if fit is None or len(fit.eigenvalues) < min(count, len(rows)):
            solver = "iterative" if rows.shape[1] > 2 and len(rows) <= _EXACT_ROWS else "auto"
            fit = gram_spectrum(
                self.kernel,
                rows,
                n_components=max(count, _AT_ONCE),
                centered=centered,
                solver=solver,
                tolerance=1e-9 if len(rows) <= _EXACT_ROWS else None,
            )
            if self._is_frozen:
                self.population.fits = dict(list(fits.items())[-3:]) | {key: fit}
        return fit.first(min(count, len(rows)))

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        fit = self.fit(count, centered)
        eigenvalue, tail = (
            Estimate(*(padded(np.asarray(each), count, 0) for each in vars(part).values()))
            for part in (fit.eigenvalue, fit.tail)
        )
        return ProcessSpectrum(eigenvalue, tail, self.method)

    def scores(self, points: Matrix, count: int) -> Matrix:
        return scores_on(self.fit(count, False), points, count, 0)

    def expected_residual(self, sample: Matrix, fit: Spectrum, least: float, progress: Progress) -> Estimate:
        return fit.mean_residual(self.population.rows, recheck=True, progress=progress)

    @property
    def radius_squared(self) -> float:
        return float(self.kernel.diagonal(self.population.rows).max())


class Linear(Table):
    """The linear kernel sees only the mean and the covariance, so any rows that have those will do."""

    is_quick = True
    method = "closed form"

    @property
    def suits(self) -> bool:
        return isinstance(self.kernel, LinearKernel) and self.density.arms is not None

    @cached_property
    def population(self) -> EmpiricalDensity:
        return EmpiricalDensity(np.asarray(self.density.arms))

    @property
    def has_short_series(self) -> bool:
        return True

    radius_squared = Process.radius_squared


class Reference(Process):
    """A large sample, taken as a table. It has the very bias that we teach, which its two halves measure."""

    is_estimate, is_quick = True, False

    @property
    def suits(self) -> bool:
        return True

    @property
    def _tables(self) -> list[Table]:
        rows = drawn(self.density, REFERENCE_ROWS, np.random.default_rng([1, 2, 3]))
        return [Table(self.kernel, each) for each in _with_halves(rows.tobytes(), rows.shape[1])]

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        tables = self._tables
        whole, one, other = (table.spectrum(count, centered) for table in tables)
        chance = standard_errors(tables[0].fit(count, centered), tables[0].population.rows)
        if 2 * self.kernel.growth >= self.density.moments:
            chance = whole.eigenvalues, whole.tail.value

        def with_error(name: str, chance: Vector) -> Estimate:
            own, *halves = (getattr(each, name) for each in (whole, one, other))
            # A bias that falls as 1/√N is 2.4 times this drift. Neighbours answer for a lucky agreement.
            drift = np.abs((halves[0].value + halves[1].value) / 2 - own.value) / (own.value + TINY)
            error = 3.5 * scipy.ndimage.maximum_filter1d(np.minimum(drift, 1), 3) * own.value + 3.5 * chance
            is_lost = np.logical_or.accumulate(np.isnan(replace(own, truncation=error).shown))
            return Estimate(own.value, own.rounding, np.maximum(own.truncation + error, is_lost * own.value))

        eigenvalue, tail = map(with_error, ("eigenvalue", "tail"), chance)
        return ProcessSpectrum(eigenvalue, tail, "a reference sample")

    def scores(self, points: Matrix, count: int) -> Matrix:
        return self._tables[0].scores(points, count)


@lru_cache(maxsize=2)
def _with_halves(rows: bytes, dimension: int) -> list[EmpiricalDensity]:
    """Known by its rows, since a user's density may change."""
    whole = np.frombuffer(rows).reshape(-1, dimension)
    return [EmpiricalDensity(each) for each in (whole, *np.split(whole, 2))]


def scores_on(fit: Spectrum, points: Matrix, count: int, later: float) -> Matrix:
    """`count` columns: NaN for an axis that rounding hides, and `later` past the fit's own."""
    scores = np.where(np.isnan(fit.eigenvalue.shown), np.nan, scores_and_residuals(fit, points)[0])
    return np.pad(scores, ((0, 0), (0, count - scores.shape[1])), constant_values=later)
