"""LIBSVM's sparse text: a label, then index:value for each value that is not zero."""

import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from kpca_core.common import InputError
from kpca_lab.reading.body import turned
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.numerals import parse_numbers
from kpca_lab.text import listed, quoted

ROW = re.compile(r"(?:([^\s:]+)(?:\s+|$))?(?:qid:(\d+)(?:\s+|$))?((?:\d{1,18}:[^\s:,;]+(?:\s+|$))*+)")


def is_libsvm(text: str) -> bool:
    """Whether the first lines are in this format, and are not times of day."""
    lines = [line.partition("#")[0].strip() for line in text[:200_000].split("\n")]
    # A row of zeros is a label alone, which shows nothing.
    telling = [line for line in lines if line.strip("+-.0123456789")]
    rows = [ROW.fullmatch(line) for line in telling[:20]]
    paired = [row for row in rows if row and row[3]]
    is_time = all(re.fullmatch(r"\d\d:\d\d", row[3]) for row in paired)
    return bool(rows) and rows[0] is not None and not is_time and 2 * sum(map(bool, rows)) >= len(rows)


def _damaged(number: int, line: str) -> InputError:
    words = f"Line {number:,} is truncated, or is not LIBSVM's “label index:value …”: {quoted(line[-40:])}."
    return InputError("damaged", words)


def _sparse(rows: Sequence[str]) -> Any:
    """Without the labels, which may be words."""
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(io.BytesIO("".join(f"0 {row}\n" for row in rows).encode()), zero_based=True)[0]


def _in_order(number: int, row: str, reading: Reading) -> str:
    try:
        pairs = {int(index): float(value) for index, value in (pair.split(":") for pair in row.split())}
    except ValueError:
        raise _damaged(number, row) from None
    if len(pairs) < len(row.split()):
        raise InputError("repeated_index", f"Line {number:,} gives one index two values.")
    reading.check_shape(1, max(pairs, default=0))
    return " ".join(f"{index}:{pairs[index]!r}" for index in sorted(pairs))


def read_libsvm(text: str, reading: Reading) -> list[Cells]:
    """The features x1, x2, …, then any query identifier, then the label."""
    reading.limits.check_shape(text.count("\n"), 1)
    rows = {}
    for number, line in enumerate(text.split("\n"), 1):
        if number > (reading.options.skip_rows or 0) and (line := line.partition("#")[0].strip()):
            if (row := ROW.fullmatch(line)) is None:
                raise _damaged(number, line)
            rows[number] = row.groups()
    labels, queries, pairs = zip(*rows.values(), strict=True) if rows else ((), (), ())
    if not any(pairs):
        raise InputError("empty", "The file has no index:value pairs.")
    try:
        matrix = _sparse(pairs)
    except (ValueError, OverflowError):  # scikit-learn wants the indices in order, and names no line.
        matrix = _sparse([_in_order(number, row, reading) for number, row in zip(rows, pairs, strict=True)])
    reading.check_shape(len(rows), matrix.shape[1] - 1)
    reading.lines, lowest = np.array(list(rows)), int(0 not in matrix.indices)
    columns = [
        Cells(f"x{index}", numbers) for index, numbers in enumerate(matrix.T.toarray()[lowest:], lowest)
    ]
    if reading.options.transposed:
        return turned(
            [Cells("", texts=pa.array([f"x{n}" for n in range(1, len(rows) + 1)])), *columns], reading
        )
    present = {column.name for column in columns}
    wanted = [name for name in reading.options.features or () if re.fullmatch(r"x\d+", name)]
    if absent := [name for name in dict.fromkeys(wanted) if name not in present]:  # As in a held-out file.
        reading.limits.check_shape(len(rows), len(columns) + len(absent))
        columns += [Cells(name, np.zeros(len(rows))) for name in absent]
        reading.note("absent_indices", f"No row has a value for {listed(absent, 8)}, so all are zero there.")
    for name, texts in ("qid", queries), ("label", labels):
        if any(texts):
            columns.append(Cells(name, texts=pa.array(texts, pa.string()), is_label=name == "label"))
    if not any("," in label for label in labels if label):  # "1,2" is two labels, and stays text.
        parse_numbers(columns, reading)
    reading.note("libsvm", "Read as LIBSVM's sparse format, where a value that is left out is zero.")
    return columns
