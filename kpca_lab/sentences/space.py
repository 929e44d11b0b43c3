"""What a sum of bumps shows. Column names are the user's, so draw these as literal text."""

import numpy as np

from kpca_lab.reading.words import quoted
from kpca_lab.space import COMPONENTS, BumpFit

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def bumps_sentence(fit: BumpFit, z: float) -> str:
    """The sum, and its value at the probe as an inner product."""
    count, product = len(fit.centers), fit.function.inner(fit.bump_at(z))
    subject = "One weighted bump makes" if count == 1 else f"{count} weighted bumps add up to"
    return (
        f"{subject} a function g of {quoted(fit.along)}, fitted to {quoted(fit.response)}, with norm "
        f"‖g‖ = {_number(fit.function.norm)}. To read g at z = {_place(fit, z)}, take its inner product with "
        f"the bump at z. Each bump gives its weight α times its overlap with that probe, and the total, "
        f"{_number(product)}, is the curve's height g(z). That is the reproducing property."
    )


def fit_notes(fit: BumpFit, reach: float) -> str:
    """The small print under the first plots, whose axis ends at ±`reach`."""
    explained = 1 - float(np.mean((fit.y - fit(fit.x)) ** 2))
    notes = [
        f"At the bandwidth h = {_number(fit.bandwidth)}, g accounts for {max(explained, 0):.0%} of the "
        f"response's variance. That is on the {len(fit.x):,} rows that it was fitted to: new rows would "
        "usually give less."
    ]
    if (tallest := float(np.abs(fit.function.weights).max())) > reach:
        notes.append(f"The bumps nearly cancel, and run off the plot: the tallest is {_number(tallest)}.")
    return " ".join([*notes, *fit.notes])


def price_sentence(fit: BumpFit, k: int) -> str:
    """What the k-th eigenfunction costs, and how much of it g can hold."""
    row, index = fit.table.iloc[k - 1], str(k).translate(_SUBSCRIPTS)
    eigenvalue = row["gram_eigenvalue"]
    price = (
        f"φ{index} has the eigenvalue {_number(eigenvalue)}, so its squared norm is {_number(1 / eigenvalue)}"
    )
    if k > 1:
        price += f", which is {_number(fit.table['gram_eigenvalue'][1] / eigenvalue)} times that of φ₁"
    response, function = (_coefficient(row[f"{name}_coefficient"]) for name in ("response", "function"))
    return (
        f"{price}. No function with g's norm can hold more than "
        f"{_number(fit.function.norm * np.sqrt(eigenvalue))} of it. The response holds "
        f"{response}, and g holds {function}."
    )


def norm_sentence(fit: BumpFit) -> str:
    """The norm in both forms, and what the truncated one leaves out."""
    total, count = fit.function.squared_norm, len(fit.table)
    rest = "less than a millionth of it" if fit.left_out <= 1e-6 * total else _number(fit.left_out)
    why = "" if count == COMPONENTS else " Later eigenvalues are zero, or too small to resolve."
    terms = "term gives" if count == 1 else f"{count} terms give"
    return (
        f"From the bumps, ‖g‖² = α′Kα = {_number(total, 5)}. From the eigenfunctions, the first {terms} "
        f"{_number(fit.table['norm_so_far'][count], 5)}, which leaves out {rest}.{why}"
    )


def _coefficient(value: float) -> str:
    return "under 10⁻⁸" if abs(value) < 1e-8 else _number(abs(value))


def _place(fit: BumpFit, z: float) -> str:
    """With digits enough to tell one position of the probe from the next."""
    return _number(z, 3 + int(np.log10(max(abs(z) / np.ptp(fit.x), 1)) + 0.7))


def _number(value: float, digits: int = 3) -> str:
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    if exponent and 0 < int(exponent) < 7:
        mantissa, exponent = f"{float(f'{mantissa}e{exponent}'):,.0f}", ""
    power = f" × 10{str(int(exponent)).translate(_SUPERSCRIPTS)}" if exponent else ""
    return mantissa.replace("-", "−") + power
