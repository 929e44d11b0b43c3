"""What a study's table shows, as numbers and as sentences. NaN entries are never judged."""

import math

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float) -> str:
    """Two significant digits or more, with a power of ten where that is shorter: 0.019, 5.9 × 10⁻⁴⁵."""
    if value == 0:
        return "0"
    if 1e-3 <= abs(value) < 1e5:
        decimals = max(0, 1 - math.floor(math.log10(abs(float(f"{value:.1e}")))))
        return f"{value:,.{decimals}f}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{str(int(exponent)).translate(_SUPERSCRIPT)}"


def _k(k: int) -> str:
    return f"k\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{k}"


def _cell(table: pd.DataFrame, k: int, column: str) -> float:
    return float(table[column][k])


def _where(table: pd.DataFrame, mask: "pd.Series[bool] | NDArray[np.bool_]") -> list[int]:
    ks: list[int] = table.index.to_numpy()[np.asarray(mask)].tolist()
    return ks


def eigenvalue_ratio(table: pd.DataFrame) -> "pd.Series[float]":
    """μₖ/λₖ, and NaN wherever either is unknown or both are zero."""
    return table["gram_eigenvalue"] / table["process_eigenvalue"]


def finite_rank(table: pd.DataFrame) -> int | None:
    """How many process eigenvalues are not zero, if the table reaches the last of them."""
    return min(_where(table, table["process_tail"].to_numpy() == 0), default=None)


def parting_k(table: pd.DataFrame) -> int | None:
    """The least k from which every known μₖ/λₖ is below ½, if there is one."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = table["gram_eigenvalue"].to_numpy() / table["process_eigenvalue"].to_numpy()
    last_close = max(_where(table, ratio >= 0.5), default=0)
    return min((k for k in _where(table, ratio < 0.5) if k > last_close), default=None)


def spectrum_sentence(table: pd.DataFrame) -> str:
    """Where the Gram eigenvalues leave the process's for good, and how far their tail falls short."""
    known = _where(table, eigenvalue_ratio(table).notna())
    if not known:
        return "No eigenvalue could be resolved, so the two spectra cannot be compared."
    k, last = parting_k(table), known[-1]
    unresolved = last < len(table)
    if (rank := finite_rank(table)) == last:
        ratios = eigenvalue_ratio(table)[:rank]
        low, high = number(ratios.min()), number(ratios.max())
        extent = f"is {low}" if low == high else f"lies between {low} and {high}"
        return (
            f"**The kernel has rank {rank} here, so both spectra are exactly zero past {_k(rank)}.** "
            f"Up to there, μₖ/λₖ {extent}."
        )
    if k is None:
        reach = "resolved" if unresolved else "computed"
        opening = f"**There is no k from which μₖ/λₖ stays below ½**, up to the last one {reach}, {_k(last)}"
        return f"{opening}{_tail_clause(table, last)}."
    reach = f" (as far as it can be resolved, to {_k(last)})" if unresolved else ""
    return f"**From {_k(k)} on, μₖ/λₖ stays below ½**{reach}{_tail_clause(table, k)}."


def _tail_clause(table: pd.DataFrame, k: int) -> str:
    sample, process = _cell(table, k, "train_residual"), _cell(table, k, "process_tail")
    if math.isnan(sample) or not process > 0:
        return "; the tail past that k is too small to resolve"
    if sample == 0:
        return f"; past that k the sample has nothing left, while the process's tail holds {number(process)}"
    share = sample / process
    if share >= 1:
        verdict = "so this sample's tail does not fall short"
    elif share > 0.99:
        verdict = "less than 1% short"
    elif share >= 0.01:
        verdict = f"{1 - share:.0%} short"
    else:
        verdict = f"short by a factor of {number(1 / share)}"
    return (
        f"; past that k the Gram eigenvalues sum to {number(sample)} "
        f"against the process's {number(process)}, {verdict}"
    )


