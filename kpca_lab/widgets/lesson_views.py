"""The controls and the plots of a lesson's step, for each kind of subject."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from kpca_lab._internals.plotly import LazyFigure
from kpca_lab.analysis.controls import in_effect
from kpca_lab.lessons.lesson import Step
from kpca_lab.lessons.plane import NEW_X, NEW_Y
from kpca_lab.lessons.scenes import Scene
from kpca_lab.lessons.subjects import OnPlane, OnSimulation, OnTable
from kpca_lab.methods.comparison import KINDS
from kpca_lab.reading import EXAMPLES
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store
from kpca_lab.topics.tail import EIGENFUNCTION
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.handles import follow_handles
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.method_page import draw_controls, draw_dials
from kpca_lab.widgets.nearby import draw_nearby, is_narrow
from kpca_lab.widgets.presentation import presentation
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.text import callout, small_print

LIVE_PLOTS = ("spectrum", "theorem6", "bounds")  # The others cost too much to follow a drag.


class View(NamedTuple):
    """What a step shows once it is revealed."""

    draw: Callable[[], None] = lambda: None
    link: str = ""  # To the subject's own page.


def draw_scene(scene: Scene, names: list[str], plot: Callable[..., None] = outputs.plot) -> None:
    """The plots side by side, and the step's controls under them. On a phone, under the first."""
    count = len(scene.figures)
    widths = [3, 2] if count == 2 and not scene.captions else [1] * max(count, 1)
    places = st.columns(widths, gap="xsmall") if count > 1 else [st.container()]
    for i, (place, (alt, figure)) in enumerate(zip(places, scene.figures.items(), strict=False)):
        with place, st.container(gap="xsmall"):
            if scene.captions:
                st.container(key="now" if i else "before").caption(scene.captions[i])
            spec, height = (
                figure.to_dict(),
                scene.height - 30 * bool(scene.captions) - 30 * presentation().large,
            )
            plot(LazyFigure({**spec, "layout": {**spec["layout"], "height": height}}), names[i], alt)
            if is_narrow() and (i or not scene.captions):  # With “Before” and “Now”, the second comes first.
                draw_nearby()
    draw_nearby()


def _numbered(plot: str) -> list[str]:
    return [f"{plot}_{i}" for i in (1, 2, 3)]


def _simulation_view(subject: OnSimulation, step: Step, store: Store, revealed: bool) -> View:
    values = control_state().values
    now = simulation_sidebar(live=revealed and subject.plot in LIVE_PLOTS)

    def scene_at(simulation: Simulation) -> Scene:
        return subject.scene(values | simulation.values, step.controls, step.before, store)

    def frame_at(moved: Simulation) -> live.Frame:
        scene = scene_at(moved)
        figures = list(scene.figures.values())
        draws = {
            name: partial(figures.__getitem__, i)
            for i, name in enumerate(_numbered(subject.plot)[: len(figures)])
        }
        return live.Frame(draws, scene.sentence)

    def draw() -> None:
        if subject.plot == "eigenfunctions":
            with st.sidebar:
                slider(EIGENFUNCTION)
        draw_scene(scene := scene_at(now), _numbered(subject.plot), live.plot)
        live.follow_sliders(scene.sentence, frame_at)

    return View(draw)


def _table_view(subject: OnTable, step: Step, store: Store, _: bool) -> View:
    values, example = control_state().values, EXAMPLES[subject.table]
    shown = step.sliders if step.names_sliders else subject.controls
    for reason in (unmet := subject.unmet(values, store)):
        callout("bad", "No answer with these settings:", f"{reason.removesuffix('.')}.")
    with st.sidebar, st.container(gap="xsmall"):
        st.header(example.label, anchor=False)
        if not unmet:
            draw_dials(subject.method, subject.result(values, store), shown)
        draw_controls([c for c in (*subject.method.tuning, *in_effect(values)) if c.name in shown])
    if unmet:
        return View(draw_nearby)
    retuned = subject.fit_key(values) != subject.fit_key(step.controls)
    link = subject.link(values, retuned=retuned) + "&large=true" * presentation().large
    return View(partial(_draw_still, step, store, [*KINDS, "verdict"]), link)


def _plane_view(subject: OnPlane, step: Step, store: Store, _: bool) -> View:
    state = control_state()

    def move(index: int, x: float, y: float, tapped: bool) -> None:
        for control, place in ((NEW_X, x), (NEW_Y, y)):
            state.edit(control, round(min(max(place, control.low), control.high)))
        state.revision += 1

    draw_controls(subject.controls[name] for name in step.sliders)
    follow_handles(move)
    return View(partial(_draw_still, step, store, _numbered(subject.plot)))


def _draw_still(step: Step, store: Store, names: list[str]) -> None:
    scene = step.subject.scene(control_state().values, step.controls, step.before, store)
    draw_scene(scene, names)
    st.container(key="sentence").markdown(scene.sentence)
    for warning in scene.warnings:
        callout("doubt", "Warning.", warning)
    if scene.notes:
        small_print(scene.notes)


# Each asks for its controls at once. The last argument is whether the step is revealed.
VIEWS: dict[type, Callable[[Any, Step, Store, bool], View]] = {
    OnSimulation: _simulation_view,
    OnTable: _table_view,
    OnPlane: _plane_view,
}
