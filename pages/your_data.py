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
from kpca_lab.hosting.scheduling import page_progress
from kpca_lab.simulation.controls import EVERY_CURVE, LOG_LOG
from kpca_lab.topics.your_data import FORMULAS, TITLE
from kpca_lab.widgets import outputs, views
from kpca_lab.widgets.inputs import menu, number_box, switch
from kpca_lab.widgets.judging import TONES, Judging, judging
from kpca_lab.widgets.outputs import headline, refusal, small_print
from kpca_lab.widgets.presentation import is_shown, presentation
from kpca_lab.widgets.private import withholding_messages
from kpca_lab.widgets.sources import FIRST_EXAMPLE, Loaded
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame, kept, open_table

# By the name in a link: the tab, and what it shows. A second view in a tab has a title, and is folded away.
VIEWS = {
    "components": ("Components", "", views.components),
    "learning-curve": ("More rows", "", views.more_rows),
    "tail": ("Tail", "", views.tail),
    "residuals": ("Residuals", "", views.residuals),
    "spectrum": ("Spectrum", "", views.spectrum),
    "bandwidths": ("Spectrum", "Across bandwidths", views.bandwidths),
    "scores": ("Scores", "", views.scores),
    "rebuilt": ("Scores", "Rows rebuilt from their scores", views.rebuilt),
    "downloads": ("Downloads", "", views.downloads),
    "other-tools": ("Downloads", "The same fit in other tools", views.other_tools),
}
VIEW = Choice(
    "view", "", "", (*((name, view[0]) for name, view in VIEWS.items()), ("stability", "Components"))
)
# A link that is silent on centring is uncentred, and one that names no table has the rings.
LINKED_CENTRING = replace(controls.CENTERED, default=False, always_linked=True)


def verdict(analysis: Analysis, question: Judging) -> None:
    with page_progress() as progress:
        heading, *paragraphs = words.answer_words(analysis, progress)
    paragraphs[-1] += "" if analysis.choices.centered else f" {words.mean_words(analysis)}"
    with st.container(key="verdict", gap="xsmall"):
        headline(TONES.get(words.verdict_status(analysis), "plain"), heading, *paragraphs)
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


def tabs(analysis: Analysis, data: Loaded, chosen: str) -> None:
    def turn() -> None:
        names = [name for name, (tab, _, _) in VIEWS.items() if tab == st.session_state["view"]]
        control_state().edit(VIEW, names[-1] if st.session_state.get(f"open_{names[-1]}") else names[0])

    st.session_state["view"] = current = dict(VIEW.options)[chosen]
    titles = list(dict.fromkeys(tab for _, tab in VIEW.options))
    with st.tabs(titles, key="view", on_change=turn)[titles.index(current)]:
        for name, (tab, title, view) in VIEWS.items():
            if tab == current and not title:
                view(analysis, data)
            elif tab == current:
                st.session_state[f"open_{name}"] = name == chosen
                with st.expander(title, key=f"open_{name}", on_change=turn):
                    if name == chosen:
                        view(analysis, data)


def page() -> None:
    st.title(TITLE, anchor=False)
    state, alone = control_state(), presentation().plot
    state.values.setdefault("centered", not alone)
    frame = open_table(
        FIRST_EXAMPLE if alone else "wine",
        *controls.QUESTION,
        *(LINKED_CENTRING if control is controls.CENTERED else control for control in controls.TUNING),
        controls.GROUP,
        controls.SPLIT,
        controls.RETUNED,
        *controls.DECAY,
        controls.USE,
        controls.FORECAST,
        controls.BACKTEST,
        LOG_LOG,
        EVERY_CURVE,
        VIEW,
        unnamed=FIRST_EXAMPLE,
    )
    data, is_gram = frame.data, state.values["matrix"] == "gram"
    if state.meant_for.get("gram", is_gram) != is_gram and not frame.linked:
        state.values["centered"] = not is_gram
    state.meant_for["gram"] = is_gram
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
        frame.keep_link(with_settings=False)

    tabs(analysis, data, "tail" if alone in ("tail", "nested") else state.values[VIEW.name])
    told_above = {
        *data.table.notes,
        *(data.held_out.notes if data.held_out else ()),
        *analysis.split.notes,
        *analysis.warnings,
    }
    notes = (note for note in analysis.notes if note not in told_above)
    small_print(" ".join([fit_words(analysis), *notes]))
    outputs.method(FORMULAS)


with withholding_messages():
    page()
