"""A guided path: each step sets the controls, asks for a prediction, then shows the plot and what it says."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from kpca_lab.lessons.catalogue import read_shelf
from kpca_lab.lessons.claims import filled
from kpca_lab.lessons.scenes import SCENES, Scene, comparison, trial_scene
from kpca_lab.lessons.trials import Trial
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import KINDS
from kpca_lab.settings import settings
from kpca_lab.simulation.description import Simulation
from kpca_lab.topics.tail import EIGENFUNCTION
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.lesson import (
    ask,
    lesson_menu,
    linked_controls,
    prose,
    stepper,
    title,
    use_place,
    use_style,
)
from kpca_lab.widgets.lesson_trial import trial_sidebar
from kpca_lab.widgets.presentation import presentation
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls
from kpca_lab.widgets.text import callout, small_print

PLOT_HEIGHT = 360  # So that the answer, the plot and its sentence share a laptop's screen.
LIVE_PLOTS = ("spectrum", "theorem6", "bounds")  # The others cost too much to follow a drag.

use_style()
shelf = read_shelf(settings().lessons_folder)
place, problem = use_place(shelf)
lesson = shelf.lessons[place.lesson]
step = lesson.steps[place.index]
with st.container(
    key="heading", horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"
):
    with st.container(width="content"):
        title(step.title)
    with st.container(width="content"):
        stepper(shelf, place)
controls = linked_controls(step)
use_controls(*controls.values())
revealed = place.key(step) in place.predictions
values = control_state().values
if step.trial is None:
    now = simulation_sidebar(live=revealed and step.plot in LIVE_PLOTS)
body, store = st.container(key="step", gap="xsmall"), page_store()


def differences(these: Mapping[str, Any], others: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} = {c.format(these[name])}" for name, c in controls.items() if these[name] != others[name]
    )


def show_question() -> None:
    if step.before is None:
        prose(step.text)
        ask(step, place)
        return
    left, right = st.columns(2)
    with left:
        prose(step.text)
        ask(step, place)
    with right:
        scene = SCENES["spectrum"](store, Simulation.from_values(step.before), 1)
        small_print(f"Before: {differences(step.before, step.controls)}")
        alt, figure = next(iter(scene.figures.items()))
        outputs.plot(figure, "before", alt)


def show_answer(prediction: int | None) -> None:
    right, chosen = step.choices[step.answer].rstrip("."), step.choices[prediction or 0].rstrip(".")
    small_print(step.question + ("" if prediction in (None, step.answer) else f" You predicted: {chosen}."))
    explanation = filled(step.explanation, step.controls, store, step.trial).replace("\n\n", "\n")
    if prediction == step.answer:
        callout("good", f"As you predicted: {right}.", explanation)
    else:
        callout("plain" if prediction is None else "doubt", f"The answer: {right}.", explanation)
    with st.container():
        for objection in lesson.objections(place.index, store):
            callout("bad", "Do not rely on this answer.", objection)


def scene_at(simulation: Simulation) -> Scene:
    if step.before is not None:
        return comparison(store, Simulation.from_values(step.before), simulation)
    return SCENES[step.plot](store, simulation, int(values[EIGENFUNCTION.name]))


def frame_at(moved: Simulation) -> live.Frame:
    scene = scene_at(moved)
    figures = list(scene.figures.values())
    draws = {f"{step.plot}_{i + 1}": partial(figures.__getitem__, i) for i in range(len(figures))}
    return live.Frame(draws, scene.sentence)


def show_scene() -> None:
    height = PLOT_HEIGHT + 40 * (step.plot == "bounds")  # Its six curves lie close together.
    if step.plot == "eigenfunctions":
        height -= 40 * presentation().large  # The slider takes room.
        with st.container(width=320):
            slider(EIGENFUNCTION)
    scene, headings = scene_at(now), []
    if step.before is not None:
        headings = [f"Before: {differences(step.before, values)}", f"Now: {differences(values, step.before)}"]
    columns = st.columns([3, 2] if len(scene.figures) == 2 and not headings else len(scene.figures) or 1)
    for i, (alt, figure) in enumerate(scene.figures.items()):
        with columns[i], st.container(gap="xsmall"):
            if headings:
                st.container(key=("before", "now")[i]).caption(headings[i].removesuffix(": "))
            figure.layout.height = height - 30 * bool(headings)
            live.plot(figure, f"{step.plot}_{i + 1}", alt)
    live.follow_sliders(scene.sentence, frame_at)


def tried(trial: Trial) -> Comparison:
    """The comparison at the present values. Any fit but the step's is a second try on the held-out rows."""
    result = trial.result(values, store)
    retuned = trial.fit_key(values) != trial.fit_key(step.controls)
    return replace(result, choices=replace(result.choices, retuned=retuned))


def show_trial(result: Comparison) -> None:
    scene = trial_scene(result, values)
    with st.container(key="trial"):  # lesson.css lays these out.
        for name, (alt, figure) in zip((*KINDS, "verdict"), scene.figures.items(), strict=True):
            figure.layout.height = PLOT_HEIGHT
            outputs.plot(figure, name, alt)
        st.container(key="sentence").markdown(scene.sentence)
    for warning in result.warnings:
        callout("doubt", "Warning.", warning)


def show_way_back() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if moved := differences(values, step.controls):
            st.button(
                "Restore the step's settings",
                key="restore",
                on_click=place.go,
                args=(place.lesson, place.index),
            )
            small_print(f"The plot and its sentence follow your {moved}. The question and its answer do not.")


def ask_again() -> None:
    place.forget(step)
    place.go(place.lesson, place.index)  # The question is about the step's own settings.


def show_revealed(result: Comparison | None) -> None:
    show_answer(place.predictions[place.key(step)])
    if result:
        show_trial(result)
    elif step.trial is None:
        show_scene()
    show_way_back()
    with st.container(horizontal=True):
        st.button("Ask again", key="again", on_click=ask_again)
        if step.trial and result:
            link = step.trial.link(values, retuned=result.choices.retuned)
            st.link_button("Open the full page", link + "&large=true" * presentation().large)
    if result:
        small_print(" ".join(result.notes))


with body:
    if problem:
        callout("bad", "That link cannot be followed.", problem)
    result = None
    if step.trial:
        try:
            result = tried(step.trial)
        except ValueError as error:
            callout("bad", "No answer with these settings:", f"{str(error).removesuffix('.')}.")
        trial_sidebar(step.trial, step.sidebar, result)
    if revealed:
        show_revealed(result)
    else:
        show_question()
    small_print(f"{lesson.title} · Step {place.index + 1} of {len(lesson.steps)}")
    lesson_menu(shelf, place)
if shelf.mistakes:
    with st.expander(f"For the lecturer: mistakes in the lessons folder ({len(shelf.mistakes)})"):
        for mistake in shelf.mistakes.values():
            small_print(mistake)
