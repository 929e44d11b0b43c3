"""The usual layout of a page on a simulation."""

import streamlit as st

from kpca_lab.controls import Switch
from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.topics import Topic, View
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import page_store
from kpca_lab.widgets.inputs import slider, switch
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls


def topic_page(topic: Topic, path: str) -> None:
    """The sidebar, the page's own controls in a row, and its view."""
    st.title(topic.title, anchor=False)
    use_controls(*SIMULATION, *topic.controls)
    settings = simulation_sidebar()
    with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
        for control in topic.controls:
            if isinstance(control, Switch):
                switch(control)
            else:
                with st.container(width=310 if len(topic.controls) == 1 else 230):
                    slider(control)
        store = page_store()
    show_view(topic.view(settings, control_state().values, store), topic.formulas, path)


def show_view(view: View, formulas: str, path: str, widths: tuple[float, float] = (3, 2)) -> None:
    """All that follows a page's controls. Two plots share a row in the ratio of the `widths`."""
    for section in view.sections:
        outputs.section(section, widths)
    outputs.method(formulas)
    outputs.table_and_downloads(view.table, view.table_name or path, **view.downloads)
