"""NumPy's .npy and .npz files. Arrays of Python objects are pickles, and are never loaded."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from kpca_core.common import InputError
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.limits import Limits, open_zip, unzip
from kpca_lab.reading.variables import Variable, variable_columns
from kpca_lab.text import listed

PICKLED = "The file holds pickled Python objects, which could run code if opened. Save an array of numbers."


def _variables(name: str, content: bytes) -> dict[str, Variable] | None:
    """An array, or each field of a structured one. None if it is pickled."""
    stream = io.BytesIO(content)
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    if dtype.hasobject:
        return None
    if math.prod(shape) * max(1, dtype.itemsize) > len(content) - stream.tell():
        raise InputError("damaged", f"The file is truncated: it is too short for its array of shape {shape}.")

    values = npy.read_array(io.BytesIO(content), allow_pickle=False)
    arrays = {field: values[field] for field in values.dtype.names or ()} or {name: values}
    return {key: Variable(each.shape, each.dtype.kind in "biufc", each.view) for key, each in arrays.items()}


def read_npy(content: bytes, reading: Reading) -> list[Cells]:
    """One array."""
    if (variables := _variables("x1", content)) is None:
        raise InputError("pickled", PICKLED)
    return variable_columns(variables, reading)


def _scipy_sparse(content: bytes, variables: dict[str, Variable], limits: Limits) -> Variable:
    from scipy import sparse

    def load() -> NDArray[Any]:
        matrix = sparse.load_npz(io.BytesIO(content))
        if hasattr(matrix, "check_format"):
            matrix.check_format()
        return np.asarray(matrix.toarray())

    limits.check_shape(1, variables["shape"].size)
    return Variable(tuple(map(int, variables["shape"].load())), True, load)


def read_npz(content: bytes, reading: Reading) -> list[Cells]:
    """Several arrays, or one of SciPy's sparse matrices."""
    archive = open_zip(content, reading.limits)
    variables: dict[str, Variable] = {}
    pickled = []
    for member in archive.namelist():
        name = member.removesuffix(".npy")
        if (found := _variables(name, unzip(archive, member))) is None:
            pickled.append(name)
        else:
            variables |= found
    if pickled and not any(variable.is_numeric and not variable.is_vector for variable in variables.values()):
        raise InputError("pickled", PICKLED)
    if pickled:
        reading.note(
            "pickles_skipped",
            f"Skipped pickled Python objects, which could run code: {listed(pickled, 8)}.",
            names=pickled,
        )
    if {"format", "shape", "data"} <= set(variables):
        variables = {"data": _scipy_sparse(content, variables, reading.limits)}
    return variable_columns(variables, reading)
