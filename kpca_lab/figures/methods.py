"""A kernel method beside its linear one: each one's view of the rows, and their scores."""

import numpy as np
import plotly.graph_objects as go

from kpca_core.arrays import Indices, Vector
from kpca_lab.figures import parts
from kpca_lab.figures.scores import literal
from kpca_lab.figures.style import STYLES
from kpca_lab.methods import Classification, Comparison, Prediction, Relation
from kpca_lab.methods.comparison import KINDS

HEIGHT = 400
MOST_POINTS = 1500
_MOST_COLUMNS = 12
_MARGIN = {"l": 48, "r": 26, "t": 34, "b": 44}


def panel(name: str, traces: list[parts.Spec], x: parts.Spec, y: parts.Spec, **layout: object) -> go.Figure:
    """One of the plots that stand side by side. `name` leads its legend."""
    legend = parts.LEGEND | {
        "title": {"text": f"<b>{name}</b>" if name else ""},
        "x": -0.2 * bool(name),
        "xanchor": "left",
    }
    if name:  # The name's row has room for the buttons, and the legend's entries may then take the width.
        layout["modebar"] = {"orientation": "h"}
    return parts.figure(
        traces, height=HEIGHT, margin=_MARGIN, hovermode="closest", legend=legend, xaxis=x, yaxis=y, **layout
    )


def axis(title: str, **more: object) -> parts.Spec:
    return {"title": {"text": title}, "zeroline": False, "exponentformat": "power", **more}


def drawn_rows(comparison: Comparison, *, held_out: bool) -> tuple[Indices, str]:
    """The places of at most MOST_POINTS seeded rows of one set, and words for an axis if those are
    not all.
    """
    rows = np.flatnonzero(comparison.is_held_out == held_out)
    if len(rows) <= MOST_POINTS:
        return rows, ""
    some = np.random.default_rng(comparison.choices.seed).choice(rows, MOST_POINTS, replace=False)
    return np.sort(some), f" ({MOST_POINTS:,} rows drawn)"


def dots(quantity: str, x: Vector, y: Vector, **overrides: object) -> parts.Spec:
    """A cloud of rows in a quantity's style."""
    style = STYLES[quantity]
    marker = {"color": style.colour, "symbol": style.marker, "size": 6 if len(x) < 500 else 4, "opacity": 0.7}
    return (
        parts.curve(quantity, x, y, mode="markers", marker=marker, hovertemplate="%{x:.3g}, %{y:.3g}")
        | overrides
    )


def verdict_figure(comparison: Comparison) -> go.Figure:
    """Each method's score on its training rows and on the held-out ones, and how sure the second is."""
    table, places = comparison.table, np.arange(2)
    if isinstance(comparison, Relation):
        table = table.assign(
            lower=[comparison.tests[kind].null.min() for kind in KINDS], upper=table["chance"]
        )
    quantity = "chance_range" if "chance" in table else "held_out_interval"
    bars = table[["lower", "upper"]].assign(gap=np.nan).to_numpy().ravel()
    traces = [
        parts.curve(quantity, np.repeat(places + 0.13, 3), bars, mode="lines", hoverinfo="skip", opacity=0.45)
    ]
    for column, shift in (("training", -0.13), ("held_out", 0.13)):
        trace = parts.curve(column, places + shift, table[column], mode="markers", hovertemplate="%{y:.3f}")
        trace["marker"]["size"] = 11
        traces.append(trace | {"legendrank": 1})
    level = comparison.baseline if isinstance(comparison, Classification) else 0.0
    if not isinstance(comparison, Relation):
        name = "Commonest class" if isinstance(comparison, Classification) else "The mean alone"
        traces.append(parts.curve("target", [-0.5, 1.5], [level] * 2, mode="lines", name=name))
    low = float(np.nanmin([level, *bars, *table["training"], *table["held_out"]]))
    pad = 0.06 * (1 - low) + 0.01
    return panel(
        "",
        traces,
        {"range": [-0.5, 1.5], "tickvals": [0, 1], "ticktext": list(table.index), **axis("Method")},
        axis(comparison.measure, range=[low - 2 * pad, 1 + pad]),
    )


