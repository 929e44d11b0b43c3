"""What the residuals page says of our bounds, and of the cases that Theorem 6 leaves out."""

import pandas as pd

from kpca_core import Premises
from kpca_lab.findings import number

_K_IS = "k\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"
_UPPER = {"refined_bound": "refined", "split_bound": "split", "held_out_bound": "held-out"}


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
        f"The expected residual {verdict} {_K_IS}{row.name}, where it is "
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
        f"{'allow' if len(bounds) > 1 else 'allows'} {values} at {_K_IS}{k}{truth}."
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
