"""The two main figures, for a simulation and a table alike: eigenvalues and residuals against k."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from kpca_core.guarantees.records import ON_RESIDUALS
from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES, VERMILION

SPECTRA = ["process_eigenvalue", "gram_eigenvalue"]


Plain = tuple[NDArray[np.float64], float]  # Ordinary floating point's eigenvalues, and their floor.


RESIDUAL = "Residual (mean squared distance)"
RESIDUALS = ["theorem6", "held_out_residual", "expected_residual", "train_residual", "process_tail"]


OURS = [bound.name for bound in ON_RESIDUALS if bound.ours]


def ghosts(curves: Mapping[str, ArrayLike]) -> list[parts.Spec]:
    """A broad, faint line for each quantity, from k = 1. More than two share one entry in the legend."""
    traces: list[parts.Spec] = []
    for quantity, values in curves.items():
        style, count = STYLES[quantity], np.size(values)
        name = f"Pinned: {style.name}"
        trace = parts.curve(
            quantity,
            np.arange(1, count + 1),
            values,
            mode="lines" if count > 1 else "markers",
            name=name,
            meta=f"pinned_{quantity}",
            opacity=0.35,
            line={
                "color": style.colour,
                "width": 5,
                "dash": "solid" if style.dash == "solid" else "10px,4px",
            },
            legendrank=2000,
        )
        if len(curves) > 2:
            trace |= {
                "name": "Pinned (faint)",
                "legendgroup": "pinned",
                "showlegend": not traces,
                "hovertemplate": f"{name} : %{{y:.4g}}<extra></extra>",
            }
        traces.append(trace)
    return traces


def in_view(curves: Mapping[str, ArrayLike], last_k: int) -> NDArray[np.float64]:
    """The values up to `last_k`, for which an axis must leave room."""
    return np.concatenate([[], *(np.asarray(values, dtype=float)[:last_k] for values in curves.values())])


def eigenvalue_ratio(table: pd.DataFrame) -> "pd.Series[float]":
    """μₖ/λₖ, and NaN wherever either is unknown or both are zero."""
    return table["gram_eigenvalue"] / table["process_eigenvalue"]


def finite_rank(table: pd.DataFrame) -> int | None:
    """How many eigenvalues of the process, or else the sample, are not zero, if the table has them all."""
    is_zero = table["process_tail" if "process_tail" in table else "train_residual"].to_numpy() == 0
    return int(is_zero.argmax()) + 1 if is_zero.any() else None


def parting_k(table: pd.DataFrame) -> int | None:
    """The least k from which every known μₖ/λₖ is below ½, if there is one."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = table["gram_eigenvalue"].to_numpy() / np.asarray(table.get("process_eigenvalue", np.nan))
    last_close = max(np.flatnonzero(ratio >= 0.5), default=-1)
    return next((int(place) + 1 for place in np.flatnonzero(ratio < 0.5) if place > last_close), None)


