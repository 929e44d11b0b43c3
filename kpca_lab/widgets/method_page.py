"""The page of any table method, from its record: its controls, its fit, and what it found."""

import secrets
from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import streamlit as st

from kpca_core.common import Progress
from kpca_lab.analysis import controls
from kpca_lab.analysis.split import training_split
from kpca_lab.controls import Control, Number, Setting, Switch
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import KINDS, fold_results, pooled
from kpca_lab.reading import Table
from kpca_lab.topics import Section
from kpca_lab.topics.comparison import Dial, Method
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import method_downloads
from kpca_lab.widgets.inputs import menu, slider, switch
from kpca_lab.widgets.judging import TONES, Judging, judging
from kpca_lab.widgets.outputs import headline, small_print
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.private import withholding_messages
from kpca_lab.widgets.simulation import seed_button
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame, answering, kept, open_table

C = TypeVar("C", bound=Comparison)


def method_page(method: Method[Any]) -> None:
    """Draw the whole page."""
    with withholding_messages():
        st.title(method.title, anchor=False)
        frame = open_table(method.example, *method.controls, *controls.FIT, controls.GROUP, controls.SPLIT)
        state, given = control_state(), _column_menus(method, frame)
        with frame.sidebar:
            draw_controls(control for control in method.tuning if control not in method.remedies.values())
            dials = st.container(gap="xsmall")
            idle = (controls.HELD_OUT_SHARE, controls.SEED) if frame.data.held_out else ()
            draw_controls([control for control in controls.in_effect(state.values) if control not in idle])
            draw_controls(method.remedies.values())
        with answering(frame):
            question, folds, result = _answer(method, frame, given)
        with dials:
            draw_dials(method, result)
        outputs.plots(method.plots(result, folds), [5, 5, 4], gap="xsmall")
        if folds:
            _show_estimate(method, question, folds)
            outputs.method(method.formulas)
            return
        _show_finding(method, question, result)
        if method.details:
            _show_details(method.details(result))
        small_print(" ".join(result.notes))
        outputs.method(method.formulas)
        search = result.models["kernel"].cv_results_
        outputs.numbers(result.table, *([] if search is None else [search]), style="%.4g")
        method_downloads(result, frame.data, secrets.token_hex())


def _answer(method: Method[C], frame: TableFrame, given: dict[str, Any]) -> tuple[Judging, list[C], C]:
    """The question, and the folds with the first of them while it is explored, or else the comparison."""
    data, values = frame.data, control_state().values
    try:
        columns = method.ask(data.table, **given)
        target = next((name for name in columns.values() if isinstance(name, str)), None)
        features = [name for name in method.needs(data.table, **columns) if name != target]
    except ValueError:
        if frame.is_unconfirmed:  # The roles that it shows may be the way to mend it.
            judging(frame, None, controls.fit_choices(values))
        raise
    _forget_readings(method, frame, columns)
    asked, tuning = (method.title, *columns.items()), method.tuned(values)
    # Another target, or another pair of sets, is another question. Other features are another try at it.
    put = asked if frame.is_on_server or target is None else (method.title, target)
    question = judging(frame, put, controls.fit_choices(values), features, target)
    choices, key = question.choices, (asked, question.choices, *tuning.items(), question.is_exploring)

    def run(table: Table, held_out: Table | None, progress: Progress) -> C:
        return method.run(table, choices, held_out=held_out, progress=progress, **columns, **tuning)

    with st.container(gap=None):
        if question.is_exploring:
            split = training_split(question.table, choices, features, target)
            folds = kept(frame, key, partial(fold_results, run, split, choices.seed))
            folds = [method.read(fold, values) for fold in folds]
            return question, folds, folds[0]
        result = kept(frame, key, partial(run, data.table, data.held_out))
    if question.is_retuned(result, _tuning(method)):
        result = replace(result, choices=replace(choices, retuned=True))
    return question, [], method.read(result, values)


def _tuning(method: Method[Any]) -> list[Control]:
    return [
        *(control for control in method.columns if control.several),
        *method.tuning,
        *(control for control in controls.FIT if control is not controls.RETUNED),
    ]


