"""The paper's headline: how far the sample's tail falls short of the process's, and how far it can."""

import pandas as pd

from kpca_core.common import Estimate, Progress, checks
from kpca_core.guarantees.records import ON_RESIDUALS
from kpca_core.process import ProcessSpectrum
from kpca_core.study import Study

# Each bound on the expected residual or the process tail, and its name once the training residual is off.
LIMITS = {bound.name: f"{bound.stem}_limit" for bound in ON_RESIDUALS}


def tail_shortfall(study: Study, *, n_components: int = 10, progress: Progress | None = None) -> pd.DataFrame:
    """`process_tail` − `train_residual` in the `study`'s first `n_components` rows, and each bound likewise.

    `shortfall` is not negative on average (Proposition 2), but can be for one sample. `optimism` is
    `expected_residual` − `train_residual`, which lies between it and the upper limits. Those two need the
    density. The limits need a finite R². A difference lost in its errors is NaN.
    """
    checked_study(study)
    count = min(checks.whole("n_components", n_components), len(study.table))
    train = study.spectrum.tail
    table = pd.DataFrame(index=study.table.index)
    if study.density is not None:
        table["shortfall"] = difference(truth_of(study).tail, train).shown
        table["optimism"] = difference(column_estimate(study, "expected_residual"), train).shown
    if study.premises.bounded:
        bounds = study.table.join(study.guarantees(n_components=count, progress=progress))
        for bound, name in LIMITS.items():
            if bound in bounds:
                values = bounds[bound].to_numpy()
                table[name] = difference(Estimate(values, 0 * values), train).shown
    return table.iloc[:count]


def difference(first: Estimate, second: Estimate) -> Estimate:
    """first − second, with the errors of both."""
    return Estimate(
        first.value - second.value, first.rounding + second.rounding, first.truncation + second.truncation
    )


def column_estimate(study: Study, column: str) -> Estimate:
    """A column of the table with its errors. They have passed the test for rounding, so serve as bounds."""
    errors = study.errors[column].to_numpy()
    return Estimate(study.table[column].to_numpy(), 0 * errors, errors)


def checked_study(study: Study) -> Study:
    return checks.instance("study", study, Study, "simulate(kernel, density)")


def truth_of(study: Study) -> ProcessSpectrum:
    """The process spectrum behind a study's table."""
    return study.process.spectrum(len(study.table), study.centered)
