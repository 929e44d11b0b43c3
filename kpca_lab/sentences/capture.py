"""What the chain of captured norms, and Proposition 5's norm, show."""

import math

import numpy as np
import pandas as pd

from kpca_lab.findings import number


def chain_sentence(chain: pd.DataFrame, k: int) -> str:
    """The two ends of the chain at k, the best possible, and Theorem 7's promise."""
    row = chain.iloc[k - 1]
    train, best, expected = row["train_captured"], row["process_captured"], row["expected_captured"]
    if math.isnan(train + best + expected):
        return f"**The captured norms cannot be resolved at k = {k}.**"
    opening = (
        f"**At k = {k} the captured norm is {train:.4g} on the sample, and {expected:.4g} on new data**; "
        f"the best possible axes reach {best:.4g} on new data."
    )
    if "theorem7" not in chain:
        return f"{opening} R² is infinite for this kernel and density, so Theorem 7 does not apply."
    if row["theorem7"] <= 0:
        return f"{opening} Theorem 7 promises at least {number(row['theorem7'])}, which tells nothing."
    return f"{opening} Theorem 7 promises at least {number(row['theorem7'])}."


def tie_sentence(eigenvalues: "pd.Series[float]", last_k: int) -> str:
    """Warn that two of the steps depend on a choice, where process eigenvalues tie."""
    values = eigenvalues.to_numpy()[: last_k + 1]
    if not np.any((values[1:] > 0) & (values[1:] >= (1 - 1e-6) * values[:-1])):
        return ""
    return "Some process eigenvalues tie. There the process axes are one choice of many, which all serve."


def norm_sentence(norm: "pd.Series[float]", k: int, rank: int) -> str:
    """The computed norm at k, and how closely all the known ones follow √k."""
    if k > rank:
        opening = f"**The sample spans only {rank} {'axis' if rank == 1 else 'axes'}**, so k = {k} adds none."
    elif math.isnan(norm[k]):
        opening = f"**Rounding spoils the norm at k = {k}.**"
    else:
        opening = f"**At k = {k} the computed norm of f is {norm[k]:.6f}, and √k is {math.sqrt(k):.6f}.**"
    known = norm.dropna()
    if known.empty:
        return opening
    worst = float(np.abs(known - np.sqrt(known.index)).max())
    return f"{opening} Up to k = {known.index[-1]}, the two differ by at most {number(worst)}."
