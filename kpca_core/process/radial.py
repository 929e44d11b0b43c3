"""A kernel that rotations leave alone, under a round density.

The eigenfunctions are a function of the radius times a spherical harmonic. Integrating out the angle (Funk
and Hecke) leaves a problem on a line for each degree of harmonic. On a sphere, that line is a single point.
"""

import math
from collections.abc import Callable, Iterator
from itertools import count as onwards
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy

from kpca_core.common import EPS, Estimate, Indices, Matrix, Progress, Vector, blocks, one_thread, sums_after
from kpca_core.densities import SphereDensity, drawn
from kpca_core.densities.base import gauss_legendre
from kpca_core.kernels.definiteness import require_definite
from kpca_core.process.base import Process, ProcessSpectrum, remembered
from kpca_core.process.expected import Moments, by_integrals
from kpca_core.process.line import pooled
from kpca_core.solvers import Spectrum

_FINER = 1.5  # Each rule is this much finer than the last.
_MAX_WORK = 6e6  # kernel values in a rule, past which it is not refined again
_SERIES = 400  # degrees, in the series of E κ(x, z)κ(z, y)


def multiplicity(degree: int, dimension: int) -> int:
    """How many independent harmonics have this degree."""
    return math.comb(degree + dimension - 1, dimension - 1) - math.comb(
        max(degree + dimension - 3, 0), dimension - 1
    )


def gegenbauer(cosines: Matrix, dimension: int) -> Iterator[Matrix]:
    """P₀, P₁, … of index (d − 2)/2, scaled to be 1 at 1, by their recurrence."""
    before, now = np.ones_like(cosines), cosines
    yield before
    for n in onwards(1):
        yield now
        before, now = now, ((2 * n + dimension - 2) * cosines * now - n * before) / (n + dimension - 2)


class _Rule(NamedTuple):
    """A row of `matrices` and `values` for each degree. `floors` are their rounding errors."""

    radii: Vector
    masses: Vector
    panels: int
    matrices: Matrix
    values: Matrix
    floors: Matrix
    total: float


