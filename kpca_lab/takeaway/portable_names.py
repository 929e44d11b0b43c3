"""Column names that R, SAS and MATLAB all accept as they are."""

import re
import unicodedata
from collections.abc import Iterable

_LONGEST = 31  # A field of a .mat file's struct. SAS allows 32.
_RESERVED_IN_R = (
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA "
    "NA_integer_ NA_real_ NA_character_ NA_complex_"
)
_RESERVED_IN_MATLAB = (
    "break case catch classdef continue else elseif end for function global if otherwise parfor persistent "
    "return spmd switch try while Properties Row RowNames VariableNames Variables"
)
_RESERVED = frozenset(f"{_RESERVED_IN_R} {_RESERVED_IN_MATLAB}".split())


def portable_names(names: Iterable[str], taken: Iterable[str], prefix: str) -> dict[str, str]:
    """For each name, one of ASCII letters, digits and underscores that starts with a letter.

    SAS ignores case, so each differs by more than that from the others, and from those `taken`. None
    starts with `prefix`, by which a user picks out the columns of a matrix.
    """
    used, renamed = {name.lower() for name in taken}, {}
    for name in names:
        letters = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", letters).strip("_") or "column"
        if stem[0].isdigit() or stem in _RESERVED or f"{stem.lower()}_".startswith(prefix):
            stem = f"x_{stem}"
        new, number = stem[:_LONGEST], 1
        while new.lower() in used:
            number += 1
            ending = f"_{number}"
            new = stem[: _LONGEST - len(ending)] + ending
        used.add(new.lower())
        renamed[name] = new
    return renamed
