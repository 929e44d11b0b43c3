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
def staged(folder: Path, names: Sequence[str], check: Callable[[], None]) -> Iterator[Path]:
    """A place to write some of `names`, which then replace all of those in `folder`.

    `check` may refuse, before the writing and after it. A failure at any point puts the old files back, and
    a signal to stop waits until the files are all old or all new.
    """
    check()
    # Not tempfile's: on Windows, files made in its folders keep their owner-only rights when they are moved.
    work = folder / f".writing-{secrets.token_hex(4)}"
    new, old = work / "new", work / "old"
    with _stop_signals(abandon=True):
        try:
            new.mkdir(parents=True)
            old.mkdir()
            yield new
            check()
            with _stop_signals(abandon=False):
                _exchange(folder, names, new, old)
        finally:
            with _stop_signals(abandon=False):
                shutil.rmtree(new if any(work.glob("old/*")) else work, ignore_errors=True)


def _exchange(folder: Path, names: Sequence[str], new: Path, old: Path) -> None:
    """The way back goes by where each file is, since a failure may come just after its move."""
    coming = [name for name in names if (new / name).exists()]
    try:
        for name in names:
            if os.path.lexists(folder / name):
                (folder / name).replace(old / name)
        for name in coming:
            (new / name).replace(folder / name)
    except BaseException:
        for name in coming:
            if not (new / name).exists():
                (folder / name).unlink()
        for path in list(old.iterdir()):
            path.replace(folder / path.name)
        raise
    shutil.rmtree(old)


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


def write_folder(folder: Path, files: Mapping[str, str], names: Sequence[str], *, overwrite: bool) -> None:
    """Any other of `names` that an earlier run left goes too, or it would pass for one of the new results."""
    with staged(folder, names, lambda: check_folder(folder, names, overwrite=overwrite)) as staging:
        for name, text in files.items():
            (staging / name).write_bytes(encoded(text))


def write_file(
    path: Path, content: bytes, *, overwrite: bool, inputs: Sequence[Path] = (), flag: str = "--output"
) -> None:
    """All of one file, or none of it."""
    with staged(
        path.parent, [path.name], lambda: check_files([path], overwrite=overwrite, inputs=inputs, flag=flag)
    ) as staging:
        (staging / path.name).write_bytes(content)
