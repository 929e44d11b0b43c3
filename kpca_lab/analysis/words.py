"""An analysis in words. Plain text, for the page, the report and the terminal alike."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame, Series

from kpca_core.common import Progress, silent, spans
from kpca_core.diagnostics.noise import SHUFFLES
from kpca_core.diagnostics.stability import STABLE_ANGLE
from kpca_core.diagnostics.tail import ESTIMATE
from kpca_core.forecast import FITTED_ROWS, LEAST_UNITS
from kpca_lab.analysis.assumptions import RETUNED
from kpca_lab.analysis.noise import NARROWER, AboveNoise
from kpca_lab.text import counted, k_is, number, quoted, signed

if TYPE_CHECKING:
    from kpca_lab.analysis.pipeline import Analysis


def _percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def _at_least(share: float) -> str:
    """Rounded down, so that a guarantee is never overstated."""
    return f"{math.floor(1000 * max(share, 0)) / 10:g}%"


def _rounded(share: float, under: float = 1) -> str:
    """A whole percentage, unless that would reach what the share is `under`."""
    return f"{max(share, 0):.0%}" if round(share, 2) < under else _at_least(share)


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


def _what(analysis: Analysis, *, centered: bool = True) -> str:
    what = "new data" if analysis.split.group is None else "a new group's data"
    return f"the variance of {what}" if centered else what


def answer_words(analysis: Analysis, progress: Progress = silent) -> list[str]:
    """A heading, and then paragraphs: what stands out from noise, what that keeps, and the verdict."""
    heading, detail = verdict_words(analysis)
    if (found := analysis.above_noise(progress)) is None:
        return [heading, detail]
    count = (
        f"{'At least ' if found.is_least else ''}{_components(found.count)}"
        if found.count
        else "No component"
    )
    stands = f"{count} {'stand' if found.count > 1 else 'stands'} out from noise"
    second = _kept_words(analysis, found) if found.count else _none_words(analysis, found)
    if analysis.choices.centered and abs(found.spread - 1) > 0.1:
        detail += f" The target is of the training rows' variance; new rows have {found.spread:.2g} times it."
    return [stands + (" (estimate)." if analysis.split.order else "."), second, f"{heading} {detail}"]


def _kept_words(analysis: Analysis, found: AboveNoise) -> str:
    keep, span = ("It keeps", "Its direction") if found.count == 1 else ("They keep", "Their span")
    keep = keep if analysis.choices.centered else f"Centred, {keep.lower()}"
    words = f"{keep} about {_rounded(found.share)} of {_what(analysis)}"
    if not math.isnan(found.low):
        ends = f"{math.floor(100 * found.low)}% to {math.ceil(100 * found.high)}%"
        words += f" ({_percent(1 - analysis.choices.delta)} interval {ends})"
    own, _, noise = found.spectra.to_numpy()[found.count - 1]
    if own < 1.1 * noise:
        words += f". Component {found.count} only just stands out"
    if found.stable is None:
        return f"{words}. Whether {span.lower()} is stable is unknown."
    if found.stable == found.count:
        return f"{words}. {span} is stable under resampling."
    fewer = (
        f", but that of the first {found.stable if found.stable > 1 else 'one'} is" if found.stable else ""
    )
    return f"{words}. {span} is not stable under resampling{fewer}."


def _none_words(analysis: Analysis, found: AboveNoise) -> str:
    words = "That does not rule out structure. The test misses clusters along a single column, and patterns "
    words += f"too weak for {counted(found.rows, analysis.split.train.unit)} to show."
    if found.narrower is None or analysis.b is None:
        return words
    kernel = f"A kernel four times narrower (b = {NARROWER**2 * analysis.b:.3g})"
    return f"{words} {kernel} sees {found.narrower or 'none either'}."


def shuffle_words(analysis: Analysis, found: AboveNoise) -> str:
    """How the components were counted."""
    rows = f"{found.rows:,} training rows"
    if analysis.split.train.groups is not None:
        rows += f", one of each {analysis.split.train.unit}" if analysis.split.group else ", without copies"
    moved = "shifted in time" if analysis.split.order else "shuffled"
    return (
        f"A component stands out if it, and each before it, has a larger eigenvalue than in all {SHUFFLES} "
        f"copies of the table with each column {moved}. This is parallel analysis, of {rows}, centred."
        + (
            " Unrelated columns that drift can pass it."
            if analysis.split.order
            else " Pure noise passes it one time in 20."
        )
    )


def loadings_words(loadings: DataFrame) -> str:
    """The two columns that each leading component follows most closely."""

    def closest(values: Series[float]) -> str:
        top = values.iloc[np.argsort(-values.abs().to_numpy(), kind="stable")[:2]]
        return " and ".join(f"{quoted(name, 24)} ({signed(r)})" for name, r in top.items())

    each = "; ".join(f"component {k} with {closest(values)}" for k, values in loadings.items())
    return each and f"Closest correlations, centred: {each}."


def verdict_words(analysis: Analysis) -> tuple[str, str]:
    """How many components keep the share asked for: the estimate, and then what is certified."""
    verdict, residuals = analysis.verdict, analysis.table["held_out_residual"]
    if analysis.is_indefinite:
        return "Cannot say: the matrix is no kernel.", analysis.assumptions.limit
    aim = f"To keep {_percent(verdict.keep)} of {_what(analysis, centered=analysis.choices.centered)} takes"
    if verdict.estimated is not None:
        return f"{aim} about {_components(verdict.estimated)}.", _certificate_words(analysis)
    if not (known := residuals.count()):
        return f"{aim} an unknown number of components.", _certificate_words(analysis)
    share = _rounded(1 - residuals.dropna().iloc[-1] / verdict.total, verdict.keep)
    more = "Compute more (--components)." if known == analysis.choices.components else ""
    if residuals.hasnans:
        more = "Later ones cannot be resolved from these rows."
    found = (
        f"{aim} more than {_components(int(residuals.dropna().index[-1]))}, which would keep about {share}."
    )
    return found, f"{more} {_certificate_words(analysis)}".strip()


def _certificate_words(analysis: Analysis) -> str:
    verdict, choices, fresh = analysis.verdict, analysis.choices, analysis.split.held_out
    share, confidence, is_valid = (
        _percent(verdict.keep),
        _percent(1 - choices.delta),
        analysis.status == "valid",
    )
    if analysis.status == "estimate":
        rows = f"{len(fresh.rows):,} {'last' if analysis.split.kind == 'order' else 'held-out'} rows"
        source = "" if analysis.is_explored else f", from the {rows}"
        return f"Estimate only{source}. {analysis.assumptions.limit}"
    if verdict.bound is None:
        return "No number can be certified: this kernel's values have no bound that is known in advance."
    if verdict.certified is not None:
        found = f"{_keep(verdict.certified)} at least {share} of it"
        why = RETUNED if choices.retuned else "The warning says why no confidence is guaranteed."
        return (
            f"Certified: {found}, with {confidence} confidence."
            if is_valid
            else f"Indicative only: {found}. {why}"
        )
    words, best = "", 1 - float(verdict.bound[-1]) / verdict.total
    if best >= 0.001 and is_valid:
        words = f"With {confidence} confidence, {_keep(analysis.last_k)} at least {_at_least(best)}. "
    rows = f"held-out {fresh.unit}s, not {fresh.count:,}."
    if verdict.rows_likely:
        needed = max(float(f"{verdict.rows_likely:.2g}"), fresh.count + 1)
        return f"{words}To certify {share} with {analysis.last_k} would take about {needed:,.0f} {rows}"
    if verdict.rows_needed and verdict.rows_needed > fresh.count:
        return f"{words}Any certificate of {share} needs at least {verdict.rows_needed:,} {rows}"
    return f"{words}That {share} is kept cannot be certified."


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
    kept = f"Uncentred, as in the paper, the mean alone keeps {_rounded(analysis.mean_share, 2)}"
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


def gain(analysis: Analysis, rows: int, progress: Progress = silent) -> tuple[int, float] | None:
    """The learning curve's k, and how far the residual would fall there."""
    forecast, tail, k = analysis.forecast(progress), analysis.tail(progress), analysis.learning_k(progress)
    fall = float(1 - forecast.residual(tail, rows).loc[k] / forecast.residual(tail, forecast.m).loc[k])
    return None if math.isnan(fall) else (k, fall)


