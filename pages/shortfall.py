"""How far the sample's tail falls short of the process's, against the limits on that."""

import streamlit as st

from kpca_core.shortfall import tail_shortfall
from kpca_lab.bound_controls import GUARANTEES
from kpca_lab.controls import SIMULATION
from kpca_lab.figures.shortfall import share_figure, shortfall_figure
from kpca_lab.sentences import shortfall as sentences
from kpca_lab.widgets import outputs
from kpca_lab.widgets.cache import RESULTS, cached_study
from kpca_lab.widgets.inputs import slider
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.sidebar import simulation_sidebar
from kpca_lab.widgets.state import control_state, use_controls

METHOD = r"""
The **shortfall** is the process tail less the training residual, $\sum_{i>k} \lambda_i - \sum_{i>k} \mu_i$:
how much the Gram matrix underestimates what $k$ components must leave out. Averaged over samples it is
never negative (Proposition 2). For one sample it can be, and the log axis then shows its size as a ring.

No $k$ axes beat the process's own, so the process tail is at most the expected residual $\rho_k$.
Any upper bound $U_k$ on $\rho_k$ therefore limits the shortfall:

$$
\sum_{i>k} \lambda_i - \sum_{i>k} \mu_i \;\le\; \rho_k - \sum_{i>k} \mu_i \;\le\; U_k - \sum_{i>k} \mu_i .
$$

The plot shows all three, with Theorem 6 and each of our bounds as $U_k$. The limits use no knowledge of
the density. Each holds by itself with probability $1 - \delta$, for every $k$ shown at once.
Ours are not from the paper, and have not been peer reviewed.

A limit can rise with $k$: the bound levels off, while the training residual taken from it goes on falling.
The table also has `lower_limit`, our lower bound on the process tail less the training residual:
how negative the shortfall can be. A difference that the errors of its terms swallow is left out.
"""

st.title("By how much, at most, is the tail underestimated?", anchor=False)
use_controls(*SIMULATION, GUARANTEES)
settings = simulation_sidebar()
count = int(control_state().values[GUARANTEES.name])
with st.container(horizontal=True, gap="medium"):
    with st.container(width=300):
        slider(GUARANTEES)
    study = cached_study(settings)
    with page_progress() as progress:
        table = RESULTS.get(
            ("shortfall", settings, count),
            lambda: tail_shortfall(study, n_components=count, progress=progress),
        )

left, right = st.columns([3, 2])
with left:
    outputs.plot(shortfall_figure(table), "shortfall", "The shortfall and its upper limits against k")
with right:
    figure = share_figure(table, study.table["process_tail"])
    outputs.plot(figure, "share", "The shortfall as a share of the process tail against k")
st.markdown(sentences.headline(table, study.premises, study.delta))
outputs.notes(
    [
        "Each bound is drawn less the training residual." if study.premises.bounded else "",
        sentences.sign_sentence(table),
        sentences.miss_sentence(table, study.delta),
    ]
)

outputs.method(METHOD)
outputs.table_and_downloads(
    study.table[["process_tail", "train_residual"]].join(table, how="inner"), "shortfall"
)
