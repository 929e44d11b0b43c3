"""Which new rows are unusual? Residuals against a limit, other measures, and the columns to blame."""

from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.common import Indices, Vector
from kpca_core.uses import Watch
from kpca_lab.analysis import controls
from kpca_lab.controls import Number, Switch
from kpca_lab.figures import parts
from kpca_lab.figures.parts import axis, dots, panel
from kpca_lab.figures.style import STYLES
from kpca_lab.text import percent, quoted
from kpca_lab.topics import Plot
from kpca_lab.uses import Applied, Monitor, monitoring
from kpca_lab.uses.alarms import episodes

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

**Mahalanobis's distance** sees small breaks of a linear relation, which the residual misses. With
$n \ge 2/\alpha - 1$ both raise alarms, each at the rate $\alpha/2$. **Hotelling's**
$T^2 = \sum_i s_i^2/\mu_i$ of the scores $s_i$ can take the distance's place. A column that never moved in
the normal rows raises an alarm when it does.

**Blame** is a row less its pre-image, the row that its scores stand for, in standard deviations. It points
at columns that disagree with the others, which need not be the fault's cause.
"""
FALSE_ALARMS = Number(
    "false_alarms",
    "False alarms",
    "The share of normal rows that may raise an alarm. 1% needs 99 held-out rows, and 0.1% needs 999.",
    low=0.0001,
    high=0.5,
    default=monitoring.FALSE_ALARMS,
)
MAHALANOBIS = Switch(
    "mahalanobis",
    "Alarms from Mahalanobis's distance too",
    "It and the residual then have half of the rate each, if the held-out rows are enough for that.",
    default=True,
)
HOTELLING = Switch(
    "hotelling", "Alarms from T² in its place", "T² and the residual have half of the rate each."
)
COMPONENTS = replace(
    controls.COMPONENTS,
    label="Components",
    help="They describe normal rows. The residual is what they miss.",
    default=monitoring.COMPONENTS,
    log=True,
)
ROW = Number(
    "row", "Blame for row", "One that raised an alarm.", 1, 10**9, 0, True, unset="episode", of_one_table=True
)
_MOST_POINTS = 4000
_MOST_COLUMNS = 10
_HEIGHT = 340
Limits = dict[str, tuple[float, str]]  # By style: a limit, and its name in the legend.


def plots(result: Monitor, row: int = 0) -> list[Plot]:
    """Any new rows' residuals, the normal rows', and then any other measures and blame."""
    watch, normal = result.watch, result.normal.residuals
    words = f"From the training rows: {percent(result.training_limit_rate)} over it"
    limits = _limit(watch, "residuals") | {"training_limit": (result.training_limit, words)}
    y = _axis("Residual", np.append(normal, result.table["residual"]), limits)
    name = "Normal, cross-validated" if result.is_explored else "Normal, held out"
    own = _chart(name, result.judged.rows, normal, limits, y, has_legend=not result.found)
    alone = Plot("normal", "The residuals of normal rows that the fit never saw", own)
    if not result.found:
        return [alone]
    first, *rest = new_plots(watch, result.found, row, limits, y)
    return [first, alone, *rest]


def new_plots(
    watch: Watch, found: Applied, row: int = 0, limits: Limits | None = None, y: parts.Spec | None = None
) -> list[Plot]:
    """The new rows' residuals, their T², their distances if those raise alarms, and any blame."""
    table, drawn = found.results, []
    for column, measure, title in (
        ("residual", "residuals", "Residual"),
        ("t_squared", "t_squared", "Hotelling's T²"),
        ("distance", "distances", "Mahalanobis's distance"),
    ):
        if column != "distance" or measure in watch.measures:
            values, is_first = table[column].to_numpy(), column == "residual"
            own = limits if is_first and limits else _limit(watch, measure)
            scale = y if is_first and y else _axis(title, values, own)
            figure = _chart(
                "New", table.index.to_numpy(), values, own, scale, table["alarm"] if is_first else None
            )
            drawn.append(Plot(measure if is_first else column, f"{title} of the new rows, in order", figure))
    if (blame := _blame(found, row)) is not None:
        drawn.append(Plot("blame", f"The columns to blame for {blame.name}", _blame_figure(blame)))
    return drawn


def _limit(watch: Watch, measure: str) -> Limits:
    words = f"Limit for {percent(watch.false_alarms / len(watch.measures))}"
    return {"limit": (watch.limit_of(measure), words)} if measure in watch.measures else {}


def _axis(title: str, values: Vector, limits: Limits) -> parts.Spec:
    return parts.log_axis(title, np.append(values, [limit for limit, _ in limits.values()]))


