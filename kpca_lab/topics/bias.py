"""Means over many samples against the process, and tail frequencies against their bounds."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core.bias import Bias, measure_bias
from kpca_lab.controls import Count, Number
from kpca_lab.figures import parts
from kpca_lab.figures.style import BLUE, GOLD, GREY, PURPLE, SHADE, VERMILION, Style
from kpca_lab.simulation.controls import COMPONENTS
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.text import number
from kpca_lab.topics import Plot, Section, Topic, Values

FORMULAS = r"""
**Bias** is what remains after averaging over samples. **Chance** is how far one sample strays from that mean.

| Result | What it says |
|---|---|
| Proposition 1 | $E\mu_1 \ge \lambda_1$. With $d$ features in all, $E\mu_d \le \lambda_d$. |
| Proposition 2 | $E\sum_{i \le k}\mu_i \ge \sum_{i \le k}\lambda_i$, so the tail is too small on average. |
| Theorem 3 | $\sum_{i \le k}\mu_i$ strays by $\epsilon$ with chance $\le 2e^{-2\epsilon^2 m/R^4}$. |
| Theorem 4 | So does a fixed subspace's mean captured norm, with chance $\le 2e^{-\epsilon^2 m/(2R^4)}$. |

Proposition 2 speaks of sums: a single $\mu_k$ may be biased either way. The fixed subspace here is the
process's $V_k$, whose expected captured norm is $\sum_{i \le k}\lambda_i$. The mean in Theorem 3 is unknown,
and the mean over these samples stands in for it.

The bias is the mean of $\sum\mu_i - \sum\lambda_i$. Wherever it lowers the error, what $V_k$ captures of the
same sample is subtracted in place of $\sum\lambda_i$. That has the same expectation and cancels most of the
chance. The difference is then never negative, which is the proof of Proposition 2. The table's `paired`
column says where this was done. A bias of zero or less cannot be drawn on the log axis.

Bars are two Monte Carlo standard errors. The bands are exact 95% binomial intervals, for each $\epsilon$
alone. A frequency's curve ends where no sample strayed so far.
"""

_HEIGHT = 400
_BIAS = Style("Bias: mean Σμ<sub>i</sub> − Σλ<sub>i</sub>, ± 2 s.e.", PURPLE, marker="x")
_CHANCE = Style("Chance: s.d. of Σμ<sub>i</sub>", GREY, "dot", "circle-open")

MOST_SUMMED = 20
_SECONDS = 4.0
_FEWEST_SAMPLES = 10
SUMMED = Count(
    "summed",
    "Eigenvalues summed, k",
    "The sentence and the tail frequencies are about the sum of the first k eigenvalues.",
    high=MOST_SUMMED,
    default=3,
    always_linked=True,
)
SAMPLES = Number(
    "draws",
    "Independent samples",
    "How many samples of m points are drawn. Four times as many halve the Monte Carlo error.",
    low=_FEWEST_SAMPLES,
    high=2000,
    default=200,
    whole=True,
    always_linked=True,
)


def bias_figure(sums: pd.DataFrame, k: int) -> go.Figure:
    """Proposition 2: the mean excess of Σμ over Σλ, beside the chance in one sample."""
    excess = parts.curve(_BIAS, sums.index, parts.positive(sums["bias"]), meta="bias")
    chance = parts.curve(_CHANCE, sums.index, parts.positive(sums["spread"]), meta="spread")
    return parts.figure(
        [parts.with_bars(excess, 2 * sums["bias_se"]), chance],
        height=_HEIGHT,
        xaxis=parts.k_axis(len(sums), "Eigenvalues summed, k"),
        yaxis=parts.log_axis("Bias and chance in the sum", sums[["bias", "spread"]]),
        shapes=[
            *parts.unknown_shade(sums["bias"], len(sums), "too small to resolve"),
            parts.k_mark(k, len(sums)),
        ],
    )


def means_figure(single: pd.DataFrame, sums: pd.DataFrame) -> go.Figure:
    """Mean eigenvalues and mean tails, as multiples of the process's."""
    traces = []
    for table, column, target, quantity, name in (
        (single, "gram_eigenvalue", "process_eigenvalue", "ratio", "Mean μ<sub>k</sub> ÷ λ<sub>k</sub>"),
        (sums, "train_residual", "process_tail", "train_residual", "Mean training residual ÷ process tail"),
    ):
        scale = parts.positive(table[target])
        trace = parts.curve(quantity, table.index, table[column] / scale, name=f"{name} ± 2 s.e.")
        traces.append(parts.with_bars(trace, 2 * table[f"{column}_se"] / scale))
    return parts.figure(
        traces,
        height=340,
        xaxis=parts.k_axis(len(single)),
        yaxis={"title": {"text": "Mean over samples ÷ process"}},
        shapes=[parts.level(1, "no bias")],
    )


