"""The traces, axes and marks that figures are made of, as Plotly's plain dictionaries."""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from kpca_lab._internals.plotly import LazyFigure
from kpca_lab.figures.style import GREY, SHADE, STYLES

Spec = dict[str, Any]

# A view ends at one of a few round values of k, so that its axis seldom moves with a slider.
_ROUND_ENDS = (10, 20, 30, 40, 60, 80)
_GUIDE = {"color": GREY, "width": 1, "dash": "dot"}
LEGEND = {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom", "traceorder": "normal"}
_LONGEST_NAME = 40


def round_end(k: float, available: int) -> int:
    """The last k of a view that shows at least `k` of the `available` components."""
    return min(available, next((end for end in _ROUND_ENDS if end >= k), available))


def plain_list(values: ArrayLike) -> list[float | None]:
    """Numbers for a trace, with a gap for each one that is unknown."""
    return [value if math.isfinite(value) else None for value in np.asarray(values, dtype=float).tolist()]


def positive(values: ArrayLike) -> NDArray[np.float64]:
    """The values that a log axis can show, and gaps for the rest. Plotly would plunge towards a zero."""
    numbers = np.asarray(values, dtype=float)
    return np.where(numbers > 0, numbers, np.nan)


def curve(quantity: str, x: ArrayLike, y: ArrayLike, **overrides: Any) -> Spec:
    """A trace in the quantity's own style. Plotly would let a template overrule `hoverinfo`."""
    style = STYLES[quantity]
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": style.name,
        "meta": quantity,
        "x": plain_list(x),
        "y": plain_list(y),
        "line": {"color": style.colour, "dash": style.dash, "width": style.width},
        "marker": {"color": style.colour, "symbol": style.marker, "size": 6},
        **({} if "hoverinfo" in overrides else {"hovertemplate": "%{y:.4g}"}),
        **overrides,
    }


def k_axis(last_k: int, title: str = "Component k") -> Spec:
    step = next((step for step in (1, 5, 10) if last_k <= 6 * step + 4), 20)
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
    exponents = np.log10(values[values > 0])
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
    return {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": y,
        "y1": y,
        "line": _GUIDE,
        "label": {**_label(text, "end"), "yanchor": "top" if label_below else "bottom"},
    }


def k_mark(k: int, last_k: int) -> Spec:
    """A labelled line up the plot at `k`. The label goes on the side that has room."""
    label = {"textangle": 0, "xanchor": "right" if k > last_k / 4 else "left", "yanchor": "bottom"}
    return {
        "type": "line",
        "yref": "paper",
        "x0": k,
        "x1": k,
        "y0": 0,
        "y1": 1,
        "line": _GUIDE,
        "label": {**_label(f"k = {k}", "start"), **label, "padding": 12},
    }


def shade(text: str, position: str, **extent: Any) -> Spec:
    """A labelled grey rectangle behind the data."""
    return {
        "type": "rect",
        "layer": "below",
        "fillcolor": SHADE,
        "line": {"width": 0},
        "label": _label(text, position),
        **extent,
    }


def unknown_shade(values: "pd.Series[float]", last_k: int, text: str) -> list[Spec]:
    """Shade the end of the view, if rounding hides the values there."""
    known = np.flatnonzero(values.notna().to_numpy())
    last_known = int(known[-1]) + 1 if known.size else 0
    if last_known >= last_k:
        return []
    band = shade(text, "middle center", yref="paper", y0=0, y1=1, x0=last_known + 0.5, x1=last_k + 0.5)
    if last_known < last_k / 2:  # A wide band has room under the falling curves.
        band["label"]["textposition"] = "bottom left"
    else:
        band["label"] |= {"textangle": -90, "xanchor": "center", "yanchor": "middle"}
    return [band]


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


def interval_bars(intervals: pd.DataFrame, bottom: float) -> Spec:
    """An upright bar with caps at each k. Lower ends stop at `bottom`, which is out of view."""
    ends = np.column_stack([intervals.clip(lower=bottom).to_numpy(), np.full(len(intervals), np.nan)])
    return curve(
        "eigenvalue_upper",
        np.repeat(intervals.index.to_numpy(), 3),
        ends.ravel(),
        meta="intervals",
        hovertemplate="%{text}",
        text=[f"{low:.3g} to {high:.3g}" for low, high in intervals.to_numpy() for _ in range(3)],
    )


def literal(text: str) -> str:
    """A user's text, such that Plotly reads no tag, formula or template in it. A long one is cut short."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(text) > _LONGEST_NAME:
        text = f"{text[: _LONGEST_NAME - 13]}…{text[-12:]}"
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")
