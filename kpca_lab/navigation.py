"""The menu, and the frame that the pages share."""

from copy import copy
from functools import cache
from pathlib import Path

import streamlit as st

from kpca_lab.contents import FEATURE_SPACE, PAGES, Page
from kpca_lab.hosting.scheduling import quick_turn
from kpca_lab.widgets.presentation import check_plot, draw_nearby, use_presentation

# Inline, because Streamlit fetches a named icon for the browser's tab from another host.
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke-width="4"
stroke-linecap="round"><path d="M3 4 29 17" stroke="#0072B2"/><path d="M3 4Q17 10 23 29" stroke="#D55E00"/>
</svg>"""

# What a page's link leaves out, by URL path.
_CAVEATS = dict.fromkeys(
    ("your-data", "monitor", *(page.path for page in PAGES[FEATURE_SPACE])),
    "An upload is not in the link, nor is its reading or any choice of its columns: share a download "
    "in its place.",
)


def show(page: Page) -> None:
    """Lay out a page that has no file of its own, from its record."""
    if page.command:
        from kpca_lab.widgets.method_page import method_page

        method_page(page.topic)
    else:
        from kpca_lab.widgets.simulation import topic_page

        topic_page(page.topic)


@cache
def _page(folder: Path, page: Page) -> st.Page:
    """Made once, because that looks at the disk. Running a page marks it, so each run takes a copy."""
    file = folder / f"{page.name}.py"
    layout = file if file.exists() else lambda: show(page)
    return st.Page(layout, title=page.title, url_path=page.path or None, default=not page.path)


def run_current_page(folder: Path) -> None:
    """Draw the menu, and run the page in `folder` that the URL names."""
    # A component registers with the running server, and there is none yet when app.py imports this module.
    from kpca_lab.widgets.toolbar import toolbar

    pages = {section: [copy(_page(folder, entry)) for entry in entries] for section, entries in PAGES.items()}
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Kernel PCA Lab", page_icon=_ICON, layout="wide")
    own_values = dict.fromkeys((entry.path for entry in PAGES[FEATURE_SPACE]), FEATURE_SPACE) | {
        "your-data": "data",
        "monitor": "monitor",
    }
    st.session_state["control_scope"] = own_values.get(page.url_path, "")
    with quick_turn():
        toolbar(_CAVEATS.get(page.url_path, ""))
        use_presentation()
        page.run()
        draw_nearby(is_last=True)  # If the page had no plot to put them under.
        check_plot()


def report_error(error: Exception) -> bool:
    """Show a plain message in place of an unexpected error, which Streamlit has already logged."""
    st.error(
        "Something went wrong while drawing this page. Your settings are safe in its link: "
        "reload it, or try other values. The server's log has the details."
    )
    return True