def frequency_table(bias: Bias, k: int) -> pd.DataFrame:
    """Theorems 3 and 4 by ε: from well inside the spread, to where the looser bound has fallen to 1/n."""
    spread = float(np.nan_to_num(bias.replicates.values("gram_sum")[k].std()))
    total = float(bias.process.eigenvalue.value[:k].sum())
    smallest = max(spread / 10, 1e-12 * total, 1e-90)
    largest = bias.radius_squared * math.sqrt(2 * math.log(4 * len(bias.replicates.seeds)) / bias.m)
    epsilon = np.geomspace(smallest, largest if math.isfinite(largest) else 100 * smallest, 120)
    tables = [
        bias.theorem3(k, epsilon).add_prefix("theorem3_"),
        bias.theorem4(k, epsilon).add_prefix("theorem4_"),
    ]
    return pd.concat(tables, axis=1).reset_index().assign(k=k).set_index("k")


def frequency_figure(table: pd.DataFrame, n_samples: int) -> go.Figure:
    """Observed frequencies under their bounds. A frequency of zero is left off the log axis."""
    epsilon, traces = table["epsilon"], []
    for n, what, colour, dash in (
        (3, "Σμ<sub>i</sub>", VERMILION, "solid"),
        (4, "fixed V<sub>k</sub>", BLUE, "dot"),
    ):
        seen = table[table[f"theorem{n}_frequency"] > 0]
        x = [*seen["epsilon"], *seen["epsilon"][::-1]]
        y = [*seen[f"theorem{n}_high"], *seen[f"theorem{n}_low"][::-1]]
        traces.append(parts.area("95% intervals", x, y, SHADE, showlegend=n == 3, legendrank=2000))
        for column, name, hue in (
            (f"theorem{n}_frequency", f"Seen, {what}", colour),
            (f"theorem{n}_bound", f"Theorem {n}", GOLD),
        ):
            if column in table:
                shown = parts.positive(table[column])
                traces.append(parts.curve(Style(name, hue, dash), epsilon, shown, mode="lines", meta=column))
    chance = parts.log_axis("Chance of a deviation ≥ ε", [1 / n_samples, 1])
    chance["range"] = [math.log10(0.4 / n_samples), math.log10(2.5)]
    sizes = parts.log_axis("Deviation ε", epsilon) | {"hoverformat": ".3g"}
    return parts.figure(traces, height=_HEIGHT, xaxis=sizes, yaxis=chance)


def _with_error(table: pd.DataFrame, column: str, k: int) -> str:
    """A mean and two standard errors, to the same decimal place."""
    value, error = float(table[column][k]), 2 * float(table[f"{column}_se"][k])
    if not 1e-6 < error < 100:
        return f"{number(value)} ± {number(error)}"
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"


