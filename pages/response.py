"""KSIR beside sliced inverse regression."""

from contextlib import suppress
from functools import partial

import streamlit as st

from kpca_lab.figures.methods import importance_figure, response_figure
from kpca_lab.method_controls import DIRECTIONS, FIT, RESPONSE, SLICES
from kpca_lab.methods import predict
from kpca_lab.methods.columns import numeric_columns, response_column
from kpca_lab.methods.response import MOST_SHUFFLED, RESAMPLES
from kpca_lab.widgets import outputs
from kpca_lab.widgets.comparisons import answering, compared, fit_controls, show_answer, show_footer
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.private import discreet
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import open_table

METHOD = rf"""
**KSIR** cuts the response into slices, and looks for the directions in feature space along which the
slices' means differ most. With $S_b$ the covariance of those means, and $C$ that of all the rows,

$$
S_b\, w = \nu\,(C + \varepsilon I)\, w .
$$

Without the **ridge** $\varepsilon$, every $\nu$ is 1 on any data. **SIR** is the same on the columns
themselves, with no ridge. It is blind to a symmetric effect such as $y = x^2$, whose slices all have the
same mean.

**R²** is one less the mean squared error over the response's variance, after a linear regression on the
directions that is fitted to the training rows. Below 0, the held-out rows' own mean does better. A direction
that predicts the response only through a curve gets too little credit: look at the plot, or add directions.

The interval is the middle 95% of {RESAMPLES} bootstrap resamples of the held-out rows. It is an estimate, and
too narrow if they are few or heavy-tailed.
"""

with discreet():
    st.title("Which directions predict my response?", anchor=False)
    frame = open_table("parabola", RESPONSE, DIRECTIONS, SLICES, *FIT)
    table, response = frame.data.table, next(iter(frame.chosen(RESPONSE) or ()), None)
    with suppress(ValueError):
        response = response_column(table, response)
    frame.column_menu(RESPONSE, numeric_columns(table), response)
    with frame.sidebar:
        slider(DIRECTIONS)
        slider(SLICES)
    choices, values = fit_controls(frame), control_state().values
    with answering(frame):
        tuning = {control.name: values[control.name] for control in (DIRECTIONS, SLICES)}
        result = compared(frame, predict, choices, {"response": response}, **tuning)
    show_answer(result, partial(response_figure, result), "the held-out responses along the directions")

    st.header("Which columns the directions rest on", anchor=False)
    if figure := importance_figure(result):
        outputs.plot(figure, "importance", "The held-out R² that is lost when each column is shuffled")
        st.caption(
            "Each column in turn is shuffled among the held-out rows. A loss can pass 1, because "
            "a misleading "
            "column is worse than none. Columns that repeat each other share the credit."
        )
    else:
        st.caption(f"This is worked out for tables of up to {MOST_SHUFFLED} features.")
    show_footer(frame, result, METHOD)
