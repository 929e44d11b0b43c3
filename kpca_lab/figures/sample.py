"""The sample over its density, beside the kernel."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core import GaussianKernel, NormalDensity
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


def sample_figure(sample: NDArray[np.float64], kernel: GaussianKernel, density: NormalDensity) -> go.Figure:
    """A histogram and rug of an (m, 1) sample, its density, and the kernel at its true width."""
    points = sample[:, 0]
    spread = max(4 * density.variance**0.5, 1.05 * float(np.abs(points).max()))
    reach = max(spread, 1.5 * kernel.bandwidth)
    heights, edges = np.histogram(
        points, bins=int(np.clip(2 * len(points) ** 0.5, 8, 60)), range=(-spread, spread), density=True
    )
    x = np.linspace(-spread, spread, 101)
    pdf = density.pdf(x)
    near = np.linspace(-1, 1, 81) * min(reach, 4 * kernel.bandwidth)
    bump = kernel(near[:, None], np.zeros((1, 1)))[:, 0] * pdf.max()
    top = max(float(heights.max()), float(pdf.max()))
    rug = thin(points)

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
            parts.curve("kernel", near, bump, mode="lines"),
        ],
        height=260,
        bargap=0.05,
        hovermode=False,
        xaxis={"title": {"text": "Position x"}, "range": [-reach, reach], "zeroline": False},
        yaxis={"title": {"text": "Density p(x)"}, "range": [-0.12 * top, 1.08 * top]},
    )
