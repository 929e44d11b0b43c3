"""KFDA beside linear discriminant analysis."""

from contextlib import suppress
from functools import partial

import streamlit as st

from kpca_lab.figures.classes import classes_figure
from kpca_lab.method_controls import CLASS, FIT, LABEL, PRIOR
from kpca_lab.methods import Classification, classify
from kpca_lab.methods.columns import class_column
from kpca_lab.methods.comparison import KINDS, PERMUTATIONS
from kpca_lab.methods.labels import MOST_CLASSES
from kpca_lab.widgets.comparisons import (
    answering,
    compared,
    fit_controls,
    prior_slider,
    show_answer,
    show_footer,
)
from kpca_lab.widgets.presentation import is_shown
from kpca_lab.widgets.private import discreet
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import open_table

METHOD = rf"""
**KFDA** is linear discriminant analysis on the features $f(x)$ of the kernel. It takes the classes to be
Gaussian there, with means $\bar f_c$ and one covariance $S_w$. For two classes, Grenander's log-likelihood
ratio, with the priors $q_c$, is

$$
\Bigl\langle f(x) - \tfrac12(\bar f_1 + \bar f_2),\; (S_w + \varepsilon I)^{{-1}}(\bar f_2 - \bar f_1)
\Bigr\rangle + \ln\frac{{q_2}}{{q_1}},
$$

and the boundary is where it is zero. A sample's covariance operator is singular, so the **ridge**
$\varepsilon$ is needed: without it, any labels are separated perfectly. $c$ classes have at most $c - 1$
directions. **LDA** is the same rule on the columns themselves, with no ridge.

The plots show held-out rows only. With two features they are drawn as they are, and otherwise along the
first directions. The boundary is drawn whenever that plane holds all of it.

**The verdict** weighs the classes alike, and compares that accuracy with {PERMUTATIONS} shuffles of the
held-out predictions, at 5%. “Yes” means better than chance, which need not be good enough. The interval
is Clopper and Pearson's, and KFDA is compared with LDA by McNemar's exact test.
All take the rows to be independent. Accuracy counts the held-out rows as they
come, whatever the prior. A column may have up to {MOST_CLASSES} classes.
"""


def with_chosen_prior(result: Classification) -> Classification:
    """Draw the controls of the prior, and apply it."""
    state, count = control_state(), len(result.shares)
    if state.values.setdefault("prior_label", result.label) != result.label:
        if not frame.linked:
            state.values |= {CLASS.name: CLASS.default, PRIOR.name: PRIOR.default}
        state.values["prior_label"] = result.label
        state.revision += 1
    place = min(int(state.values[CLASS.name]), count) - 1

    def choose() -> None:
        state.edit(CLASS, st.session_state["prior_class"] + 1)
        state.edit(PRIOR, PRIOR.default)
        state.revision += 1

    if is_shown(CLASS.name):
        st.session_state["prior_class"] = place
        names = result.classes.__getitem__
        st.selectbox(
            CLASS.label, range(count), format_func=names, key="prior_class", help=CLASS.help, on_change=choose
        )
    percent = state.values[PRIOR.name]
    prior_slider(result, result.classes[place])
    return result.with_priors({result.classes[place]: percent / 100} if percent else None)


with discreet():
    st.title("Can it separate my classes?", anchor=False)
    frame = open_table("moons", LABEL, CLASS, PRIOR, *FIT)
    table, label = frame.data.table, next(iter(frame.chosen(LABEL) or ()), None)
    with suppress(ValueError):
        label = class_column(table, label)
    frame.column_menu(LABEL, list(table.frame.columns), label)
    prior_controls = frame.sidebar.container(gap="xsmall")
    choices = fit_controls(frame)
    with answering(frame):
        result = compared(frame, classify, choices, {"label": label})
        with prior_controls:
            result = with_chosen_prior(result)
    show_answer(result, partial(classes_figure, result), "the held-out rows by class, and the boundary")

    st.header("Where the held-out rows went", anchor=False)
    for column, kind in zip(
        st.columns(2) if len(result.classes) <= 5 else [st.container()] * 2, KINDS, strict=True
    ):
        with column.container(key=f"{kind}_confusion", gap="xsmall"):
            st.caption(f"{result.names[kind]}: true class down, predicted class across.")
            st.dataframe(result.confusion(kind))
    show_footer(frame, result, METHOD)
