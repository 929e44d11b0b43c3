"""Explore freely, certify once: the steps from an upload to a verdict, for every page that gives one."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import streamlit as st

from kpca_lab.analysis import Choices, controls
from kpca_lab.analysis.groups import group_column
from kpca_lab.analysis.ledger import First, Ledger, Plan, Rows
from kpca_lab.analysis.split import Mask, Split, can_judge, held_out_places, split_table
from kpca_lab.analysis.standing import standing_of
from kpca_lab.controls import Control, Switch
from kpca_lab.reading import Table
from kpca_lab.widgets.private import private
from kpca_lab.widgets.sources import restore_reading
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import OF_SPLIT, TableFrame
from kpca_lab.widgets.text import Tone, callout, small_print

TONES: dict[str, Tone] = {"certified": "good", "valid": "good", "indicative": "doubt"}
_BY_SECOND = "Certify fits the whole table, and spends the rows of {}."
_AFRESH = "A second file of new rows restores the guarantee."


@dataclass(frozen=True)
class Judging:
    """One `question` put to a page's table. `table` has the rows that are free to explore."""

    frame: TableFrame
    question: Hashable
    choices: Choices
    table: Table
    own: Rows
    judge: Rows
    held_out: Mask | slice
    doubts: Sequence[str] = ()  # What the exploration has found of the rows.

    @property
    def is_exploring(self) -> bool:
        """Whether the held-out rows are still sealed. What is on the server gets its verdict at once."""
        return not self.frame.is_on_server and self.question not in {*self.judge.asked, *self.judge.verdicts}

    def offer(self) -> None:
        """Record that the training rows were explored, and draw the button that spends the others."""
        self.own.explored |= True if self.table.within is None else self.table.within
        if is_seen := self.judge.are_seen(self.held_out, self.own):
            words = f"These settings hold out rows that you have already seen. {_AFRESH}"
            callout("doubt", "The verdict will be only indicative.", words)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.button(
                "Certify", key="certify", type="primary", on_click=self.judge.asked.add, args=(self.question,)
            )
            if is_seen and (plan := self.own.plan) and _values(OF_SPLIT) != plan.values:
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

    def is_retuned(self, fit: Hashable, tuning: Sequence[Control]) -> bool:
        """Record a verdict on a `fit`, and say whether its rows had a part in choosing that."""
        state = control_state()
        if self.question not in self.judge.verdicts:
            # What was only indicative for a link's sender is no more than that for its reader.
            is_seen = (self.frame.linked and state.values["retuned"]) or self.judge.are_seen(
                self.held_out, self.own
            )
            first = First(
                None if is_seen else fit, _values([*tuning, *OF_SPLIT]), self.frame.data.options, self.own
            )
            self.judge.verdicts[self.question] = first
        state.values["retuned"] = retuned = self.judge.verdicts[self.question].fit != fit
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


def judging(
    frame: TableFrame,
    question: Hashable,
    choices: Choices,
    features: Sequence[str] = (),
    target: str | None = None,
) -> Judging:
    """The question's state. An upload stops here until its reading and its split are confirmed."""
    data, ledger = frame.data, private(Ledger)
    own, table = ledger.rows(data.table), data.table
    choices = replace(choices, group=frame.group, split=frame.split, undrawn=own.plan and own.plan.undrawn)
    if frame.is_unconfirmed:
        _confirm(frame, own, choices, list(features) or None, target)
    held_out: Mask | slice = slice(None)
    judge = ledger.rows(data.held_out) if data.held_out and can_judge(data.held_out, target) else None
    if judge is None and own.plan:
        held_out = held_out_places(table, choices, np.arange(0), group_column(table, choices, target))
    return Judging(frame, question, choices, frame.explorable, own, judge or own, held_out)


def _confirm(
    frame: TableFrame, own: Rows, choices: Choices, features: list[str] | None, target: str | None
) -> None:
    table, values = frame.data.table, _values(OF_SPLIT)
    try:
        split = split_table(table, choices, features=features, target=target)
    except ValueError as error:
        callout("doubt", "The rows cannot be split yet.", f"{str(error).removesuffix('.')}.")
    else:
        usable = np.union1d(split.train.rows, split.held_out.rows)
        undrawn = tuple(np.setdiff1d(table.frame.index, usable).tolist())
        plan = Plan(~held_out_places(table, choices, usable, split.group), undrawn, values)
        _describe(split, choices, target, frame.data.held_out)
        st.button("Confirm", key="confirm", type="primary", on_click=setattr, args=(own, "plan", plan))
    frame.show_reading()
    frame.keep_link(with_settings=False)
    st.stop()


def _describe(split: Split, choices: Choices, target: str | None, second: Table | None) -> None:
    standing = standing_of(split, choices, target)
    rows = (
        f"{len(split.held_out.rows):,} rows will be held out, and {len(split.train.rows):,} are yours to "
        "explore."
    )
    if second and can_judge(second, target):
        rows = (
            f"{len(split.train.rows):,} of these rows are yours to explore. {_BY_SECOND.format(second.name)}"
        )
    small_print(" ".join([rows, *standing.notes]))
    show_warnings([*filter(None, [standing.limit]), *standing.doubts, *standing.warnings])


def show_warnings(warnings: Iterable[str], remedies: Mapping[str, Switch] = {}) -> None:
    """Each warning, with a button where one step would meet it."""
    steps: dict[str, tuple[str, Control, object]] = {
        "time_series": ("Hold out the last rows", controls.SPLIT, "order")
    }
    steps |= {kind: (switch.label, switch, True) for kind, switch in remedies.items()}
    for warning in warnings:
        callout("doubt", "Warning.", warning)
        if (
            matrix := getattr(warning, "fields", {}).get("matrix")
        ) and controls.MATRIX.name in control_state().values:
            steps["looks_like_matrix"] = "Analyse it as that matrix", controls.MATRIX, matrix
        if step := steps.pop(kind := getattr(warning, "kind", ""), None):
            st.button(step[0], key=f"remedy_{kind}", on_click=control_state().edit, args=step[1:])


def _values(these: Iterable[Control]) -> dict[str, Any]:
    return {control.name: control_state().values[control.name] for control in these}


def _set(these: Iterable[Control], values: Mapping[str, Any]) -> None:
    state = control_state()
    for control in these:
        state.edit(control, values[control.name])
    state.revision += 1
