"""How often each bound missed, and how much room it left."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Replicates
from kpca_core.coverage import CLAIMS, IMPOSTOR, coverage
from kpca_core.guarantees.records import BOUNDS, THEOREMS
from kpca_lab.controls import Number
from kpca_lab.figures import parts
from kpca_lab.simulation.experiment import Simulation, Store, bounded_components
from kpca_lab.topics import Plot, Section, Topic, Values

FORMULAS = r"""
A bound that holds with probability $1 - \delta$ may miss on a share $\delta$ of samples, and no more. Here
the density is known, and so is the truth: draw many independent samples, and count. A sample is a **miss**
if the bound fails at any $k \le K$.

| Claim | It misses when |
|---|---|
| Theorem 6, and each of our upper bounds | the expected residual is above it |
| Tail's lower bound | the process tail $\sum_{i>k} \lambda_i$ is below it |
| Eigenvalue intervals | a process eigenvalue $\lambda_k$ is outside its interval |
| Training residual | the expected residual is above it. It is no bound: it shows what failure looks like |

The bars on the left are Clopper–Pearson intervals. A claim is **rejected** when a miss rate of $\delta$ would
give so many misses less than once in a thousand experiments. A sample is **undecided** when numerical error
leaves the truth on both sides of a bound, and the upper end of the bar counts it as a miss.

