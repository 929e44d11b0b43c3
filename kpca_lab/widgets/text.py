"""Sentences that may quote a user's text.

Streamlit's alerts, captions and labels read Markdown, and escaping does not stop them from making links
and emoji. So these draw escaped HTML, which nothing reads twice.
"""

from html import escape
from typing import Literal

import streamlit as st

from kpca_lab.widgets.layout import asset

Tone = Literal["good", "doubt", "bad", "plain"]

_COLOURS = {"good": "0, 158, 115", "doubt": "230, 159, 0", "bad": "213, 60, 40", "plain": "128, 132, 149"}
_WRAP = "overflow-wrap: anywhere; white-space: pre-wrap"


def callout(tone: Tone, lead: str, text: str) -> None:
    """A tinted box of `text`, after a few bold words that make the colour unnecessary."""
    _box(tone, f"<b>{escape(lead)}</b> {escape(text)}", "alert" if tone == "bad" else "note")


def refusal(lead: str, text: str, token: object, *, tone: Tone = "bad") -> None:
    """A callout that is scrolled into view, once for each `token`."""
    callout(tone, lead, text)
    with st.container(key=f"refusal_{tone}_{len(lead)}"):
        st.html(f"<script>/* {hash(token)} */ {asset('refusal.js')}</script>", unsafe_allow_javascript=True)


def headline(tone: Tone, heading: str, text: str) -> None:
    """A page's main finding: a large line, and the sentences that back it."""
    large = f'<b style="display: block; font-size: 1.25rem; margin-bottom: 0.2rem">{escape(heading)}</b>'
    _box(tone, large + escape(text), "status")


def small_print(text: str) -> None:
    """Like `st.caption`, but literal."""
    st.html(f'<div style="font-size: 0.875rem; opacity: 0.75; {_WRAP}">{escape(text)}</div>')


def _box(tone: Tone, body: str, role: str) -> None:
    colour = _COLOURS[tone]
    st.html(
        f'<div role="{role}" style="background: rgba({colour}, 0.1); border-left: 4px solid rgb({colour}); '
        f'border-radius: 0.3rem; padding: 0.5rem 0.9rem; font-size: 0.9rem; {_WRAP}">{body}</div>'
    )
