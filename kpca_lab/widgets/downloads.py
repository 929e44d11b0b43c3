"""Buttons for the files of any result: the same ones that its command writes to a folder."""

import io
import secrets
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

from pandas import DataFrame

from kpca_core._utils.progress import Progress, silent
from kpca_lab.takeaway import spreadsheet_csv
from kpca_lab.takeaway.export import TableExport
from kpca_lab.takeaway.writing import encoded
from kpca_lab.widgets.outputs import download_row
from kpca_lab.widgets.private import download
from kpca_lab.widgets.scheduling import HEAVY, QUICK

MAIN = {
    "report.html": "Report (HTML)",
    "scores.csv": "Scores (CSV)",
    "table.csv": "Table (CSV)",
    "reproduce.py": "Script (Python)",
}
_LABELS = MAIN | {"blame.csv": "Blame (CSV)"}
_LONGEST_PAUSE = 0.2  # seconds
_TYPES = {
    "html": "text/html",
    "csv": "text/csv",
    "py": "text/x-python",
    "svg": "image/svg+xml",
    "json": "application/json",
    "kpca": "application/octet-stream",
    "zip": "application/zip",
    "mat": "application/x-matlab-data",
}


class Downloads(NamedTuple):
    """A file is written only on a click, and from a fresh `export`, so that no drawing outlasts it."""

    export: Callable[[Progress], TableExport[Any]]
    large: bool
    token: str

    def button(self, label: str, name: str, make: Callable[[Progress], bytes]) -> None:
        """A file is made outside any run of a page. It pauses for those, and a large one waits its turn."""

        def in_turn() -> bytes:
            with HEAVY.turn(lambda place: None) if self.large else nullcontext():
                return make(lambda stage, share: QUICK.give_way(_LONGEST_PAUSE))

        file_button(label, name, in_turn, self.token)

    def files(self, names: Iterable[str]) -> None:
        for name in names:
            self.button(_LABELS.get(name, name), name, partial(self._file, name))

    def model(self) -> None:
        """For `kpca-lab apply`."""
        self.button("Model (has training rows)", "model.kpca", lambda progress: self.export(progress).model())

    def archive(self, label: str, name: str) -> None:
        self.button(label, name, lambda progress: zipped(self.export(progress).texts()))

    def others(self) -> list[str]:
        return [name for name in self.export(silent).names() if name not in MAIN]

    def _file(self, name: str, progress: Progress) -> bytes:
        return encoded(self.export(progress).text(name))


def file_button(label: str, name: str, make: Callable[[], bytes], token: str) -> None:
    """A download of the type that its name implies."""
    download(label, name, _TYPES[name.rpartition(".")[2]], make, token)


def table_buttons(*tables: tuple[str, str, Callable[[], DataFrame]]) -> None:
    """A row of CSV downloads that may hold a user's data: each has a label, a file's stem and a maker."""
    with download_row():
        for label, stem, make in tables:
            file_button(f"{label} (CSV)", f"{stem}.csv", partial(_csv, make), secrets.token_hex())


def _csv(make: Callable[[], DataFrame]) -> bytes:
    return encoded(spreadsheet_csv(make()))


def zipped(files: Mapping[str, str]) -> bytes:
    """The texts as one archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in files.items():
            archive.writestr(name, encoded(text))
    return packed.getvalue()
