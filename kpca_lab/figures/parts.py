"""The traces, axes and marks that figures are made of, as Plotly's plain dictionaries."""

import html
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from kpca_core.common import Vector
from kpca_lab._internals.plotly import LazyFigure
from kpca_lab.figures import parts
from kpca_lab.figures.style import GREY, SHADE, STYLES, Style

Spec = dict[str, Any]

# A view ends at one of a few round values of k, so that its axis seldom moves with a slider.
_ROUND_ENDS = (10, 20, 30, 40, 60, 80)
_GUIDE: Spec = {"type": "line", "line": {"color": GREY, "width": 1, "dash": "dot"}}
_ACROSS, _UP = {"xref": "paper", "x0": 0, "x1": 1}, {"yref": "paper", "y0": 0, "y1": 1}
LEGEND = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"}
_LONGEST_NAME = 40
# The `meta` of a figure of residuals, and of one that divides by them.
_SPANNED = "the components kept span all that this kernel sees of the data, so every residual is zero"
NO_RESIDUAL = {"why": f"{_SPANNED}, or too small to resolve, and a log axis cannot show that"}
NO_RATIO = {"why": f"{_SPANNED}, or too small to resolve, and nothing can be divided by it"}


def round_end(k: float, available: int) -> int:
    """The last k of a view that shows at least `k` of the `available` components."""
    return min(available, next((end for end in _ROUND_ENDS if end >= k), available))


def plain_list(values: ArrayLike) -> list[float | None]:
    """Numbers for a trace, with a gap for each one that is unknown."""
    return [value if math.isfinite(value) else None for value in np.asarray(values, dtype=float).tolist()]


def positive(values: ArrayLike) -> NDArray[np.float64]:
    """The values that a log axis can show, and gaps for the rest. Plotly would plunge towards a zero."""
    numbers = np.asarray(values, dtype=float)
    return np.where((numbers > 0) & (numbers < np.inf), numbers, np.nan)


def curve(quantity: str | Style, x: ArrayLike, y: ArrayLike, **overrides: Any) -> Spec:
    """A trace in a quantity's own style, or in another. Plotly would let a template overrule `hoverinfo`."""
    style, meta = (STYLES[quantity], quantity) if isinstance(quantity, str) else (quantity, None)
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": style.name,
        "meta": meta,
        "x": plain_list(x),
        "y": plain_list(y),
        "line": {"color": style.colour, "dash": style.dash, "width": style.width},
        "marker": {"color": style.colour, "symbol": style.marker, "size": 6},
        **({} if "hoverinfo" in overrides else {"hovertemplate": "%{y:.4g}"}),
        **overrides,
    }


def with_bars(trace: Spec, above: ArrayLike, below: ArrayLike | None = None) -> Spec:
    """A `curve` with error bars in its colour. Unless told, they reach as far below it as above."""
    bars = {"array": plain_list(above), "color": trace["line"]["color"], "thickness": 1, "width": 2}
    return trace | {"error_y": bars if below is None else bars | {"arrayminus": plain_list(below)}}


def area(name: str, x: ArrayLike, y: ArrayLike, colour: str, **more: Any) -> Spec:
    """A band: the inside of a closed outline."""
    filled = {"type": "scatter", "mode": "none", "fill": "toself", "fillcolor": colour, "hoverinfo": "skip"}
    return filled | {"name": name, "x": plain_list(x), "y": plain_list(y), **more}


def k_axis(last_k: int, title: str = "Component k") -> Spec:
    step = next((step for step in (1, 5, 10, 20, 50, 100, 200) if last_k <= 6 * step + 4), 500)
    return {
        "title": {"text": title},
        "range": [0.5, last_k + 0.5],
        "tick0": 0,
        "dtick": step,
        "zeroline": False,
        "unifiedhovertitle": {"text": "k = %{x}"},
    }


def log_axis(title: str, shown: ArrayLike) -> Spec:
    """A log axis over whole decades, labelled in powers of ten, that holds every positive value shown."""
    values = np.asarray(shown, dtype=float)
    exponents = np.log10(values[(values > 0) & (values < np.inf)])
    low, high = (math.floor(exponents.min()), math.ceil(exponents.max())) if exponents.size else (-1, 0)
    low = min(low, high - 1)
    span = high - low
    return {
        "title": {"text": title},
        "type": "log",
        "range": [low - 0.03 * span, high + 0.03 * span],
        "exponentformat": "power",
        "minexponent": 0,
        "tick0": 0,
        "dtick": next((step for step in (1, 2, 5, 10, 20) if span <= 8 * step), 50),
    }


def linear_axis(title: str, top: float) -> Spec:
    return {"title": {"text": title}, "range": [-0.02 * top, 1.1 * top]}


def _label(text: str, position: str) -> Spec:
    return {"text": text, "textposition": position, "font": {"color": GREY}}  # The theme sets the size.


def level(y: float, text: str, *, label_below: bool = False) -> Spec:
    """A labelled line across the plot."""
    label = _label(text, "end") | {"yanchor": "top" if label_below else "bottom"}
    return _GUIDE | _ACROSS | {"y0": y, "y1": y, "label": label}


