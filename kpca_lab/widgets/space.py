"""The table, the column menus and the downloads of the page about the kernel's space."""

import secrets
from collections.abc import Callable

import streamlit as st
from pandas import DataFrame

from kpca_lab.controls import Control
from kpca_lab.method_controls import OF_ONE_TABLE, TABLE
from kpca_lab.space import BumpFit
from kpca_lab.space_controls import ALONG
from kpca_lab.takeaway import spreadsheet_csv
from kpca_lab.widgets.private import download
from kpca_lab.widgets.state import control_state, write_controls
from kpca_lab.widgets.table_frame import TableFrame, open_table


class _Frame(TableFrame):
    def keep_link(self) -> None:
        write_controls(self.controls, leave_out=() if self.is_on_server else (TABLE, ALONG, *OF_ONE_TABLE))


def open_table_along(example: str, *controls: Control) -> TableFrame:
    """`open_table`, plus ALONG: a choice that ends with its table, and is not linked for an upload."""
    values = control_state().values
    before = values.pop(ALONG.name, None)
    frame = open_table(example, ALONG, *controls)
    if not frame.linked and values.get("along_of") == values["columns"]:
        values[ALONG.name] = before
    values["along_of"] = values["columns"]
    return _Frame(**vars(frame))


def numbers_and_downloads(fit: BumpFit, z: float) -> None:
    """The tables on screen, and as files that only this session can fetch."""
    expander = st.expander("The numbers", key="numbers", on_change="rerun")
    with expander:
        if expander.open:
            number = st.column_config.NumberColumn(format="%.6e")
            for table in (fit.table, fit.bumps(z).rename(lambda i: i + 1).rename_axis("i")):
                st.dataframe(table, column_config=dict.fromkeys(map(str, table), number))

    def button(label: str, name: str, make: Callable[[], DataFrame]) -> None:
        download(label, name, "text/csv", lambda: spreadsheet_csv(make()).encode(), secrets.token_hex())

    with st.container(horizontal=True, vertical_alignment="center"):
        button("Table (CSV)", "space.csv", fit.table.reset_index)
        button("Bumps (CSV)", "bumps.csv", lambda: fit.bumps(z))
        button("Curves (CSV)", "curves.csv", fit.curve)
        st.caption("The camera button on each plot downloads it as SVG.", width="content")
