"""Buttons for the files of any result: the same ones that its command writes to a folder."""

import io
import secrets
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from pandas import DataFrame

from kpca_core.common import Progress, silent
from kpca_core.rkhs.kernel_data import LANDMARKS
from kpca_lab.hosting.cache import RESULTS
from kpca_lab.hosting.scheduling import HEAVY, QUICK, page_progress, turn
from kpca_lab.lessons.lesson import Lesson
from kpca_lab.methods import Comparison
from kpca_lab.takeaway import design_files, spreadsheet_csv
from kpca_lab.takeaway.comparison import ComparisonExport
from kpca_lab.takeaway.design import comparison_design
from kpca_lab.takeaway.writing import encoded
from kpca_lab.widgets.outputs import download_row
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.private import download
from kpca_lab.widgets.sources import Loaded, is_large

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

    export: Callable[[Progress], Any]  # A TableExport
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


_ABOUT = (
    "One HTML file with these plots and sliders, for a class of any size. It needs no server and no network."
)


def publish_button(lesson: Lesson | None = None, name: str = "kernel-pca-lab") -> None:
    """For a `lesson`, or for the main plots. The server makes each file once, for all its visitors."""
    key = "published", *(lesson.source.lines if lesson else ())
    if not is_shown("publish"):
        return
    place = st.empty()
    if st.session_state.get("published", (None,))[0] != key:
        if not place.button(
            "Make a file that needs no server", key="publish", help=f"{_ABOUT} It takes about a minute."
        ):
            return
        from kpca_lab.publishing import publish

        with place.container(), turn(heavy=True), page_progress() as progress:
            st.session_state["published"] = (
                key,
                RESULTS.get(key, lambda: publish(lesson, jobs=1, progress=progress)),
            )
    page = st.session_state["published"][1]
    label = f"Download the file (HTML, {len(page) / 1e6:.1f} MB)"
    place.download_button(
        label, lambda: page, f"{name}.html", "text/html", "publication", _ABOUT, "ignore", type="primary"
    )


MOST_NUMBERS = 1_000_000  # in the kernel data of one download, which is about 20 MB as CSV
LEAST_LANDMARKS = 10
_KERNEL_DATA = {
    "csv": "Kernel data{} (CSV)",
    "csv.json": "Its description (JSON)",
    "mat": "Kernel data{} (.mat)",
}


def method_downloads(comparison: Comparison, data: Loaded, token: str) -> None:
    """A button for each file."""
    buttons = Downloads(partial(ComparisonExport, comparison, data.options, (), ()), is_large(data), token)
    with st.container(horizontal=True, gap="xsmall"):
        buttons.files(MAIN)
        buttons.model()
        buttons.archive("All results (ZIP)", f"{comparison.names['kernel'].lower()}.zip")
    expander = st.expander(
        "More files, and kernel data for R, SAS and MATLAB", key="more_files", on_change="rerun"
    )
    with expander:
        if expander.open:
            with st.container(horizontal=True, gap="xsmall"):
                buttons.files(buttons.others())
            _kernel_data_buttons(comparison, buttons)


def _kernel_data_buttons(comparison: Comparison, buttons: Downloads) -> None:
    landmarks = min(LANDMARKS, MOST_NUMBERS // len(comparison.is_held_out))
    if landmarks < LEAST_LANDMARKS:
        st.caption(
            f"Kernel data is offered here for up to {MOST_NUMBERS // LEAST_LANDMARKS:,} rows. "
            "For this table, use the command `kpca-lab kernel-data`."
        )
        return
    st.caption(
        f"**Kernel data** lets ordinary software fit a kernel method. This is the features F, with FF′ ≈ K, "
        f"of this page's rows and kernel, in at most {landmarks} columns. The command `kpca-lab kernel-data` "
        "gives more columns, the full K and the reduced K(X, landmarks)."
    )
    for side in comparison.sets:
        with st.container(horizontal=True, gap="xsmall"):
            for ending, label in _KERNEL_DATA.items():
                make = partial(_kernel_data, comparison, landmarks, side == "second", ending)
                buttons.button(
                    label.format(side and f", {side} set"), f"kernel_data{side and f'_{side}'}.{ending}", make
                )


def _kernel_data(
    comparison: Comparison, landmarks: int, second: bool, ending: str, progress: Progress
) -> bytes:
    design, file = comparison_design(comparison, landmarks, second=second, progress=progress), io.BytesIO()
    if ending == "mat":
        design_files.write_mat(design, file)
    elif ending == "csv":
        file.writelines(map(encoded, design_files.csv_blocks(design, progress)))
    else:
        file.write(encoded(design_files.design_json(design)))
    return file.getvalue()
