"""Reasons to doubt a verdict, in plain sentences."""

import numpy as np

from kpca_core.diagnostics import order_dependence, shared_rows
from kpca_core.diagnostics.bandwidth import Regime
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.split import Split
from kpca_lab.reading.examples import is_example

_REGIMES = {
    "near identity": "The kernel is so narrow that K is near the identity: each row resembles only itself, "
    "and the components say nothing about new rows. Widen it (a smaller b).",
    "near constant": "The kernel is so wide that K is near constant: all rows look alike to it, so residuals "
    "are small for any data. Narrow it (a larger b).",
}


def cautions(
    split: Split, choices: Choices, mean_share: float, regime: Regime | None
) -> tuple[list[str], list[str]]:
    """Warnings about the kernel, about the mean, and about rows that are not independent; then notes."""
    found = [_REGIMES[regime]] if regime in _REGIMES else []
    if not choices.centered and mean_share >= choices.keep:
        found.append(
            f"The mean alone keeps {mean_share:.0%}, which already meets the target of "
            f"{100 * choices.keep:.4g}%. "
            "That says nothing about structure in the data. Centre it, or ask for a larger share."
        )
    warnings, notes = row_cautions(split)
    return found + warnings, notes


def row_cautions(split: Split) -> tuple[list[str], list[str]]:
    """Warnings about rows that are not independent; then notes."""
    train, fresh, found = split.train, split.held_out, []
    if repeats := shared_rows(train.points, fresh.points):
        found.append(
            f"Repeated rows sit on both sides of the split: {repeats:,} of the "
            f"{len(fresh.rows):,} held-out rows "
            "also occur among the training rows. If they are duplicate records, and not values that recur by "
            "chance, the held-out results are too optimistic."
        )
    in_order = train.points
    if fresh.table is train.table:
        in_order = np.vstack([train.points, fresh.points])[
            np.argsort(np.concatenate([train.rows, fresh.rows]))
        ]
    if (dependence := order_dependence(in_order)) is None:
        return found, []
    column, correlation = dependence
    sign = (
        f"in “{split.features[column]}”, each row has a correlation of {correlation:.2f} with the one before"
    )
    if fresh.table is train.table and is_example(train.table):  # The user cannot act on a warning here.
        return found, [
            f"This example keeps its published order, which is not random: {sign}. "
            "The split is random, and the results take the rows to be independent."
        ]
    found.append(
        f"The rows' order suggests that they are not independent: {sign}. That is harmless if the file is "
        "only sorted. If it is a time series or has groups, the results do not hold: hold "
        "out a later period, "
        "or other groups, as a second file."
    )
    return found, []
