"""What a reader must know about a study's table, in plain sentences."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from kpca_core.arrays import Indices, Vector
from kpca_core.solvers import Spectrum

if TYPE_CHECKING:
    from kpca_core.study import Premises

_IN_WORDS = {
    "process_eigenvalue": "the process eigenvalue",
    "gram_eigenvalue": "the Gram eigenvalue",
    "process_tail": "the process tail",
    "train_residual": "the training residual",
    "held_out_residual": "the held-out residual",
    "expected_residual": "the expected residual",
}


def spans(ks: Indices) -> str:
    """Ascending integers as runs: "3, 5–9". Past six runs, the rest are counted."""
    runs = np.split(ks, np.flatnonzero(np.diff(ks) > 1) + 1)
    text = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs[:6])
    return text + (f" and {sum(map(len, runs[6:]))} more" if len(runs) > 6 else "")


def study_notes(
    spectrum: Spectrum,
    columns: Mapping[str, Vector],
    *,
    asked: int,
    premises: "Premises",
    tolerance: float | None,
) -> tuple[str, ...]:
    """Notes on missing rows, zeros, ties, unknown entries and the theorems' premises."""
    notes = []
    count = len(spectrum.eigenvalues)
    if count < asked:
        notes.append(f"A sample of size {count} has no more eigenvalues than that, so k stops at {count}.")
    if spectrum.rank < count:
        notes.append(
            f"The sample's features span a space of dimension {spectrum.rank}: later Gram eigenvalues are "
            "exactly zero, and there are no further axes to lower the residuals."
        )
    if len(spectrum.ties):
        notes.append(
            f"The Gram eigenvalue ties with the next at k = {spans(spectrum.ties)}. The first k axes are not "
            "unique there, so the held-out and expected residuals are those of one valid choice."
        )
    unknown = [
        f"{words} at k = {spans(np.flatnonzero(np.isnan(columns[name])) + 1)}"
        for name, words in _IN_WORDS.items()
        if name in columns and np.isnan(columns[name]).any()
    ]
    if unknown:
        notes.append(f"Too small for the solver to resolve, and so left unknown: {'; '.join(unknown)}.")
    values, errors = spectrum.eigenvalue.shown, spectrum.error
    worst = float(np.max(errors[values > 0] / values[values > 0], initial=0))
    if tolerance is not None and np.any(errors > tolerance * spectrum.eigenvalues):
        short = np.flatnonzero(errors > tolerance * spectrum.eigenvalues) + 1
        notes.append(
            f"Rounding or the limit on memory kept the solver short of the tolerance at k = {spans(short)}."
        )
    elif worst > 1e-3:
        notes.append(
            f"The solver certifies the Gram eigenvalues shown to within {100 * worst:.2g}% at worst. "
            "Their real errors are usually far smaller."
        )
    if premises.centered:
        notes.append("Theorems 6 and 7 are not stated for centred kernel PCA, so they are left out.")
    elif not premises.bounded:
        notes.append("κ(x, x) has no known bound R² here, so Theorems 3, 4, 6 and 7 do not apply.")
    elif premises.kernel_from_sample:
        notes.append("The kernel was chosen from the sample, so Theorems 6 and 7 are only indicative.")
    return tuple(notes)
