"""A session's tables: the one in use, its held-out file, and whatever could not be used."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import streamlit as st

from kpca_core.common import InputError
from kpca_lab.analysis import Choices
from kpca_lab.analysis.dependence import prepared
from kpca_lab.analysis.split import complete_rows, split_table
from kpca_lab.hosting.cache import Memo
from kpca_lab.hosting.data_folder import file_content, file_names, file_stamp
from kpca_lab.reading import EXAMPLES, AmbiguousError, ReadOptions, Table, example_table, read_table
from kpca_lab.reading.further import Expected, read_further
from kpca_lab.reading.limits import server_limits
from kpca_lab.reading.options import LAYOUT
from kpca_lab.settings import settings
from kpca_lab.simulation.controls import SHARED, UPLOAD
from kpca_lab.simulation.population import Population
from kpca_lab.uses import Applied, Model
from kpca_lab.uses.model_file import is_model, read_model
from kpca_lab.widgets.private import private

Slot = Literal["first", "second", "new"]  # The table, its held-out file, or rows to check against it.
FIRST_EXAMPLE = "rings"
_FURTHER: tuple[Slot, ...] = ("second", "new")


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or without `content` an example, and how to read it.

    `table` is the reading, if it has one, and `dropped` tells of its rows that lack a feature.
    """

    name: str
    content: bytes | None = field(default=None, repr=False)
    options: ReadOptions = field(default_factory=ReadOptions)
    slot: Slot = "first"
    table: Table | None = None
    dropped: tuple[str, ...] = ()
    shared: bool = False  # Whether it comes from the data folder.
    stamp: tuple[int, ...] | None = None  # If so, the file's, when it was read.
    used: ReadOptions | None = None  # For a further file: `options`, with what it takes from the first file.

    @property
    def is_large(self) -> bool:
        """Whether reading it is heavy work."""
        return len(self.content or b"") >= 20 * 2**20

    def read(self, options: ReadOptions) -> Table:
        if self.content is None:
            return example_table(self.name, options)
        return read_table(self.content, self.name, options, server_limits())

    def read_after(self, first: "Source") -> "Source":
        """Read with the first file's corrections and roles, under any corrections of its own."""
        assert first.table
        own = {name: value for name in LAYOUT if (value := getattr(self.options, name)) not in (None, ())}
        inherited, features = (
            {name: getattr(first.options, name) for name in LAYOUT},
            prepared(first.table, None)[0].named("feature"),
        )
        own |= {"every_row": self.slot == "new"}
        expected = Expected.of(first.table, features)
        try:
            table, used = read_further(self.read, ReadOptions(**inherited | own), expected)
        except InputError:  # It may be of another format, with no such sheet or separator.
            table, used = read_further(
                self.read, replace(ReadOptions(missing=first.options.missing), **own), expected
            )
        present = [name for name in features if name in table.frame]
        lacks_response = self.slot == "second" and len(present) + 1 == len(features) > 1
        part, dropped = complete_rows(table, present if lacks_response else features)
        if not len(part.rows) and self.slot == "second":
            raise InputError("few_rows", f"{table.name} has no row with every feature")
        return replace(self, table=table, used=used, dropped=tuple(dropped) if self.slot == "second" else ())


@dataclass(frozen=True, eq=False)
class RejectedFile:
    """Why a source cannot be used. If it is ambiguous, one of `choices` for `option` would settle it."""

    source: Source
    message: str
    option: str | None = None
    choices: tuple[object, ...] = ()


@dataclass(frozen=True, eq=False)
class Loaded:
    """What a page works on. `options` are those of `table`, and then of `held_out`."""

    table: Table
    held_out: Table | None
    options: tuple[ReadOptions, ...]

    @property
    def key(self) -> Hashable:
        """Equal only for the same bytes, under the same names, read in the same way."""
        return tuple((t.sha256, t.name) for t in (self.table, self.held_out) if t), self.options


@dataclass(eq=False)
class Saved:
    """A model from a file of that `name`, any `later` file that came for it, and its last results."""

    name: str
    model: Model
    later: Source | None = None
    applied: tuple[Source, Applied] | None = None


