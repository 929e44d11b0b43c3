"""What several topics say of a study's table. NaN entries are never judged."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core import Density, GaussianKernel, NormalDensity
from kpca_core.guarantees.records import Bound
from kpca_lab.simulation.description import Simulation
from kpca_lab.text.numbers import k_is


def cell(table: pd.DataFrame, k: int, column: str) -> float:
    return float(table[column][k])


def where(table: pd.DataFrame, mask: "pd.Series[bool] | NDArray[np.bool_]") -> list[int]:
    ks: list[int] = table.index.to_numpy()[np.asarray(mask)].tolist()
    return ks


def solver_sentence(solver: str) -> str:
    """Which solver ran, by the name that `--solver` takes."""
    return f"Computed by the “{solver}” solver."


def zeros_sentence(table: pd.DataFrame, column: str, name: str) -> str:
    """Say where a decreasing column is exactly zero, which a log axis leaves out; or ''."""
    zeros = where(table, table[column] == 0)
    return f"The {name} is exactly zero from {k_is(zeros[0])}, which a log axis cannot show." if zeros else ""


def view_sentence(last_k: int, available: int) -> str:
    """Say that a plot ends before the table does; or ''."""
    if last_k >= available:
        return ""
    return f"Showing the first {last_k} of {available} components: “Deep tail” shows them all."


def has_short_series(settings: Simulation) -> bool:
    """Whether both the sample's axes and the process's have a short series."""
    gaussian = isinstance(settings.kernel, GaussianKernel) and isinstance(settings.density, NormalDensity)
    return settings.kernel_name == "linear" or (
        gaussian and settings.dimension == 1 and settings["b"] * settings["variance"] <= 5
    )


def word_for(bound: Bound) -> str:
    """One of our bounds in a word: “refined”, “held-out”."""
    return bound.stem.replace("_", "-")


def line_title(density: Density, name: str) -> str:
    """That of an axis along the density's `line`."""
    if density.dimension == 1:
        return f"Point {name}"
    path = "along half a great circle" if density.line(np.zeros(1)).any() else "the others are 0"
    return f"First coordinate {name} ({path})"
