"""The residuals under Theorem 6 and our bounds, and the theorem's three terms."""

import math

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from kpca_core import Premises, Study
from kpca_core.guarantees.records import ON_RESIDUALS, OVER_RESIDUALS
from kpca_lab.controls import Switch
from kpca_lab.figures import parts
from kpca_lab.figures.spectra import OURS, RESIDUALS, ghosts, in_view, residuals_figure
from kpca_lab.figures.style import STYLES
from kpca_lab.text import k_is, number
from kpca_lab.topics import Plot, Section
from kpca_lab.topics.common import cell, where, with_bands, word_for

FORMULAS = (
    r"""
A point's **residual** is its squared distance, in feature space, from the sample's first $k$ axes.

| Curve | What it is |
|---|---|
| Training residual | The mean over the sample itself, $\sum_{i>k} \mu_i$. It flatters the fit. |
| Held-out residual | The mean over fresh points: an estimate of the expected residual. |
| Expected residual | The exact mean under the density. This is what Theorem 6 bounds. |
| Process tail | $\sum_{i>k} \lambda_i$: the least expected residual that any $k$ axes can reach. |

**Theorem 6** of Shawe-Taylor and Williams: with probability over $1 - \delta$, for every $k$ at once,
the expected residual is at most

$$
\min_{1 \le \ell \le k} \Bigg[ \underbrace{\sum_{i>\ell} \mu_i}_{\text{training}}
+ \underbrace{\frac{1 + \sqrt{\ell}}{\sqrt{m}} \sqrt{\frac{2}{m} \sum_{j=1}^m \kappa(x_j, x_j)^2}}
_{\text{complexity } C_\ell} \Bigg]
+ \underbrace{R^2 \sqrt{\frac{18}{m} \ln \frac{2m}{\delta}}}_{\text{confidence}},
$$

where $R^2 = \sup \kappa(x, x)$, which is 1 for the Gaussian kernel. It must be finite.
The bars show the terms at the best $\ell$.
The bound levels off once another component adds more complexity than it removes residual.

**Our bounds** are not in the paper, and are not peer reviewed. Each holds with probability $1 - \delta$ for
every $k \le K$ at once. `docs/explanation/guarantees.md` has the proofs.

| Bound | What it is |
|---|---|
"""
    + "".join(f"| {bound.label} | {bound.summary} |\n" for bound in ON_RESIDUALS if bound.ours)
    + r"""
**Centred**, the axes pass through the sample's mean in feature space, and new points are measured from that
same mean. The theorem does not cover this, so the second plot compares the residuals with the process tail.
Of our bounds, only the held-out one carries over.

The held-out residual has no error band. Deep in the tail, a set that misses the rare far-out points
understates their spread as well as their mean, so the usual band would claim a precision that it lacks.
"""
)

TERMS = ["confidence_term", "complexity_term", "train_term"]


LINEAR = Switch("linear", "Linear axis", "Draw the residuals on a linear axis in place of the log axis.")


_UPPER = {bound.name: word_for(bound) for bound in OVER_RESIDUALS if bound.ours}

PAPER_ONLY = Switch(
    "paper_only", "Paper only", "Hide our bounds, and leave Theorem 6 alone with the residuals."
)


def first_view(table: pd.DataFrame) -> int:
    """The last k of a view about six decades deep: further down, the bound merges with the top edge."""
    return parts.round_end(int((table.get("process_tail", table["train_residual"]) > 1e-6).sum()), len(table))


def best_bound(guarantees: pd.DataFrame) -> pd.DataFrame:
    """The column of our upper bound that ends lowest."""
    return guarantees[guarantees.filter(list(_UPPER)).iloc[-1].nsmallest(1).index]


def excess_figure(table: pd.DataFrame, last_k: int, pinned: pd.DataFrame | None = None) -> go.Figure:
    """The expected and training residuals as multiples of the process tail, the best that k axes can do."""
    ratios, faint = _excess(table), {} if pinned is None else _excess(pinned)
    shown = np.concatenate([[0.5, 2], in_view(ratios, last_k), in_view(faint, last_k)])
    return parts.figure(
        ghosts(faint) + [parts.curve(column, table.index, ratio) for column, ratio in ratios.items()],
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.log_axis("Residual ÷ process tail", shown),
        shapes=[parts.level(1, "process tail")],
        meta=parts.NO_RATIO,
    )


def _excess(table: pd.DataFrame) -> dict[str, NDArray[np.float64]]:
    return {
        column: parts.positive(table[column] / table["process_tail"])
        for column in ("expected_residual", "train_residual")
    }