def upright(x: float, text: str, side: str = "left", padding: int = 3) -> Spec:
    """A line up the plot, which its label's `side` touches."""
    label = _label(text, "start") | {"textangle": 0, "xanchor": side, "yanchor": "bottom", "padding": padding}
    return _GUIDE | _UP | {"x0": x, "x1": x, "label": label}


def k_mark(k: int, last_k: int) -> Spec:
    """A labelled line up the plot at `k`. The label goes on the side that has room."""
    return upright(k, f"k = {k}", "right" if k > last_k / 4 else "left", padding=12)


def shade(text: str, position: str, **extent: Any) -> Spec:
    """A labelled grey rectangle behind the data, from `x0` to `x1` or from `y0` to `y1`."""
    box = {"type": "rect", "layer": "below", "fillcolor": SHADE, "line": {"width": 0}}
    return box | (_UP if "x0" in extent else _ACROSS) | {"label": _label(text, position), **extent}


def shade_after(k: int, last_k: int, text: str, *, narrow: bool, position: str = "bottom left") -> Spec:
    """Shade the view past `k`. The label is at `position`, or on its side if the shade is `narrow`."""
    band = shade(text, "middle center" if narrow else position, x0=k + 0.5, x1=last_k + 0.5)
    if narrow:
        band["label"] |= {"textangle": -90, "xanchor": "center", "yanchor": "middle"}
    return band


def unknown_shade(values: "pd.Series[float]", last_k: int, text: str) -> list[Spec]:
    """Shade the end of the view, if rounding hides the values there. A wide shade has room under curves."""
    known = np.flatnonzero(values.notna().to_numpy())
    k = int(known[-1]) + 1 if known.size else 0
    return [shade_after(k, last_k, text, narrow=k >= last_k / 2)] if k < last_k else []


def figure(traces: Sequence[Spec], *, height: int = 420, **layout: Any) -> go.Figure:
    """Assemble a figure. Plotly's validation would cost more than the study, so the tests run it instead."""
    frame = {
        # Empty, so that Plotly's large default is not copied in. The page's theme fills it.
        "template": {"layout": {"font": {"size": 13}}},
        "height": height,
        "margin": {"l": 60, "r": 30, "t": 34, "b": 48},
        "showlegend": True,
        "legend": LEGEND,
        "modebar": {"orientation": "v"},
        "hovermode": "x unified",
    }
    return LazyFigure({"data": list(traces), "layout": frame | layout})


def nothing_drawn(drawn: go.Figure) -> str:
    """The sentence that stands in for a figure with no value on its axes; or ''.

    Its `meta` may give a `why`.
    """
    spec = drawn.to_dict()
    least = 0 if spec["layout"].get("yaxis", {}).get("type") == "log" else -math.inf
    curves = (trace for trace in spec["data"] if trace.get("showlegend", True) or len(spec["data"]) == 1)
    heights = (y for trace in curves for y in trace.get("y", ()) if y is not None)
    if any(isinstance(y, str) or y > least for y in heights):
        return ""
    why = spec["layout"].get("meta", {}).get("why", "every value is exactly zero, or too small to resolve")
    return f"There is nothing to draw: {why}."


