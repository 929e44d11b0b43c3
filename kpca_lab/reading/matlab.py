"""MATLAB's .mat files: versions 4 to 7 through SciPy, 7.3 through HDF5, and Octave's text."""

import io
import math
import re
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kpca_core.common import InputError
from kpca_lab.reading.draft import Cells, Reading, decode
from kpca_lab.reading.limits import CHUNK, Limits
from kpca_lab.reading.variables import Variable, variable_columns
from kpca_lab.text import listed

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


MATRIX, COMPRESSED, SPARSE_CLASS = 14, 15, 5
PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
DAMAGED = "The .mat file is truncated or damaged."


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    """The type and the bytes of each data element of a version 5 file."""
    place = 0
    while place + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, place)
        if kind >> 16:  # A small element shares eight bytes with its tag.
            yield kind & 0xFFFF, data[place + 4 : place + 4 + (kind >> 16)]
            place += 8
            continue
        if place + 8 + size > len(data):
            raise InputError("damaged", DAMAGED)
        yield kind, data[place + 8 : place + 8 + size]
        place += 8 + size + (0 if kind == COMPRESSED else -size % 8)


def _check_matrix(data: memoryview, order: str) -> None:
    """Refuse unknown types, and shapes with more entries than bytes. SciPy believes both, and may crash."""
    elements = list(_elements(data, order))
    if len(elements) > 1 and elements[1][0] == 5:
        (flags,) = struct.unpack_from(f"{order}I", elements[0][1])
        kind, entries = flags & 0xFF, math.prod(np.frombuffer(elements[1][1], f"{order}i4").tolist())
        if kind != SPARSE_CLASS and not 0 <= entries <= len(data):
            raise InputError("damaged", DAMAGED)
        if 4 <= kind <= 15:
            wanted = (6 if kind == SPARSE_CLASS else 4) + bool(flags & 0x800)
            if (entries and len(elements) < wanted) or any(each == MATRIX for each, _ in elements):
                raise InputError("damaged", DAMAGED)
    for kind, body in elements:
        if kind == MATRIX:
            _check_matrix(body, order)
        elif kind not in PLAIN_TYPES:
            raise InputError("damaged", DAMAGED)


