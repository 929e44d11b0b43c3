"""The figures of kernel PCA on a user's table."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core.common import checks
from kpca_core.diagnostics.noise import SHUFFLES
from kpca_core.diagnostics.stability import STABLE_ANGLE
from kpca_core.forecast import Forecast
from kpca_core.guarantees.records import OVER_RESIDUALS
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.noise import AboveNoise
from kpca_lab.figures import parts, spectra
from kpca_lab.figures.parts import literal
from kpca_lab.figures.style import BLUE, GREEN, GREY, LOOKS, PURPLE, STYLES, VERMILION, Style

__all__ = [
    "bandwidth_figure",
    "learning_figure",
    "residuals_figure",
    "scores_figure",
    "spectrum_figure",
    "stability_figure",
]

_HALF_STEP = 2**0.25  # of the bandwidth scan
_SCANNED = {
    1: (VERMILION, "solid", "circle"),
    2: (BLUE, "dash", "square-open"),
    3: (GREEN, "dot", "triangle-up"),
    5: (PURPLE, "dashdot", "diamond"),
    10: (GREY, "longdash", "x-thin-open"),
}


def spectrum_figure(analysis: Analysis) -> go.Figure:
    """The Gram eigenvalues of an `analysis` with their numerical errors, and any intervals for λₖ."""
    table, errors = analysis.table, analysis.study.errors["gram_eigenvalue"]
    status = analysis.validity.get("eigenvalue_upper", "") if "eigenvalue_upper" in table else ""
    intervals = table[["eigenvalue_lower", "eigenvalue_upper"]] if status else None
    last_k = _view(table["gram_eigenvalue"])
    return spectra.spectrum_figure(table, last_k, intervals=intervals, errors=errors, status=status)


def residuals_figure(analysis: Analysis, *, every: bool = True) -> go.Figure:
    """The training and held-out residuals of an `analysis`, under its bounds, with the verdict's target.

    Without `every`, the only bounds are Theorem 6 and the verdict's.
    """
    table, verdict, is_valid = analysis.table, analysis.verdict, analysis.status == "valid"
    bounds = [b.name for b in OVER_RESIDUALS if b.name in table and (every or b.name == "theorem6")]
    names = {name: f"{STYLES[name].name}: {analysis.validity[name]}" for name in bounds} | {
        "verdict_bound": "Verdict's bound: " + ("valid for one k" if is_valid else "indicative"),
        "target": f"Target: keep {100 * verdict.keep:.10g}%",
    }
    if analysis.is_explored:
        names["held_out_residual"] = "Cross-validated residual"
    own = {"verdict_bound": verdict.bound, "target": verdict.target or None}
    shown = table[["train_residual", "held_out_residual", *bounds]]
    shown = shown.assign(**{name: values for name, values in own.items() if values is not None})
    k = verdict.certified
    last_k = parts.round_end(max(20, 1.5 * k), len(table)) if k else _view(table["held_out_residual"])
    return spectra.residuals_figure(shown, last_k, tight=True, names=names, mark=k)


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


def noise_figure(found: AboveNoise) -> go.Figure:
    """The eigenvalues against those of the shuffled copies, with a line after the last that stands out."""
    last_k = parts.round_end(max(2 * found.count, 10), len(found.spectra))
    table = found.spectra[:last_k]
    own = parts.curve("gram_eigenvalue", table.index, table["gram_eigenvalue"], name="Your table")
    top = parts.curve("shuffled", table.index, table["shuffled_high"], mode="lines", showlegend=False)
    return parts.figure(
        [own, top, parts.band(f"{SHUFFLES} shuffled copies", table.iloc[:, 1:], GREY) | {"opacity": 0.35}],
        xaxis=parts.k_axis(last_k),
        yaxis=parts.short_log_axis("Eigenvalue μ<sub>k</sub>", table.to_numpy().ravel()),
        shapes=[parts.upright(found.count + 0.5, "no longer above")] if found.count < last_k else [],
    )


def loadings_figure(loadings: pd.DataFrame) -> go.Figure:
    """Each component's correlation with the few columns that any of them follows most closely."""
    closest = np.argsort(-loadings.abs().to_numpy(), axis=0, kind="stable")[: 9 // max(loadings.shape[1], 1)]
    shown = loadings.iloc[pd.unique(closest.T.ravel())[::-1]]
    places, names = list(range(len(shown))), [literal(name) for name in shown.index]
    traces: list[parts.Spec] = [
        parts.curve(Style(f"Component {k}", colour, marker=symbol), values, places, mode="markers")
        | {"text": names, "hovertemplate": "%{text}: %{x:.2f}"}
        for (k, values), (colour, symbol) in zip(shown.items(), LOOKS, strict=False)
    ]
    for trace in traces:
        trace["marker"]["size"] = 9
    x = {"title": {"text": "Correlation with the scores"}, "range": [-1.05, 1.05], "dtick": 0.5}
    y = {"tickvals": places, "ticktext": names, "range": [-0.6, len(places) - 0.4], "zeroline": False}
    return parts.figure(traces, xaxis=x, yaxis=y | {"automargin": True}, hovermode="closest")


def forecast_figure(forecast: Forecast, rows: int, *, backtest: bool = False) -> go.Figure:
    """The sample's eigenvalues under the forecast for so many `rows`, or else under that from its halves."""
    table = forecast.backtest if backtest else forecast.at(rows)
    reach = forecast.backtest["error"]
    last_k = _view(table["gram_eigenvalue"] if backtest or reach.isna().all() else reach + 1)
    table, k = table[:last_k].drop(columns="error", errors="ignore"), table.index[:last_k]
    own = parts.positive(table["gram_eigenvalue"])
    traces = [parts.curve("gram_eigenvalue", k, own, mode="markers", name=f"Your {forecast.m:,} rows")]
    if backtest:
        traces.append(parts.curve("shuffled", k, table["half"], mode="lines", name="Half of them"))
        traces.append(parts.curve("forecast", k, table["from_half"], mode="lines", name="Forecast from half"))
    else:
        traces.append(
            parts.curve("forecast", k, table["forecast"], mode="lines", name=f"Forecast for {rows:,}")
        )
        traces.append(parts.band("Its band", table[["forecast_low", "forecast_high"]], PURPLE))
    return parts.figure(
        traces,
        xaxis=parts.k_axis(last_k),
        yaxis=parts.short_log_axis("Eigenvalue μ<sub>k</sub>", table.to_numpy().ravel()),
        shapes=parts.unknown_shade(reach[:last_k], last_k, "forecast unknown"),
    )


def learning_figure(
    curve: pd.DataFrame, k: int | None = None, ahead: "pd.Series[float] | None" = None
) -> go.Figure:
    """A learning `curve`'s two residuals of `k` components, and any forecast `ahead`, by the rows."""
    top = float(np.nan_to_num(curve.to_numpy()).max())
    traces = [parts.curve(str(column), curve.index, curve[column]) for column in curve]
    if ahead is not None:
        traces.append(parts.curve("forecast", ahead.index, ahead, mode="lines"))
    return parts.figure(
        traces,
        xaxis=parts.short_log_axis(
            "Training rows, m", [*curve.index, *([] if ahead is None else ahead.index)]
        ),
        yaxis=parts.linear_axis(f"Residual at k = {k}" if k else spectra.RESIDUAL, top or 1)
        | {"exponentformat": "power"},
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


MOST_POINTS = 4000

Group = tuple[str, NDArray[np.bool_], parts.Spec]


def scores_figure(
    analysis: Analysis, scores: pd.DataFrame, x: int = 1, y: int = 2, colour: str | None = None
) -> go.Figure:
    """Component `y` of an `analysis`'s `scores` against `x`, coloured by the column `colour` or by the split.

    With a single component, the residual takes the place of the second.
    """
    count = len(analysis.table)
    if colour is not None and colour not in analysis.data.frame:
        raise ValueError(f"colour must be a column of {analysis.data.name}; got “{colour}”")
    columns = {
        "x": f"score_{checks.whole('x', x, most=count)}",
        "y": "residual" if count == 1 else f"score_{checks.whole('y', y, most=count)}",
    }
    titles = {axis: column.replace("score_", "Score on component ") for axis, column in columns.items()}
    drawn = np.sort(np.random.default_rng(analysis.choices.seed).permutation(len(scores))[:MOST_POINTS])
    if len(drawn) < len(scores):
        titles["x"] += f" (a random {len(drawn):,} of the {len(scores):,} rows)"
    for axis, column in columns.items():
        if scores[column].isna().all():
            titles[axis] += ": too small to resolve"
    some = scores.iloc[drawn]
    hover = np.array(_hover(analysis, some, drawn), dtype=object)
    values = (scores["set"] if colour is None else analysis.column(colour)).iloc[drawn]
    graded = pd.api.types.is_numeric_dtype(values) and values.nunique() > len(LOOKS)
    title = "" if colour is None else literal(colour)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            **{axis: parts.plain_list(some[column][mask]) for axis, column in columns.items()},
            "text": hover[mask].tolist(),
            "marker": {"size": 7 if len(drawn) < 1000 else 4.5, "opacity": 0.8, **marker},
            "showlegend": "colorscale" not in marker,
            "hovertemplate": "%{text}<br>%{x:.4g}, %{y:.4g}",
        }
        for name, mask, marker in (_graded(values, title) if graded else _classes(values, colour is None))
        if mask.any()
    ]
    figure = parts.figure(
        traces,
        height=480,
        hovermode="closest",
        xaxis={"title": {"text": titles["x"]}, "zeroline": False, "exponentformat": "power"},
        yaxis={"title": {"text": titles["y"].capitalize()}, "zeroline": False, "exponentformat": "power"},
    )
    if title and not graded:
        figure.update_layout(legend_title_text=title)
    return figure