def bias_sentence(sums: pd.DataFrame, k: int) -> str:
    """Proposition 2 at k: the bias against the chance in one sample."""
    bias, spread = float(sums["bias"][k]), float(sums["spread"][k])
    if math.isnan(bias + spread):
        return f"**At k = {k} the bias is too small to resolve.** Sum fewer eigenvalues, or lower m."
    if bias == 0:
        return (
            f"**At k = {k} it is all chance**: the sum is the whole trace, which has no bias. "
            f"It varies by {number(spread)} (s.d.) between samples."
        )
    if bias < 2 * sums["bias_se"][k]:
        return (
            f"**At k = {k} these samples cannot tell the bias from zero**: they put it at "
            f"{_with_error(sums, 'bias', k)}, and Σμᵢ varies by {number(spread)} (s.d.) between samples."
        )
    verdict = "mostly chance" if bias < spread / 2 else "mostly bias" if bias > 2 * spread else "both"
    return (
        f"**At k = {k} it is {verdict}**: Σμᵢ exceeds Σλᵢ by {_with_error(sums, 'bias', k)} on "
        f"average (Proposition 2), and varies by {number(spread)} (s.d.) between samples."
    )


def frequency_sentence(table: pd.DataFrame) -> str:
    """Theorems 3 and 4: how far one sample in twenty strays, and how far the bound would let it."""
    if "theorem4_bound" not in table:
        return "Theorems 3 and 4 do not apply, because R² is infinite: only the frequencies are drawn."
    clauses = []
    for n, what in ((3, "One sum in 20 strays"), (4, "On the fixed subspace, one in 20 strays")):
        reached = table[table[f"theorem{n}_frequency"] >= 0.05]
        if f"theorem{n}_bound" not in table:
            clauses.append("Theorem 3 is stated only for k < m.")
        elif len(reached):
            # Each bound is 2·exp(−cε²), so one point of it gives the ε at which it is 1/20.
            point = table[table[f"theorem{n}_bound"] > 1e-100].iloc[-1]
            allowed = point["epsilon"] * math.sqrt(math.log(40) / math.log(2 / point[f"theorem{n}_bound"]))
            clauses.append(
                f"{what} by {number(reached['epsilon'].max())} or more; Theorem {n} allows {number(allowed)}."
            )
        elif n == 4 and clauses:
            clauses.append("On Theorem 4's fixed subspace, the deviations are too small to resolve.")
        elif n == 3 and (table["theorem4_frequency"] >= 0.05).any():
            clauses.append("Theorem 3's deviations are too small to resolve.")
    return " ".join(clauses) or "The deviations are too small to resolve."


def proposition1_sentence(single: pd.DataFrame, feature_dimension: float, m: int) -> str:
    """Both halves of Proposition 1, and whether these samples can tell. `single` has `bias` joined to it."""
    if feature_dimension == 1:
        return "**Proposition 1.** With one feature, μ₁ is a plain mean, and has no bias."
    first = f"**Proposition 1.** {_comparison(single, 1, 1)}"
    if math.isinf(feature_dimension):
        return f"{first} Its second half needs a last eigenvalue: try the linear or polynomial kernel."
    d = int(feature_dimension)
    if d > m:
        return f"{first} With fewer points than the {d} features, the last eigenvalue is always 0."
    return f"{first} {_comparison(single, d, -1)}"


def _comparison(single: pd.DataFrame, k: int, sign: int) -> str:
    which, claim = ("first", "at least") if sign > 0 else ("last", "at most")
    target, error = float(single["process_eigenvalue"][k]), float(single["gram_eigenvalue_se"][k])
    excess = sign * (float(single["gram_eigenvalue"][k]) - target)
    if math.isnan(excess):
        return f"Rounding hides the {which} eigenvalue."
    verdict = "these samples cannot tell the two apart"
    if sign > 0 and single["bias"][1] > 2 * single["bias_se"][1]:
        # The paired estimate is not the difference of the two numbers before it, and may not share its sign.
        how = "with most of the chance cancelled, " if single["paired"][1] else ""
        verdict = f"{how}these samples put the excess at {_with_error(single, 'bias', 1)}"
    elif abs(excess) > 2 * error:
        verdict = (
            "these samples show it" if excess > 0 else "these samples stray the other way, as a few runs will"
        )
    return (
        f"The {which} eigenvalue averages {_with_error(single, 'gram_eigenvalue', k)}. Its true mean is "
        f"{claim} the process's {target:.5g}: {verdict}."
    )


