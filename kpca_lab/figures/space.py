"""A function as a sum of bumps, and as a sum of eigenfunctions."""

import numpy as np
import plotly.graph_objects as go

from kpca_core.arrays import Vector
from kpca_lab.figures import parts
from kpca_lab.figures.methods import axis
from kpca_lab.figures.scores import literal
from kpca_lab.figures.style import BLUE, GOLD, GREEN, GREY, PURPLE, Style
from kpca_lab.space import BumpFit

_FUNCTION = Style("Their sum g", PURPLE, marker="diamond", width=3.5)
_UP = Style("Bumps, α > 0", BLUE, width=1.3)
_DOWN = Style("α < 0", GOLD, "dash", width=1.3)
_PROBE = Style("Probe κ(z, ·)", GREEN, "dot", width=2.5)
_ROWS = Style("Rows", GREY, "dot", "circle-open", width=1)
_LEGEND = parts.LEGEND | {"itemwidth": 30}
_MARGIN = {"l": 56, "r": 26, "t": 34, "b": 44}
_HEIGHT = 390
_DEPTH = 1e-16  # a squared coefficient below this share of the largest is rounding, and is not drawn


def reach(fit: BumpFit) -> float:
    """How far the main plot goes up and down. Bumps that nearly cancel may go further."""
    seen = max(float(np.abs(fit.y).max()), float(np.abs(fit(fit.grid)).max()), 1.0)
    return 1.05 * float(np.clip(np.abs(fit.function.weights).max(), seen, 2 * seen))


def bumps_figure(fit: BumpFit, z: float) -> go.Figure:
    """The rows, the weighted bumps, their sum, and the probe."""
    dots = {"color": GREY, "size": 4, "opacity": 0.45}
    traces = [_trace(_ROWS, fit.x, fit.y, mode="markers", marker=dots, hoverinfo="skip")]
    offsets = fit.bandwidth * np.sinh(np.linspace(-2.8, 2.8, 81))  # finest at the peak
    shape = np.append(fit.similarity(fit.origin + offsets, fit.origin), np.nan)
    weights = fit.function.weights
    for style, chosen in ((_UP, weights >= 0), (_DOWN, weights < 0)):
        x = np.add.outer(fit.centers[chosen], np.append(offsets, np.nan))
        traces.append(_trace(style, x.ravel(), np.outer(weights[chosen], shape).ravel(), hoverinfo="skip"))
    value, top = fit(np.array([z])), reach(fit)
    point = {"color": GREEN, "size": 12, "symbol": "star"}
    traces += [
        _trace(_FUNCTION, fit.grid, fit(fit.grid)),
        _trace(_PROBE, z + offsets, shape[:-1], fill="tozeroy", fillcolor="rgba(0, 158, 115, 0.12)"),
        _trace(_PROBE, np.array([z]), value, mode="markers", marker=point, name="g(z)"),
    ]
    y = axis(f"{literal(fit.response)}, standardised", range=[-top, top], zeroline=True)
    return _figure(traces, _along(fit), y, hovermode="closest")


def reproducing_figure(fit: BumpFit, z: float) -> go.Figure:
    """Each bump's inner product with the probe, stacked on those before it. They end at g(z)."""
    terms = fit.bumps(z)["term"].to_numpy()
    places, ends = np.arange(1.0, len(terms) + 1), np.cumsum(terms)
    traces = [
        _bars(style, places[chosen], terms[chosen], base=parts.plain_list((ends - terms)[chosen]), name=name)
        for style, chosen, name in ((_UP, terms >= 0, "+"), (_DOWN, terms < 0, "−"))
    ]
    edges, value = np.array([0.4, len(terms) + 0.6]), fit(np.array([z, z]))
    traces.append(_trace(_PROBE, edges, value, name="g(z)", line={"color": GREEN, "width": 2}))
    x = parts.k_axis(len(terms), "Bump i, from left to right")
    y = axis("Running sum of α<sub>i</sub>κ(x<sub>i</sub>, z)", zeroline=True)
    return _figure(traces, x, y, hovermode="closest", barmode="overlay")


