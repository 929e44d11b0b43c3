"""The figures of a user's table: spectrum, residuals, stability, learning curve, bandwidths and scores."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.diagnostics.stability import STABLE_ANGLE
from kpca_core.guarantees.records import OVER_RESIDUALS
from kpca_lab.analysis import Analysis
from kpca_lab.figures import parts
from kpca_lab.figures.parts import interval_bars
from kpca_lab.figures.scores import scores_figure
from kpca_lab.figures.style import BLUE, GREEN, GREY, PURPLE, STYLES, VERMILION

__all__ = [
    "bandwidth_figure",
    "learning_figure",
    "residuals_figure",
    "scores_figure",
    "spectrum_figure",
    "stability_figure",
]

_RESIDUAL = "Residual (mean squared distance)"
_HALF_STEP = 2**0.25  # of the bandwidth scan
_SCANNED = {
    1: (VERMILION, "solid", "circle"),
    2: (BLUE, "dash", "square-open"),
    3: (GREEN, "dot", "triangle-up"),
    5: (PURPLE, "dashdot", "diamond"),
    10: (GREY, "longdash", "x-thin-open"),
}


def spectrum_figure(analysis: Analysis) -> go.Figure:
    """An `analysis`'s μₖ with its numerical error and, where they are stated, the intervals for λₖ."""
    table = analysis.table
    values = table["gram_eigenvalue"]
    last_k = _view(values)
    shown = values.to_numpy()
    if "eigenvalue_upper" in table:
        shown = np.append(shown, table["eigenvalue_upper"])
    axis = parts.log_axis("Eigenvalue", shown)
    bottom = 10 ** (axis["range"][0] - 1)
    traces = [parts.curve("gram_eigenvalue", table.index, parts.positive(values))]
    if (values > 0).any():
        traces.insert(0, _error_bars(values[values > 0], analysis.study.errors["gram_eigenvalue"]))
    if "eigenvalue_upper" in table:
        name = f"Interval for λ<sub>k</sub> (ours, {analysis.validity['eigenvalue_upper']})"
        bars = interval_bars(table[["eigenvalue_lower", "eigenvalue_upper"]], bottom)
        traces.insert(0, bars | {"name": name, "opacity": 0.55})
    shapes = _gaps(values, last_k, "μ<sub>k</sub> too small to resolve")
    return parts.figure(traces, xaxis=parts.k_axis(last_k), yaxis=axis, shapes=shapes)


def residuals_figure(analysis: Analysis, *, every: bool = True) -> go.Figure:
    """An `analysis`'s training and held-out residuals, under its bounds, with the verdict's target.

    Unless it is to have `every` curve, its bounds are Theorem 6 and the verdict's.
    """
    table, verdict = analysis.table, analysis.verdict
    last_k = _view(table["held_out_residual"])
    if verdict.certified is not None:
        last_k = parts.round_end(max(20, 1.5 * verdict.certified), len(table))
    traces = [
        parts.curve(column, table.index, parts.positive(table[column]))
        for column in ("train_residual", "held_out_residual")
    ]
    if analysis.is_explored:
        traces[1]["name"] = "Cross-validated residual"
    for column in (bound.name for bound in OVER_RESIDUALS):
        if column in table and (every or column == "theorem6"):
            name = f"{STYLES[column].name}: {analysis.validity[column]}"
            traces.append(parts.curve(column, table.index, parts.positive(table[column]), name=name))
    if verdict.bound is not None:
        status = "valid for one k" if analysis.status == "valid" else "indicative"
        traces.append(
            parts.curve(
                "verdict_bound", table.index, parts.positive(verdict.bound), name=f"Verdict's bound: {status}"
            )
        )
    for trace in traces if last_k > 30 else ():  # Crowded markers would hide the dashes.
        trace["marker"]["size"] = 3.5
        trace["line"]["width"] *= 0.75
    shown = np.array([trace["y"][:last_k] for trace in traces], dtype=float)
    shapes = _gaps(table["held_out_residual"], last_k, "held-out too small to resolve")
    if verdict.target > 0:
        target = parts.curve("target", [0, len(table) + 1], [verdict.target] * 2, mode="lines")
        traces.append(target | {"name": f"Target: keep {100 * verdict.keep:.10g}%", "hoverinfo": "skip"})
        del traces[-1]["hovertemplate"]
    if verdict.certified is not None:
        shapes.append(parts.k_mark(verdict.certified, last_k))
    return parts.figure(
        traces,
        height=460,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.short_log_axis(_RESIDUAL, np.append(shown, verdict.target)),
        shapes=shapes,
    )


