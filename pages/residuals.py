"""What k components leave out, against Theorem 6 and our sharper bounds."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from kpca_core import Study
from kpca_lab import findings
from kpca_lab.controls import DEEP, LINEAR, SIMULATION, Simulation
from kpca_lab.experiment import PAPER_ONLY, bounded_components
from kpca_lab.figures.residuals import RESIDUALS, excess_figure, first_view, residuals_figure, terms_figure
from kpca_lab.pin import PIN
from kpca_lab.sentences import residuals as sentences
from kpca_lab.widgets import live, outputs
from kpca_lab.widgets.cache import RESULTS, cached_study, cached_terms
from kpca_lab.widgets.inputs import switch
from kpca_lab.widgets.pin import pin_button, pin_line
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import use_controls

SLOW_M = 50_000  # Past this, our bounds take long enough that Theorem 6 is drawn first.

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

where $R^2 = \sup \kappa(x, x)$, which is 1 for the Gaussian kernel. It must be finite.
The bars show the terms at the best $\ell$.
The bound levels off once another component adds more complexity than it removes residual.

**Our bounds** are not in the paper, and are not peer reviewed. Each holds with probability $1 - \delta$ for
every $k \le K$ at once. `docs/guarantees.md` has the proofs.

| Bound | What it is |
|---|---|
| Refined | $\min_{\ell \le k} [\sum_{i>\ell} \mu_i + R^2 \sqrt{\ell/m}] + R^2 \sqrt{\ln(K/\delta)/(2m)}$ |
| Split | Half the sample designs a test, and the other half takes it. It bounds the whole sample's axes. |
| Held-out | A confidence bound, by betting, on the mean of the held-out points' residuals. |
| Lower | Chernoff's bound under the process tail: no $k$ axes can leave less. |

**Centred**, the axes pass through the sample's mean in feature space, and new points are measured from that
same mean. The theorem does not cover this, so the second plot compares the residuals with the process tail.
Of our bounds, only the held-out one carries over.

The held-out residual has no error band. Deep in the tail, a set that misses the rare far-out points
understates their spread as well as their mean, so the usual band would claim a precision that it lacks.
"""


st.title("How much of new data do k components miss?", anchor=False)
use_controls(*SIMULATION, DEEP, LINEAR, PAPER_ONLY, PIN)
settings = simulation_sidebar(live=True)
switches = st.container(horizontal=True, gap="medium", vertical_alignment="center")
with switches:
    deep, linear = switch(DEEP), switch(LINEAR)
    paper_only = switch(PAPER_ONLY)
    pin = pin_button()
    study = cached_study(settings)
    pinned_study = cached_study(pin) if pin else None


def our_bounds(
    chosen: Simulation, study: Study, before: Callable[[], None] = lambda: None
) -> pd.DataFrame | None:
    """Our bounds, if they apply and are wanted. `before` runs first if they have yet to be computed."""

    def compute() -> pd.DataFrame:
        before()
        with page_progress() as progress:
            return study.guarantees(bounded_components(chosen), progress=progress)

    if paper_only or not study.premises.bounded:
        return None
    return RESULTS.get(("residual bounds", chosen), compute)


table, pinned = study.table, None
if pin and pinned_study:
    with switches:
        bounds = our_bounds(pin, pinned_study)
    pinned = pinned_study.table if bounds is None else pinned_study.table.join(bounds)
last_k = max(len(each) if deep else first_view(each) for each in (table, pinned) if each is not None)
last_shown = min(last_k, len(table))


def frame(chosen: Simulation, study: Study, ours: pd.DataFrame | None) -> live.Frame:
    table = study.table
    figures = {
        "residuals": lambda: residuals_figure(table, last_k, log=not linear, guarantees=ours, pinned=pinned)
    }
    if study.premises.theorems_apply:
        figures["terms"] = lambda: terms_figure(
            cached_terms(chosen, study), last_k, study.radius_squared, pinned
        )
        verdict = findings.bound_sentence(table, study.radius_squared)
    else:
        figures["excess"] = lambda: excess_figure(table, last_k, pinned)
        verdict = f"{sentences.no_theorem_sentence(study.premises)} {sentences.excess_sentence(table)}"
    if ours is not None:
        verdict += "\n\n" + sentences.ours_sentence(table, ours)
    held_out = findings.held_out_sentence(table, chosen.held_out, min(last_k, len(table)))
    return live.Frame(figures, f"{verdict}\n\n{held_out}")


def frame_at(moved: Simulation) -> live.Frame:
    study = cached_study(moved)
    return frame(moved, study, our_bounds(moved, study))


numbers = table[[column for column in (*RESIDUALS, "theorem7") if column in table]]
paper = frame(settings, study, None)
left, right = st.columns([3, 2])
with right:
    if study.premises.theorems_apply:
        numbers = numbers.join(cached_terms(settings, study))
        live.plot(paper.figures["terms"](), "terms", "The three terms of Theorem 6 against k")
    else:
        live.plot(paper.figures["excess"](), "excess", "The residuals over the process tail against k")

slot = left.empty() if settings.m > SLOW_M else left


def draw(name: str, drawn: live.Frame) -> None:
    with slot:
        live.plot(drawn.figures["residuals"](), name, "The residuals against k")


with switches:
    ours = our_bounds(settings, study, lambda: draw("theorem6", paper) if settings.m > SLOW_M else None)
whole = paper if ours is None else frame(settings, study, ours)
draw("residuals", whole)
if ours is not None:
    numbers = numbers.join(ours)
live.follow_sliders(whole.sentence, frame_at)
pin_line(pin, settings)
outputs.notes(
    [
        findings.solver_sentence(study.solver),
        findings.view_sentence(last_shown, len(table)),
        "" if ours is None else sentences.reach_sentence(ours, last_shown),
        "" if linear else findings.zeros_sentence(table, "train_residual", "training residual"),
        *study.notes,
    ]
)

outputs.method(METHOD)
outputs.table_and_downloads(numbers, "residuals")
