"""How many components of a user's own table survive new data."""

import streamlit as st

from kpca_lab.analysis import words
from kpca_lab.widgets import data_link, outputs, views
from kpca_lab.widgets.choices import choice_controls, restore_tuning
from kpca_lab.widgets.downloads import downloads
from kpca_lab.widgets.picker import pick_data
from kpca_lab.widgets.private import discreet
from kpca_lab.widgets.results import Result, first_verdict, result_for
from kpca_lab.widgets.sources import Data, restore_reading
from kpca_lab.widgets.text import Tone, callout, headline, small_print

METHOD = r"""
The rows are split at random. The scaling, the bandwidth and the components come from the **training** rows
alone, and the **held-out** rows judge them.

A row's **residual** is its squared distance, in feature space, from the first $k$ axes. To keep a share $s$
is to have an expected residual of at most $(1 - s)$ times the training rows' mean squared length.

**The verdict** is the least $k$ at which an upper bound on the expected residual meets that target. With
the held-out residuals $z_i$ scaled to $[0, 1]$, the bound is the $u$ that solves

$$
\sum_{j=0}^{7} w_j \prod_{i=1}^n \frac{1 - 2^{-j} z_i}{1 - 2^{-j} u} = \frac{1}{\delta},
$$

for fixed weights $w_j$ that sum to 1. It is wrong with probability at most $\delta$, provided that the rows
are independent and that nothing was tuned on the held-out ones. This bound is ours, not the paper's, and
has not been peer reviewed.

**Stability** is the largest angle between the span of the first $k$ axes and the same span in a bootstrap
resample. **The learning curve** refits on parts of the training rows. Both are estimates, not guarantees.
"""

VIEWS = {
    "Residuals": views.residuals,
    "Spectrum": views.spectrum,
    "Stability": views.stability,
    "Learning curve": views.learning_curve,
    "Scores": views.scores,
    "Bandwidths": views.bandwidths,
    "Other tools": views.other_tools,
    "Downloads": downloads,
}
TONES: dict[str, Tone] = {"certified": "good", "indicative": "doubt", "not certified": "plain"}


def verdict(result: Result) -> None:
    analysis = result.analysis
    heading, detail = words.verdict_words(analysis)
    with st.container(key="verdict", gap="xsmall"):
        headline(TONES[words.verdict_status(analysis)], heading, f"{detail} {words.mean_words(analysis)}")
        if analysis.choices.retuned:
            way_back(result.data)
        for warning in analysis.warnings:
            callout("doubt", "Warning.", warning)


def way_back(data: Data) -> None:
    first = first_verdict(data)
    if first.sha256 != data.table.sha256 or len(first.options) != len(data.options):
        st.caption("These held-out rows have already been seen, in an earlier verdict.")
        return

    def restore() -> None:
        restore_tuning(first.choices)
        restore_reading(*first.options)

    st.button("Return to the first settings", key="first_settings", on_click=restore)


def fit_words(result: Result) -> str:
    analysis = result.analysis
    split = analysis.split
    fit = f"Fitted on {len(split.train.rows):,} rows and judged on {len(split.held_out.rows):,} others"
    return f"{fit}." if analysis.b is None else f"{fit}, with b = {analysis.b:.6g}."


def page() -> None:
    st.title("How many components can I trust?", anchor=False)
    data_link.open_link(list(VIEWS))
    sidebar = st.sidebar.container(gap="xsmall")
    data = pick_data(sidebar)
    with sidebar:
        choices = choice_controls(split=data.held_out is None)
    data_link.heed_retuning(data)
    try:
        with st.container(gap=None):
            result = result_for(data, choices)
            data_link.keep_link(result.analysis.choices, list(VIEWS))
            verdict(result)
    except ValueError as error:
        data_link.keep_link(choices, list(VIEWS))
        callout("bad", "No verdict with these settings:", f"{str(error).removesuffix('.')}.")
        return

    for tab, view in zip(st.tabs(list(VIEWS), key="view", on_change="rerun"), VIEWS.values(), strict=True):
        if tab.open:
            with tab:
                view(result)
    analysis = result.analysis
    told_above = {*data.table.notes, *(data.held_out.notes if data.held_out else analysis.split.notes)}
    small_print(" ".join([fit_words(result), *(note for note in analysis.notes if note not in told_above)]))
    outputs.method(METHOD)


with discreet():
    page()
