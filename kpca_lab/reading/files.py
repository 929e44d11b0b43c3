"""The way in: recognise a file by its content, and hand it to the reader of its format."""

import hashlib
import pickle
import re
from os import PathLike
from pathlib import Path

import pandas as pd

from kpca_core.common import ArgumentError, InputError, checks
from kpca_lab.reading.arff import is_arff, read_arff
from kpca_lab.reading.arrays import read_npy, read_npz
from kpca_lab.reading.delimited import read_delimited
from kpca_lab.reading.draft import Cells, Reading, decode
from kpca_lab.reading.excel import read_workbook
from kpca_lab.reading.libsvm import is_libsvm, read_libsvm
from kpca_lab.reading.limits import LIMITS, Limits, decompress, open_zip, unzip
from kpca_lab.reading.matlab import is_octave, read_mat
from kpca_lab.reading.options import GUESS, SHEETS, AmbiguousError, ReadOptions
from kpca_lab.reading.roles import build_table
from kpca_lab.reading.table import Data, Table
from kpca_lab.reading.triangles import is_triangle, mirror, read_triangle
from kpca_lab.reading.typed import frame_columns, read_parquet, read_sas, read_stata
from kpca_lab.text import quoted

BINARY = dict.fromkeys(SHEETS, read_workbook) | {
    "parquet": read_parquet,
    "stata": read_stata,
    "sas": read_sas,
    "npy": read_npy,
    "npz": read_npz,
    "mat": read_mat,
}
_CELLS = ("decimal", "thousands")
_APPLY = dict.fromkeys(SHEETS, (*_CELLS, "header", "skip_rows")) | {
    "text": (*_CELLS, "header", "skip_rows", "encoding", "separator"),
    "libsvm": ("encoding", "skip_rows"),
    "parquet": _CELLS,
    "stata": _CELLS,
    "sas": (*_CELLS, "encoding"),
}
FOREIGN = {
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"): "a Python pickle, which could run code if opened",
    (b"%PDF-",): "a PDF document",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF89a"): "a binary image",
    (b"\x89HDF",): "an HDF5 file",
    (b"$FL2", b"$FL3"): "in SPSS's format, which SPSS, PSPP, JASP and R's haven can convert",
    (b"RDX2\n", b"RDX3\n", b"X\n\0\0"): "in R's binary format",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML",
    (b'{"', b"{\n", b"{\r", b"[{", b"[[", b"[\n", b"[\r"): "JSON",
}


def read_table(content: bytes, name: str, options: ReadOptions = GUESS, limits: Limits = LIMITS) -> Table:
    """The table in `content`, the bytes of a file of that `name`, under the `options` and `limits`.

    Every failure is a `ValueError` of one line that names the cause.

    Examples:
        >>> read_table(b"a;b\\n1,5;2\\n3;7\\n", "small.csv").frame["a"].tolist()
        [1.5, 3.0]
    """
    limits.check_file(len(content))
    reading = Reading(options, limits)
    try:
        columns = _columns(decompress(content, limits), name, reading)
    except MemoryError:
        raise InputError("memory", "The file needs more memory than is free.") from None
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # Parsers fail in many ways, and Rust's panics are no Exception.
        kind = f" as {reading.options.format}" if reading.options.format else ""
        cause = quoted(str(error) or type(error).__name__, 120)
        if _raised_here(error) and isinstance(error, TypeError | AttributeError | NameError | LookupError):
            raise InputError(
                "reader_failed",
                f"The reader failed on this file{kind}, which may well be sound: {type(error).__name__}, "
                f"{cause}. Please report it, and try the table in another format.",
            ) from error
        raise InputError(
            "damaged", f"The file is truncated or damaged, and cannot be read{kind}: {cause}."
        ) from error
    used = (
        "format",
        "transposed",
        *_APPLY.get(kind := str(reading.options.format), ()),
        "part" if reading.parts else "",
    )
    reading.note_unused(options, f"read as {kind}", *used)
    mirror(columns, reading)
    return build_table(name, hashlib.sha256(content).hexdigest(), columns, reading)


def read_file(path: str | PathLike[str], options: ReadOptions = GUESS, limits: Limits = LIMITS) -> Table:
    """`read_table`, with its `options` and `limits`, for the file at `path`. Its size is checked first."""
    return read_table(file_content(path, limits), Path(path).name, options, limits)


