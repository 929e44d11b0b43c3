"""The start of a page that puts a question to a table: the table, its columns, and the link to both."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from kpca_lab.controls import Control
from kpca_lab.method_controls import OF_ONE_TABLE, TABLE, Columns
from kpca_lab.reading import EXAMPLES
from kpca_lab.widgets.picker import pick_data
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.private import private
from kpca_lab.widgets.sources import UPLOAD, Data, Sources
from kpca_lab.widgets.state import control_state, read_controls, write_controls


@dataclass(frozen=True)
class TableFrame:
    """`linked` is whether this run came from a link. `is_public` is whether every visitor has the
    same data.
    """

    data: Data
    sidebar: DeltaGenerator
    controls: tuple[Control, ...]
    linked: bool
    is_public: bool
    is_on_server: bool

    def keep_link(self) -> None:
        """Write the controls into the URL. Nothing that tells of an upload enters it."""
        write_controls(self.controls, leave_out=() if self.is_on_server else (TABLE, *OF_ONE_TABLE))

    def chosen(self, control: Columns) -> list[str] | None:
        """The names of the columns that the user has chosen, if any."""
        numbers, names = control_state().values[control.name], list(self.data.table.frame)
        return None if numbers is None else [names[number - 1] for number in numbers]

    def column_menu(self, control: Columns, offered: Sequence[str], shown: str | None) -> None:
        """A menu for one column."""
        if is_shown(control.name):
            key = self._prepared(control, shown)
            self.sidebar.selectbox(
                control.label,
                list(dict.fromkeys([*offered, *filter(None, [shown])])),
                None,
                key=key,
                help=control.help,
                placeholder="Choose a column",
                on_change=lambda: self._record(control, [st.session_state[key]]),
            )

    def columns_menu(self, control: Columns, offered: Sequence[str], shown: Sequence[str]) -> None:
        """A menu for several columns."""
        if is_shown(control.name):
            key = self._prepared(control, list(shown))
            self.sidebar.multiselect(
                control.label,
                list(dict.fromkeys([*offered, *shown])),
                key=key,
                help=control.help,
                wrap=len(shown) <= 8,
                on_change=lambda: self._record(control, st.session_state[key]),
            )

    def _prepared(self, control: Columns, shown: object) -> str:
        key = f"{control.name}_{self.data.table.sha256[:12]}"  # Keys reach the browser, so they hold no name.
        st.session_state[key] = shown
        return key

    def _record(self, control: Columns, chosen: Sequence[str | None]) -> None:
        names = list(self.data.table.frame)
        numbers = tuple(names.index(name) + 1 for name in chosen if name in names)
        control_state().edit(control, None if None in chosen else numbers)


def open_table(example: str, *controls: Control) -> TableFrame:
    """Read the link, and draw the pickers. The page opens on `example`, unless the user has chosen a table.

    Call it inside `discreet()`, and `keep_link` once the controls are settled.
    """
    state, sources, every = control_state(), private(Sources), (TABLE, *controls)
    linked, trouble = read_controls(every), st.empty()
    # A link's column numbers are those of its own table. One written for an upload names neither.
    is_own = sources.chosen == UPLOAD or sources.chosen in sources.held_out
    if linked and (state.values[TABLE.name] or not is_own):
        wanted = state.values[TABLE.name] or example
        if wanted == UPLOAD or wanted not in sources.names():
            trouble.warning("The link's table is not on this server, so an example is used.")
            wanted, linked = example, False
        sources.choose(wanted, picked=wanted != example)
    sources.suggest(example)
    sidebar = st.sidebar.container(gap="xsmall")
    data = pick_data(sidebar)

    state.values[TABLE.name], columns = sources.chosen, (data.table.sha256, *data.table.frame)
    stale = [control for control in OF_ONE_TABLE if not (linked and control in every)]
    if state.values.get("columns") != hash(columns):
        state.values |= {control.name: control.default for control in stale} | {"columns": hash(columns)}
        state.revision += 1
    for control in every:
        if isinstance(control, Columns) and max(state.values[control.name] or [0]) >= len(columns):
            trouble.warning(f"The link's {control.name} names a column past the last, so it is left out.")
            state.values[control.name] = None
    is_on_server = sources.chosen != UPLOAD and data.held_out is None
    return TableFrame(data, sidebar, every, linked, is_on_server and sources.chosen in EXAMPLES, is_on_server)
