"""The sample over its density, beside the kernel."""

import math

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core.densities import Density
from kpca_core.kernels import Kernel
from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES

RUG_POINTS = 200
_RUG_EXTREMES = 25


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
    x, lengths = density.grid(400, 30)
    deviation = math.sqrt(float(np.sum(x**2 * density.pdf(x) * lengths)))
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