def read_frame(data: Data, options: ReadOptions = GUESS) -> Table:
    """A DataFrame or an array as a table. Its columns get their roles as a file's do, or from the `options`.

    Examples:
        >>> read_frame(np.array([[0.5, 1.5], [2.5, 4.5]])).named("feature")
        ['x1', 'x2']
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | PathLike):
        raise ArgumentError("data", "must be a table, a DataFrame or an array. Open a file with read_file")
    name = "DataFrame"
    if not isinstance(data, pd.DataFrame | pd.Series):
        name, data = "array", pd.DataFrame(checks.dense("data", data)).rename(columns=lambda j: f"x{j + 1}")
    frame, reading = pd.DataFrame(data), Reading(options, LIMITS)
    if frame.empty:
        raise ArgumentError("data", "is empty")
    columns = frame_columns(frame, reading)
    content = pickle.dumps([(cells.name, cells.numbers, cells.texts) for cells in columns])
    return build_table(name, hashlib.sha256(content).hexdigest(), columns, reading)


def file_content(path: str | PathLike[str], limits: Limits) -> bytes:
    """The bytes of a file that is within the limit."""
    file = Path(path)
    try:
        limits.check_file(file.stat().st_size)
        with file.open("rb") as stream:
            return stream.read(limits.file_bytes + 1)  # A pipe has no size.
    except OSError as error:
        raise InputError("unreachable", f"Cannot read {quoted(file, 200)}: {error.strerror}.") from error


def _raised_here(error: BaseException) -> bool:
    """Whether the error arose in this package, and not in a parser's Python code."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    module: str = trace.tb_frame.f_globals.get("__name__", "") if trace else ""
    return module.startswith(f"{__package__}.")


def _columns(content: bytes, name: str, reading: Reading) -> list[Cells]:
    kind = None
    if content.startswith(b"PK\x03\x04"):
        kind, content = _look_in_zip(content, reading)
    if not content or content.isspace():
        raise InputError("empty", "The file is empty.")
    kind = reading.options.format or kind or _signature(content, name)
    if kind in BINARY:
        reading.settle(format=kind)
        return BINARY[kind](content, reading)
    text = decode(content, reading)
    reading.settle(format=kind or ("libsvm" if is_libsvm(text) else "text"))
    if reading.options.format == "libsvm":
        return read_libsvm(text, reading)
    reader = read_arff if is_arff(text) else read_triangle if is_triangle(text) else read_delimited
    return reader(text, reading)


def _look_in_zip(content: bytes, reading: Reading) -> tuple[str | None, bytes]:
    """The format of a zip archive, or else the data file that it wraps."""
    archive = open_zip(content, reading.limits)
    names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
    if "xl/workbook.xml" in names:
        return "xlsx", content
    if "mimetype" in names and unzip(archive, "mimetype").endswith(b"spreadsheet"):
        return "ods", content
    if all(name.endswith(".npy") for name in names):
        return "npz", content
    if {"mimetype", "[Content_Types].xml"} & set(names):
        raise InputError(
            "foreign", "The file is an office document, but no workbook. Save the table as xlsx or CSV."
        )
    reading.offer(names, "member")
    if reading.options.part is None and len(names) > 1:
        raise AmbiguousError("The archive holds several files.", "part", names)
    part = reading.options.part or names[0]
    reading.take(part, "member")
    member = unzip(archive, part)
    if _signature(member, part) in ("mat", *SHEETS):
        raise InputError(
            "nested", f"The archive holds {quoted(part)}, which has parts of its own. Unpack it first."
        )
    return None, member


def _signature(content: bytes, name: str) -> str | None:
    """The binary format that the first bytes announce."""
    if content.startswith(b"\x93NUMPY"):
        return "npy"
    if content.startswith(b"PAR1\x15"):
        return "parquet"
    if re.match(rb"<stata_dta>|[f-s][\x01\x02]\x01\x00", content):
        return "stata"
    if content.startswith((bytes(12) + b"\xc2\xea\x81\x60", b"HEADER RECORD*******LIB")):
        return "sas"
    if content.startswith(b"PK\x03\x04"):
        return "xlsx"
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return "xls"
    if re.match(rb"MATLAB \d\.\d MAT", content) or is_octave(content):
        return "mat"
    if name.lower().endswith(".mat") and b"\0\0" in (
        content[:2],
        content[2:4],
    ):  # Version 4 has no signature.
        return "mat"
    for starts, what in FOREIGN.items():
        if content.startswith(starts):
            raise InputError("foreign", f"The file is {what}. Save the table as CSV, xlsx or Parquet.")
    return None
