"""A table on its way from a file: what every format produces, before columns have roles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import chardetng_py
import numpy as np
import pyarrow as pa
import webencodings
from numpy.typing import NDArray

from kpca_core.common import Indices, InputError, Note
from kpca_lab.reading.limits import Limits
from kpca_lab.reading.options import LAYOUT, ReadOptions
from kpca_lab.text import listed, quoted

Texts: TypeAlias = pa.Array
CONTROL = re.compile("[\x02-\x08\x0e-\x19]")


@dataclass
class Cells:
    """One column: its `numbers` if it is numeric, and its `texts`, if it was written.

    `written` has the texts before any marker was taken for a missing value.
    """

    name: str
    numbers: NDArray[np.float64] | None = None
    texts: Texts | None = None
    is_label: bool = False
    is_row_name: bool = False
    written: Texts | None = None
    aside: str = ""  # What the file says that it holds, if that is no measurement.


@dataclass
class Reading:
    """The state of one reading: the options as far as they are settled, and the notes so far."""

    options: ReadOptions
    limits: Limits
    notes: list[Note] = field(default_factory=list)
    parts: tuple[str, ...] = ()
    decimals: set[str] = field(default_factory=set)  # The marks of columns that came already parsed.
    lines: Indices | None = None  # Each row's line in the file, from 1.

    def note(self, kind: str, words: str, **fields: Any) -> None:
        """Say something of how the file was read."""
        self.notes.append(Note(kind, words, **fields))

    def check_shape(self, rows: int, columns: int, spare: int = 0) -> None:
        """Hold a table, as it is written, to the limits. So many `spare` rows may prove to be no data."""

        def check(rows: int) -> None:
            self.limits.check_shape(*((columns, rows) if self.options.transposed else (rows, columns)))

        try:
            check(max(rows - spare, 0))
        except InputError:
            check(rows)  # The refusal gives the whole count.

    def note_unused(self, given: ReadOptions, what: str, *used: str) -> None:
        """Say which of the `given` options about a file's layout had no bearing on it."""
        if idle := [
            name
            for name in LAYOUT
            if name not in (*used, "missing", "not_missing") and getattr(given, name) is not None
        ]:
            self.note(
                "unused_options", f"Not used, since the table is {what}: {', '.join(idle)}.", options=idle
            )

    def settle(self, **used: Any) -> None:
        """Record the values that guesses came to."""
        self.options = replace(self.options, **used)

    def offer(self, parts: Sequence[str], noun: str) -> None:
        """Record the sheets or variables, and check that the one asked for is among them."""
        self.parts = tuple(parts)
        if self.options.part not in (None, *parts):
            raise InputError(
                "no_such_part",
                f"There is no {noun} {quoted(self.options.part)}. The file has {listed(parts)}.",
            )

    def take(self, part: str, noun: str) -> None:
        """Record the sheet or variable that is read, and say so if there was a choice."""
        if others := [other for other in self.parts if other != part]:
            self.note("part", f"Read the {noun} {quoted(part)}. The file also has {listed(others, 8)}.")
        self.settle(part=part)


def as_written(column: Texts) -> Texts:
    """A column's cells as text, even if it was parsed straight into numbers."""
    return (
        column
        if column.type == pa.string() and not column.null_count
        else column.cast(pa.string()).fill_null("")
    )


def array_cells(name: str, values: NDArray[Any], *, is_label: bool = False) -> Cells:
    """A column from a NumPy vector of numbers, text or dates."""
    kind = values.dtype.kind
    if kind == "c":
        raise InputError(
            "complex", "The data are complex numbers. Save the real and imaginary parts as separate columns."
        )
    if kind in "biuf":
        is_long = kind in "iu" and values.size > 0 and values.max() > 2**53
        texts = pa.array(values.astype(str)) if is_long else None
        return Cells(name, values.astype(np.float64), texts, is_label)
    words = np.char.decode(values, errors="replace") if kind == "S" else values.astype(str)
    return Cells(
        name, None, pa.array([word.strip() or None for word in words.tolist()], pa.string()), is_label
    )


def decode(content: bytes, reading: Reading) -> str:
    """The text, with no byte-order mark, and with every kind of line end as a line feed."""
    try:
        if name := reading.options.encoding:
            text = content.decode(name)
        else:  # The two libraries have different names for Thai.
            label = chardetng_py.detect(content, allow_utf8=True).replace("cp874", "windows-874")
            text, found = webencodings.decode(content, label, errors="strict")
            name = found.codec_info.name
    except UnicodeDecodeError as error:
        words = f"Byte {error.start:,} is not {error.encoding} text: the file is binary or truncated"
        raise InputError("wrong_encoding", f"{words}, or needs another encoding (--encoding).") from None
    if "\0" in text or len(CONTROL.findall(text[:4096])) > len(text[:4096]) / 100:
        words = "The file is binary, in no format that is read. If it is text, set its encoding (--encoding)."
        raise InputError("binary", words)
    if not reading.options.encoding and name != "utf-8":
        words = f"The text was read as {name}. If names look wrong, set the encoding (--encoding)."
        reading.note("encoding", words, encoding=name)
    reading.settle(encoding=name)
    if "\r" in text:
        text = re.sub("\r(?!\n)", "\n", text).replace("\r", "")
    return text.replace("\ufeff", "").rstrip("\x1a")
