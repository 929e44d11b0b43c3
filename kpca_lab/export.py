"""A table of results as text: CSV and JSON for programs, aligned columns for people.

A NaN in a table means that the value is unknown. Each format says so in its own way, and none writes "nan".
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pandas import NA, DataFrame

UNKNOWN = "?"
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def table_csv(table: DataFrame, index: str = "k") -> str:
    """The table with its index first, digits that read back exactly, and unknown cells left empty."""
    return table.to_csv(index_label=index, na_rep="", lineterminator="\n")


def table_records(table: DataFrame) -> Sequence[object]:
    """One mapping for each k."""
    return table.reset_index(names="k").to_dict("records")


def report_json(settings: Mapping[str, object], table: DataFrame, notes: Sequence[str]) -> str:
    """Strict JSON, with one object for each k."""
    return strict_json({"settings": settings, "table": table_records(table), "notes": notes})


def strict_json(report: Mapping[str, Any]) -> str:
    """A number that is unknown or infinite becomes null. Notes and warnings gain their kinds and fields."""
    kinds = {
        f"{name}_kinds": [
            {"kind": getattr(note, "kind", "other"), **getattr(note, "fields", {})}
            for note in report[f"{name}s"]
        ]
        for name in ("note", "warning")
        if f"{name}s" in report
    }
    return json.dumps(_plain({**report, **kinds}), indent=2, allow_nan=False) + "\n"


def report_text(settings: Mapping[str, object], table: DataFrame, notes: Sequence[str]) -> str:
    """The settings that were given on one line, then the table, then a line for each note."""
    heading = settings_text(settings) + "\n"
    footer = "".join(f"{printable(note)}\n" for note in notes)
    return "\n".join(filter(None, [heading, table_text(table), footer]))


def settings_text(settings: Mapping[str, object]) -> str:
    """The settings that have a value, on one line."""
    return ", ".join(f"{name} = {value}" for name, value in settings.items() if value is not None)


def brief_text(table: DataFrame, named: int) -> str:
    """In few digits: the first two rows, and that of the k that a verdict has `named`, or else the last."""
    return table_text(table[table.index.isin([1, 2, named or len(table)])], ".3g")


def table_text(table: DataFrame, style: str = ".4e") -> str:
    """Aligned columns, each name split over two lines to keep them narrow."""
    columns = [["", "k", *map(str, table.index)]]
    for name, values in table.items():
        upper, _, lower = str(name).rpartition("_")
        columns.append([upper, lower, *(_cell(value, style) for value in values)])
    widths = [max(map(len, column)) for column in columns]
    lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in zip(*columns, strict=True)]
    if table.isna().to_numpy().any():
        lines += ["", f"{UNKNOWN} marks a value that could not be resolved."]
    return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """The text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def _cell(value: float, style: str) -> str:
    if math.isnan(value):
        return UNKNOWN
    return "0" if value == 0 else f"{value:{style}}"


def _plain(value: object) -> object:
    """The same value in the types that JSON has."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is NA or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value
