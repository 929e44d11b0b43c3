"""Explore freely, certify once: the steps from an upload to a verdict, for every page that gives one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from kpca_core.common import Note
from kpca_lab.analysis import Analysis, Choices, controls
from kpca_lab.analysis.assumptions import ANOTHER_SPLIT, Assumptions, check_assumptions
from kpca_lab.analysis.choices import OF_DRAW
from kpca_lab.analysis.split import Split, held_out_places, split_table
from kpca_lab.analysis.used_rows import First, Plan, Rows, UsedRows
from kpca_lab.controls import Control, Switch
from kpca_lab.methods import Comparison
from kpca_lab.reading import Table
from kpca_lab.uses import Monitor
from kpca_lab.widgets.outputs import Tone, callout, small_print
from kpca_lab.widgets.private import private
from kpca_lab.widgets.reading import read_again
from kpca_lab.widgets.sources import Loaded, Sources, remembered, restore_reading
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import OF_SPLIT, TableFrame

TONES: dict[str, Tone] = {"certified": "good", "valid": "good", "indicative": "doubt"}
_BY_SECOND = "Certify fits the whole table, and spends the rows of {}."
_AFRESH = "A second file of new rows restores the guarantee."
# These say what the rows are. They tune nothing.
_STATEMENTS = {c.name for c in (controls.GROUP, controls.SPLIT, controls.PAIRWISE, controls.RADIUS_SQUARED)}


@dataclass(frozen=True)
class Judging:
    """One `question` put to a page's table. `split` is the one that Certify takes, without its points."""

    frame: TableFrame
    question: Hashable
    choices: Choices
    split: Split
    assumptions: Assumptions
    own: Rows
    judge: Rows

    @property
    def table(self) -> Table:
        """The rows that are free to explore."""
        return replace(self.split.train.table, within=self.frame.explorable.within)

    @property
    def is_seen(self) -> bool:
        """Whether a held-out row has had a part in a fit that was shown."""
        return self.judge.are_seen(self.split.held_out.rows - 1, self.own)

    @property
    def is_exploring(self) -> bool:
        """Whether the held-out rows are still sealed. What is on the server gets its verdict at once."""
        return not self.frame.is_on_server and self.question not in {*self.judge.asked, *self.judge.verdicts}

    def offer(self, *limits: str) -> None:
        """Record that the training rows were explored, and draw the button that spends the others.

        What is known of the verdict is said first, with any further `limits` on it.
        """
        self.own.explored |= True if self.table.within is None else self.table.within
        seen = [f"These settings hold out rows that you have already seen. {_AFRESH}"] if self.is_seen else []
        if limits := (*limits, *self.assumptions.limits):
            callout(
                "doubt", "Certify will give only an estimate.", " ".join([*limits, *self.assumptions.doubts])
            )
        elif doubts := [*seen, *self.assumptions.doubts]:
            callout("doubt", "The verdict will be only indicative.", " ".join(doubts))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.button(
                "Certify", key="certify", type="primary", on_click=self.judge.asked.add, args=(self.question,)
            )
            if seen and (plan := self.own.plan) and _values(OF_SPLIT) != plan.values:
                st.button(
                    "Return to the confirmed split",
                    key="confirmed_split",
                    on_click=_set,
                    args=(OF_SPLIT, plan.values),
                )
            elif self.judge is not self.own:
                st.caption("The held-out file is not used yet. Certify spends its rows, once.")
            else:
                st.caption("Retune for as long as you like. Certify spends the held-out rows, once.")

    def warn(self, warnings: Iterable[str], remedies: Mapping[str, Switch] = {}) -> None:
        """Those `warnings` that have not been given yet, and whose advice does not come too late."""
        told = self.assumptions.doubts if self.is_exploring else ()
        is_late = not self.frame.is_on_server and self.judge is self.own
        every = dict.fromkeys([*self.assumptions.warnings, *warnings])
        timely = (each for each in every if not (is_late and getattr(each, "kind", "") in ANOTHER_SPLIT))
        show_warnings(timely, remedies, told)

    def is_retuned(self, result: Analysis | Comparison | Monitor, tuning: Sequence[Control]) -> bool:
        """Record a verdict, and say whether its held-out rows had a part in choosing its fit."""
        state, first = control_state(), self.judge.verdicts.get(self.question)
        values, options = _values([*tuning, *OF_SPLIT]), self.frame.data.options
        now = First(result.fit_key, values, options, self.own, result.status == "estimate")
        # After an estimate, a user may still say what the rows are, if nothing has been tuned meanwhile.
        is_restated = first and first.is_estimate and first.fit not in (None, now.fit)
        if first is None or (is_restated and _tuned(first) == _tuned(now)):
            # What was only indicative for a link's sender is no more than that for its reader.
            is_seen = (self.frame.linked and state.values["retuned"]) or self.is_seen
            first = self.judge.verdicts[self.question] = now._replace(fit=None) if is_seen else now
        state.values["retuned"] = retuned = first.fit != now.fit
        if not self.frame.is_on_server or (retuned and not self.frame.is_public):
            self.own.explored[self.split.train.rows - 1] = True
        return retuned

    def way_back(self, tuning: Sequence[Control]) -> None:
        """A button for the settings of the first verdict, if that was a fresh test of the same table."""
        first = self.judge.verdicts[self.question]

        def restore() -> None:
            _set([*tuning, *OF_SPLIT], first.values)
            restore_reading(*first.options)

        if (
            first.fit is not None
            and first.training is self.own
            and len(first.options) == len(self.frame.data.options)
        ):
            st.button("Return to the first settings", key="first_settings", on_click=restore)