def terms_figure(
    terms: pd.DataFrame, last_k: int, radius_squared: float, pinned: pd.DataFrame | None = None
) -> go.Figure:
    """The terms of Theorem 6 stacked to its height, against the trivial bound R² and a pinned theorem."""
    bars = [
        {
            "type": "bar",
            "name": STYLES[column].name,
            "meta": column,
            "x": parts.plain_list(terms.index),
            "y": parts.plain_list(terms[column]),
            "customdata": parts.plain_list(terms["best_l"]),
            "marker": {
                "color": STYLES[column].colour,
                "line": {"width": 0},
                "pattern": {"shape": STYLES[column].hatch, "fillmode": "overlay", "size": 5},
            },
            "hovertemplate": "%{y:.4g}" + ("" if column == "confidence_term" else " (ℓ = %{customdata})"),
        }
        for column in TERMS
    ]
    faint = {"theorem6": pinned["theorem6"]} if pinned is not None and "theorem6" in pinned else {}
    heights = np.nansum(terms[TERMS].to_numpy(), axis=1)
    top = float(np.nanmax([radius_squared, *heights, *in_view(faint, last_k)]))
    # In the legend, because a label on the line would be lost among the bars that cross it.
    trivial = parts.curve(
        "trivial_bound", [0, len(terms) + 2], [radius_squared] * 2, mode="lines", hoverinfo="skip"
    )
    return parts.figure(
        [*bars, trivial, *ghosts(faint)],
        barmode="stack",
        bargap=0.15 if last_k <= 30 else 0,
        xaxis=parts.k_axis(last_k, "Components kept, k"),
        yaxis=parts.linear_axis("Theorem 6, term by term", top),
    )


def bound_sentence(table: pd.DataFrame, radius_squared: float) -> str:
    """Whether Theorem 6 held against the expected residual, how loose it is, and where it tells nothing."""
    bound, expected = table["theorem6"], table["expected_residual"]
    known, failed = where(table, expected.notna()), where(table, expected > bound)
    if failed:
        k = failed[0]
        return (
            f"**Theorem 6 failed on this sample**, as it may with probability δ: at {k_is(k)} it allows "
            f"{number(cell(table, k, 'theorem6'))}, and the expected residual is "
            f"{number(cell(table, k, 'expected_residual'))}."
        )

    trivial = f"R² = {radius_squared:g}, which no residual can exceed"
    useful = where(table, bound < radius_squared)
    if not known:
        verdict = "**Theorem 6 cannot be judged here**, because the expected residual is unknown."
    else:
        # The first k at which the bound is at its best, which is also where it is fairest to it.
        k = min(bound.index, key=bound.to_dict().__getitem__)
        allowed, true = cell(table, k, "theorem6"), cell(table, k, "expected_residual")
        scope = "at every k" if len(known) == len(table) else "wherever the expected residual is known"
        factor = f"that is {number(allowed / true)} times the" if true > 0 else "compare the"
        truth = (
            "the expected residual there is unknown"
            if math.isnan(true)
            else f"{factor} expected residual of {number(true)}"
        )
        verdict = (
            f"**Theorem 6 held {scope}{'' if useful else ', but tells nothing here'}.** "
            f"At its lowest, {k_is(k)}, it allows {number(allowed)}: {truth}."
        )
    if not useful:
        return f"{verdict} It never drops below {trivial}."
    if useful[0] > 1:
        return f"{verdict} Before {k_is(useful[0])} it tells nothing, being at least {trivial}."
    return verdict


def held_out_sentence(table: pd.DataFrame, n_held_out: int, last_k: int, *, has_tails: bool = True) -> str:
    """Why the held-out residual is under the process tail, with the worst case up to `last_k`; or ''."""
    share = (table["held_out_residual"] / table["process_tail"]).to_dict()
    below = where(table, table["held_out_residual"] < table["process_tail"])
    if not below:
        return ""
    k = min([k for k in below if k <= last_k] or below[:1], key=share.__getitem__)
    opening = "The" if k <= last_k else "Deeper in the tail, the"
    held_out, tail = (number(cell(table, k, column)) for column in ("held_out_residual", "process_tail"))
    comparison = f"just under {tail}" if held_out == tail else f"{held_out} against {tail}"
    cause = (
        "as k grows, more and more of that comes from rare, far-out points which so few draws usually miss"
    )
    if share[k] > 0.9:
        cause = "a gap this small can be plain chance"
    elif not has_tails:
        cause = "the residual differs so much from point to point that so few draws often fall this far short"
    return (
        f"**{opening} held-out residual falls below the process tail** (at {k_is(k)}, "
        f"{comparison}), "
        "which the expected residual never can. That breaks no theorem. "
        f"A mean over {n_held_out:,} points only estimates the expected residual, and {cause}."
    )


