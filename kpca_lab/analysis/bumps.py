"""A sum of kernel bumps along one column of a table, fitted to another."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pandas import DataFrame, RangeIndex

from kpca_core import named_kernel
from kpca_core.common import Matrix, Vector
from kpca_core.kernels import median_distance
from kpca_core.rkhs import Function, bump, spectral_form
from kpca_lab.analysis.columns import numeric_columns, response_column
from kpca_lab.reading import Table
from kpca_lab.text import quoted

MOST_ROWS = 2000
COMPONENTS = 30
JITTER = 1e-9  # on the centres' Gram matrix, so that bumps which nearly coincide keep finite weights


@dataclass(frozen=True, eq=False)
class BumpFit:
    """The function g, and its expansion under the measure of the rows `x`.

    `y` is the standardised response. `function` takes (x − origin)/bandwidth. `eigenfunctions` are at `grid`,
    and `peaks` are their greatest sizes on the rows. `table` has a row for each eigenfunction.
    """

    along: str
    response: str
    x: Vector
    y: Vector
    centers: Vector
    origin: float
    bandwidth: float
    function: Function
    grid: Vector
    eigenfunctions: Matrix
    peaks: Vector
    table: DataFrame
    left_out: float
    notes: tuple[str, ...]

    def __call__(self, x: Vector) -> Vector:
        """g, at values in the column's own units."""
        return self.function((x - self.origin) / self.bandwidth)

    def bump_at(self, z: float) -> Function:
        return bump(self.function.kernel, (z - self.origin) / self.bandwidth)

    def similarity(self, x: Vector, z: float) -> Vector:
        """κ(x, z)."""
        return self.bump_at(z)((x - self.origin) / self.bandwidth)

    def place(self, percent: float) -> float:
        """The point so far through the rows' range."""
        return float(self.x.min() + np.ptp(self.x) * percent / 100)

    def percent(self, x: float) -> float:
        """How far through the rows' range a point is, to a tenth of a percent."""
        return round(float(np.clip(100 * (x - self.x.min()) / np.ptp(self.x), 0, 100)), 1)

    def bumps(self, z: float) -> DataFrame:
        """Each bump, and its term of ⟨g, κ(z, ·)⟩."""
        weights, overlap = self.function.weights, self.similarity(self.centers, z)
        return DataFrame(
            {"center": self.centers, "weight": weights, "kernel_at_probe": overlap, "term": weights * overlap}
        )

    def curve(self) -> DataFrame:
        """g and the eigenfunctions along the column."""
        waves = {f"eigenfunction_{k}": wave for k, wave in enumerate(self.eigenfunctions.T, start=1)}
        return DataFrame({"x": self.grid, "function": self(self.grid), **waves})


def two_columns(table: Table, along: str | None = None, response: str | None = None) -> tuple[str, str]:
    """The columns chosen. By default, the first numeric one, and a numeric label or else the second."""
    numeric = numeric_columns(table)
    if response is None:
        others = [name for name in numeric if name != (along or next(iter(numeric), None))]
        labels = [name for name in table.named("label") if name in numeric and name != along]
        response = next(iter(labels + others), None)
    if along is None:
        along = next((name for name in numeric if name != response), None)
    if along is None or response is None:
        raise ValueError(f"{table.name} needs two numeric columns: one for the bumps, and one to fit")
    return response_column(table, along), response_column(table, response)