def eigenfunction_figure(fit: BumpFit, k: int) -> go.Figure:
    """The k-th eigenfunction, and the multiple of it that has the norm of g."""
    wave = fit.eigenfunctions[:, k - 1]
    most = fit.function.norm * np.sqrt(fit.table["gram_eigenvalue"][k])
    traces = [
        _trace(_ROWS, fit.grid, wave, name=f"φ<sub>{k}</sub>", line={"color": GREY, "dash": "dot"}),
        parts.curve(
            "gram_eigenvalue", fit.grid, most * wave, mode="lines", name=f"φ<sub>{k}</sub> at g's norm"
        ),
        _trace(_FUNCTION, fit.grid, fit(fit.grid), name="g"),
    ]
    # Away from the rows, nothing holds an eigenfunction down.
    top = 1.15 * max(float(fit.peaks[k - 1]), float(np.abs(fit(fit.x)).max()))
    return _figure(traces, _along(fit), axis("Value of the function", range=[-top, top], zeroline=True))


def coefficients_figure(fit: BumpFit, k: int) -> go.Figure:
    """How much of each eigenfunction the response and g hold, beside its eigenvalue."""
    table, last = fit.table, len(fit.table)
    squares = table[["response_coefficient", "function_coefficient"]].to_numpy() ** 2
    response, function = np.where(squares > _DEPTH * squares.max(), squares, np.nan).T
    places, eigenvalues = table.index.to_numpy(), table["gram_eigenvalue"].to_numpy()
    traces = [
        parts.curve("gram_eigenvalue", places, eigenvalues),
        _trace(_ROWS, places, response, mode="lines+markers", name="Response y<sub>k</sub>²"),
        _trace(_FUNCTION, places, function, mode="markers", name="Function g<sub>k</sub>²"),
    ]
    y = parts.log_axis("Eigenvalue, squared coefficient", np.concatenate([eigenvalues, response, function]))
    return _figure(traces, parts.k_axis(last, "Eigenfunction k"), y, shapes=[parts.k_mark(k, last)])


def norm_figure(fit: BumpFit) -> go.Figure:
    """The terms gₖ²/μₖ, and their sum on its way up to α′Kα."""
    table, total = fit.table, fit.function.squared_norm
    places, edges = table.index.to_numpy(), np.array([0.5, len(table) + 0.5])
    line = {"color": PURPLE, "width": 2}
    traces = [
        _bars(_ROWS, places, table["norm_term"].to_numpy(), name="g<sub>k</sub>²/μ<sub>k</sub>"),
        _trace(
            _FUNCTION, places, table["norm_so_far"].to_numpy(), mode="lines+markers", name="Sum", line=line
        ),
        parts.curve("target", edges, [total] * 2, mode="lines", name="α′Kα, from the bumps"),
    ]
    y = parts.linear_axis("Squared norm ‖g‖²", total or 1)
    return _figure(traces, parts.k_axis(len(table), "Eigenfunction k"), y, height=300)


def _trace(style: Style, x: Vector, y: Vector, **overrides: object) -> parts.Spec:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": style.name,
        "x": parts.plain_list(x),
        "y": parts.plain_list(y),
        "line": {"color": style.colour, "dash": style.dash, "width": style.width},
        "marker": {"color": style.colour, "symbol": style.marker, "size": 6},
        **({} if "hoverinfo" in overrides else {"hovertemplate": "%{y:.4g}"}),
        **overrides,
    }


def _bars(style: Style, x: Vector, y: Vector, **more: object) -> parts.Spec:
    heights = parts.plain_list(y)
    return {
        "type": "bar",
        "x": parts.plain_list(x),
        "y": heights,
        "customdata": heights,
        "width": 0.8,
        "marker": {"color": style.colour, "pattern": {"shape": "/" if style is _DOWN else ""}},
        "hovertemplate": "%{customdata:.4g}",
        **more,
    }


def _along(fit: BumpFit) -> parts.Spec:
    return axis(literal(fit.along), range=[float(fit.grid[0]), float(fit.grid[-1])])


def _figure(
    traces: list[parts.Spec], x: parts.Spec, y: parts.Spec, height: int = _HEIGHT, **layout: object
) -> go.Figure:
    return parts.figure(traces, height=height, margin=_MARGIN, legend=_LEGEND, xaxis=x, yaxis=y, **layout)
