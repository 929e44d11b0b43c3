"""The start of a page that puts a question to a table: the table, its columns, and the link to both."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from kpca_core.common import Progress
from kpca_lab._internals.streamlit import DeltaGenerator
from kpca_lab.analysis.choices import choices_from
from kpca_lab.analysis.controls import (
    GROUP,
    HELD_OUT_SHARE,
    MATRIX,
    NEW_FILE,
    PAIRWISE,
    RADIUS_SQUARED,
    READING,
    SECOND_FILE,
    SEED,
    SPLIT,
    TABLE,
    Columns,
)
from kpca_lab.analysis.dependence import prepared
from kpca_lab.analysis.used_rows import UsedRows
from kpca_lab.controls import Control, Number
from kpca_lab.hosting.cache import RESULTS
from kpca_lab.hosting.scheduling import page_progress, turn
from kpca_lab.reading import EXAMPLES, Table
from kpca_lab.reading.options import GUESS
from kpca_lab.simulation.controls import UPLOAD
from kpca_lab.widgets.inputs import menu
from kpca_lab.widgets.outputs import callout, refusal
from kpca_lab.widgets.picker import pick_data
from kpca_lab.widgets.presentation import draw_nearby, is_shown
from kpca_lab.widgets.private import private
from kpca_lab.widgets.reading import reading_details, reading_panel
from kpca_lab.widgets.sources import KEPT, Loaded, Results, Sources, T, is_large, remembered
from kpca_lab.widgets.state import control_state, read_controls, write_controls

_UPLOADS_GO = (
    "that was uploaded is gone, because an upload lasts only until a reload or a restart. Upload it again."
)
_OF_SOURCE = (TABLE, READING, SECOND_FILE)
OF_SPLIT: tuple[Control, ...] = (GROUP, SPLIT, HELD_OUT_SHARE, SEED)


@dataclass(frozen=True)
class TableFrame:
    """`linked` is whether this run came from a link. `is_public` is whether all visitors have this data."""

    data: Loaded
    sidebar: DeltaGenerator
    controls: tuple[Control, ...]
    linked: bool
    is_public: bool
    is_on_server: bool
    is_unconfirmed: bool = False
    group: str | None = None

    @property
    def split(self) -> str | None:
        """As `Choices` has it."""
        chosen: str = control_state().values[SPLIT.name]
        return None if chosen == SPLIT.default else chosen

    @property
    def explorable(self) -> Table:
        """The table, within its training rows once a split of it has been confirmed."""
        plan = private(UsedRows).rows(self.data.table).plan
        return replace(self.data.table, within=plan.training) if plan else self.data.table

    @property
    def sealed_words(self) -> str:
        """For a page that gives no verdict: why it does not use every row; or ''."""
        return (
            ""
            if self.explorable.within is None
            else "Rows that are held out for a verdict are not used here."
        )

    def show_reading(self, confirm: Callable[[], None] | None) -> None:
        """How the file was read, with every control in view, and a button that calls `confirm`."""
        reading_details(private(Sources), self.data, confirm)

    def keep_link(self, *, with_settings: bool = True) -> None:
        """Write the controls into the URL. Of an upload it tells only that there is one."""
        sources, values = private(Sources), control_state().values
        options, is_upload = self.data.options[0], sources.chosen == UPLOAD
        values[TABLE.name] = sources.wanted if "table" in sources.gone else sources.chosen
        values[READING.name] = None if is_upload or options == GUESS else options
        values[SECOND_FILE.name] = self.data.held_out is not None or "second" in sources.gone
        values[NEW_FILE.name] = sources.chosen in sources.new or "new" in sources.gone
        telling: Sequence[Control] = (
            _of_one_table(self.controls) if with_settings else self.controls[len(_OF_SOURCE) :]
        )
        telling = [control for control in telling if is_upload and control.name != "centered"]
        write_controls(self.controls, leave_out=telling)

    def chosen(self, control: Columns) -> Any:
        """The name that the user has chosen, or the names; or None."""
        found = control.named(value := control_state().values[control.name], self.data.table)
        return found if control.several and value is not None else next(iter(found), None)

    def column_menu(self, control: Columns, shown: Any) -> None:
        """A menu for one column, or for several. It starts from the name or names that are `shown`."""
        values = control_state().values
        if self.is_on_server and not self.is_public and shown and not control.several:
            values[control.name] = (
                shown,
            )  # A shared file may be replaced, so its link names even a default.
        if not is_shown(control.name):
            return
        names = list(shown or ()) if control.several else list(filter(None, [shown]))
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
        control_state().edit(control, None if None in chosen else tuple(chosen))


def _of_one_table(controls: Sequence[Control]) -> list[Control]:
    return [
        c
        for c in controls
        if isinstance(c, Columns)
        or c in (SPLIT, MATRIX, PAIRWISE, RADIUS_SQUARED)
        or (isinstance(c, Number) and c.of_one_table)
    ]


def open_table(example: str, *controls: Control, unnamed: str = "") -> TableFrame:
    """Read the link, and draw the pickers. The page opens on `example`, unless the user has chosen a table.

    A link that names no table has that one too, or else the `unnamed` one.
    A page with the control SPLIT gives a verdict. Call it inside `withholding_messages()`, and `keep_link`
    once the controls are settled.
    """
    state, sources, every = control_state(), private(Sources), (*_OF_SOURCE, *controls)
    linked, trouble = read_controls(every), st.empty()
    # A link's columns are those of its own table. One written for an upload has none.
    is_own = sources.chosen == UPLOAD or sources.chosen in sources.held_out | sources.new
    if linked and (state.values[TABLE.name] or not is_own):
        state.values[TABLE.name] = state.values[TABLE.name] or unnamed
        linked = _follow_link(sources, state.values, example)
    sources.suggest(example)
    sidebar = st.sidebar.container(gap="xsmall")
    data, reading = pick_data(sidebar, with_new=NEW_FILE in every)
    plan = private(UsedRows).rows(data.table).plan
    is_unconfirmed = SPLIT in every and sources.chosen == UPLOAD and plan is None

    state.values[TABLE.name], columns = sources.chosen, (data.table.sha256, *data.table.frame)
    for control in _of_one_table(every):
        if state.meant_for.get(control.name, hash(columns)) != hash(columns) and not linked:
            state.values[control.name] = control.default
            state.revision += 1
        state.meant_for[control.name] = hash(columns)
    for control in every:
        if isinstance(control, Columns) and None in control.named(state.values[control.name], data.table):
            trouble.warning(
                f"The link's {control.name} names a column that the table lacks, so it is left out."
            )
            state.values[control.name] = None
    if plan and state.meant_for.get("plan") is not plan:  # Each section of the menu has controls of its own.
        state.values |= plan.values
        state.meant_for["plan"], state.revision = plan, state.revision + 1
    is_on_server = sources.chosen != UPLOAD and data.held_out is None
    is_public, group = is_on_server and sources.chosen in EXAMPLES, None
    if GROUP in every:
        if is_unconfirmed:
            callout(
                "plain",
                "Check how the file was read, and how it will be split.",
                "Then confirm, which sets the held-out rows aside until you certify.",
            )
        chosen = state.values[GROUP.name]
        group = None if chosen is None else next(iter(GROUP.named(chosen, data.table)), "")
        stated = choices_from({c.name: state.values[c.name] for c in (SPLIT, MATRIX) if c in every})
        with suppress(ValueError):  # The fit says so, if the label was chosen.
            examine = partial(prepared, data.table, replace(stated, group=group))
            data = replace(data, table=remembered(data, (stated, group), examine)[0])
        expander = partial(sidebar.expander, "Groups and order", group is not None)
        with st.container(horizontal=True) if is_unconfirmed else expander():
            _group_menu(data.table)
            if SPLIT in every:
                menu(SPLIT)
    with reading:
        reading_panel(sources, data, with_details=not is_unconfirmed)
    return TableFrame(data, sidebar, every, linked, is_public, is_on_server, is_unconfirmed, group)


def _follow_link(sources: Sources, values: Mapping[str, Any], example: str) -> bool:
    """Turn to the link's table, and return whether it is there. Whatever is not is noted as gone."""
    wanted = sources.wanted = values[TABLE.name] or example
    if is_there := wanted in sources.names():
        sources.choose(wanted, picked=wanted != example, options=values[READING.name] or GUESS)
        if values[SECOND_FILE.name] and wanted not in sources.held_out:
            sources.gone["second"] = f"The held-out file {_UPLOADS_GO} Until then, the table itself is split."
        if values.get(NEW_FILE.name) and wanted not in sources.new:
            sources.gone["new"] = f"The file of new rows {_UPLOADS_GO}"
    else:
        sources.choose(example, picked=False)
        lack = f"The file {_UPLOADS_GO}" if wanted == UPLOAD else "The link's table is not on this server."
        sources.gone["table"] = f"{lack} This is an example in its place."
    return is_there and wanted != UPLOAD