An experiment can refute a bound, but never prove one. Our bounds have proofs in
`docs/explanation/guarantees.md`, which are not peer reviewed.
"""

_UNKNOWN = "the expected residual of some sample is unknown, being too small to resolve"
_UNBOUNDED = (
    "**There is no bound to check, because R² is infinite**: κ(x, x) has no limit under this density. "
    "Theorem 6 and all of ours need a finite R². Choose the uniform density, or a bounded kernel."
)
_WAITING = "**This experiment waits for you to run it**, because it may take minutes. Any control stops it."
_STYLE_OF = {"eigenvalue_interval": "process_eigenvalue"}


NAMES = {bound.interval or name: bound.label for name, bound in BOUNDS.items()} | {
    IMPOSTOR: "Training residual"
}

SAMPLES = Number(
    "samples",
    "Samples",
    "How many independent samples every bound is checked on. More extend the same run.",
    low=20,
    high=1000,
    default=100,
    whole=True,
)


def misses_figure(table: pd.DataFrame, delta: float) -> go.Figure:
    """Each claim's miss rate with its confidence interval, against δ."""
    traces = []
    for claim, row in table.iterrows():
        rate, counted = float(row["miss_rate"]), f"{row['missed']:,} of {row['replicates']:,} missed"
        suffix = "" if claim in THEOREMS else " (no bound)" if claim == IMPOSTOR else " (ours)"
        dot = parts.curve(_STYLE_OF.get(str(claim), str(claim)), [rate], [], mode="markers", meta=claim)
        dot["marker"]["size"] = 11
        dot |= {"y": [NAMES[str(claim)] + suffix], "hovertemplate": f"{counted}<extra></extra>"}
        bars = {"array": [row["rate_upper"] - rate], "arrayminus": [rate - row["rate_lower"]]}
        traces.append(dot | {"error_x": bars | {"color": dot["marker"]["color"]}})
    title = "Share of samples with a miss<br>(bars: 95% confidence)"
    return parts.figure(
        traces,
        showlegend=False,
        hovermode="closest",
        xaxis={"title": {"text": title}, "range": [-0.04, 1.04], "tickformat": ".0%", "zeroline": False},
        yaxis={"range": [len(table), -0.5], "automargin": True},
        shapes=[parts.upright(delta, f"δ = {delta:g}")],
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
            trace = parts.curve(claim, expected.columns, middle)
            traces.append(parts.with_bars(trace, np.zeros(len(middle)), middle - least))
            shown += [middle, least]
    return parts.figure(
        traces,
        xaxis=parts.k_axis(expected.shape[1], "Components kept, k<br>(median; bars reach the lowest sample)"),
        yaxis=parts.log_axis("Bound ÷ expected residual<br>(under 1 is a miss)", np.concatenate(shown)),
        shapes=[parts.level(1, "")],
        meta=parts.NO_RATIO if (expected == 0).any(axis=None) else {"why": _UNKNOWN},
    )


def coverage_sentence(table: pd.DataFrame, delta: float) -> str:
    """Whether any bound missed more often than δ, and what became of the impostor."""
    bounds, impostor = table.drop(IMPOSTOR), table.loc[IMPOSTOR]
    worst = str(bounds["missed"].idxmax())
    n, most = int(table["replicates"].max()), int(bounds["missed"].max())
    record = f"{NAMES[worst]}: {most:,} of {n:,} samples"
    if bounds["rejected"].any():
        verdict = f"**A bound missed too often for δ = {delta:g}.** {record}."
    elif most > delta * n:
        verdict = f"**A bound missed more often than δ = {delta:g}, but within chance.** {record}."
    elif most:
        verdict = f"**No bound missed more often than δ = {delta:g}.** Most misses, {record}."
    else:
        verdict = f"**No bound missed in any of {n:,} samples**, where δ allows {delta * n:g} on average."
    if undecided := int(bounds["undecided"].max()):
        verdict += f" In up to {undecided:,} of them, the truth is not known well enough to judge a bound."
    elif (limit := float(bounds["rate_upper"].max())) > delta:
        verdict += f" So few samples can only show that each misses at most {limit:.1%} of the time."
    fate = "is rejected" if impostor["rejected"] else "this run cannot reject it"
    return (
        f"{verdict} The training residual, posing as a bound, missed in {impostor['missed']:,}, and {fate}."
    )


def _samples(settings: Simulation, values: Values) -> int:
    """A page draws as many points in all as twenty of the pair's largest samples have."""
    return min(int(values[SAMPLES.name]), 20 * settings.largest_m // settings.m)


def offer(settings: Simulation, values: Values) -> tuple[str, Hashable] | None:
    """An experiment that takes only seconds starts unasked."""
    samples = _samples(settings, values)
    is_quick = settings.is_cheap and samples * (settings.m + settings.held_out / 4 + 1000) <= 250_000
    is_idle = is_quick or math.isinf(settings.radius_squared)
    return None if is_idle else (f"Run {samples:,} samples", (settings, samples))


def view(settings: Simulation, values: Values, store: Store) -> list[Section]:
    if math.isinf(settings.radius_squared):
        return [Section([], _UNBOUNDED)]
    samples, cut = _samples(settings, values), ""
    if samples < values[SAMPLES.name]:
        cut = f"At this m the page stops at {samples:,} samples; Python goes further."
    if offer(settings, values) and not values.get("agreed"):
        return [Section([], f"{_WAITING} {cut}")]
    last_k = bounded_components(settings)
    run: dict[str, Any] = replace(settings, components=last_k).arguments | {"n_replicates": samples}
    result = store.get(("coverage", settings, samples), lambda progress: coverage(**run, progress=progress))
    plots = [
        Plot("misses", "How often each bound missed", misses_figure(result.table, settings.delta)),
        Plot("room", "Each bound over the expected residual, against k", room_figure(result.replicates)),
    ]
    complete = (result.replicates.table["expected_residual"] > 0).all()
    notes = [
        f"Each sample has {settings.m:,} points and {settings.held_out:,} held-out points, "
        f"and is checked up to K = {last_k}.",
        cut,
        "Centred, only the held-out bound is stated." if settings.centered else "",
        "" if complete else "The ratio has a gap wherever the expected residual is zero or unknown.",
    ]
    numbers = {"coverage": result.table.reset_index().assign(k=last_k).set_index("k")}
    return [Section(plots, coverage_sentence(result.table, settings.delta), notes, tables=numbers)]


TOPIC = Topic("Do the bounds hold as often as they promise?", FORMULAS, (SAMPLES,), view, offer, (1, 1))
