"""How often each bound missed, and how much room it left."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Replicates
from kpca_core.coverage import CLAIMS, IMPOSTOR
from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES
from kpca_lab.sentences.coverage import NAMES

_STYLE_OF = {"eigenvalue_interval": "process_eigenvalue"}


def misses_figure(table: pd.DataFrame, delta: float) -> go.Figure:
    """Each claim's miss rate with its confidence interval, against δ."""
    traces = []
    for claim, row in table.iterrows():
        style, rate = STYLES[_STYLE_OF.get(str(claim), str(claim))], float(row["miss_rate"])
        suffix = {"theorem6": "", IMPOSTOR: " (no bound)"}.get(str(claim), " (ours)")
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "meta": claim,
                "x": [rate],
                "y": [NAMES[str(claim)] + suffix],
                "marker": {"color": style.colour, "symbol": style.marker, "size": 11},
                "error_x": {
                    "array": [row["rate_upper"] - rate],
                    "arrayminus": [rate - row["rate_lower"]],
                    "color": style.colour,
                },
                "hovertemplate": f"{row['missed']:,} of {row['replicates']:,} missed<extra></extra>",
            }
        )
    allowed: parts.Spec = parts.k_mark(0, 1) | {"x0": delta, "x1": delta}
    allowed["label"] |= {"text": f"δ = {delta:g}", "padding": 3}
    title = "Share of samples with a miss<br>(bars: 95% confidence)"
    return parts.figure(
        traces,
        showlegend=False,
        hovermode="closest",
        xaxis={"title": {"text": title}, "range": [-0.04, 1.04], "tickformat": ".0%", "zeroline": False},
        yaxis={"range": [len(table), -0.5], "automargin": True},
        shapes=[allowed],
    )


def room_figure(replicates: Replicates) -> go.Figure:
    """Each upper bound over the expected residual: the median, and a bar down to the closest sample."""
    expected = replicates.values("expected_residual")
    traces, shown = [], [np.array([0.5, 2.0])]
    for claim, (quantity, _, _) in CLAIMS.items():
        if quantity == "expected_residual" and claim in replicates.table:
            ratio = replicates.values(claim) / expected.where(expected > 0)
            middle = parts.positive(ratio.median(skipna=False))
            least = parts.positive(ratio.min(skipna=False))
            bars = {
                "array": [0] * len(middle),
                "arrayminus": parts.plain_list(middle - least),
                "color": STYLES[claim].colour,
                "thickness": 1,
                "width": 2,
            }
            traces.append(parts.curve(claim, expected.columns, middle, error_y=bars))
            shown += [middle, least]
    return parts.figure(
        traces,
        xaxis=parts.k_axis(expected.shape[1], "Components kept, k<br>(median; bars reach the lowest sample)"),
        yaxis=parts.log_axis("Bound ÷ expected residual<br>(under 1 is a miss)", np.concatenate(shown)),
        shapes=[parts.level(1, "")],
    )
