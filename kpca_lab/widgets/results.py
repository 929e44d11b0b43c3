"""A session's analyses of its tables."""

import secrets
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from pandas import DataFrame

from kpca_core._utils.progress import Progress, silent
from kpca_lab.analysis import Analysis, Choices, analyze_table
from kpca_lab.analysis.pipeline import explore_table, previews
from kpca_lab.reading import Table
from kpca_lab.takeaway.analysis import AnalysisExport
from kpca_lab.widgets.private import private
from kpca_lab.widgets.progress import page_progress
from kpca_lab.widgets.scheduling import turn
from kpca_lab.widgets.sources import Data

KEPT = 3  # Results in one session. A large one is kept alone.
LARGE_ROWS = 5000
LARGE_CELLS = 1_000_000
T = TypeVar("T")


@dataclass(eq=False)
class Result:
    """An analysis, and its costly parts. `scatter` is the user's choice of the scores' axes and colouring."""

    data: Data
    analysis: Analysis
    large: bool
    token: str = field(default_factory=secrets.token_hex)
    parts: dict[str, Any] = field(default_factory=dict)
    scatter: tuple[int, int, str | None] | None = None
    decay: tuple[int, int] | None = None
    use: int | None = None

    def part(self, name: str, compute: Callable[[Progress], Any] | None = None) -> Any:
        """What the analysis's method of that name gives. It is computed once, under a progress bar."""
        if name not in self.parts:
            with turn(self.large), page_progress() as progress:
                progress(f"Computing the {name.replace('_', ' ')}", 0)
                self.parts[name] = (compute or getattr(self.analysis, name))(progress)
        return self.parts[name]

    def mark_retuned(self) -> None:
        """Nothing need be fitted again, but every bound is only indicative."""
        if not (analysis := self.analysis).choices.retuned:
            choices, validity = (
                replace(analysis.choices, retuned=True),
                dict.fromkeys(analysis.validity, "indicative"),
            )
            self.analysis, self.token = (
                replace(analysis, choices=choices, validity=validity),
                secrets.token_hex(),
            )

    def export(self, progress: Progress = silent) -> AnalysisExport:
        """With the parts that the page has computed, and the scores as it shows them."""
        return AnalysisExport(
            self.analysis,
            self.data.options,
            (),
            (),
            progress,
            dict(self.parts),
            self.scatter,
            self.decay,
            self.use,
        )


@dataclass
class Results:
    """`recent` is in order of use, and `others` is its like for the pages of the other methods.

    `splits` has what was found of the rows of the data in use.
    """

    recent: dict[Hashable, Result] = field(default_factory=dict)
    others: dict[Hashable, Any] = field(default_factory=dict)
    splits: dict[tuple[Hashable, Hashable], Any] = field(default_factory=dict)


def remembered(data: Data, key: Hashable, compute: Callable[[], T]) -> T:
    """A small finding about the `data`, which every run of a page needs."""
    results = private(Results)
    if (data.key, key) not in results.splits:
        own = [item for item in results.splits.items() if item[0][0] == data.key]
        results.splits = dict(own[-5:]) | {(data.key, key): compute()}
    found: T = results.splits[data.key, key]
    return found


def is_large(data: Data) -> bool:
    """Whether work on these tables is heavy from the start."""
    rows = len(data.table.frame) + (len(data.held_out.frame) if data.held_out else 0)
    return rows >= LARGE_ROWS or rows * len(data.table.columns) >= LARGE_CELLS


def result_for(
    data: Data, choices: Choices, explored: Table | None, preview: Callable[[int, DataFrame], None]
) -> Result:
    """The analysis, or that of the `explored` rows alone. Unusable data raises `ValueError`.

    While a large one is awaited, `preview` is given counts of rows and their estimated tails.
    """
    results, key = private(Results), (data.key, choices, explored is None)
    if key not in results.recent:
        large = is_large(data)
        spared = [] if large else [item for item in results.recent.items() if not item[1].large]
        results.recent = dict(spared[1 - KEPT :])  # Before the work, which needs the memory.
        with page_progress() as progress:
            for rows, tail in previews(explored or data.table, choices, data.held_out, progress):
                preview(rows, tail)
            with turn(large):
                if explored:
                    analysis = explore_table(explored, choices, progress)
                else:
                    analysis = analyze_table(data.table, choices, held_out=data.held_out, progress=progress)
                results.recent[key] = Result(data, analysis, large)
    results.recent[key] = results.recent.pop(key)
    return results.recent[key]


def forget_results() -> None:
    """Drop every analysis. The ledger still knows which rows were seen."""
    private(Results).recent.clear()
    private(Results).others.clear()
    private(Results).splits.clear()
