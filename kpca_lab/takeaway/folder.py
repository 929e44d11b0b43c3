"""Everything that a user takes home, as the files of one folder: all of them are written, or none."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from kpca_core.progress import Progress, silent
from kpca_lab.export import table_csv
from kpca_lab.takeaway.report import report_page, results_svgs
from kpca_lab.takeaway.results import Results
from kpca_lab.takeaway.summary import analysis_json
from kpca_lab.takeaway.tables import reading_frame, scores_csv, spreadsheet_csv, worst_rows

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


def check_folder(folder: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder that cannot be written, or in which something would be lost unasked."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ValueError(f"--output needs a folder, but {nearest} is a file")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"--output: there is no permission to write in {nearest}")
    present = [folder / name for name in NAMES if os.path.lexists(folder / name)]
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


def write_folder(folder: Path, files: Mapping[str, str], *, overwrite: bool) -> None:
    """Write beside the old files, then swap. A failure at any point puts the old ones back.

    An earlier run's file that this run does not make goes too, or it would pass for one of the new results.
    """
    check_folder(folder, overwrite=overwrite)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as name, ExitStack() as undo:
        staging = Path(name)
        for file, text in files.items():
            (staging / file).write_bytes(text.encode("utf-8", "backslashreplace"))
        check_folder(folder, overwrite=overwrite)
        for file in NAMES:
            target, old = folder / file, staging / f"old-{file}"
            if os.path.lexists(target):
                target.replace(old)
                undo.callback(old.replace, target)
            if file in files:
                (staging / file).replace(target)
                undo.callback(target.unlink)
        undo.pop_all()
