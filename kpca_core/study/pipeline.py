"""The one pipeline. A simulation is an analysis whose density happens to be known."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import bounds
from kpca_core.common import (
    EPS,
    ArgumentError,
    Estimate,
    Indices,
    Matrix,
    Note,
    Progress,
    Vector,
    checked_progress,
    checks,
    group_weights,
    notebook_html,
    numbered_groups,
)
from kpca_core.densities import Density, checked_density, draw_held_out, draw_sample
from kpca_core.guarantees.records import BOUNDS, GUARANTEES, THEOREMS, Evidence
from kpca_core.kernels import Kernel, checked_kernel
from kpca_core.process import Process, process_of
from kpca_core.solvers import MEMORY, Spectrum, gram_spectrum
from kpca_core.study.premises import Premises, study_notes

COLUMNS = (
    "process_eigenvalue",
    "gram_eigenvalue",
    "process_tail",
    "train_residual",
    "held_out_residual",
    "expected_residual",
    *THEOREMS,
)


@dataclass(frozen=True, eq=False)
class Study:
    """Kernel PCA of one `sample`, judged against `held_out` points and, when it is known, the `density`.

    `table` is indexed by k = 1 … min(n_components, m). An entry is NaN when its error has swallowed it, and 0
    only when it is exactly zero. `errors` holds the absolute error of every entry, and `notes` what a reader
    must know of them. `spectrum` is the fit, made with this `kernel` and `seed`. The bounds rest on the
    `premises` and on R², which is `radius_squared`, and each may fail with probability `delta`.
    Any `groups` and `held_out_groups` are numbered from 0.
    """

    kernel: Kernel
    density: Density | None
    sample: Matrix = field(repr=False)
    held_out: Matrix = field(repr=False)
    delta: float
    seed: int
    radius_squared: float
    premises: Premises
    spectrum: Spectrum = field(repr=False)
    table: pd.DataFrame = field(repr=False)
    errors: pd.DataFrame = field(repr=False)
    notes: tuple[Note, ...]
    groups: Indices | None = field(default=None, repr=False)
    held_out_groups: Indices | None = field(default=None, repr=False)

    @property
    def solver(self) -> str:
        """The name of the solver that ran."""
        return self.spectrum.solver

    @property
    def centered(self) -> bool:
        """Whether the features were centred on the sample's mean."""
        return self.premises.centered

    @property
    def process(self) -> Process:
        """The process of the kernel under the density, if there is one."""
        if self.density is None:
            raise ArgumentError("study", "must have a density: use simulate, or give analyze one")
        return process_of(self.kernel, self.density)

    def _repr_html_(self) -> str:
        source = "" if self.density is None else f" from {self.density!r:.200}"
        headline = f"Kernel PCA of {len(self.sample):,} points{source}, with {self.kernel!r:.200}"
        return notebook_html(self.table, headline, *self.notes)

    def at_delta(self, delta: float) -> "Study":
        """The study that another `delta` would have given, without fitting again."""
        delta = checks.probability("delta", delta)
        if delta == self.delta or not self.premises.theorems_apply:
            return self if delta == self.delta else replace(self, delta=delta)
        values, errors = _theorems(replace(self._evidence(len(self.table)), delta=delta))
        return replace(
            self, delta=delta, table=self.table.assign(**values), errors=self.errors.assign(**errors)
        )

    def theorem6_terms(self) -> pd.DataFrame:
        """The three terms that sum to `theorem6`, and the ℓ ≤ k at which they are taken."""
        if not self.premises.theorems_apply:
            raise ValueError("Theorem 6 is stated only for centered=False and a kernel with a finite R²")
        return pd.DataFrame(self._terms._asdict(), index=self.table.index)

    @cached_property
    def _terms(self) -> bounds.Theorem6Terms:
        diagonal = self.kernel.diagonal(self.sample)
        return bounds.theorem6_terms(self.spectrum.tail.value, diagonal, self.radius_squared, self.delta)

    def guarantees(
        self,
        n_components: int = 10,
        *,
        columns: Collection[str] = GUARANTEES,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """The sharper bounds for k = 1 … K, where K = min(`n_components`, m) is chosen beforehand.

        Each holds for all k at once with probability 1 − δ, if `validity` calls it valid. Centred, there is
        only `held_out_bound`. A K past the study's own components fits the sample again. Only the bounds
        named in `columns` are computed.
        """
        m = len(self.sample)
        count = min(checks.components(n_components), m)
        if not self.premises.bounded:
            raise ValueError(
                "the guarantees need a finite R², and κ(x, x) has no known bound here: "
                "use a bounded kernel, or give analyze a radius_squared that is known in advance"
            )
        if unknown := set(columns) - set(GUARANTEES):
            raise ArgumentError("columns", f"must be among {', '.join(GUARANTEES)}; got {min(unknown)!r}")
        evidence = self._evidence(count, progress)
        found = {name: BOUNDS[name].compute(evidence) for name in self.validity() if name in columns}
        return pd.DataFrame(found, index=pd.RangeIndex(1, count + 1, name="k"))

    def validity(self, *, held_out_reused: bool = False) -> dict[str, Literal["valid", "indicative"]]:
        """For each bound that is stated for this study, whether its premises hold. The others are absent.

        Independent, identically distributed rows are taken on trust. Set `held_out_reused` if any setting was
        chosen after a look at the held-out points, or at a result from them.
        """
        if not self.premises.bounded:
            return {}
        # Every result on the held-out points depends on the sample too, so tuning on one taints both.
        fresh = not checks.flag("held_out_reused", held_out_reused)
        return {
            bound.name: "valid"
            if fresh and (self.premises.apart if bound.held_out else self.premises.theorems_valid)
            else "indicative"
            for bound in map(BOUNDS.__getitem__, (*THEOREMS, *GUARANTEES))
            if (len(self.held_out) if bound.held_out else self.premises.theorems_apply)
        }

    def _evidence(self, count: int, progress: Progress | None = None) -> Evidence:
        given = self.sample, self.held_out, self.radius_squared, self.delta
        return Evidence(
            self.kernel,
            self._spectrum_with(count, progress),
            *given,
            count,
            self.seed,
            progress,
            self.held_out_groups,
        )

    def _spectrum_with(self, count: int, progress: Progress | None) -> Spectrum:
        """A spectrum of at least `count` components, whose leading axes are the study's."""
        if count <= len(self.table):
            return self.spectrum
        if self.solver == "low_rank":
            raise ValueError(
                f"n_components is {count}, but the study has {len(self.table)} components, and the low-rank "
                f"solver would find other axes if it ran again: make the study with n_components={count}"
            )
        return gram_spectrum(
            self.kernel,
            self.sample,
            n_components=count,
            centered=self.centered,
            seed=self.seed,
            progress=progress,
        )


def analyze(
    kernel: Kernel,
    sample: ArrayLike,
    held_out: ArrayLike,
    *,
    density: Density | None = None,
    delta: float = 0.05,
    n_components: int = 60,
    centered: bool = False,
    seed: int = 0,
    kernel_from_sample: bool = False,
    radius_squared: float | None = None,
    residuals: bool = True,
    groups: ArrayLike | None = None,
    held_out_groups: ArrayLike | None = None,
    solver: str = "auto",
    tolerance: float | None = None,
    settle_for: float | None = None,
    memory: int = MEMORY,
    progress: Progress | None = None,
) -> Study:
    """Fit kernel PCA to `sample`, measure it on `held_out`, and return a `Study` with a row for each k.

    `kernel`, `n_components`, `centered`, `seed`, `solver`, `tolerance`, `settle_for`, `memory` and
    `progress` go to `gram_spectrum`.

    Args:
        sample: The m training points, of shape (m,) or (m, d).
        held_out: Other points from the same source, which the fit never sees.
        density: What both were drawn from, if known. It adds the process's columns and the expected residual.
        delta: The chance δ with which each bound may fail.
        kernel_from_sample: Say True if the bandwidth or a scaling was chosen by looking at the sample.
        radius_squared: A bound on κ(x, x) known in advance, where neither kernel nor density gives one.
        residuals: False saves time where only the spectra matter. `held_out` is then not read, and what
            measures new data (the held-out and expected residuals, the held-out bound) is absent.
        groups: Each training row's group, where only groups are independent. Resamples then take whole
            groups, and the bounds from the sample are only indicative.
        held_out_groups: Each held-out row's group. The held-out residual and its bound are then of a new
            group's mean. The bound is only indicative if a label is also among the `groups`.

    Examples:
        >>> from kpca_core import LinearKernel
        >>> study = analyze(LinearKernel(), [[2, 0], [0, 1]], held_out=[[1, 3]])  # the first axis is (1, 0)
        >>> study.table.loc[1, ["gram_eigenvalue", "train_residual", "held_out_residual"]].round(6).tolist()
        [2.0, 0.5, 9.0]
    """
    kernel = checked_kernel(kernel)
    delta = checks.probability("delta", delta)
    n_components = checks.components(n_components)
    centered = checks.flag("centered", centered)
    kernel_from_sample = checks.flag("kernel_from_sample", kernel_from_sample)
    points = checks.points("sample", sample)
    residuals = checks.flag("residuals", residuals)
    fresh = checks.points("held_out", held_out, points.shape[1]) if residuals else points[:0]
    count = min(n_components, len(points))
    own, others = (
        numbered_groups("groups", groups, len(points)),
        numbered_groups("held_out_groups", held_out_groups, len(fresh)),
    )
    apart = groups is None or (
        held_out_groups is not None and not {*np.ravel(groups)} & {*np.ravel(held_out_groups)}
    )

    kernel.check_domain("sample", points)
    if residuals:
        kernel.check_domain("held_out", fresh)

    columns: dict[str, Estimate] = {}
    process = None
    if density is not None:
        if (density := checked_density(density)).dimension != points.shape[1]:
            raise ValueError(
                f"density has dimension {density.dimension}, but the sample has dimension {points.shape[1]}"
            )
        truth = (process := process_of(kernel, density)).spectrum(count, centered)
        columns.update(process_eigenvalue=truth.eigenvalue, process_tail=truth.tail)

    radius_squared = _radius_squared(kernel, process, radius_squared, points, fresh)
    spectrum = gram_spectrum(
        kernel,
        points,
        n_components=count,
        centered=centered,
        seed=seed,
        solver=solver,
        tolerance=tolerance,
        settle_for=settle_for,
        memory=memory,
        progress=progress,
    )
    columns.update(gram_eigenvalue=spectrum.eigenvalue, train_residual=spectrum.tail)
    if residuals:
        columns["held_out_residual"] = spectrum.mean_residual(
            fresh, group_weights(others), progress=checked_progress(progress)
        )
    if residuals and process:
        columns["expected_residual"] = process.expected_residual(
            points, spectrum, float(truth.tail.value[-1]), checked_progress(progress)
        )

    # A density may span less than the whole feature space, as the sphere does of a polynomial's.
    rank = int(np.count_nonzero(truth.tail.shown)) + 1 if process else spectrum.rank
    if rank < min(spectrum.rank, count + 1) and not np.any(spectrum.eigenvalue.shown[rank:] > 0):
        spans_it, k = spectrum.eigenvalue.shown[rank - 1] > 0, np.arange(1, count + 1)
        for name, column in columns.items():
            if spans_it or name in ("gram_eigenvalue", "train_residual"):
                columns[name] = column.zero_where(k > rank if name.endswith("eigenvalue") else k >= rank)
        spectrum = replace(
            spectrum, rank=rank, eigenvalue=columns["gram_eigenvalue"], tail=columns["train_residual"]
        )

    premises = Premises(kernel_from_sample, math.isfinite(radius_squared), centered, own is not None, apart)
    values = {name: column.shown for name, column in columns.items()}
    errors = {name: column.error for name, column in columns.items()}
    if premises.theorems_apply:
        theorems, their_errors = _theorems(
            Evidence(kernel, spectrum, points, fresh, radius_squared, delta, count)
        )
        values, errors = values | theorems, errors | their_errors

    index = pd.RangeIndex(1, count + 1, name="k")
    names = pd.Index([name for name in COLUMNS if name in values])
    table, error_table = (
        pd.DataFrame(np.column_stack([source[name] for name in names]), index=index, columns=names)
        for source in (values, errors)
    )
    notes = study_notes(spectrum, values, process, asked=n_components, premises=premises, tolerance=tolerance)
    given = kernel, density, points, fresh, delta, seed, radius_squared
    return Study(*given, premises, spectrum, table, error_table, notes, own, others)


def _theorems(evidence: Evidence) -> tuple[dict[str, Vector], dict[str, Vector]]:
    """The columns of the paper's bounds, and their errors."""
    values = {name: BOUNDS[name].compute(evidence) for name in THEOREMS}
    inherited, scale = np.maximum.accumulate(evidence.spectrum.tail.error), evidence.radius_squared
    return values, {name: inherited + 8 * EPS * (scale + np.abs(bound)) for name, bound in values.items()}


def _radius_squared(kernel: Kernel, process: Process | None, given: float | None, *samples: Matrix) -> float:
    """R², once it is seen that no point breaks it. It never comes from the points themselves."""
    if given is None:
        bound = process.radius_squared if process else kernel.radius_squared()
    else:
        bound = checks.positive("radius_squared", given)
    if math.isfinite(bound):
        largest = max(float(kernel.diagonal(points).max()) for points in samples if len(points))
        if largest > bound * (1 + 1e-12) + kernel.entry_error(samples[0]):
            raise ValueError(f"radius_squared is {bound:.6g}, but a point has κ(x, x) = {largest:.6g}")
    return bound


def simulate(
    kernel: Kernel,
    density: Density,
    *,
    m: int = 500,
    n_held_out: int = 2000,
    delta: float = 0.05,
    n_components: int = 60,
    centered: bool = False,
    seed: int = 0,
    residuals: bool = True,
    solver: str = "auto",
    tolerance: float | None = None,
    memory: int = MEMORY,
    progress: Progress | None = None,
) -> Study:
    """The `Study` of `kernel` on `m` points drawn from `density`, with `n_held_out` more to measure it on.

    The density may also be a frozen continuous SciPy distribution.

    The two sets come from separate streams of `seed`, so changing the size of one leaves the other alone.
    `delta`, `n_components`, `centered`, `residuals`, `solver`, `tolerance`, `memory` and `progress` go to
    `analyze`.

    Examples:
        >>> from kpca_core import GaussianKernel, NormalDensity
        >>> table = simulate(GaussianKernel(b=1), NormalDensity(variance=1), m=5000, n_components=2).table
        >>> table.process_tail.round(6).tolist(), table.expected_residual.round(2).tolist()  # 2⁻ᵏ, and nearly
        ([0.5, 0.25], [0.5, 0.25])
    """
    density = checked_density(density)
    m, n_held_out = checks.whole("m", m), checks.whole("n_held_out", n_held_out)
    checks.size("m", m, density.dimension)
    checks.size("n_held_out", n_held_out, density.dimension)
    checks.components(n_components)
    seed = checks.whole("seed", seed, least=0)
    process_of(kernel, density)
    return analyze(
        kernel,
        draw_sample(density, m, seed),
        draw_held_out(density, n_held_out, seed) if checks.flag("residuals", residuals) else (),
        density=density,
        delta=delta,
        n_components=n_components,
        centered=centered,
        seed=seed,
        residuals=residuals,
        solver=solver,
        tolerance=tolerance,
        memory=memory,
        progress=progress,
    )
