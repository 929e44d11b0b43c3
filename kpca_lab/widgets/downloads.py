"""The files of an analysis: the same ones that `kpca-lab analyze` writes to a folder."""

import io
import secrets
import zipfile
from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st
from pandas import DataFrame

from kpca_lab.takeaway import spreadsheet_csv
from kpca_lab.takeaway.writing import encoded
from kpca_lab.widgets.outputs import download_row
from kpca_lab.widgets.private import download
from kpca_lab.widgets.results import Result

_MAIN = {
    "report.html": (
        "Report (HTML)",
        "One file with the verdict and every figure. It opens offline, and prints.",
    ),
    "scores.csv": ("Scores (CSV)", "Every row's scores and residual, with its identifiers and its label."),
    "table.csv": ("Table (CSV)", "For each k: the eigenvalue, the residuals and the bounds."),
    "reproduce.py": ("Script (Python)", "Reproduces these numbers from the same file."),
}
_TYPES = {
    "html": "text/html",
    "csv": "text/csv",
    "py": "text/x-python",
    "svg": "image/svg+xml",
    "json": "application/json",
    "zip": "application/zip",
    "mat": "application/x-matlab-data",
}


def downloads(result: Result) -> None:
    """A button for each file, and one for them all. A large table's files wait to be asked for."""
    if result.large and not result.has_files():
        slot = st.empty()
        about = "The files need every view's results, which take a while for a table of this size."
        if not slot.button("Prepare the downloads", key="prepare", type="primary", help=about):
            return
        slot.empty()
    files = result.files()

    def button(name: str, label: str) -> None:
        file_button(label, name, partial(encoded, files[name]), result.token)

    for column, (name, (label, about)) in zip(st.columns(len(_MAIN)), _MAIN.items(), strict=True):
        with column:
            button(name, label)
            st.caption(about)
    others = [name for name in files if name not in _MAIN]
    for heading, is_figure in (("Figures", True), ("More tables", False)):
        st.markdown(f"**{heading}**")
        with st.container(horizontal=True, gap="xsmall"):
            for name in others:
                if name.endswith(".svg") == is_figure:
                    button(name, name)
    file_button("All of them (ZIP)", "kernel-pca.zip", partial(zipped, files), result.token)


def file_button(label: str, name: str, make: Callable[[], bytes], token: str) -> None:
    """A download of the type that its name implies."""
    download(label, name, _TYPES[name.rpartition(".")[2]], make, token)


def table_buttons(*tables: tuple[str, str, Callable[[], DataFrame]]) -> None:
    """A row of CSV downloads that may hold a user's data: for each, its label, its file's stem and
    its maker.
    """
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
