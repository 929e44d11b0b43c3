"""An analysis as the command line prints it: strict JSON for programs, and text for people."""

from collections.abc import Iterable
from typing import Any

from pandas import DataFrame

from kpca_lab.analysis import Analysis, words
from kpca_lab.analysis.split import Split
from kpca_lab.reading.table import Table
from kpca_lab.takeaway.results import settings_used
from kpca_lab.text.tables import printable, report_json, report_text, table_records


def analysis_json(analysis: Analysis, stability: DataFrame) -> str:
    """The report of a simulation, with the data, the verdict and the doubts about it added."""
    verdict = analysis.verdict
    headline, detail = words.verdict_words(analysis)
    known = stability["angle"].notna()
    flags = {name: stability[name].astype(object).where(known) for name in ("stable", "near_tie")}
    return report_json(
        settings_used(analysis),
        analysis.table,
        analysis.notes,
        data=data_record(analysis.split),
        verdict={
            "status": words.verdict_status(analysis),
            "components": verdict.certified,
            "estimated_components": verdict.estimated,
            "keep": verdict.keep,
            "target": verdict.target,
            "bound": None if verdict.bound is None else verdict.bound.tolist(),
            "mean_share": analysis.mean_share,
            "headline": headline,
            "detail": detail,
        },
        validity=bounds_validity(analysis),
        warnings=analysis.warnings,
        errors=table_records(analysis.study.errors),
        stability=table_records(stability.assign(**flags)),
    )


def analysis_text(analysis: Analysis, stability: DataFrame) -> str:
    """How the file was read, the table, and last of all the verdict, where a terminal leaves it in view."""
    settings = settings_used(analysis)
    verdict = [
        *words.verdict_words(analysis),
        words.mean_words(analysis),
        words.stability_words(stability),
        *(f"Warning: {warning}" for warning in analysis.warnings),
    ]
    notes = [*validity_words(analysis), *analysis.notes]
    table = report_text(settings, analysis.table, [printable(note) for note in notes])
    return "\n".join([reading_text(analysis.split), table, lines(verdict)])


def bounds_validity(analysis: Analysis) -> dict[str, str]:
    """Whether each bound in the table is valid or indicative."""
    return {name: status for name, status in analysis.validity.items() if name in analysis.table}


def validity_words(analysis: Analysis) -> list[str]:
    """Which of the table's bounds are guarantees."""
    reasons = {"valid": "Valid, if the rows are independent and from one distribution"}
    reasons["indicative"] = "Only indicative, because " + (
        "settings were changed after a result had been seen"
        if analysis.choices.retuned
        else "the scaling or the bandwidth was chosen from the training rows"
    )
    validity = bounds_validity(analysis)
    return [
        f"{reason}: {', '.join(name for name in validity if validity[name] == status)}."
        for status, reason in reasons.items()
        if status in validity.values()
    ]


def rows_words(analysis: Analysis) -> str:
    """Where the rows went."""
    return split_words(analysis.split)


def split_words(split: Split) -> str:
    """How many rows were read, dropped, trained on and held out."""
    data, second = split.train.table, split.held_out.table
    return (
        f"{data.name}: {len(data.frame):,} rows read, {len(data.frame) - split.rows_used:,} dropped, "
        f"{len(split.train.rows):,} for training, and {len(split.held_out.rows):,} held out"
        + ("." if second is data else f" from the {len(second.frame):,} of {second.name}.")
    )


def reading_text(split: Split) -> str:
    """Where the rows went, and the columns by their roles."""
    groups: dict[str, list[str]] = {}
    for column in split.train.table.columns:
        role = "features" if column.role == "feature" else f"{column.role} ({column.reason})"
        groups.setdefault(role, []).append(column.name)
    return lines([split_words(split), *(f"  {role}: {_some(names)}" for role, names in groups.items())])


def data_record(split: Split) -> dict[str, Any]:
    """The `data` of a JSON report."""
    data = _described(split.train.table, split.rows_used)
    if split.held_out.table is not split.train.table:
        data["held_out_file"] = _described(split.held_out.table, len(split.held_out.rows))
    return data


def _described(table: Table, rows_used: int) -> dict[str, Any]:
    fields = ("name", "role", "missing", "mean", "reason")
    return {
        "name": table.name,
        "sha256": table.sha256,
        "rows": len(table.frame),
        "rows_used": rows_used,
        "columns": [{name: getattr(column, name) for name in fields} for column in table.columns],
    }


def _some(names: list[str], most: int = 30) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def lines(sentences: Iterable[str]) -> str:
    """Each sentence on a line, with nothing in it that a terminal would obey."""
    return "".join(f"{printable(sentence)}\n" for sentence in sentences)
