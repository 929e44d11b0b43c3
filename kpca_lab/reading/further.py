"""A file that goes with a first one: held-out rows, or new rows for a fit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kpca_core._utils.messages import ArgumentError, InputError, Note
from kpca_lab.reading.options import AmbiguousError, ReadOptions
from kpca_lab.reading.table import Table
from kpca_lab.reading.words import quoted

Read = Callable[[ReadOptions], Table]


class Expected(NamedTuple):
    """What it is to have: the `features`, of which some are `categorical`, and any `id`.

    `width` is the first file's count of columns if it gave them no names, and otherwise 0. Its `decimal` mark
    settles a doubt about the further file's.
    """

    features: tuple[str, ...]
    categorical: tuple[str, ...] = ()
    id: str | None = None
    width: int = 0
    decimal: str | None = None

    @classmethod
    def of(cls, first: Table, features: Sequence[str]) -> "Expected":
        """After the `first` file, for these of its `features`."""
        own, width = first.options, len(first.columns) * _is_unnamed(first)
        categorical = tuple(name for name in own.categorical if name in features)
        return cls(tuple(features), categorical, own.id, width, own.decimal)


def read_further(read: Read, options: ReadOptions, expected: Expected) -> tuple[Table, ReadOptions]:
    """The table, and how it was read: with as much of what is `expected` as it has."""
    notes = []
    try:
        table, used = _with_roles(read, options, expected)
    except AmbiguousError as error:
        if error.option != "decimal" or expected.decimal not in error.choices:
            raise
        table, used = _with_roles(read, options := replace(options, decimal=expected.decimal), expected)
        notes.append(
            Note("as_first", f"Its decimal mark was taken to be the first file's, {quoted(used.decimal)}.")
        )
    if expected.width and _is_unnamed(table):
        rows, width, is_turned = *table.frame.shape, bool(table.options.transposed)
        way = "with one observation a {}".format
        if rows == expected.width != width:
            table, used = _with_roles(read, replace(options, transposed=not is_turned), expected)
            words = f"{table.name} was read {way('row' if is_turned else 'column')}"
            notes.append(Note("turned", f"{words}, since only so has it the first file's {rows:,} columns."))
        elif rows == width and is_turned:
            words = f"{table.name} is square and has no names. It was read {way('column')}: check that."
            notes.append(Note("other_width", words))
        elif width != expected.width:
            words = (
                f"This file has {width:,} columns and the first {expected.width:,}, and neither names them."
            )
            if 2 * width < expected.width:
                advice = f"If the first is written {way('column')}, set transposed (--transposed)."
                raise InputError("other_width", f"{words} {advice}")
            notes.append(
                Note("other_width", f"{table.name}: {words} They are matched by place, from the left.")
            )
    return replace(table, notes=(*table.notes, *notes)), used


def _with_roles(read: Read, options: ReadOptions, expected: Expected) -> tuple[Table, ReadOptions]:
    options = replace(options, features=expected.features, id=expected.id, categorical=expected.categorical)
    try:
        return read(options), options
    except ArgumentError as error:
        known = {*error.fields["known"]}
    options = replace(
        options,
        features=tuple(name for name in expected.features if name in known),
        categorical=tuple(name for name in expected.categorical if name in known),
        id=options.id if options.id in known else None,
    )
    return read(options), options


def _is_unnamed(table: Table) -> bool:
    """Whether its columns go by their places. LIBSVM's numbers are names, and its last may be left out."""
    is_counted = list(table.frame) == [f"x{place}" for place in range(1, len(table.columns) + 1)]
    return is_counted and not table.options.header and table.options.format != "libsvm"
