"""Columns of categories as one-hot features."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from kpca_core.common import Indices, InputError, Matrix, Note, checks
from kpca_lab.analysis.columns import group_labels
from kpca_lab.reading import Table
from kpca_lab.reading.further import respelled_note, respellings
from kpca_lab.text import counted, listed, quoted

MOST_LEVELS = 500
Levels = Mapping[str, Sequence[str]]  # By column: the categories that the training rows have.


def levels_of(table: Table, rows: Indices, columns: Sequence[str]) -> Levels:
    """Those of the categorical ones among the `columns`, in these `rows`."""
    own = (name for name in columns if name in table.options.categorical)
    levels = {name: sorted({*group_labels(table, name)[rows - 1]}) for name in own}
    for name, found in levels.items():
        if len(found) > MOST_LEVELS:
            words = f"{quoted(name)} has {len(found):,} categories, more than the limit of {MOST_LEVELS}"
            raise InputError("many_categories", f"{words}. If it names the rows, make it the identifier")
    checks.size("categorical", len(table.frame), len(sources(columns, levels)))
    return levels


def sources(columns: Sequence[str], levels: Levels) -> list[str]:
    """For each feature, the column that it comes from."""
    return [name for name in columns for _ in levels.get(name, [name])]


def feature_names(columns: Sequence[str], levels: Levels) -> list[str]:
    """A category's is `column=category`."""
    return [
        each for name in columns for each in [f"{name}={level}" for level in levels.get(name, ())] or [name]
    ]


def one_hot(
    table: Table, rows: Indices, points: Matrix, columns: Sequence[str], levels: Levels, *, is_later: bool
) -> tuple[Matrix, list[Note]]:
    """The `points` of these `rows`, with the categories spread out. An unknown one is all zeros.

    A table that `is_later` than the training rows' may spell them in its own way.
    """
    blocks, notes = [], []
    for place, name in enumerate(columns if levels else ()):
        if name not in levels:
            blocks.append(points[:, place : place + 1])
            continue
        labels = group_labels(table, name)[rows - 1]
        if changes := respellings({*labels} if is_later else (), levels[name]):
            labels = np.array([changes.get(label, label) for label in labels], dtype=object)
            notes.append(respelled_note(f"{quoted(name)} of {table.name}", dict(sorted(changes.items()))))
        codes = pd.Index(levels[name]).get_indexer(pd.Index(labels))
        blocks.append(codes[:, None] == np.arange(len(levels[name])))
        if len(new := labels[codes < 0]):
            words = (
                f"In {counted(len(new), 'row')} of {table.name}, {quoted(name)} is a category that no "
                "training row has"
            )
            words += f" ({listed(sorted({*new}), 5)}). It counts as unlike all that they have."
            notes.append(Note("unseen_category", words, column=name, rows=len(new)))
    return np.hstack(blocks, dtype=np.float64) if levels else points, notes
