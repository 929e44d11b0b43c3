"""A table that is a Gram or a distance matrix, and what may then be said of it."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from kpca_core import Kernel, MatrixKernel
from kpca_core.common import ArgumentError, InputError, Note
from kpca_lab.analysis.choices import Choices
from kpca_lab.reading import Table
from kpca_lab.text import counted, quoted


def matrix_kernel(table: Table, choices: Choices) -> MatrixKernel:
    """The table's kernel. It has an R² only if its rows may be judged. One triangle of the matrix will do."""
    count = len(table.frame)
    numeric = [
        c
        for c in table.columns
        if (c.kind == "number" or c.mean is not None) and c.role in ("feature", "ignored")
    ]
    if len(numeric) > count:
        numeric = [
            c for c in numeric if not (c.identifies_rows or c.names_groups or c.name in table.options.ignore)
        ]
    if len(numeric) != count:
        shape = f"{counted(count, 'row')} and {counted(len(numeric), 'column')} of numbers"
        raise ArgumentError("matrix", f"needs a square table, but {table.name} has {shape}")
    values = table.frame[[c.name for c in numeric]].apply(pd.to_numeric).to_numpy(dtype=np.float64)
    values = np.where(np.isnan(values), values.T, values)
    if choices.matrix == "distance":
        np.fill_diagonal(values, np.nan_to_num(np.diagonal(values)))
    if len(gaps := np.argwhere(~np.isfinite(values))):
        where = f"row {gaps[0, 0] + 1} of column {quoted(numeric[gaps[0, 1]].name)}"
        raise InputError(
            "matrix_gap", f"{table.name} has no finite value in {where}, and a matrix needs them all"
        )
    if choices.matrix == "distance":
        return MatrixKernel.of_distances(values, name=table.name)
    kernel = MatrixKernel.of_gram(values, centered=choices.centered, name=table.name)
    if choices.radius_squared is not None and choices.radius_squared + kernel.error < (
        most := values.diagonal().max()
    ):
        raise ArgumentError(
            "radius_squared", f"is {choices.radius_squared:.6g}, but the diagonal has {most:.6g}"
        )
    is_as_given = np.allclose(kernel.values.diagonal(), values.diagonal())  # and not centred, to be definite
    bound = (choices.radius_squared or kernel.constant_diagonal) if choices.pairwise and is_as_given else None
    return replace(kernel, bound=math.inf if kernel.negative_share else bound or math.inf)


def matrix_limits(kernel: Kernel, choices: Choices) -> tuple[Note, ...]:
    """Why a kernel allows no confidence, if it is a matrix that does not."""
    return (limit,) if isinstance(kernel, MatrixKernel) and (limit := _limit(kernel, choices)) else ()


def _limit(kernel: MatrixKernel, choices: Choices) -> Note | None:
    if share := kernel.negative_share:
        words = (
            f"The matrix is not positive semi-definite: its negative eigenvalues are {100 * share:.3g}% "
            "of Σ|μ|."
        )
        rest = (
            "The positive ones and their scores are given, from all the rows, but no bound and no tail "
            "estimate."
        )
        return Note("indefinite", f"{words} {rest}", negative_share=share)
    if choices.matrix == "distance":
        return Note("matrix", "Distances have no bound known in advance, so no confidence is claimed.")
    if not choices.pairwise:
        words = "A matrix that was centred or tuned on all its rows voids any split."
        return Note(
            "matrix",
            f"{words} For a verdict, state that each entry depends on its own two rows alone (--pairwise).",
        )
    if math.isinf(kernel.bound):
        words = (
            "A verdict needs a semi-definite matrix with a constant diagonal, or a bound on that known "
            "in advance"
        )
        return Note("matrix", f"{words} (--radius-squared).")
    return None