def no_theorem_sentence(premises: Premises) -> str:
    """Why Theorem 6 is not drawn, and what else goes with it."""
    if not premises.bounded:
        rest = "" if premises.centered else "Propositions 1, 2 and 5 and the chain (10) still hold. "
        return (
            "**Theorem 6 does not apply here, because R² is infinite**: κ(x, x) has no bound under this "
            f"density. Nor do Theorems 3, 4 and 7, or any bound of ours. {rest}"
            "The uniform density gives a finite R²."
        )
    return "**Theorem 6 is not stated for centred kernel PCA.** Of our bounds, the held-out one carries over."


def excess_sentence(table: pd.DataFrame) -> str:
    """How far the sample's axes stay within twice the least expected residual; or ''."""
    known = table[(table["process_tail"] > 0) & table["expected_residual"].notna()]
    if known.empty:
        if table["process_tail"].iloc[0] == 0:
            return "One component spans the whole feature space, so every residual is exactly zero."
        return ""
    poor = known[known["expected_residual"] > 2 * known["process_tail"]]
    row = known.iloc[-1] if poor.empty else poor.iloc[0]
    verdict = (
        "stays within twice the least possible up to" if poor.empty else "first exceeds twice the least at"
    )
    return (
        f"The expected residual {verdict} {k_is(int(str(row.name)))}, where it is "
        f"{number(row['expected_residual'])} against the process tail's {number(row['process_tail'])}."
    )


def ours_sentence(table: pd.DataFrame, guarantees: pd.DataFrame) -> str:
    """Our upper bounds at k = 5, or at the last k before it, and any that missed."""
    k, expected = min(5, len(guarantees)), table["expected_residual"].loc[guarantees.index]
    bounds = {word: guarantees[column] for column, word in _UPPER.items() if column in guarantees}
    *others, last = (f"{number(bound[k])} ({word})" for word, bound in bounds.items())
    values = f"{', '.join(others)} and {last}" if others else last
    truth = "" if pd.isna(expected[k]) else f", where the truth is {number(expected[k])}"
    sentence = (
        f"**Our {'bounds' if len(bounds) > 1 else 'bound'}**, not from the paper and not peer reviewed, "
        f"{'allow' if len(bounds) > 1 else 'allows'} {values} at {k_is(k)}{truth}."
    )
    for word, bound in bounds.items():
        if (expected > bound).any():
            first = (expected > bound).idxmax()
            sentence += f" The {word} bound missed at k = {first}, as it may with probability δ."
    return sentence


def reach_sentence(guarantees: pd.DataFrame, last_k: int) -> str:
    """Say that our curves end before the plot does; or ''."""
    if len(guarantees) >= last_k:
        return ""
    return f"Our bounds stop at K = {len(guarantees)}, but an upper bound there holds for every later k."


def section(
    study: Study,
    ours: pd.DataFrame | None = None,
    last_k: int | None = None,
    *,
    log: bool = True,
    every: bool = True,
    pinned: pd.DataFrame | None = None,
) -> Section:
    """The residuals under Theorem 6 and any bounds of `ours`, and beside them the theorem's terms.

    Without `every`, it leaves out the process tail, and all but the best of our bounds.
    """
    table, last_k = study.table, last_k or first_view(study.table)
    ours = ours if every or ours is None else best_bound(ours)
    drawn = table if ours is None else table.join(ours)
    drawn = drawn if every else drawn.drop(columns="process_tail")
    faint = None if pinned is None else pinned.filter([*RESIDUALS, *OURS] if every else drawn.columns)
    figure = residuals_figure(drawn, last_k, log=log, pinned=faint)
    plots = [Plot("residuals", "The residuals against k", figure)]
    if study.premises.theorems_apply:
        terms = terms_figure(study.theorem6_terms(), last_k, study.radius_squared, pinned)
        plots.append(Plot("terms", "The three terms of Theorem 6 against k", terms))
    if "expected_residual" not in table:
        return Section(plots)
    if study.premises.theorems_apply:
        sentences = [bound_sentence(table, study.radius_squared)]
    else:
        excess = excess_figure(table, last_k, pinned)
        plots.append(Plot("excess", "The residuals over the process tail against k", excess))
        sentences = [f"{no_theorem_sentence(study.premises)} {excess_sentence(table)}"]
    if ours is not None:
        sentences.append(ours_sentence(table, ours))
    if every:
        has_tails = study.density is not None and math.isinf(study.density.reach)
        sentences.append(held_out_sentence(table, len(study.held_out), last_k, has_tails=has_tails))
    return with_bands(Section(plots, "\n\n".join(filter(None, sentences))), study)
