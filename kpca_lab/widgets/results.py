"""A session's analyses of its tables, and its memory of which verdicts it has already seen."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from kpca_core._utils.progress import Progress, silent
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis, Choices, analyze_table
from kpca_lab.reading import ReadOptions
from kpca_lab.takeaway.analysis import AnalysisExport
from kpca_lab.widgets.private import private
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.scheduling import turn
from kpca_lab.widgets.sources import Data

KEPT = 3  # Results in one session. A large one is kept alone.
LARGE_ROWS = 5000
LARGE_CELLS = 1_000_000


@dataclass(eq=False)
class Result:
    """An analysis, and its costly parts. `scatter` is the user's choice of the scores' axes and colouring."""

    data: Data
    analysis: Analysis
    large: bool
    token: str = field(default_factory=secrets.token_hex)
    parts: dict[str, Any] = field(default_factory=dict)
    scatter: tuple[int, int, str | None] | None = None

    def part(self, name: str, compute: Callable[[Progress], Any] | None = None) -> Any:
        """What the analysis's method of that name gives. It is computed once, under a progress bar."""
        if name not in self.parts:
            with turn(self.large), page_progress() as progress:
                progress(f"Computing the {name.replace('_', ' ')}", 0)
                self.parts[name] = (compute or getattr(self.analysis, name))(progress)
        return self.parts[name]

    def export(self, progress: Progress = silent) -> AnalysisExport:
        """With the parts that the page has computed, and the scores as it shows them."""
        return AnalysisExport(
            self.analysis, self.data.options, (), (), progress, dict(self.parts), self.scatter
        )


@dataclass(frozen=True)
class First:
    """What the first verdict from some held-out rows rested on. `sha256` is the training file's."""

    tuning: Hashable
    sha256: str
    choices: Choices
    options: tuple[ReadOptions, ...]


@dataclass
class Results:
    """`recent` is in order of use, and `first` is by the SHA-256 of the file with the held-out rows.

    `others` and `first_fits` are their like for the pages of the other methods.
    """

    recent: dict[Hashable, Result] = field(default_factory=dict)
    first: dict[str, First] = field(default_factory=dict)
    others: dict[Hashable, Any] = field(default_factory=dict)
    first_fits: dict[Hashable, Hashable] = field(default_factory=dict)


def is_large(data: Data) -> bool:
    """Whether work on these tables is heavy from the start."""
    rows = len(data.table.frame) + (len(data.held_out.frame) if data.held_out else 0)
    return rows >= LARGE_ROWS or rows * len(data.table.columns) >= LARGE_CELLS


def result_for(data: Data, choices: Choices) -> Result:
    """The analysis, marked as retuned if these held-out rows have already judged another tuning.

    The caller must show its verdict. Data that cannot be analyzed raises `ValueError`.
    """
    results, now = private(Results), First(_tuning(data, choices), data.table.sha256, choices, data.options)
    choices = replace(choices, retuned=results.first.get(_judge(data), now).tuning != now.tuning)
    key = data.key, choices
    if key not in results.recent:
        large = is_large(data)
        spared = [] if large else [item for item in results.recent.items() if not item[1].large]
        results.recent = dict(spared[1 - KEPT :])  # Before the work, which needs the memory.
        with turn(large), page_progress() as progress:
            analysis = analyze_table(data.table, choices, held_out=data.held_out, progress=progress)
            results.recent[key] = Result(data, analysis, large)
    results.recent[key] = results.recent.pop(key)
    results.first.setdefault(_judge(data), now)
    return results.recent[key]


def first_verdict(data: Data) -> First:
    """The settings of the first verdict that these held-out rows gave."""
    return private(Results).first[_judge(data)]


def forget_results() -> None:
    """Drop every analysis, but not the memory of having seen its verdict."""
    private(Results).recent.clear()
    private(Results).others.clear()


def _judge(data: Data) -> str:
    """The file that the held-out rows come from. A second file never seen before is a fresh test."""
    return (data.held_out or data.table).sha256


def _tuning(data: Data, choices: Choices) -> Hashable:
    """All that shapes the fit or picks its rows. The share, δ and the number of components only query it."""
    features = data.table.named("feature")
    as_read = [
        (len(table.frame), *((c.name, c.missing, repr(c.mean)) for c in table.columns if c.name in features))
        for table in (data.table, data.held_out)
        if table
    ]
    return (
        data.table.sha256,
        *as_read,
        choices.kernel,
        *(getattr(choices, name) for name in KERNELS[choices.kernel].uses),
        choices.standardize,
        choices.centered,
        choices.seed,
        None if data.held_out else choices.held_out_share,
    )
