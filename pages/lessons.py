"""A guided path: each step sets the controls, asks for a prediction, then shows the plot and what it says."""

from collections.abc import Callable

import streamlit as st

from kpca_lab.lessons.catalogue import read_catalogue
from kpca_lab.lessons.claims import filled
from kpca_lab.lessons.subjects import OnPlane, OnTable, differences
from kpca_lab.settings import settings
from kpca_lab.widgets.downloads import publish_button
from kpca_lab.widgets.lesson import ask, lesson_menu, next_button, prose, stepper, title, use_place, use_style
from kpca_lab.widgets.lesson_views import VIEWS, draw_plots, named
from kpca_lab.widgets.outputs import callout, small_print
from kpca_lab.widgets.presentation import keep_nearby
from kpca_lab.widgets.state import control_state, page_store, use_controls

use_style()
catalogue = read_catalogue(settings().lessons_folder)
place, problem = use_place(catalogue)
if place.lesson not in catalogue.lessons:
    title("This lesson cannot be shown")
    callout("bad", "That link cannot be followed.", problem)
    st.button("Try again", key="retry", help="The link is kept, and will work once the file is mended.")
    lesson_menu(catalogue, place)
    st.stop()
lesson = catalogue.lessons[place.lesson]
step = lesson.steps[place.index]
with st.container(
    key="heading", horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
):
    with st.container(width="content"):
        title(step.title)
    with st.container(width="content", horizontal=True, vertical_alignment="center", gap="xsmall"):
        lesson_menu(catalogue, place)
        stepper(catalogue, place)
use_controls(*step.subject.linked(place.values(step)).values())
revealed = place.key(step) in place.predictions
pictures_first = isinstance(step.subject, OnPlane)
keep_nearby(step.sliders if revealed or pictures_first else ())
if pictures_first or (isinstance(step.subject, OnTable) and step.names_sliders):  # It has no other controls.
    st.html('<style>@media (min-width: 769px) { [data-testid="stSidebar"] { display: none; } }</style>')
body, store = st.container(key="step", gap="xsmall"), page_store()


def show_question() -> None:
    scene = step.subject.opening(
        control_state().values if pictures_first else step.controls, step.before, store
    )
    picture, words = st.columns(2) if len(scene.plots) == 1 else (st.container(), st.container())
    with picture, st.container(key="scene", gap="xsmall"):
        names = "before" if step.before else "picture", "picture_2", "picture_3"
        draw_plots(named(scene, names).plots, scene.height)
    with words:
        prose(step.text)
        ask(step, place)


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
        if moved := differences(step.subject, control_state().values, step.controls):
            here = place.lesson, place.index
            st.button("Restore the step's settings", key="restore", on_click=place.go, args=here)
            small_print(f"The plot and its sentence follow your {moved}. The question and its answer do not.")


def ask_again() -> None:
    place.predictions.pop(place.key(step), None)
    place.go(place.lesson, place.index)  # The question is about the step's own settings.


def show_revealed(draw: Callable[[], None], link: str) -> None:
    show_answer(place.predictions[place.key(step)])
    with st.container(key="scene", gap="xsmall"):
        draw()
    show_way_back()
    with st.container(horizontal=True):
        next_button(catalogue, place)
        st.button("Ask again", key="again", on_click=ask_again)
        if link:
            st.link_button("Open the full page", link)


with body:
    if problem:
        callout("bad", "That link cannot be followed.", problem)
    for remark in lesson.remarks(place.index):
        callout("doubt", "A mistake in the lesson's file.", remark)
    view = VIEWS[type(step.subject)](step.subject, step, store, revealed)
    if revealed:
        show_revealed(*view)
    else:
        show_question()
        next_button(catalogue, place)
    small_print(f"{lesson.title} · Step {place.index + 1} of {len(lesson.steps)}")
    publish_button(lesson, place.lesson)

if catalogue.mistakes:
    with st.expander(f"For the lecturer: mistakes in the lessons folder ({len(catalogue.mistakes)})"):
        for mistake in catalogue.mistakes.values():
            small_print(mistake)
