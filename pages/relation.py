"""KCCA beside canonical correlation analysis."""

from contextlib import suppress
from functools import partial

import streamlit as st

from kpca_lab.figures.methods import null_figure, variates_figure
from kpca_lab.method_controls import FIRST, FIT, LEVEL, SECOND
from kpca_lab.methods import relate
from kpca_lab.methods.columns import numeric_columns, two_sets
from kpca_lab.methods.comparison import KINDS, PERMUTATIONS
from kpca_lab.widgets import outputs
from kpca_lab.widgets.comparisons import answering, compared, fit_controls, show_answer, show_footer
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.private import discreet
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import open_table

METHOD = rf"""
**KCCA** looks for a function of the first set and a function of the second that correlate best. Their
values are the **variates**. With the covariances $C_x$, $C_y$ and $C_{{xy}}$ of the two sets' features,

$$
(C_x + \varepsilon_x I)^{{-1/2}}\, C_{{xy}}\, (C_y + \varepsilon_y I)^{{-1/2}}
= U \operatorname{{diag}}(\rho) V'.
$$

Without the **ridge** $\varepsilon$, the training correlation is 1 on any data, and even with it, it is high
on pure noise: try that example. The regularised $\rho$ is lower than the variates' Pearson correlation,
which is what this page shows. **CCA** is the same on the columns themselves, with no ridge. Each set has
its own median bandwidth.

**The test** keeps the fit, and shuffles the held-out rows of one set {PERMUTATIONS} times. $p$ is the share
of all those pairings, the true one included, that correlate at least as well as it does. If the sets are
independent, and so are the rows, then $p \le \alpha$ with probability at most $\alpha$. The verdict is
KCCA's test of the first pair alone: taking the better of the two tests would be wrong more often.
"""

with discreet():
    st.title("Are these two sets of columns related?", anchor=False)
    frame = open_table("sine", FIRST, SECOND, LEVEL, *FIT)
    table, first, second = frame.data.table, frame.chosen(FIRST), frame.chosen(SECOND)
    if frame.is_public and table.name == "sine" and {"x1", "x2"} <= set(table.named("feature")):
        first, second = ["x1"] if first is None else first, ["x2"] if second is None else second
    with suppress(ValueError):
        first, second = two_sets(table, first, second)
    frame.columns_menu(FIRST, numeric_columns(table), first or [])
    frame.columns_menu(SECOND, numeric_columns(table), second or [])
    choices = fit_controls(frame)
    with frame.sidebar:
        slider(LEVEL)
    with answering(frame):
        first, second = two_sets(table, first, second)
        result = compared(frame, relate, choices, {"first": tuple(first), "second": tuple(second)})
        result = result.at_level(control_state().values[LEVEL.name])
    show_answer(result, partial(variates_figure, result), "the first pair of variates")

    st.header("What shuffled rows would give", anchor=False)
    for column, kind in zip(st.columns(2), KINDS, strict=True):
        with column:
            alt = f"{result.names[kind]}: the correlations of shuffled held-out rows"
            outputs.plot(null_figure(result, kind), f"{kind}_null", alt)
    show_footer(frame, result, METHOD)
