"""A saved model at work on any table page. It takes the page's place until it is removed."""

import streamlit as st

from kpca_lab.reading.words import quoted
from kpca_lab.takeaway.applied import applied_notes, applied_warnings, summary
from kpca_lab.takeaway.tables import applied_rows
from kpca_lab.topics import monitor
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import table_buttons
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.scheduling import turn
from kpca_lab.widgets.sources import Saved, Source
from kpca_lab.widgets.text import callout, headline, refusal, small_print

_MOST_SHOWN = 1000  # rows


def show_applied(saved: Saved, source: Source) -> None:
    """The model's results for the rows of a `source`, which is read as the model's own table was."""
    model, about = saved.model, f"{quoted(saved.name)} is a model from {saved.model.kind}."
    try:
        if saved.applied is None or saved.applied[0] is not source:
            with turn(source.is_large), page_progress() as progress:
                saved.applied = source, model.apply(model.read(source.read), progress)
    except ValueError as error:
        words = f"It cannot be applied to {source.name}: {str(error).removesuffix('.')}."
        refusal(f"{about} Drop a file of rows for it in the sidebar.", words, str(error), tone="doubt")
        return
    applied = saved.applied[1]
    rows = applied_rows(applied, model.inputs.carried)
    heading, detail = summary(model, applied)
    headline("plain", heading, f"{detail} {about}".strip())
    for warning in applied_warnings(model, applied):
        callout("doubt", "Warning.", warning)
    if model.watch:
        first, *_, last = monitor.new_plots(model.watch, applied)
        outputs.plots([first, last], gap="xsmall")
    st.dataframe(rows.iloc[:_MOST_SHOWN, :200], hide_index=True, placeholder="")
    small_print(" ".join(applied_notes(applied)))
    table_buttons(("Results", "results", lambda: rows))
