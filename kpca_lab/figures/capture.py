"""The chain of captured norms, and Proposition 5's function and its norm."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Study
from kpca_core.capture import captured_norm
from kpca_lab.figures import parts

CHAIN = ["train_captured", "train_on_process", "process_captured", "expected_captured"]
STEPS = ["overfit", "chance", "misalignment"]
_RUG = 300  # points. More would merge into a bar.


def first_view(chain: pd.DataFrame) -> int:
    """The last k of a view that shows the process's axes capturing all but 1% of what they ever do."""
    captured = chain["process_captured"]
    return parts.round_end(int((captured < 0.99 * captured.max()).sum()) + 1, len(chain))


def chain_figure(chain: pd.DataFrame, last_k: int, total: float) -> go.Figure:
    """The four captured norms and Theorem 7, unclipped, under E κ(x, x)."""
    columns = [column for column in (*CHAIN, "theorem7") if column in chain]
    shown = chain[columns].to_numpy()[:last_k].ravel()
    low, high = float(np.nanmin([0, *shown])), float(np.nanmax([total, *shown]))
    margin = 0.08 * (high - low)
    return parts.figure(
        [parts.curve(column, chain.index, chain[column]) for column in columns],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis={"title": {"text": "Captured norm (mean squared)"}, "range": [low - margin / 2, high + margin]},
        shapes=[parts.level(total, "all there is, E κ(x, x)")] if np.isfinite(total) else [],
    )


def steps_figure(chain: pd.DataFrame, last_k: int) -> go.Figure:
    """The three differences between neighbours in the chain, which the first plot is too coarse to show."""
    steps = chain[STEPS].iloc[:last_k]
    traces = [parts.curve(column, steps.index, steps[column]) for column in STEPS]
    traces[0]["marker"]["size"] = 11  # Overfit often nearly equals misalignment, and would hide under it.
    return parts.figure(
        traces,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis={"title": {"text": "Step down the chain"}, "exponentformat": "power"},
    )


def function_figure(study: Study, k: int) -> go.Figure:
    """The captured norm along the first coordinate, under κ(z, z) and over a rug of the sample."""
    assert study.density is not None
    x = study.sample[:, 0]
    # A heavy tail's farthest points would squeeze the rest into a sliver.
    low, high = np.quantile(x, [0.002, 0.998])
    room = (high - low) / 3
    least, most = study.density.support
    z = np.linspace(max(low - room, least), min(high + room, most), 400)
    points = np.zeros((len(z), study.sample.shape[1]))
    points[:, 0] = z
    whole = study.kernel.diagonal(points)
    rug = x[:_RUG]
    name = "Sample" if len(x) <= _RUG else f"Sample (first {_RUG})"
    title = "Point z" if points.shape[1] == 1 else "Point z on the first coordinate axis"
    return parts.figure(
        [
            parts.curve("squared_norm", z, whole, mode="lines"),
            parts.curve("captured_norm", z, captured_norm(study, points, k=k), mode="lines"),
            parts.curve("sample", rug, 0 * rug, mode="markers", name=name, hoverinfo="skip"),
        ],
        height=360,
        xaxis={"title": {"text": title}, "range": [z[0], z[-1]], "zeroline": False, "hoverformat": ".3g"},
        yaxis=parts.linear_axis(f"Squared norm on {k} axes" if k > 1 else "Squared norm", float(whole.max())),
    )


def norm_figure(norm: "pd.Series[float]", rank: int) -> go.Figure:
    """The computed norm on the curve √k."""
    last_k = len(norm)
    reason = "no such axes" if norm.count() >= rank else "spoilt by rounding"
    return parts.figure(
        [
            parts.curve("root_k", norm.index, np.sqrt(norm.index), mode="lines", hovertemplate="%{y:.12g}"),
            parts.curve("norm", norm.index, norm, mode="markers", hovertemplate="%{y:.12g}"),
        ],
        height=360,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.linear_axis("Norm, √trace(AKAK)", last_k**0.5),
        shapes=parts.unknown_shade(norm, last_k, reason),
    )
