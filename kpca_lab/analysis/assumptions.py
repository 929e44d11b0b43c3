"""What may be claimed from a split, whatever the method. No other module works out a status."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kpca_core.common import Note
from kpca_core.diagnostics.bandwidth import Regime
from kpca_core.diagnostics.dependence import group_likeness, standard_ranks
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.columns import group_labels
from kpca_lab.analysis.fingerprints import is_copy
from kpca_lab.analysis.split import Split
from kpca_lab.reading.looks import DOUBTS
from kpca_lab.text import counted, quoted

Status = Literal["valid", "indicative", "estimate", "cannot say"]
LEAST_GROUPS = 10  # held out
RETUNED = Note(
    "retuned",
    "These held-out rows have already had a part in choosing the settings, so the figures are only "
    "indicative: the best of several tries flatters. A second file of new rows restores the guarantee.",
)
# Advice that moves the held-out rows, and so comes too late once the others have been explored.
ANOTHER_SPLIT = ("merely_sorted", "same_groups")


@dataclass(frozen=True)
class Assumptions:
    """`limits` say why no confidence is claimed at all, and `doubts` why one is only indicative.

    `warnings` are what the user can act on, and `notes` only inform.
    """

    limits: tuple[Note, ...] = ()
    doubts: tuple[Note, ...] = ()
    warnings: tuple[Note, ...] = ()
    notes: tuple[Note, ...] = ()

    @property
    def limit(self) -> str:
        """The limits in words; or ''."""
        return " ".join(self.limits)

    def status(self, choices: Choices) -> Status:
        """Retuning is a doubt too, but one that a page may learn of after the fit."""
        if self.limits:
            return "cannot say" if self.limits[0].kind == "indefinite" else "estimate"
        return "indicative" if self.doubts or choices.retuned else "valid"


_KINDS = {
    "limits": {"explored", "ordered", "few_units", "unsettled_code"},
    "doubts": {"same_rows", "shared_groups", "no_groups", "looks_like_matrix"},
    "warnings": {*ANOTHER_SPLIT, "looks_transposed", "group_unused", "missing_code", "many_dropped"},
}


def check_assumptions(
    split: Split, choices: Choices, target: str | None = None, *, least: int = 0
) -> Assumptions:
    """What the reading, and the rows' groups, order and copies, mean for a result about the `target`.

    A confidence needs `least` held-out units, if those are not single rows.
    """
    found = [*_reading(split, target), *_order(split, choices), *_units(split, max(least, LEAST_GROUPS))]
    if split.kind == "file":
        found += _second_file(split)
    if not len(split.held_out.rows):
        found = [note for note in found if note.kind not in (*_KINDS["limits"], *ANOTHER_SPLIT)]
        words = f"That is cross-validated within the {len(split.train.rows):,} training rows."
        found.append(Note("explored", words))
    found = list(dict.fromkeys(found))
    sorted_out = {name: tuple(n for n in found if n.kind in kinds) for name, kinds in _KINDS.items()}
    rest = (note for note in found if not any(note.kind in kinds for kinds in _KINDS.values()))
    return Assumptions(**sorted_out, notes=tuple(rest))


def _reading(split: Split, target: str | None) -> list[Note]:
    used = {*split.columns, target}
    found = [note for note in split.reading_notes if note.kind in DOUBTS]
    if codes := [
        n for n in split.reading_notes if n.kind == "missing_code" and used & {*n.fields["columns"]}
    ]:
        words = "No confidence is claimed while a value may be a code for a gap."
        found += [*codes, Note("unsettled_code", words)]
    for note in split.notes:
        if note.kind == "dropped" and 5 * note.fields["rows"] > note.fields["of"]:
            advice = (
                "The result is about complete rows only. To keep more, ignore the columns with most gaps."
            )
            found.append(Note("many_dropped", f"{note} {advice}", **note.fields))
    return found


def _order(split: Split, choices: Choices) -> list[Note]:
    if choices.split in ("runs", "order"):
        return [Note("ordered", "Rows in order are not independent, so no confidence is claimed.")]
    for table in (split.train.table, split.held_out.table):
        if not (sign := table.dependence and table.dependence.order):
            continue
        words = f"Neighbouring rows of {table.name} are alike: {sign}."
        if choices.split == "random":
            return [Note("declared_independent", f"{words} The result rests on your word that it is sorted.")]
        held = " So whole runs of consecutive rows stay together." if split.order else ""
        return [
            Note("row_order", words + held),
            Note("ordered", "Neighbouring rows are alike, as in a time series, so no confidence is claimed."),
            Note(
                "merely_sorted", "If the file is merely sorted, a random split (--split random) certifies it."
            ),
        ]
    return []


def _units(split: Split, least: int) -> list[Note]:
    train, fresh, name = split.train, split.held_out, quoted(split.group)
    found = [note for table in split.tables if table.dependence for note in table.dependence.notes]
    if train.table.is_example:
        found.append(Note("example", "This example's rows are independent, though they may be sorted."))
    if split.group:
        words = f"Rows with the same {name} stay together. Training has {counted(train.count, 'group')}"
        words += f", and {fresh.count:,} more are held out." if len(fresh.rows) else "."
        found.append(Note("group", words, column=split.group))
        parts = (part for part in (train, fresh) if split.group in part.table.frame)
        if blank := sum(np.sum(group_labels(p.table, split.group)[p.rows - 1] == "") for p in parts):
            words = f"No {name} is given in {counted(blank, 'row')}: they are one group."
            found.append(Note("blank_group", words))
    if fresh.groups is not None and fresh.count < least:
        words = f"A guarantee needs {least:,} held-out {fresh.unit}s, and this split has {fresh.count:,}."
        found.append(Note("few_units", words, units=fresh.count, needed=least))
        if split.group:
            words = f"With no group (--group ''), the verdict certifies new rows of these same {name} groups."
            found.append(Note("same_groups", words))
    return found


def _second_file(split: Split) -> list[Note]:
    train, fresh, group = split.train, split.held_out, split.group
    first, second = train.table.name, fresh.table.name
    if is_copy(train.points, fresh.points):
        words = f"{second} repeats rows of {first}, more of them than chance allows."
        return [Note("same_rows", f"{words} The fit has seen them, so only new rows can certify it.")]
    if group and group not in fresh.table.frame:
        words = f"{second} has no column {quoted(group)}, so its rows cannot be counted by their groups."
        return [Note("no_groups", words)]
    ids = (c.name for c in train.table.columns[:60] if c.identifies_rows or c.role == "feature")
    for name in [group] if group else (name for name in ids if name in fresh.table.frame):
        if not group and not _pairs_are_alike(split, name):  # Both files may just count their rows from 1.
            continue
        own, others = ({*map(str.casefold, group_labels(p.table, name)[p.rows - 1])} for p in (train, fresh))
        if not (shared := len(own & others - {""})):
            continue
        words = f"{second} repeats {counted(shared, 'value')} of {quoted(name)} from {first}"
        return [Note("shared_groups", f"{words}, so its rows are not new.", groups=shared)]
    return []


def _pairs_are_alike(split: Split, name: str) -> bool:
    """Whether rows of the two files are alike where they share a value that is rare in each."""
    both, parts = split.column(name), (split.train, split.held_out)
    values = pd.factorize(both if both.dtype.kind == "f" else both.astype("str").str.casefold(), sort=True)[0]
    sides = np.split(values, [len(split.train.rows)])
    lone = np.concatenate([~pd.Series(side).duplicated(keep=False) for side in sides]) & (values >= 0)
    rows = np.flatnonzero(lone & (np.bincount(values + 1, lone)[values + 1] == 2))
    if len(rows) < max(20, len(split.held_out.rows) / 5):
        return False
    others = np.flatnonzero(np.array(split.sources) != name)[:60]
    likeness, score = group_likeness(
        np.vstack([standard_ranks(p.points[:, others]) for p in parts])[rows], values[rows]
    )
    return likeness > 0.2 and score > 4


_REGIMES = {
    "near identity": "The kernel is so narrow that K is near the identity: each row resembles only itself, "
    "and the components say nothing about new rows. Widen it (a smaller b).",
    "near constant": "The kernel is so wide that K is near constant: all rows look alike to it, so residuals "
    "are small for any data. Narrow it (a larger b).",
}


def kernel_cautions(choices: Choices, mean_share: float, regime: Regime | None) -> list[Note]:
    """Warnings about the kernel, and about the mean."""
    found = [Note(regime.replace(" ", "_"), _REGIMES[regime])] if regime and regime in _REGIMES else []
    if not choices.centered and mean_share >= choices.keep:
        words = (
            f"The mean alone keeps {mean_share:.0%}, which already meets the target of "
            f"{100 * choices.keep:.4g}%."
        )
        advice = "That says nothing about structure in the data. Centre it, or ask for a larger share."
        found.append(Note("mean_meets_target", f"{words} {advice}"))
    return found
