"""Everything that a user takes home, as the files of one folder: all of them are written, or none."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from kpca_core._utils.progress import Progress, silent
from kpca_lab.takeaway.report import report_page, results_svgs
from kpca_lab.takeaway.results import Results
from kpca_lab.takeaway.summary import analysis_json
from kpca_lab.takeaway.tables import reading_frame, scores_csv, spreadsheet_csv, worst_rows
from kpca_lab.takeaway.writing import check_place, encoded, staged
from kpca_lab.text.tables import table_csv

_FIGURES = ("residuals", "spectrum", "stability", "learning", "bandwidth", "scores")
_TABLES = ("table", "errors", "stability", "learning", "bandwidth", "scores", "worst_rows", "columns")
NAMES = (
    "report.html",
    "reproduce.py",
    "analysis.json",
    *(f"{name}.csv" for name in _TABLES),
    *(f"{name}.svg" for name in _FIGURES),
)


def folder_files(results: Results, script: str, progress: Progress = silent) -> dict[str, str]:
    """The text of each file, by name."""
    analysis, stability = results.analysis, results.stability
    svgs = results_svgs(results, progress)
    flags = stability[["stable", "near_tie"]].astype(object).where(stability["angle"].notna(), axis=0)
    files = {
        "report.html": report_page(results, svgs, progress),
        "reproduce.py": script,
        "analysis.json": analysis_json(analysis, stability),
        "table.csv": table_csv(analysis.table),
        "errors.csv": table_csv(analysis.study.errors),
        "stability.csv": table_csv(stability[["angle"]].join(flags)),
        "learning.csv": spreadsheet_csv(results.curve.reset_index()),
        "scores.csv": scores_csv(analysis, results.scores, progress),
        "worst_rows.csv": spreadsheet_csv(worst_rows(analysis, results.scores)),
        "columns.csv": spreadsheet_csv(reading_frame(analysis.data)),
    }
    if results.scan is not None:
        scan = results.scan.rename(columns=lambda k: k if k == "regime" else f"gram_eigenvalue_{k}")
        files["bandwidth.csv"] = spreadsheet_csv(scan.reset_index())
    return files | {f"{name}.svg": svg for name, svg in svgs.items()}


def check_folder(
    folder: Path, *, overwrite: bool, inputs: Iterable[Path] = (), names: Sequence[str] = NAMES
) -> None:
    """Refuse a folder that cannot be written, or in which something would be lost unasked."""
    check_place(folder)
    present = [folder / name for name in names if os.path.lexists(folder / name)]
    sources = {os.path.realpath(path) for path in inputs}
    for path in present:
        if path.is_dir():
            raise ValueError(f"--output would replace {path}, which is a folder: choose another place")
        if os.path.realpath(path) in sources:
            raise ValueError(f"--output would replace {path}, which is the data: choose another folder")
    if present and not overwrite:
        more = f" and {len(present) - 1} more of the results' files" if len(present) > 1 else ""
        raise ValueError(
            f"{folder} already has {present[0].name}{more}: choose another folder, or give --overwrite"
        )


def write_folder(
    folder: Path, files: Mapping[str, str], *, overwrite: bool, names: Sequence[str] = NAMES
) -> None:
    """Write beside the old files, then swap. A failure at any point puts the old ones back.

    An earlier run's file that this run does not make goes too, or it would pass for one of the new results.
    """
    with staged(folder, names, partial(check_folder, folder, overwrite=overwrite, names=names)) as staging:
        for name, text in files.items():
            (staging / name).write_bytes(encoded(text))
