"""What k components leave out, against Theorem 6 and our sharper bounds."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace

import pandas as pd
import streamlit as st

from kpca_core import Study
from kpca_core._utils.progress import Progress
from kpca_lab.simulation.controls import DEEP, ESTIMATE, EVERY_CURVE, SIMULATION
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.pin import PIN
from kpca_lab.topics import common as findings
from kpca_lab.topics import residuals as sentences
from kpca_lab.topics.estimate import estimate_section
from kpca_lab.topics.residuals import (
    FORMULAS,
    LINEAR,
    PAPER_ONLY,
    RESIDUALS,
    excess_figure,
    first_view,
    residuals_figure,
    terms_figure,
)
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.nearby import draw_nearby
from kpca_lab.widgets.pin import pin_button, pin_line
from kpca_lab.widgets.publishing import publish_button
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import use_controls

SLOW_M = 50_000  # Past this, our bounds take long enough that Theorem 6 is drawn first.


st.title("How much of new data do k components miss?", anchor=False)
use_controls(*SIMULATION, DEEP, LINEAR, PAPER_ONLY, EVERY_CURVE, ESTIMATE, PIN)
settings = simulation_sidebar(live=True)
with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
    every, deep, linear = switch(EVERY_CURVE), switch(DEEP), switch(LINEAR)
    paper_only = switch(PAPER_ONLY)
    pin = pin_button()
    store = page_store()
study, pinned_study = store.study(settings), store.study(pin) if pin else None


def our_bounds(
    chosen: Simulation, study: Study, before: Callable[[], object] = lambda: None
) -> pd.DataFrame | None:
    """Our bounds, if they apply and are wanted. `before` runs first if they have yet to be computed."""

    def keep(key: Hashable, compute: Callable[[Progress], object]) -> object:
        return store.keep(key, lambda progress: before() or compute(progress))

    return None if paper_only else replace(store, keep=keep).bounds(chosen, study)


table, pinned = study.table, None
if pin and pinned_study:
    bounds = our_bounds(pin, pinned_study)
    pinned = pinned_study.table if bounds is None else pinned_study.table.join(bounds)
last_k = max(len(each) if deep else first_view(each) for each in (table, pinned) if each is not None)
last_shown = min(last_k, len(table))


def frame(chosen: Simulation, study: Study, ours: pd.DataFrame | None) -> live.Frame:
    table = study.table
    figures = {
        "residuals": lambda: residuals_figure(
            table, last_k, log=not linear, guarantees=ours, pinned=pinned, every=every
        )
    }
    if study.premises.theorems_apply:
        figures["terms"] = lambda: terms_figure(
            store.terms(chosen, study), last_k, study.radius_squared, pinned
        )
        verdict = sentences.bound_sentence(table, study.radius_squared)
    else:
        figures["excess"] = lambda: excess_figure(table, last_k, pinned)
        verdict = f"{sentences.no_theorem_sentence(study.premises)} {sentences.excess_sentence(table)}"
    if ours is not None:
        verdict += "\n\n" + sentences.ours_sentence(table, ours if every else sentences.best_bound(ours))
    if not every:  # The rest is about the process tail, which is not drawn.
        return live.Frame(figures, verdict)
    has_tails = study.density is not None and math.isinf(study.density.reach)
    held_out = sentences.held_out_sentence(
        table, chosen.held_out, min(last_k, len(table)), has_tails=has_tails
    )
    return live.Frame(figures, f"{verdict}\n\n{held_out}")


def frame_at(moved: Simulation) -> live.Frame:
    study = store.study(moved)
    return frame(moved, study, our_bounds(moved, study))


numbers = table[[column for column in (*RESIDUALS, "theorem7") if column in table]]
paper = frame(settings, study, None)
left, right = st.columns([3, 2])
with right:
    if study.premises.theorems_apply:
        numbers = numbers.join(store.terms(settings, study))
        live.plot(paper.figures["terms"](), "terms", "The three terms of Theorem 6 against k")
    else:
        live.plot(paper.figures["excess"](), "excess", "The residuals over the process tail against k")

slot = left.empty() if settings.m > SLOW_M else left


def draw(name: str, drawn: live.Frame) -> None:
    with slot:
        live.plot(drawn.figures["residuals"](), name, "The residuals against k")


ours = our_bounds(settings, study, lambda: draw("theorem6", paper) if settings.m > SLOW_M else None)
whole = paper if ours is None else frame(settings, study, ours)
draw("residuals", whole)
with left:
    draw_nearby()
if ours is not None:
    numbers = numbers.join(ours)
live.follow_sliders(whole.sentence, frame_at)
pin_line(pin, settings)
outputs.notes(
    [
        findings.solver_sentence(study.solver),
        findings.view_sentence(last_shown, len(table)),
        "" if ours is None else sentences.reach_sentence(ours, last_shown),
        "" if linear else findings.zeros_sentence(table, "train_residual", "training residual"),
        *study.notes,
    ]
)

if switch(ESTIMATE):
    outputs.section(estimate_section(store, settings, study))
outputs.method(FORMULAS)
outputs.table_and_downloads(numbers, "residuals")
publish_button()
