"""Tables that declare their columns' types: Parquet, Stata, SAS and DataFrames."""

import io
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from kpca_core.common import InputError
from kpca_lab.reading.body import name_columns, turned
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.numerals import parse_numbers
from kpca_lab.text import listed, quoted


def _cells(name: str, values: pa.Array, declared: object) -> Cells:
    """`declared` is the type that pandas gave it, since a period is stored as a whole number."""
    values = getattr(values, "storage", values)
    kind, aside = values.type, "periods" if str(declared).startswith("period") else ""
    if pa.types.is_duration(kind):
        values, aside = values.cast(kind := pa.int64()), f"durations in {values.type.unit}"
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        numbers = values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        return Cells(
            name, numbers, values.cast(pa.string()) if pa.types.is_integer(kind) else None, aside=aside
        )
    try:
        return Cells(name, texts=values.cast(pa.string()))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        digits = [cell and f"0x{cell[:32].hex()}" for cell in values.to_pylist()]
        return Cells(
            name, texts=pa.array([each or None for each in digits], pa.string()), aside="binary values"
        )


def read_parquet(content: bytes, reading: Reading) -> list[Cells]:
    """The plain columns. A pandas index becomes row names."""
    limits = reading.limits
    about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
    groups = [about.row_group(place) for place in range(about.num_row_groups)]
    reading.check_shape(max(about.num_rows, sum(group.num_rows for group in groups)), about.num_columns)
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    schema = about.schema.to_arrow_schema()
    skipped = [field.name for field in schema if getattr(field.type, "storage_type", field.type).num_fields]
    names = [name for name in schema.names if name not in skipped]
    if skipped:
        reading.note(
            "nested_columns",
            f"Skipped columns that hold lists or records: {listed(skipped, 8)}.",
            columns=skipped,
        )
    # Text stays in its dictionaries until its size is known: one long value may be repeated in every row.
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=names)
    table = file.read(list(dict.fromkeys(names)), use_threads=False)
    pandas = schema.pandas_metadata or {}
    index = pandas.get("index_columns", [])
    declared = {each["field_name"]: each["numpy_type"] for each in pandas.get("columns", [])}
    columns, size = [], 0
    for name, values in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_dictionary(values.type):
            for chunk in values.chunks:
                lengths = pc.binary_length(chunk.dictionary.cast(pa.binary()))
                size += pc.sum(lengths.take(chunk.indices)).as_py() or 0
            limits.check_unpacked(size)
            values = values.cast(values.type.value_type)
        shown = "" if name.startswith("__index_level_") else name
        columns.append(_cells(shown, values.combine_chunks(), declared.get(name)))
        columns[-1].is_row_name = name in index
    return _finished(columns, reading)


def _finished(columns: list[Cells], reading: Reading) -> list[Cells]:
    if reading.options.transposed:
        return turned(sorted(columns, key=lambda column: not column.is_row_name), reading)
    name_columns(columns, reading)
    parse_numbers(columns, reading)
    return columns


def frame_columns(frame: pd.DataFrame, reading: Reading) -> list[Cells]:
    """An index that is named, or that is no plain count, becomes row names."""
    reading.check_shape(*frame.shape)
    is_count = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    levels = () if is_count else enumerate(frame.index.names)
    names = [(name or "", pd.Series(frame.index.get_level_values(level))) for level, name in levels]
    columns = []
    for place, (name, column) in enumerate([*names, *frame.items()]):
        if column.dtype.kind == "c":
            raise InputError("complex", f"The column {quoted(name)} holds complex numbers.")
        is_plain = column.dtype.kind in "biufmM" and not isinstance(column.dtype, pd.SparseDtype)
        values = pa.table({"": pa.array(column if is_plain else column.astype("str"), from_pandas=True)})[0]
        columns.append(_cells(str(name), values.combine_chunks(), column.dtype))
        columns[-1].is_row_name = place < len(names)
    return _finished(columns, reading)


def read_stata(content: bytes, reading: Reading) -> list[Cells]:
    """A variable whose values all have labels becomes those labels."""
    frame = pd.read_stata(io.BytesIO(content), convert_categoricals=False)
    with suppress(ValueError):  # pandas refuses labels that repeat.
        for name, column in pd.read_stata(io.BytesIO(content)).select_dtypes("category").items():
            if all(isinstance(level, str) for level in column.cat.categories):
                frame[name] = column.astype("str")
    return frame_columns(frame, reading)


def read_sas(content: bytes, reading: Reading) -> list[Cells]:
    """A data set, or a transport file."""
    is_transport = content.startswith(b"HEADER RECORD")
    kind, encoding = ("xport", "latin-1") if is_transport else ("sas7bdat", "infer")
    how: Any = {"format": kind, "encoding": reading.options.encoding or encoding, "iterator": True}
    with pd.read_sas(io.BytesIO(content), **how) as reader:
        reading.check_shape(reader.nobs if is_transport else reader.row_count, len(reader.columns))
        frame = reader.read()
    if is_transport:  # pandas reads this format's 0 as its least positive number.
        frame = frame.replace(2.0**-260, 0.0)
    return frame_columns(frame, reading)