def literal(text: str) -> str:
    """A user's text, such that Plotly reads no tag, formula or template in it. A long one is cut short."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(text) > _LONGEST_NAME:
        text = f"{text[: _LONGEST_NAME - 13]}…{text[-12:]}"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")


def band(name: str, ends: pd.DataFrame, colour: str, **more: Any) -> Spec:
    """Between two columns: one closed outline for each run of rows in which both are known."""
    x: list[float] = []
    y: list[float] = []
    is_known = ends.notna().all(axis=1)
    for _, run in ends[is_known].groupby((~is_known).cumsum()):
        places = run.index.to_numpy(dtype=float)
        if len(run) == 1:  # An outline needs some width.
            run, places = run.iloc[[0, 0]], places + np.array([-0.2, 0.2])
        x += [*places, *places[::-1], np.nan]
        y += [*run.iloc[:, 0], *run.iloc[::-1, 1], np.nan]
    return area(name, x, y, colour, opacity=0.2, mode="lines", line={"width": 0}, **more)


def with_errors(drawn: go.Figure, errors: "Mapping[str, pd.Series[float]]") -> go.Figure:
    """The figure with a band of these `errors`, by k, around the curve of each quantity that has them."""
    spec, bands = drawn.to_dict() if errors else {}, list[Spec]()
    for trace in (trace for trace in spec.get("data", ()) if trace.get("meta") in errors):
        values = pd.Series(trace["y"], trace["x"], dtype=float)
        error = errors[trace["meta"]].reindex(values.index)
        ends = pd.concat([values - error, values + error], axis=1)
        own = {"meta": f"{trace['meta']}_error", "legendgroup": "error", "showlegend": not bands}
        bands.append(band("Error of an estimate", ends, trace["line"]["color"], **own))
    return LazyFigure(spec | {"data": [*spec["data"], *bands]}) if bands else drawn


def log_log(drawn: go.Figure, wanted: bool = True) -> go.Figure:
    """A figure against k, with k on a log axis too if that is `wanted`."""
    if not wanted:
        return drawn
    spec = drawn.to_dict()
    axis = spec["layout"]["xaxis"]
    ticks = [
        k for power in range(5) for k in (10**power * np.array([1, 2, 5])).tolist() if k < axis["range"][1]
    ]
    ends = [math.log10(0.9), math.log10(1.03 * axis["range"][1])]
    axis = axis | {
        "type": "log",
        "range": ends,
        "tickmode": "array",
        "tickvals": ticks,
        "ticktext": list(map(str, ticks)),
    }
    return LazyFigure(spec | {"layout": spec["layout"] | {"xaxis": axis}})


def short_log_axis(title: str, shown: ArrayLike) -> Spec:
    """A log axis that ends near its values. Under two decades, powers of ten alone are too few ticks."""
    values = np.asarray(shown, dtype=float)
    values = values[values > 0] if (values > 0).any() else np.ones(1)
    low, high = math.log10(values.min()), math.log10(values.max())
    margin = max(0.075, 0.025 * (high - low))
    low, high = low - margin, high + margin
    axis = log_axis(title, values) | {"range": [low, high], "hoverformat": ".6~g"}
    if high - low < 2:
        round_values = np.outer(10.0 ** np.arange(math.floor(low), high), [1, 2, 5]).ravel()
        ticks = round_values[(round_values >= 10**low) & (round_values <= 10**high)]
        if ticks.size < 2:  # Evenly spaced round values, about three to six of them.
            step = 10.0 ** math.floor(math.log10((10**high - 10**low) / 2))
            step *= 1 if 10**high - 10**low < 7 * step else 2 if 10**high - 10**low < 14 * step else 5
            ticks = step * np.arange(math.ceil(10**low / step), 10**high / step)
        axis |= {"tickmode": "array", "tickvals": ticks.tolist(), "ticktext": [f"{t:,.6g}" for t in ticks]}
    return axis


def end_label(text: str, x: float, y: float, colour: str) -> Spec:
    """Words to the right of a curve's end, in place of a legend. They may run into the margin."""
    where = {
        "type": "scatter",
        "mode": "text",
        "x": [x],
        "y": [y],
        "textposition": "middle right",
        "cliponaxis": False,
    }
    return where | {"text": [text], "textfont": {"color": colour}, "showlegend": False, "hoverinfo": "skip"}


HEIGHT = 400
_MARGIN = {"l": 48, "r": 26, "t": 34, "b": 44}


def panel(
    name: str,
    traces: list[parts.Spec],
    x: parts.Spec,
    y: parts.Spec,
    *,
    height: int = HEIGHT,
    **layout: object,
) -> go.Figure:
    """One of the plots that stand side by side. `name` leads its legend."""
    legend = parts.LEGEND | {
        "title": {"text": f"<b>{name}</b>" if name else ""},
        "x": -0.2 if name else 0,
        "xanchor": "left",
    }
    if name:  # The name's row has room for the buttons, and the legend's entries may then take the width.
        layout["modebar"] = {"orientation": "h"}
    return parts.figure(
        traces, height=height, margin=_MARGIN, hovermode="closest", legend=legend, xaxis=x, yaxis=y, **layout
    )


def axis(title: str, **more: object) -> parts.Spec:
    return {"title": {"text": title}, "zeroline": False, "exponentformat": "power", **more}


def dots(quantity: str, x: Vector, y: Vector, **overrides: object) -> parts.Spec:
    """A cloud of rows in a quantity's style."""
    style = STYLES[quantity]
    marker = {"color": style.colour, "symbol": style.marker, "size": 6 if len(x) < 500 else 4, "opacity": 0.7}
    return (
        parts.curve(quantity, x, y, mode="markers", marker=marker, hovertemplate="%{x:.3g}, %{y:.3g}")
        | overrides
    )


def padded_range(values: Vector) -> list[float]:
    """An axis's range that holds the values, with a little room."""
    pad = 0.06 * float(np.ptp(values)) or 0.5
    return [float(values.min()) - pad, float(values.max()) + pad]


GESTURES = Path(__file__).with_name("gestures.js").read_text(encoding="utf-8")


def handles(style: Style, x: ArrayLike, y: ArrayLike, *, slides: bool = False) -> parts.Spec:
    """A figure's last trace: points to drag. If they only slide, they keep their height."""
    marker = {
        "color": style.colour,
        "symbol": style.marker,
        "size": 15,
        "line": {"color": "white", "width": 1.5},
    }
    meta = "sliding_handles" if slides else "handles"
    return parts.curve(
        style, x, y, mode="markers", marker=marker, meta=meta, hoverinfo="skip", cliponaxis=False
    )


def with_height(drawn: go.Figure, height: int) -> go.Figure:
    """The figure at another `height`, unless that is 0."""
    spec = drawn.to_dict()
    return LazyFigure(spec | {"layout": spec["layout"] | {"height": height}}) if height else drawn
