"""Sentences that may quote a user's text.

Streamlit's alerts, captions and labels read Markdown, and escaping does not stop them from making links
and emoji. So these draw escaped HTML, which nothing reads twice.
"""

import html
import re
from typing import Literal

import streamlit as st

from kpca_lab.widgets.layout import asset

Tone = Literal["good", "doubt", "bad", "plain"]


def escape(text: str) -> str:
    """The text as HTML. A sentence names its command-line flag in brackets, which a page leaves out."""
    return html.escape(re.sub(r" \(--[a-z][^()]*\)", "", text))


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
    st.html(f'<div class="small-print">{escape(text)}</div>')


def _box(tone: Tone, body: str, role: str) -> None:
    st.html(f'<div role="{role}" class="callout {tone}">{body}</div>')