def fit_bumps(
    table: Table,
    along: str,
    response: str,
    *,
    bump_shape: str,
    bumps: int,
    bump_width: float,
    penalty: float,
    places: Sequence[float] | None = None,
) -> BumpFit:
    """The weights that minimise the mean of (y − g(x))² plus `penalty`·‖g‖².

    `places` puts the bumps so many percent of the way through the rows' range, whatever their count `bumps`.
    """
    x, y, notes = _rows(table, along, response)
    origin, spread = float(np.median(x)), float(np.ptp(x))
    bandwidth = bump_width * spread * median_distance((x - origin) / spread)
    if spread > 1e9 * bandwidth:
        raise ValueError(f"column {quoted(along)} spans over a billion bump widths: remove its outliers")
    kernel, distinct = named_kernel(bump_shape, b=0.5), np.unique(x)
    if bumps > len(distinct) and not places:
        notes.append(f"The column has only {len(distinct)} different values, so there are that many bumps.")
        bumps = len(distinct)
    centers = distinct[((np.arange(bumps) + 0.5) * len(distinct) / bumps).astype(int)]

    if places:
        centers, bumps = x.min() + spread * np.sort(places) / 100, len(places)
    grid = _grid(x, centers, bandwidth)
    rows, anchors, drawn = ((values - origin) / bandwidth for values in (x, centers, grid))
    root = np.linalg.cholesky(kernel(anchors) + JITTER * np.eye(bumps)).T
    design = np.vstack([kernel(rows, anchors), np.sqrt(penalty * len(x)) * root])
    function = Function(kernel, anchors, np.linalg.lstsq(design, np.pad(y, (0, bumps)), rcond=None)[0])

    form = spectral_form(function, rows, n_components=COMPONENTS)
    at_rows, waves = form.eigenfunctions(rows), form.eigenfunctions(drawn)
    # Each eigenfunction starts upwards, so that moving a slider does not flip it.
    starts = np.argmax(np.abs(waves) > 0.01 * np.abs(waves).max(axis=0), axis=0)
    signs = np.sign(waves[starts, np.arange(len(starts))])
    numbers = DataFrame(
        {
            "gram_eigenvalue": form.eigenvalues,
            "response_coefficient": signs * (y @ at_rows) / len(y),
            "function_coefficient": signs * form.coefficients,
            "norm_term": form.terms,
            "norm_so_far": np.cumsum(form.terms),
        },
        index=RangeIndex(1, len(signs) + 1, name="k"),
    )
    return BumpFit(
        along=along,
        response=response,
        x=x,
        y=y,
        centers=centers,
        origin=origin,
        bandwidth=bandwidth,
        function=function,
        grid=grid,
        eigenfunctions=signs * waves,
        peaks=np.abs(at_rows).max(axis=0),
        table=numbers,
        left_out=form.left_out,
        notes=tuple(notes),
    )


def _rows(table: Table, along: str, response: str) -> tuple[Vector, Vector, list[str]]:
    """The values along, the standardised response, and notes on the rows that are not used."""
    if along == response:
        raise ValueError(f"{quoted(along)} cannot be both columns: choose another to fit")
    pairs, notes = table.frame[[along, response]].to_numpy(dtype=np.float64), []
    pairs = pairs if table.within is None else pairs[table.within]
    offered, pairs = len(pairs), pairs[np.isfinite(pairs).all(axis=1)]
    if len(pairs) < 2:
        raise ValueError(f"fewer than 2 rows have both {quoted(along)} and {quoted(response)}")
    if lacking := offered - len(pairs):
        notes.append(f"Rows left out because they lack one of the two values: {lacking:,}.")
    among = ""
    if len(pairs) > MOST_ROWS:
        notes.append(f"The page uses {MOST_ROWS:,} of the {len(pairs):,} rows, drawn with a fixed seed.")
        pairs = np.random.default_rng(0).choice(pairs, MOST_ROWS, replace=False)
        among = f" on the {MOST_ROWS:,} rows drawn"
    for name, values in zip((along, response), pairs.T, strict=True):
        if values.min() == values.max():
            raise ValueError(f"column {quoted(name)} is constant{among}: choose another")
        if np.abs(values).max() > 1e100 or np.ptp(values) < 1e-100:
            raise ValueError(f"column {quoted(name)} has too extreme a scale: rescale it")
    x, y = pairs.T
    return x, (y - y.mean()) / y.std(), notes


def _grid(x: Vector, centers: Vector, bandwidth: float) -> Vector:
    """Where curves are drawn: evenly, at each peak, and more finely wherever that would miss a bump."""
    margin = 0.03 * np.ptp(x)
    even = np.linspace(x.min() - margin, x.max() + margin, 400)
    grid = np.union1d(even, centers)
    if even[1] - even[0] > bandwidth / 4:
        steps = np.unique(np.round((np.append(x, centers) - even[0]) / bandwidth))
        close = np.unique(np.add.outer(steps, np.arange(-4, 4.1, 0.25))) * bandwidth + even[0]
        grid = np.union1d(grid, close[(close > even[0]) & (close < even[-1])])
    return grid
