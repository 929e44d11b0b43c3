"""The button that makes a published file, and then offers it."""

import streamlit as st

from kpca_lab.lessons.lesson import Lesson
from kpca_lab.widgets.cache import RESULTS
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.scheduling import turn

_ABOUT = (
    "One HTML file with these plots and sliders, for a class of any size. It needs no server and no network."
)


def publish_button(lesson: Lesson | None = None, name: str = "kernel-pca-lab") -> None:
    """For a `lesson`, or for the main plots. The server makes each file once, for all its visitors."""
    key = "published", *(lesson.source.lines if lesson else ())
    if not is_shown("publish"):
        return
    place = st.empty()
    if st.session_state.get("published", (None,))[0] != key:
        if not place.button(
            "Make a file that needs no server", key="publish", help=f"{_ABOUT} It takes about a minute."
        ):
            return
        from kpca_lab.publishing import publish

        with place.container(), turn(heavy=True), page_progress() as progress:
            st.session_state["published"] = (
                key,
                RESULTS.get(key, lambda: publish(lesson, jobs=1, progress=progress)),
            )
    page = st.session_state["published"][1]
    label = f"Download the file (HTML, {len(page) / 1e6:.1f} MB)"
    place.download_button(
        label, lambda: page, f"{name}.html", "text/html", "publication", _ABOUT, "ignore", type="primary"
    )
