"""What Octave's `save` writes by default: text, with each variable under a few lines of comment."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kpca_core._utils.messages import InputError
from kpca_lab.reading.variables import Variable

_START = re.compile(r"(?m)^[#%] name: (.+)\n[#%] type: (?:global )?(.+)\n")
_FIELD = re.compile(r"(?m)^[#%] (\w+): *(.*)\n")
_ELEMENT = "<cell-element>"


def is_octave(content: bytes) -> bool:
    """Whether a variable's heading comes first."""
    return bool(re.match(rb"(?:[#%].*\n)?[#%] name: .+\n[#%] type: ", content[:1000]))


def _array(kind: str, shape: tuple[int, ...], by_column: bool, text: str) -> NDArray[Any]:
    values = np.array(re.sub(r"\bNA\b", "nan", text).split(), dtype=float)
    if "sparse" in kind:
        dense, (rows, columns, entries) = np.zeros(shape), values.reshape(-1, 3).T
        dense[rows.astype(int) - 1, columns.astype(int) - 1] = entries
        return dense
    if values.size != math.prod(shape):
        raise InputError(
            "damaged", f"The file is truncated: a matrix of shape {shape} has {values.size:,} numbers."
        )
    return values.reshape(shape, order="F" if by_column else "C")


def octave_variables(text: str, skipped: list[str]) -> Iterator[tuple[str, Variable]]:
    """Its real matrices, and its lists of words. A structure's fields count as variables."""
    _, *parts = _START.split(text)
    blocks = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    owners: list[str] = []  # For each of the variables to come that is a field, its structure.
    for place, (name, kind, block) in enumerate(blocks):
        fields, body = dict(_FIELD.findall(block[:1000])), _FIELD.sub("", block)
        shape = int(fields.get("rows", 1)), int(fields.get("columns", 1))
        if name == _ELEMENT:
            continue
        name = f"{owners.pop()}.{name}" if owners else name
        if "struct" in kind:
            owners += [name] * min(int(fields.get("length", 0)), len(blocks))
            continue
        if kind == "cell":
            cells = blocks[place + 1 :][: math.prod(shape)]
            words = [
                _FIELD.sub("", cell).strip()
                for _, each, cell in cells
                if "string" in each or each == "scalar"
            ]
            if len(words) == math.prod(shape):
                yield name, Variable(shape, False, partial(np.array, words))
                continue
        elif "string" in kind:
            words = body.rstrip("\n").split("\n")
            yield name, Variable((len(words),), False, partial(np.array, words))
            continue
        elif re.fullmatch(r"(float |bool |u?int\d+ |sparse (bool )?)?(matrix|scalar)|bool", kind):
            sizes, _, rest = body.partition("\n")
            own, body = (tuple(map(int, sizes.split())), rest) if "ndims" in fields else (shape, body)
            yield name, Variable(own, True, partial(_array, kind, own, "ndims" in fields, body))
            continue
        skipped.append(name)
