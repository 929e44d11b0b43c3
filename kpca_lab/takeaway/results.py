"""An analysis with every further question answered, as the report and the folder need it."""

from dataclasses import dataclass

import plotly.graph_objects as go
from pandas import DataFrame

from kpca_core._utils.progress import Progress, silent
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis
from kpca_lab.analysis.choices import OF_ANALYSIS, keywords_of
from kpca_lab.figures import analysis as figures
from kpca_lab.reading import EXAMPLES, Table
from kpca_lab.reading.examples import is_example


@dataclass(frozen=True, eq=False)
class Results:
    """`x`, `y` and `colour` are those of the scores' figure. `scan` is None without a bandwidth."""

    analysis: Analysis
    scores: DataFrame
    stability: DataFrame
    curve: DataFrame
    scan: DataFrame | None
    x: int = 1
    y: int = 2
    colour: str | None = None

    @classmethod
    def of(cls, analysis: Analysis, progress: Progress = silent) -> "Results":
        """Do the remaining work."""
        return cls(
            analysis,
            analysis.scores(progress),
            analysis.stability(progress),
            analysis.learning_curve(progress),
            analysis.bandwidth_scan(progress),
            *first_scatter(analysis),
        )

    def figures(self) -> dict[str, go.Figure]:
        """The page's figures, by name."""
        drawn = {
            "residuals": figures.residuals_figure(self.analysis),
            "spectrum": figures.spectrum_figure(self.analysis),
            "stability": figures.stability_figure(self.stability),
            "learning": figures.learning_figure(self.curve),
            "scores": figures.scores_figure(self.analysis, self.scores, self.x, self.y, self.colour),
        }
        if self.scan is not None:
            drawn["bandwidth"] = figures.bandwidth_figure(self.analysis, self.scan)
        return drawn


def first_scatter(analysis: Analysis) -> tuple[int, int, str | None]:
    """The scores' x, y and colour, unless others are chosen. Uncentred, component 1 is mostly the mean."""
    data, known = analysis.data, int((analysis.table["gram_eigenvalue"] > 0).sum())
    x = 2 if known > 2 and not analysis.choices.centered else 1
    classes = data.named("label") or [column.name for column in data.columns if column.looks_like_class]
    return x, min(x + 1, len(analysis.table)), classes[-1] if classes else None


def credit(table: Table) -> list[str]:
    """A sentence on whose data a built-in example is, and none for a user's file."""
    return [f"Data: {EXAMPLES[table.name].credit}"] if is_example(table) else []


def settings_used(analysis: Analysis) -> dict[str, object]:
    """The choices as they took effect: b is a number even if the median chose it. Unused ones are None."""
    choices, split = analysis.choices, analysis.split
    unused = {"b", "degree", "aspect"} - set(KERNELS[choices.kernel].uses)
    if split.held_out.table is not split.train.table:
        unused.add("held_out_share")
    return (
        keywords_of(choices, OF_ANALYSIS)
        | dict.fromkeys(unused)
        | {
            "b": analysis.b,
            "median_bandwidth": None if analysis.b is None else choices.b is None,
            "m": len(split.train.rows),
            "held_out": len(split.held_out.rows),
            "solver": analysis.study.solver,
        }
    )
