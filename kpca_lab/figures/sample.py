"""The sample over its density, beside the kernel; or over a table's rows, on their first two components."""

import math
from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core.common import Matrix, Vector
from kpca_core.densities import Density
from kpca_core.kernels import Kernel
from kpca_lab.figures import parts
from kpca_lab.figures.style import BLUE, STYLES, VERMILION

RUG_POINTS = 200
_RUG_EXTREMES = 25
DRAWN_ROWS = 2000


def thin(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """At most RUG_POINTS points, sorted: the outermost, which decide the tail, and even ranks between."""
    ordered = np.sort(points)
    if len(ordered) <= RUG_POINTS:
        return ordered
    middle = ordered[_RUG_EXTREMES:-_RUG_EXTREMES]
    ranks = np.linspace(0, len(middle) - 1, RUG_POINTS - 2 * _RUG_EXTREMES).round().astype(int)
    return np.concatenate([ordered[:_RUG_EXTREMES], middle[ranks], ordered[-_RUG_EXTREMES:]])


def sample_view(points: NDArray[np.float64], density: Density) -> tuple[float, float]:
    """The span of the histogram. It holds every point, unless heavy tails would squeeze the rest flat."""
    if math.isfinite(density.reach):
        return density.support
    x, masses = density.rule(400, 30)
    deviation = math.sqrt(float(masses @ x**2))
    if math.isfinite(density.moments):
        return -5 * deviation, 5 * deviation
    spread = max(4 * deviation, 1.05 * float(np.abs(points).max()))
    return -spread, spread


def sample_figure(sample: NDArray[np.float64], kernel: Kernel, density: Density) -> go.Figure:
    """A histogram and rug of the first coordinate, its density, and the kernel at its true width, if any."""
    points, dimension = sample[:, 0], sample.shape[1]
    low, high = sample_view(points, density)
    middle, reach = (low + high) / 2, 0.52 * (high - low)
    counts, edges = np.histogram(points, bins=int(np.clip(2 * len(points) ** 0.5, 8, 60)), range=(low, high))
    heights = counts / (len(points) * np.diff(edges))
    x = np.concatenate(
        [[np.nextafter(low, -np.inf)], np.linspace(low, high, 121), [np.nextafter(high, np.inf)]]
    )
    pdf = density.pdf(x)
    top = max(float(heights.max()), float(pdf.max()))
    rug = thin(points[(low <= points) & (points <= high)])

    bump = []
    if math.isfinite(kernel.bandwidth):
        reach = max(reach, 1.5 * kernel.bandwidth)
        # Fine steps across the bump, and coarse ones to the edges, where a periodic kernel rises again.
        near = np.linspace(-1, 1, 61) * min(reach, 4 * kernel.bandwidth)
        offsets = np.union1d(near, np.linspace(-1, 1, 121) * reach)
        section = kernel(np.outer(offsets, np.eye(dimension)[0]), np.zeros((1, dimension)))[:, 0]
        name = f"Kernel κ({middle:.3g}, x)"
        bump.append(parts.curve("kernel", middle + offsets, section * pdf.max(), mode="lines", name=name))

    histogram = {
        "type": "bar",
        "name": STYLES["sample"].name,
        "meta": "histogram",
        "x": parts.plain_list((edges[:-1] + edges[1:]) / 2),
        "y": parts.plain_list(heights),
        "marker": {"color": STYLES["sample"].colour, "opacity": 0.35, "line": {"width": 0}},
    }
    return parts.figure(
        [
            histogram,
            parts.curve("sample", rug, np.full(len(rug), -0.06 * top), mode="markers", showlegend=False),
            parts.curve("density", x, pdf, mode="lines"),
            *bump,
        ],
        height=260,
        bargap=0.05,
        hovermode=False,
        xaxis={
            "title": {"text": "Position x" if dimension == 1 else "First coordinate x"},
            "range": [middle - reach, middle + reach],
            "zeroline": False,
        },
        yaxis={"title": {"text": "Density p(x)"}, "range": [-0.12 * top, 1.08 * top]},
    )


def drawn_rows(rows: Matrix) -> Matrix:
    """At most DRAWN_ROWS of them, evenly spread."""
    return rows[:: -(-len(rows) // DRAWN_ROWS)]


def _plane_axes(rows: Matrix) -> tuple[parts.Spec, ...]:
    return tuple(
        parts.axis(f"Principal component {i}", range=parts.padded_range(x))
        for i, x in enumerate(rows.T, start=1)
    )


def rows_figure(population: Matrix, sample: Matrix) -> go.Figure:
    """A table's rows in their plane, and over them those that were drawn."""
    traces = [
        parts.dots(name, *drawn_rows(rows).T, hoverinfo="skip")
        for name, rows in (("population", population), ("sample", np.unique(sample, axis=0)))
    ]
    traces[0]["marker"] |= {"size": 4, "opacity": 0.35}
    traces[1]["marker"] |= {"size": 5, "symbol": "circle"}
    x, y = _plane_axes(population)
    return parts.figure(traces, height=340, xaxis=x, yaxis=y)


def coloured_rows(
    rows: Matrix, values: Mapping[str, Vector], title: str, ends: tuple[float, float]
) -> go.Figure:
    """A panel for each set of the rows' `values`. Colours run between the `ends`; size shows strength."""
    traces, (x, y), layout = list[parts.Spec](), _plane_axes(rows), {}
    scale = [[0, BLUE], [0.5, "#C8CAD0"], [1, VERMILION]]
    for i, (name, own) in enumerate(values.items()):
        order = np.argsort(np.abs(own))[: np.isfinite(own).sum()]  # The strongest are drawn last.
        marker = {
            "color": own[order].round(3).tolist(),
            "colorscale": scale,
            "cmin": ends[0],
            "cmax": ends[1],
        }
        marker |= {"size": (3 + 4 * np.minimum(np.abs(own[order]) / ends[1], 1)).round(1).tolist()}
        marker |= {
            "showscale": not i,
            "colorbar": {"title": {"text": title}, "thickness": 10},
            "line": {"width": 0},
        }
        look = {
            "name": name,
            "meta": name,
            "xaxis": f"x{i + 1 if i else ''}",
            "hovertemplate": "%{marker.color}",
        }
        traces.append(parts.dots("population", rows[order, 0], rows[order, 1], **look) | {"marker": marker})
        words = x["title"]["text"] + (f"<br><b>{name}</b>" if len(values) > 1 else "")
        domain = [i / len(values) + 0.02 * i, (i + 1) / len(values)]
        layout[f"xaxis{i + 1 if i else ''}"] = x | {"domain": domain, "title": {"text": words}, "anchor": "y"}
    return parts.figure(traces, height=400, yaxis=y, showlegend=False, hovermode="closest", **layout)
