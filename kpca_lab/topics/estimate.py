"""The estimate of the process tail, held against the truth. The spectrum and residuals pages share it."""

import pandas as pd

from kpca_core import Study
from kpca_lab.figures.parts import log_log
from kpca_lab.figures.tail import tail_figure
from kpca_lab.simulation.description import Simulation
from kpca_lab.simulation.store import Store
from kpca_lab.text.numbers import k_is, number
from kpca_lab.topics import Plot, Section


def estimate_sentence(tail: pd.DataFrame) -> str:
    """How near the estimate and the Gram tail come to the truth, as far as the estimate goes."""
    known = tail[(tail["estimated_tail"] > 0) & (tail["process_tail"] > 0) & (tail["train_residual"] > 0)]
    if known.empty:
        return "**This sample gives no estimate**: there is no tail, or fewer than 20 of its points carry it."
    last, truth = known.iloc[-1], known["process_tail"]
    held = truth.between(known["estimated_tail_low"], known["estimated_tail_high"])
    estimate, gram = (
        number(last[name] / last["process_tail"]) for name in ("estimated_tail", "train_residual")
    )
    rest = (
        " Further on, the sample has too little to go by, and the estimate says so."
        * tail["estimated_tail"].hasnans
    )
    return (
        f"**At {k_is(int(known.index[-1]))} the estimate is {estimate} times the true tail, and the "
        f"Gram tail {gram} "
        f"times.** The band holds the truth at {held.sum()} of the {len(held)} values of k up to there.{rest}"
    )


def estimate_section(store: Store, settings: Simulation, study: Study, with_log: bool = False) -> Section:
    """The plot and its sentence."""
    tail = store.tail(settings, study)
    plot = Plot(
        "estimate",
        "The Gram, estimated and true tails against k",
        log_log(tail_figure(tail, tail["process_tail"]), with_log),
    )
    note = (
        "The estimate is midway between the training and the cross-validated residual. It never sees the "
        "density."
    )
    return Section([plot], estimate_sentence(tail), [note], "Can the sample estimate its own tail?")