def stability_figure(stability: pd.DataFrame) -> go.Figure:
    """How far each leading subspace turns in a table of `stability`, with the near-ties ringed."""
    angle, last_k = stability["angle"], _view(stability["angle"] + 1)
    groups = {
        "stable": stability["stable"],
        "unstable": ~stability["stable"] & angle.notna(),
        "near_tie": stability["near_tie"],
    }
    traces = [
        parts.curve(name, angle.index[mask], angle[mask], mode="markers", hovertemplate="%{y:.1f}°")
        for name, mask in groups.items()
        if mask.any()
    ]
    for trace in traces:
        trace["marker"]["size"] = 12 if trace["meta"] == "near_tie" else 7
    limit = parts.curve("target", [0, last_k + 1], [STABLE_ANGLE] * 2, mode="lines", hoverinfo="skip")
    return parts.figure(
        [*traces, limit | {"name": f"Limit, {STABLE_ANGLE:g}°"}],
        xaxis=parts.k_axis(last_k, "Span of the first k components"),
        yaxis={"title": {"text": "Turn in 9 resamples of 10 (degrees)"}, "range": [-4, 95], "dtick": 15},
        shapes=parts.unknown_shade(angle, last_k, "unknown"),
    )


def learning_figure(curve: pd.DataFrame) -> go.Figure:
    """A learning `curve`'s two residuals against the number of training rows."""
    top = float(np.nan_to_num(curve.to_numpy()).max())
    return parts.figure(
        [parts.curve(str(column), curve.index, curve[column]) for column in curve],
        xaxis=parts.short_log_axis("Training rows, m", curve.index),
        yaxis=parts.linear_axis(_RESIDUAL, top or 1) | {"exponentformat": "power"},
    )


def bandwidth_figure(analysis: Analysis, scan: pd.DataFrame) -> go.Figure:
    """A `scan`'s leading eigenvalues, with the useless ends shaded and the `analysis`'s bandwidth marked."""
    if analysis.b is None:
        raise ValueError("analysis has a kernel without a bandwidth")
    widths, used = scan.index.to_numpy(dtype=float), 1 / math.sqrt(2 * analysis.b)
    traces = [
        parts.curve(
            "gram_eigenvalue",
            widths,
            parts.positive(scan[k]),
            name=f"μ<sub>{k}</sub>",
            line={"color": colour, "dash": dash, "width": 2},
            marker={"color": colour, "symbol": marker, "size": 6},
        )
        for k, (colour, dash, marker) in _SCANNED.items()
        if k in scan
    ]
    axis = parts.log_axis("Eigenvalue μ<sub>k</sub>", np.array([t["y"] for t in traces], dtype=float))
    ends = [10**end for end in axis["range"]]
    mark = parts.curve("target", [used] * 2, ends, mode="lines", name=f"In use, h = {used:.3g}")
    del mark["hovertemplate"]
    shapes = []
    for regime in ("near identity", "near constant"):
        if (inside := widths[scan["regime"] == regime]).size:
            extent = {"x0": float(inside.min()) / _HALF_STEP, "x1": float(inside.max()) * _HALF_STEP}
            shapes.append(parts.shade(f"K {regime}", "bottom center", yref="paper", y0=0, y1=1, **extent))
            if inside.size < 4:  # Too narrow for words across it.
                upright = {"textangle": -90, "xanchor": "center", "yanchor": "middle"}
                shapes[-1]["label"] |= upright | {"textposition": "middle center"}
    return parts.figure(
        [*traces, mark | {"hoverinfo": "skip"}],
        xaxis=parts.short_log_axis("Bandwidth h = 1/√(2b)", np.append(widths, used)),
        yaxis=axis,
        shapes=shapes,
    )


def _view(values: "pd.Series[float]") -> int:
    """The last k of a view that has every positive value, and room to say why there are no more."""
    drawn = values.index[values > 0]
    return parts.round_end(1.3 * (drawn[-1] if len(drawn) else 0), len(values))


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


def _gaps(values: "pd.Series[float]", last_k: int, text: str) -> list[parts.Spec]:
    """Say why a curve on a log axis stops: it is unknown there, or exactly zero."""
    nonzero = values.where(values != 0)
    if (values.iloc[:last_k] == 0).any():
        text = "zero, or too small to resolve" if values.isna().any() else "exactly zero"
    return parts.unknown_shade(nonzero, last_k, text)