def spectrum_figure(
    table: pd.DataFrame,
    last_k: int,
    plain: Plain | None = None,
    *,
    band: pd.DataFrame | None = None,
    intervals: pd.DataFrame | None = None,
    pinned: pd.DataFrame | None = None,
    typical: "pd.Series[float] | None" = None,
    bottom: float | None = None,
    errors: "pd.Series[float] | None" = None,
    status: str = "",
) -> go.Figure:
    """λₖ and μₖ up to `last_k`. `plain` adds ordinary floating point's eigenvalues and their floor.

    `band` has the lower and upper μₖ over replicates, and `intervals` the lower and upper bounds on λₖ.
    The band arrives late, so it never moves an axis. `pinned` is a table to draw as ghosts.
    `bottom` is the foot of the axis, if the curves are to be drawn on another than their own.
    `typical` is the prediction of μₖ, `errors` are its own, and `status` is that of the intervals.
    """
    columns, gram = [column for column in SPECTRA if column in table], table["gram_eigenvalue"]
    traces = [parts.curve(column, table.index, parts.positive(table[column])) for column in columns]
    shown = [table[column].to_numpy()[:last_k] for column in columns]
    if typical is not None:
        traces.append(parts.curve("typical_eigenvalue", typical.index, parts.positive(typical), mode="lines"))
    if errors is not None and (gram > 0).any():
        traces.insert(0, _error_bars(gram[gram > 0], errors))
    faint = {} if pinned is None else {column: parts.positive(pinned[column]) for column in SPECTRA}
    shown.append(in_view(faint, last_k))
    if intervals is not None:  # A lower end can be as good as zero, and would flatten the curves.
        shown.append(intervals["eigenvalue_upper"].to_numpy()[:last_k])
    shapes = _gaps(table, gram, last_k, "μ<sub>k</sub> too small to resolve")
    if not shapes and "process_eigenvalue" in table:
        shapes = _gaps(table, table["process_eigenvalue"], last_k, "λ<sub>k</sub> unknown")
    if plain is not None:
        values, floor = plain
        for quantity, sizes in (("plain_eigenvalue", values), ("plain_negative", -values)):
            if (sizes > 0).any():
                traces.append(parts.curve(quantity, table.index, parts.positive(sizes), mode="markers"))
        shown += [np.abs(values[:last_k]), np.array([floor / 100])]
    title = "Eigenvalue λ<sub>k</sub>, μ<sub>k</sub>" if "process_eigenvalue" in table else "Eigenvalue"
    axis = parts.log_axis(title, np.concatenate(shown))
    bottom = bottom or 10 ** axis["range"][0]
    if band is not None:
        traces.append(_band(band.replace(0, bottom / 10)[band["band_upper"] > 0]))
    if intervals is not None:
        faintly = {"name": f"Interval for λ<sub>k</sub> (ours, {status})", "opacity": 0.55} if status else {}
        traces.append(interval_bars(intervals, bottom / 10) | faintly)
    if plain is not None:
        shapes.append(parts.shade("Rounding floor", "bottom center", y0=bottom, y1=floor))
    return _against_k(table, last_k, ghosts(faint) + traces, axis, shapes)


def ratio_figure(
    table: pd.DataFrame,
    last_k: int,
    *,
    log: bool = False,
    band: pd.DataFrame | None = None,
    pinned: pd.DataFrame | None = None,
    typical: "pd.Series[float] | None" = None,
) -> go.Figure:
    """μₖ/λₖ up to `last_k`, on a linear or a log axis."""
    ratio = eigenvalue_ratio(table)
    scale = parts.positive if log else np.asarray
    faint = {} if pinned is None else {"ratio": scale(eigenvalue_ratio(pinned))}
    shown = np.concatenate([ratio.to_numpy()[:last_k], in_view(faint, last_k), [0.5, 1.4]])
    title = "Gram ÷ process, μ<sub>k</sub>/λ<sub>k</sub>"
    axis = parts.log_axis(title, shown) if log else parts.linear_axis(title, float(np.nanmax(shown)))
    shapes = [
        parts.level(1, "equal", label_below=log),
        *_gaps(table, ratio, last_k, "unknown"),
    ]
    if not log:  # On a long log axis, ½ cannot be told from 1.
        shapes.append(parts.level(0.5, "½", label_below=axis["range"][1] > 4))
    traces = [*ghosts(faint), parts.curve("ratio", table.index, scale(ratio))]
    if typical is not None:
        predicted = scale(typical / table["process_eigenvalue"])
        traces.append(
            parts.curve("typical_eigenvalue", typical.index, predicted, mode="lines", name="Predicted")
        )
    if band is not None:
        band = band.div(table["process_eigenvalue"], axis=0)
        traces.append(_band(band.replace(0, 10 ** (axis["range"][0] - 1)) if log else band))
    return _against_k(table, last_k, traces, axis, shapes)


def _band(band: pd.DataFrame) -> parts.Spec:
    return parts.band(
        "90% of samples",
        band.reindex(range(1, band.index.max() + 1) if len(band) else []),
        VERMILION,
        meta="band",
    )


def _gaps(table: pd.DataFrame, values: "pd.Series[float]", last_k: int, text: str) -> list[parts.Spec]:
    """A shade where `values` end unknown. Words alone where both spectra are exactly zero, which is known."""
    rank, last_k = finite_rank(table), min(last_k, len(table))
    if rank is None or rank >= last_k:
        return parts.unknown_shade(values, last_k, text)
    words = "both exactly zero" if "process_tail" in table else "exactly zero"
    mark = parts.shade_after(rank, last_k, words, narrow=rank > last_k / 2, position="middle center")
    return [*parts.unknown_shade(values[:rank], rank, text), mark | {"fillcolor": "rgba(0, 0, 0, 0)"}]


