"""The two spectra, and their ratio."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_lab.figures import parts
from kpca_lab.findings import eigenvalue_ratio, parting_k

SPECTRA = ["process_eigenvalue", "gram_eigenvalue"]


def first_view(table: pd.DataFrame, floor: float | None = None) -> int:
    """The last k of a view that gives the agreement and the parting equal room.

    With a rounding `floor`, the view goes on until the process's eigenvalues are well under it.
    """
    k = parting_k(table)
    wanted = len(table) if k is None else 1.6 * k
    if floor is not None:
        wanted = max(wanted, int((table["process_eigenvalue"] > floor).sum()) + 10)
    return parts.round_end(wanted, len(table))


def spectrum_figure(
    table: pd.DataFrame, last_k: int, plain: tuple[NDArray[np.float64], float] | None = None
) -> go.Figure:
    """λₖ and μₖ up to `last_k`. `plain` adds ordinary floating point's eigenvalues and their floor."""
    traces = [parts.curve(column, table.index, parts.positive(table[column])) for column in SPECTRA]
    shown = [table[column].to_numpy()[:last_k] for column in SPECTRA]
    shapes = parts.unknown_shade(table["gram_eigenvalue"], last_k, "μ<sub>k</sub> too small to resolve")
    if plain is not None:
        values, floor = plain
        for quantity, sizes in (("plain_eigenvalue", values), ("plain_negative", -values)):
            if (sizes > 0).any():
                traces.append(parts.curve(quantity, table.index, parts.positive(sizes), mode="markers"))
        shown += [np.abs(values[:last_k]), np.array([floor / 100])]
    axis = parts.log_axis("Eigenvalue λ<sub>k</sub>, μ<sub>k</sub>", np.concatenate(shown))
    if plain is not None:
        bottom = 10 ** axis["range"][0]
        shapes.append(
            parts.shade("Rounding floor", "bottom center", xref="paper", x0=0, x1=1, y0=bottom, y1=floor)
        )
    return parts.figure(
        traces, xaxis=parts.k_axis(last_k), yaxis=axis, shapes=shapes + _parting_line(table, last_k)
    )


def ratio_figure(table: pd.DataFrame, last_k: int, *, log: bool = False) -> go.Figure:
    """μₖ/λₖ up to `last_k`, on a linear or a log axis."""
    ratio = eigenvalue_ratio(table)
    shown = np.append(ratio.to_numpy()[:last_k], [0.5, 1.2])
    title = "Gram ÷ process, μ<sub>k</sub>/λ<sub>k</sub>"
    axis = parts.log_axis(title, shown) if log else parts.linear_axis(title, float(np.nanmax(shown)))
    shapes = [
        parts.level(1, "equal", label_below=log),
        *parts.unknown_shade(ratio, last_k, "too small to resolve"),
    ]
    if not log:  # On a long log axis, ½ cannot be told from 1.
        shapes.append(parts.level(0.5, "½", label_below=axis["range"][1] > 4))
    return parts.figure(
        [parts.curve("ratio", table.index, parts.positive(ratio) if log else ratio)],
        xaxis=parts.k_axis(last_k),
        yaxis=axis,
        shapes=shapes + _parting_line(table, last_k),
    )


def _parting_line(table: pd.DataFrame, last_k: int) -> list[parts.Spec]:
    k = parting_k(table)
    return [] if k is None else [parts.k_mark(k, last_k)]