def _tuned(first: First) -> object:
    values = {name: value for name, value in first.values.items() if name not in _STATEMENTS}
    return values, [replace(each, missing=(), not_missing=()) for each in first.options], first.training


def judging(
    frame: TableFrame,
    question: Hashable,
    choices: Choices,
    features: Sequence[str] = (),
    target: str | None = None,
    *,
    least: int = 0,
    check: Callable[[Split], None] = lambda split: None,
) -> Judging:
    """The question's state. An upload stops here until its reading and its split are confirmed.

    `least` is as for `check_assumptions`, and `check` may refuse a split.
    """
    data, used = frame.data, private(UsedRows)
    own = used.rows(data.table)
    choices = replace(choices, group=frame.group, split=frame.split, undrawn=own.plan and own.plan.undrawn)
    of_split = Choices(**{name: getattr(choices, name) for name in OF_DRAW})

    def outlook(data: Loaded) -> tuple[Split, Assumptions]:
        split = split_table(
            data.table, of_split, data.held_out, features=list(features) or None, target=target
        )
        train, fresh = (
            replace(part, points=part.points[:, :0].copy()) for part in (split.train, split.held_out)
        )
        bare = replace(split, train=train, held_out=fresh, unlabelled=())
        return bare, check_assumptions(split, of_split, target, least=least)

    def foreseen(data: Loaded) -> tuple[Split, Assumptions]:
        return remembered(frame.data, (data.key, of_split, *features, target, least), partial(outlook, data))

    if frame.is_unconfirmed:
        accepted, used.accepted, confirm = used.accepted, None, None
        try:
            alone = foreseen(Loaded(data.table, None, data.options[:1]))[0]
            split, assumptions = foreseen(data)
        except ValueError as error:
            callout("doubt", "The rows cannot be split yet.", f"{str(error).removesuffix('.')}.")
        else:
            # Confirm brings corrections with it. If they give cause for a new caution, it is asked again.
            cautions = {note.kind for note in (*assumptions.limits, *assumptions.doubts)}
            if accepted is not None and cautions <= accepted and not private(Sources).rejected:
                own.plan = _plan(alone, choices)
                st.rerun()
            _describe(split, assumptions, check)
            confirm = partial(setattr, used, "accepted", cautions)
        frame.show_reading(confirm)
        frame.keep_link(with_settings=False)
        st.stop()
    split, assumptions = foreseen(data)
    check(split)
    judge = used.rows(data.held_out) if data.held_out and split.kind == "file" else own
    return Judging(frame, question, choices, split, assumptions, own, judge)


