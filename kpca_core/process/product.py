"""A product of kernels under a product of densities: eigenvalues and eigenfunctions are products too."""

import math
from collections.abc import Sequence

import numpy as np

from kpca_core.common import EPS, TINY, Estimate, Indices, Matrix, padded
from kpca_core.process.base import Process, ProcessSpectrum, remembered
from kpca_core.process.line import Line

_FURTHER = 900  # products past those asked for, which centring mixes with them


class Product(Process):
    """Each factor has κ(x, x) = 1."""

    method = "quadrature"
    most_orders = 150  # of one coordinate

    @property
    def suits(self) -> bool:
        return bool(self.density.factors and self.kernel.factors(self.density.dimension))

    @property
    def parts(self) -> Sequence[Line]:
        """The process of each of the `coordinates`."""
        return list(map(Line, self.kernel.factors(self.density.dimension) or (), self.density.factors or ()))

    def coordinates(self, points: Matrix) -> Matrix:
        return points

    @remembered
    def _largest(self, count: int) -> tuple[Indices, Estimate]:
        """The `count` largest products, and for each the order of every factor in it."""
        orders, values, relative, unlisted = np.zeros((1, 0), dtype=np.intp), np.ones(1), np.zeros(1), 0.0
        spectra = {part: part.spectrum(min(count + 1, self.most_orders), False) for part in {*self.parts}}
        for part in self.parts:
            own = spectra[part].eigenvalue
            known = max(1, int(np.logical_and.accumulate(own.shown[:-1] > 0).sum()))
            unlisted = max(unlisted, (own.value + own.error)[known] / own.value[0])
            # The product of an i-th and a j-th has i·j others at least as large.
            i, j = np.nonzero(np.outer(np.arange(len(values)) + 1, np.arange(known) + 1) <= count)
            best = np.argsort(-values[i] * own.value[j], kind="stable")[:count]
            i, j = i[best], j[best]
            orders, values = np.column_stack([orders[i], j]), values[i] * own.value[j]
            relative = relative[i] + own.error[j] / own.value[j]
        # Below the largest product that is not listed, places are uncertain.
        whole, ceiling = padded(values, count, 0), unlisted * values[0]
        error = padded(values * relative, count, 0) + np.maximum(ceiling - whole, 0) + TINY
        return orders, Estimate(whole, error)

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        eigenvalue, total = self._centred(count) if centered else (self._largest(count)[1], 1.0)
        tail = Estimate(total - np.cumsum(eigenvalue.value), np.cumsum(eigenvalue.error) + 64 * EPS)
        return ProcessSpectrum(eigenvalue, tail, self.method)

    @remembered
    def _centred(self, count: int) -> tuple[Estimate, float]:
        """Centring subtracts ψ̄ψ̄′. Also return the sum of the eigenvalues that are left."""
        orders, plain = self._largest(count + _FURTHER)
        width, parts = min(count + _FURTHER + 1, self.most_orders), self.parts
        means = {part: np.nan_to_num(part.mean_scores(width)) for part in {*parts}}
        factors = [means[part][order] for part, order in zip(parts, orders.T, strict=True)]
        values, mean = plain.value, padded(np.prod(factors, axis=0), len(plain.value), 0)
        moved = np.abs(mean) > EPS * values  # By symmetry, a feature of odd order has no mean.
        mixed = np.linalg.eigvalsh(np.diag(values[moved]) - np.outer(mean[moved], mean[moved]))
        eigenvalues = np.sort(np.concatenate([mixed, values[~moved]]))[::-1][:count]
        spreads = {part: part.spectrum(1, True) for part in means}
        squared_norm = math.prod(1 - spreads[p].eigenvalues[0] - spreads[p].tail.value[0] for p in parts)

        # The features left out couple to the rest through their part of ψ̄ alone, and second-order
        # perturbation theory bounds their effect. Centred eigenvalues also interlace with the plain ones.
        last = values[-1] + plain.error[-1]
        unseen = max(1 - float(np.sum(mean[moved] ** 2 / (values[moved] + TINY))), 0) * last
        gap = np.maximum(eigenvalues - last, TINY)
        coupled = [squared_norm * unseen / gap, np.full(count, math.sqrt(squared_norm * unseen) + last)]
        error = np.min([*coupled, -np.diff(values)[:count]], axis=0) + plain.error[:count]
        return Estimate(eigenvalues, error + 64 * EPS * values[0]), 1 - squared_norm

    def scores(self, points: Matrix, count: int) -> Matrix:
        orders, eigenvalue = self._largest(count)
        scores = np.ones((len(points), len(orders)))
        for part, order, x in zip(self.parts, orders.T, self.coordinates(points).T, strict=True):
            scores *= part.scores(x[:, None], int(order.max()) + 1)[:, order]
        return np.where(
            np.isnan(eigenvalue.shown), np.nan, np.pad(scores, ((0, 0), (0, count - len(orders))))
        )
