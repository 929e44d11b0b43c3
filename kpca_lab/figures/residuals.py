"""The residuals under Theorem 6 and our bounds, and the theorem's three terms."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES

RESIDUALS = ["theorem6", "held_out_residual", "expected_residual", "train_residual", "process_tail"]
OURS = ["refined_bound", "split_bound", "held_out_bound", "process_tail_lower"]
TERMS = ["confidence_term", "complexity_term", "train_term"]


def first_view(table: pd.DataFrame) -> int:
    """The last k of a view about six decades deep: further down, the bound merges with the top edge."""
    return parts.round_end(int((table["process_tail"] > 1e-6).sum()), len(table))


def residuals_figure(
    table: pd.DataFrame, last_k: int, *, log: bool = True, guarantees: pd.DataFrame | None = None
) -> go.Figure:
    """Theorem 6, unclipped, if the table has it, the four residuals, and any `guarantees`, up to `last_k`."""
    curves = {column: table[column] for column in RESIDUALS if column in table}
    if guarantees is not None:
        curves |= {column: guarantees[column] for column in OURS if column in guarantees}
    # The tail's lower bound plunges once the sample can no longer tell the tail from zero. Let it leave.
    shown = np.concatenate(
        [values.to_numpy()[:last_k] for column, values in curves.items() if column != "process_tail_lower"]
    )
    title = "Residual (mean squared distance)"
    figure = parts.figure(
        [
            parts.curve(column, values.index, parts.positive(values) if log else values)
            for column, values in curves.items()
        ],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis(title, shown) if log else parts.linear_axis(title, float(np.nanmax(shown)) or 1),
        shapes=parts.unknown_shade(table["held_out_residual"], last_k, "held-out too small to resolve"),
    )
    if len(curves) > 6:  # Three to a row, or the legend would take a third of the plot's height.
        figure.update_layout(legend={"entrywidth": 0.33, "entrywidthmode": "fraction", "font": {"size": 11}})
    return figure


def excess_figure(table: pd.DataFrame, last_k: int) -> go.Figure:
    """The expected and training residuals as multiples of the process tail, the best that k axes can do."""
    ratios = {
        column: parts.positive(table[column] / table["process_tail"])
        for column in ("expected_residual", "train_residual")
    }
    shown = np.concatenate([[0.5, 2], *(ratio[:last_k] for ratio in ratios.values())])
    return parts.figure(
        [parts.curve(column, table.index, ratio) for column, ratio in ratios.items()],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis("Residual ÷ process tail", shown),
        shapes=[parts.level(1, "process tail")],
    )


def terms_figure(terms: pd.DataFrame, last_k: int, radius_squared: float) -> go.Figure:
    """The terms of Theorem 6 stacked to its height, against the trivial bound R²."""
    bars = [
        {
            "type": "bar",
            "name": STYLES[column].name,
            "meta": column,
            "x": parts.plain_list(terms.index),
            "y": parts.plain_list(terms[column]),
            "customdata": parts.plain_list(terms["best_l"]),
            "marker": {
                "color": STYLES[column].colour,
                "line": {"width": 0},
                "pattern": {"shape": STYLES[column].hatch, "fillmode": "overlay", "size": 5},
            },
            "hovertemplate": "%{y:.4g}" + ("" if column == "confidence_term" else " (ℓ = %{customdata})"),
        }
        for column in TERMS
    ]
    top = max(radius_squared, float(np.nansum(terms[TERMS].to_numpy(), axis=1).max()))
    # In the legend, because a label on the line would be lost among the bars that cross it.
    trivial = parts.curve(
        "trivial_bound", [0, len(terms) + 2], [radius_squared] * 2, mode="lines", hoverinfo="skip"
    )
    del trivial["hovertemplate"]
    return parts.figure(
        [*bars, trivial],
        barmode="stack",
        bargap=0.15 if last_k <= 30 else 0,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.linear_axis("Theorem 6, term by term", top),
    )
