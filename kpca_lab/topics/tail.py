"""Why is the tail underestimated? The process's eigenfunctions against the sample's."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Density, Study
from kpca_core.alignment import Alignment, process_axis_error
from kpca_core.common import Matrix
from kpca_lab.controls import Count
from kpca_lab.figures import parts
from kpca_lab.figures.sample import coloured_rows, drawn_rows
from kpca_lab.figures.style import GREEN, STYLES, Style
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.text import number
from kpca_lab.topics import Plot, Section, Topic, Values
from kpca_lab.topics.common import line_title
from kpca_lab.topics.spectrum import causes

FORMULAS = r"""
The process eigenfunction $\varphi_k$ solves $\int \kappa(x, y)\varphi_k(y)p(y)\,dy = \lambda_k\varphi_k(x)$,
with $\int \varphi_k^2\,p = 1$. Kernel PCA replaces the integral by a mean over the sample. With $v_k$ a unit
eigenvector of the Gram matrix, its estimate is

$$
\hat\varphi_k(x) = \frac{1}{\sqrt{m}\,\mu_k} \sum_{j=1}^m v_{kj}\,\kappa(x, x_j).
$$

Both are drawn times $\sqrt{p(x)}$, so that the area under the process curve's square is 1, and its height
shows where it lives. Under a density with thin tails, a high eigenfunction lives where points are rare. The
sample sees little of its variance, and $\mu_k$ falls short of $\lambda_k$. With a rough kernel or a bounded
density it stays among the points, and is lost only when it oscillates faster than they are spaced.

A sign, or a tie among the $\lambda_k$, leaves a choice of $\varphi_k$. The one nearest the estimate is drawn.

**The angle** $\theta_k$ is the largest principal angle, in feature space, between the spans of the first $k$
process axes and the first $k$ sample axes. At 90° the sample has missed a whole direction. Its cosine is the
least singular value of the $k \times k$ matrix of the axes' inner products,

$$
\sqrt{\lambda_i / \mu_j} \cdot \frac{1}{m} \sum_{n=1}^m \varphi_i(x_n)\,\hat\varphi_j(x_n).
$$

There is no angle where a tie makes a span ambiguous, or where rounding spoils the division by a tiny $\mu_j$.
"""

_CAUSES = (
    "A sample misleads in two ways. **Spreading:** m points must share the whole trace among m eigenvalues, "
    "which lifts some and lowers others. The predicted curve has that alone, and in many dimensions it is "
    "nearly all there is. **Rare regions:** a late eigenfunction lives where the sample seldom goes, so μₖ "
    "falls below the prediction. On a line, that is nearly all there is."
)
_RUG_MARKS = 1000
_OVERSHOOT = 2  # The estimate may rise to this many times the process's peak before it leaves the plot.


EIGENFUNCTION = Count(
    "eigenfunction",
    "Eigenfunction k",
    "The highest eigenfunction drawn. Along a line, two lower ones are drawn above it.",
    high=40,
    default=15,
    always_linked=True,
)


@dataclass(frozen=True)
class Eigenfunctions:
    """`functions` are the curves up to the k-th. `turned` is the process curves' error, in radians."""

    table: pd.DataFrame
    k: int
    functions: pd.DataFrame
    turned: float


def eigenfunctions_up_to(wanted: int, settings: Simulation, study: Study, store: Store) -> Eigenfunctions:
    """What there is to draw, up to the k that is `wanted` or the last."""
    alignment = store.alignment(settings, study)
    table = study.table[["process_eigenvalue", "gram_eigenvalue"]].join(alignment.table)
    k = min(wanted, int((table["process_eigenvalue"] != 0).sum()))
    functions = store.get(
        ("eigenfunctions", settings, k),
        lambda _: (
            _on_rows(alignment, settings, k)
            if settings.population
            else eigenfunction_table(alignment, settings.density, study.sample, k)
        ),
    )
    turned = 0.0
    if settings.process.has_rough_axes:
        errors = store.get(("axis error", settings), lambda _: process_axis_error(study.process, len(table)))
        turned = float(np.nan_to_num(errors[functions.index.unique() - 1]).max())
    return Eigenfunctions(table, k, functions, turned)


def _on_rows(alignment: Alignment, settings: Simulation, k: int) -> pd.DataFrame:
    """The k-th eigenfunction at a table's rows, and where those lie in its plane."""
    assert settings.population
    rows = drawn_rows(settings.population.rows) * settings["variance"] ** 0.5
    return pd.DataFrame(
        rows @ settings.population.plane, pd.Index([k] * len(rows), name="k"), ["x", "y"]
    ).assign(
        process_eigenfunction=alignment.process_eigenfunctions(rows)[:, k - 1],
        sample_eigenfunction=alignment.sample_eigenfunctions(rows)[:, k - 1],
    )