@dataclass
class Sources:
    """`tables`, `held_out` and `new` are by their key in `names`.

    Only sources that can be used get into them.

    Callbacks add to `pending`, and the page reads those where it can show that it is busy.
    """

    chosen: str = FIRST_EXAMPLE
    picked: bool = False  # Until the user picks a table, each page opens on an example that suits it.
    tables: dict[str, Source] = field(default_factory=dict)
    held_out: dict[str, Source] = field(default_factory=dict)
    new: dict[str, Source] = field(default_factory=dict)
    pending: list[Source] = field(default_factory=list)
    rejected: RejectedFile | None = None
    saved: Saved | None = None
    gone: dict[str, str] = field(
        default_factory=dict
    )  # What the user had and has no more, and the words for it.
    wanted: str = ""  # The table that the last link named.
    uploads: int = 0
    revision: int = 0  # Counts the readings, so that their controls know when to start afresh.

    def in_use(self) -> list[Source]:
        """The chosen table's source, and then its held-out file's, if it has one."""
        if self.chosen not in self.tables:
            example = Source(self.chosen)
            self.tables[self.chosen] = replace(example, table=example.read(example.options))
        return [group[self.chosen] for group in (self.tables, self.held_out) if self.chosen in group]

    def further(self, slot: Slot) -> dict[str, Source]:
        """The held-out files, or those of new rows."""
        return self.new if slot == "new" else self.held_out

    def data(self) -> Loaded:
        sources = self.in_use()
        first, *rest = (source.table for source in sources if source.table)
        options = tuple(source.used or source.options for source in sources)
        return Loaded(first, rest[0] if rest else None, options)

    def suggest(self, example: str) -> None:
        """Turn to an example, unless the user has picked a table."""
        if not self.picked:
            self.chosen = example

    def choose(self, key: str, *, picked: bool = True, options: ReadOptions | None = None) -> None:
        """Turn to one of `names`, read with any `options`. A file of the data folder has to be read first."""
        self.picked, self.rejected, self.gone = picked, None, {}
        if key in self.tables or not key.startswith(SHARED):
            self.chosen = key
            if options and key != UPLOAD and (source := self.in_use()[0]).options != options:
                self.pending.append(replace(source, options=options))
        else:
            self._fetch(key.removeprefix(SHARED), options or ReadOptions())

    def _fetch(self, name: str, options: ReadOptions) -> Source | None:
        folder = settings().data_folder
        assert folder
        try:
            stamp, content = file_stamp(folder, name), file_content(folder, name, server_limits())
        except ValueError as error:
            self.rejected = RejectedFile(Source(name, b""), str(error))
            return None
        self.pending.append(Source(name, content, options, shared=True, stamp=stamp))
        return self.pending[-1]

    def refresh(self) -> None:
        """Read the shared file in use again if it has been replaced, and say so."""
        source, folder = self.tables.get(self.chosen), settings().data_folder
        if not (source and source.shared and folder) or self.pending:
            return
        if (stamp := file_stamp(folder, source.name)) != source.stamp:
            self.tables[self.chosen] = replace(source, stamp=stamp)
            if (new := self._fetch(source.name, source.options)) and new.content != source.content:
                self.gone["version"] = f"{source.name} has been replaced on the server, and is read again."
                if self.chosen in self.held_out | self.new:
                    self.gone["version"] += " Your own file went with the earlier one: upload it again."

    def receive(self, source: Source) -> None:
        """Take an upload: a saved model, rows for that model, or else a table."""
        self.uploads, self.rejected = self.uploads + 1, None
        if is_model(content := source.content or b""):
            try:
                self.saved = Saved(source.name, read_model(content, server_limits()))
            except ValueError as error:
                self.rejected = RejectedFile(Source(source.name, b""), str(error))
        elif self.saved:
            self.saved.later = source
        else:
            self.pending.append(source)

    def attempt(self, source: Source) -> None:
        """Put `source` to use, or else record why not and change nothing."""
        self.revision += 1
        source = replace(source, table=None)
        try:
            if source.slot != "first":
                source = source.read_after(self.in_use()[0])
            else:
                source = replace(source, table=(table := source.read(source.options)))
                source = replace(source, dropped=split_table(table, Choices(group="")).notes)
        except AmbiguousError as error:
            self.rejected = RejectedFile(source, error.args[0], error.option, tuple(error.choices))
        except ValueError as error:
            self.rejected = RejectedFile(source, str(error))
        else:
            self.rejected = None
            self._adopt(source)

    def _adopt(self, source: Source) -> None:
        self.picked = True
        if source.slot != "first":
            self.gone = {
                slot: words for slot, words in self.gone.items() if slot in _FURTHER and slot != source.slot
            }
            self.further(source.slot).clear()  # One at a time, to bound the memory.
            self.further(source.slot)[self.chosen] = source
            return
        if not (source.shared or source.content is None):
            self.gone = {}
        self.chosen = source.name if source.content is None else UPLOAD
        if source.shared:  # One at a time, likewise.
            self.chosen = SHARED + source.name
            self.tables = {key: kept for key, kept in self.tables.items() if not kept.shared}
        is_same = self.tables.get(self.chosen, source).content == source.content
        self.tables[self.chosen] = source
        for slot in _FURTHER:  # It is read again, unless it belonged with a file that has gone.
            if (other := self.further(slot).pop(self.chosen, None)) and is_same:
                self.pending.insert(0, other)

    def remove(self, slot: Slot) -> None:
        """Forget a further file, or the uploaded table and those that go with it."""
        for each in _FURTHER if slot == "first" else [slot]:
            self.further(each).pop(self.chosen, None)
        self.rejected = None
        if slot == "first":
            self.tables.pop(UPLOAD, None)
            self.saved = self.saved and replace(self.saved, applied=None)
            self.chosen, self.picked = FIRST_EXAMPLE, False

    def names(self) -> dict[str, str]:
        """What can be chosen, and its name in a menu."""
        upload = {UPLOAD: self.tables[UPLOAD].name} if UPLOAD in self.tables else {}
        folder = settings().data_folder
        files = [*(file_names(folder) if folder else ()), *(s.name for s in self.tables.values() if s.shared)]
        shared = {SHARED + name: f"Shared: {name}" for name in files}
        return upload | shared | {name: f"Example: {example.label}" for name, example in EXAMPLES.items()}