def rounding_sentence(table: pd.DataFrame, plain: NDArray[np.float64], floor: float) -> str:
    """What ordinary floating point, which reported `plain`, gets wrong."""
    hidden = _where(table, ~(table["gram_eigenvalue"] > floor))
    if not hidden:
        return (
            f"Here every Gram eigenvalue is above the rounding floor, {number(floor)}, "
            "so ordinary floating point finds them too."
        )
    if math.isnan(_cell(table, hidden[0], "gram_eigenvalue")):
        return (
            f"From {_k(hidden[0])} the Gram eigenvalues are unresolved, so ordinary floating point cannot be "
            f"checked there. Under the rounding floor, {number(floor)}, it reports noise."
        )
    sentence = (
        f"From {_k(hidden[0])} on, the Gram eigenvalues lie under the rounding floor, {number(floor)}, "
        "where ordinary floating point reports noise."
    )
    above = [k for k in hidden if plain[k - 1] > _cell(table, k, "process_eigenvalue")]
    wrong_side = [
        k for k in above if _cell(table, k, "gram_eigenvalue") < _cell(table, k, "process_eigenvalue")
    ]
    if wrong_side:
        k = wrong_side[-1]
        sentence += (
            f" At {_k(k)} it gives {number(plain[k - 1])}, above the process's "
            f"{number(_cell(table, k, 'process_eigenvalue'))}, "
            f"when the truth is {number(_cell(table, k, 'gram_eigenvalue'))}."
        )
    return sentence


def bound_sentence(table: pd.DataFrame, radius_squared: float) -> str:
    """Whether Theorem 6 held against the expected residual, how loose it is, and where it tells nothing."""
    bound, expected = table["theorem6"], table["expected_residual"]
    known, failed = _where(table, expected.notna()), _where(table, expected > bound)
    if failed:
        k = failed[0]
        return (
            f"**Theorem 6 failed on this sample**, as it may with probability δ: at {_k(k)} it allows "
            f"{number(_cell(table, k, 'theorem6'))}, and the expected residual is "
            f"{number(_cell(table, k, 'expected_residual'))}."
        )

    trivial = f"R² = {radius_squared:g}, which no residual can exceed"
    useful = _where(table, bound < radius_squared)
    if not known:
        verdict = "**Theorem 6 cannot be judged here**, because the expected residual is unknown."
    else:
        # The first k at which the bound is at its best, which is also where it is fairest to it.
        k = min(known, key=bound.to_dict().__getitem__)
        allowed, true = _cell(table, k, "theorem6"), _cell(table, k, "expected_residual")
        scope = "at every k" if len(known) == len(table) else "wherever the expected residual is known"
        factor = f"that is {number(allowed / true)} times the" if true > 0 else "compare the"
        verdict = (
            f"**Theorem 6 held {scope}{'' if useful else ', but tells nothing here'}.** "
            f"At its lowest, {_k(k)}, it allows {number(allowed)}: "
            f"{factor} expected residual of {number(true)}."
        )
    if not useful:
        return f"{verdict} It never drops below {trivial}."
    if useful[0] > 1:
        return f"{verdict} Before {_k(useful[0])} it tells nothing, being at least {trivial}."
    return verdict


def solver_sentence(solver: str) -> str:
    """Which solver ran, by the name that `--solver` takes."""
    return f"Computed by the “{solver}” solver."


def held_out_sentence(table: pd.DataFrame, n_held_out: int, last_k: int) -> str:
    """Why the held-out residual is under the process tail, with the worst case up to `last_k`; or ''."""
    share = (table["held_out_residual"] / table["process_tail"]).to_dict()
    below = _where(table, table["held_out_residual"] < table["process_tail"])
    if not below:
        return ""
    k = min([k for k in below if k <= last_k] or below[:1], key=share.__getitem__)
    opening = "The" if k <= last_k else "Deeper in the tail, the"
    held_out, tail = (number(_cell(table, k, column)) for column in ("held_out_residual", "process_tail"))
    comparison = f"just under {tail}" if held_out == tail else f"{held_out} against {tail}"
    cause = (
        "a gap this small can be plain chance"
        if share[k] > 0.9
        else "as k grows, more and more of that comes from rare, far-out points "
        "which so few draws usually miss"
    )
    return (
        f"**{opening} held-out residual falls below the process tail** (at {_k(k)}, "
        f"{comparison}), "
        "which the expected residual never can. That breaks no theorem. "
        f"A mean over {n_held_out:,} points only estimates the expected residual, and {cause}."
    )


def zeros_sentence(table: pd.DataFrame, column: str, name: str) -> str:
    """Say where a decreasing column is exactly zero, which a log axis leaves out; or ''."""
    zeros = _where(table, table[column] == 0)
    return f"The {name} is exactly zero from {_k(zeros[0])}, which a log axis cannot show." if zeros else ""


def view_sentence(last_k: int, available: int) -> str:
    """Say that a plot ends before the table does; or ''."""
    if last_k >= available:
        return ""
    return f"Showing the first {last_k} of {available} components: “Deep tail” shows them all."
