"""An analysis in words. Plain text, for the page, the report and the terminal alike."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame

from kpca_core.common import spans
from kpca_core.diagnostics.stability import STABLE_ANGLE
from kpca_core.diagnostics.tail import ESTIMATE, SETTLED, last_changes
from kpca_lab.analysis.assumptions import RETUNED
from kpca_lab.text import number

if TYPE_CHECKING:
    from kpca_lab.analysis.pipeline import Analysis


def _percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def _at_least(share: float) -> str:
    """Rounded down, so that a guarantee is never overstated."""
    return f"{math.floor(1000 * max(share, 0)) / 10:g}%"


def _components(k: int) -> str:
    return "1 component" if k == 1 else f"{k} components"


def _keep(k: int) -> str:
    return f"{_components(k)} {'keeps' if k == 1 else 'keep'}"


def verdict_status(analysis: Analysis) -> str:
    """One of "certified", "indicative", "not certified", "estimate" and "cannot say"."""
    if analysis.status in ("estimate", "cannot say"):
        return analysis.status
    if analysis.verdict.certified is None:
        return "not certified"
    return "certified" if analysis.status == "valid" else "indicative"


def _estimate_words(analysis: Analysis) -> str:
    """What the plain mean of the residuals says."""
    verdict, share = analysis.verdict, _percent(analysis.verdict.keep)
    where = "In cross-validation" if analysis.is_explored else "On the held-out rows"
    if verdict.estimated is not None:
        return f"{where}, {_components(verdict.estimated)} reached {share}, which is an estimate only."
    if analysis.table["held_out_residual"].isna().any():
        return f"{where}, no number of components that the solver could resolve reached {share}."
    return f"{where}, even {_components(len(analysis.table))} fell short of {share}."


def _unbacked_words(analysis: Analysis, what: str) -> tuple[str, str]:
    """A verdict that claims no confidence."""
    k, share, limit = analysis.verdict.estimated, _percent(analysis.verdict.keep), analysis.assumptions.limit
    if analysis.is_indefinite:
        return "Cannot say: the matrix is no kernel.", limit
    found = f"{_keep(k)} about {share}" if k else f"no computed number of components is seen to keep {share}"
    rows = f"{len(analysis.split.held_out.rows):,} {'last' if analysis.split.kind == 'order' else 'held-out'}"
    source = limit if analysis.is_explored else f"That is what the {rows} rows show. {limit}"
    return f"Estimate only: {found} of {what}.", source if k else f"{_estimate_words(analysis)} {source}"


def verdict_words(analysis: Analysis) -> tuple[str, str]:
    """The verdict as a headline, and the sentences that back it."""
    verdict, choices, count = analysis.verdict, analysis.choices, len(analysis.table)
    share, rows, is_valid = _percent(verdict.keep), analysis.split.held_out.count, analysis.status == "valid"
    units = f"{analysis.split.held_out.unit}s"
    what = "new data" if analysis.split.group is None else "a new group's data"
    what = f"the variance of {what}" if choices.centered else what
    confidence, estimate = _percent(1 - choices.delta), _estimate_words(analysis)
    if analysis.status in ("estimate", "cannot say"):
        return _unbacked_words(analysis, what)
    if verdict.bound is None:
        why = "This kernel's values have no bound known in advance, and every guarantee needs one."
        return f"No number of components can be certified to keep {share} of {what}.", f"{why} {estimate}"
    if verdict.certified is not None:
        k = verdict.certified
        headline = f"{_keep(k)} at least {share} of {what}, with {confidence} confidence."
        detail = (
            f"That is the fewest that the {rows:,} held-out {units} {'' if is_valid else 'would '}certify: "
            "their bound on the expected "
            f"residual, {verdict.bound[k - 1]:.3g}, meets the target of {verdict.target:.3g}."
        )
        if analysis.table["held_out_bound"].loc[k] > verdict.target:
            detail += " The held-out bound for every k at once is higher."
        if verdict.estimated is not None and verdict.estimated < k:
            detail += f" {estimate}"
        if not is_valid:
            headline = f"Indicative only: {_keep(k)} at least {share} of {what}."
            why = RETUNED if choices.retuned else "The warning says why no confidence is guaranteed."
            detail = f"{detail} {why}"
        return headline, detail
    headline = f"This much data cannot certify that up to {_keep(count)} {share} of {what}."
    best = 1 - float(verdict.bound[-1]) / verdict.total
    detail = estimate
    if best >= 0.001 and is_valid:
        detail = f"With {confidence} confidence, {_keep(count)} at least {_at_least(best)}. {estimate}"
    if verdict.rows_needed is not None and rows < verdict.rows_needed:
        detail += (
            f" No method could certify it with under {verdict.rows_needed:,} held-out {units}, and "
            f"there are {rows:,}."
        )
    elif verdict.estimated is not None:
        detail += f" More held-out {units} than these {rows:,} would tighten the bound."
    return headline, detail


def mean_words(analysis: Analysis) -> str:
    """What the mean alone accounts for."""
    if analysis.choices.matrix == "distance" or (analysis.choices.matrix and analysis.choices.centered):
        return "The matrix is centred, and shares are of the training rows' variance."
    if analysis.choices.centered:
        return (
            f"Centring has removed the mean, which held {analysis.mean_share:.0%} of the "
            "features' squared length. "
            "Shares are of the training rows' variance about it."
        )
    kept = f"Uncentred, as in the paper, the mean alone keeps {analysis.mean_share:.0%}"
    noise = " For pure noise at the Gaussian kernel's median bandwidth that is about 60%."
    return f"{kept}, whatever the data's structure.{'' if analysis.choices.matrix else noise}"


DIMENSION = (
    "The effective dimension counts the components that stand above a ridge. This is the sample's "
    "own, which on average is below the process's."
)
_FRACTIONS = {
    3 / 4: "three quarters",
    2 / 3: "two thirds",
    1 / 2: "half",
    1 / 3: "a third",
    1 / 4: "a quarter",
    1 / 5: "a fifth",
    1 / 10: "a tenth",
}


def tail_words(tail: DataFrame) -> tuple[str, str]:
    """What an estimated tail says at the last k that it reaches, and what backs that."""
    known = tail[(tail["estimated_tail"] > 0) & (tail["train_residual"] > 0)]
    if known.empty and tail["estimated_tail"].notna().any():
        return "The kernel has no tail here.", "The first component spans its whole feature space."
    if known.empty:
        why = "An estimate needs a semi-definite kernel, and a residual that 20 or more rows or groups share."
        return "How much your sample hides is unknown.", why
    k, row = int(known.index[-1]), known.iloc[-1]
    share = row["train_residual"] / row["estimated_tail"]
    near = min(_FRACTIONS, key=lambda fraction: abs(math.log(fraction / share)))
    amount = f"about {_FRACTIONS[near]}" if abs(near / share - 1) < 0.08 else f"about {min(share, 1):.0%}"
    own, middle, low, high = map(number, row[["train_residual", *ESTIMATE]])
    detail = (
        f"There the Gram tail is {own}, and the process tail about {middle} (its band is {low} to {high}). "
        "That is an estimate, by cross-validation."
    )
    if tail["estimated_tail"].isna().any():
        detail += " Further on it is unknown: the sample has too little to go by."
    return f"Past {_components(k)}, your sample shows {amount} of what new data will have.", detail


def nested_words(nested: DataFrame) -> str:
    """Which eigenvalues have settled, and what the others did."""
    changes, rule = last_changes(nested), f"doubling the rows to {nested.columns[-1]:,}"
    if changes.isna().all():
        return "The rows are too few to tell which eigenvalues have settled."
    k, rising = int(((changes - 1).abs() <= SETTLED).cummin().sum()), changes[changes > 1 + SETTLED]
    if k == len(changes):
        return f"All the eigenvalues shown have settled: {rule} changed each by under {SETTLED:.0%}."
    which = "The first eigenvalue has" if k == 1 else f"The first {k} eigenvalues have"
    start = f"{which} settled to within {SETTLED:.0%}" if k else "Not even the first eigenvalue has settled"
    if not len(rising):
        return f"{start}. The later ones still scatter, but {rule} raised none by more than that."
    words = f"{start}. Of the other {len(changes) - k}, {rule} raised {len(rising)} by over {SETTLED:.0%}"
    if not len(rising := rising[np.isfinite(rising)]):
        return f"{words}."
    return f"{words}: number {rising.idxmax()} by a factor of {number(rising.max())}."


def decay_range(tail: DataFrame, rows: int) -> tuple[int, int] | None:
    """The range of k for the decay exponent, unless the user picks one. Later μₖ need more `rows`."""
    last = min(int((tail["gram_eigenvalue"] > 0).sum()), rows // 8)
    return (max(2, last // 6), last) if last >= 8 else None


def decay_words(law: Mapping[str, float], first: int, last: int) -> str:
    """The exponent of a power law, if one fits."""
    if math.isnan(alpha := law["gram_eigenvalue"]):
        return f"No power law fits the eigenvalues over k = {first} to {last}, so there is no decay exponent."
    return (
        f"Over k = {first} to {last}, the eigenvalues fall as k^−α, with α = {alpha:.2f}. The process's "
        f"exponent is estimated to lie between {law['low']:.2f} and {law['high']:.2f}."
    )


def stability_words(stability: DataFrame) -> str:
    """Which leading subspaces survive resampling."""

    def ks(mask: object) -> str:
        return spans(np.flatnonzero(np.asarray(mask)) + 1)

    unknown = stability["angle"].isna()
    if unknown.all():
        return "The stability of the subspaces is unknown: none that is resolved leaves an axis to turn to."
    limit = f"under {STABLE_ANGLE:g}° in nine resamples of ten"
    words = f"No leading subspace is stable: none keeps its turn {limit}."
    if stability["stable"].any():
        words = (
            f"The span of the first k components is stable for k = {ks(stability['stable'])}: it "
            f"turns by {limit}."
        )
    if stability["near_tie"].any():
        words += (
            f" Eigenvalue k nearly ties with the next at k = {ks(stability['near_tie'])}, so "
            "avoid cutting there."
        )
    if unknown.any():
        words += f" Stability is unknown at k = {ks(unknown)}."
    return words


def learning_words(analysis: Analysis, curve: DataFrame) -> str:
    """Would more rows help?"""
    train, fresh = curve.iloc[-1]
    start = (
        f"With {_components(analysis.k)}, the held-out residual is {fresh:.3g} and the "
        f"training residual {train:.3g}."
    )
    if math.isnan(train) or math.isnan(fresh):
        return (
            f"The residuals of {_components(analysis.k)} could not be resolved, so the gain from "
            "more rows is unknown."
        )
    if fresh <= 1.1 * train:
        return (
            f"{start} More training rows would hardly help: the gap, which is about all that they "
            "can close, is small."
        )
    return (
        f"{start} More training rows could help: they can close part of that gap, which is "
        f"{1 - train / fresh:.0%} of the held-out residual."
    )


def bounds_validity(analysis: Analysis) -> dict[str, str]:
    """Whether each bound in the table is valid or indicative."""
    return {name: status for name, status in analysis.validity.items() if name in analysis.table}


def validity_words(analysis: Analysis) -> list[str]:
    """Which of the table's bounds are guarantees."""
    units = f"{analysis.split.held_out.unit}s"
    why = "the scaling or the bandwidth was chosen from the training rows"
    if analysis.choices.retuned:
        why = "settings were changed after a result had been seen"
    elif analysis.status != "valid":
        why = "the held-out rows are not a fresh, independent sample of enough size"
    elif analysis.split.train.groups is not None:
        why = "the training rows come in groups or copies"
    reasons = {"valid": f"Valid, if the {units} are independent and from one distribution"}
    reasons["indicative"] = f"Only indicative, because {why}"
    validity = bounds_validity(analysis)
    return [
        f"{reason}: {', '.join(name for name in validity if validity[name] == status)}."
        for status, reason in reasons.items()
        if status in validity.values()
    ]


def rebuilt_words(before: DataFrame, after: DataFrame, k: int, *, held_out: bool) -> str:
    """How far `k` components move these rows, in the data's own units."""
    moved, whole = (
        float(np.square(each.to_numpy()).sum()) for each in (after - before, before - before.mean())
    )
    rows = f"{len(before):,} {'held-out' if held_out else 'training'} rows"
    share = f" That changes the first {rows} by {moved / whole:.1%} of their variance." if whole else ""
    return (
        f"Rebuilt from {_components(k)}.{share} "
        "What goes is noise, and also any detail that the components miss."
    )