def _plan(split: Split, choices: Choices) -> Plan:
    table, usable = split.train.table, np.union1d(split.train.rows, split.held_out.rows)
    undrawn = tuple(np.setdiff1d(table.frame.index, usable).tolist())
    return Plan(~held_out_places(table, choices, usable), undrawn, _values(OF_SPLIT))


def _describe(split: Split, assumptions: Assumptions, check: Callable[[Split], None]) -> None:
    train, fresh = split.train, split.held_out
    rows = f"{len(fresh.rows):,} rows will be held out, and {len(train.rows):,} are yours to explore."
    small_print(
        " ".join([_BY_SECOND.format(fresh.table.name) if split.kind == "file" else rows, *assumptions.notes])
    )
    if assumptions.limits:
        callout("doubt", "This split gives only an estimate.", assumptions.limit)
    show_warnings([*assumptions.doubts, *assumptions.warnings])
    try:
        check(split)
    except ValueError as error:
        callout("doubt", "Before you confirm:", f"{str(error).removesuffix('.')}.")


def show_warnings(
    warnings: Iterable[str], remedies: Mapping[str, Switch] = {}, told: Sequence[str] = ()
) -> None:
    """Each warning that was not `told` yet, and a button wherever one step would meet it."""
    keys = Counter[str]()
    for warning in warnings:
        # A column that differs in every new row leads the verdict itself.
        if warning not in told and getattr(warning, "kind", "") != "constant_differs":
            callout("doubt", "Warning.", warning)
        if steps := _steps(warning, remedies) if isinstance(warning, Note) else {}:
            with st.container(horizontal=True, gap="xsmall"):
                for name, (label, step) in steps.items():
                    st.button(label, key=f"remedy_{name}{keys[name] or ''}", on_click=step)
            keys.update(list(steps))


def _steps(warning: Note, remedies: Mapping[str, Switch]) -> dict[str, tuple[str, Callable[[], None]]]:
    """By name: a button's label, and what it does."""
    state, kind, fields = control_state(), warning.kind, warning.fields
    edits: dict[str, tuple[str, Control, object]] = {
        "merely_sorted": ("The file is merely sorted", controls.SPLIT, "random"),
        "same_groups": ("Judge on new rows of these groups", controls.GROUP, ()),
        "looks_like_matrix": ("Analyse it as that matrix", controls.MATRIX, fields.get("matrix")),
        **{kind: (switch.label, switch, True) for kind, switch in remedies.items()},
    }
    if kind in edits and edits[kind][1].name in state.values:
        return {kind: (edits[kind][0], partial(state.edit, *edits[kind][1:]))}

    def adding(option: str, *values: str) -> Callable[[], None]:
        def add() -> None:
            sources = private(Sources)
            read_again(sources, "first", {option: (*getattr(sources.in_use()[0].options, option), *values)})

        return add

    if kind == "missing_code":
        code = f"{fields['code']:g}"
        return {
            "missing": (f"{code} marks a gap", adding("missing", code)),
            "not_missing": (f"{code} is a real value", adding("not_missing", code)),
        }
    return {kind: ("Ignore it", adding("ignore", *fields["columns"]))} if kind == "constant_differs" else {}


def _values(these: Iterable[Control]) -> dict[str, Any]:
    return {control.name: control_state().values[control.name] for control in these}


def _set(these: Iterable[Control], values: Mapping[str, Any]) -> None:
    state = control_state()
    for control in these:
        state.edit(control, values[control.name])
    state.revision += 1
