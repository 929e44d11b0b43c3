"""A table from named arrays: choosing the matrix, turning it the right way up, and finding its label."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from kpca_core.common import InputError
from kpca_lab.reading.body import name_columns, turned
from kpca_lab.reading.draft import Cells, Reading, array_cells
from kpca_lab.reading.layout import is_scale
from kpca_lab.reading.options import AmbiguousError
from kpca_lab.text import listed, quoted

DATA_NAME = re.compile(r"(.*\.)?(x|data|fea|feat|features?|\w*inputs|x_?train|train_?x)", re.IGNORECASE)
LABEL_NAME = re.compile(r"(?i:label|class|target|species|gnd|group)|(^|[._])[yY]($|_|[tT])|^t$")


@dataclass(frozen=True)
class Variable:
    """An array that is loaded only if it is wanted, after its shape has been checked."""

    shape: tuple[int, ...]
    is_numeric: bool
    load: Callable[[], NDArray[Any]]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_vector(self) -> bool:
        return self.size == max(self.shape, default=1)


def _choose(variables: dict[str, Variable], reading: Reading) -> str | None:
    """The matrix to read, or None if the file has only vectors."""
    usable = {
        name: variable for name, variable in variables.items() if variable.is_numeric and variable.size > 1
    }
    if not usable:
        raise InputError(
            "no_numbers",
            f"The file holds no array of numbers. Its variables are: {listed(list(variables)) or 'none'}.",
        )
    reading.offer(list(usable), "numeric variable")
    if reading.options.part is not None:
        return reading.options.part
    matrices = sorted(
        (name for name in usable if not usable[name].is_vector), key=lambda name: -usable[name].size
    )
    if len(matrices) < 2:
        return next(iter(matrices), None)
    if len(named := [name for name in matrices if DATA_NAME.fullmatch(name)]) == 1:
        return named[0]
    # A matrix twice the size of any other is taken for the data.
    if usable[matrices[0]].size >= 2 * usable[matrices[1]].size:
        return matrices[0]
    raise AmbiguousError("The file holds several matrices of like size.", "part", matrices)


def _label(vectors: dict[str, Variable], rows: int, reading: Reading) -> list[Cells]:
    """The vector with one value for each row, by preference one that is named like a label."""
    fitting = [name for name, vector in vectors.items() if vector.size == rows]
    named = [name for name in fitting if LABEL_NAME.search(name)]
    label = next(iter(named or fitting), None)
    extra = [name for name in fitting if name == reading.options.label != label]
    return [
        array_cells(name, vectors[name].load().ravel(), is_label=True) for name in [*extra, label] if name
    ]


def variable_columns(variables: dict[str, Variable], reading: Reading) -> list[Cells]:
    """The columns of one matrix, with its label. A file of vectors alone gives one column for each."""
    part = _choose(variables, reading)
    vectors = {
        name: each for name, each in variables.items() if each.is_vector and each.size > 1 and name != part
    }
    if part is None:
        rows = max(vector.size for vector in vectors.values() if vector.is_numeric)
        names = [name for name, vector in vectors.items() if vector.size == rows]
        reading.check_shape(rows, len(names))
        columns = [array_cells(name, vectors[name].load().ravel()) for name in names]
        if len(vectors) > 1:
            reading.note(
                "vectors",
                f"The file has no matrix, so its longest vectors are the columns: {listed(names, 8)}.",
            )
        if reading.options.transposed:
            return turned(columns, reading)
    else:
        reading.take(part, "variable")
        targets = [each.shape for name, each in variables.items() if name != part and LABEL_NAME.search(name)]
        columns = _matrix_columns(variables[part], part, vectors, targets, reading)
    name_columns(columns, reading)
    return columns


def _matrix_columns(
    matrix: Variable,
    part: str,
    vectors: dict[str, Variable],
    targets: list[tuple[int, ...]],
    reading: Reading,
) -> list[Cells]:
    shape = (matrix.size, 1) if matrix.is_vector else matrix.shape
    transposed = reading.options.transposed
    if transposed is None:
        # A list of words as long as the columns is their names, unless it is called a label.
        lengths = {each.size for name, each in vectors.items() if each.is_numeric or LABEL_NAME.search(name)}
        lengths |= {
            max(target) for target in targets if len(target) == 2
        }  # One row or column for each class.
        transposed = shape[-1] in lengths and shape[0] not in lengths and shape[-1] > shape[0]
        if transposed:
            reading.note(
                "transposed", f"{quoted(part)} was transposed, since its label has one value for each column."
            )
        elif shape[-1] > shape[0] and shape[0] not in lengths:
            reading.note(
                "wide", "There are more columns than rows. If each column is an observation, set transposed."
            )
    reading.settle(transposed=transposed)
    rows = shape[-1 if transposed else 0]
    width = matrix.size // rows
    reading.limits.check_shape(rows, width)
    if len(shape) > 2:
        reading.note(
            "flattened", f"The array is {' × '.join(map(str, shape))}, and was flattened to {rows:,} rows."
        )
    values = matrix.load()
    by_column = values.reshape(width, rows) if transposed else values.reshape(rows, width).T
    titles = [each for each in vectors.values() if not each.is_numeric and each.size == width != rows]
    names = [str(title).strip() for title in titles[0].load().ravel()] if titles else [""] * width
    if (
        transposed
        and not titles
        and width > 5
        and rows > 2
        and not vectors
        and is_scale(axis := by_column[:, 0].astype(float))
    ):
        reading.note("axis", "The first column is a steady axis, so it names the features.")
        names, by_column = [f"{value:.10g}" for value in axis], by_column[:, 1:]
    columns = [array_cells(name, numbers) for name, numbers in zip(names, by_column, strict=True)]
    return columns + _label(vectors, rows, reading)
