"""What k components leave out, against the bound of Theorem 6."""

import streamlit as st

from kpca_lab import findings
from kpca_lab.controls import DEEP, LINEAR, SIMULATION
from kpca_lab.figures.residuals import RESIDUALS, excess_figure, first_view, residuals_figure, terms_figure
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import cached_study, cached_terms
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import use_controls

METHOD = r"""
A point's **residual** is its squared distance, in feature space, from the sample's first $k$ axes.

| Curve | What it is |
|---|---|
| Training residual | The mean over the sample itself, $\sum_{i>k} \mu_i$. It flatters the fit. |
| Held-out residual | The mean over fresh points: an estimate of the expected residual. |
| Expected residual | The exact mean under the density. This is what Theorem 6 bounds. |
| Process tail | $\sum_{i>k} \lambda_i$: the least expected residual that any $k$ axes can reach. |

**Theorem 6** of Shawe-Taylor and Williams: with probability over $1 - \delta$, for every $k$ at once,
the expected residual is at most

$$
\min_{1 \le \ell \le k} \Bigg[ \underbrace{\sum_{i>\ell} \mu_i}_{\text{training}}
+ \underbrace{\frac{1 + \sqrt{\ell}}{\sqrt{m}} \sqrt{\frac{2}{m} \sum_{j=1}^m \kappa(x_j, x_j)^2}}
_{\text{complexity } C_\ell} \Bigg]
+ \underbrace{R^2 \sqrt{\frac{18}{m} \ln \frac{2m}{\delta}}}_{\text{confidence}},
$$

where $R^2 = \sup \kappa(x, x)$, which is 1 for the Gaussian kernel.
The bars show the terms at the best $\ell$.
The bound levels off once another component adds more complexity than it removes residual.

**Centred**, the axes pass through the sample's mean in feature space, and new points are measured from that
same mean. The theorem does not cover this, so the second plot compares the residuals with the process tail.

The held-out residual has no error band. Deep in the tail, a set that misses the rare far-out points
understates their spread as well as their mean, so the usual band would claim a precision that it lacks.
"""

st.title("How much of new data do k components miss?", anchor=False)
use_controls(*SIMULATION, DEEP, LINEAR)
settings = simulation_sidebar()
with st.container(horizontal=True, gap="medium"):
    deep, linear = switch(DEEP), switch(LINEAR)
    study = cached_study(settings)

table = study.table
last_k = len(table) if deep else first_view(table)
numbers = table[[column for column in (*RESIDUALS, "theorem7") if column in table]]

left, right = st.columns([3, 2])
with left:
    outputs.plot(residuals_figure(table, last_k, log=not linear), "residuals", "The residuals against k")
with right:
    if study.premises.theorems_apply:
        terms = cached_terms(settings, study)
        numbers = numbers.join(terms)
        verdict = findings.bound_sentence(table, study.radius_squared)
        figure = terms_figure(terms, last_k, study.radius_squared)
        outputs.plot(figure, "terms", "The three terms of Theorem 6 against k")
    else:
        verdict = findings.centred_sentence(table)
        outputs.plot(excess_figure(table, last_k), "excess", "The residuals over the process tail against k")
st.markdown(verdict + "\n\n" + findings.held_out_sentence(table, settings.held_out, last_k))
outputs.notes(
    [
        findings.solver_sentence(study.solver),
        findings.view_sentence(last_k, len(table)),
        "" if linear else findings.zeros_sentence(table, "train_residual", "training residual"),
        *study.notes,
    ]
)

outputs.method(METHOD)
outputs.table_and_downloads(numbers, "residuals")
