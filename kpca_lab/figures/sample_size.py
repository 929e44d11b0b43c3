"""The residuals and their bounds against the sample size."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.sample_size import SampleSize
from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES

CURVES = [
    "theorem6",
    "refined_bound",
    "split_bound",
    "held_out_bound",
    "expected_residual",
    "held_out_residual",
    "train_residual",
    "process_tail",
    "process_tail_lower",
]


def sample_size_figure(curve: pd.DataFrame, target: float, found: Mapping[str, SampleSize]) -> go.Figure:
    """Every residual and bound, with a ring where each quantity in `found` first meets the target."""
    columns = [column for column in CURVES if column in curve]
    traces = [parts.curve(column, curve.index, parts.positive(curve[column])) for column in columns]
    labels = []
    for quantity, size in found.items():
        if size.m is not None:
            colour = STYLES[quantity].colour
            ring = {"color": colour, "symbol": "circle-open", "size": 15, "line": {"width": 2.5}}
            traces.append(
                parts.curve(quantity, [size.m], [target], mode="markers", marker=ring, showlegend=False)
                | {"meta": f"least_{quantity}", "hoverinfo": "skip", "hovertemplate": None}
            )
            labels.append(_callout(size.m, target, colour, above=quantity == "theorem6"))

    # What lies far under the process tail says little, and would squeeze the rest.
    values = curve[columns].to_numpy().ravel()
    floor = np.nan_to_num(curve["process_tail"].iloc[0]) / 10
    first, last = math.log10(curve.index[0]), math.log10(curve.index[-1])
    x_axis = parts.log_axis("Sample size m", curve.index) | {
        "range": [first - 0.1, last + 0.15],
        "unifiedhovertitle": {"text": "m = %{x:,}"},
    }
    return parts.figure(
        traces,
        height=440,
        xaxis=x_axis,
        yaxis=parts.log_axis("Residual (mean squared distance)", [target, *values[values >= floor]]),
        shapes=[parts.level(target, "")],
        annotations=[*labels, _target_label(target)],
        margin={"l": 60, "r": 50, "t": 34, "b": 48},  # With room for the target's label.
    )


def _callout(m: int, target: float, colour: str, *, above: bool) -> parts.Spec:
    return {
        "x": math.log10(m),
        "y": math.log10(target),
        "text": f"<b>m = {m:,}</b>",
        "font": {"color": colour},
        "arrowcolor": colour,
        "arrowwidth": 1,
        "standoff": 8,
        "ax": 0,
        "ay": -44 if above else -30,
    }


def _target_label(target: float) -> parts.Spec:
    position = {"xref": "paper", "x": 1, "xanchor": "left", "y": math.log10(target)}
    return {"text": "target", "showarrow": False, **position}
