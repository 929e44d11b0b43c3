"""A guided path: each step sets the controls, asks for a prediction, then shows the plot and what it says."""

from contextlib import nullcontext

import streamlit as st

from kpca_lab.lessons.catalogue import read_catalogue
from kpca_lab.lessons.claims import filled
from kpca_lab.lessons.scenes import SCENES
from kpca_lab.settings import settings
from kpca_lab.simulation.description import Simulation
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.lesson import ask, lesson_menu, prose, stepper, title, use_place, use_style
from kpca_lab.widgets.lesson_views import VIEWS, View, differences
from kpca_lab.widgets.state import control_state, use_controls
from kpca_lab.widgets.text import callout, small_print

use_style()
catalogue = read_catalogue(settings().lessons_folder)
place, problem = use_place(catalogue)
lesson = catalogue.lessons[place.lesson]
step = lesson.steps[place.index]
with st.container(
    key="heading", horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
):
    with st.container(width="content"):
        title(step.title)
    with st.container(width="content"):
        stepper(catalogue, place)
use_controls(*step.subject.linked(step.controls).values())
revealed = place.key(step) in place.predictions
body, store = st.container(key="step", gap="xsmall"), page_store()


def show_question() -> None:
    left, right = st.columns(2) if step.before else (nullcontext(), nullcontext())
    with left:
        prose(step.text)
        ask(step, place)
    if step.before:
        with right:
            scene = SCENES["spectrum"](store, Simulation.from_values(step.before), 1)
            small_print(f"Before: {differences(step, step.before, step.controls)}")
            alt, figure = next(iter(scene.figures.items()))
            outputs.plot(figure, "before", alt)


def show_answer(prediction: int | None) -> None:
    right, chosen = step.choices[step.answer].rstrip("."), step.choices[prediction or 0].rstrip(".")
    small_print(step.question + ("" if prediction in (None, step.answer) else f" You predicted: {chosen}."))
    explanation = filled(step.explanation, step.controls, store, step.subject).replace("\n\n", "\n")
    if prediction == step.answer:
        callout("good", f"As you predicted: {right}.", explanation)
    else:
        callout("plain" if prediction is None else "doubt", f"The answer: {right}.", explanation)
    with st.container():
        for objection in lesson.objections(place.index, store):
            callout("bad", "Do not rely on this answer.", objection)


def show_way_back() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if moved := differences(step, control_state().values, step.controls):
            here = place.lesson, place.index
            st.button("Restore the step's settings", key="restore", on_click=place.go, args=here)
            small_print(f"The plot and its sentence follow your {moved}. The question and its answer do not.")


def ask_again() -> None:
    place.predictions.pop(place.key(step), None)
    place.go(place.lesson, place.index)  # The question is about the step's own settings.


def show_revealed(view: View) -> None:
    show_answer(place.predictions[place.key(step)])
    view.draw()
    show_way_back()
    with st.container(horizontal=True):
        st.button("Ask again", key="again", on_click=ask_again)
        if view.link:
            st.link_button("Open the full page", view.link)
    if view.notes:
        small_print(view.notes)


with body:
    if problem:
        callout("bad", "That link cannot be followed.", problem)
    view = VIEWS[type(step.subject)](step.subject, step, store, revealed)
    if revealed:
        show_revealed(view)
    else:
        show_question()
    small_print(f"{lesson.title} · Step {place.index + 1} of {len(lesson.steps)}")
    lesson_menu(catalogue, place)
if catalogue.mistakes:
    with st.expander(f"For the lecturer: mistakes in the lessons folder ({len(catalogue.mistakes)})"):
        for mistake in catalogue.mistakes.values():
            small_print(mistake)
