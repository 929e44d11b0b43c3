"""Eigenfunctions over a rug of the sample, and the angle between the subspaces."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Density, Study
from kpca_core.alignment import Alignment, process_axis_error
from kpca_core.arrays import Matrix
from kpca_lab.controls import Simulation
from kpca_lab.figures import parts
from kpca_lab.figures.style import GREEN, STYLES

_RUG_MARKS = 1000
_OVERSHOOT = 2  # The estimate may rise to this many times the process's peak before it leaves the plot.


@dataclass(frozen=True)
class Eigenfunctions:
    """`functions` are the curves up to the k-th. `turned` is the process curves' error, in radians."""

    table: pd.DataFrame
    k: int
    functions: pd.DataFrame
    turned: float


def eigenfunctions_up_to(
    wanted: int,
    settings: Simulation,
    study: Study,
    alignment: Alignment,
    keep: Callable[[Hashable, Callable[[], Any]], Any],
) -> Eigenfunctions:
    """What there is to draw, up to the k that is `wanted` or the last. `keep` stores the costly parts."""
    table = study.table[["process_eigenvalue", "gram_eigenvalue"]].join(alignment.table)
    k = min(wanted, int((table["process_eigenvalue"] != 0).sum()))
    functions = keep(
        ("eigenfunctions", settings, k),
        lambda: eigenfunction_table(alignment, settings.density, study.sample, k),
    )
    turned = 0.0
    if settings.kernel.kink_order:
        errors = keep(
            ("axis error", settings),
            lambda: process_axis_error(settings.kernel, settings.density, len(table)),
        )
        turned = float(np.nan_to_num(errors[functions.index.unique() - 1]).max())
    return Eigenfunctions(table, k, functions, turned)


def eigenfunction_table(alignment: Alignment, density: Density, sample: Matrix, k: int) -> pd.DataFrame:
    """Up to three eigenfunctions, the last the k-th, along the first coordinate. The others are held at 0."""
    orders = sorted({min(2, k), (k + 1) // 2, k} if k > 3 else range(1, k + 1))

    def along(x: Any) -> Matrix:
        return np.pad(x[:, None], ((0, 0), (0, density.dimension - 1)))

    low, high = density.support
    if not np.isfinite(high):  # as far out as the functions, or all but the few outermost points, reach
        x, lengths = density.grid(400, 60)
        weights = np.nan_to_num(alignment.process_eigenfunctions(along(x))[:, np.array(orders) - 1]) ** 2
        mass = weights.sum(axis=1) * density.pdf(x) * lengths
        reach = np.abs(x[mass >= 1e-3 * mass.max()]).max() if mass.any() else 0
        high = 1.1 * max(reach, float(np.quantile(np.abs(sample[:, 0]), 0.998)))
        low = -high
    x = np.linspace(low, high, 601)
    process, fitted = alignment.process_eigenfunctions(along(x)), alignment.sample_eigenfunctions(along(x))
    columns = [
        {"k": j, "x": x, "process_eigenfunction": process[:, j - 1], "sample_eigenfunction": fitted[:, j - 1]}
        for j in orders
    ]
    return pd.concat([pd.DataFrame(one).assign(density=density.pdf(x)) for one in columns]).set_index("k")


def eigenfunctions_figure(functions: pd.DataFrame, sample: Matrix, *, low_rows: bool = False) -> go.Figure:
    """One row for each k, weighted by √p. Where the sample has no points at all is shaded.

    With `low_rows`, the rows' titles are short enough for a plot of little height.
    """
    orders, points = functions.index.unique(), sample[:, 0]
    low, high, first, last = functions["x"].min(), functions["x"].max(), points.min(), points.max()
    marks = points if len(points) <= _RUG_MARKS else _outermost_and_some(points)
    traces, axes = [], {}
    height = 0.93 / len(orders)
    for row, k in enumerate(orders):
        part, peaks = functions.loc[[k]], []
        for quantity, column, name in (
            ("gram_eigenvalue", "sample_eigenfunction", "Estimate from the sample"),
            ("process_eigenvalue", "process_eigenfunction", "Process φ<sub>k</sub>"),
        ):
            y = part[column] * np.sqrt(part["density"])
            peaks.append(float(y.abs().fillna(0).max()))
            look = {"name": name, "meta": column, "mode": "lines", "legendgroup": column}
            traces.append(
                parts.curve(quantity, part["x"], y, yaxis=f"y{row + 2}", showlegend=not row, **look)
            )
        top = 1.1 * (max(peaks[1], min(peaks[0], _OVERSHOOT * peaks[1])) or peaks[0] or 1)
        axes[f"yaxis{row + 2}"] = {
            "domain": [1 - (row + 1) * height + 0.03, 1 - row * height],
            "range": [-top, top],
            "title": {"text": f"φ<sub>{k}</sub>{'√p' if low_rows else '(x)·√p(x)'}"},
            "nticks": 4,
        }
    rug = parts.curve("sample", marks, np.zeros(len(marks)), mode="markers", hoverinfo="skip")
    rug["marker"] |= {"size": 12, "line": {"width": 1, "color": STYLES["sample"].colour}}
    empty = [(a, b) for a, b in ((low, first), (last, high)) if a < b]
    shades = [
        parts.shade(
            "no points" if b - a > 0.11 * (high - low) else "",
            "bottom center",
            yref="paper",
            y0=0,
            y1=1,
            x0=a,
            x1=b,
        )
        for a, b in empty
    ]
    return parts.figure(
        [*traces, rug],
        height=400,
        xaxis={
            "title": {"text": "Point x" if sample.shape[1] == 1 else "First coordinate x (the others are 0)"},
            "range": [low, high],
            "zeroline": False,
            "hoverformat": ".3g",
        },
        yaxis={"domain": [0, 0.07], "visible": False, "range": [-1, 1]},
        shapes=shades,
        **axes,
    )


def _outermost_and_some(points: Any) -> Any:
    """The rug's ends matter most, so they are kept whole."""
    ordered, edge = np.sort(points), _RUG_MARKS // 4
    return np.concatenate([ordered[:edge], points[: 2 * edge], ordered[-edge:]])


def angle_figure(table: pd.DataFrame, k: int) -> go.Figure:
    """The largest principal angle against k. Ties leave gaps."""
    known = table["angle"].dropna()
    last_k = parts.round_end(max(k, 15), len(table))
    trace = parts.curve(
        "ratio",
        table.index,
        table["angle"],
        name="Largest angle",
        meta="angle",
        marker={"color": GREEN, "symbol": "hexagon", "size": 7},
        hovertemplate="%{y:.3g}°",
    )
    why = "a tie, or not resolved" if len(known) else "no angle is known"
    return parts.figure(
        [trace],
        height=400,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis={
            "title": {"text": "Angle θ<sub>k</sub> between the subspaces"},
            "range": [-2, 95],
            "dtick": 15,
            "ticksuffix": "°",
        },
        shapes=[*parts.unknown_shade(table["angle"], last_k, why), parts.k_mark(k, last_k)],
    )
