"""Numbers and a user's own words, as sentences quote them."""

import math
from collections.abc import Sequence

import numpy as np

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float) -> str:
    """Two significant digits or more, with a power of ten where that is shorter: 0.019, 5.9 × 10⁻⁴⁵."""
    if value == 0:
        return "0"
    if 1e-3 <= abs(value) < 1e5:
        decimals = max(0, 1 - math.floor(math.log10(abs(float(f"{value:.1e}")))))
        return f"{value:,.{decimals}f}"
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa}\N{NO-BREAK SPACE}×\N{NO-BREAK SPACE}10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def k_is(k: int) -> str:
    return f"k\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{k}"


def p_words(p: float, least: float = 0.001) -> str:
    """A p-value as it is quoted. It is rounded up, so that it never seems to pass a level that it fails."""
    if p < least:
        return f"p\N{NO-BREAK SPACE}<\N{NO-BREAK SPACE}{least:g}"
    digits = 3 if p < 0.1 else 2
    return f"p\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{math.ceil(p * 10**digits - 1e-9) / 10**digits:g}"


def decimal(value: float) -> str:
    """A setting as a slider shows it: 0.000001, and not 1e-06."""
    return np.format_float_positional(value, 6, fractional=False, trim="-") if value >= 1e-9 else f"{value:g}"


def signed(value: float) -> str:
    """Two decimals, or more just under 1, with a true minus sign and no negative zero."""
    return f"{value:z,.{4 if 0.995 <= value < 1 else 2}f}".replace("-", "−")


def percent(share: float) -> str:
    """Up to three significant digits: 1%, 0.25%, 14.3%."""
    return (
        np.format_float_positional(100 * share, 3 if share >= 0.01 else 2, fractional=False, trim="-") + "%"
    )


def quoted(text: object, most: int = 60) -> str:
    """The text between quotation marks, shortened, and with no control character."""
    whole = str(text)
    shown = "".join(letter if letter.isprintable() else " " for letter in whole[:most])
    return f"“{shown}{'…' if len(whole) > most else ''}”"


def listed(names: Sequence[object], most: int = 40) -> str:
    """The first names, quoted, and a count of the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest


def counted(count: int, noun: str) -> str:
    """A count and its noun: 1 row, 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
