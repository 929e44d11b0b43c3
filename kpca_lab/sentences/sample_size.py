"""What the search for the least sample size found."""

import math
from collections.abc import Mapping

import pandas as pd

from kpca_core.sample_size import SampleSize
from kpca_lab.findings import number


def verdict(found: Mapping[str, SampleSize], k: int, target: float, tail: float, *, centered: bool) -> str:
    """The m that really reaches the target, beside the m at which Theorem 6 says so."""
    real, goal = found["expected_residual"], f"{target:g}"
    if real.outcome == "never":
        least = "more" if math.isnan(tail) else f"{tail:.4g}"
        return (
            f"**No amount of data reaches {goal} with k = {k}**: even the best axes leave {least}, "
            "the process tail. Keep more components, or raise the target."
        )
    if real.outcome == "reached":
        opening = f"**The expected residual first reaches {goal} at {_size(real)}**"
    elif real.outcome == "past_limit":
        opening = (
            f"**The expected residual has not reached {goal} by m = {real.missed_at:,}**, the last tried"
        )
    else:
        opening = f"**Numerical error hides whether the expected residual reaches {goal}**"
    if "theorem6" not in found:
        reason = "is not stated for centred features" if centered else "does not apply, as R² is infinite"
        return f"{opening}. Theorem 6 {reason}."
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
            sentences.append(f"{name} needs only the fewest points that give k axes.")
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
