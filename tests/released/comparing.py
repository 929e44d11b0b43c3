"""Whether what was recorded is still there. Additions are allowed, and sentences are not compared."""

import csv
import dataclasses
import inspect
import io
import json
import math
from collections.abc import Mapping

import numpy as np

from released.cases import SAVED


def saved(name):
    return json.loads((SAVED / name).read_text(encoding="utf-8"))


def parsed(name, text):
    """A JSON file's value, or a CSV file's columns."""
    if name.endswith(".json"):
        return json.loads(text)
    header, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff")))
    return {column: [_cell(row[i]) for row in rows] for i, column in enumerate(header)}


def _cell(text):
    try:
        return float(text)
    except ValueError:
        return text


def plain(value):
    """A value as JSON can hold it. An object with no such form is an empty record."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    return {}


def _is_sentence(value):
    return isinstance(value, str) and len(value.split()) > 3


def losses(old, new, at="", *, absolute=1e-9):
    """Each place at which `new` lacks or changes something of `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [
            loss
            for key in old
            if key != "version" or key not in new
            for loss in (
                losses(old[key], new[key], f"{at}/{key}", absolute=absolute)
                if key in new
                else [f"{at}/{key} is gone"]
            )
        ]
    if isinstance(old, list) and isinstance(new, list):
        if all(map(_is_sentence, old)) and (old or all(map(_is_sentence, new))):
            kept = all(isinstance(item, str) for item in new) and len(new) >= min(len(old), 1)
            return [] if kept else [f"{at} has lost its sentences"]
        if len(old) != len(new):
            return [f"{at} has {len(new)} entries, not {len(old)}"]
        return [
            loss for i in range(len(old)) for loss in losses(old[i], new[i], f"{at}/{i}", absolute=absolute)
        ]
    if _is_sentence(old):
        same = isinstance(new, str) and bool(new)
    elif {type(old), type(new)} <= {int, float}:
        same = math.isclose(old, new, rel_tol=1e-6, abs_tol=absolute) or (math.isnan(old) and math.isnan(new))
    else:
        same = type(old) is type(new) and old == new
    return [] if same else [f"{at} is {new!r}, not {old!r}"]


def parameters(function):
    """A callable's parameters in order, each with its kind and any default. None if it tells none."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    return {
        p.name: {"kind": p.kind.name} | ({} if p.default is p.empty else {"default": plain(p.default)})
        for p in found
    }


def broken_calls(old, function):
    """Each way in which a call that bound to the parameters `old` fails, or means something else."""
    new = parameters(function)
    if new is None:
        return ["it cannot be called"]
    kinds = {parameter["kind"] for parameter in new.values()}
    places = [name for name in new if new[name]["kind"].startswith("POSITIONAL")]
    broken = [
        f"{name} is needed"
        for name, now in new.items()
        if name not in old and "default" not in now and not now["kind"].startswith("VAR")
    ]
    for place, (name, then) in enumerate(old.items()):
        if then["kind"].startswith("VAR"):
            broken += [] if then["kind"] in kinds else [f"{name} is gone"]
        elif name not in new:
            broken += [] if then["kind"] == "KEYWORD_ONLY" and "VAR_KEYWORD" in kinds else [f"{name} is gone"]
        else:
            if then["kind"].startswith("POSITIONAL") and places[place : place + 1] != [name]:
                broken.append(f"{name} has left position {place}")
            if "KEYWORD" in then["kind"] and "KEYWORD" not in new[name]["kind"]:
                broken.append(f"{name} cannot be named")
            if "default" in then:
                broken += losses({"default": then["default"]}, new[name], name, absolute=0)
    return broken
