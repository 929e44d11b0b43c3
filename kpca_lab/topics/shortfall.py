"""The shortfall of the sample's tail, under its limits."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from kpca_core import Premises
from kpca_core.guarantees.records import OVER_RESIDUALS
from kpca_core.shortfall import LIMITS, tail_shortfall
from kpca_lab.controls import Count
from kpca_lab.figures import parts
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.text import number
from kpca_lab.topics import Plot, Section, Topic, Values
from kpca_lab.topics.common import with_bands, word_for

FORMULAS = r"""
The **shortfall** is the process tail less the training residual, $\sum_{i>k} \lambda_i - \sum_{i>k} \mu_i$:
how much the Gram matrix underestimates what $k$ components must leave out. Averaged over samples it is
never negative (Proposition 2). For one sample it can be, and the log axis then shows its size as a ring.

No $k$ axes beat the process's own, so the process tail is at most the expected residual $\rho_k$.
Any upper bound $U_k$ on $\rho_k$ therefore limits the shortfall:

$$
\sum_{i>k} \lambda_i - \sum_{i>k} \mu_i \;\le\; \rho_k - \sum_{i>k} \mu_i \;\le\; U_k - \sum_{i>k} \mu_i .
$$

The plot shows all three, with Theorem 6 and each of our bounds as $U_k$. The limits use no knowledge of
the density. Each holds by itself with probability $1 - \delta$, for every $k$ shown at once.
Ours are not from the paper, and have not been peer reviewed.

A limit can rise with $k$: the bound levels off, while the training residual taken from it goes on falling.
The table also has `lower_limit`, our lower bound on the process tail less the training residual:
how negative the shortfall can be. A difference that the errors of its terms swallow is left out.
"""

# Each upper limit has the style and the name of the bound that it comes from.
_UPPER = {LIMITS[bound.name]: bound for bound in OVER_RESIDUALS}

GUARANTEES = Count(
    "guarantees",
    "Components covered, K",
    "The largest k that is shown. Our bounds cover every k up to it at once, so a larger K loosens them.",
    high=40,
    default=10,
    always_linked=True,
)


def shortfall_figure(table: pd.DataFrame) -> go.Figure:
    """The shortfall and its upper limits on a log axis. A negative one is drawn by its size, and marked."""
    k, last_k = table.index, len(table)
    traces = [
        parts.curve(bound.name, k, parts.positive(table[limit]))
        for limit, bound in _UPPER.items()
        if limit in table
    ]
    traces += [parts.curve(column, k, parts.positive(table[column])) for column in ("optimism", "shortfall")]
    if (table["shortfall"] < 0).any():
        traces.append(parts.curve("surplus", k, parts.positive(-table["shortfall"]), mode="markers"))
        traces[-1]["marker"] |= {"size": 9, "line": {"width": 2}}
    shown = np.array([trace["y"] for trace in traces], dtype=float)
    return parts.figure(
        traces,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis("Excess over the training residual", shown),
        shapes=parts.unknown_shade(table["shortfall"], last_k, "shortfall not resolved"),
        meta=parts.NO_RESIDUAL,
    )


def share_figure(table: pd.DataFrame, process_tail: "pd.Series[float]") -> go.Figure:
    """The shortfall, with its sign, as a share of the process tail."""
    share = table["shortfall"] / parts.positive(process_tail.iloc[: len(table)])
    low = float(np.nanmin([0, *share]))
    return parts.figure(
        [parts.curve("shortfall", table.index, share, hovertemplate="%{y:.1%}", name="Shortfall ÷ tail")],
        xaxis=parts.k_axis(len(table), "Components kept, k"),
        yaxis={
            "title": {"text": "Share of the process tail missed"},
            "tickformat": ".0%",
            "range": [1.1 * low - 0.1, 1.1],
        },
        shapes=[parts.level(1, "all of it"), parts.level(0, "none", label_below=True)],
        meta=parts.NO_RATIO,
    )


def headline(table: pd.DataFrame, premises: Premises, delta: float) -> str:
    """The largest shortfall, and what the bounds allow at that k."""
    shortfall = table["shortfall"].dropna()
    if not shortfall.any():
        return "**No shortfall can be told from zero** at these k. " + _missing(premises)
    k = int(shortfall.index.to_numpy()[shortfall.argmax() if shortfall.max() > 0 else shortfall.argmin()])
    row = table.loc[[k]].iloc[0]
    if shortfall[k] > 0:
        opening = f"**This sample's tail falls short most at k = {k}, by {number(shortfall[k])}.**"
    else:
        opening = (
            f"**This sample's tail does not fall short**: at k = {k} it is {number(-shortfall[k])} over."
        )
    # All of them, since the least of several bounds would not hold at the confidence of one.
    names = {
        column: f"our {word_for(bound)}" if bound.ours else bound.label for column, bound in _UPPER.items()
    }
    limits = [f"{number(row[column])} ({name})" for column, name in names.items() if column in row.dropna()]
    allowed = f"At {100 * (1 - delta):.10g}% confidence each, the bounds there allow {', '.join(limits)}."
    return " ".join(filter(None, [opening, allowed if limits else "", _missing(premises)]))


def _missing(premises: Premises) -> str:
    if not premises.bounded:
        return "R² is infinite for this kernel and density, so neither Theorem 6 nor our bounds apply."
    if premises.centered:
        return "Theorem 6 is not stated for centred features; of ours, only the held-out bound carries over."
    return ""


def sign_sentence(table: pd.DataFrame) -> str:
    """Why a negative shortfall is no contradiction, if there is one."""
    negative = table.index[table["shortfall"] < 0]
    if negative.empty:
        return ""
    where = f"k = {', '.join(map(str, negative))}" if len(negative) <= 6 else f"{len(negative)} values of k"
    return (
        f"The shortfall is negative at {where}: by chance this sample's tail is the heavier. "
        "Only the average over samples is sure not to be negative. Other negative values are not drawn."
    )


def miss_sentence(table: pd.DataFrame, delta: float) -> str:
    """Own up to a limit that this sample breaks."""
    upper = table.filter(list(_UPPER)).min(axis=1)
    broken = (table["shortfall"] > upper) | (table["shortfall"] < table.get("lower_limit", -math.inf))
    if not broken.any():
        return ""
    return f"A limit fails here, at k = {broken.idxmax()}. Each may, on a share δ = {delta:g} of samples."


def view(asked: Simulation, values: Values, store: Store) -> list[Section]:
    study, count = store.study(asked), int(values[GUARANTEES.name])
    table = store.get(
        ("shortfall", asked, count),
        lambda progress: tail_shortfall(study, n_components=count, progress=progress),
    )
    share = share_figure(table, study.table["process_tail"])
    plots = [
        Plot("shortfall", "The shortfall and its upper limits against k", shortfall_figure(table)),
        Plot("share", "The shortfall as a share of the process tail against k", share),
    ]
    notes = [
        "Each bound is drawn less the training residual." if study.premises.bounded else "",
        sign_sentence(table),
        miss_sentence(table, study.delta),
    ]
    numbers = study.table[["process_tail", "train_residual"]].join(table, how="inner")
    sentence = headline(table, study.premises, study.delta)
    return [with_bands(Section(plots, sentence, notes, tables={"shortfall": numbers}), study)]


TOPIC = Topic("By how much, at most, is the tail underestimated?", FORMULAS, (GUARANTEES,), view)