def _group_menu(table: Table) -> None:
    state, names = control_state(), table.names
    chosen, key = state.values[GROUP.name], f"group_{table.sha256[:12]}"
    guess = (table.dependence and table.dependence.group) or "none"
    labels: dict[Any, str] = {
        None: f"Guess: {guess}" if chosen is None else "Guess",
        (): "None",
        **{(name,): name for name in names},
    }
    if is_shown(GROUP.name):
        options = list(labels)
        st.session_state[key] = options.index(chosen and tuple(GROUP.named(chosen, table)[:1]))
        st.selectbox(
            GROUP.label,
            range(len(options)),
            format_func=list(labels.values()).__getitem__,
            key=key,
            help=GROUP.help,
            on_change=lambda: state.edit(GROUP, options[st.session_state[key]]),
        )


def kept(
    frame: TableFrame, key: Hashable, compute: Callable[[Progress], T], *, beside_last: bool = False
) -> T:
    """A result from the frame's data. An example's serves every visitor; any other stays in the session.

    A large one is kept alone there, or else `beside_last`, the result from which it is made.
    """
    large, key = is_large(frame.data), (frame.data.key, key)

    def in_turn() -> T:
        with turn(large), page_progress() as progress:
            return compute(progress)

    if frame.is_public:
        return RESULTS.get(key, in_turn)
    results = private(Results)
    if key not in results.recent:
        spared = int(beside_last) if large else KEPT - 1
        results.recent = dict(list(results.recent.items())[::-1][:spared][::-1])
        results.recent[key] = in_turn()
    result: T = results.recent.pop(key)
    results.recent[key] = result
    return result


@contextmanager
def answering(frame: TableFrame) -> Iterator[None]:
    """Data or settings that give no answer get their reason in its place. The link is kept either way."""
    try:
        yield
    except ValueError as error:
        frame.keep_link()
        refusal("No answer with these settings:", f"{str(error).removesuffix('.')}.", str(error))
        draw_nearby()
        st.stop()
    frame.keep_link()
