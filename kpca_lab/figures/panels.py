"""A kernel method beside its linear one: each one's view of the rows, and their scores."""

import numpy as np
import plotly.graph_objects as go

from kpca_core._utils.arrays import Vector
from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES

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
        "x": -0.2 * bool(name),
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