def restore_reading(*options: ReadOptions) -> None:
    """Read the table, and then its held-out file, with these options. For a button's callback."""
    sources = private(Sources)
    for source, wanted in zip(sources.in_use(), options, strict=False):
        if (source.used or source.options) != wanted:
            sources.pending.append(replace(source, options=wanted))


KEPT = 3  # Results in one session. A large one is kept alone.
LARGE_ROWS = 5000
LARGE_CELLS = 1_000_000
T = TypeVar("T")


@dataclass
class Results:
    """`recent` is in order of use. `splits` has what was found of the rows of the data in use.

    `population` is the last table that served as a density, after what it was made from. `simulated` has the
    results from it.
    """

    recent: dict[Hashable, Any] = field(default_factory=dict)
    splits: dict[tuple[Hashable, Hashable], Any] = field(default_factory=dict)
    population: tuple[Hashable, Population] | None = None
    simulated: Memo | None = None


def remembered(data: Loaded, key: Hashable, compute: Callable[[], T]) -> T:
    """A small finding about the `data`, which every run of a page needs."""
    results = private(Results)
    if (data.key, key) not in results.splits:
        own = [item for item in results.splits.items() if item[0][0] == data.key]
        results.splits = dict(own[-5:]) | {(data.key, key): compute()}
    found: T = results.splits[data.key, key]
    return found


def is_large(data: Loaded) -> bool:
    """Whether work on these tables is heavy from the start."""
    rows = len(data.table.frame) + (len(data.held_out.frame) if data.held_out else 0)
    return rows >= LARGE_ROWS or rows * len(data.table.columns) >= LARGE_CELLS


def forget_results() -> None:
    """Drop every analysis. `UsedRows` still knows which rows were seen."""
    vars(private(Results)).update(vars(Results()))
    for key in ("frame_source", "band_ready", "agreed"):  # The simulation pages' own.
        st.session_state.pop(key, None)
    if simulated := st.session_state.get("control_state"):
        simulated.values |= {"population": None, "pin": None}
