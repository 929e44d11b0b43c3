"""Which new rows are unusual? Residuals against a limit, T² beside them, and the columns to blame."""

from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from kpca_core._utils.arrays import Indices, Vector
from kpca_lab.analysis import controls
from kpca_lab.analysis.split import Mask
from kpca_lab.controls import Number, Switch
from kpca_lab.figures import parts
from kpca_lab.figures.panels import axis, dots, panel
from kpca_lab.figures.style import STYLES
from kpca_lab.reading.words import counted, quoted
from kpca_lab.text.numbers import p_words, percent
from kpca_lab.topics import Plot
from kpca_lab.uses import Monitor, monitoring

TITLE = "Which new rows are unusual?"
FORMULAS = r"""
The components come from the **training** rows. A row's **residual** is its squared distance, in feature
space, from the first $k$ axes. Against the residuals $r_1, \dots, r_n$ of normal rows that the fit never saw,
$$
p = \frac{1 + \#\{i : r_i \ge r\}}{n + 1},
$$
and $p \le \alpha$ raises an **alarm**. If a new row is exchangeable with those rows, a false alarm has
probability at most $\alpha$. That needs $n \ge 1/\alpha - 1$. With groups, one row stands for each.
Rows in time order are not exchangeable, so their rate is an estimate.

The axes were chosen to make the training rows' residuals small, so a limit from those is too low.
That is the paper's lesson.

**Hotelling's** $T^2 = \sum_i s_i^2/\mu_i$ measures the scores $s_i$. A Gaussian kernel's scores shrink
far from the data, so $T^2$ can miss the largest faults. When both raise alarms, each has the rate $\alpha/2$.

**Blame** is a row less its pre-image, the row that its scores stand for, in standard deviations. It explains
the residual. It points at columns that disagree with the others, which need not be the fault's cause.
"""
FALSE_ALARMS = Number(
    "false_alarms",
    "False alarms",
    "The share of normal rows that may raise an alarm. 1% needs 99 held-out rows, and 0.1% needs 999.",
    low=0.0001,
    high=0.5,
    default=monitoring.FALSE_ALARMS,
)
HOTELLING = Switch("hotelling", "Alarms from T² too", "The residual and T² then have half of the rate each.")
COMPONENTS = replace(
    controls.COMPONENTS,
    label="Components",
    help="They describe normal rows. The residual is what they miss.",
    default=monitoring.COMPONENTS,
    log=True,
)
CENTERED = replace(controls.CENTERED, default=True)
ROW = Number(
    "row", "Blame for row", "One that raised an alarm.", 1, 10**9, 0, True, unset="worst", of_one_table=True
)
_MOST_POINTS = 4000
_MOST_COLUMNS = 10
_HEIGHT = 340


def plots(result: Monitor, row: int = 0) -> list[Plot]:
    """Any new rows' residuals, the normal rows', and then any T² and blame."""
    watch, table, normal = result.watch, result.table, result.normal.residuals
    limits = {"limit": watch.limit, "training_limit": result.training_limit}
    y = parts.log_axis("Residual", np.concatenate([normal, table["residual"], list(limits.values())]))
    name = "Normal, cross-validated" if result.is_explored else "Normal, held out"
    rows = (result.split.train if result.is_explored else result.split.held_out).rows
    told = {"training_limit": f"From the training rows: {percent(result.training_limit_rate)} false alarms"}
    told |= {"limit": f"Limit for {percent(watch.false_alarms / (1 + watch.hotelling))}"}
    own = _chart(name, rows, normal, normal > watch.limit, limits, y, {} if result.found else told)
    found = [Plot("normal", "The residuals of normal rows that the fit never saw", own)]
    if not result.found:
        return found
    rows, residuals, squares = (
        table.index.to_numpy(),
        table["residual"].to_numpy(),
        table["t_squared"].to_numpy(),
    )
    own = _chart("New", rows, residuals, residuals > watch.limit, limits, y, told)
    found.insert(0, Plot("residuals", "The new rows' residuals, in order, against the limit", own))
    limits = {"limit": watch.t_squared_limit} if watch.hotelling else {}
    y = parts.log_axis("Hotelling's T²", np.append(squares, list(limits.values())))
    own = _chart(
        "New", rows, squares, squares > watch.t_squared_limit, limits, y, dict.fromkeys(limits, told["limit"])
    )
    found.append(Plot("t_squared", "The new rows' T², in order", own))
    if row := blamed_row(result, row):
        found.append(Plot("blame", f"The columns to blame for row {row:,}", _blame_figure(result, row)))
    return found


