"""The controls and the plots of a lesson's step, for each kind of subject."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from kpca_lab.analysis.controls import in_effect
from kpca_lab.figures.parts import with_height
from kpca_lab.lessons.lesson import Step
from kpca_lab.lessons.plane import NEW_X, NEW_Y
from kpca_lab.lessons.scenes import HEIGHT
from kpca_lab.lessons.subjects import OnPlane, OnSimulation, OnTable
from kpca_lab.methods.comparison import KINDS
from kpca_lab.reading import EXAMPLES
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.topics import Plot, Section
from kpca_lab.topics.tail import EIGENFUNCTION
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.inputs import follow_handles, slider
from kpca_lab.widgets.method_page import draw_controls, draw_dials
from kpca_lab.widgets.outputs import callout
from kpca_lab.widgets.presentation import draw_nearby, is_narrow, presentation
from kpca_lab.widgets.simulation import about_process, simulation_sidebar
from kpca_lab.widgets.state import control_state

LIVE_PLOTS = ("spectrum", "spreading", "theorem6", "bounds")  # The others cost too much to follow a drag.


Reveal = tuple[Callable[[], None], str]  # What draws a step's answer, and any link to its subject's own page.


def draw_plots(plots: Sequence[Plot], height: int = 0, *, edition: int = 0) -> None:
    """Side by side, with the step's controls under them. On a phone, those go under the first."""
    count, has_captions = len(plots), any(plot.caption for plot in plots)
    widths = [3, 2] if count == 2 and not has_captions else [1] * count
    places = st.columns(widths, gap="xsmall") if count > 1 else [st.container()]
    height = (height or HEIGHT) - 30 * (has_captions + presentation().large)
    for i, (place, (name, alt, figure, caption)) in enumerate(zip(places, plots, strict=False)):
        with place, st.container(gap="xsmall"):
            if caption:
                st.container(key="now" if i else "before").caption(caption)
            outputs.plot(with_height(figure, height), name, alt, edition=edition)
            if is_narrow() and (i or not caption):  # With “Before” and “Now”, the second comes first.
                draw_nearby()
    draw_nearby()


def named(scene: Section, names: Sequence[str] | str) -> Section:
    """With the plots under the `names` that links know them by. One name is numbered."""
    names = [f"{names}_{i}" for i in (1, 2, 3)] if isinstance(names, str) else names
    return scene._replace(plots=[p._replace(name=name) for p, name in zip(scene.plots, names, strict=False)])


def _simulation_view(subject: OnSimulation, step: Step, store: Store, revealed: bool) -> Reveal:
    values = control_state().values
    now = simulation_sidebar(live=revealed and subject.plot in LIVE_PLOTS)

    def scene_at(simulation: Simulation) -> Section:
        scene = subject.scene(values | simulation.values, step.controls, step.before, store)
        return named(scene, subject.plot)

    def draw() -> None:
        if subject.plot == "eigenfunctions":
            with st.sidebar:
                slider(EIGENFUNCTION)
        live.follow_sliders(scene_at(now), scene_at, draw_plots)
        about_process(now)

    return draw, ""


def _table_view(subject: OnTable, step: Step, store: Store, _: bool) -> Reveal:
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
        return draw_nearby, ""
    retuned = subject.fit_key(values) != subject.fit_key(step.controls)
    link, large = subject.link(values, retuned=retuned), "&large=true" if presentation().large else ""
    return partial(_draw_still, step, store, [*KINDS, "verdict"]), link + large


def _plane_view(subject: OnPlane, step: Step, store: Store, _: bool) -> Reveal:
    state = control_state()

    def move(index: int, x: float, y: float, tapped: bool) -> None:
        for control, place in ((NEW_X, x), (NEW_Y, y)):
            state.edit(control, round(min(max(place, control.low), control.high)))
        state.revision += 1

    draw_controls(subject.controls[name] for name in step.sliders)
    follow_handles(move)
    return partial(_draw_still, step, store, subject.plot), ""


def _draw_still(step: Step, store: Store, names: Sequence[str] | str) -> None:
    scene = step.subject.scene(control_state().values, step.controls, step.before, store)
    draw_plots(named(scene, names).plots, scene.height)
    st.container(key="sentence").markdown(scene.sentence)
    for warning in scene.warnings:
        callout("doubt", "Warning.", warning)
    outputs.notes(*scene.notes)


# Each asks for its controls at once. The last argument is whether the step is revealed.
VIEWS: dict[type, Callable[[Any, Step, Store, bool], Reveal]] = {
    OnSimulation: _simulation_view,
    OnTable: _table_view,
    OnPlane: _plane_view,
}
