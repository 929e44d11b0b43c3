"""The presentation that a link asked for: kept in the session, so that it outlives a page, and in the URL."""

import streamlit as st

from kpca_lab.controls.links import excerpt
from kpca_lab.controls.presentation import CONTROLS, LARGE, PLOT, Presentation, read_presentation
from kpca_lab.widgets.layout import style_sheet

_USUAL = Presentation()


def presentation() -> Presentation:
    chosen: Presentation = st.session_state.get("presentation", _USUAL)
    return chosen


def is_shown(name: str) -> bool:
    """Whether the link lets this control show. A hidden control keeps its value."""
    return presentation().shows(name)


def use_presentation() -> None:
    """Read the link's presentation, apply it, and point out what is wrong in it."""
    query = {name: st.query_params[name] for name in (LARGE, CONTROLS, PLOT) if name in st.query_params}
    chosen, refused = read_presentation(query, presentation())
    st.session_state["presentation"], st.session_state["plots"] = chosen, {}
    # The menu empties the query. A refused value stays in it, and so its note stays until the page changes.
    if missing := {name: value for name, value in chosen.link.items() if name not in query}:
        st.query_params.update(missing)

    st.html(style_sheet(chosen))
    st.session_state["plot_note"] = st.empty() if chosen.plot else None
    if refused:
        with st.container(gap="xsmall", key="presentation_note"):
            st.warning(" ".join(refused.values()))
            st.text("The link said: " + ", ".join(f"{name}={excerpt(query[name])}" for name in refused))


def check_plot() -> None:
    """After the page has run, say so if it has no plot of the name that the link asks for."""
    if (wanted := presentation().plot) and wanted not in (drawn := st.session_state["plots"]):
        names = ", ".join(f"`{name}`" for name in drawn) or "none"
        words = f"The link's plot is not here, so the whole page shows. Its plots are: {names}."
        st.session_state["plot_note"].warning(f"{words} For one in another tab, open that tab first.")
