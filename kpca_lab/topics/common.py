"""What several topics say of a study's table. NaN entries are never judged."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kpca_core import Density, Study
from kpca_core.guarantees.records import Bound
from kpca_lab.figures.parts import log_log, with_errors
from kpca_lab.figures.tail import tail_figure
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.text import k_is, number
from kpca_lab.topics import Plot, Section


def cell(table: pd.DataFrame, k: int, column: str) -> float:
    return float(table[column][k])


def where(table: pd.DataFrame, mask: "pd.Series[bool] | NDArray[np.bool_]") -> list[int]:
    ks: list[int] = table.index.to_numpy()[np.asarray(mask)].tolist()
    return ks


def solver_sentence(solver: str) -> str:
    """Which solver ran, by the name that `--solver` takes."""
    return f"Computed by the “{solver}” solver."


def zeros_sentence(table: pd.DataFrame, column: str, name: str) -> str:
    """Say where a decreasing column is exactly zero, which a log axis leaves out; or ''."""
    zeros = where(table, table[column] == 0)
    return f"The {name} is exactly zero from {k_is(zeros[0])}, which a log axis cannot show." if zeros else ""


def view_sentence(last_k: int, available: int) -> str:
    """Say that a plot ends before the table does; or ''."""
    if last_k >= available:
        return ""
    return f"Showing the first {last_k} of {available} components: “Deep tail” shows them all."


def word_for(bound: Bound) -> str:
    """One of our bounds in a word: “refined”, “held-out”."""
    return bound.stem.replace("_", "-")


def line_title(density: Density, name: str) -> str:
    """That of an axis along the density's `line`."""
    if density.dimension == 1:
        return f"Point {name}"
    return f"First coordinate {name} ({density.path})"


def study_notes(study: Study) -> list[str]:
    """Those that a page does not give in any case."""
    return [note for note in study.notes if note.kind != "reference"]


def with_bands(section: Section, study: Study) -> Section:
    """Each curve that is only an estimate gets its band."""
    if study.density is None:
        return section
    process, own, errors = study.process, study.errors, {}
    if process.is_estimate:
        errors = dict.fromkeys(("process_tail", "shortfall"), own["process_tail"])
        errors["process_eigenvalue"] = each = own["process_eigenvalue"]
        errors["ratio"] = each * study.table["gram_eigenvalue"] / study.table["process_eigenvalue"] ** 2
        errors["process_captured"] = each.cumsum()
    if process.samples_residual and "expected_residual" in own:
        names = "expected_residual", "optimism", "expected_captured", "misalignment"
        errors |= dict.fromkeys(names, own["expected_residual"])
    return section._replace(plots=[p._replace(figure=with_errors(p.figure, errors)) for p in section.plots])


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
    rest = " Further on, the sample has too little to go by." if tail["estimated_tail"].hasnans else ""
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
    heading = "Can the sample estimate its own tail?"
    return with_bands(Section([plot], estimate_sentence(tail), [note], heading), study)
