"""Example 1 of the lecture, as an experiment."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from kpca_core.kernels import KERNELS
from kpca_core.rkhs.normality import COMPONENTS, NormalityExperiment
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.controls import GROUP, KERNEL, SEED, SHAPES, STANDARDIZE, WIDTH
from kpca_lab.methods.normality import EqualSets, equal_sets, p_value_table, projection_table
from kpca_lab.topics import normality as sentences
from kpca_lab.topics.normality import DRAWN, PROJECTION, ROWS, pair_figure, quantile_figure, share_figure
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import table_buttons
from kpca_lab.widgets.inputs import menu, number_box, slider, switch
from kpca_lab.widgets.outputs import callout, headline, small_print
from kpca_lab.widgets.presentation import draw_nearby
from kpca_lab.widgets.private import withholding_messages
from kpca_lab.widgets.simulation import seed_button
from kpca_lab.widgets.sources import is_large
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame, answering, kept, open_table

METHOD = rf"""
The lecture suggests that a kernel map brings data nearer to normal, or at least to elliptical symmetry, and
gives no way to check. This is ours. If a cloud is normal, so is each of its projections.

A **raw projection** is $x'w$, for standard normal weights $w$. A **kernel projection** is

$$
g(x) = \sum_i \alpha_i\, \kappa(x_i, x), \qquad \alpha = K^{{-1/2}} w ,
$$

which favours no direction among those that the training rows span in feature space. There are
{PROJECTION.high} of each. The **components** are the first three of centred kernel PCA.

**The artefact.** On the training rows, $g$ takes the values $K^{{1/2}} w$. A narrow kernel has
$K \approx I$, so these are the weights themselves, which are normal whatever the data. The held-out rows
resemble no training row, and pile up at 0.

**Normality** is Shapiro and Wilk's test. **Elliptical symmetry** is Manzotti, Pérez and Quiroz's, on each
projection with the next. Whiten the pair, drop the innermost 5% of its points, and take the angles
$\theta$ of the other $m$. For an elliptical law with four finite moments,

$$
\frac{{2}}{{m}} \Big( \big|\textstyle\sum e^{{3i\theta}}\big|^2 + \big|\sum e^{{4i\theta}}\big|^2 \Big)
\;\to\; \chi^2_4 .
$$

A projection **fails** when $p \le 0.05$, as 5% of truly normal ones do: that is the dashed line. To pass
proves nothing. All the projections share the same rows, so a share varies between splits by far more than
their number suggests. Try a few before you believe a difference.
"""


def controls(frame: TableFrame) -> tuple[Choices, str, int]:
    """Draw the controls. Returns the kernel's choices, and which kind and number of projection to draw."""
    values = control_state().values
    uses, along = KERNELS[values[KERNEL.name]].uses, values[DRAWN.name]
    projection = replace(PROJECTION, high=COMPONENTS) if along == "components" else PROJECTION
    values[PROJECTION.name] = min(values[PROJECTION.name], projection.high)
    shape = WIDTH if "b" in uses else SHAPES[uses[0]]
    with frame.sidebar:
        slider(shape)
        menu(DRAWN)
        number_box(projection, 1)
        seed_button("New split", replace(SEED, help="Draw other rows, and other directions."))
        slider(ROWS)
        menu(KERNEL)
        switch(STANDARDIZE)
    choices = Choices(**{c.name: values[c.name] for c in (KERNEL, shape, STANDARDIZE, SEED)})
    return choices, along, values[PROJECTION.name]


def run(frame: TableFrame, choices: Choices) -> tuple[EqualSets, NormalityExperiment]:
    data, rows = frame.data, control_state().values[ROWS.name]
    how: dict[str, Any] = {
        "rows": rows,
        "standardize": choices.standardize,
        "seed": choices.seed,
        "group": frame.group,
    }
    table = (
        frame.explorable
    )  # Rows that are set aside for a verdict, and a second file with them, stay unseen.
    second, key = data.held_out if table.within is None else None, (table.within is None, *how.items())
    sets = kept(frame, ("equal_sets", key), lambda _: equal_sets(table, second, **how))
    if is_large(data):  # Only one result is kept, and drawing the rows is the dear part.
        return sets, sets.experiment(choices)
    return sets, kept(frame, ("normality", key, choices), lambda _: sets.experiment(choices))


def plots(test: str, view: Callable[[str], go.Figure], alt: str, along: str, shares: go.Figure) -> None:
    raw, kernel, last = st.columns(3, gap="xsmall")
    with raw:
        outputs.plot(view("raw"), f"{test}_raw", f"The raw rows: {alt}")
        draw_nearby()
    with kernel:
        outputs.plot(view(along), f"{test}_kernel", f"The rows in feature space: {alt}")
    with last:
        outputs.plot(shares, f"{test}_shares", f"The share of each kind that fails the test of being {test}")


with withholding_messages():
    st.title("Does the kernel map make data normal?", anchor=False)
    frame = open_table(
        "sine", WIDTH, DRAWN, PROJECTION, ROWS, KERNEL, *SHAPES.values(), STANDARDIZE, SEED, GROUP
    )
    choices, along, number = controls(frame)
    with answering(frame), st.container(gap=None):
        sets, experiment = run(frame, choices)

    plots(
        "normal",
        lambda kind: quantile_figure(
            experiment, kind, number or sentences.typical_projection(experiment, kind)
        ),
        "one projection against the quantiles of the normal law",
        along,
        share_figure(experiment, "normal"),
    )
    with st.container(key="verdict", gap="xsmall"):
        headline("plain", sentences.normality_heading(experiment), sentences.normality_sentence(experiment))
        if artefact := sentences.artefact_sentence(experiment):
            callout("doubt", "An artefact.", artefact)
        if unknown := sentences.unknown_sentence(experiment):
            callout("doubt", "Not all could be tested.", unknown)
        for warning in sets.warnings:
            callout("doubt", "Warning.", warning)

    st.header("Are pairs of projections elliptical?", anchor=False)
    plots(
        "elliptical",
        lambda kind: pair_figure(experiment, kind, number or sentences.typical_projection(experiment, kind)),
        "one projection against the next",
        along,
        share_figure(experiment, "elliptical"),
    )
    st.markdown(sentences.ellipticity_sentence(experiment))
    small_print(" ".join([*sets.notes, frame.sealed_words]))
    outputs.method(METHOD)
    outputs.numbers(experiment.table, style="%.4g")
    table_buttons(
        ("Shares", "shares", experiment.table.reset_index),
        ("p-values", "p_values", lambda: p_value_table(experiment)),
        ("Projections", "projections", lambda: projection_table(sets, experiment)),
    )
