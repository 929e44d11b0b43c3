"""Which new rows are unusual?"""

import secrets
from dataclasses import replace
from functools import partial

import streamlit as st

from kpca_core.uses import rows_needed
from kpca_lab.analysis import controls
from kpca_lab.analysis.choices import choices_from
from kpca_lab.analysis.controls import CENTERED
from kpca_lab.controls import Setting
from kpca_lab.reading import ReadOptions, Table, example_table
from kpca_lab.reading.examples import WITH_NEW_ROWS
from kpca_lab.takeaway.monitor import MonitorExport
from kpca_lab.topics import monitor as topic
from kpca_lab.uses import Monitor
from kpca_lab.uses.monitoring import fit_monitor, require_enough
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import Downloads
from kpca_lab.widgets.inputs import number_box, switch
from kpca_lab.widgets.judging import Judging, judging
from kpca_lab.widgets.method_page import draw_controls
from kpca_lab.widgets.outputs import callout, headline, small_print
from kpca_lab.widgets.private import private, withholding_messages
from kpca_lab.widgets.sources import Loaded, Sources, is_large
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame, answering, kept, open_table

OF_METHODS = (controls.REG, controls.CV)
TUNING = (
    topic.COMPONENTS,
    CENTERED,
    *(c for c in controls.FIT if c not in (*OF_METHODS, controls.RETUNED)),
)


def new_rows() -> tuple[Table | None, ReadOptions]:
    """The user's, or else the example's own."""
    sources = private(Sources)
    if source := sources.new.get(sources.chosen):
        return source.table, source.used or source.options
    name = None if "new" in sources.gone else WITH_NEW_ROWS.get(sources.chosen)
    return example_table(name) if name else None, ReadOptions()


def answer(frame: TableFrame, new: Table | None, how: ReadOptions) -> tuple[Judging, Monitor]:
    data, values = frame.data, control_state().values
    own = {c.name: values[c.name] for c in (topic.COMPONENTS, CENTERED, *in_effect())}
    rate, hotelling = values[topic.FALSE_ALARMS.name], values[topic.HOTELLING.name]
    enough = partial(
        require_enough, false_alarms=rate, hotelling=hotelling, is_sealed=not frame.is_unconfirmed
    )
    least = rows_needed(rate, hotelling=hotelling)
    question = judging(frame, "monitor", choices_from(own), least=least, check=enough)
    choices, explore = question.choices, question.is_exploring
    key, table = ("monitor", choices, explore), question.table if explore else data.table
    with st.container(gap=None):
        fit = kept(frame, key, partial(fit_monitor, table, choices, data.held_out, explore=explore))
        measures = {"hotelling": hotelling, "mahalanobis": values[topic.MAHALANOBIS.name]}
        asked = data.key, key, rate, *measures.values()
        if new is not None:
            is_public = frame.is_public and frame.data.table.name not in private(Sources).new
            frame = replace(frame, data=Loaded(new, None, (how,)), is_public=is_public)
        result = kept(
            frame, asked, lambda told: fit.checking(new, rate, progress=told, **measures), beside_last=True
        )
    if not explore and question.is_retuned(result, TUNING):
        result = replace(result, choices=replace(choices, retuned=True))
    return question, result


def in_effect() -> list[Setting]:
    return [c for c in controls.in_effect({**control_state().values, "cv": False}) if c not in OF_METHODS]


def page() -> None:
    st.title(topic.TITLE, anchor=False)
    own = (
        topic.FALSE_ALARMS,
        topic.MAHALANOBIS,
        topic.HOTELLING,
        *TUNING,
        controls.RETUNED,
        topic.ROW,
        controls.NEW_FILE,
    )
    frame = open_table("plant", *own, controls.GROUP, controls.SPLIT)
    data, values, (new, how) = frame.data, control_state().values, new_rows()
    with frame.sidebar:
        number_box(topic.FALSE_ALARMS, 0.5, percent=True)
        switch(topic.MAHALANOBIS, disabled=values[topic.HOTELLING.name])
        switch(topic.HOTELLING)
        idle = (controls.HELD_OUT_SHARE, controls.SEED) if data.held_out else ()
        draw_controls([topic.COMPONENTS, *(c for c in in_effect() if c not in idle), CENTERED])
    with answering(frame):
        question, result = answer(frame, new, how)
    plots = topic.plots(result, row := int(values[topic.ROW.name]))
    outputs.plots(plots[:2], [5, 2], gap="xsmall")
    with st.container(key="verdict", gap="xsmall"):
        headline("doubt" if result.status == "indicative" else "plain", *result.verdict())
        if question.is_exploring:
            question.offer()
        elif result.choices.retuned:
            question.way_back(TUNING)
        question.warn(result.warnings)
        if new is None:
            callout("plain", "There are no new rows yet.", "Drop a file of them in the sidebar.")
    outputs.plots(plots[2:], [1] * len(plots[2:]), gap="xsmall")
    if blame := result.found and topic.blame_words(result.found, row):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            with st.container(width=170):
                number_box(topic.ROW, 1)
            small_print(blame)
    small_print(" ".join([f"New rows: {new.name}.", *result.notes] if new else result.notes))
    outputs.method(topic.FORMULAS)
    if not question.is_exploring:
        export = partial(MonitorExport, result, (*data.options, how), (), ())
        if new:
            outputs.numbers(lambda: export().new_rows().head(1000), style="%.4g")
        buttons = Downloads(export, is_large(data), secrets.token_hex())
        with st.container(horizontal=True, gap="xsmall"):
            buttons.files(["report.html", *(("table.csv", "blame.csv") if new else ()), "reproduce.py"])
            buttons.model()
            buttons.archive("All results (ZIP)", "monitor.zip")


with withholding_messages():
    page()
