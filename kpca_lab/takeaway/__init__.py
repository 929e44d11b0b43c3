"""What a user takes home from an analysis: tables, figures, a report, a script, and lines for other tools."""

from kpca_lab.takeaway.analysis import report_html, script
from kpca_lab.takeaway.other_tools import conventions
from kpca_lab.takeaway.tables import reading_frame, scores_csv, spreadsheet_csv, worst_rows

__all__ = [
    "conventions",
    "reading_frame",
    "report_html",
    "scores_csv",
    "script",
    "spreadsheet_csv",
    "worst_rows",
]
