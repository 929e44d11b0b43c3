"""Putting results on disk: all of the files are written, or none, and nothing is lost unasked."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path


def encoded(text: str) -> bytes:
    """The text as UTF-8, even if a file's name has brought in bytes that are not."""
    return text.encode("utf-8", "backslashreplace")


def check_place(folder: Path, flag: str = "--output") -> None:
    """Refuse a folder that cannot be made or written in."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ValueError(f"{flag} needs a folder, but {nearest} is a file")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"{flag}: there is no permission to write in {nearest}")


def check_files(
    paths: Sequence[Path], *, overwrite: bool, inputs: Iterable[Path] = (), flag: str = "--output"
) -> None:
    """Refuse files that cannot be written, or whose writing would lose something unasked."""
    sources = {os.path.realpath(path) for path in inputs}
    for path in paths:
        if path.exists() and not path.is_file():
            raise ValueError(f"{flag} would replace {path}, which is not a plain file: choose another name")
        if os.path.realpath(path) in sources:
            raise ValueError(f"{flag} would replace {path}, which is the data: choose another name")
        if os.path.lexists(path) and not overwrite:
            raise ValueError(f"{path} already exists: choose another {flag}, or give --overwrite")
        check_place(path.parent, flag)


@contextmanager
def staged(paths: Sequence[Path], check: Callable[[], None]) -> Iterator[dict[Path, Path]]:
    """A place to write each of some `paths`. What is written there then replaces all of those.

    `check` may refuse, before the writing and after it. A failure at any point puts the old files back, and
    a signal to stop waits until the files are all old or all new.
    """
    check()
    # Not tempfile's: on Windows, files made in its folders keep their owner-only rights when they are moved.
    name = f".writing-{secrets.token_hex(4)}"
    new, old = ({path: path.parent / name / age / path.name for path in paths} for age in ("new", "old"))
    with _stop_signals(abandon=True):
        try:
            for place in (*new.values(), *old.values()):
                place.parent.mkdir(parents=True, exist_ok=True)
            yield new
            check()
            with _stop_signals(abandon=False):
                _exchange(new, old)
        finally:
            with _stop_signals(abandon=False):
                for work in {path.parent / name for path in paths}:
                    shutil.rmtree(work / "new" if any(work.glob("old/*")) else work, ignore_errors=True)


def _exchange(new: Mapping[Path, Path], old: Mapping[Path, Path]) -> None:
    """The way back goes by where each file is, since a failure may come just after its move."""
    coming = [path for path in new if new[path].exists()]
    try:
        for path in filter(os.path.lexists, old):
            path.replace(old[path])
        for path in coming:
            new[path].replace(path)
    except BaseException:
        for path in coming:
            if not new[path].exists():
                path.unlink()
        for path in old:
            if os.path.lexists(old[path]):
                old[path].replace(path)
        raise
    for place in old.values():
        place.unlink(missing_ok=True)


@contextmanager
def _stop_signals(*, abandon: bool) -> Iterator[None]:
    """Let a signal to stop act only once the block is left: at its end or, to `abandon` it, at once."""
    caught: list[int] = []

    def catch(number: int, _: object) -> None:
        caught.append(number)
        if abandon:
            raise KeyboardInterrupt

    stops = [
        getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, name)
    ]
    heeded = [stop for stop in stops if signal.getsignal(stop) != signal.SIG_IGN]
    is_main = threading.current_thread() is threading.main_thread()  # No other thread gets signals.
    before = {stop: signal.signal(stop, catch) for stop in heeded if is_main}
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)
        if caught:
            signal.raise_signal(caught[0])


def check_folder(folder: Path, names: Sequence[str], *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder that cannot be written, or in which something would be lost unasked."""
    check_place(folder)
    present = [folder / name for name in names if os.path.lexists(folder / name)]
    sources = {os.path.realpath(path) for path in inputs}
    for path in present:
        if path.is_dir():
            raise ValueError(f"--output would replace {path}, which is a folder: choose another place")
        if os.path.realpath(path) in sources:
            raise ValueError(f"--output would replace {path}, which is the data: choose another folder")
    if present and not overwrite:
        more = f" and {len(present) - 1} more of the results' files" if len(present) > 1 else ""
        raise ValueError(
            f"{folder} already has {present[0].name}{more}: choose another folder, or give --overwrite"
        )


def write_files(contents: Mapping[Path, bytes | None], check: Callable[[], None]) -> None:
    """All of the files, or none of them. A path with no content is removed."""
    with staged(list(contents), check) as places:
        for path, content in contents.items():
            if content is not None:
                places[path].write_bytes(content)


def in_folder(folder: Path, files: Mapping[str, str], names: Sequence[str]) -> dict[Path, bytes | None]:
    """Any other of `names` that an earlier run left goes too, or it would pass for one of the new results."""
    return {folder / name: encoded(files[name]) if name in files else None for name in names}


def write_folder(folder: Path, files: Mapping[str, str], names: Sequence[str], *, overwrite: bool) -> None:
    """The `files`, in place of all of those `names`."""
    write_files(in_folder(folder, files, names), lambda: check_folder(folder, names, overwrite=overwrite))
