"""How often each bound misses the truth, over independent samples from a known density."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc, betaincinv

from kpca_core.common import Vector
from kpca_core.common.arrays import ROUNDING_MARGIN
from kpca_core.densities import Density
from kpca_core.guarantees.records import BOUNDS
from kpca_core.kernels import Kernel
from kpca_core.study import COLUMNS, Study
from kpca_core.study.replicates import Replicates, replicate

IMPOSTOR = "train_residual"  # no bound at all: it shows that the experiment can reject one
SIGNIFICANCE = 0.001


def _claims() -> dict[str, tuple[str, str | None, str | None]]:
    """Each claim: the column that it is about, and those that hold its lower and upper ends."""
    claims: dict[str, tuple[str, str | None, str | None]] = {}
    for bound in BOUNDS.values():
        if bound.quantity in COLUMNS:
            claim = bound.interval or bound.name
            _, lower, upper = claims.get(claim, ("", None, None))
            lower, upper = (bound.name, upper) if bound.side == "lower" else (lower, bound.name)
            claims[claim] = bound.quantity, lower, upper
    return claims | {IMPOSTOR: ("expected_residual", None, IMPOSTOR)}


CLAIMS = _claims()


@dataclass(frozen=True, eq=False)
class Coverage:
    """`table` has a row for each claim. One of the `replicates` misses if the claim fails at any k ≤ K.

    Its columns: `missed` and `undecided` count replicates, the latter where numerical error leaves the truth
    on both sides of the bound. `miss_rate` lies in `rate_lower` … `rate_upper` with 95% confidence, the upper
    end counting the undecided as misses. `rejected` says that a rate of δ would give so many misses less than
    once in a thousand experiments.
    """

    table: pd.DataFrame
    replicates: Replicates


def coverage(
    kernel: Kernel,
    density: Density,
    *,
    n_replicates: int = 100,
    n_components: int = 10,
    delta: float = 0.05,
    **settings: Any,
) -> Coverage:
    """How often each bound misses the truth for `kernel`, in `n_replicates` samples from `density`.

    A bound claims to hold up to k = `n_components` but for a chance `delta`. `settings` go to `replicate`.
    """
    replicates = replicate(
        kernel,
        density,
        n_replicates=n_replicates,
        measure=partial(_judged, n_components),
        n_components=n_components,
        delta=delta,
        **settings,
    )
    worst = replicates.table.filter(like="_verdict").groupby("replicate").max()
    worst = worst.rename(columns=lambda name: name.removesuffix("_verdict")).rename_axis(columns="bound")
    n, missed, undecided = len(worst), (worst == 1).sum(), (worst == 0).sum()
    table = pd.DataFrame({"replicates": n, "missed": missed, "undecided": undecided, "miss_rate": missed / n})
    table["rate_lower"], table["rate_upper"] = clopper_pearson(missed, missed + undecided, n)
    table["rejected"] = bdtrc(missed - 1, n, delta) < SIGNIFICANCE
    return Coverage(table, replicates)


def clopper_pearson(least: Any, most: Any, n: int) -> tuple[Vector, Vector]:
    """The exact 95% interval for a chance, from counts in `n` tries that lie between `least` and `most`."""
    low, high = betaincinv(least, n - least + 1, 0.025), betaincinv(most + 1, n - most, 0.975)
    return np.where(least > 0, low, 0), np.where(most < n, high, 1)


def _judged(n_components: int, study: Study) -> pd.DataFrame:
    """The table and the guarantees, with a verdict on each claim: 1 missed, 0 undecided, −1 held."""
    tables = (study.table, study.guarantees(n_components))
    columns = {str(name): values.to_numpy() for table in tables for name, values in table.items()}
    for claim, (quantity, lower, upper) in CLAIMS.items():
        if all(end is None or end in columns for end in (lower, upper)):
            low, high = _enclosure(study, quantity)
            least, most = columns[lower] if lower else 0.0, columns[upper] if upper else np.inf
            missed, held = (high < least) | (low > most), (least <= low) & (high <= most)
            columns[f"{claim}_verdict"] = missed.astype(np.int8) - held
    return pd.DataFrame(columns, index=study.table.index)


def _enclosure(study: Study, column: str) -> tuple[Vector, Vector]:
    """Where the truth lies. An entry that its error has swallowed is at most a known multiple of that."""
    value, error = study.table[column].to_numpy(), study.errors[column].to_numpy()
    return np.fmax(value - error, 0), np.where(np.isnan(value), (ROUNDING_MARGIN + 1) * error, value + error)
