"""What the shortfall and its limits show."""

import math

import pandas as pd

from kpca_core import Premises
from kpca_lab.findings import number

UPPER = {
    "theorem6_limit": "Theorem 6",
    "refined_limit": "our refined",
    "split_limit": "our split",
    "held_out_limit": "our held-out",
}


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
    limits = [f"{number(row[column])} ({name})" for column, name in UPPER.items() if column in row.dropna()]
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
    upper = table.filter(list(UPPER)).min(axis=1)
    broken = (table["shortfall"] > upper) | (table["shortfall"] < table.get("lower_limit", -math.inf))
    if not broken.any():
        return ""
    return f"A limit fails here, at k = {broken.idxmax()}. Each may, on a share δ = {delta:g} of samples."
