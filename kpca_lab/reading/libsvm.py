"""LIBSVM's sparse text: a label, then index:value for each value that is not zero."""

import re
from array import array

import numpy as np
import pyarrow as pa

from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.numerals import parse_numbers
from kpca_lab.reading.words import listed, quoted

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


def read_libsvm(text: str, reading: Reading) -> list[Cells]:
    """The features x1, x2, …, then any query identifier, then the label."""
    reading.limits.check_shape(text.count("\n"), 1)
    labels, queries, counts, lines = [], [], [], []
    indices, values, highest = array("q"), array("d"), 0
    for number, line in enumerate(text.split("\n"), 1):
        if number <= (reading.options.skip_rows or 0) or not (line := line.partition("#")[0].strip()):
            continue
        cause = (
            f"Line {number:,} is truncated, or is not LIBSVM's “label index:value …”: {quoted(line[-40:])}."
        )
        if (row := ROW.fullmatch(line)) is None:
            raise InputError("damaged", cause)
        parts = row[3].replace(":", " ").split()
        places = list(map(int, parts[::2]))
        try:
            values.extend(map(float, parts[1::2]))
        except ValueError:
            raise InputError("damaged", cause) from None
        if len(set(places)) < len(places):
            raise InputError("repeated_index", f"Line {number:,} gives one index two values.")
        indices.extend(places)
        lines.append(number)
        labels.append(row[1])
        queries.append(row[2])
        counts.append(len(places))
        highest = max([highest, *places])
        reading.limits.check_shape(len(counts), highest)
    if not indices:
        raise InputError("empty", "The file has no index:value pairs.")
    reading.lines = np.array(lines)
    lowest = min(1, int(np.min(indices)))
    dense = np.zeros((highest + 1 - lowest, len(counts)))
    dense[np.asarray(indices) - lowest, np.repeat(np.arange(len(counts)), counts)] = values
    columns = [Cells(f"x{index}", numbers) for index, numbers in enumerate(dense, lowest)]
    present = {column.name for column in columns}
    wanted = [name for name in reading.options.features or () if re.fullmatch(r"x\d+", name)]
    if absent := [name for name in dict.fromkeys(wanted) if name not in present]:  # As in a held-out file.
        reading.limits.check_shape(len(counts), len(columns) + len(absent))
        columns += [Cells(name, np.zeros(len(counts))) for name in absent]
        reading.note("absent_indices", f"No row has a value for {listed(absent, 8)}, so all are zero there.")
    for name, texts in ("qid", queries), ("label", labels):
        if any(texts):
            columns.append(Cells(name, texts=pa.array(texts, pa.string()), is_label=name == "label"))
    if not any("," in label for label in labels if label):  # "1,2" is two labels, and stays text.
        parse_numbers(columns, reading)
    reading.note("libsvm", "Read as LIBSVM's sparse format, where a value that is left out is zero.")
    return columns
