"""How a file was read, with a control for every guess."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from kpca_lab.reading import EXAMPLES, FORMATS, ReadOptions, Table
from kpca_lab.takeaway import reading_frame
from kpca_lab.text import counted
from kpca_lab.widgets.outputs import refusal, small_print
from kpca_lab.widgets.sources import Loaded, RejectedFile, Source, Sources

_MARKS = {",": "comma", ".": "point", ";": "semicolon", "\t": "tab", " ": "space", "'": "apostrophe"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "latin-1", "cp1250", "cp1251", "shift_jis", "gb18030")
# By field of ReadOptions: the label, and what is offered. The sheets and variables come from the file.
_MENUS: dict[str, tuple[str, tuple[object, ...]]] = {
    "format": ("Format", FORMATS),
    "part": ("Sheet or variable", ()),
    "encoding": ("Encoding", _ENCODINGS),
    "separator": ("Separator", (",", ";", "\t", " ", "|", ":")),
    "decimal": ("Decimal mark", (".", ",")),
    "thousands": ("Thousands mark", ("", ",", ".", " ", "'")),
    "header": ("Header row", (True, False)),
    "transposed": ("Transposed", (True, False)),
}
_RENAMING = ("format", "part", "encoding", "separator", "header", "transposed", "skip_rows")
_MOST_LISTED = 200  # Features. Past this, the menu lists the columns that are left out instead.
Changes = Callable[[], dict[str, Any]]  # Once a form is submitted: the options that it has changed.


def reading_panel(sources: Sources, data: Loaded, *, with_details: bool = True) -> None:
    """A line on each file in use, and the details for those who open them."""
    in_use = sources.in_use()
    small_print(_summary(in_use[0], data.table))
    if any(note.kind == "looks_transposed" for note in data.table.notes):
        change = sources, "first", {"transposed": True}
        st.button("Read each column as an observation", key="transpose", on_click=read_again, args=change)
    if second := data.held_out:
        small_print(
            " ".join(
                [
                    f"Second file: {second.name}, {len(second.frame):,} rows.",
                    *in_use[1].dropped,
                    *second.notes,
                ]
            )
        )
    if with_details:
        expander = st.expander(
            "How it was read, and how to change that", key="how_read", on_change="rerun", type="compact"
        )
        with expander:
            if expander.open:
                reading_details(sources, data)


def reading_details(sources: Sources, data: Loaded, confirm: Callable[[], None] | None = None) -> None:
    """Each file's columns and first rows, and a control for every guess. Any button submits them all.

    With `confirm`, there is a button that calls it too.
    """
    shown = {s.slot: replace(s, table=data.table) if s.slot == "first" else s for s in _present(sources)}
    _form(sources, shown, confirm)


def _form(sources: Sources, shown: Mapping[Any, Source], confirm: Callable[[], None] | None = None) -> None:
    corrections: dict[str, list[Changes]] = {place: [] for place in shown}

    def submit(then: Callable[[], None] = lambda: None) -> None:
        for place, own in corrections.items():
            if changes := {name: value for each in own for name, value in each().items()}:
                read_again(sources, place, changes)
        then()

    with st.form(f"reading_{next(iter(shown))}_{sources.revision}", border=False):
        if confirm:
            st.form_submit_button("Confirm", key="confirm", type="primary", on_click=submit, args=(confirm,))
        for place, source in shown.items():
            key, table = f"{place}_{sources.revision}", source.table
            if table:
                _tables(table, is_told=place != "rejected" and source.content is not None)
            if table and source.slot == "first":  # A further file has the first one's roles.
                corrections[place].append(_role_controls(table, key))
                st.form_submit_button("Use these roles", key=f"use_roles_{key}", on_click=submit)
            if source.content is not None:
                corrections[place].append(_layout_controls(source, key))
                st.form_submit_button("Read it this way", key=f"read_{key}", on_click=submit)


def _present(sources: Sources) -> list[Source]:
    return [*sources.in_use(), *filter(None, [sources.new.get(sources.chosen)])]


def rejection_panel(sources: Sources, rejected: RejectedFile) -> None:
    """Why a file was set aside, and the choices that might mend it."""
    source, option = rejected.source, rejected.option
    lead = f"{source.name} " + ("can be read in more than one way." if option else "could not be used:")
    message = f"{rejected.message.removesuffix('.')}. The page still shows the data from before."
    refusal(lead, message, (sources.revision, message), tone="doubt" if option else "bad")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if option:
            key = f"ambiguity_{sources.revision}"

            def settle() -> None:
                read_again(sources, "rejected", {option: st.session_state[key]})

            label = _MENUS[option][0] if option in _MENUS else option
            word = str if option == "part" else _word
            st.selectbox(label, rejected.choices, None, word, key=key, on_change=settle, width=300)
        st.button("Dismiss", key="dismiss", on_click=setattr, args=(sources, "rejected", None))
    if source.content != b"":
        with st.expander("Read it another way", type="compact"):
            _form(sources, {"rejected": source})


def _summary(source: Source, table: Table) -> str:
    features = len(table.named("feature"))
    used = counted(features, "feature")
    if source.content is None:
        example = EXAMPLES[source.name]
        return f"{example.label}: {example.description} Using {used}. {example.credit}"
    return " ".join(
        [
            f"{table.name}: {len(table.frame):,} rows and {used}.",
            *source.dropped,
            *(n for n in table.notes if n.kind not in ("looks_like_matrix", "missing_code")),
        ]
    )


def _tables(table: Table, *, is_told: bool) -> None:
    if not is_told:
        small_print(" ".join([f"{table.name}: {len(table.frame):,} rows read.", *table.notes]))
    roles, rows = st.tabs(["Columns", "First rows"])
    roles.dataframe(
        reading_frame(table),
        hide_index=True,
        placeholder="",
        column_config={"why": st.column_config.TextColumn(width="large")},
        height=250 if len(table.columns) > 6 else "auto",
    )
    rows.dataframe(table.frame.iloc[:6, :_MOST_LISTED], placeholder="missing")


def _changed(options: ReadOptions, values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value != getattr(options, name)}


def _role_controls(table: Table, key: str) -> Changes:
    numeric = [column.name for column in table.columns if column.kind == "number" or column.mean is not None]
    names, features = (
        [column.name for column in table.columns],
        {*table.named("feature")} - {*table.options.categorical},
    )
    listing = len(numeric) <= _MOST_LISTED

    options = table.options  # Callbacks outlive the page, so they hold no table.
    labels = table.named("label")

    def changed() -> dict[str, Any]:
        label, picked = st.session_state[f"label_{key}"], set(st.session_state[f"features_{key}"])
        identifier = st.session_state[f"id_{key}"] or None
        worded = tuple(name for name in st.session_state[f"categorical_{key}"] if name != identifier)
        chosen = tuple(
            n for n in numeric if (n in picked) == listing and n not in (label, identifier, *worded)
        )
        # What was left as it was stays a guess, so that a guessed label can still be made the group.
        label = "" if label in st.session_state[f"categorical_{key}"] else label
        changes: dict[str, Any] = {"label": label} if [label] != (labels or [""]) else {}
        if options.features is None and {*chosen} <= features:  # The others stay guesses.
            gone = [
                n
                for n in numeric
                if n in (*features, *labels) and n not in (*chosen, label, identifier, *worded)
            ]
            kept = (name for name in options.ignore if name not in (label, identifier, *worded))
            changes |= _changed(options, {"ignore": (*kept, *gone)})
        elif {*chosen} != features or changes:
            changes |= {"features": chosen, "ignore": ()}
        return changes | _changed(options, {"id": identifier, "categorical": worded})

    left, middle, right = st.columns([2, 1, 1])
    left.multiselect(
        "Features" if listing else "Numeric columns that are not features",
        numeric,
        [name for name in numeric if (name in features) == listing],
        key=f"features_{key}",
        wrap=True,
    )
    middle.selectbox(
        "Label",
        ["", *names],
        names.index(labels[0]) + 1 if labels else 0,
        lambda name: name or "(no label)",
        help="Never a feature. It colours the scores, and goes with them into the downloads.",
        key=f"label_{key}",
    )
    right.selectbox(
        "Identifier",
        ["", *names],
        names.index(table.options.id) + 1 if table.options.id else 0,
        lambda name: name or "(guess)",
        help="Names the rows. It goes into every download as it was written.",
        key=f"id_{key}",
    )
    st.multiselect(
        "Categorical features",
        names[:_MOST_LISTED]
        + [name for name in table.options.categorical if name not in names[:_MOST_LISTED]],
        table.options.categorical,
        placeholder="Columns of categories, such as a colour or a site",
        help="Each becomes one-hot features, which together weigh as much as one standardised number.",
        key=f"categorical_{key}",
        wrap=True,
    )
    return changed


def _layout_controls(source: Source, key: str) -> Changes:
    options, table = source.options, source.table
    used = table.options if table else ReadOptions()

    def changed() -> dict[str, Any]:
        changes = {name: st.session_state[f"{name}_{key}"] for name in (*_MENUS, "skip_rows")}
        markers = st.session_state[f"missing_{key}"]
        return _changed(options, changes | {"missing": tuple(markers)})

    def guess(name: str) -> str:
        value = getattr(used, name)
        return "guess" if value is None or getattr(options, name) is not None else f"guess: {_word(value)}"

    cells = [cell for _ in range(2) for cell in st.columns(5)]
    for cell, (name, (label, offered)) in zip(cells, _MENUS.items(), strict=False):
        chosen = getattr(options, name)
        parts = table.parts if table and name == "part" else ()
        values = list(dict.fromkeys([*offered, *parts, *([] if chosen is None else [chosen])]))
        st.session_state.setdefault(f"{name}_{key}", chosen)
        cell.selectbox(
            label,
            values,
            None,
            str if name == "part" else _word,
            key=f"{name}_{key}",
            placeholder=guess(name).replace("\n", " "),
            accept_new_options=name in ("encoding", "separator", "part"),
        )
    st.session_state.setdefault(f"skip_rows_{key}", options.skip_rows)
    cells[-2].number_input(
        "Rows to skip", 0, value=None, key=f"skip_rows_{key}", placeholder=guess("skip_rows")
    )
    cells[-1].multiselect(
        "Also means missing",
        list(dict.fromkeys(["-999", "-9999", *options.missing])),
        options.missing,
        key=f"missing_{key}",
        placeholder="type a marker",
        accept_new_options=True,
    )
    return changed


def read_again(sources: Sources, place: str, changes: dict[str, Any]) -> None:
    """Callbacks name a place and not a source, because Streamlit keeps them after their widgets have gone."""
    present: dict[str, Source] = {source.slot: source for source in _present(sources)}
    if sources.rejected:
        present["rejected"] = sources.rejected.source
    if (source := present.get(place)) is None:
        return
    steps = [changes]
    if any(changes[name] != getattr(source.options, name) for name in _RENAMING if name in changes):
        # Roles name columns that may be gone. So the layout is read first without them, and is not lost.
        no_roles = {"label": None, "features": None, "id": None, "ignore": (), "categorical": ()}
        steps = [changes | no_roles, no_roles | changes]
    try:
        options = dict.fromkeys(replace(source.options, **step) for step in steps)
        sources.pending += [replace(source, options=each) for each in options]
    except ValueError as error:
        sources.rejected = RejectedFile(source, str(error))


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _MARKS.get(str(value), str(value) or "none")
