"""The residuals and their bounds against the sample size."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.guarantees.records import ON_RESIDUALS, OVER_RESIDUALS
from kpca_core.sample_size import SampleSize, learning_curve, least_sample_size
from kpca_lab.controls import Number, Switch
from kpca_lab.figures import parts
from kpca_lab.figures.style import STYLES
from kpca_lab.simulation.controls import COMPONENTS, KEPT, M
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.text import number
from kpca_lab.topics import Plot, Section, Topic, Values

FORMULAS = r"""
The curves follow **one growing sample**: each larger $m$ extends the same draws, and is studied afresh.
A bound holds with probability $1 - \delta$ at any one $m$ chosen beforehand, not at every $m$ at once.
Ours are not from the paper. They are computed for $K = k$, which makes them a little tighter here than
where they cover more components. The held-out bound levels off because the held-out set does not grow.
Theorem 7 bounds the captured norm, not the residual, so it is in the table alone.

**The search** is apart from the plotted sizes. One sample's residual does not fall steadily with $m$, so:

1. For the expected residual, it tries each of the 50 sizes from $m = k$ on. For Theorem 6, it skips the
   sizes at which the confidence term $R^2 \sqrt{(18/m) \ln(2m/\delta)}$ alone is over the target.
2. It then multiplies $m$ by $\sqrt 2$ until the target is met.
3. It bisects that last step to 1% of $m$. A dip under the target inside an earlier step goes unseen.

The answer belongs to this seed. "New sample" shows how much it varies.

