"""Rows before and after they are rebuilt from their scores."""

import math
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, dots, panel
from kpca_lab.figures.style import GREY

PICTURES = 8


def pixel_columns(frame: pd.DataFrame) -> list[str]:
    """The pixels of a square picture, by their names and their count; or none."""
    names = [name for name in frame.select_dtypes("number") if re.match("pi?x", str(name), re.I)]
    return list(map(str, names)) if len(names) > 9 and math.isqrt(len(names)) ** 2 == len(names) else []


def pictures_figure(before: pd.DataFrame, after: pd.DataFrame) -> go.Figure:
    """The first rows as pictures, each over its rebuilt self, on one scale of grey."""
    side, count = math.isqrt(before.shape[1]), min(len(before), PICTURES)
    strips = [
        np.pad(
            rows.to_numpy(dtype=float)[:count].reshape(count, side, side),
            ((0, 0), (0, 1), (0, 1)),
            constant_values=np.nan,
        )
        for rows in (before, after)
    ]
    sheet = np.vstack([np.hstack(list(strip)) for strip in strips])
    grey = {
        "colorscale": [[0, "white"], [1, "black"]],
        "zmin": np.nanmin(strips[0]),
        "zmax": np.nanmax(strips[0]),
    }
    cells = {"type": "heatmap", "z": list(map(parts.plain_list, sheet)), "y": list(range(len(sheet))), **grey}
    middles = (np.arange(count + 1) * (side + 1) + (side - 1) / 2).tolist()
    bare = {"showgrid": False, "constrain": "domain"}
    x = axis("Row", tickvals=middles[:count], ticktext=list(map(str, before.index[:count])), **bare)
    y = axis(
        "",
        tickvals=middles[:2],
        ticktext=["Before", "Rebuilt"],
        autorange="reversed",
        scaleanchor="x",
        **bare,
    )
    return panel(
        "",
        [cells | {"showscale": False, "hoverinfo": "z", "hoverongaps": False}],
        x,
        y | {"automargin": True},
    )


def pairs_figure(before: pd.DataFrame, after: pd.DataFrame, across: str, up: str) -> go.Figure:
    """Two columns, with a line from each row to its rebuilt self."""
    x, y = (
        np.column_stack([before[name], after[name], np.full(len(before), np.nan)]) for name in (across, up)
    )
    moves = parts.curve("original", x.ravel(), y.ravel(), mode="lines", showlegend=False, hoverinfo="skip")
    moves |= {"line": {"color": GREY, "width": 0.5}, "opacity": 0.6}
    traces = [moves, dots("original", x[:, 0], y[:, 0]), dots("rebuilt", x[:, 1], y[:, 1])]
    return panel("", traces, axis(parts.literal(across)), axis(parts.literal(up)))
