"""The start of a page that puts a question to a table: the table, its columns, and the link to both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from kpca_lab._internals.streamlit import DeltaGenerator
from kpca_lab.analysis.controls import TABLE, Columns
from kpca_lab.controls import Control, Number
from kpca_lab.reading import EXAMPLES
from kpca_lab.widgets.picker import pick_data
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.private import private
from kpca_lab.widgets.sources import UPLOAD, Data, Sources
from kpca_lab.widgets.state import control_state, read_controls, write_controls


@dataclass(frozen=True)
class TableFrame:
    """`linked` is whether this run came from a link. `is_public` is whether all visitors have this data."""

    data: Data
    sidebar: DeltaGenerator
    controls: tuple[Control, ...]
    linked: bool
    is_public: bool
    is_on_server: bool

    def keep_link(self, leave_out: Sequence[Control] = ()) -> None:
        """Write the controls into the URL. Nothing that tells of an upload enters it."""
        telling = () if self.is_on_server else (TABLE, *_of_one_table(self.controls))
        write_controls(self.controls, leave_out=(*leave_out, *telling))

    def chosen(self, control: Columns) -> Any:
        """The name that the user has chosen, or the names; or None."""
        numbers, names = control_state().values[control.name], list(self.data.table.frame)
        found = [names[number - 1] for number in numbers or ()]
        return found if control.several and numbers is not None else next(iter(found), None)

    def column_menu(self, control: Columns, shown: Any) -> None:
        """A menu for one column, or for several. It starts from the name or names that are `shown`."""
        if not is_shown(control.name):
            return
        names = list(shown or ()) if control.several else [shown] * bool(shown)
        offered = list(dict.fromkeys([*control.offered(self.data.table), *names]))
        key = f"{control.name}_{self.data.table.sha256[:12]}"  # Keys reach the browser, so they hold no name.
        st.session_state[key] = names if control.several else shown
        common: dict[str, Any] = {
            "key": key,
            "help": control.help,
            "on_change": lambda: self._record(control, key),
        }
        if control.several:
            self.sidebar.multiselect(control.label, offered, wrap=len(names) <= 8, **common)
        else:
            self.sidebar.selectbox(control.label, offered, None, placeholder="Choose a column", **common)

    def _record(self, control: Columns, key: str) -> None:
        chosen = st.session_state[key] if control.several else [st.session_state[key]]
        names = list(self.data.table.frame)
        numbers = tuple(names.index(name) + 1 for name in chosen if name in names)
        control_state().edit(control, None if None in chosen else numbers)


def _of_one_table(controls: Sequence[Control]) -> list[Control]:
    return [c for c in controls if isinstance(c, Columns) or (isinstance(c, Number) and c.of_one_table)]


def open_table(example: str, *controls: Control) -> TableFrame:
    """Read the link, and draw the pickers. The page opens on `example`, unless the user has chosen a table.

    Call it inside `withholding_messages()`, and `keep_link` once the controls are settled.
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
    for control in _of_one_table(every):
        if state.meant_for.get(control.name, hash(columns)) != hash(columns) and not linked:
            state.values[control.name] = control.default
            state.revision += 1
        state.meant_for[control.name] = hash(columns)
    for control in every:
        if isinstance(control, Columns) and max(state.values[control.name] or [0]) >= len(columns):
            trouble.warning(f"The link's {control.name} names a column past the last, so it is left out.")
            state.values[control.name] = None
    is_on_server = sources.chosen != UPLOAD and data.held_out is None
    return TableFrame(data, sidebar, every, linked, is_on_server and sources.chosen in EXAMPLES, is_on_server)
