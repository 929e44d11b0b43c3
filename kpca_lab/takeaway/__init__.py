"""What a user takes home from a result: figures, a report, tables, a script, and lines for other tools."""

from typing import Any

import plotly.graph_objects as go

from kpca_core import Study
from kpca_core.common import ArgumentError, Progress, silent
from kpca_lab.analysis import Analysis
from kpca_lab.methods import Comparison
from kpca_lab.takeaway.analysis import AnalysisExport, SpectrumExport, script
from kpca_lab.takeaway.comparison import ComparisonExport
from kpca_lab.takeaway.export import Export
from kpca_lab.takeaway.monitor import MonitorExport
from kpca_lab.takeaway.other_tools import conventions
from kpca_lab.takeaway.simulation import StudyExport
from kpca_lab.takeaway.tables import reading_frame, scores_csv, spreadsheet_csv, worst_rows
from kpca_lab.uses import Monitor

__all__ = [
    "conventions",
    "plot",
    "reading_frame",
    "report_html",
    "scores_csv",
    "script",
    "spreadsheet_csv",
    "worst_rows",
]

Result = Study | Analysis | Comparison | Monitor


def plot(result: Result, name: str | None = None) -> go.Figure:
    """The dashboard's main figure of a `result`, or the one of that `name`, as in its SVG file.

    Examples:
        >>> from kpca_core import GaussianKernel, NormalDensity, simulate
        >>> plot(simulate(GaussianKernel(b=3), NormalDensity(0.25)), "residuals").data[0].name
        'Theorem 6'
    """
    names = []
    for each in (plot for section in _export(result, silent).sections() for plot in section.plots):
        if name in (None, each.name):
            return go.Figure(each.figure.to_dict())
        names.append(each.name)
    raise ArgumentError("name", f"must be one of {', '.join(names)}; got {name!r:.60}")


def report_html(analysis: Result, *, progress: Progress = silent) -> str:
    """The report of an `analysis` or of any other result, as one HTML file that needs no network."""
    return _export(analysis, progress).report()


def _export(result: Result, progress: Progress) -> Export[Any]:
    match result:
        case Study():
            return StudyExport(result, progress=progress)
        case Analysis():
            return (SpectrumExport if result.is_explored else AnalysisExport)(result, progress=progress)
        case Comparison():
            return ComparisonExport(result, progress=progress)
        case Monitor():
            return MonitorExport(result, progress=progress)
    problem = f"must come from simulate, analyze or a function on a table; got {type(result).__name__}"
    raise ArgumentError("result", problem)
