"""How far a result from held-out rows can be believed, whatever the method: one judgement of the split."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kpca_core._utils.groups import group_means
from kpca_core._utils.messages import Note
from kpca_core.diagnostics import shared_rows
from kpca_lab.analysis.choices import AS_RECORDED, Choices
from kpca_lab.analysis.groups import candidates
from kpca_lab.analysis.marks import is_copy
from kpca_lab.analysis.order import row_order
from kpca_lab.analysis.split import Part, Split
from kpca_lab.reading.examples import is_example
from kpca_lab.reading.shapes import DOUBTS
from kpca_lab.reading.words import counted, listed, quoted

Status = Literal["valid", "indicative", "estimate", "cannot say"]
LEAST_GROUPS = 10  # held out
RETUNED = Note(
    "retuned",
    "These held-out rows have already had a part in choosing the settings, so the figures are only "
    "indicative: "
    "the best of several tries flatters. A second file of new rows restores the guarantee.",
)


@dataclass(frozen=True)
class Standing:
    """`doubts` void the confidence, other `warnings` may, and `notes` only inform.

    `limit` says why the split allows no confidence at all: its kind is "ordered" or "matrix",
    which leave an estimate, or "few_groups" or "indefinite".
    """

    limit: Note | None = None
    doubts: tuple[Note, ...] = ()
    warnings: tuple[Note, ...] = ()
    notes: tuple[Note, ...] = ()

    def status(self, choices: Choices) -> Status:
        """Retuning is a doubt too, but one that a page may learn of after the fit."""
        if self.limit:
            return "estimate" if self.limit.kind in ("ordered", "matrix") else "cannot say"
        return "indicative" if self.doubts or choices.retuned else "valid"


_DOUBTS = {"same_rows", "shared_groups", "no_groups", "time_series", "as_recorded", "looks_like_matrix"}
_WARNINGS = {"repeated_rows", "row_order", "group_unused", "looks_transposed"}


def standing_of(split: Split, choices: Choices, target: str | None = None) -> Standing:
    """What the rows' groups, order and repeats mean for a result."""
    found = [
        *_shapes(split),
        *_groups(split, choices, target),
        *_repeats(split),
        *_order(split, choices),
    ]
    count, limit = split.held_out.count, None
    if split.held_out.groups is not None and count < LEAST_GROUPS:
        words = f"{counted(count, 'group')} of {quoted(split.group)} {'is' if count == 1 else 'are'} held out"
        advice = "Hold out a larger share, or bring more groups."
        limit = Note(
            "few_groups", f"Only {words}, and a verdict needs {LEAST_GROUPS}. {advice}", groups=count
        )
    elif split.ordered:
        limit = Note("ordered", "Rows in time order are not independent, so no confidence is claimed.")
    doubts, others = ([note for note in found if note.kind in kinds] for kinds in (_DOUBTS, _WARNINGS))
    if choices.split == AS_RECORDED and doubts:
        warnings.warn(" ".join(["This script keeps its split and its numbers.", *doubts]), stacklevel=2)
    return Standing(
        limit, tuple(doubts), tuple(others), tuple(note for note in found if note not in doubts + others)
    )


def order_doubts(split: Split, choices: Choices) -> tuple[Note, ...]:
    """The doubts that can be known from the training rows alone."""
    return (*_shapes(split), *(note for note in _order(split, choices) if note.kind in _DOUBTS))


def _shapes(split: Split) -> list[Note]:
    told = (note for table in split.tables for note in table.notes)
    return list(dict.fromkeys(note for note in told if note.kind in DOUBTS and split.features))


