"""How large a file may be, and unpacking that keeps to it."""

import bz2
import gzip
import io
import lzma
import zipfile
from dataclasses import dataclass

from kpca_core.common import InputError
from kpca_lab.settings import MEGABYTE, Settings, settings

CHUNK = 1 << 22


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The most `file_bytes`, `unpacked_bytes`, `rows`, `columns` and `cells` (zeros included) to read."""

    file_bytes: int = Settings.max_file_mb * MEGABYTE
    unpacked_bytes: int = Settings.max_unpacked_mb * MEGABYTE
    rows: int = Settings.max_rows
    columns: int = Settings.max_columns
    cells: int = Settings.max_cells

    def check_file(self, size: int) -> None:
        """Refuse a file whose `size` is too many bytes."""
        if size > self.file_bytes:
            raise InputError("limit", f"The file is larger than the limit of {self.file_bytes:,} bytes.")

    def check_unpacked(self, size: int) -> None:
        """Refuse a file whose unpacked `size` is too many bytes."""
        if size > self.unpacked_bytes:
            raise InputError(
                "limit", f"The file unpacks to more than the limit of {self.unpacked_bytes:,} bytes."
            )

    def check_shape(self, rows: int, columns: int) -> None:
        """Refuse a table of too many `rows`, `columns` or cells."""
        sizes = (
            (rows, self.rows, "rows"),
            (columns, self.columns, "columns"),
            (rows * columns, self.cells, "cells"),
        )
        for size, limit, unit in sizes:
            if size > limit:
                raise InputError(
                    "limit",
                    f"The table has {size:,} {unit}, more than the limit of {limit:,} {unit}.",
                    unit=unit,
                )


LIMITS = Limits()


def server_limits() -> Limits:
    """The dashboard's limits, which its administrator may have changed."""
    chosen = settings()
    return Limits(
        file_bytes=chosen.max_file_mb * MEGABYTE,
        unpacked_bytes=chosen.max_unpacked_mb * MEGABYTE,
        rows=chosen.max_rows,
        columns=chosen.max_columns,
        cells=chosen.max_cells,
    )


def _stream(content: bytes) -> io.BufferedIOBase | None:
    if content.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=io.BytesIO(content))
    if content.startswith(b"BZh") and content[4:10] == b"1AY&SY":
        return bz2.BZ2File(io.BytesIO(content))
    if content.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(io.BytesIO(content))
    return None


def decompress(content: bytes, limits: Limits) -> bytes:
    """What a gzip, bzip2 or xz file holds, or else the content itself.

    The sizes that such files declare cannot be trusted, so a first pass counts the bytes and keeps none.
    """
    if (stream := _stream(content)) is None:
        return content
    with stream:
        while stream.read(CHUNK):
            limits.check_unpacked(stream.tell())
        stream.seek(0)
        return stream.read()


def open_zip(content: bytes, limits: Limits) -> zipfile.ZipFile:
    """A zip archive whose members declare sizes within the limit. `unzip` holds them to their word."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError("password", "The archive is protected by a password. Unpack it first.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("compression", "The archive uses an unusual compression. Unpack it first.")
    return archive


def unzip(archive: zipfile.ZipFile, name: str) -> bytes:
    """One member, of no more than its declared size, with its checksum verified."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)
