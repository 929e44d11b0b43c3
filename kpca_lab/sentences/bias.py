"""What many samples show about bias and chance."""

import math

import pandas as pd

from kpca_lab.findings import number


def _with_error(table: pd.DataFrame, column: str, k: int) -> str:
    """A mean and two standard errors, to the same decimal place."""
    value, error = float(table[column][k]), 2 * float(table[f"{column}_se"][k])
    if not 1e-6 < error < 100:
        return f"{number(value)} ± {number(error)}"
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return f"{value:.{decimals}f} ± {error:.{decimals}f}"


def bias_sentence(sums: pd.DataFrame, k: int) -> str:
    """Proposition 2 at k: the bias against the chance in one sample."""
    bias, spread = float(sums["bias"][k]), float(sums["spread"][k])
    if math.isnan(bias + spread):
        return f"**At k = {k} the bias is too small to resolve.** Sum fewer eigenvalues, or lower m."
    if bias == 0:
        return (
            f"**At k = {k} it is all chance**: the sum is the whole trace, which has no bias. "
            f"It varies by {number(spread)} (s.d.) between samples."
        )
    if bias < 2 * sums["bias_se"][k]:
        return (
            f"**At k = {k} these samples cannot tell the bias from zero**: they put it at "
            f"{_with_error(sums, 'bias', k)}, and Σμᵢ varies by {number(spread)} (s.d.) between samples."
        )
    verdict = "mostly chance" if bias < spread / 2 else "mostly bias" if bias > 2 * spread else "both"
    return (
        f"**At k = {k} it is {verdict}**: Σμᵢ exceeds Σλᵢ by {_with_error(sums, 'bias', k)} on "
        f"average (Proposition 2), and varies by {number(spread)} (s.d.) between samples."
    )


def frequency_sentence(table: pd.DataFrame) -> str:
    """Theorems 3 and 4: how far one sample in twenty strays, and how far the bound would let it."""
    if "theorem4_bound" not in table:
        return "Theorems 3 and 4 do not apply, because R² is infinite: only the frequencies are drawn."
    clauses = []
    for n, what in ((3, "One sum in 20 strays"), (4, "On the fixed subspace, one in 20 strays")):
        reached = table[table[f"theorem{n}_frequency"] >= 0.05]
        if f"theorem{n}_bound" not in table:
            clauses.append("Theorem 3 is stated only for k < m.")
        elif len(reached):
            # Each bound is 2·exp(−cε²), so one point of it gives the ε at which it is 1/20.
            point = table[table[f"theorem{n}_bound"] > 1e-100].iloc[-1]
            allowed = point["epsilon"] * math.sqrt(math.log(40) / math.log(2 / point[f"theorem{n}_bound"]))
            clauses.append(
                f"{what} by {number(reached['epsilon'].max())} or more; Theorem {n} allows {number(allowed)}."
            )
        elif n == 4 and clauses:
            clauses.append("On Theorem 4's fixed subspace, the deviations are too small to resolve.")
        elif n == 3 and (table["theorem4_frequency"] >= 0.05).any():
            clauses.append("Theorem 3's deviations are too small to resolve.")
    return " ".join(clauses) or "The deviations are too small to resolve."


def proposition1_sentence(single: pd.DataFrame, feature_dimension: float, m: int) -> str:
    """Both halves of Proposition 1, and whether these samples can tell. `single` has `bias` joined to it."""
    if feature_dimension == 1:
        return "**Proposition 1.** With one feature, μ₁ is a plain mean, and has no bias."
    first = f"**Proposition 1.** {_comparison(single, 1, 1)}"
    if math.isinf(feature_dimension):
        return f"{first} Its second half needs a last eigenvalue: try the linear or polynomial kernel."
    d = int(feature_dimension)
    if d > m:
        return f"{first} With fewer points than the {d} features, the last eigenvalue is always 0."
    return f"{first} {_comparison(single, d, -1)}"


def _comparison(single: pd.DataFrame, k: int, sign: int) -> str:
    which, claim = ("first", "at least") if sign > 0 else ("last", "at most")
    target, error = float(single["process_eigenvalue"][k]), float(single["gram_eigenvalue_se"][k])
    excess = sign * (float(single["gram_eigenvalue"][k]) - target)
    if math.isnan(excess):
        return f"Rounding hides the {which} eigenvalue."
    verdict = "these samples cannot tell the two apart"
    if sign > 0 and single["bias"][1] > 2 * single["bias_se"][1]:
        # The paired estimate is not the difference of the two numbers before it, and may not share its sign.
        how = "with most of the chance cancelled, " if single["paired"][1] else ""
        verdict = f"{how}these samples put the excess at {_with_error(single, 'bias', 1)}"
    elif abs(excess) > 2 * error:
        verdict = (
            "these samples show it" if excess > 0 else "these samples stray the other way, as a few runs will"
        )
    return (
        f"The {which} eigenvalue averages {_with_error(single, 'gram_eigenvalue', k)}. Its true mean is "
        f"{claim} the process's {target:.5g}: {verdict}."
    )