def seconds_per_sample(settings: Simulation) -> float:
    """A rough cost. It comes from the settings and not from a clock, so that a link gives the same plot."""
    if settings.process.has_short_series:
        return 0.01 + 5e-7 * settings.m * settings.dimension
    if settings.dimension == 1 and not settings.kernel.kink_order:
        return 0.015 + 1e-5 * settings.m
    return 0.02 + 6e-5 * settings.m * max(1, min(settings.m, 5000) / 1000)


def affordable_samples(settings: Simulation) -> int:
    """How many samples to draw without being asked: 0 if they would be too few to average."""
    count = int(_SECONDS / seconds_per_sample(settings))
    return count if count >= _FEWEST_SAMPLES else 0


def job_for(asked: Simulation) -> Simulation:
    """The settings less all that leaves the samples' spectra as they are."""
    features = asked.kernel.feature_dimension(asked.dimension)
    count = int(features) if features <= COMPONENTS.high else min(asked.components, MOST_SUMMED)
    return replace(asked, components=count, delta=0, held_out=0, centered=False)


def offer(asked: Simulation, values: Values) -> tuple[str, Hashable] | None:
    if (wanted := int(values[SAMPLES.name])) <= affordable_samples(asked) or asked.process.is_estimate:
        return None
    seconds = math.ceil(wanted * seconds_per_sample(asked))
    return f"Draw all {wanted:,} (roughly {seconds:,} s)", (job_for(asked), wanted)


def view(asked: Simulation, values: Values, store: Store) -> list[Section]:
    if asked.process.is_estimate:
        why = "**The bias cannot be measured here.** This pair's process is itself only a sample's estimate."
        return [Section([], f"{why} Choose a table, or one dimension.")]
    job, wanted = job_for(asked), int(values[SAMPLES.name])
    if not (n_samples := wanted if values.get("agreed") else min(wanted, affordable_samples(asked))):
        return [Section([], f"Samples of {job.m:,} points take a while. Press the button, or lower m.")]
    measure = partial(
        measure_bias, job.kernel, job.density, m=job.m, n_components=job.components, seed=job.seed
    )
    bias = store.get(
        ("bias", job, n_samples), lambda progress: measure(n_replicates=n_samples, progress=progress)
    )
    single, sums = store.get(("means", job, n_samples), lambda _: (bias.proposition1(), bias.proposition2()))
    numbers, k = single.join(sums), min(int(values[SUMMED.name]), len(sums))
    frequencies = store.get(("frequencies", job, n_samples, k), lambda _: frequency_table(bias, k))
    seen = frequency_figure(frequencies, n_samples)
    plots = [
        Plot("bias", "The bias of the summed eigenvalues against k", bias_figure(sums, k)),
        Plot("frequencies", "Observed tail frequencies against Theorems 3 and 4", seen),
    ]
    notes = [
        f"From {n_samples:,} samples; each ± is two standard errors (s.e.).",
        "More would take a while: the button draws them." if n_samples < values[SAMPLES.name] else "",
        "This page is uncentred, as the paper is: it ignores the Centred switch." if asked.centered else "",
        f"These settings have no component past k = {k}." if k < values[SUMMED.name] else "",
        "Here κ(x, x) has infinite variance, so the errors and the standard deviation cannot be trusted."
        if asked.density.moments <= 2 * asked.kernel.growth
        else "Deep in the tail, rare samples dominate, so the errors and the s.d. tend to be too small.",
    ]
    means = Plot(
        "means", "Mean eigenvalues and tails over the process's, against k", means_figure(single, sums)
    )
    sentence = f"{bias_sentence(sums, k)} {frequency_sentence(frequencies)}"
    return [
        Section(plots, sentence, notes, tables={"bias": numbers, "frequencies": frequencies}),
        Section([means], proposition1_sentence(numbers, bias.feature_dimension, asked.m)),
    ]


TOPIC = Topic("Is it bias or chance?", FORMULAS, (SUMMED, SAMPLES), view, offer, (1, 1))
