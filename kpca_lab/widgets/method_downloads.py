"""The files of a kernel method's comparison: those that its command writes to a folder, and kernel data."""

import io
from functools import partial

import streamlit as st

from kpca_core._utils.progress import Progress
from kpca_core.rkhs.kernel_data import LANDMARKS
from kpca_lab.methods import Comparison
from kpca_lab.takeaway import design_files
from kpca_lab.takeaway.comparison import ComparisonExport
from kpca_lab.takeaway.design import comparison_design
from kpca_lab.takeaway.writing import encoded
from kpca_lab.widgets.downloads import MAIN, Downloads
from kpca_lab.widgets.results import is_large
from kpca_lab.widgets.sources import Data

MOST_NUMBERS = 1_000_000  # in the kernel data of one download, which is about 20 MB as CSV
LEAST_LANDMARKS = 10
_KERNEL_DATA = {
    "csv": "Kernel data{} (CSV)",
    "csv.json": "Its description (JSON)",
    "mat": "Kernel data{} (.mat)",
}


def method_downloads(comparison: Comparison, data: Data, token: str) -> None:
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