No $k$ axes leave less than the process tail, so a target under it is **never** reached. When Theorem 6 needs
more points than the page allows, the figure given is an extrapolation: its formula solved for $m$, with the
process tail in place of the training residual.
"""

CURVES = [
    *(bound.name for bound in OVER_RESIDUALS),
    *("expected_residual", "held_out_residual", "train_residual", "process_tail"),
    *(bound.name for bound in ON_RESIDUALS if bound.side == "lower"),
]

TARGET = Number(
    "target",
    "Target residual",
    "The expected residual that would be good enough: a mean squared distance in feature space.",
    low=1e-6,
    high=100,
    default=0.05,
    always_linked=True,
)
TO_LIMIT = Switch(
    "to_limit",
    "Up to the limit on m",
    "Take every curve, and the search, to the largest m allowed. This can take a minute. Off, the split "
    "bound stops early, and so does everything for a costly kernel or density.",
)
QUICK_M = 1000
QUICK_SPLIT_M = 30_000


def sample_size_figure(curve: pd.DataFrame, target: float, found: Mapping[str, SampleSize]) -> go.Figure:
    """Every residual and bound, with a ring where each quantity in `found` first meets the target."""
    columns = [column for column in CURVES if column in curve]
    traces = [parts.curve(column, curve.index, parts.positive(curve[column])) for column in columns]
    position = {"xref": "paper", "x": 1, "xanchor": "left", "y": math.log10(target)}
    labels = []
    for quantity, size in found.items():
        if size.m is not None:
            colour = STYLES[quantity].colour
            ring = {"color": colour, "symbol": "circle-open", "size": 15, "line": {"width": 2.5}}
            traces.append(
                parts.curve(quantity, [size.m], [target], mode="markers", marker=ring, showlegend=False)
                | {"meta": f"least_{quantity}", "hoverinfo": "skip", "hovertemplate": None}
            )
            labels.append(_callout(size.m, target, colour, above=quantity == "theorem6"))

    # What lies far under the process tail says little, and would squeeze the rest.
    values = curve[columns].to_numpy().ravel()
    floor = np.nan_to_num(curve["process_tail"].iloc[0]) / 10
    first, last = math.log10(curve.index[0]), math.log10(curve.index[-1])
    x_axis = parts.log_axis("Sample size m", curve.index) | {
        "range": [first - 0.1, last + 0.15],
        "unifiedhovertitle": {"text": "m = %{x:,}"},
    }
    return parts.figure(
        traces,
        height=440,
        xaxis=x_axis,
        yaxis=parts.log_axis("Residual (mean squared distance)", [target, *values[values >= floor]]),
        shapes=[parts.level(target, "")],
        meta=parts.NO_RESIDUAL,
        annotations=[*labels, {"text": "target", "showarrow": False, **position}],
        margin={"l": 60, "r": 50, "t": 34, "b": 48},  # With room for the target's label.
    )


def _callout(m: int, target: float, colour: str, *, above: bool) -> parts.Spec:
    return {
        "x": math.log10(m),
        "y": math.log10(target),
        "text": f"<b>m = {m:,}</b>",
        "font": {"color": colour},
        "arrowcolor": colour,
        "arrowwidth": 1,
        "standoff": 8,
        "ax": 0,
        "ay": -44 if above else -30,
    }


def verdict(found: Mapping[str, SampleSize], k: int, target: float, tail: float, *, centered: bool) -> str:
    """The m that really reaches the target, beside the m at which Theorem 6 says so."""
    real, goal = found["expected_residual"], f"{target:g}"
    reason = (
        "is not stated for centred features"
        if centered
        else "does not apply, as κ(x, x) has no bound under this density: R² is infinite"
    )
    absent = "" if "theorem6" in found else f" Theorem 6 {reason}."
    if real.outcome == "never":
        least = "more" if math.isnan(tail) else f"{tail:.4g}"
        return (
            f"**No amount of data reaches {goal} with k = {k}**: even the best axes leave {least}, "
            f"the process tail. Keep more components, or raise the target.{absent}"
        )
    if real.outcome == "reached":
        verb = "already meets" if real.m == k else "first reaches"
        opening = f"**The expected residual {verb} {goal} at {_size(real)}**"
    elif real.outcome == "past_limit":
        opening = (
            f"**The expected residual has not reached {goal} by m = {real.missed_at:,}**, the last tried"
        )
    else:
        opening = f"**Numerical error hides whether the expected residual reaches {goal}**"
    if "theorem6" not in found:
        return f"{opening}.{absent}"
    return f"{opening}. {_theorem6(found['theorem6'], real)}"


def _size(size: SampleSize) -> str:
    return f"m = {size.m:,}" if size.exact else f"m ≈ {size.m:,}"


def _theorem6(bound: SampleSize, real: SampleSize) -> str:
    if bound.m is not None:
        times = f", {number(float(f'{bound.m / real.m:.2g}'))} times as many points" if real.m else ""
        return f"**Theorem 6 first promises it at {_size(bound)}**{times}."
    if bound.outcome != "past_limit":
        return "Numerical error hides whether Theorem 6 does."
    forecast = (
        f"; its formula points to about {number(float(f'{bound.forecast:.2g}'))}" if bound.forecast else ""
    )
    return f"**Theorem 6 does not promise it by m = {bound.missed_at:,}**{forecast}."


def resolution_sentence(found: Mapping[str, SampleSize]) -> str:
    """How finely each m was found."""
    sentences = []
    for quantity, size in found.items():
        name = "Theorem 6" if quantity == "theorem6" else "The expected residual"
        if size.m is None:
            continue
        if size.missed_at is None:
            sentences.append(f"{name} meets the target at m = k, and no smaller size is tried.")
        elif size.exact:
            sentences.append(f"{name} misses the target at every smaller m.")
        else:
            sentences.append(
                f"{name} is bisected to 1%: it misses at {size.missed_at:,}, and all sizes tried below."
            )
    return " ".join(sentences)


def relapse_sentence(curve: pd.DataFrame, real: SampleSize, target: float) -> str:
    """Say so if a larger sample on the curve misses the target again."""
    later = curve.index[(curve.index > (real.m or math.inf)) & (curve["expected_residual"] > target)]
    if later.empty:
        return ""
    return f"One sample's residual does not fall steadily: at m = {later[-1]:,} it is over the target again."


def reach_sentence(curve: pd.DataFrame, limit: int, switch: str) -> str:
    """What was left out to save time, and the switch that brings it in."""
    if curve.index[-1] < limit:
        return f"To save time the page stops at m = {curve.index[-1]:,}; “{switch}” goes on to {limit:,}."
    if "split_bound" in curve and curve["split_bound"].isna().any():
        return f"The split bound is slow, and stops early unless “{switch}” is on."
    return ""


def curve_sizes(k: int, last: int) -> list[int]:
    """The sizes that are drawn: k, then three to a decade, or two once they are large."""
    rounds = (2, 5, 10, 20, 50, 100, 200, 500, 1000, 3000, 10_000, 30_000, 100_000, 300_000)
    return [k, *(m for m in rounds if k < m < last), last]


def view(asked: Simulation, values: Values, store: Store) -> list[Section]:
    settings = replace(asked, m=int(M.default), components=int(COMPONENTS.default))  # Neither is used.
    k, target, to_limit = int(values[KEPT.name]), float(values[TARGET.name]), values[TO_LIMIT.name]
    last = settings.largest_m if to_limit or settings.is_cheap else QUICK_M
    shared = {name: settings.arguments[name] for name in ("kernel", "density", "delta", "centered", "seed")}
    sizes, split_m = curve_sizes(k, last), last if to_limit else QUICK_SPLIT_M
    curve = store.get(
        ("learning curve", settings, k, to_limit),
        lambda progress: learning_curve(
            k=k, sizes=sizes, max_split_m=split_m, n_held_out=settings.held_out, progress=progress, **shared
        ),
    )
    with_theorem = not settings.centered and math.isfinite(settings.radius_squared)
    found = store.get(
        ("least m", replace(settings, held_out=0), k, target, last),
        lambda progress: {
            name: least_sample_size(
                k=k, quantity=name, target=target, max_m=last, progress=progress, **shared
            )
            for name in (("expected_residual", "theorem6") if with_theorem else ("expected_residual",))
        },
    )
    plot = Plot("sample-size", "The residuals and bounds against m", sample_size_figure(curve, target, found))
    sentence = verdict(found, k, target, curve["process_tail"].iloc[0], centered=settings.centered)
    notes = [
        resolution_sentence(found),
        "The expected residual is estimated from new points, to a few percent, so its m is only approximate."
        if settings.process.samples_residual
        else "",
        relapse_sentence(curve, found["expected_residual"], target),
        reach_sentence(curve, settings.largest_m, TO_LIMIT.label),
        "The sidebar's m and components play no part here.",
    ]
    numbers = curve.reset_index().assign(k=k).set_index("k")
    return [Section([plot], sentence, notes, tables={"sample-size": numbers})]


TOPIC = Topic("How much data is enough?", FORMULAS, (KEPT, TARGET, TO_LIMIT), view)
