"""The held-out rows of a classification, with the boundary wherever a plane can show all of it."""

from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go
from contourpy import contour_generator

from kpca_core.arrays import Matrix
from kpca_lab.figures import parts
from kpca_lab.figures.methods import axis, drawn_rows, padded_range, panel
from kpca_lab.figures.scores import LOOKS, literal
from kpca_lab.figures.style import GREY
from kpca_lab.methods import Classification

_GRID = 80
_MOST_BOUNDED = 20  # classes


def classes_figure(result: Classification, kind: str) -> go.Figure:
    """Two features are drawn as they are. More are drawn along the method's first directions, or
    its only one.
    """
    rows, remark = drawn_rows(result, held_out=True)
    split, variates, truth = result.split, result.variates[kind][rows], result.truth[rows]
    to_variates: Callable[[Matrix], Matrix] | None
    if len(split.features) == 2:
        points = split.held_out.points[rows - len(split.train.rows)] * split.scale + split.shift
        x, y = axis(literal(split.features[0]) + remark), axis(literal(split.features[1]))

        def to_variates(grid: Matrix) -> Matrix:
            return result.models[kind].transform((grid - split.shift) / split.scale)
    elif variates.shape[1] == 1:
        jitter = np.random.default_rng(result.choices.seed).uniform(-0.3, 0.3, len(rows))
        points = np.column_stack([variates[:, 0], truth + jitter])
        x, y = axis(f"The one direction{remark}"), axis("Rows by true class", showticklabels=False)

        def to_variates(grid: Matrix) -> Matrix:
            return grid[:, :1]
    else:
        points, to_variates = variates[:, :2], np.asarray if variates.shape[1] == 2 else None
        x, y = axis(f"Direction 1 of {variates.shape[1]}{remark}"), axis("Direction 2")
    x["range"], y["range"] = (padded_range(column) for column in points.T)

    size, wrong = 7 if len(rows) < 500 else 4.5, result.chosen[kind][rows] != truth
    groups = [
        (literal(name), truth == place, {"color": colour, "symbol": symbol})
        for place, (name, (colour, symbol)) in enumerate(zip(result.classes, LOOKS, strict=False))
    ]
    groups.append((f"({len(result.classes) - len(LOOKS)} more)", truth >= len(LOOKS), {"color": GREY}))
    traces: list[parts.Spec] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "meta": "class",
            "x": parts.plain_list(points[mask, 0]),
            "y": parts.plain_list(points[mask, 1]),
            "marker": {"size": size, "opacity": 0.85, "symbol": "circle", **marker},
            "hovertemplate": "%{x:.3g}, %{y:.3g}",
        }
        for name, mask, marker in groups
        if mask.any()
    ]
    # With a gap, so that the legend, and so the axes, stay put when no row is wrong.
    ringed = np.vstack([points[wrong], [np.nan, np.nan]])
    traces.append(parts.curve("wrong", *ringed.T, mode="markers", hoverinfo="skip"))
    traces[-1]["marker"] |= {"size": size + 5, "opacity": 0.8}
    if to_variates and len(result.shares) <= _MOST_BOUNDED:
        traces += _boundary(result, kind, to_variates, x["range"], y["range"])
    return panel(result.names[kind], traces, x, y)


def _boundary(
    result: Classification, kind: str, to_variates: Callable[[Matrix], Matrix], x: list[float], y: list[float]
) -> list[parts.Spec]:
    """Where each class's lead over the best of the others is zero. There may be no such place in view."""
    across, up = np.meshgrid(np.linspace(x[0], x[1], _GRID), np.linspace(y[0], y[1], _GRID))
    variates = to_variates(np.column_stack([across.ravel(), up.ravel()]))
    scores = result.models[kind].discriminant_.log_scores(variates, result.all_priors)
    pieces = []
    for place in range(scores.shape[1] - 1):  # The last class borders only on the others.
        lead = scores[:, place] - np.delete(scores, place, axis=1).max(axis=1)
        for line in contour_generator(across, up, lead.reshape(across.shape), line_type="Separate").lines(0):
            pieces += [np.asarray(line, dtype=np.float64), np.full((1, 2), np.nan)]
    if not pieces:
        return []
    return [parts.curve("boundary", *np.concatenate(pieces).T, mode="lines", hoverinfo="skip")]
