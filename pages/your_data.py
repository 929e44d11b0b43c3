"""How many components of a user's own table survive new data."""

from dataclasses import replace

import streamlit as st

from kpca_core.common import Progress
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis, Choices, analyze_table, controls, explore_table, words
from kpca_lab.analysis.choices import choices_from
from kpca_lab.analysis.matrix import matrix_limits
from kpca_lab.analysis.pipeline import previews
from kpca_lab.controls import Choice
from kpca_lab.simulation.controls import EVERY_CURVE, LOG_LOG
from kpca_lab.topics.your_data import FORMULAS, TITLE
from kpca_lab.widgets import outputs, views
from kpca_lab.widgets.inputs import menu, number_box, switch
from kpca_lab.widgets.judging import TONES, Judging, judging
from kpca_lab.widgets.outputs import headline, refusal, small_print
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.private import withholding_messages
from kpca_lab.widgets.sources import FIRST_EXAMPLE
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame, kept, open_table

VIEWS = {
    "Tail": views.tail,
    "Residuals": views.residuals,
    "Spectrum": views.spectrum,
    "Stability": views.stability,
    "Learning curve": views.learning_curve,
    "Scores": views.scores,
    "Rebuilt": views.rebuilt,
    "Bandwidths": views.bandwidths,
    "Other tools": views.other_tools,
    "Downloads": views.downloads,
}
VIEW = Choice("view", "", "", tuple((name.lower().replace(" ", "-"), name) for name in VIEWS))


def verdict(analysis: Analysis, question: Judging) -> None:
    heading, detail = words.verdict_words(analysis)
    with st.container(key="verdict", gap="xsmall"):
        tone = TONES.get(words.verdict_status(analysis), "plain")
        headline(tone, heading, f"{detail} {words.mean_words(analysis)}")
        if question.is_exploring and not analysis.is_indefinite:
            question.offer(*matrix_limits(analysis.study.kernel, analysis.choices))
        elif analysis.choices.retuned:
            question.way_back(controls.TUNING)
        question.warn(analysis.warnings)


def fit_words(analysis: Analysis) -> str:
    split = analysis.split
    judged = "" if analysis.is_explored else f" and judged on {len(split.held_out.rows):,} others"
    fit = f"Fitted on {len(split.train.rows):,} rows{judged}"
    return f"{fit}." if analysis.b is None else f"{fit}, with b = {analysis.b:.6g}."


def sidebar(frame: TableFrame) -> Choices:
    """Draw the controls, and read them."""
    values = control_state().values
    if any(is_shown(control.name) for control in controls.QUESTION):
        st.subheader("The question", anchor=False)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        number_box(controls.KEEP, 1.0, percent=True)
        number_box(controls.DELTA, 0.01)
    number_box(controls.COMPONENTS, 10)
    if any(is_shown(control.name) for control in controls.TUNING):
        st.subheader("The fit", anchor=False)
        st.caption("Changing these after seeing a verdict makes it indicative only.")
    if values["matrix"] != "features" or len(frame.data.table.columns) >= len(frame.data.table.frame):
        menu(controls.MATRIX)
    if values["matrix"] == "features":
        menu(controls.ANY_KERNEL)
        for name in KERNELS[values["kernel"]].uses:
            shape = controls.SHAPES.get(name, controls.B)
            number_box(shape, 1 if shape.whole else 0.01 if shape.unset else 0.25)
        switch(controls.STANDARDIZE)
    elif values["matrix"] == "gram" and switch(controls.PAIRWISE):
        number_box(controls.RADIUS_SQUARED, 1.0)
    if values["matrix"] != "distance":
        switch(controls.CENTERED)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        share = replace(controls.HELD_OUT_SHARE, label="Hold out")
        number_box(share, 5.0, percent=True, disabled=frame.data.held_out is not None)
        number_box(controls.SPLIT_SEED, 1)
    own = {control.name: values[control.name] for control in (*controls.QUESTION, *controls.TUNING)}
    return choices_from(own | {name: values[name] or None for name in ("b", "radius_squared")})


def answer(frame: TableFrame, question: Judging) -> Analysis:
    """The analysis, or while it is explored that of the training rows. A large one has previews first."""
    data, choices, meanwhile = frame.data, question.choices, st.empty()
    table = question.table if question.is_exploring else data.table

    def compute(progress: Progress) -> Analysis:
        for rows, tail in previews(table, choices, data.held_out, progress):
            with meanwhile.container():
                views.preview(rows, tail)
        if question.is_exploring:
            return explore_table(table, choices, progress)
        return analyze_table(table, choices, held_out=data.held_out, progress=progress)

    analysis = kept(frame, ("components", choices, question.is_exploring), compute)
    meanwhile.empty()
    if question.is_exploring or not question.is_retuned(analysis, controls.TUNING):
        return analysis
    validity = dict.fromkeys(analysis.validity, "indicative")  # Nothing need be fitted again.
    return replace(analysis, choices=replace(choices, retuned=True), validity=validity)


def page() -> None:
    st.title(TITLE, anchor=False)
    frame = open_table(
        FIRST_EXAMPLE,
        *controls.QUESTION,
        *controls.TUNING,
        controls.GROUP,
        controls.SPLIT,
        controls.RETUNED,
        *controls.DECAY,
        controls.USE,
        LOG_LOG,
        EVERY_CURVE,
        VIEW,
    )
    data, state = frame.data, control_state()
    with frame.sidebar:
        choices = sidebar(frame)
    try:
        question = judging(frame, "components", choices)
        with st.container(gap=None):
            verdict(analysis := answer(frame, question), question)
    except ValueError as error:
        refusal("No verdict with these settings:", f"{str(error).removesuffix('.')}.", str(error))
        return
    finally:
        frame.keep_link(FIRST_EXAMPLE, with_settings=False)

    def turn_to_tab() -> None:
        state.edit(VIEW, next(slug for slug, name in VIEW.options if name == st.session_state["view"]))

    st.session_state["view"] = dict(VIEW.options)[state.values[VIEW.name]]
    for tab, view in zip(
        st.tabs(list(VIEWS), key="view", on_change=turn_to_tab), VIEWS.values(), strict=True
    ):
        if tab.open:
            with tab:
                view(analysis, data)
    told_above = {
        *data.table.notes,
        *(data.held_out.notes if data.held_out else ()),
        *analysis.split.notes,
        *analysis.warnings,
    }
    small_print(" ".join([fit_words(analysis), *(note for note in analysis.notes if note not in told_above)]))
    outputs.method(FORMULAS)


with withholding_messages():
    page()
