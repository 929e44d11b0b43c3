"""A MATLAB file of version 5: doubles, logicals, texts, cells and structs.

Not SciPy's writer: it stores text as UTF-8, which Octave cuts short, so that two classes can become one.
This stores such text as UTF-16. In all else its variables are SciPy's, byte for byte.
"""

import re
import struct
from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np

_HEADER = b"MATLAB 5.0 MAT-file, written by Kernel PCA Lab".ljust(116) + bytes(8) + b"\x00\x01IM"
_INT8, _UINT8, _INT32, _UINT32, _DOUBLE, _MATRIX, _UTF8, _UTF16 = 1, 2, 5, 6, 9, 14, 16, 17  # of data
_CELL, _STRUCT, _CHAR, _NUMBERS, _LOGICAL = 1, 2, 4, 6, 0x209  # of arrays
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")  # Readers disagree on the length of these.


def write_variables(variables: Mapping[str, object], file: BinaryIO) -> None:
    """A mapping becomes a struct, an array of objects a cell array, and a vector a column."""
    file.write(_HEADER)
    for name, value in variables.items():
        file.write(_matrix(value, name))


def _matrix(value: object, name: str = "") -> bytes:
    kind, shape, content = _content(value)
    head = [
        _element(_UINT32, struct.pack("<II", kind, 0)),
        _element(_INT32, struct.pack("<ii", *shape)),
        _element(_INT8, name.encode("ascii")),
    ]
    return b"".join([struct.pack("<II", _MATRIX, sum(map(len, head + content))), *head, *content])


def _content(value: object) -> tuple[int, Sequence[int], list[bytes]]:
    if isinstance(value, str):
        text = _TWO_UNITS.sub(lambda found: ascii(found[0])[1:-1], value)
        coding, data = (_UTF8, text.encode()) if text.isascii() else (_UTF16, text.encode("utf-16-le"))
        return _CHAR, (min(len(text), 1), len(text)), [_element(coding, data)]
    if isinstance(value, Mapping):
        width = 1 + max(map(len, value), default=0)
        names = b"".join(name.encode("ascii").ljust(width, b"\0") for name in value)
        fields = [_element(_INT32, struct.pack("<i", width)), _element(_INT8, names)]
        return _STRUCT, (1, 1), [*fields, *map(_matrix, value.values())]
    array = np.asarray(value)
    array = array if array.ndim == 2 else array.reshape(-1, 1)
    if array.dtype == object:
        return _CELL, array.shape, [_matrix(item) for item in array.ravel("F")]
    if array.dtype == bool:
        return _LOGICAL, array.shape, [_element(_UINT8, array.tobytes("F"))]
    # Whole numbers too: MATLAB rounds any arithmetic that an integer takes part in.
    return _NUMBERS, array.shape, [_element(_DOUBLE, array.astype("<f8", copy=False).tobytes("F"))]


def _element(kind: int, data: bytes) -> bytes:
    if len(data) <= 4:
        return struct.pack("<HH4s", kind, len(data), data)
    return b"".join([struct.pack("<II", kind, len(data)), data, bytes(-len(data) % 8)])
