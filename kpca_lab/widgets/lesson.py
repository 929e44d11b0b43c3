"""A student's place in a lesson, tied to the URL, and the widgets that move it.

The link names the lesson and the step. Predictions stay in the session, so no link gives an answer away.
"""

from dataclasses import dataclass, field
from html import escape

import streamlit as st

from kpca_lab.controls import write_link
from kpca_lab.lessons.catalogue import Catalogue
from kpca_lab.lessons.lesson import LETTERS, Step
from kpca_lab.lessons.subjects import METHODS, OnPlane, OnSimulation, OnTable
from kpca_lab.topics import Values
from kpca_lab.widgets.presentation import asset, presentation
from kpca_lab.widgets.state import ControlState, control_state

_OF_ANY_STEP = {
    *OnSimulation.controls,
    *OnPlane.controls,
    *(name for plot in METHODS for name in OnTable(plot, "").controls),
}


@dataclass
class Place:
    lesson: str = "first-look"
    index: int = 0
    # Whether a button has moved it since the last run, which leaves the URL behind.
    moved: bool = False
    scope: str = ""  # That of the subject last shown.
    # By lesson, step and choices. None if the student looked without predicting.
    predictions: dict[tuple[str, int, tuple[str, ...]], int | None] = field(default_factory=dict)

    def go(self, lesson: str, index: int) -> None:
        self.lesson, self.index, self.moved = lesson, index, True

    def reveal(self, step: Step, prediction: int | None) -> None:
        """The answer is drawn at the settings that it speaks of, wherever the sliders were."""
        self.predictions[self.key(step)], self.moved = prediction, True

    def values(self, step: Step) -> Values:
        """The step's own settings, before its answer or after."""
        return step.controls if self.key(step) in self.predictions else step.asked_at

    def key(self, step: Step) -> tuple[str, int, tuple[str, ...]]:
        return self.lesson, self.index, step.choices


def use_style() -> None:
    """The style sheet of the lessons page."""
    st.html(
        f"<style>{asset('lesson.css')}{asset('lesson_large.css') if presentation().large else ''}</style>"
    )


def _state(scope: str) -> ControlState:
    """Turn to the values of one kind of subject."""
    st.session_state["control_scope"] = scope
    return control_state()


def use_place(catalogue: Catalogue) -> tuple[Place, str]:
    """Follow the link or the last button, and set the controls. Also, what was wrong with the link; or ''.

    The link to a lesson that does not open stays as it is, for when the file is mended.
    """
    place: Place = st.session_state.setdefault("lesson_place", Place())
    left, query, problem = _state(place.scope), st.query_params, ""
    name, number = place.lesson, str(place.index + 1)
    if not (place.moved or left.edited) and ("lesson" in query or "step" in query):
        name, number = query.get("lesson", "paper"), query.get("step", "1")
    if name not in catalogue.lessons:
        place.lesson, place.moved = name, False
        return place, catalogue.mistakes.get(name, f"There is no lesson called “{name[:60]}”.")
    steps = catalogue.lessons[name].steps
    if number not in [str(i + 1) for i in range(len(steps))]:
        problem, number = f"The link's step must be from 1 to {len(steps)}, so the first is shown.", "1"
    step, elsewhere = steps[int(number) - 1], (place.lesson, place.index) != (name, int(number) - 1)
    place.lesson, place.index, place.scope = name, int(number) - 1, step.subject.scope
    state, values = _state(place.scope), place.values(step)
    controls = step.subject.linked(values).values()
    if state is not left:  # A slider that both kinds have must not take the change for none.
        state.revision = max(state.revision, left.revision) + 1
    if elsewhere:  # The same query may mean other values here.
        state.link = {}

    here = {"lesson": name, "step": number, "edition": step.edition}
    # A link from before the step was edited holds the settings that it had then.
    if place.moved or problem or query.get("edition", step.edition) != step.edition:
        for control in controls:
            state.edit(control, values[control.name])
        state.revision += 1
        # In one change, so that the browser's history never holds this step with another's controls.
        others = {other: query.get_all(other) for other in query if other not in _OF_ANY_STEP}
        query.from_dict({**write_link(controls, values), **others, **here})
    elif not state.edited and any(c.always_linked and c.name not in query for c in controls):
        # A short link: what it leaves out comes from the step. A whole one leaves out only defaults.
        query.update({c.name: c.format(values[c.name]) for c in controls if c.name not in query})
        state.link = {}
    place.moved = False
    if {key: query.get(key) for key in here} != here:
        query.update(here)
    return place, problem


def prose(text: str, kind: str = "") -> None:
    """A lecturer's paragraphs, as literal text."""
    paragraphs = "".join(f"<p>{escape(part)}</p>" for part in text.split("\n\n"))
    st.html(f'<div class="lesson {kind}">{paragraphs}</div>')


def title(text: str) -> None:
    st.html(f'<h1 class="lesson">{escape(text)}</h1>')


def stepper(catalogue: Catalogue, place: Place) -> None:
    """A button for each step, Back and Next."""
    name, index, count = place.lesson, place.index, len(catalogue.lessons[place.lesson].steps)

    def jump() -> None:
        place.go(name, (st.session_state["lesson_step"] or index + 1) - 1)

    st.session_state["lesson_step"] = index + 1
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.segmented_control(
            "Step", range(1, count + 1), key="lesson_step", on_change=jump, label_visibility="collapsed"
        )
        st.button("Back", key="back", disabled=not index, on_click=place.go, args=(name, index - 1))
        st.button("Next", key="next", disabled=index + 1 == count, on_click=place.go, args=(name, index + 1))


def next_button(catalogue: Catalogue, place: Place) -> None:
    """At the foot of a step: on to the next, or after the last to the next lesson."""
    names = list(catalogue.lessons)
    if place.index + 1 < len(catalogue.lessons[place.lesson].steps):
        st.button(
            "Next step", key="onward", type="primary", on_click=place.go, args=(place.lesson, place.index + 1)
        )
    elif later := names[names.index(place.lesson) + 1 :]:
        st.button("Next lesson", key="onward", type="primary", on_click=place.go, args=(later[0], 0))


def lesson_menu(catalogue: Catalogue, place: Place) -> None:
    """The list of lessons."""
    titles = [lesson.title for lesson in catalogue.lessons.values()]
    labels = {
        name: lesson.title if titles.count(lesson.title) == 1 else f"{lesson.title} ({name})"
        for name, lesson in catalogue.lessons.items()
    }
    st.session_state["lesson_name"] = place.lesson if place.lesson in labels else None
    st.selectbox(
        "Lesson",
        list(labels),
        0 if place.lesson in labels else None,
        format_func=labels.__getitem__,
        key="lesson_name",
        on_change=lambda: place.go(st.session_state["lesson_name"] or place.lesson, 0),
        width=280,
        label_visibility="collapsed",
    )


def ask(step: Step, place: Place) -> None:
    """The question. Any choice reveals the step."""
    prose(f"Predict: {step.question}", "question")
    with st.container(gap="xsmall"):
        for i, choice in enumerate(step.choices):
            with st.container(key=f"choice_{i}", horizontal=True, vertical_alignment="center"):
                st.button(LETTERS[i], key=f"predict_{i}", on_click=place.reveal, args=(step, i))
                prose(choice)
        st.button(
            "Reveal without predicting",
            key="reveal",
            type="tertiary",
            on_click=place.reveal,
            args=(step, None),
        )
