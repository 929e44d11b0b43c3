"""The list of pages, and the frame that they share."""

from pathlib import Path

import streamlit as st

# By section of the menu: the file in pages/, the name in the menu, the URL path. The first is the home page.
PAGES = {
    "": (
        ("spectrum.py", "Spectrum", ""),
        ("residuals.py", "Residuals", "residuals"),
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
}

# Inline, because Streamlit fetches a named icon for the browser's tab from another host.
_ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32" fill="none" stroke-width="4"
stroke-linecap="round"><path d="M3 4 29 17" stroke="#0072B2"/><path d="M3 4Q17 10 23 29" stroke="#D55E00"/>
</svg>"""

# Streamlit's default padding would push the sentence under the plot off a laptop's screen.
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3.75rem clamp(1rem, 3vw, 3rem) 3rem; max-width: 100rem; }
[data-testid="stMainBlockContainer"] h1 { padding: 0.25rem 0 0.5rem; }
[data-testid="stSidebarHeader"] { height: 2.5rem; margin-bottom: 0; }
[data-testid="stSidebarUserContent"] { padding-bottom: 1rem; }
[data-testid="stProgress"] { margin-block: -0.5rem; }
</style>"""


def run_current_page(folder: Path) -> None:
    """Draw the menu, and run the page in `folder` that the URL names."""
    pages = {
        section: [
            st.Page(folder / file, title=title, url_path=path or None, default=not path)
            for file, title, path in entries
        ]
        for section, entries in PAGES.items()
    }
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · Kernel PCA Lab", page_icon=_ICON, layout="wide")
    st.html(_STYLE)
    page.run()


def report_error(error: Exception) -> bool:
    """Show a plain message in place of an unexpected error, which Streamlit has already logged."""
    st.error(
        "Something went wrong while drawing this page. Your settings are safe in its link: "
        "reload it, or try other values. The server's log has the details."
    )
    return True
