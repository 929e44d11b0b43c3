"""What a study's bounds rest on, and what else a reader must know about its table."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from kpca_core.common import Note, Vector, spans
from kpca_core.process import Process
from kpca_core.solvers import Spectrum


@dataclass(frozen=True)
class Premises:
    """What the bounds rest on, besides independent and identically distributed rows.

    `kernel_from_sample` says that the sample chose the kernel, `bounded` that R² is finite, and `centered`
    that the features were centred on the sample's mean. If the rows are `grouped`, only the groups are
    independent, and the held-out groups must be `apart` from the sample's.
    """

    kernel_from_sample: bool
    bounded: bool
    centered: bool
    grouped: bool = False
    apart: bool = True

    @property
    def theorems_apply(self) -> bool:
        """Whether Theorems 6 and 7 are stated for this case: uncentred, with a finite R²."""
        return self.bounded and not self.centered

    @property
    def theorems_valid(self) -> bool:
        """Whether they are guarantees. With groups, or a kernel from the sample, they are only indicative."""
        return self.theorems_apply and not (self.kernel_from_sample or self.grouped)


_IN_WORDS = {
    "process_eigenvalue": "the process eigenvalue",
    "gram_eigenvalue": "the Gram eigenvalue",
    "process_tail": "the process tail",
    "train_residual": "the training residual",
    "held_out_residual": "the held-out residual",
    "expected_residual": "the expected residual",
}
ESTIMATED = (
    "This pair has no exact route, so its process eigenvalues and tail are estimates from a large sample. "
    "They are unknown from where that sample is biased too."
)
_WORDS = {
    "few_points": "A sample of size {m} has no more eigenvalues than that, so k stops at {m}.",
    "finite_rank": "The sample's features span at most {rank} dimensions: later Gram eigenvalues are "
    "exactly zero, and there are no further axes to lower the residuals.",
    "ties": "The Gram eigenvalue ties with the next at k = {k}. The first k axes are not "
    "unique there, so the held-out and expected residuals are those of one valid choice.",
    "short_of_tolerance": "Rounding or the limit on memory kept the solver short of the tolerance "
    "at k = {k}.",
    "approximate": "The solver certifies the Gram eigenvalues shown to within {percent:.2g}% at worst. "
    "Their real errors are usually far smaller.",
    "reference": ESTIMATED,
    "sampled": "The expected residual has no formula here, so it is estimated from thousands of new points.",
    "centered": "Theorems 6 and 7 are not stated for centred kernel PCA, so they are left out.",
    "unbounded": "κ(x, x) has no known bound R² here, so Theorems 3, 4, 6 and 7 do not apply.",
    "kernel_from_sample": "The kernel was chosen from the sample, so Theorems 6 and 7 are only indicative.",
    "grouped": "The rows come in groups, so the bounds from the training rows are only indicative.",
}


def study_notes(
    spectrum: Spectrum,
    columns: Mapping[str, Vector],
    process: Process | None,
    *,
    asked: int,
    premises: Premises,
    tolerance: float | None,
) -> tuple[Note, ...]:
    """Notes on missing rows, zeros, ties, unknown entries and the theorems' premises."""
    notes = []

    def note(kind: str, **fields: Any) -> None:
        runs = {name: spans(np.array(ks)) for name, ks in fields.items() if name == "k"}
        notes.append(Note(kind, _WORDS[kind].format_map(fields | runs), **fields))

    count = len(spectrum.eigenvalues)
    if count < asked:
        note("few_points", m=count)
    if spectrum.rank < count:
        note("finite_rank", rank=spectrum.rank)
    if len(spectrum.ties):
        note("ties", k=spectrum.ties.tolist())
    if process and process.is_estimate:
        note("reference")
    if process and process.samples_residual and "expected_residual" in columns:
        note("sampled")
    hidden = {name: np.flatnonzero(np.isnan(columns[name])) + 1 for name in _IN_WORDS if name in columns}
    if unknown := {name: ks.tolist() for name, ks in hidden.items() if ks.size}:
        where = "; ".join(f"{_IN_WORDS[name]} at k = {spans(hidden[name])}" for name in unknown)
        words = f"Too small beside its error to resolve, and so left unknown: {where}."
        notes.append(Note("unknown", words, columns=unknown))
    values, errors = spectrum.eigenvalue.shown, spectrum.error
    worst = float(np.max(errors[values > 0] / values[values > 0], initial=0))
    if tolerance is not None and np.any(short := errors > tolerance * spectrum.eigenvalues):
        note("short_of_tolerance", k=(np.flatnonzero(short) + 1).tolist())
    elif worst > 1e-3:
        note("approximate", percent=100 * worst)
    if premises.centered:
        note("centered")
    elif not premises.bounded:
        note("unbounded")
    elif premises.grouped:
        note("grouped")
    elif premises.kernel_from_sample:
        note("kernel_from_sample")
    return tuple(notes)
