"""What the pages that compare a kernel method with its linear one share: controls, the fit, and
its display.
"""

import secrets
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

import plotly.graph_objects as go
import streamlit as st

from kpca_core.kernels import KERNELS
from kpca_core.progress import Progress
from kpca_lab import method_controls as controls
from kpca_lab.figures.methods import verdict_figure
from kpca_lab.methods import Classification, Comparison, FitChoices
from kpca_lab.methods.comparison import KINDS
from kpca_lab.reading.words import quoted
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS
from kpca_lab.widgets.inputs import menu, slider, switch
from kpca_lab.widgets.method_downloads import method_downloads
from kpca_lab.widgets.private import private
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.results import KEPT, Results, is_large
from kpca_lab.widgets.sidebar import seed_button
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame
from kpca_lab.widgets.text import Tone, callout, headline, small_print
from kpca_lab.widgets.turns import turn

T = TypeVar("T")
C = TypeVar("C", bound=Comparison)


def fit_controls(frame: TableFrame) -> FitChoices:
    """Draw the FIT controls, and read them."""
    values = control_state().values
    uses = KERNELS[values[controls.KERNEL.name]].uses
    with frame.sidebar:
        if not switch(controls.CV):
            if "b" in uses:
                slider(controls.WIDTH)
            slider(controls.REG)
        menu(controls.KERNEL)
        if "degree" in uses:
            slider(controls.DEGREE)
        switch(controls.STANDARDIZE)
        if frame.data.held_out is None:
            slider(controls.HELD_OUT_SHARE)
            seed_button("New split", controls.SEED)
    return controls.fit_choices(values)


def prior_slider(result: Classification, name: str) -> None:
    """The slider for one class's prior. Until it is moved, it shows that class's share."""
    share = min(max(round(100 * result.shares[result.classes.index(name)]), 1), 99)
    control = replace(controls.PRIOR, low=1, label=f"Prior of {quoted(name, 16)} (%)")
    slider(control, unset_as=None if control_state().values[control.name] else share)


def kept(frame: TableFrame, key: Hashable, compute: Callable[[Progress], T]) -> T:
    """A result from the frame's data. An example's serves every visitor; any other stays in the session."""
    large, key = is_large(frame.data), (frame.data.key, key)

    def in_turn() -> T:
        with turn(large), page_progress() as progress:
            return compute(progress)

    if frame.is_public:
        return RESULTS.get(key, in_turn)
    results = private(Results)
    if key not in results.others:
        results.others = {} if large else dict(list(results.others.items())[1 - KEPT :])
        results.others[key] = in_turn()
    result: T = results.others[key]
    return result


def compared(
    frame: TableFrame,
    run: Callable[..., C],
    choices: FitChoices,
    columns: Mapping[str, Hashable],
    **tuning: int,
) -> C:
    """`run`'s comparison, marked as retuned if these held-out rows have judged other settings on
    these columns.
    """
    data, state = frame.data, control_state()
    question = run.__name__, *columns.items()
    now = data.key, choices, *tuning.items()
    with st.container(gap=None):
        result = kept(
            frame,
            (question, now),
            lambda progress: run(
                data.table, choices, held_out=data.held_out, progress=progress, **columns, **tuning
            ),
        )
    # What was only indicative for a link's sender is no more than that for its reader.
    tainted = frame.linked and state.values[controls.RETUNED.name]
    first = private(Results).first_fits.setdefault(
        (question, (data.held_out or data.table).sha256), None if tainted else now
    )
    state.values[controls.RETUNED.name] = retuned = first != now
    return replace(result, choices=replace(choices, retuned=True)) if retuned else result


@contextmanager
def answering(frame: TableFrame) -> Iterator[None]:
    """Data or settings that give no answer get their reason in its place. The link is kept either way."""
    try:
        yield
    except ValueError as error:
        frame.keep_link()
        callout("bad", "No answer with these settings:", f"{str(error).removesuffix('.')}.")
        st.stop()
    frame.keep_link()


def show_answer(comparison: Comparison, view: Callable[[str], go.Figure], alt: str) -> None:
    """Each method's `view` and their scores side by side, then the finding and whatever puts it in doubt."""
    *sides, last = st.columns([5, 5, 4], gap="xsmall")
    for column, kind in zip(sides, KINDS, strict=True):
        with column:
            outputs.plot(view(kind), kind, f"{comparison.names[kind]}: {alt}")
    with last:
        outputs.plot(
            verdict_figure(comparison), "verdict", f"{comparison.measure}, training against held out"
        )
    finding, indicative = comparison.finding, comparison.status == "indicative"
    with st.container(key="verdict", gap="xsmall"):
        tone: Tone = "doubt" if indicative else "good" if finding.positive else "plain"
        headline(tone, finding.heading + comparison.caveat, finding.detail)
        for warning in comparison.warnings:
            callout("doubt", "Warning.", warning)


def show_footer(frame: TableFrame, comparison: Comparison, method: str) -> None:
    """The small print, the formulas, the numbers and the downloads."""
    small_print(" ".join(comparison.notes))
    outputs.method(method)
    search = comparison.models["kernel"].cv_results_
    outputs.numbers(comparison.table, *([] if search is None else [search]), style="%.4g")
    method_downloads(comparison, frame.data, secrets.token_hex())
