"""The scatter plot of a table's scores, coloured by one of its columns."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core._utils import checks
from kpca_lab.analysis import Analysis
from kpca_lab.figures import parts
from kpca_lab.figures.parts import literal
from kpca_lab.figures.style import GREY, LOOKS

MOST_POINTS = 4000

Group = tuple[str, NDArray[np.bool_], parts.Spec]


def scores_figure(
    analysis: Analysis, scores: pd.DataFrame, x: int = 1, y: int = 2, colour: str | None = None
) -> go.Figure:
    """Component `y` of an `analysis`'s `scores` against `x`, coloured by the column `colour` or by the split.

    With a single component, the residual takes the place of the second.
    """
    count = len(analysis.table)
    if colour is not None and colour not in analysis.data.frame:
        raise ValueError(f"colour must be a column of {analysis.data.name}; got “{colour}”")
    columns = {
        "x": f"score_{checks.whole('x', x, most=count)}",
        "y": "residual" if count == 1 else f"score_{checks.whole('y', y, most=count)}",
    }
    titles = {axis: column.replace("score_", "Score on component ") for axis, column in columns.items()}
    drawn = np.sort(np.random.default_rng(analysis.choices.seed).permutation(len(scores))[:MOST_POINTS])
    if len(drawn) < len(scores):
        titles["x"] += f" (a random {len(drawn):,} of the {len(scores):,} rows)"
    for axis, column in columns.items():
        if scores[column].isna().all():
            titles[axis] += ": too small to resolve"
    some = scores.iloc[drawn]
    hover = np.array(_hover(analysis, some, drawn), dtype=object)
    values = (scores["set"] if colour is None else analysis.column(colour)).iloc[drawn]
    graded = pd.api.types.is_numeric_dtype(values) and values.nunique() > len(LOOKS)
    title = "" if colour is None else literal(colour)
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            **{axis: parts.plain_list(some[column][mask]) for axis, column in columns.items()},
            "text": hover[mask].tolist(),
            "marker": {"size": 7 if len(drawn) < 1000 else 4.5, "opacity": 0.8, **marker},
            "showlegend": "colorscale" not in marker,
            "hovertemplate": "%{text}<br>%{x:.4g}, %{y:.4g}",
        }
        for name, mask, marker in (_graded(values, title) if graded else _classes(values, colour is None))
        if mask.any()
    ]
    figure = parts.figure(
        traces,
        height=480,
        hovermode="closest",
        xaxis={"title": {"text": titles["x"]}, "zeroline": False, "exponentformat": "power"},
        yaxis={"title": {"text": titles["y"].capitalize()}, "zeroline": False, "exponentformat": "power"},
    )
    if title and not graded:
        figure.update_layout(legend_title_text=title)
    return figure


def _hover(analysis: Analysis, some: pd.DataFrame, drawn: NDArray[np.intp]) -> list[str]:
    words = [f"row {row}, {part}" for row, part in zip(some["row"], some["set"], strict=True)]
    name = next((column.name for column in analysis.data.columns if column.identifies_rows), None)
    if name is None:
        return words
    names = analysis.column(name).iloc[drawn]
    return [
        where if pd.isna(value) else f"{literal(_name(value))} ({where})"
        for value, where in zip(names, words, strict=True)
    ]


def _name(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _graded(values: "pd.Series[float]", title: str) -> list[Group]:
    known = np.isfinite(values.to_numpy(dtype=float))
    marker = {
        "color": values[known].tolist(),
        "colorscale": "Viridis",
        "colorbar": {"title": {"text": title, "side": "right"}, "thickness": 14},
    }
    return [(title, known, marker), ("(missing)", ~known, {"color": GREY, "symbol": "x-thin-open"})]


def _classes(values: pd.Series, in_order_met: bool) -> list[Group]:
    """A group for each of the commonest values, one for the rest, and one for the missing."""
    counts = values.value_counts()
    common = list(counts.index[: len(LOOKS)])
    order = list(values.unique()) if in_order_met else sorted(common, key=lambda v: (isinstance(v, str), v))
    groups: list[Group] = [
        (literal(_name(value)), values.isin([value]).to_numpy(), {"color": colour, "symbol": symbol})
        for value, (colour, symbol) in zip(order, LOOKS, strict=False)
    ]
    missing = values.isna().to_numpy()
    rest = ~values.isin(common).to_numpy() & ~missing
    return [
        (f"({len(counts) - len(common):,} other values)", rest, {"color": GREY, "symbol": "circle-open"}),
        *groups,
        ("(missing)", missing, {"color": GREY, "symbol": "x-thin-open"}),
    ]