def _hover(analysis: Analysis, some: pd.DataFrame, drawn: NDArray[np.intp]) -> list[str]:
    words = [f"row {row}, {part}" for row, part in zip(some["row"], some["set"], strict=True)]
    name = next((column.name for column in analysis.data.columns if column.identifies_rows), None)
    if name is None:
        return words
    names = analysis.column(name).iloc[drawn]
    return [
        where if pd.isna(value) else f"{literal(_name(value))} ({where})"
        for value, where in zip(names, words, strict=True)
    ]


def _name(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _graded(values: "pd.Series[float]", title: str) -> list[Group]:
    known = np.isfinite(values.to_numpy(dtype=float))
    marker = {
        "color": values[known].tolist(),
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 14},
    }
    return [(title, known, marker), ("(missing)", ~known, {"color": GREY, "symbol": "x-thin-open"})]


def _classes(values: pd.Series, in_order_met: bool) -> list[Group]:
    """A group for each of the commonest values, one for the rest, and one for the missing."""
    counts = values.value_counts()
    common = list(counts.index[: len(LOOKS)])
    order = list(values.unique()) if in_order_met else sorted(common, key=lambda v: (isinstance(v, str), v))
    groups: list[Group] = [
        (literal(_name(value)), values.isin([value]).to_numpy(), {"color": colour, "symbol": symbol})
        for value, (colour, symbol) in zip(order, LOOKS, strict=False)
    ]
    missing = values.isna().to_numpy()
    rest = ~values.isin(common).to_numpy() & ~missing
    return [
        (f"({len(counts) - len(common):,} other values)", rest, {"color": GREY, "symbol": "circle-open"}),
        *groups,
        ("(missing)", missing, {"color": GREY, "symbol": "x-thin-open"}),
    ]