def _groups(split: Split, choices: Choices, target: str | None) -> list[Note]:
    own, others, name = split.train.groups, split.held_out.groups, quoted(split.group)
    if own is None:
        if not (unused := candidates(split.train.table, target)):
            return []
        words = f"{listed(unused)} has several rows for each value, and the split ignores that."
        if choices.split == AS_RECORDED:
            return [
                Note(
                    "as_recorded",
                    f"{words} Today such rows stay together: set group, or run the command again.",
                )
            ]
        return [Note("group_unused", f"{words} If such rows are alike, the results are too optimistic.")]
    why = (
        "" if choices.group else ", since it is named as an identifier and repeats. Set group to change that"
    )
    words = (
        f"Rows with the same {name} stay together{why}. Training has {counted(split.train.count, 'group')}"
    )
    if others is None:
        lacks = (
            f"{split.held_out.table.name} has no column {name}, so its rows cannot be counted by "
            "their groups."
        )
        return [Note("no_groups", lacks)]
    notes = [Note("group", f"{words}, and {split.held_out.count:,} more are held out.", column=split.group)]
    if blank := int(np.sum(own == "") + np.sum(others == "")):
        notes.append(
            Note("blank_group", f"No {name} is given in {counted(blank, 'row')}: they are one group.")
        )
    if shared := len({*map(str.casefold, own)} & {*map(str.casefold, others)} - {""}):
        words = f"{shared:,} of the held-out groups of {name} are also training groups, so they are not new."
        notes.append(Note("shared_groups", words, groups=shared))
    return notes


def _repeats(split: Split) -> list[Note]:
    train, fresh = split.train, split.held_out
    if split.kind == "file" and is_copy(train.points, fresh.points):
        words = f"{fresh.table.name} repeats rows of {train.table.name}, more of them than chance allows."
        return [Note("same_rows", f"{words} The fit has seen them, so only new rows can certify it.")]
    if not (repeats := shared_rows(train.points, fresh.points)):
        return []
    words = f"{repeats:,} of the {len(fresh.rows):,} held-out rows also occur among the training rows"
    if 5 * shared_rows(train.points, np.random.default_rng(0).permuted(fresh.points, axis=0)) >= repeats > 2:
        return [
            Note("natural_repeats", f"{words}, as is natural where columns have few values.", rows=repeats)
        ]
    advice = (
        "If they are duplicate records, and not values that recur by chance, the held-out results are too "
        "optimistic."
    )
    return [
        Note(
            "repeated_rows", f"Repeated rows sit on both sides of the split: {words}. {advice}", rows=repeats
        )
    ]


def _order(split: Split, choices: Choices) -> list[Note]:
    if split.ordered or not split.features:
        return []
    part: Part = split.held_out
    if split.kind != "file":
        rows, points = np.append(split.train.rows, part.rows), np.vstack([split.train.points, part.points])
        groups = None if part.groups is None else np.append(np.asarray(split.train.groups), part.groups)
        part = Part(part.table, rows, points, groups).only(np.argsort(rows))
    if part.groups is not None:  # Then it is the groups that must be independent.
        first = np.unique(part.units, return_index=True)[1]
        part = Part(part.table, part.rows[first], group_means(part.points, part.units))
    if (order := row_order(part.table, part.rows, part.points)) is None:
        return []
    sign = (
        f"in {quoted(split.features[order.feature])}, each "
        f"{'row' if split.group is None else 'group'} has a correlation of {order.correlation:.2f} "
        "with the one before"
    )
    if is_example(part.table):  # The user cannot act on a warning here.
        words = f"This example keeps its published order, which is not random: {sign}."
        return [
            Note(
                "example_order",
                f"{words} The split is random, and the results take the rows to be independent.",
            )
        ]
    if order.kind == "sorted" and split.group is not None:
        return []
    if order.kind == "sorted":
        words = f"The file is sorted by {quoted(order.by)}, which does no harm."
        return [
            Note(
                "sorted",
                f"{words} If rows that share a value belong together, make that column the group.",
                column=order.by,
            )
        ]
    if choices.split == "random":
        return [
            Note(
                "declared_independent",
                f"The rows were declared independent, and the result rests on that: {sign}.",
            )
        ]
    if order.kind == "series":
        return [
            Note(
                "time_series",
                f"The rows of {part.table.name} look like a time series: {sign}. So the result is only "
                "indicative. "
                "Split by order (--split order) for an estimate from the last rows, or at random (--split "
                "random) to declare the rows independent.",
            )
        ]
    advice = (
        "That is harmless if the file is only sorted. For a time series, split by order, and for groups, "
        "name their column."
    )
    return [Note("row_order", f"The rows' order suggests that they are not independent: {sign}. {advice}")]
