"""The shortfall of the sample's tail, under its limits."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.shortfall import LIMITS
from kpca_lab.figures import parts

# Each upper limit is drawn in the style of the bound that it comes from.
_UPPER = {limit: bound for bound, limit in LIMITS.items() if limit != "lower_limit"}


def shortfall_figure(table: pd.DataFrame) -> go.Figure:
    """The shortfall and its upper limits on a log axis. A negative one is drawn by its size, and marked."""
    k, last_k = table.index, len(table)
    traces = [
        parts.curve(bound, k, parts.positive(table[limit]))
        for limit, bound in _UPPER.items()
        if limit in table
    ]
    traces += [parts.curve(column, k, parts.positive(table[column])) for column in ("optimism", "shortfall")]
    if (table["shortfall"] < 0).any():
        traces.append(parts.curve("surplus", k, parts.positive(-table["shortfall"]), mode="markers"))
        traces[-1]["marker"] |= {"size": 9, "line": {"width": 2}}
    shown = np.array([trace["y"] for trace in traces], dtype=float)
    return parts.figure(
        traces,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis("Excess over the training residual", shown),
        shapes=parts.unknown_shade(table["shortfall"], last_k, "shortfall too small to resolve"),
    )


def share_figure(table: pd.DataFrame, process_tail: "pd.Series[float]") -> go.Figure:
    """The shortfall, with its sign, as a share of the process tail."""
    share = table["shortfall"] / parts.positive(process_tail.iloc[: len(table)])
    low = float(np.nanmin([0, *share]))
    return parts.figure(
        [parts.curve("shortfall", table.index, share, hovertemplate="%{y:.1%}", name="Shortfall ÷ tail")],
        xaxis=parts.k_axis(len(table), "Components kept, k"),
        yaxis={
            "title": {"text": "Share of the process tail missed"},
            "tickformat": ".0%",
            "range": [1.1 * low - 0.1, 1.1],
        },
        shapes=[parts.level(1, "all of it"), parts.level(0, "none", label_below=True)],
    )