def forecast_words(analysis: Analysis, rows: int, progress: Progress = silent) -> tuple[str, str]:
    """What so many `rows` would gain, and what they would show."""
    forecast = analysis.forecast(progress)
    more = f"With {rows:,} rows in place of {forecast.m:,}"
    heading = f"{more}, how far the residual on new data would fall is unknown."
    if found := gain(analysis, rows, progress):
        fall = f"about {found[1]:.0%}" if found[1] >= 0.01 else "under 1%"
        heading = f"{more}, the residual on new data would be {fall} lower at {k_is(found[0])}."
    if (known := forecast.at(rows).dropna()).empty:
        why = (
            "it fails its own checks"
            if forecast.parts
            else f"it needs a kernel, and {LEAST_UNITS} rows, or as many groups within {FITTED_ROWS:,} rows"
        )
        return heading, f"The forecast of the eigenvalues is unknown: {why}."
    own, value, low, high = map(number, known.iloc[-1])
    detail = f"Eigenvalue {len(known)} would go from {own} to about {value} ({low} to {high})."
    if len(known) < len(analysis.table):
        detail += " Further on, the sample is too little to go by."
    return heading, f"{detail} This forecast is our own, and unproved."


def backtest_words(backtest: DataFrame) -> str:
    """How the forecast did from half the rows."""
    misses = backtest[["from_half", "half"]].div(backtest["gram_eigenvalue"], axis=0).map(np.log)
    if (misses := misses[backtest["error"].notna()].dropna()).empty:
        return "The forecast is withheld: the sample gives no part of it that passes the checks."
    forecast, half = np.expm1(misses.abs().median())
    return (
        f"Up to {k_is(int(misses.index[-1]))}, the forecast from half of your rows to all of them typically "
        f"missed by {forecast:.0%}. The half's own eigenvalues missed by {half:.0%}. The method is unproved."
    )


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
    validity, k = bounds_validity(analysis), analysis.verdict.certified
    is_higher = k and analysis.table["held_out_bound"].loc[k] > analysis.verdict.target
    return ["The held-out bound for every k at once is higher than the verdict's."] * bool(is_higher) + [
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
