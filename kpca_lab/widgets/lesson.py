"""A student's place in a lesson, tied to the URL, and the widgets that move it.

The link names the lesson and the step. Predictions stay in the session, so no link gives an answer away.
"""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import streamlit as st

from kpca_lab.lessons.claims import CONTROLS
from kpca_lab.lessons.lesson import LETTERS, Step
from kpca_lab.lessons.shelf import Shelf
from kpca_lab.widgets.state import control_state

STYLE = f"<style>{Path(__file__).with_name('lesson.css').read_text(encoding='utf-8')}</style>"


@dataclass
class Place:
    lesson: str = "paper"
    index: int = 0
    # Whether a button has moved it since the last run, which leaves the URL behind.
    moved: bool = False
    # By lesson, step and choices. None if the student looked without predicting.
    predictions: dict[tuple[str, int, tuple[str, ...]], int | None] = field(default_factory=dict)

    def go(self, lesson: str, index: int) -> None:
        self.lesson, self.index, self.moved = lesson, index, True

    def key(self, step: Step) -> tuple[str, int, tuple[str, ...]]:
        return self.lesson, self.index, step.choices

    def forget(self, step: Step) -> None:
        self.predictions.pop(self.key(step), None)


def use_place(shelf: Shelf) -> tuple[Place, str]:
    """Follow the link or the last button, and set the controls. Also, what was wrong with the link; or ''."""
    place: Place = st.session_state.setdefault("lesson_place", Place())
    state, query, problem = control_state(), st.query_params, ""
    name, number = place.lesson, str(place.index + 1)
    if not (place.moved or state.edited) and ("lesson" in query or "step" in query):
        name, number = query.get("lesson", Place.lesson), query.get("step", "1")
    if name not in shelf.lessons:
        problem = shelf.mistakes.get(name, f"There is no lesson called “{name[:60]}”")
        problem, name, number = f"{problem.rstrip('.')} — another lesson is shown instead.", Place.lesson, "1"
    steps = shelf.lessons[name].steps
    if number not in [str(i + 1) for i in range(len(steps))]:
        problem, number = f"The link's step must be from 1 to {len(steps)}, so the first is shown.", "1"
    place.lesson, place.index = name, int(number) - 1
    values = steps[place.index].controls

    if place.moved or problem:
        for control in CONTROLS.values():
            state.edit(control, values[control.name])
        state.revision += 1
    elif not state.edited and any(c.always_linked and c.name not in query for c in CONTROLS.values()):
        # A short link: what it leaves out comes from the step. A whole one leaves out only defaults.
        query.update({c.name: c.format(values[c.name]) for c in CONTROLS.values() if c.name not in query})
        state.link = {}
    place.moved = False
    if (query.get("lesson"), query.get("step")) != (name, number):
        query.update(lesson=name, step=number)
    return place, problem


def prose(text: str, kind: str = "") -> None:
    """A lecturer's paragraphs, as literal text."""
    paragraphs = "".join(f"<p>{escape(part)}</p>" for part in text.split("\n\n"))
    st.html(f'<div class="lesson {kind}">{paragraphs}</div>')


def title(text: str) -> None:
    st.html(f'<h1 class="lesson">{escape(text)}</h1>')


def stepper(shelf: Shelf, place: Place) -> None:
    """Back, a button for each step, Next, and the list of lessons if there are several."""
    name, index, count = place.lesson, place.index, len(shelf.lessons[place.lesson].steps)

    def jump() -> None:
        place.go(name, (st.session_state["lesson_step"] or index + 1) - 1)

    st.session_state["lesson_step"], st.session_state["lesson_name"] = index + 1, name
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.segmented_control(
            "Step", range(1, count + 1), key="lesson_step", on_change=jump, label_visibility="collapsed"
        )
        st.button("Back", key="back", disabled=not index, on_click=place.go, args=(name, index - 1))
        st.button("Next", key="next", disabled=index + 1 == count, on_click=place.go, args=(name, index + 1))
        if len(shelf.lessons) > 1:
            titles = [lesson.title for lesson in shelf.lessons.values()]
            labels = {
                other: lesson.title if titles.count(lesson.title) == 1 else f"{lesson.title} ({other})"
                for other, lesson in shelf.lessons.items()
            }
            st.selectbox(
                "Lesson",
                list(labels),
                format_func=labels.__getitem__,
                key="lesson_name",
                on_change=lambda: place.go(st.session_state["lesson_name"], 0),
                label_visibility="collapsed",
                width=300,
            )


def ask(step: Step, place: Place) -> None:
    """The question. Any choice reveals the step."""
    record, key = place.predictions.__setitem__, place.key(step)
    prose(f"Predict: {step.question}", "question")
    with st.container(gap="xsmall"):
        for i, choice in enumerate(step.choices):
            with st.container(key=f"choice_{i}", horizontal=True, vertical_alignment="center"):
                st.button(LETTERS[i], key=f"predict_{i}", on_click=record, args=(key, i))
                prose(choice)
        st.button(
            "Reveal without predicting", key="reveal", type="tertiary", on_click=record, args=(key, None)
        )