def _check_version5(content: bytes, limits: Limits) -> None:
    order = "<" if content[126:128] == b"IM" else ">"
    size = 0
    for kind, body in _elements(memoryview(content)[128:], order):
        if kind != COMPRESSED:
            _check_matrix(body, order)
            continue
        counter = zlib.decompressobj()
        for start in range(0, len(body), CHUNK // 1024):  # Deflate packs at most about 1,000 to 1.
            size += len(counter.decompress(body[start : start + CHUNK // 1024]))
            limits.check_unpacked(size)
        for _, matrix in _elements(memoryview(zlib.decompress(body)), order):
            _check_matrix(matrix, order)


def _dense(matrix: Any) -> NDArray[Any]:
    matrix = matrix.tocsc()
    matrix.check_format()
    return np.asarray(matrix.toarray())


def _flatten(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    """The arrays in a variable: itself, a structure's fields, or a cell array's words or matrices."""
    if hasattr(value, "toarray"):
        yield name, Variable(value.shape, True, partial(_dense, value))
    elif type(value) is not np.ndarray:
        return
    elif value.dtype.names:
        for field in value.dtype.names if value.size == 1 else ():
            yield from _flatten(f"{name}.{field}", value[field].item())
    elif value.dtype.kind != "O":
        yield name, Variable(value.shape, value.dtype.kind in "biufc", lambda: value)
    elif all(
        type(cell) is np.ndarray and cell.size <= 1 and cell.dtype.kind in "biufU" for cell in value.flat
    ):
        cells = np.array([cell.item() if cell.size else math.nan for cell in value.flat])
        yield from _flatten(name, cells.reshape(value.shape))
    elif value.size <= 100:
        for place, cell in enumerate(value.ravel(order="F"), 1):
            yield from _flatten(f"{name}{{{place}}}", cell)


def _hdf5_sparse(group: Any, shape: tuple[int, int], limits: Limits) -> NDArray[Any]:
    from scipy.sparse import csc_array

    data, rows, starts = (_hdf5_array(group[key], limits).ravel() for key in ("data", "ir", "jc"))
    return _dense(csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape=shape))


def _hdf5_array(dataset: Any, limits: Limits) -> NDArray[Any]:
    if dataset.external or dataset.is_virtual:
        raise InputError(
            "external_data", "The .mat file points to data in other files, which are never opened."
        )
    limits.check_unpacked(max(dataset.size, math.prod(dataset.chunks or ())) * dataset.dtype.itemsize)
    return np.asarray(dataset).T


def _hdf5_words(dataset: Any, limits: Limits) -> NDArray[Any]:
    """The rows of a matrix of characters, or what each cell of a cell array holds."""
    values = _hdf5_array(dataset, limits)
    if "MATLAB_empty" in dataset.attrs:
        return np.array([""])
    if values.dtype.kind == "O":
        return np.array([_hdf5_words(dataset.file[cell], limits).item() for cell in values.ravel()])
    if dataset.attrs.get("MATLAB_class") not in (b"char", "char"):
        return values
    return np.array([row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in values])


def _is_words(item: Any) -> bool:
    """Whether it holds characters, or cells of which the first is one word or one number."""
    if item.dtype.kind != "O":
        return item.attrs.get("MATLAB_class") in (b"char", "char")
    cell = item.file[item[(0,) * item.ndim]]
    return bool(
        item.size == max(item.shape)
        and getattr(cell, "dtype", item.dtype).kind != "O"
        and (cell.size == 1 or _is_words(cell))
    )


def _hdf5_variables(
    group: Any, prefix: str, limits: Limits, skipped: list[str]
) -> Iterator[tuple[str, Variable]]:
    import h5py

    def own(parent: Any) -> list[str]:
        return [key for key in parent if isinstance(parent.get(key, getlink=True), h5py.HardLink)]

    for key in own(group):
        item, name = group[key], prefix + key
        if key.startswith("#") or "MATLAB_empty" in item.attrs:
            continue
        if isinstance(item, h5py.Dataset):
            if _is_words(item):
                count = item.size if item.dtype.kind == "O" else item.shape[-1]
                yield name, Variable((count,), False, partial(_hdf5_words, item, limits))
            elif item.dtype.kind in "biuf" and "MATLAB_object_decode" not in item.attrs:
                yield name, Variable(item.shape[::-1], True, partial(_hdf5_array, item, limits))
            else:
                skipped.append(name)
        elif "MATLAB_sparse" in item.attrs and {"data", "ir", "jc"} <= set(own(item)):
            shape = int(item.attrs["MATLAB_sparse"]), item["jc"].size - 1
            yield name, Variable(shape, True, partial(_hdf5_sparse, item, shape, limits))
        elif name.count(".") < 3:
            yield from _hdf5_variables(item, f"{name}.", limits, skipped)


def read_mat(content: bytes, reading: Reading) -> list[Cells]:
    """One matrix, with its label."""
    skipped: list[str] = []
    with ExitStack() as stack:
        if is_octave(content):
            variables = dict(octave_variables(decode(content, reading), skipped))
            reading.settle(encoding=None)
        elif content[512:516] == b"\x89HDF":  # Whatever version the header names.
            import h5py

            file = stack.enter_context(h5py.File(io.BytesIO(content), "r"))
            variables = dict(_hdf5_variables(file, "", reading.limits, skipped))
        else:
            from scipy.io import loadmat

            if 0 not in content[:4]:
                _check_version5(content, reading.limits)
            with warnings.catch_warnings(action="ignore"):
                loaded = loadmat(io.BytesIO(content), spmatrix=False)  # type: ignore[arg-type]
            found = {name: dict(_flatten(name, value)) for name, value in loaded.items() if name[:2] != "__"}
            variables = {name: each for own in found.values() for name, each in own.items()}
            skipped += [name for name, own in found.items() if not own]
        if skipped:
            words = (
                f"Skipped variables that are neither plain arrays nor lists of words: {listed(skipped, 8)}."
            )
            reading.note("objects_skipped", words, names=skipped)
        return variable_columns(variables, reading)
