"""The sidebar and the plots of a lesson's step, for each kind of subject."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from kpca_lab.analysis.controls import in_effect
from kpca_lab.lessons.lesson import Step
from kpca_lab.lessons.scenes import SCENES, Scene, comparison, table_scene
from kpca_lab.lessons.subjects import OnSimulation, OnTable
from kpca_lab.methods import Comparison
from kpca_lab.methods.comparison import KINDS
from kpca_lab.reading import EXAMPLES
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store
from kpca_lab.topics.comparison import Values
from kpca_lab.topics.tail import EIGENFUNCTION
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.method_page import draw_controls, draw_dials
from kpca_lab.widgets.presentation import presentation
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.text import callout

PLOT_HEIGHT = 360  # So that the answer, the plot and its sentence share a laptop's screen.
LIVE_PLOTS = ("spectrum", "theorem6", "bounds")  # The others cost too much to follow a drag.


class View(NamedTuple):
    """What a step shows once it is revealed."""

    draw: Callable[[], None] = lambda: None
    link: str = ""  # To the subject's own page.
    notes: str = ""


def differences(step: Step, these: Values, others: Values) -> str:
    changed = [c for c in step.subject.controls.values() if these[c.name] != others[c.name]]
    return ", ".join(f"{c.name} = {c.format(these[c.name])}" for c in changed)


def _simulation_view(subject: OnSimulation, step: Step, store: Store, revealed: bool) -> View:
    plot, before, values = subject.plot, step.before, control_state().values
    now = simulation_sidebar(live=revealed and plot in LIVE_PLOTS)

    def scene_at(simulation: Simulation) -> Scene:
        if before:
            return comparison(store, Simulation.from_values(before), simulation)
        return SCENES[plot](store, simulation, int(values[EIGENFUNCTION.name]))

    def frame_at(moved: Simulation) -> live.Frame:
        scene = scene_at(moved)
        figures = list(scene.figures.values())
        draws = {f"{plot}_{i + 1}": partial(figures.__getitem__, i) for i in range(len(figures))}
        return live.Frame(draws, scene.sentence)

    def draw() -> None:
        height = PLOT_HEIGHT + 40 * (plot == "bounds")  # Its six curves lie close together.
        if plot == "eigenfunctions":
            height -= 40 * presentation().large  # The slider takes room.
            with st.container(width=320):
                slider(EIGENFUNCTION)
        scene = scene_at(now)
        columns = st.columns([3, 2] if len(scene.figures) == 2 and not before else len(scene.figures) or 1)
        for i, (alt, figure) in enumerate(scene.figures.items()):
            with columns[i], st.container(gap="xsmall"):
                if before:
                    when, these, others = (("Before", before, values), ("Now", values, before))[i]
                    changed = differences(step, these, others)
                    st.container(key=when.lower()).caption(f"{when}: {changed}" if changed else when)
                figure.layout.height = height - 30 * bool(before)
                live.plot(figure, f"{plot}_{i + 1}", alt)
        live.follow_sliders(scene.sentence, frame_at)

    return View(draw)


def _table_view(subject: OnTable, step: Step, store: Store, _: bool) -> View:
    values, example, result = control_state().values, EXAMPLES[subject.table], None
    # Any fit but the step's is a second try on the held-out rows.
    retuned = subject.fit_key(values) != subject.fit_key(step.controls)
    try:
        result = subject.result(values, store)
    except ValueError as error:
        callout("bad", "No answer with these settings:", f"{str(error).removesuffix('.')}.")
    with st.sidebar, st.container(gap="xsmall"):
        st.header(example.label, anchor=False)
        st.caption(example.credit)  # Its description could give the answer away.
        if result:
            draw_dials(subject.method, result, step.sidebar)
        draw_controls([c for c in (*subject.method.tuning, *in_effect(values)) if c.name in step.sidebar])
    if not result:
        return View()
    result = replace(result, choices=replace(result.choices, retuned=retuned))
    link = subject.link(values, retuned=retuned) + "&large=true" * presentation().large
    return View(partial(_draw_comparison, result), link, " ".join(result.notes))


def _draw_comparison(result: Comparison) -> None:
    scene = table_scene(result, control_state().values)
    with st.container(key="table_scene"):  # lesson.css lays these out.
        for name, (alt, figure) in zip((*KINDS, "verdict"), scene.figures.items(), strict=True):
            figure.layout.height = PLOT_HEIGHT
            outputs.plot(figure, name, alt)
        st.container(key="sentence").markdown(scene.sentence)
    for warning in result.warnings:
        callout("doubt", "Warning.", warning)


# Each draws its sidebar at once. The last argument is whether the step is revealed.
VIEWS: dict[type, Callable[[Any, Step, Store, bool], View]] = {
    OnSimulation: _simulation_view,
    OnTable: _table_view,
}
