"""What k components leave out, against Theorem 6 and our sharper bounds."""

import pandas as pd
import streamlit as st

from kpca_lab.figures.spectra import RESIDUALS
from kpca_lab.simulation.controls import DEEP, ESTIMATE, EVERY_CURVE, SIMULATION
from kpca_lab.simulation.experiment import PIN, Simulation
from kpca_lab.topics import Section, common, residuals
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.downloads import publish_button
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.simulation import about_process, pin_button, pin_line, simulation_sidebar
from kpca_lab.widgets.state import page_store, use_controls

SWITCHES = EVERY_CURVE, DEEP, residuals.LINEAR, residuals.PAPER_ONLY

st.title("How much of new data do k components miss?", anchor=False)
use_controls(*SIMULATION, *SWITCHES, ESTIMATE, PIN)
settings = simulation_sidebar(live=True)
with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
    every, deep, linear, paper_only = map(switch, SWITCHES)
    pin, store = pin_button(), page_store()


def our_bounds(chosen: Simulation) -> pd.DataFrame | None:
    return None if paper_only else store.bounds(chosen, store.study(chosen))


def numbers(chosen: Simulation) -> pd.DataFrame:
    study, ours = store.study(chosen), our_bounds(chosen)
    terms = study.theorem6_terms() if study.premises.theorems_apply else None
    return pd.concat([study.table.filter([*RESIDUALS, "theorem7"]), terms, ours], axis=1)


study, ours, pinned = store.study(settings), our_bounds(settings), numbers(pin) if pin else None
last_k = max(len(t) if deep else residuals.first_view(t) for t in (study.table, pinned) if t is not None)


def section_at(chosen: Simulation) -> Section:
    own = store.study(chosen), our_bounds(chosen), last_k
    return residuals.section(*own, log=not linear, every=every, pinned=pinned)


live.follow_sliders(section_at(settings), section_at)
pin_line(pin, settings)
outputs.notes(
    common.solver_sentence(study.solver),
    common.view_sentence(last_k, len(study.table)),
    "" if ours is None else residuals.reach_sentence(ours, min(last_k, len(study.table))),
    "" if linear else common.zeros_sentence(study.table, "train_residual", "training residual"),
    *common.study_notes(study),
)
about_process(settings)
if switch(ESTIMATE):
    outputs.section(common.estimate_section(store, settings, study))
outputs.method(residuals.FORMULAS)
outputs.table_and_downloads(residuals=lambda: numbers(settings))
publish_button()
