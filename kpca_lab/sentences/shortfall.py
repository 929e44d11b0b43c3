"""What the shortfall and its limits show."""

import math

import pandas as pd

from kpca_core import Premises
from kpca_lab.findings import number

OURS = {"refined_limit": "refined", "split_limit": "split", "held_out_limit": "held-out"}


def headline(table: pd.DataFrame, premises: Premises, delta: float) -> str:
    """The largest shortfall, and what the bounds allow at that k."""
    shortfall = table["shortfall"].dropna()
    if not shortfall.any():
        return "**No shortfall can be told from zero** at these k. " + _missing(premises)
    k = int(shortfall.idxmax() if shortfall.max() > 0 else shortfall.idxmin())
    row = table.loc[[k]].iloc[0]
    if shortfall[k] > 0:
        opening = f"**This sample's tail falls short by at most {number(shortfall[k])}**, at k = {k}."
    else:
        opening = (
            f"**This sample's tail does not fall short**: at k = {k} it is {number(-shortfall[k])} over."
        )
    known = row.dropna()
    limits = []
    if "theorem6_limit" in known:
        limits.append(f"Theorem 6 allows a shortfall of {number(known['theorem6_limit'])}")
    if ours := [column for column in OURS if column in known]:
        best = min(ours, key=lambda column: known[column])
        limits.append(f"our {OURS[best]} bound allows {number(known[best])}")
    allowed = f"There, with probability {1 - delta:.10g}, {', and '.join(limits)}." if limits else ""
    return " ".join(filter(None, [opening, allowed, _missing(premises)]))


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
        "Only the average over samples is sure not to be negative."
    )


def miss_sentence(table: pd.DataFrame, delta: float) -> str:
    """Own up to a limit that this sample breaks."""
    upper = table.filter([*OURS, "theorem6_limit"]).min(axis=1)
    broken = (table["shortfall"] > upper) | (table["shortfall"] < table.get("lower_limit", -math.inf))
    if not broken.any():
        return ""
    return f"A limit fails here, at k = {broken.idxmax()}. Each may, on a share δ = {delta:g} of samples."