def _against_k(
    table: pd.DataFrame, last_k: int, traces: list[parts.Spec], y: parts.Spec, shapes: list[parts.Spec]
) -> go.Figure:
    """A figure up to `last_k`, with a line at the k where the spectra part."""
    parting = [] if (k := parting_k(table)) is None else [parts.k_mark(k, last_k)]
    return parts.figure(traces, xaxis=parts.k_axis(last_k), yaxis=y, shapes=shapes + parting)


def _error_bars(values: "pd.Series[float]", errors: "pd.Series[float]") -> parts.Spec:
    """Usually too short to see, so the legend gives the longest."""
    errors = errors.loc[values.index]
    ends = np.column_stack([values - errors, values + errors, np.full(len(values), np.nan)])
    worst = float((errors / values).max())
    power = math.floor(math.log10(max(worst, 1e-17))) + 1
    size = f"{math.ceil(100 * worst)}%" if worst >= 0.01 else f"10<sup>−{-power}</sup>"
    return parts.curve(
        "numerical_error",
        np.repeat(values.index.to_numpy(), 3),
        ends.ravel(),
        name=f"Numerical error (under {size} of μ<sub>k</sub>)",
        hovertemplate="%{text}",
        text=[f"± {error:.1e}" for error in errors for _ in range(3)],
    )


def interval_bars(intervals: pd.DataFrame, bottom: float) -> parts.Spec:
    """An upright bar with caps at each k. Lower ends stop at `bottom`, which is out of view."""
    ends = np.column_stack([intervals.clip(lower=bottom).to_numpy(), np.full(len(intervals), np.nan)])
    return parts.curve(
        "eigenvalue_upper",
        np.repeat(intervals.index.to_numpy(), 3),
        ends.ravel(),
        meta="intervals",
        hovertemplate="%{text}",
        text=[f"{low:.3g} to {high:.3g}" for low, high in intervals.to_numpy() for _ in range(3)],
    )


def residuals_figure(
    table: pd.DataFrame,
    last_k: int,
    *,
    log: bool = True,
    tight: bool = False,
    pinned: pd.DataFrame | None = None,
    names: Mapping[str, str] = {},
    mark: int | None = None,
) -> go.Figure:
    """Each residual and bound that the table has, up to `last_k`, with any other `names` in the legend.

    A `tight` log axis ends near the curves, and not at whole decades. `pinned` is a table to draw as ghosts,
    and `mark` a k to point out.
    """
    scale, order = parts.positive if log else np.asarray, [*RESIDUALS, *OURS, "verdict_bound", "target"]
    curves, faint = (
        {name: scale(source[name]) for name in order if name in source}
        for source in (table, pd.DataFrame() if pinned is None else pinned)
    )
    traces = [parts.curve(name, table.index, values) for name, values in curves.items()]
    for trace in traces:
        trace["name"] = names.get(trace["meta"], trace["name"])
        trace["mode"] = "lines" if trace["meta"] == "target" else trace["mode"]
        if last_k > 30:  # Crowded markers would hide the dashes.
            trace["marker"]["size"] = 3.5
    # The tail's lower bound plunges once the sample can no longer tell the tail from zero. Let it leave.
    shown = np.concatenate([in_view({**each, "process_tail_lower": []}, last_k) for each in (curves, faint)])
    y = (parts.short_log_axis if tight else parts.log_axis)(RESIDUAL, shown)
    fresh, why = table.get("held_out_residual", pd.Series(1.0, table.index)), "too small to resolve"
    if log and (fresh.iloc[:last_k] == 0).any():
        fresh, why = fresh.where(fresh != 0), f"zero, or {why}" if fresh.hasnans else "exactly zero"
    shapes = parts.unknown_shade(fresh, min(last_k, len(table)), f"held-out {why}")
    return parts.figure(
        ghosts(faint) + traces,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=y if log else parts.linear_axis(RESIDUAL, float(np.nanmax(shown)) or 1),
        shapes=[*shapes, parts.k_mark(mark, last_k)] if mark else shapes,
        # Plotly lets a legend that starts in the margin use its width, which makes room for a second column.
        legend=parts.LEGEND if tight else {**parts.LEGEND, "x": -0.15, "xanchor": "left"},
        meta=parts.NO_RESIDUAL,
    )
