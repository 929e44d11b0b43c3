"""What a coverage experiment found, in words."""

import pandas as pd

from kpca_core.coverage import IMPOSTOR

NAMES = {
    "theorem6": "Theorem 6",
    "refined_bound": "Refined bound",
    "split_bound": "Split bound",
    "held_out_bound": "Held-out bound",
    "process_tail_lower": "Tail's lower bound",
    "eigenvalue_interval": "Eigenvalue intervals",
    IMPOSTOR: "Training residual",
}


def coverage_sentence(table: pd.DataFrame, delta: float) -> str:
    """Whether any bound missed more often than δ, and what became of the impostor."""
    bounds, impostor = table.drop(IMPOSTOR), table.loc[IMPOSTOR]
    worst = str(bounds["missed"].idxmax())
    n, most = int(table["replicates"].max()), int(bounds["missed"].max())
    record = f"{NAMES[worst]}: {most:,} of {n:,} samples"
    if bounds["rejected"].any():
        verdict = f"**A bound missed too often for δ = {delta:g}.** {record}."
    elif most > delta * n:
        verdict = f"**A bound missed more often than δ = {delta:g}, but within chance.** {record}."
    elif most:
        verdict = f"**No bound missed more often than δ = {delta:g}.** Most misses, {record}."
    else:
        verdict = f"**No bound missed in any of {n:,} samples**, where δ allows {delta * n:g} on average."
    if undecided := int(bounds["undecided"].max()):
        verdict += f" In up to {undecided:,} of them, the truth is not known well enough to judge a bound."
    elif (limit := float(bounds["rate_upper"].max())) > delta:
        verdict += f" So few samples can only show that each misses at most {limit:.1%} of the time."
    fate = "is rejected" if impostor["rejected"] else "this run cannot reject it"
    return (
        f"{verdict} The training residual, posing as a bound, missed in {impostor['missed']:,}, and {fate}."
    )
