"""Any process on a line. A quadrature rule is a weighted sample, so the Gram solvers find its spectrum."""

import math

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Matrix, Progress, Vector, padded
from kpca_core.densities.base import gauss_legendre
from kpca_core.kernels import GaussianKernel
from kpca_core.process.base import Process, ProcessSpectrum, remembered
from kpca_core.process.closed_forms import closed_form
from kpca_core.process.table import scores_on
from kpca_core.solvers import Spectrum, solve
from kpca_core.solvers.expansion import ExpansionAxes
from kpca_core.solvers.problem import Problem, rank_limit

MAX_COUNT = 300  # eigenvalues. Later ones are reported as unknown
_MAX_NODES = 2000
_CHECK_NODES = 3001  # a rule that shares no node with those that found the axes
_MAX_WORK = 6e7  # kernel values in one rule for a residual, past which it is not refined again
_GOAL = 1e-9


class Line(Process):
    @property
    def suits(self) -> bool:
        return self.density.dimension == 1 and self.density.has_formula

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        exact = closed_form(self.kernel, self.density, count, centered)
        return exact or self.by_quadrature(count, centered)[0]

    def scores(self, points: Matrix, count: int) -> Matrix:
        return scores_on(self.by_quadrature(count, False)[1], points, count, np.nan)

    def mean_scores(self, count: int) -> Vector:
        """The mean under p of each score."""
        x, masses = self.density.rule(_CHECK_NODES, 60)
        return masses @ self.scores(x[:, None], count)

    @property
    def has_rough_axes(self) -> bool:
        return bool(self.kernel.kink_order)

    def uncaptured(self, count: int) -> Vector:
        """At a kink the eigenvalues are far better known than the axes, so a rule of its own measures it."""
        known = self.spectrum(count, False)
        if not self.has_rough_axes:
            return known.error
        x, masses = self.density.rule(_CHECK_NODES, self._deepened(32))
        return known.error + np.abs(known.eigenvalues - self.power(x[:, None], masses, count))

    @property
    def _goes_deep(self) -> bool:
        """Whether the deep solver sees eigenvalues that live very far out."""
        return isinstance(self.kernel, GaussianKernel) and math.isinf(self.density.moments)

    @property
    def effort(self) -> int:
        return 0 if self._goes_deep else super().effort

    def _of_rule(self, count: int, centered: bool, nodes: int, depth: float) -> Spectrum:
        x, masses = self.density.rule(nodes, depth)
        kept = masses > 1e-290
        points, weights = x[kept, None], masses[kept] / masses.sum()
        rank = rank_limit(self.kernel, points, centered)
        return solve(Problem(self.kernel, points, weights, count, rank, centered))

    def _depth(self, count: int, centered: bool, nodes: int) -> float:
        """How far into the tails to go. The mass left out moves no eigenvalue by over R² times itself."""
        depth = self._deepened(40.0 if self._goes_deep or self.kernel.growth else 32.0)
        while self._goes_deep and depth < min(600, self.density.deepest):
            smallest = self._of_rule(count, centered, nodes, depth).tail.value[-1]
            if (needed := 25 - math.log(smallest + TINY)) <= depth:
                break
            depth = min(600, 1.1 * needed)
        return depth

    def _left_out(self, depth: float) -> float:
        """The share of E κ(x, x) that lies beyond a rule of this depth."""
        share = math.exp(-min(depth, self.density.deepest))
        if math.isfinite(self.radius_squared) or math.isfinite(self.density.reach):
            return share
        x, masses = self.density.rule(96, depth)
        terms = masses * self.kernel.diagonal(x[:, None])
        last, before = terms[[0, -1]], terms[[1, -2]]
        beyond = last / np.maximum(1 - last / (before + TINY), 1e-6)  # as if the terms fell geometrically
        return share + float(beyond @ np.isinf(self.density.support) / (terms.sum() + TINY))

    @remembered
    def by_quadrature(self, count: int, centered: bool) -> tuple[ProcessSpectrum, Spectrum]:
        """Double the rule until the spectrum stops changing. Also return the last rule's, for its axes."""
        wanted, kink = min(count, MAX_COUNT), self.kernel.kink_order or 0
        nodes = 125 if wanted <= 30 else 250 if wanted <= 150 else 500
        depth = self._depth(wanted, centered, nodes)
        table: list[Matrix] = []
        while True:
            spectrum = self._of_rule(wanted, centered, nodes, depth)
            # A kink makes the error a series in even powers of the step, which Romberg's scheme cancels.
            row = [np.array([spectrum.eigenvalues, spectrum.tail.value])]
            for j, earlier in enumerate(table if kink else []):
                row.append(row[j] + (row[j] - earlier) / (2.0 ** (kink + 2 * j) - 1))
            if table:
                values, change = row[-1], pooled(np.abs(row[-1] - table[-1]), row[-1])
                rounding = 3 * np.array([spectrum.error, spectrum.tail.error])
                if np.all(change <= _GOAL * values + rounding) or 2 * nodes > _MAX_NODES:
                    break
            table, nodes = row, 2 * nodes

        # A rule has no more eigenvalues than nodes, but only the kernel's own limit makes a zero exact.
        rounding += self._left_out(depth) * (values[0, 0] + values[1, 0]) + TINY
        if not kink:  # only after extrapolation is the change far above the real error
            rounding, change = rounding + change, np.zeros_like(change)
        exact_from = self.kernel.feature_dimension(1, centered)
        parts = []
        for i, first_zero in enumerate((exact_from + 1, exact_from)):
            ceiling = abs(values[i, -1]) + rounding[i, -1] + change[i, -1]
            whole = (
                padded(values[i], count, 0),
                padded(rounding[i], count, ceiling),
                padded(change[i], count, 0),
            )
            parts.append(Estimate(*whole).zero_where(np.arange(1, count + 1) >= first_zero))
        return ProcessSpectrum(parts[0], parts[1], "quadrature"), spectrum

    def expected_residual(self, sample: Matrix, fit: Spectrum, least: float, progress: Progress) -> Estimate:
        """Gauss–Legendre panels follow the density, the kernel's width near the sample, and its kinks."""
        kernel, density = self.kernel, self.density
        depth = self._deepened(depth_for(fit, least))
        coarse = density.rule(96, depth)[0]
        low, high = np.where(np.isfinite(density.support), density.support, coarse[[0, -1]])
        parts = [coarse, np.array([low, 0, high])]  # A kernel of the angle has its kink at 0.
        if math.isfinite(kernel.bandwidth):
            cells = np.unique(np.floor(sample[:, 0] / (2 * kernel.bandwidth)))
            around = [-15, -8, -5, *range(-3, 5), 6, 9, 16]
            parts.append(2 * kernel.bandwidth * np.unique(cells[:, None] + around))
        orders = (8, 12)
        if isinstance(fit.axes, ExpansionAxes) and (kernel.kink_order or not kernel.proven_definite):
            parts.append(fit.axes.anchors[:, 0])
            orders = (3, 5) if len(parts[-1]) > 1000 else (6, 9)
        edges = np.unique(np.clip(np.concatenate(parts), low, high))

        def mean(order: int) -> tuple[Estimate, float]:
            nodes, weights = gauss_legendre(order)
            half = np.diff(edges)[:, None] / 2
            points = (edges[:-1, None] + half * (1 + nodes)).ravel()
            masses = (half * weights).ravel() * density.pdf(points)
            points, masses = points[masses > 0], masses[masses > 0]
            return fit.mean_residual(points[:, None], masses, recheck=True, progress=progress), masses.sum()

        for _ in range(3):
            (rough, _), (fine, mass) = map(mean, orders)
            change = np.abs(rough.value - fine.value) + abs(1 - mass) * fine.value
            is_costly = 2 * len(edges) * orders[1] * fit.axes.width > _MAX_WORK
            if is_costly or np.all(change <= 1e-7 * fine.value + fine.error):
                break
            edges = np.union1d(edges, (edges[1:] + edges[:-1]) / 2)
        left_out = 4 * self._left_out(depth) * max(1, fine.value[0]) * (fine.value != 0)
        return Estimate(fine.value, fine.rounding + 3 * change + left_out, fine.truncation)


def depth_for(fit: Spectrum, least: float) -> float:
    """How far into the tails a rule must go, to resolve residuals as small as `least`."""
    return max(36, min(705.0, 36 - math.log(max(least, TINY if fit.solver == "deep" else EPS))))


def pooled(change: Matrix, values: Matrix) -> Matrix:
    """Each change, or its neighbours' relative change if larger: two rules can agree on one value by luck."""
    relative = np.pad(np.minimum(change / (np.abs(values) + TINY), 1e-4), ((0, 0), (1, 1)))
    neighbours: Matrix = np.maximum(relative[:, :-2], relative[:, 2:]) * np.abs(values)
    return np.maximum(change, neighbours)
