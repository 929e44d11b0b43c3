"""The two spectra, and their ratio."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_lab.figures import parts
from kpca_lab.figures.style import BLUE, VERMILION
from kpca_lab.findings import eigenvalue_ratio, finite_rank, parting_k

SPECTRA = ["process_eigenvalue", "gram_eigenvalue"]


def first_view(table: pd.DataFrame, floor: float | None = None) -> int:
    """The last k of a view that gives the agreement and the parting equal room.

    With a rounding `floor`, the view goes on until the process's eigenvalues are well under it.
    """
    k = parting_k(table)
    wanted = finite_rank(table) or (len(table) if k is None else 1.6 * k)
    if floor is not None:
        wanted = max(wanted, int((table["process_eigenvalue"] > floor).sum()) + 10)
    return parts.round_end(wanted, len(table))


def spectrum_figure(
    table: pd.DataFrame,
    last_k: int,
    plain: tuple[NDArray[np.float64], float] | None = None,
    *,
    band: pd.DataFrame | None = None,
    intervals: pd.DataFrame | None = None,
) -> go.Figure:
    """λₖ and μₖ up to `last_k`. `plain` adds ordinary floating point's eigenvalues and their floor.

    `band` has the lower and upper μₖ over replicates, and `intervals` the lower and upper bounds on λₖ.
    The band arrives late, so it never moves an axis.
    """
    traces = [parts.curve(column, table.index, parts.positive(table[column])) for column in SPECTRA]
    shown = [table[column].to_numpy()[:last_k] for column in SPECTRA]
    if intervals is not None:  # A lower end can be as good as zero, and would flatten the curves.
        shown.append(intervals["eigenvalue_upper"].to_numpy()[:last_k])
    shapes = _gaps(table, table["gram_eigenvalue"], last_k, "μ<sub>k</sub> too small to resolve")
    if plain is not None:
        values, floor = plain
        for quantity, sizes in (("plain_eigenvalue", values), ("plain_negative", -values)):
            if (sizes > 0).any():
                traces.append(parts.curve(quantity, table.index, parts.positive(sizes), mode="markers"))
        shown += [np.abs(values[:last_k]), np.array([floor / 100])]
    axis = parts.log_axis("Eigenvalue λ<sub>k</sub>, μ<sub>k</sub>", np.concatenate(shown))
    bottom = 10 ** axis["range"][0]
    if band is not None:
        traces.append(_band(band.replace(0, bottom / 10)[band["band_upper"] > 0]))
    if intervals is not None:
        traces.append(interval_bars(intervals, bottom / 10))
    if plain is not None:
        shapes.append(
            parts.shade("Rounding floor", "bottom center", xref="paper", x0=0, x1=1, y0=bottom, y1=floor)
        )
    return parts.figure(
        traces, xaxis=parts.k_axis(last_k), yaxis=axis, shapes=shapes + _parting_line(table, last_k)
    )


def ratio_figure(
    table: pd.DataFrame, last_k: int, *, log: bool = False, band: pd.DataFrame | None = None
) -> go.Figure:
    """μₖ/λₖ up to `last_k`, on a linear or a log axis."""
    ratio = eigenvalue_ratio(table)
    shown = np.append(ratio.to_numpy()[:last_k], [0.5, 1.4])
    title = "Gram ÷ process, μ<sub>k</sub>/λ<sub>k</sub>"
    axis = parts.log_axis(title, shown) if log else parts.linear_axis(title, float(np.nanmax(shown)))
    shapes = [
        parts.level(1, "equal", label_below=log),
        *_gaps(table, ratio, last_k, "too small to resolve"),
    ]
    if not log:  # On a long log axis, ½ cannot be told from 1.
        shapes.append(parts.level(0.5, "½", label_below=axis["range"][1] > 4))
    traces = [parts.curve("ratio", table.index, parts.positive(ratio) if log else ratio)]
    if band is not None:
        band = band.div(table["process_eigenvalue"], axis=0)
        traces.append(_band(band.replace(0, 10 ** (axis["range"][0] - 1)) if log else band))
    return parts.figure(
        traces,
        xaxis=parts.k_axis(last_k),
        yaxis=axis,
        shapes=shapes + _parting_line(table, last_k),
    )


def _band(band: pd.DataFrame) -> parts.Spec:
    """One closed outline for each run of k at which the band is known."""
    x: list[float] = []
    y: list[float] = []
    known = band.dropna()
    for _, run in known.groupby(known.index.to_numpy() - np.arange(len(known))):
        ks = run.index.to_numpy(dtype=float)
        if len(run) == 1:  # An outline needs some width.
            run, ks = run.iloc[[0, 0]], ks + np.array([-0.2, 0.2])
        x += [*ks, *ks[::-1], np.nan]
        y += [*run["band_lower"], *run["band_upper"].to_numpy()[::-1], np.nan]
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "90% of samples",
        "meta": "band",
        "x": parts.plain_list(x),
        "y": parts.plain_list(y),
        "fill": "toself",
        "fillcolor": VERMILION,
        "opacity": 0.2,
        "line": {"width": 0},
        "hoverinfo": "skip",
    }


def interval_bars(intervals: pd.DataFrame, bottom: float) -> parts.Spec:
    """An upright bar with caps at each k. Lower ends stop at `bottom`, which is out of view."""
    ends = np.column_stack([intervals.clip(lower=bottom).to_numpy(), np.full(len(intervals), np.nan)])
    return parts.curve(
        "process_eigenvalue",
        np.repeat(intervals.index.to_numpy(), 3),
        ends.ravel(),
        name="Interval for λ<sub>k</sub> (ours)",
        meta="intervals",
        line={"color": BLUE, "width": 1.2},
        marker={"color": BLUE, "symbol": "line-ew-open", "size": 6},
        hovertemplate="%{text}",
        text=[f"{low:.3g} to {high:.3g}" for low, high in intervals.to_numpy() for _ in range(3)],
    )


def _gaps(table: pd.DataFrame, values: "pd.Series[float]", last_k: int, text: str) -> list[parts.Spec]:
    """A shade where `values` end unknown. Words alone where both spectra are exactly zero, which is known."""
    rank = finite_rank(table)
    if rank is None or rank >= last_k:
        return parts.unknown_shade(values, last_k, text)
    mark = parts.shade(
        "both exactly zero", "middle center", yref="paper", y0=0, y1=1, x0=rank + 0.5, x1=last_k + 0.5
    )
    if rank > last_k / 2:
        mark["label"] |= {"textangle": -90, "xanchor": "center", "yanchor": "middle"}
    return [*parts.unknown_shade(values[:rank], rank, text), mark | {"fillcolor": "rgba(0, 0, 0, 0)"}]


def _parting_line(table: pd.DataFrame, last_k: int) -> list[parts.Spec]:
    k = parting_k(table)
    return [] if k is None else [parts.k_mark(k, last_k)]
