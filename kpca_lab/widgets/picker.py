"""The choice of a table, an example or an upload, and of a held-out file. All pages share that choice."""

import streamlit as st

from kpca_lab._internals.streamlit import DeltaGenerator
from kpca_lab.hosting.scheduling import page_progress, turn
from kpca_lab.settings import settings
from kpca_lab.simulation.controls import UPLOAD
from kpca_lab.takeaway.applied import applied_notes, applied_warnings, summary
from kpca_lab.takeaway.tables import applied_rows
from kpca_lab.text import quoted
from kpca_lab.topics import monitor
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import table_buttons
from kpca_lab.widgets.outputs import callout, headline, refusal, small_print
from kpca_lab.widgets.private import private, take_upload
from kpca_lab.widgets.reading import rejection_panel
from kpca_lab.widgets.sources import Loaded, Saved, Slot, Source, Sources, forget_results

_KEYS = {"first": "", "second": "_held_out", "new": "_new"}


def pick_data(controls: DeltaGenerator, *, with_new: bool = False) -> tuple[Loaded, DeltaGenerator]:
    """Draw the pickers in `controls`. Also returns the place here that is to say how the data was read."""
    sources, reading = private(Sources), st.container(gap="xsmall", key="reading")
    with reading.container(gap="xsmall"):  # One place, whatever it holds, so that the rest keep theirs.
        sources.refresh()
        _read_pending(sources)
        if sources.gone:
            callout("bad", "This is not what you had before.", " ".join(sources.gone.values()))
            st.button("Carry on with this", key="carry_on", on_click=sources.gone.clear)
        if sources.rejected:
            rejection_panel(sources, sources.rejected)
    with controls:
        _table_controls(sources)
        if settings().uploads and not sources.saved:
            if with_new:
                _further_controls(sources, "new", "New rows, to check")
            with st.expander("Held-out file", expanded=sources.chosen in sources.held_out):
                _further_controls(sources, "second", "Judge on a second file, in place of a random split")
    data = sources.data()
    if saved := sources.saved:
        show_applied(saved, saved.later or sources.new.get(sources.chosen) or sources.in_use()[0])
        st.stop()
    return data, reading


def _read_pending(sources: Sources) -> None:
    while sources.pending:
        with turn(sources.pending[0].is_large), st.spinner("Reading the file…"):
            sources.attempt(sources.pending.pop(0))


def _table_controls(sources: Sources) -> None:
    names, key = sources.names(), f"table_{sources.revision}"  # A new key, for a new file's name.

    def choose() -> None:
        sources.choose(st.session_state[key])
        if sources.saved:
            sources.saved.later = None

    st.session_state[key] = sources.chosen
    st.selectbox("Table", list(names), format_func=names.__getitem__, key=key, on_change=choose)
    if not settings().uploads:
        st.caption("Uploads are turned off on this server.")
        return
    with st.container(key="upload"):
        _uploader(sources, "Or drop a table, or a saved model", "first")
    if sources.saved:
        gone = sources, "saved", None
        st.button("Remove the model", key="remove_model", on_click=setattr, args=gone, width="stretch")
    if sources.chosen == UPLOAD:
        _remove_button(sources, "Remove my file", "first")


def _further_controls(sources: Sources, slot: Slot, label: str) -> None:
    with st.container(key=f"upload{_KEYS[slot]}"):
        _uploader(sources, label, slot)
    if source := sources.further(slot).get(sources.chosen):
        st.text(source.name)
        _remove_button(sources, "Remove this file", slot)


def _uploader(sources: Sources, label: str, slot: Slot) -> None:
    key = f"{slot}_file_{sources.uploads}"

    def receive() -> None:
        if file := take_upload(key):
            sources.receive(Source(*file, slot=slot))

    about = (
        "CSV or other text, gzipped or not, .xlsx, .xls, .ods, Parquet, Stata, SAS, .npy, .npz, .mat, ARFF "
        "or LIBSVM. Only you can see it, and it goes when your session ends."
    )
    st.file_uploader(label, key=key, on_change=receive, help=about)


def _remove_button(sources: Sources, label: str, slot: Slot) -> None:
    def remove() -> None:
        sources.remove(slot)
        forget_results()

    st.button(label, key=f"remove{_KEYS[slot]}", on_click=remove, width="stretch")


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
