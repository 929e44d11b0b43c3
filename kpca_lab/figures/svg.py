"""A Plotly figure of lines and markers as an SVG file, drawn by matplotlib with no browser.

The converter reads the description that the page draws, so the two cannot drift. Words stay text, which
can be searched and edited.
"""

import html
import io
import math
import re
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib.style
import numpy as np
import plotly.graph_objects as go
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MultipleLocator, NullLocator
from matplotlib.transforms import blended_transform_factory

from kpca_lab.figures.parts import Spec

_SIZE = (6.5, 4.0)  # inches: the text width of a one-column paper
_POINTS = 0.7  # in one of Plotly's pixels
_LETTERS_ACROSS = 80  # that fit along the x-axis
_INK = "#444444"
_SETTINGS = {
    "svg.fonttype": "none",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}
_DASHES = {
    "solid": "solid",
    "dot": (0, (1, 1.5)),
    "dash": (0, (4, 2)),
    "longdash": (0, (7, 2)),
    "dashdot": (0, (4, 1.5, 1, 1.5)),
    "longdashdot": (0, (7, 2, 1, 2)),
}
_MARKERS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "star": "*",
    "triangle-up": "^",
    "triangle-down": "v",
    "triangle-left": "<",
    "triangle-right": ">",
    "x-thin": "x",
    "line-ew": "_",
    "line-ns": "|",
}
_SCRIPTS = {
    "sub": str.maketrans("0123456789k", "₀₁₂₃₄₅₆₇₈₉ₖ"),
    "sup": str.maketrans("0123456789−-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻"),
}
# matplotlib's settings belong to the process, and the dashboard's sessions are threads.
_ONE_AT_A_TIME = threading.Lock()


def figure_svg(figure: go.Figure) -> str:
    """The `figure` as an `<svg>` element, which is also a whole file. The same figure gives the same text."""
    description = figure.to_dict()
    # Several figures share one report, so the names of their parts must differ.
    settings = _SETTINGS | {"svg.hashsalt": repr(description["layout"])}
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The viewer's fonts will draw it.
        output = io.StringIO()
        _drawn(description["data"], description["layout"]).savefig(
            output, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    text = output.getvalue()
    return re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :])


def _drawn(traces: Sequence[Spec], layout: Spec) -> Figure:
    canvas = Figure(figsize=_SIZE, layout="constrained")
    axes = canvas.add_subplot()
    axes.set_axisbelow(True)
    axes.grid(color="#E8E8E8", linewidth=0.5)
    axes.set(xscale=layout["xaxis"].get("type", "linear"), yscale=layout["yaxis"].get("type", "linear"))
    drawn = [(_trace(axes, trace), trace) for trace in traces]
    _axis(axes, axes.xaxis, layout["xaxis"])
    _axis(axes, axes.yaxis, layout["yaxis"])
    for shape in layout.get("shapes", ()):
        _shape(axes, shape)
    if entries := [
        (artist, _text(t["name"])) for artist, t in drawn if t.get("showlegend", layout["showlegend"])
    ]:
        artists, names = zip(*entries, strict=True)
        canvas.legend(
            artists,
            names,
            title=_title(layout["legend"]),
            loc="outside upper center",
            ncols=_legend_columns(names),
            frameon=False,
            fontsize=8,
            handlelength=3 if any("lines" in trace.get("mode", "") for trace in traces) else 1,
            columnspacing=1.2,
        )
    return canvas


def _legend_columns(names: Sequence[str]) -> int:
    """The most that fit. A line has room for about 100 letters, and a sample of a trace takes 7."""
    for count in range(len(names), 1, -1):
        if sum(7 + max(map(len, column)) for column in np.array_split(np.array(names), count)) <= 100:
            return count
    return 1


def _text(markup: str) -> str:
    """Plotly's markup as plain text. A user's own tags arrive escaped, and so come out as they were."""
    markup = re.sub(r"</?b>", "", markup)
    return html.unescape(re.sub(r"<(su[bp])>(.*?)</\1>", lambda m: m[2].translate(_SCRIPTS[m[1]]), markup))


def _title(spec: Spec) -> str:
    return _text(spec.get("title", {}).get("text", ""))


def _line(line: Spec) -> dict[str, Any]:
    dash = _DASHES[line.get("dash", "solid")]
    width = _POINTS * line["width"]
    # matplotlib's usual cap would lengthen an interval by its line's width.
    return {"color": line["color"], "linewidth": width, "linestyle": dash, "solid_capstyle": "butt"}


