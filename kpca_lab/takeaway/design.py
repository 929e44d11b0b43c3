"""A table's kernel data, with the rows' identities and all that is needed to say what it holds."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from pandas import DataFrame

from kpca_core import Kernel, __version__
from kpca_core.common import Indices, Matrix, Progress, silent
from kpca_core.kernels import KERNELS
from kpca_core.rkhs.kernel_data import LANDMARKS, KernelData, check_size, kernel_data, most_columns
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.dependence import prepared
from kpca_lab.analysis.split import Split, split_table, training_split
from kpca_lab.export import settings_text
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import all_points
from kpca_lab.reading import Table
from kpca_lab.takeaway.comparison import kernel_settings
from kpca_lab.takeaway.export import reading_notes, split_words
from kpca_lab.takeaway.tables import whole_if_possible
from kpca_lab.text import counted, quoted

_HOLDS = {
    "features": "the features F, for which FF′ ≈ K. A ridge or a PCA on them is the kernel method's",
    "full": "the full K(X, X). A ridge or a PCA on its columns is not the kernel method's",
    "reduced": "the reduced K(X, landmarks). A ridge or a PCA on its columns is not the kernel method's",
}


@dataclass(frozen=True, eq=False)
class Design:
    """`matrix` has the training rows of `split`, then the held-out ones. The columns `along` go with it."""

    split: Split = field(repr=False)
    data: KernelData
    matrix: Matrix = field(repr=False)
    kernel: Mapping[str, object]
    choices: Choices
    along: Sequence[str]

    @property
    def columns(self) -> list[str]:
        """The names of the matrix's columns, which say its kind."""
        return [f"{self._prefix}{j}" for j in range(1, self.matrix.shape[1] + 1)]

    @cached_property
    def renamed(self) -> dict[str, str]:
        """For each column that goes along, its name in the export."""
        return portable_names(self.along, taken=["row", "set"], prefix=self._prefix)

    @property
    def identities(self) -> DataFrame:
        """For each row: its `row` number in its file, the columns that go along, and its `set`."""
        train, fresh = self.split.train.rows, self.split.held_out.rows
        theirs = {new: whole_if_possible(self.split.column(old)) for old, new in self.renamed.items()}
        sets = np.repeat(["training", "held out"], [len(train), len(fresh)])
        return DataFrame({"row": np.concatenate([train, fresh]), **theirs, "set": sets})

    @property
    def landmark_rows(self) -> Indices:
        """For each of the matrix's columns, its landmark's row number in the training file."""
        return self.split.train.rows[self.data.landmark_rows]

    @property
    def settings(self) -> dict[str, object]:
        """What the matrix is. Unused ones are None."""
        split = self.split
        drawn = split.held_out.table is split.train.table and len(split.held_out.rows) > 0
        return {
            "kind": self.data.kind,
            **self.kernel,
            "formula": KERNELS[self.choices.kernel].formula,
            "standardize": self.choices.standardize,
            "landmarks": len(self.landmark_rows),
            "left_out": self.data.left_out,
            "held_out_share": self.choices.held_out_share if drawn else None,
            "split": None if split.kind == "none" else split.kind,
            "group": split.group,
            "seed": self.choices.seed,
            "m": len(split.train.rows),
            "held_out": len(split.held_out.rows),
            "version": __version__,
        }

    @property
    def notes(self) -> list[str]:
        """The same in words, and how the table was read. They may quote the user's text."""
        (rows, columns), kind = self.matrix.shape, self.data.kind
        notes = [
            f"The kind is “{kind}”: {counted(rows, 'row')} × {counted(columns, 'column')} of {_HOLDS[kind]}.",
            f"It is not centred. Its settings are {settings_text(self.kernel)}, on "
            + (
                "columns standardised on the training rows."
                if self.choices.standardize
                else "the columns as read."
            ),
            "Every training row is a landmark."
            if kind == "full"
            else f"The landmarks, all training rows, leave out {100 * self.data.left_out:.3g}% of K's trace.",
            split_words(self.split),
            *reading_notes(self.split),
            *self.split.notes,
            *(found.notes if (found := self.split.train.table.dependence) else ()),
            *(f"{quoted(old)} is exported as {new}." for old, new in self.renamed.items() if old != new),
        ]
        return list(dict.fromkeys(notes))

    @property
    def recipe_words(self) -> list[str]:
        """The scaling and the landmarks, for an export with no other place for them."""
        split, words = self.split, []
        if self.choices.standardize:
            steps = zip(split.features, split.shift.tolist(), split.scale.tolist(), strict=True)
            words.append(f"Shift and scale: {'; '.join(f'{quoted(n)} {a!r}, {b!r}' for n, a, b in steps)}.")
        if self.data.kind != "full":
            words.append(f"The landmarks' rows, column by column: {', '.join(map(str, self.landmark_rows))}.")
        return words

    @property
    def _prefix(self) -> str:
        return f"{self.data.kind.removesuffix('s')}_"


def table_design(
    data: Table,
    choices: Choices | None = None,
    *,
    kind: str = "features",
    n_landmarks: int = LANDMARKS,
    held_out: Table | None = None,
    hold_out_share: bool = False,
    progress: Progress = silent,
) -> Design:
    """The kernel data of all rows of `data`, and of `held_out` with the same scaling and landmarks.

    With `hold_out_share`, the choices' share of `data` is held out, as a comparison would draw it.
    """
    data, choices = prepared(data, choices)
    split = (
        split_table(data, choices, held_out) if held_out or hold_out_share else training_split(data, choices)
    )
    points = split.train.points
    kernel, settings = choices.kernel_for(points), kernel_settings(choices, points)
    found = _mapped(split, kernel, kind, n_landmarks, choices.seed, progress)
    return Design(split, *found, settings, choices, data.carried)


def comparison_design(
    comparison: Comparison, n_landmarks: int, *, second: bool = False, progress: Progress = silent
) -> Design:
    """The features of a comparison's rows, under the kernel that it fitted.

    Its classes or its response go along. A relation has those of its first set, and of its `second`.
    """
    split = _some_features(comparison.split, list(comparison.sets.values())[second])
    kernel, choices = comparison.kernels[second], comparison.choices
    along = list(dict.fromkeys([*comparison.data.carried, *filter(None, [comparison.target])]))
    settings = kernel_settings(choices, split.train.points, comparison.cv_multiple)
    found = _mapped(split, kernel, "features", n_landmarks, choices.seed, progress)
    return Design(split, *found, settings, choices, along)


def _mapped(
    split: Split, kernel: Kernel, kind: str, n_landmarks: int, seed: int, progress: Progress
) -> tuple[KernelData, Matrix]:
    points = all_points(split)
    check_size(len(points), most_columns(kind, len(split.train.rows), n_landmarks))
    data = kernel_data(
        kernel, split.train.points, kind=kind, n_landmarks=n_landmarks, seed=seed, progress=progress
    )
    return data, data(points)


def _some_features(split: Split, which: slice) -> Split:
    train, fresh = (replace(part, points=part.points[:, which]) for part in (split.train, split.held_out))
    return replace(
        split,
        features=split.features[which],
        train=train,
        held_out=fresh,
        shift=split.shift[which],
        scale=split.scale[which],
    )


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