def _chart(
    name: str,
    rows: Indices,
    values: Vector,
    over: Mask,
    limits: dict[str, float],
    y: parts.Spec,
    legend: dict[str, str],
) -> go.Figure:
    """Of many rows, the largest value in each run is drawn, so that no alarm is lost from view.

    `legend` has the names of the limits, unless they are left out of it.
    """
    run = -(-len(rows) // _MOST_POINTS)
    padded = np.pad(np.nan_to_num(values), (0, -len(rows) % run)).reshape(-1, run)
    drawn = np.arange(0, len(rows), run) + padded.argmax(axis=1)
    hover = {"hovertemplate": "row %{x}: %{y:.3g}<extra></extra>"}
    style = "new_row" if name == "New" else "held_out"
    traces = [
        dots(quantity, rows[some].astype(float), parts.positive(values[some]), name=label, **hover)
        for quantity, label, some in (
            (style, name, drawn[~over[drawn]]),
            ("alarm", "Alarm", drawn[over[drawn]]),
        )
    ]
    traces[1]["showlegend"] = bool(legend)
    ends = [rows[0] - 0.5 - 0.01 * len(rows), rows[-1] + 0.5 + 0.01 * len(rows)]
    for quantity, limit in limits.items():
        traces.append(
            parts.curve(
                quantity,
                ends,
                parts.positive([limit] * 2),
                mode="lines",
                showlegend=bool(legend),
                name=legend.get(quantity, STYLES[quantity].name),
            )
        )
    title = "Row" + (f" (the largest of every {run:,})" if run > 1 else "")
    return panel("", traces, axis(title, range=ends), y, height=_HEIGHT, meta=parts.NO_RESIDUAL)


def blamed_row(result: Monitor, row: int = 0) -> int:
    """That row if its residual raised an alarm, or else the one whose residual is largest; or 0."""
    residuals = result.table["residual"]
    over = residuals[residuals > result.watch.limit]
    return row if row in over.index else int(over.index.to_numpy()[over.argmax()]) if len(over) else 0


def _blame_figure(result: Monitor, row: int) -> go.Figure:
    assert result.found
    off = result.found.blame.loc[row]
    shown = off.iloc[np.argsort(-np.abs(off.to_numpy()), kind="stable")[:_MOST_COLUMNS][::-1]]
    places = list(range(len(shown)))
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": f"Row {row:,}"
        + (f": the leading {len(shown)} of {len(off):,} columns" * (len(shown) < len(off))),
        "x": parts.plain_list(shown.to_numpy()),
        "y": places,
        "marker": {"color": STYLES["alarm"].colour},
        "hovertemplate": "%{x:.3g}<extra></extra>",
    }
    y = axis(
        "", tickvals=places, ticktext=[parts.literal(str(name)) for name in shown.index], automargin=True
    )
    x = axis("Above its pre-image, in deviations", zeroline=True)
    return panel("", [bars], x, y, height=_HEIGHT)


def blame_words(result: Monitor) -> str:
    """The column that is blamed most often; or ''."""
    counts = result.table["blamed"].value_counts()
    if not len(counts):
        return ""
    share = percent(round(counts.iloc[0] / counts.sum(), 2))
    return (
        f"{quoted(counts.index[0])} is furthest out in {share} of the {counted(counts.sum(), 'alarmed row')}."
    )


def row_words(result: Monitor, asked: int) -> str:
    """On the row whose blame is drawn."""
    assert result.found
    row = blamed_row(result, asked)
    name, p = str(result.table["blamed"][row]), float(result.table["p_value"][row])
    off = float(result.found.blame[name][row])
    other = f"Row {asked:,} has no residual over the limit. " * (asked not in (0, row))
    side = "above" if off > 0 else "below"
    return (
        f"{other}In row {row:,} ({p_words(p)}), {quoted(name)} is {abs(off):.2g} standard "
        f"deviations {side} what the components rebuild."
    )
