"""The list of pages, and the frame that they share."""

from copy import copy
from functools import cache
from pathlib import Path

import streamlit as st

from kpca_lab.widgets.presentation import use_presentation
from kpca_lab.widgets.turns import quick_turn

METHODS = "Feature space"

# By section of the menu: the file in pages/, the name in the menu, the URL path. The first is the home page.
PAGES = {
    "": (
        ("spectrum.py", "Spectrum", ""),
        ("residuals.py", "Residuals", "residuals"),
        ("lessons.py", "Lessons", "lessons"),
        ("your_data.py", "Your data", "your-data"),
    ),
    "The paper": (
        ("tail.py", "Why the tail is underestimated", "tail"),
        ("shortfall.py", "By how much, at most", "shortfall"),
        ("bias.py", "Bias or chance", "bias"),
        ("capture.py", "What the subspace captures", "capture"),
        ("sample_size.py", "How much data is enough", "sample-size"),
        ("coverage.py", "Do the bounds hold", "coverage"),
    ),
    METHODS: (
        ("space.py", "What this space is", "space"),
        ("classes.py", "Separate classes (KFDA)", "classes"),
        ("relation.py", "Relate two sets of columns (KCCA)", "relation"),
        ("response.py", "Predict a response (KSIR)", "response"),
        ("normality.py", "Does it make data normal", "normality"),
    ),
}

# Inline, because Streamlit fetches a named icon for the browser's tab from another host.
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke-width="4"
stroke-linecap="round"><path d="M3 4 29 17" stroke="#0072B2"/><path d="M3 4Q17 10 23 29" stroke="#D55E00"/>
</svg>"""

# What a page's link leaves out, by URL path.
_CAVEATS = {
    "your-data": "An upload is not in the link, nor are its settings: share a download in its place. "
    "For an example, the link holds the settings and the tab, but no change to how the table is read."
} | dict.fromkeys(
    (path for _, _, path in PAGES[METHODS]),
    "An upload is not in the link, nor is a change to how a table is read: share a download in their place.",
)


@cache
def _page(folder: Path, file: str, title: str, path: str) -> st.Page:
    """Made once, because that looks at the disk. Running a page marks it, so each run takes a copy."""
    return st.Page(folder / file, title=title, url_path=path or None, default=not path)


def run_current_page(folder: Path) -> None:
    """Draw the menu, and run the page in `folder` that the URL names."""
    # A component registers with the running server, and there is none yet when app.py imports this module.
    from kpca_lab.widgets.toolbar import toolbar

    pages = {
        section: [copy(_page(folder, *entry)) for entry in entries] for section, entries in PAGES.items()
    }
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Kernel PCA Lab", page_icon=_ICON, layout="wide")
    st.session_state["control_scope"] = METHODS if page in pages[METHODS] else ""
    with quick_turn():
        toolbar(_CAVEATS.get(page.url_path, ""))
        use_presentation()
        page.run()


def report_error(error: Exception) -> bool:
    """Show a plain message in place of an unexpected error, which Streamlit has already logged."""
    st.error(
        "Something went wrong while drawing this page. Your settings are safe in its link: "
        "reload it, or try other values. The server's log has the details."
    )
    return True
