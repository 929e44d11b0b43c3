"""The estimated tail, the spectra of nested samples, and the effective dimension."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_lab.figures import parts
from kpca_lab.figures.style import BLUE, VERMILION

_UNKNOWN = {"why": "no residual is known. The matrix is not semi-definite, or else rounding hides them"}


def tail_figure(tail: pd.DataFrame, truth: "pd.Series[float] | None" = None) -> go.Figure:
    """The Gram tail under the estimated process tail and its band, with the process's own if it is known."""
    estimate = tail["estimated_tail"]
    reach = int(estimate.gt(0).sum())
    last_k = parts.round_end(max(1.6 * reach, 10), len(tail)) if reach else len(tail)
    last_k = min(last_k, max(int(1.6 * reach), 80))
    curves = {"train_residual": tail["train_residual"], "estimated_tail": estimate}
    curves |= {} if truth is None else {"process_tail": truth}
    mode = "lines" if last_k > 40 else "lines+markers"
    traces = [
        parts.curve(name, tail.index, parts.positive(values), mode=mode) for name, values in curves.items()
    ]
    traces[0]["name"] = "Gram tail"
    ends = tail[["estimated_tail_low", "estimated_tail_high"]].where(estimate > 0, axis=0)
    shown = pd.concat([*curves.values(), ends.iloc[:, 1]], axis=1)[:last_k]
    axis = parts.short_log_axis("Sum of the eigenvalues past k", shown.to_numpy().ravel())
    traces.append(parts.band("The estimate's band", ends.clip(lower=10 ** (axis["range"][0] - 1)), BLUE))
    shapes = parts.unknown_shade(estimate[:last_k], last_k, "estimate unknown")
    x = parts.k_axis(last_k, "Components kept, k")
    why = parts.NO_RESIDUAL if tail["train_residual"].notna().any() else _UNKNOWN
    return parts.figure(traces, xaxis=x, yaxis=axis, shapes=shapes, meta=why)


def nested_figure(nested: pd.DataFrame) -> go.Figure:
    """μₖ for each size of sample, darker as it grows, and named at its end."""
    known = nested.where(nested > 0)
    last_k = int(known.dropna(how="all").index.max()) if known.notna().any(axis=None) else 1
    axis, traces = parts.short_log_axis("Eigenvalue μ<sub>k</sub>", known.to_numpy().ravel()), []
    room, labels = 0.055 * float(np.ptp(axis["range"])), list[tuple[float, float]]()
    for place, (size, values) in enumerate(list(known.items())[::-1]):
        line = {
            "color": VERMILION,
            "width": 2.5 - 0.4 * place,
            "dash": ("solid", "dash", "dashdot", "dot")[place],
        }
        name = f"m = {size:,}"
        traces.append(
            parts.curve("gram_eigenvalue", known.index, values, mode="lines", name=name, meta=name, line=line)
        )
        if len(drawn := values.dropna()):  # Each name keeps clear of those that end near it.
            k, height = float(drawn.index[-1]), float(np.log10(drawn.iloc[-1]))
            height = min([height, *(other - room for at, other in labels if abs(at - k) < 0.2 * last_k)])
            labels.append((k, height))
            traces.append(parts.end_label(f" {name}", k, 10**height, VERMILION))
    axis["range"][0] = min([axis["range"][0], *(height - room for _, height in labels)])
    margin = {"l": 60, "r": 84, "t": 34, "b": 48}
    return parts.figure(traces, xaxis=parts.k_axis(last_k), yaxis=axis, showlegend=False, margin=margin)


def decay_figure(tail: pd.DataFrame, alpha: float, first: int, last: int) -> go.Figure:
    """The Gram eigenvalues on log-log axes, and the power law that was fitted from k = `first` to `last`."""
    values, k = tail["gram_eigenvalue"], np.arange(first, last + 1.0)
    line = k**-alpha * np.exp(np.mean(np.log(values.loc[first:last] * k**alpha)))
    traces = [
        parts.curve("gram_eigenvalue", tail.index, parts.positive(values), mode="markers"),
        parts.curve("fitted", k, line, mode="lines", name=f"Power law, α = {alpha:.2f}"),
    ]
    y = parts.short_log_axis("Eigenvalue μ<sub>k</sub>", values.to_numpy())
    return parts.log_log(parts.figure(traces, xaxis=parts.k_axis(len(tail)), yaxis=y))


def dimension_figure(dimension: pd.DataFrame) -> go.Figure:
    """Σ μ/(μ + ridge) against the ridge, with the range that the uncomputed eigenvalues leave open."""
    traces = [
        parts.curve("effective_dimension", dimension.index, parts.positive(dimension["value"]), mode="lines"),
        parts.band("Left open by the later eigenvalues", dimension[["low", "high"]], VERMILION),
    ]
    return parts.figure(
        traces,
        xaxis=parts.short_log_axis("Ridge", dimension.index),
        yaxis=parts.short_log_axis("Σ μ/(μ + ridge)", dimension[["low", "high"]].to_numpy().ravel()),
    )
