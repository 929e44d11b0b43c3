"""The residuals under Theorem 6 and our bounds, and the theorem's three terms."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_lab.figures import parts
from kpca_lab.figures.ghosts import ghosts, in_view
from kpca_lab.figures.style import STYLES

RESIDUALS = ["theorem6", "held_out_residual", "expected_residual", "train_residual", "process_tail"]
OURS = ["refined_bound", "split_bound", "held_out_bound", "process_tail_lower"]
TERMS = ["confidence_term", "complexity_term", "train_term"]


def first_view(table: pd.DataFrame) -> int:
    """The last k of a view about six decades deep: further down, the bound merges with the top edge."""
    return parts.round_end(int((table["process_tail"] > 1e-6).sum()), len(table))


def residuals_figure(
    table: pd.DataFrame,
    last_k: int,
    *,
    log: bool = True,
    guarantees: pd.DataFrame | None = None,
    pinned: pd.DataFrame | None = None,
) -> go.Figure:
    """Theorem 6, unclipped, if the table has it, the four residuals, and any `guarantees`, up to `last_k`.

    `pinned` is a table, with any guarantees joined to it, to draw as ghosts.
    """
    scale = parts.positive if log else np.asarray

    def columns(source: pd.DataFrame | None, names: list[str]) -> dict[str, NDArray[np.float64]]:
        return {} if source is None else {name: scale(source[name]) for name in names if name in source}

    curves = columns(table, RESIDUALS) | columns(guarantees, OURS)
    faint = columns(pinned, RESIDUALS + OURS)
    # The tail's lower bound plunges once the sample can no longer tell the tail from zero. Let it leave.
    shown = np.concatenate(
        [in_view({**group, "process_tail_lower": []}, last_k) for group in (curves, faint)]
    )
    title = "Residual (mean squared distance)"
    return parts.figure(
        ghosts(faint)
        + [parts.curve(name, table.index[: len(values)], values) for name, values in curves.items()],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis(title, shown) if log else parts.linear_axis(title, float(np.nanmax(shown)) or 1),
        shapes=parts.unknown_shade(
            table["held_out_residual"], min(last_k, len(table)), "held-out too small to resolve"
        ),
        # Plotly lets a legend that starts in the margin use its width, which makes room for a second column.
        legend={**parts.LEGEND, "x": -0.15, "xanchor": "left"},
    )


def excess_figure(table: pd.DataFrame, last_k: int, pinned: pd.DataFrame | None = None) -> go.Figure:
    """The expected and training residuals as multiples of the process tail, the best that k axes can do."""
    ratios, faint = _excess(table), {} if pinned is None else _excess(pinned)
    shown = np.concatenate([[0.5, 2], in_view(ratios, last_k), in_view(faint, last_k)])
    return parts.figure(
        ghosts(faint) + [parts.curve(column, table.index, ratio) for column, ratio in ratios.items()],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis("Residual ÷ process tail", shown),
        shapes=[parts.level(1, "process tail")],
    )


def _excess(table: pd.DataFrame) -> dict[str, NDArray[np.float64]]:
    return {
        column: parts.positive(table[column] / table["process_tail"])
        for column in ("expected_residual", "train_residual")
    }


def terms_figure(
    terms: pd.DataFrame, last_k: int, radius_squared: float, pinned: pd.DataFrame | None = None
) -> go.Figure:
    """The terms of Theorem 6 stacked to its height, against the trivial bound R² and a pinned theorem."""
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
    faint = {"theorem6": pinned["theorem6"]} if pinned is not None and "theorem6" in pinned else {}
    heights = np.nansum(terms[TERMS].to_numpy(), axis=1)
    top = float(np.nanmax([radius_squared, *heights, *in_view(faint, last_k)]))
    # In the legend, because a label on the line would be lost among the bars that cross it.
    trivial = parts.curve(
        "trivial_bound", [0, len(terms) + 2], [radius_squared] * 2, mode="lines", hoverinfo="skip"
    )
    return parts.figure(
        [*bars, trivial, *ghosts(faint)],
        barmode="stack",
        bargap=0.15 if last_k <= 30 else 0,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.linear_axis("Theorem 6, term by term", top),
    )
