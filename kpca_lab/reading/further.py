"""A file that goes with a first one: held-out rows, or new rows for a fit."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from kpca_core.common import ArgumentError, InputError, Note
from kpca_lab.reading.options import GUESS, AmbiguousError, ReadOptions
from kpca_lab.reading.table import Table
from kpca_lab.text import quoted

Read = Callable[[ReadOptions], Table]
CONVENTIONS = ("encoding", "separator", "header", "decimal")


class Expected(NamedTuple):
    """What it is to have: the `features`, of which some are `categorical`, and any `id`.

    `width` is the first file's count of columns if it gave them no names, and otherwise 0. Its
    `conventions` settle any doubt about the further file's, and its columns have these `names`.
    """

    features: tuple[str, ...]
    categorical: tuple[str, ...] = ()
    id: str | None = None
    width: int = 0
    conventions: ReadOptions = GUESS
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, first: Table, features: Sequence[str]) -> "Expected":
        """After the `first` file, for these of its `features`."""
        own, width = first.options, len(first.columns) * _is_unnamed(first)
        categorical = tuple(name for name in own.categorical if name in features)
        return cls(tuple(features), categorical, own.id, width, own, tuple(first.names))


def respellings(own: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """For each `own` name that is not `known`: the one known name that differs only in case or spacing."""

    def plain(name: str) -> str:
        return "".join(unicodedata.normalize("NFC", name).casefold().split())

    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(known):
        alike.setdefault(plain(name), []).append(name)
    found = {name: alike.get(plain(name), []) for name in own}
    return {name: others[0] for name, others in found.items() if len(others) == 1 and others != [name]}


def respelled_note(where: str, changes: dict[str, str]) -> Note:
    """What was done about those."""
    pairs = [f"{quoted(own)} for {quoted(known)}" for own, known in changes.items()]
    words = ", ".join(pairs[:5]) + (f" and {len(pairs) - 5:,} more" if len(pairs) > 5 else "")
    return Note("respelled", f"In {where}, case and spacing were overlooked to take {words}.", names=changes)


def _renamings(own: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    changes = respellings(own, known)
    taken = Counter([*own, *changes.values()])
    return {name: new for name, new in changes.items() if taken[new] == 1}


def renamed(table: Table, known: Iterable[str]) -> Table:
    """The table with its columns spelled as the `known` ones are."""
    if not (changes := _renamings(table.names, known)):
        return table
    notes = [
        Note(
            note.kind, note, **note.fields | {"columns": [changes.get(n, n) for n in note.fields["columns"]]}
        )
        if "columns" in note.fields
        else note
        for note in table.notes
    ]
    return replace(
        table,
        frame=table.frame.rename(columns=changes),
        columns=tuple(replace(c, name=changes.get(c.name, c.name)) for c in table.columns),
        options=replace(
            table.options, categorical=tuple(changes.get(n, n) for n in table.options.categorical)
        ),
        spellings={changes.get(name, name): texts for name, texts in table.spellings.items()},
        notes=(*notes, respelled_note(table.name, changes)),
    )


def _by_convention(
    read: Read, options: ReadOptions, expected: Expected
) -> tuple[Table, ReadOptions, list[Note]]:
    """Where the guess is not the first file's convention, that is tried too. It wins unless it reads less."""

    def filled(table: Table) -> tuple[int, int]:
        own = table.frame.filter(expected.features)
        return own.shape[1], -int(own.isna().to_numpy().sum())

    try:
        table, used = _with_roles(read, options, expected)
    except AmbiguousError as error:
        if (usual := getattr(expected.conventions, error.option, None)) not in error.choices:
            raise
        table, used, notes = _by_convention(read, replace(options, **{error.option: usual}), expected)
        return table, used, [*notes, _as_first(error.option, usual)]
    notes = []
    for name in CONVENTIONS if table.options.format == "text" else ():
        usual, own = getattr(expected.conventions, name), table.options
        is_sure = {  # Bytes are rarely Unicode by chance, and a comma that separates is no decimal mark.
            "encoding": str(own.encoding).startswith("utf"),
            "decimal": own.separator == usual != expected.conventions.separator,
        }
        if usual in (None, getattr(own, name)) or getattr(options, name) is not None or is_sure.get(name):
            continue
        with suppress(ValueError):
            other, how = _with_roles(read, replace(options, **{name: usual}), expected)
            if filled(other) >= filled(table) and not other.frame.equals(table.frame):
                table, used, options = other, how, replace(options, **{name: usual})
                notes.append(_as_first(name, usual))
    return table, used, notes


def _as_first(option: str, value: object) -> Note:
    what = "decimal mark" if option == "decimal" else option
    return Note("as_first", f"Its {what} was taken to be the first file's, {quoted(value)}.", option=option)


def read_further(read: Read, options: ReadOptions, expected: Expected) -> tuple[Table, ReadOptions]:
    """The table, and how it was read: with as much of what is `expected` as it has."""
    table, used, notes = _by_convention(read, options, expected)
    if expected.width and _is_unnamed(table):
        rows, width, is_turned = *table.frame.shape, bool(table.options.transposed)
        way = "with one observation a {}".format
        if rows == expected.width != width:
            table, used = _with_roles(read, replace(used, transposed=not is_turned), expected)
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
        return renamed(read(options), expected.names), options
    except ArgumentError as error:
        own = error.fields["known"]
    changes = _renamings(own, expected.names)
    as_here = {changes.get(name, name): name for name in own}
    options = replace(
        options,
        features=tuple(as_here[name] for name in expected.features if name in as_here),
        categorical=tuple(as_here[name] for name in expected.categorical if name in as_here),
        id=as_here.get(options.id),
        ignore=tuple(as_here.get(name, name) for name in options.ignore),
    )
    return renamed(read(options), expected.names), options


def _is_unnamed(table: Table) -> bool:
    """Whether its columns go by their places. LIBSVM's numbers are names, and its last may be left out."""
    is_counted = list(table.frame) == [f"x{place}" for place in range(1, len(table.columns) + 1)]
    return is_counted and not table.options.header and table.options.format != "libsvm"