class Radial(Process):
    @property
    def suits(self) -> bool:
        return self.kernel.isotropic and self.density.dimension > 1 and self.density.radii(1, 1) is not None

    def _by_degree(self, first: Vector, second: Vector, degrees: int, panels: int) -> tuple[Matrix, Matrix]:
        """fₗ(r, s) for each degree and each pair of radii, and the same integral of its terms' sizes."""
        dimension, (nodes, weights) = self.density.dimension, gauss_legendre(24)
        angles = ((np.arange(panels)[:, None] + (1 + nodes) / 2) * (math.pi / panels)).ravel()
        masses = np.tile(weights, panels) * np.sin(angles) ** (dimension - 2)
        terms = np.array(list(islice(gegenbauer(np.cos(angles), dimension), degrees))) * masses / masses.sum()
        # Two points lie in a plane, but a user's function may look at the number of coordinates.
        plane = np.eye(2, 2 if self.kernel.proven_definite else dimension)
        turned = (np.column_stack([np.cos(angles), np.sin(angles)])[:, None] * second[:, None]) @ plane
        parts = []
        for block in blocks(len(first), len(angles) * len(second), 2**17):
            values = self.kernel.matrix(turned.reshape(-1, plane.shape[1]), np.outer(first[block], plane[0]))
            values = values.reshape(len(angles), -1)
            parts.append(
                np.reshape([terms @ values, abs(terms) @ abs(values)], (2, degrees, len(second), -1))
            )
        integrals, sizes = np.concatenate(parts, axis=3)
        return integrals, sizes

    def _rule(self, step: int, degrees: int, centered: bool) -> _Rule:
        """Each `step` has finer radii that go further out, and finer angles."""
        # A kink in few dimensions needs close radii, and has no small eigenvalues that live far out.
        further = 1.1 if self.kernel.kink_order and self.density.dimension < 5 else 1.4
        found = self.density.radii(0.4 / _FINER**step, self._deepened(18 * further**step))
        assert found
        radii, masses = found
        masses, dimension = masses / masses.sum(), self.density.dimension
        narrowness = min(radii[len(radii) // 2] / self.kernel.bandwidth, 5000 / len(radii))
        panels = step + math.ceil((degrees / 12 + math.sqrt(dimension) / 4 + narrowness / 12) * 1.2**step)
        roots = np.sqrt(masses)
        matrices, sizes = (
            each * np.outer(roots, roots) for each in self._by_degree(radii, radii, degrees, panels)
        )
        total = float(masses @ self.kernel.diagonal(np.outer(radii, np.eye(1, dimension))))
        if centered:  # Only the harmonic of degree 0 has a mean.
            total -= roots @ matrices[0] @ roots
            away = np.eye(len(radii)) - np.outer(roots, roots)
            matrices[0] = away @ matrices[0] @ away
        floors = 16 * EPS * np.linalg.norm(sizes, axis=(1, 2)) * (4 + np.arange(degrees))
        return _Rule(
            radii, masses, panels, matrices, np.linalg.eigvalsh(matrices)[:, ::-1], floors[:, None], total
        )

    def _largest(self, values: Matrix, count: int) -> tuple[Indices, Indices]:
        """The degree and the radial order of each of the first `count` eigenvalues. They fall in no order."""
        degrees, orders = np.unravel_index(
            np.argsort(-values, axis=None, kind="stable")[:count], values.shape
        )
        copies = [min(multiplicity(degree, self.density.dimension), count) for degree in degrees.tolist()]
        places = np.minimum(np.searchsorted(np.cumsum(copies), np.arange(count) + 1), len(copies) - 1)
        return degrees[places], orders[places]

    @remembered
    @one_thread()
    def _solved(self, count: int, centered: bool) -> tuple[ProcessSpectrum, _Rule, tuple[Indices, Indices]]:
        """Refine the rule until the spectrum stops changing. Also return that rule, and places in it."""
        kernel, dimension = self.kernel, self.density.dimension
        if not kernel.proven_definite:
            self._check()
        degrees = (8 if dimension > 3 else 16) if kernel.proven_definite else 32
        while True:  # Every second degree may vanish, so the last three must all be too small to count.
            rule = self._rule(0, degrees, centered)
            places = self._largest(rule.values, count)
            later = float(np.max(rule.values[-3:] - rule.floors[-3:]))
            if later <= max(0.9 * rule.values[places][-1], 0) or degrees * len(rule.radii) > 20_000:
                break
            degrees *= 2
        # Off a sphere, a kink makes the error a power of the spacing, which Richardson's step cancels.
        order = kernel.kink_order + dimension - 1 if kernel.kink_order and len(rule.radii) > 1 else 0
        values = rule.values
        for step in range(1, 7):
            rough, rule, earlier = rule, self._rule(step, degrees, centered), values
            values = rule.values[:, : (width := earlier.shape[1])]
            values = values + (values - rough.values[:, :width]) / (_FINER**order - 1) if order else values
            places, floors = self._largest(values, count), np.broadcast_to(rule.floors, values.shape)
            change = pooled(np.abs(values - earlier) * (values > 1e4 * floors), values)
            change = np.maximum(change, np.abs(values - earlier))[places]
            goal = (1e-2 if order else 1e-9 * (width > 1)) * values[places] + floors[places]
            if np.all(change <= goal) or 24 * rule.panels * len(rule.radii) ** 2 > _MAX_WORK:
                break

        values, rounding, change = (
            values[places],
            floors[places] + change * (not order),
            2 * change * bool(order),
        )
        hidden = np.logical_or.accumulate(values <= np.maximum(rounding, later))
        rounding = np.where(hidden, 2 * np.maximum(rounding.max(), floors.max()) + max(later, 0), rounding)
        eigenvalue, k = Estimate(values * ~hidden, rounding, change), np.arange(1, count + 1)
        tail_error = (
            np.cumsum(rounding) + floors[0, 0] + 16 * EPS * rule.total + abs(rule.total - rough.total)
        )
        tail = Estimate(
            np.maximum(rule.total - np.cumsum(eigenvalue.value), 0), tail_error, np.cumsum(change)
        )
        rank = kernel.feature_dimension(dimension, centered)
        if width == 1 and math.isfinite(rank) and (hidden.any() or tail.value[-1] <= tail_error[-1]):
            rank = int((~hidden).sum())  # On a sphere, a polynomial has only its own degrees.
        eigenvalue = eigenvalue.zero_where(k > rank)
        if rank <= count:
            tail = Estimate(*(sums_after(np.asarray(each)) for each in vars(eigenvalue).values()))
        return ProcessSpectrum(eigenvalue, tail, "harmonics"), rule, places

    def _check(self) -> None:
        """A user's word that the kernel is isotropic is tried on a few points."""
        rng, dimension = np.random.default_rng(0), self.density.dimension
        points, turn = drawn(self.density, 60, rng), np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]
        require_definite(self.kernel, points)
        before, after = self.kernel(points), self.kernel(points @ turn)
        if np.abs(after - before).max() > 1e-6 * np.abs(before).max() + self.kernel.entry_error(points):
            raise ValueError("kernel is said to be isotropic, but turning the points changes its values")

    def spectrum(self, count: int, centered: bool) -> ProcessSpectrum:
        return self._solved(count, centered)[0]

    def scores(self, points: Matrix, count: int) -> Matrix:
        """A degree's harmonics are the functions Pₗ(x′z) for some seeded z, made orthonormal."""
        spectrum, rule, (degrees, orders) = self._solved(count, False)
        dimension, is_there = self.density.dimension, spectrum.eigenvalues > 0
        lengths, scores = np.linalg.norm(points, axis=1), np.zeros((len(points), count))
        directions = points / np.where(lengths > 0, lengths, 1)[:, None]
        sections = self._by_degree(lengths, rule.radii, degrees[is_there].max(initial=0) + 1, rule.panels)[0]
        for degree in np.unique(degrees[is_there]).tolist():
            places, copies = np.flatnonzero(is_there & (degrees == degree)), multiplicity(degree, dimension)
            wanted = min(copies, len(places))
            poles = SphereDensity(dimension).draw(
                2 * min(copies, 100) + wanted * (copies > 100) + 4, np.random.default_rng(degree)
            )
            own, theirs = (
                next(islice(gegenbauer(x @ poles.T, dimension), degree, None)) for x in (poles, directions)
            )
            sizes, vectors = (each[..., ::-1][..., :wanted] for each in np.linalg.eigh(own))
            harmonics = (theirs @ vectors * np.sqrt(float(copies) / sizes))[
                :, np.arange(len(places)) % wanted
            ]
            values, shapes = (
                each[..., ::-1][..., orders[places]] for each in np.linalg.eigh(rule.matrices[degree])
            )
            scores[:, places] = harmonics * (
                sections[degree].T * np.sqrt(rule.masses) @ shapes / np.sqrt(values)
            )
        return np.where(np.isnan(spectrum.eigenvalue.shown), np.nan, scores)


class Sphere(Radial):
    """With one radius, E κ(x, z)κ(z, y) depends on the angle alone, so a fit's residual has a formula."""

    @property
    def suits(self) -> bool:
        return self.kernel.isotropic and isinstance(self.density, SphereDensity)

    def expected_residual(self, sample: Matrix, fit: Spectrum, least: float, progress: Progress) -> Estimate:
        mean, by_angle, left_out = self._series()

        def moments(anchors: Matrix) -> Moments:
            def products(rows: slice) -> Matrix:
                return by_angle(np.arccos(np.clip(anchors[rows] @ anchors.T, -1, 1)))

            return np.full(len(anchors), mean), products, left_out

        return by_integrals(self.kernel, self.density, fit, moments)

    @remembered
    def _series(self) -> tuple[float, Callable[[Matrix], Matrix], float]:
        """E κ(x, z); E κ(x, z)κ(z, y), by the angle from x to y; and the largest λ that this leaves out."""
        rule, angles = self._rule(5, _SERIES + 4, False), np.linspace(0, math.pi, 8192)
        values, dimension = np.where(rule.values > rule.floors, rule.values, 0)[:, 0], self.density.dimension
        copies = np.array([float(multiplicity(degree, dimension)) for degree in range(_SERIES)])
        terms = zip(copies * values[:_SERIES] ** 2, gegenbauer(np.cos(angles), dimension), strict=False)
        sums = np.sum([weight * polynomial for weight, polynomial in terms], axis=0)
        curve = scipy.interpolate.CubicSpline(angles, sums, bc_type="clamped")
        return float(values[0]), curve, float(values[_SERIES:].max() + rule.floors.max())
