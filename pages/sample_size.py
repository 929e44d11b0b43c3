"""The residual and its bounds as the sample grows, and the least sample that meets a target."""

import math
from dataclasses import replace
from functools import partial

import streamlit as st

from kpca_core.sample_size import learning_curve, least_sample_size
from kpca_lab.bound_controls import KEPT, QUICK_SPLIT_M, TARGET, TO_LIMIT, curve_sizes, last_size
from kpca_lab.controls import COMPONENTS, SIMULATION, M
from kpca_lab.figures.sample_size import sample_size_figure
from kpca_lab.sentences import sample_size as sentences
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS
from kpca_lab.widgets.inputs import slider, switch
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

METHOD = r"""
The curves follow **one growing sample**: each larger $m$ extends the same draws, and is studied afresh.
A bound holds with probability $1 - \delta$ at any one $m$ chosen beforehand, not at every $m$ at once.
Ours are not from the paper. They are computed for $K = k$, which makes them a little tighter here than
where they cover more components. The held-out bound levels off because the held-out set does not grow.
Theorem 7 bounds the captured norm, not the residual, so it is in the table alone.

**The search** is apart from the plotted sizes. One sample's residual does not fall steadily with $m$, so:

1. For the expected residual, it tries each of the 50 sizes from $m = k$ on. For Theorem 6, it skips the
   sizes at which the confidence term $R^2 \sqrt{(18/m) \ln(2m/\delta)}$ alone is over the target.
2. It then multiplies $m$ by $\sqrt 2$ until the target is met.
3. It bisects that last step to 1% of $m$. A dip under the target inside an earlier step goes unseen.

The answer belongs to this seed. "New sample" shows how much it varies.

No $k$ axes leave less than the process tail, so a target under it is **never** reached. When Theorem 6 needs
more points than the page allows, the figure given is an extrapolation: its formula solved for $m$, with the
process tail in place of the training residual.
"""

st.title("How much data is enough?", anchor=False)
use_controls(*SIMULATION, KEPT, TARGET, TO_LIMIT)
settings = replace(simulation_sidebar(), m=int(M.default), components=int(COMPONENTS.default))  # both unused
kernel, density = settings.kernel, settings.density
k, target = int(control_state().values[KEPT.name]), float(control_state().values[TARGET.name])
quantities = ["expected_residual"]
if not settings.centered and math.isfinite(kernel.radius_squared(density.reach)):
    quantities.append("theorem6")

with st.container(horizontal=True, gap="medium", vertical_alignment="center"):
    for control in (KEPT, TARGET):
        with st.container(width=230):
            slider(control)
    to_limit = switch(TO_LIMIT)
    last = last_size(settings, to_limit)
    with page_progress() as progress:
        curve = RESULTS.get(
            ("learning curve", settings, k, to_limit),
            lambda: learning_curve(
                kernel,
                density,
                k=k,
                sizes=curve_sizes(k, last),
                max_split_m=last if to_limit else QUICK_SPLIT_M,
                n_held_out=settings.held_out,
                delta=settings.delta,
                centered=settings.centered,
                seed=settings.seed,
                progress=progress,
            ),
        )
        search = partial(
            least_sample_size,
            kernel,
            density,
            k=k,
            target=target,
            max_m=last,
            delta=settings.delta,
            centered=settings.centered,
            seed=settings.seed,
            progress=progress,
        )
        found = RESULTS.get(
            ("least m", replace(settings, held_out=0), k, target, last),
            lambda: {quantity: search(quantity=quantity) for quantity in quantities},
        )

outputs.plot(sample_size_figure(curve, target, found), "sample-size", "The residuals and bounds against m")
st.markdown(sentences.verdict(found, k, target, curve["process_tail"].iloc[0], centered=settings.centered))
outputs.notes(
    [
        sentences.resolution_sentence(found),
        sentences.relapse_sentence(curve, found["expected_residual"], target),
        sentences.reach_sentence(curve, settings.largest_m, TO_LIMIT.label),
        "The sidebar's m and components play no part here.",
    ]
)

outputs.method(METHOD)
outputs.table_and_downloads(curve.reset_index().assign(k=k).set_index("k"), "sample-size")
