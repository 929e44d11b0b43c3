"""What a user may decide about a reading, and the error that asks for a decision."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from kpca_core.common import InputError
from kpca_lab.text import listed, quoted

SHEETS = ("xlsx", "xls", "ods")
FORMATS = ("text", "libsvm", *SHEETS, "parquet", "stata", "sas", "npy", "npz", "mat")
SEPARATOR_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True, repr=False)
class ReadOptions:
    """How to read a file: its `format`, `encoding`, `decimal` mark and so on. None means "guess".

    A `separator` of " " is any run of spaces and tabs. A `thousands` of "" means that digits are not grouped.
    `skip_rows` counts the lines or sheet rows above the `header`, and `part` names a sheet or variable.
    `transposed` takes each column for an observation, and `missing` adds to the usual markers.
    `not_missing` lists values, such as -9, that look like such a marker but are real.
    A `label` of "" means none, `features` lists all the features, and `ignore` leaves columns out.
    `id` names a column of identifiers, which goes into every export as it was written.
    The `categorical` columns are features too, with one 0 or 1 for each of their values.
    With `every_row`, a row that has no number at all is kept too, and not taken for a remark or a heading.
    """

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    part: str | None = None
    transposed: bool | None = None
    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()
    label: str | None = None
    features: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    id: str | None = None
    categorical: tuple[str, ...] = ()
    every_row: bool = False

    def __post_init__(self) -> None:
        for name in ("missing", "not_missing", "features", "ignore", "categorical"):
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if self.separator in SEPARATOR_NAMES:
            object.__setattr__(self, "separator", SEPARATOR_NAMES[self.separator])
        if self.format not in (None, *FORMATS):
            raise ValueError(f"format must be one of {listed(FORMATS)}, not {quoted(self.format)}.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise ValueError(f"separator must be one character, tab or space, not {quoted(self.separator)}.")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be “.” or “,”, not {quoted(self.decimal)}.")
        if self.thousands not in (None, "", ".", ",", " ", "'"):
            raise ValueError("thousands must be a point, a comma, a space, an apostrophe or empty.")
        if self.decimal is not None and self.decimal == self.thousands:
            raise ValueError("decimal and thousands must differ.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise ValueError(f"skip_rows must be 0 or more, not {self.skip_rows}.")
        if self.encoding is not None:
            try:
                "".encode(codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise ValueError(
                    f"encoding {quoted(self.encoding)} is unknown. Try utf-8 or cp1252."
                ) from None

    @cached_property
    def _named(self) -> dict[str, str]:
        roles = {"features": self.features or (), "ignore": self.ignore, "categorical": self.categorical}
        return {name: role for role, names in roles.items() for name in names}

    def naming(self, column: str) -> str | None:
        """Which of `features`, `ignore` and `categorical` decides the role of a `column`, if any does."""
        return self._named.get(column)

    def __repr__(self) -> str:
        chosen = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        return f"ReadOptions({', '.join(f'{name}={getattr(self, name)!r}' for name in chosen)})"


GUESS = ReadOptions()
# The options that say how a file is laid out, as against its columns' roles. A second file takes them over.
LAYOUT = (
    "format",
    "encoding",
    "separator",
    "decimal",
    "thousands",
    "header",
    "skip_rows",
    "part",
    "transposed",
    "missing",
    "not_missing",
)


class AmbiguousError(InputError):
    """The file has several readings, for this `cause`. Set `option` of `ReadOptions` to one of `choices`."""

    def __init__(self, cause: str, option: str, choices: Sequence[str]) -> None:
        super().__init__("ambiguous", cause, option=option)
        self.option, self.choices = option, tuple(choices)

    def __str__(self) -> str:
        return f"{self.args[0]} Set {self.option} to one of {listed(self.choices)}."
