"""Kernel data as the files that R, SAS and MATLAB read."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core.common import Progress, blocks, silent
from kpca_lab.export import printable, strict_json
from kpca_lab.takeaway.design import Design
from kpca_lab.takeaway.export import data_record
from kpca_lab.takeaway.mat_file import write_variables
from kpca_lab.takeaway.tables import inert

_MOST_LISTED = 250_000  # coordinates of landmarks, in JSON


def csv_blocks(design: Design, progress: Progress = silent) -> Iterator[str]:
    """A plain CSV, in pieces: a line of names, and a line for each row. Digits read back exactly.

    SAS takes a line for a record whatever the quotes, so control characters in the user's text are spelt out.
    """
    identities = design.identities
    yield ",".join([*identities.columns, *design.columns]) + "\n"
    for block in blocks(len(identities), len(design.columns), 2**16):
        progress("Writing the rows", block.start / len(identities))
        fronts = io.StringIO()
        texts = (map(inert, _texts(values)) for _, values in identities.iloc[block].items())
        csv.writer(fronts, lineterminator="\n").writerows(zip(*texts, strict=True))
        rows = zip(fronts.getvalue().split("\n")[:-1], design.matrix[block].tolist(), strict=True)
        yield "".join(f"{front},{','.join(map(repr, numbers))}\n" for front, numbers in rows)


def design_json(design: Design) -> str:
    """What a CSV holds. Landmarks too large to list are still given by their rows."""
    split, landmarks = design.split, design.data.landmarks
    return strict_json(
        {
            "settings": design.settings,
            "notes": design.notes,
            "data": data_record(split),
            "carried": design.renamed,
            "inputs": split.features,
            "shift": split.shift.tolist(),
            "scale": split.scale.tolist(),
            "landmark_rows": design.landmark_rows.tolist(),
            "landmarks": landmarks.tolist() if landmarks.size <= _MOST_LISTED else None,
        }
    )


def write_mat(design: Design, file: BinaryIO) -> None:
    """A MATLAB file of version 5, with its description inside."""
    identities, split = design.identities, design.split
    variables: dict[str, object] = {
        "kind": design.data.kind,
        "design": design.matrix,
        "row": identities["row"].to_numpy(),
        "held_out": (identities["set"] == "held out").to_numpy(),
        "carried": {name: _mat_column(identities[name]) for name in design.renamed.values()},
        "settings": {name: value for name, value in design.settings.items() if value is not None},
        "notes": _cells(map(printable, design.notes)),
        "inputs": _cells(map(printable, split.features)).reshape(1, -1),
        # As rows, so that (x - shift) ./ scale works on a matrix of new points.
        "shift": split.shift[None],
        "scale": split.scale[None],
        "landmark_rows": design.landmark_rows,
        "landmarks": design.data.landmarks,
    }
    if design.data.lower is not None:
        variables["cholesky"] = design.data.lower
    write_variables(variables, file)


def _texts(values: pd.Series) -> list[str]:
    missing = values.isna().tolist()
    return ["" if gap else printable(str(value)) for value, gap in zip(values.tolist(), missing, strict=True)]


def _mat_column(values: pd.Series) -> NDArray[Any]:
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(dtype=np.float64, na_value=np.nan)
    return _cells(_texts(values))


def _cells(texts: Iterable[str]) -> NDArray[np.object_]:
    return np.array(list(texts), dtype=object)