def eigenfunctions_plot(drawn: Eigenfunctions, study: Study, *, low_rows: bool = False) -> Plot:
    """Along a line, or else on a table's rows."""
    if "y" not in (functions := drawn.functions):
        figure = eigenfunctions_figure(functions, study, low_rows=low_rows)
        return Plot("eigenfunctions", "Eigenfunctions and their estimates, over a rug of the sample", figure)
    names = {"Process": "process_eigenfunction", "Estimate from the sample": "sample_eigenfunction"}
    values = {name: functions[column].to_numpy() for name, column in names.items()}
    figure = coloured_rows(functions[["x", "y"]].to_numpy(), values, f"φ<sub>{drawn.k}</sub>", (-3, 3))
    return Plot("eigenfunctions", "An eigenfunction and its estimate, as colours on the table's rows", figure)


def eigenfunction_table(alignment: Alignment, density: Density, sample: Matrix, k: int) -> pd.DataFrame:
    """Up to three eigenfunctions, the last the k-th, along the density's line."""
    orders = sorted({min(2, k), (k + 1) // 2, k} if k > 3 else range(1, k + 1))

    along = density.line
    low, high = density.support
    if not np.isfinite(high):  # as far out as the functions, or all but the few outermost points, reach
        x, masses = density.rule(400, 60)
        weights = np.nan_to_num(alignment.process_eigenfunctions(along(x))[:, np.array(orders) - 1]) ** 2
        mass = weights.sum(axis=1) * masses
        reach = np.abs(x[mass >= 1e-3 * mass.max()]).max() if mass.any() else 0
        high = 1.1 * max(reach, float(np.quantile(np.abs(sample[:, 0]), 0.998)))
        low = -high
    x = np.linspace(low, high, 601)
    process, fitted = alignment.process_eigenfunctions(along(x)), alignment.sample_eigenfunctions(along(x))
    columns = [
        {"k": j, "x": x, "process_eigenfunction": process[:, j - 1], "sample_eigenfunction": fitted[:, j - 1]}
        for j in orders
    ]
    return pd.concat([pd.DataFrame(one).assign(density=density.pdf(x)) for one in columns]).set_index("k")


def eigenfunctions_figure(functions: pd.DataFrame, study: Study, *, low_rows: bool = False) -> go.Figure:
    """One row for each k, weighted by √p. Where the sample has no points at all is shaded.

    With `low_rows`, the rows' titles are short enough for a plot of little height.
    """
    assert study.density is not None
    orders, points = functions.index.unique(), study.sample[:, 0]
    low, high, first, last = functions["x"].min(), functions["x"].max(), points.min(), points.max()
    marks = points if len(points) <= _RUG_MARKS else _outermost_and_some(points)
    traces, axes = [], {}
    height = 0.93 / len(orders)
    for row, k in enumerate(orders):
        part, peaks = functions.loc[[k]], []
        for quantity, column, name in (
            ("gram_eigenvalue", "sample_eigenfunction", "Estimate from the sample"),
            ("process_eigenvalue", "process_eigenfunction", "Process φ<sub>k</sub>"),
        ):
            y = part[column] * np.sqrt(part["density"])
            peaks.append(float(y.abs().fillna(0).max()))
            look = {"name": name, "meta": column, "mode": "lines", "legendgroup": column}
            traces.append(
                parts.curve(quantity, part["x"], y, yaxis=f"y{row + 2}", showlegend=not row, **look)
            )
        top = 1.1 * (max(peaks[1], min(peaks[0], _OVERSHOOT * peaks[1])) or peaks[0] or 1)
        axes[f"yaxis{row + 2}"] = {
            "domain": [1 - (row + 1) * height + 0.03, 1 - row * height],
            "range": [-top, top],
            "title": {"text": f"φ<sub>{k}</sub>{'√p' if low_rows else '(x)·√p(x)'}"},
            "nticks": 4,
        }
    rug = parts.curve("sample", marks, np.zeros(len(marks)), mode="markers", hoverinfo="skip")
    rug["marker"] |= {"size": 12, "line": {"width": 1, "color": STYLES["sample"].colour}}
    shades = [
        parts.shade("no points" if b - a > 0.11 * (high - low) else "", "bottom center", x0=a, x1=b)
        for a, b in ((low, first), (last, high))
        if a < b
    ]
    return parts.figure(
        [*traces, rug],
        height=400,
        xaxis={
            "title": {"text": line_title(study.density, "x")},
            "range": [low, high],
            "zeroline": False,
            "hoverformat": ".3g",
        },
        yaxis={"domain": [0, 0.07], "visible": False, "range": [-1, 1]},
        shapes=shades,
        **axes,
    )


def _outermost_and_some(points: Any) -> Any:
    """The rug's ends matter most, so they are kept whole."""
    ordered, edge = np.sort(points), _RUG_MARKS // 4
    return np.concatenate([ordered[:edge], points[: 2 * edge], ordered[-edge:]])


def angle_figure(table: pd.DataFrame, k: int) -> go.Figure:
    """The largest principal angle against k. Ties leave gaps."""
    known = table["angle"].dropna()
    last_k = parts.round_end(max(k, 15), len(table))
    style = Style("Largest angle", GREEN, marker="hexagon")
    trace = parts.curve(style, table.index, table["angle"], meta="angle", hovertemplate="%{y:.3g}°")
    trace["marker"]["size"] = 7
    why = "a tie, or not resolved" if len(known) else "no angle is known"
    return parts.figure(
        [trace],
        height=400,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis={
            "title": {"text": "Angle θ<sub>k</sub> between the subspaces"},
            "range": [-2, 95],
            "dtick": 15,
            "ticksuffix": "°",
        },
        shapes=[*parts.unknown_shade(table["angle"], last_k, why), parts.k_mark(k, last_k)],
    )


def eigenfunction_sentence(table: pd.DataFrame, k: int, m: int) -> str:
    """Where φₖ lives and how much of it the sample sees. `table` is the study's joined to its alignment's."""
    row = table.loc[k].astype(float).to_dict()
    if row["process_eigenvalue"] == 0:
        return f"**There is no eigenfunction {k}**: the feature space has fewer dimensions."
    if math.isnan(row["sample_mass"]):
        return f"**Rounding hides eigenfunction {k}.** Choose a lower one."
    seen = f"its mean square on the sample is {number(row['sample_mass'])}, against 1 under the density"
    beyond = row.get("beyond_sample", math.nan)
    if math.isnan(beyond):
        text = f"**Eigenfunction {k}: {seen}.**"
    else:
        share = "Under 1%" if beyond < 0.01 else "Over 99%" if beyond > 0.99 else f"{beyond:.0%}"
        text = f"**{share} of eigenfunction {k} lies beyond the outermost of the {m:,} points**; {seen}."
    ratio = row["gram_eigenvalue"] / row["process_eigenvalue"]
    if math.isnan(ratio):
        return f"{text} Rounding hides its estimate."
    return f"{text} Here μₖ is {number(ratio)} times λₖ."


def angle_sentence(table: pd.DataFrame) -> str:
    """Where the two subspaces first part."""
    angles = table["angle"].dropna()
    if angles.empty:
        return "No angle is known here: ties or rounding leave the subspaces undetermined."
    if (wide := angles[angles > 45]).empty:
        widest = f"{number(angles.max())}°, at k = {angles.idxmax()}"
        return f"The largest known angle between the subspaces is {widest}."
    return f"The angle between the subspaces is first seen past 45° at k = {wide.index[0]}."


def rough_axes_sentence(radians: float) -> str:
    """Own up to process eigenfunctions that may be turned by a visible angle; or ''."""
    if not radians > 0.1:
        return ""
    return (
        "The process's curves are approximate here. Each may be mixed with its neighbours, "
        f"by an estimated {min(math.degrees(radians), 90):.0f}° at most."
    )


def largest_aligned_m(settings: Simulation) -> int:
    """Comparing axes projects every point twice, which can cost far more than the study."""
    return settings.largest_m if settings.process.has_short_series else 20_000


def view(asked: Simulation, values: Values, store: Store) -> list[Section]:
    settings = replace(asked, centered=False, m=min(asked.m, largest_aligned_m(asked)))
    study, wanted = store.study(settings), int(values[EIGENFUNCTION.name])
    drawn = eigenfunctions_up_to(wanted, settings, study, store)
    table, k, along_line = drawn.table, drawn.k, not settings.population
    plots = [
        eigenfunctions_plot(drawn, study),
        Plot("angles", "The angle between the subspaces against k", angle_figure(table, k)),
    ]
    notes = [
        rough_axes_sentence(drawn.turned),
        "This page is uncentred, as the paper is: it ignores the Centred switch." if asked.centered else "",
        f"For this kernel and density it uses the first {settings.m:,} points."
        if settings != replace(asked, centered=False)
        else "",
        f"These settings have no component past k = {k}." if k < wanted else "",
        "An estimate that rises past twice the process's peak runs off its plot." if along_line else "",
        "The rug shows the outermost 500 points, and 500 others." if along_line and settings.m > 1000 else "",
        "The curves are a slice along the first coordinate, times the root of that coordinate's density."
        if along_line and settings.dimension > 1
        else "",
        "A gap in the angles is a tie, or a value that could not be resolved."
        if table["angle"][:k].hasnans
        else "",
    ]
    sentence = eigenfunction_sentence(table, k, settings.m) + " " + angle_sentence(table)
    return [
        Section(plots, sentence, notes, tables={"angles": table, "eigenfunctions": drawn.functions}),
        (both := causes(store, settings))._replace(
            heading="Spreading, or rare regions?", sentence=f"{both.sentence}\n\n{_CAUSES}", height=340
        ),
    ]


TOPIC = Topic("Why is the tail underestimated?", FORMULAS, (EIGENFUNCTION,), view)