def _column_menus(method: Method[Any], frame: TableFrame) -> dict[str, Any]:
    """Draw the menus, and return the columns that were chosen."""
    table, given = frame.data.table, {control.name: frame.chosen(control) for control in method.columns}
    if frame.is_public and table.name == method.example:
        usual = {name: names for name, names in method.example_columns.items() if given[name] is None}
        given |= usual if {*chain(*usual.values())} <= {*table.named("feature")} else {}
    with suppress(ValueError):
        given = method.ask(table, **given)
    for control in method.columns:
        frame.column_menu(control, given[control.name])
    return given


def _forget_readings(method: Method[Any], frame: TableFrame, columns: Mapping[str, Hashable]) -> None:
    """A reading such as a class's prior has no meaning for other columns."""
    state = control_state()
    if state.meant_for.setdefault(method.title, columns) != columns:
        if not frame.linked:
            state.values |= {c.name: c.default for c in method.readings if c.of_one_table}
        state.meant_for[method.title] = columns
        state.revision += 1


def draw_controls(these: Iterable[Setting]) -> None:
    """The usual widget for each."""
    for control in these:
        if control is controls.SEED:
            seed_button("New split", controls.SEED)
        elif isinstance(control, Number):
            slider(control)
        elif isinstance(control, Switch):
            switch(control)
        else:
            menu(control)


def draw_dials(method: Method[C], result: C, shown: Container[str] | None = None) -> None:
    """The method's readings, or those `shown`. A choice from a menu starts the others afresh."""
    state = control_state()
    dials = method.dials(result, state.values) if method.dials else [Dial(c) for c in method.readings]
    dials = [
        dial
        for dial in dials
        if (shown is None or dial.control.name in shown) and is_shown(dial.control.name)
    ]

    def choose(control: Number) -> None:
        for other in method.readings if shown is None else ():
            state.edit(other, other.default)
        state.edit(control, st.session_state[f"dial_{control.name}"] + 1)
        state.revision += 1

    for control, options, unset_as in dials:
        if options:
            st.session_state[key := f"dial_{control.name}"] = int(state.values[control.name]) - 1
            places, names = range(len(options)), options.__getitem__
            st.selectbox(
                control.label,
                places,
                format_func=names,
                key=key,
                help=control.help,
                on_change=choose,
                args=(control,),
            )
        else:
            slider(control, unset_as=unset_as)


def _show_estimate(method: Method[C], question: Judging, folds: Sequence[C]) -> None:
    first, rows = folds[0], len(folds[0].is_held_out)
    with st.container(key="verdict", gap="xsmall"):
        headline(
            "plain",
            f"Estimate only: {first.scores_words(pooled(folds)['held_out'])}",
            f"That is cross-validated within the {rows:,} training rows. The first two plots are of "
            "one fold.",
        )
        question.offer()
        mendable = (note for note in first.warnings if getattr(note, "kind", "") in method.remedies)
        question.warn([*question.assumptions.doubts, *mendable], method.remedies)


def _show_finding(method: Method[C], question: Judging, comparison: C) -> None:
    finding = comparison.finding
    with st.container(key="verdict", gap="xsmall"):
        is_plain = comparison.status == "valid" and not finding.positive
        headline(
            "plain" if is_plain else TONES.get(comparison.status, "plain"),
            finding.heading + comparison.caveat,
            finding.detail,
        )
        question.warn(comparison.warnings, method.remedies)
        if comparison.choices.retuned:
            question.way_back(_tuning(method))


def _show_details(details: Section) -> None:
    outputs.section(details, (1, 1))
    is_narrow = details.tables and all(len(table) <= 5 for table in details.tables.values())
    places = st.columns(2) if is_narrow else [st.container()] * 2
    for place, kind, (caption, table) in zip(places, KINDS, details.tables.items(), strict=False):
        with place.container(key=f"{kind}_table", gap="xsmall"):
            st.caption(caption)
            st.dataframe(table)
