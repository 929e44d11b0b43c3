"""The administrator's folder of tables. Nothing outside it is listed or read, and nothing is written."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kpca_lab.reading import Limits

MOST_FILES = 500


def file_names(folder: Path) -> list[str]:
    """The files on offer, by their paths within the folder."""
    return list(islice((name for name in _walk(folder) if _target(folder, name)), MOST_FILES))


def file_content(folder: Path, name: str, limits: Limits) -> bytes:
    """One of those files. It is checked again, as it may have changed since it was listed."""
    if (path := _target(folder, name)) is None:
        raise ValueError("The file is no longer in the server's data folder.")
    try:
        limits.check_file(path.stat().st_size)
        with path.open("rb") as stream:
            return stream.read(limits.file_bytes + 1)
    except OSError as error:
        raise ValueError(f"The server cannot read the file: {error.strerror}.") from None


def _walk(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):  # It does not follow links to folders.
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name).relative_to(folder).as_posix() for name in sorted(files))


def _target(folder: Path, name: str) -> Path | None:
    """Where the name leads, if that is an ordinary file inside the folder, and neither is hidden."""
    if not name.isprintable():
        return None
    try:
        path = (folder / name).resolve(strict=True)
        parts = (*Path(name).parts, *path.relative_to(folder.resolve()).parts)
        return path if path.is_file() and not any(part.startswith(".") for part in parts) else None
    except (OSError, RuntimeError, ValueError):  # Gone, a loop of links, or outside.
        return None


def file_stamp(folder: Path, name: str) -> tuple[int, ...] | None:
    """What changes when the file is edited or replaced. None if it has gone."""
    with suppress(OSError):
        if path := _target(folder, name):
            found = path.stat()
            return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None