def _trace(axes: Axes, trace: Spec) -> Artist:
    if trace["type"] != "scatter" and trace.get("orientation") != "h":
        raise ValueError("figure has upright bars or a map, which cannot be written as SVG")
    x, y = (np.array(trace[name], dtype=float) for name in "xy")
    if trace["type"] == "bar":
        return axes.barh(y, x, color=trace["marker"]["color"]).patches[0]
    if trace.get("fill") == "toself":
        return axes.fill(x, y, color=trace["fillcolor"], alpha=trace.get("opacity"), linewidth=0)[0]
    if trace["mode"] == "text":
        return axes.text(
            x[0], y[0], _text(trace["text"][0]), color=trace["textfont"]["color"], va="center", fontsize=8
        )
    marker = trace["marker"]
    size, opacity = _POINTS * marker["size"], trace.get("opacity", marker.get("opacity"))
    if "colorscale" in marker:
        colours = {"c": marker["color"], "cmap": marker["colorscale"].lower()}
        points = axes.scatter(x, y, s=size**2, alpha=opacity, linewidths=0, **colours)
        bar = axes.figure.colorbar(points, label=_title(marker["colorbar"]), aspect=30)
        if bar.solids is not None:
            bar.solids.set(rasterized=False, edgecolor="face", alpha=1)
        return points
    style = _line(trace["line"]) if "lines" in trace["mode"] else {"linestyle": "none"}
    if "fill" in trace:
        axes.fill_between(x, y, color=trace["line"]["color"], alpha=0.5, linewidth=0)
    if "markers" in trace["mode"]:
        symbol = marker["symbol"]
        hollow = symbol.endswith("-open")
        style |= {
            "marker": _MARKERS.get(symbol.removesuffix("-open"), "P"),
            "markersize": size,
            "markeredgecolor": marker["color"],
            "markeredgewidth": 0.8 if hollow else 0.3,
            "markerfacecolor": "none" if hollow else marker["color"],
        }
    return axes.plot(x, y, alpha=opacity, **style)[0]


def _axis(axes: Axes, axis: Axis, spec: Spec) -> None:
    axis.set_label_text(_title(spec))
    axis.set_minor_locator(NullLocator())
    log = spec.get("type") == "log"
    if "tickvals" in spec:
        labels = [_text(label) for label in spec["ticktext"]]
        crowded = axis is axes.xaxis and len(labels) * max(map(len, labels), default=0) > _LETTERS_ACROSS
        slant: Spec = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        axis.set_ticks(spec["tickvals"], labels, **slant)
    elif not spec.get("showticklabels", True):
        axis.set_ticks([])
    elif log:
        step, (low, high) = spec["dtick"], spec["range"]
        powers = range(step * math.ceil(low / step), math.floor(high) + 1, step)
        axis.set_ticks([10.0**power for power in powers], [_text(f"10<sup>{p}</sup>") for p in powers])
    elif "dtick" in spec:
        axis.set_major_locator(MultipleLocator(spec["dtick"]))
    if "range" in spec:
        limit = axes.set_xlim if axis is axes.xaxis else axes.set_ylim
        low, high = (10.0**end if log else end for end in spec["range"])
        limit(low, high)


def _shape(axes: Axes, shape: Spec) -> None:
    """A labelled line or rectangle. Each of its coordinates is the data's, or a share of the plot."""
    x_frame, y_frame = (
        axes.transAxes if shape.get(name) == "paper" else axes.transData for name in ("xref", "yref")
    )
    frame = blended_transform_factory(x_frame, y_frame)
    x0, x1, y0, y1 = (shape[name] for name in ("x0", "x1", "y0", "y1"))
    label = shape["label"]
    words: Spec = {"color": _INK, "fontsize": 8, "textcoords": "offset points", "annotation_clip": False}
    if shape["type"] == "line":
        axes.plot([x0, x1], [y0, y1], transform=frame, scalex=False, scaley=False, **_line(shape["line"]))
        side = label.get("xanchor", "right")
        end, offset = (x0, y0) if label["textposition"] == "start" else (x1, y1), 3 if side == "left" else -3
        axes.annotate(_text(label["text"]), end, (offset, 4), xycoords=frame, ha=side, **words)
        return
    red, green, blue, alpha = map(float, re.findall(r"[\d.]+", shape["fillcolor"]))
    colour = (red / 255, green / 255, blue / 255, alpha)
    box = Rectangle((x0, y0), x1 - x0, y1 - y0, transform=frame, facecolor=colour, linewidth=0, zorder=0)
    axes.add_artist(box)
    height, side = label["textposition"].split()
    axes.annotate(
        _text(label["text"]),
        (0 if side == "left" else 0.5, 0 if height == "bottom" else 0.5),
        (4 * (side == "left"), 4 * (height == "bottom")),
        xycoords=box,
        ha=side,
        va="bottom" if height == "bottom" else "center",
        rotation=-label.get("textangle", 0),
        **words,
    )