def _chart(
    name: str,
    rows: Indices,
    values: Vector,
    limits: Limits,
    y: parts.Spec,
    alarms: pd.Series | None = None,
    *,
    has_legend: bool = True,
) -> go.Figure:
    """Of many rows, one is drawn from each run: one that raised an alarm, or else the largest.

    A row that has no value is marked at the top if it raised an alarm, and otherwise at the foot.
    """
    is_over = values > (limits["limit"][0] if "limit" in limits else np.inf)
    marks = np.where(is_over, "alarm", "new_row" if name == "New" else "held_out").astype(object)
    if alarms is not None:
        marks[alarms.isna()], marks[alarms.fillna(False) & ~is_over] = "not_checked", "other_alarm"
    run, places = -(-len(rows) // _MOST_POINTS), np.arange(len(rows))
    weight = pd.Index(["not_checked", "other_alarm", "alarm"]).get_indexer(pd.Index(marks))
    order = np.lexsort((-np.nan_to_num(values), -weight, places // run))[::run]
    low, high = y.get("range", (0, 1))
    heights = np.where(
        (weight >= 0) & ~(values > 0), 10 ** (low + np.where(weight, 0.97, 0.03) * (high - low)), values
    )
    traces = [
        dots(
            mark,
            rows[some].astype(float),
            parts.positive(heights[some]),
            name=name if mark in ("new_row", "held_out") else STYLES[mark].name,
            showlegend=has_legend or mark == "held_out",
            hovertemplate="row %{x}" + ("" if mark == "not_checked" else ": %{y:.3g}") + "<extra></extra>",
        )
        for mark in ("new_row", "held_out", "alarm", "other_alarm", "not_checked")
        if len(some := order[marks[order] == mark])
    ]
    for trace in (trace for trace in traces if trace["meta"] in ("other_alarm", "not_checked")):
        trace["marker"] |= {"size": 8, "opacity": 1, "line": {"width": 2}}
    ends = [rows[0] - 0.5 - 0.01 * len(rows), rows[-1] + 0.5 + 0.01 * len(rows)]
    traces += [
        parts.curve(style, ends, parts.positive([limit] * 2), mode="lines", showlegend=has_legend, name=words)
        for style, (limit, words) in limits.items()
    ]
    title = "Row" + (f" (one of every {run:,})" if run > 1 else "")
    return panel("", traces, axis(title, range=ends), y, height=_HEIGHT, meta=parts.NO_RESIDUAL)


def _blame(found: Applied, row: int) -> pd.Series | None:
    """How far each column is out, the furthest first: in that `row`, or else over the longest episode."""
    blame, stretches = found.blame, episodes(found.results)
    if not len(blame):
        return None
    first, last = (row, row) if row in blame.index else (blame.index[0], blame.index[-1])
    if len(stretches) and row not in blame.index:
        first, last = stretches.nlargest(1, "alarms").iloc[0][["first", "last"]]
    blamed = found.results["blamed"].loc[first:last].value_counts()
    off = (blame.loc[first:last].abs() if last > first else blame.loc[first:last]).mean().dropna()
    order = np.lexsort((-off.abs(), -blamed.reindex(off.index, fill_value=0)))
    return off.iloc[order].rename(f"rows {first:,} to {last:,}" if last > first else f"row {first:,}")


def _blame_figure(off: pd.Series) -> go.Figure:
    """A column that never moved before has no deviation to measure it by, and its bar runs off the plot."""
    shown = off.iloc[:_MOST_COLUMNS].iloc[::-1]
    places, edge = (
        list(range(len(shown))),
        1.2 * np.max(np.abs(shown[np.isfinite(shown)].to_numpy()), initial=1),
    )
    some = f": the leading {len(shown)} of {len(off):,} columns" if len(shown) < len(off) else ""
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": f"{off.name}{some}".capitalize(),
        "x": parts.plain_list(shown.clip(-edge, edge).to_numpy()),
        "y": places,
        "marker": {"color": STYLES["alarm"].colour},
        "hoverinfo": "skip" if np.isinf(shown).any() else "x",
    }
    names = [parts.literal(str(name)) + (" (∞)" if np.isinf(x) else "") for name, x in shown.items()]
    y = axis("", tickvals=places, ticktext=names, automargin=True)
    x = axis("How far out, in standard deviations", zeroline=True)
    x |= (
        {"range": [min(0, max(shown.min(), -edge)), min(max(shown.max(), 0), edge)]}
        if np.isinf(shown).any()
        else {}
    )
    return panel("", [bars], x, y, height=_HEIGHT)


def blame_words(found: Applied, row: int = 0) -> str:
    """On the rows whose blame is drawn; or ''."""
    if (off := _blame(found, row)) is None:
        return ""
    other = f"Row {row:,} raised no alarm. " if row and row not in found.blame.index else ""
    size = "has moved, as it never did before"
    if np.isfinite(value := off.iloc[0]):
        average = " on average" if str(off.name).startswith("rows") else ""
        size = f"is {abs(value):.3g} standard deviations out{average}"
    return f"{other}In {off.name}, {quoted(off.index[0])} is most to blame: it {size}."
