"""The analysis of a table: the study and the verdict at once, and each further question when it is asked."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kpca_core import Study, analyze, diagnostics
from kpca_core._utils.estimate import ROUNDING_MARGIN
from kpca_core._utils.progress import Progress, silent
from kpca_core.diagnostics import Verdict
from kpca_core.diagnostics.bandwidth import Regime
from kpca_core.kernels import KERNELS
from kpca_core.solvers.scores import oriented_scores
from kpca_lab.analysis.cautions import cautions
from kpca_lab.analysis.choices import Choices, require_suited, typical_distance
from kpca_lab.analysis.split import Split, split_table
from kpca_lab.reading.table import Table

_SCAN_OCTAVES = np.arange(-5, 4.5, 0.5)


@dataclass(frozen=True, eq=False)
class Analysis:
    """Kernel PCA of the table `data`, under its `choices` and `split`: the core's `study`, and its `verdict`.

    `table` is the study's with the guarantees beside it, and `validity` marks each bound in it. `b` is the
    one used, `median` the training rows' median distance, and `regime` says if the kernel is uselessly narrow
    or wide; all are None for a kernel without a bandwidth. `mean_share` is what the mean alone keeps.
    `warnings` put the verdict in doubt, and `notes` only inform. Both may quote the user's text.
    """

    data: Table
    choices: Choices
    split: Split = field(repr=False)
    b: float | None
    median: float | None
    study: Study = field(repr=False)
    table: pd.DataFrame = field(repr=False)
    validity: dict[str, str]
    verdict: Verdict = field(repr=False)
    mean_share: float
    regime: Regime | None
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def k(self) -> int:
        """The number of components that the scores and the learning curve are for."""
        return (
            self.verdict.certified
            or self.verdict.estimated
            or min(len(self.table), max(self.study.spectrum.rank, 1))
        )

    def stability(self, progress: Progress = silent) -> pd.DataFrame:
        """For each k: `angle`, `stable` and `near_tie`. `progress` hears of the work."""
        return diagnostics.subspace_stability(self.study, progress=progress)

    def learning_curve(self, progress: Progress = silent) -> pd.DataFrame:
        """For each m: the training and held-out residuals of `k` components. `progress` hears of it."""
        return diagnostics.learning_curve(self.study, self.k, progress=progress)

    def bandwidth_scan(self, progress: Progress = silent) -> pd.DataFrame | None:
        """Eigenvalues and regime from 1/32 to 16 times the median bandwidth, or None. Tells `progress`."""
        if self.median is None:
            return None
        return diagnostics.bandwidth_scan(
            lambda h: self.choices.kernel_at(1 / (2 * h**2), len(self.split.features)),
            self.study.sample,
            (self.median * 2**_SCAN_OCTAVES).tolist(),
            centered=self.choices.centered,
            seed=self.choices.seed,
            progress=progress,
        )

    def scores(self, progress: Progress = silent) -> pd.DataFrame:
        """A row for each row used: its `row` number in its file, its `set`, its `residual` after `k`
        components, and `score_1`, `score_2`, …. Training rows come first, in the file's order. The scores
        on an axis that rounding hides are NaN. `progress` hears of the work.
        """
        spectrum, train, fresh = self.study.spectrum, self.split.train, self.split.held_out
        _, signs = oriented_scores(spectrum, train.points, progress)
        points = np.vstack([train.points, fresh.points])
        scores, residuals = np.empty((len(points), len(signs))), np.empty(len(points))
        for block, part, remainder in spectrum.project(points, progress=progress):
            scores[block] = part * signs
            residuals[block] = remainder + np.square(part[:, self.k :]).sum(axis=1)
        scores[:, ROUNDING_MARGIN * spectrum.eigenvalue.rounding > spectrum.eigenvalues] = np.nan
        about = {
            "row": np.concatenate([train.rows, fresh.rows]),
            "set": ["training"] * len(train.rows) + ["held out"] * len(fresh.rows),
            "residual": residuals,
        }
        return pd.DataFrame(about | {f"score_{k}": column for k, column in enumerate(scores.T, start=1)})

    def column(self, name: str) -> pd.Series:
        """The user's column of that `name`, lined up with the rows of `scores`. A second file may lack it."""
        return self.split.column(name)


def analyze_table(
    data: Table, choices: Choices | None = None, *, held_out: Table | None = None, progress: Progress = silent
) -> Analysis:
    """Fit kernel PCA to some rows of `data`, and judge it on the others, or on the table `held_out`.

    `choices` says how, and `progress` hears of the work.

    Examples:
        >>> from kpca_lab.reading import example_table
        >>> analyze_table(example_table("rings")).verdict.certified
        5
    """
    choices = choices or Choices()
    split = split_table(data, choices, held_out)
    sample = split.train.points
    b = median = regime = None
    if "b" in KERNELS[choices.kernel].uses:
        median = typical_distance(sample, choices.seed)
        b = choices.b or 1 / (2 * (choices.width * median) ** 2)
    kernel = choices.kernel_at(b, sample.shape[1])
    require_suited(choices.kernel, sample)

    study = analyze(
        kernel,
        sample,
        split.held_out.points,
        delta=choices.delta,
        n_components=choices.components,
        centered=choices.centered,
        seed=choices.seed,
        kernel_from_sample=choices.standardize or choices.b != b or choices.retuned,
        progress=progress,
    )
    table = study.table
    if study.premises.bounded:
        table = table.join(study.guarantees(len(table), progress=progress))
    verdict = diagnostics.fewest_components(study, choices.keep, progress=progress)
    share = diagnostics.mean_share(kernel, sample, seed=choices.seed)
    if b is not None:
        regime = diagnostics.kernel_regime(kernel, sample, seed=choices.seed)
    warnings, remarks = cautions(split, choices, share, regime)
    return Analysis(
        data,
        choices,
        split,
        b,
        median,
        study,
        table,
        dict(study.validity(held_out_reused=choices.retuned)),
        verdict,
        share,
        regime,
        tuple(warnings),
        (*data.notes, *(held_out.notes if held_out else ()), *split.notes, *remarks, *study.notes),
    )