def variates_figure(relation: Relation, kind: str) -> go.Figure:
    """The first pair of variates, on the training rows and on the held-out ones."""
    u, v = (variates[:, 0] for variates in relation.variates[kind])
    traces, remark = [], ""
    for quantity, held_out in (("training", False), ("held_out", True)):
        rows, words = drawn_rows(relation, held_out=held_out)
        traces.append(dots(quantity, u[rows], v[rows]))
        remark = remark or (words and " (some rows drawn)")
    return panel(
        relation.names[kind],
        traces,
        axis(f"Variate of the first set{remark}"),
        axis("Variate of the second set"),
    )


def null_figure(relation: Relation, kind: str) -> go.Figure:
    """The correlations of shuffled held-out rows, against the real one and the training rows'."""
    null, own = relation.tests[kind].null, relation.table.loc[relation.names[kind]]
    counts, edges = np.histogram(null, bins=30)
    top = float(counts.max())
    outline = parts.curve(
        "shuffled", np.repeat(edges, 2), [0, *np.repeat(counts, 2), 0], mode="lines", fill="tozeroy"
    )
    lines = [
        parts.curve(column, [own[column]] * 2, [0, top], hovertemplate="%{x:.3f}")
        for column in ("training", "held_out")
    ]
    x = axis("Correlation of the first pair", range=[min(edges[0], own["held_out"]) - 0.05, 1.05])
    return panel(
        relation.names[kind], [outline, *lines], x, parts.linear_axis(f"Shuffles, of {len(null)}", top)
    )


def response_figure(prediction: Prediction, kind: str) -> go.Figure:
    """The held-out responses against the first variate or, with several, against the prediction."""
    rows, remark = drawn_rows(prediction, held_out=True)
    variates, predicted = prediction.variates[kind][rows], prediction.predicted[kind][rows]
    single = variates.shape[1] == 1
    x = variates[:, 0] if single else predicted
    ends = [x.argmin(), x.argmax()]
    traces = [
        dots("held_out", x, prediction.values[rows]),
        parts.curve("fitted", x[ends], predicted[ends], mode="lines"),
    ]
    title = "First direction" if single else f"Prediction from {variates.shape[1]} directions"
    y = axis(literal(prediction.response), range=padded_range(prediction.values[rows]))
    return panel(prediction.names[kind], traces, axis(title + remark), y)


def importance_figure(prediction: Prediction) -> go.Figure | None:
    """What shuffling each column costs each method, for the columns that matter most."""
    if prediction.importance is None:
        return None
    losses = prediction.importance.to_numpy()
    order = np.argsort(-losses.max(axis=1), kind="stable")[:_MOST_COLUMNS]
    places, names = np.arange(len(order)), prediction.importance.index[order]
    traces = []
    for kind, column, shift in zip(KINDS, losses[order].T, (-0.1, 0.1), strict=True):
        trace = parts.curve(
            f"{kind}_method", places + shift, column, mode="markers", name=prediction.names[kind]
        )
        trace["marker"]["size"] = 10
        traces.append(trace)
    title = "Column shuffled" + (
        f" (the leading {len(order)} of {len(losses)})" if len(order) < len(losses) else ""
    )
    x = axis(
        title, range=[-0.5, len(order) - 0.5], tickvals=places.tolist(), ticktext=list(map(literal, names))
    )
    return panel("", traces, x | {"automargin": True}, axis("Held-out R² lost"), shapes=[parts.level(0, "")])


def padded_range(values: Vector) -> list[float]:
    """An axis's range that holds the values, with a little room."""
    pad = 0.06 * float(np.ptp(values)) or 0.5
    return [float(values.min()) - pad, float(values.max()) + pad]
