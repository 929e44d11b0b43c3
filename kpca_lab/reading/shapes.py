"""Tables that may not be one observation a row: those that lie on their side, and square matrices."""

import re

import numpy as np

from kpca_core._utils.arrays import Matrix
from kpca_core._utils.messages import Note
from kpca_lab.reading.draft import Cells
from kpca_lab.reading.layout import FEATURES_NAME, is_scale
from kpca_lab.reading.options import ReadOptions
from kpca_lab.reading.words import quoted

_MARKER = re.compile(r"rs\d+|cg\d{8}|ENS[A-Z]{1,4}\d{11}|ILMN_\d+|\d+_([sx]_)?at$|(?i:otu|asv)_?\d+")
DOUBTS = ("looks_transposed", "looks_like_matrix")  # Kinds of note that put any verdict in doubt.


def shape_notes(columns: list[Cells], options: ReadOptions) -> list[Note]:
    """What the table seems to be, if it is not observations by features."""
    numeric = [column.numbers for column in columns if column.numbers is not None]
    count = len(numeric[0]) if numeric else 0
    if 2 < count <= len(numeric) <= count + 2:
        for square in (numeric[-count:], numeric[:count]):
            if kind := _matrix_kind(np.array(square)):
                what = "a Gram matrix" if kind == "gram" else "a distance matrix"
                words = f"The table is square and symmetric, so it seems to be {what} and not features."
                return [
                    Note(
                        "looks_like_matrix",
                        f"{words} To analyse it so, set matrix (--matrix {kind}).",
                        matrix=kind,
                    )
                ]
    if options.transposed is None and len(numeric) > 2 and (sign := _sideways(columns, options)):
        advice = "If each column is an observation, set transposed (--transposed)."
        return [Note("looks_transposed", f"Each row was read as an observation, but {sign}. {advice}")]
    return []


def _matrix_kind(square: Matrix) -> str:
    known = np.where(np.isfinite(square), square, square.T)
    size = np.abs(known).max()
    if not 0 < size < np.inf or not np.allclose(known, known.T, rtol=1e-3, atol=1e-5 * size):
        return ""
    return (
        "distance"
        if np.abs(np.diagonal(known)).max() <= 1e-6 * size and known.min() >= -1e-6 * size
        else "gram"
    )


def _sideways(columns: list[Cells], options: ReadOptions) -> str:
    if [column.name.lower() for column in columns[:2]] in (["name", "description"], ["row id", "row m/z"]):
        return "its first headings are those of a table of genes or of peaks"
    for first in columns[: 1 + columns[0].is_row_name]:
        values = None if first.numbers is None else first.numbers[:200]
        is_axis = (
            values is not None and len(values) > 4 and bool(np.isfinite(values).all()) and is_scale(values)
        )
        names_rows = (
            first.numbers is None
            and first.texts is not None
            and 2 * len(first.texts.unique()) > len(first.texts)
        )
        if FEATURES_NAME.search(first.name) and (is_axis or names_rows or first.name.lower().endswith("id")):
            return f"the first heading, {quoted(first.name)}, names features"
        if names_rows and first.texts and all(_MARKER.match(str(x)) for x in first.texts[:20].to_pylist()):
            return f"the rows have the names of genetic markers, such as {quoted(first.texts[0].as_py())}"
        is_unnamed = options.header is False or first.is_row_name or first.name.lower() in ("x", "x1")
        if values is not None and is_axis and is_unnamed and abs(values[0]) > 1:
            return "the first column rises or falls steadily, as wavelengths do"
    return ""
