"""A model's results for a file, in every form that they leave in."""

from typing import Any

from pandas import DataFrame

from kpca_core.common import Note
from kpca_lab.export import UNKNOWN, printable, strict_json
from kpca_lab.takeaway.export import described
from kpca_lab.takeaway.tables import applied_rows
from kpca_lab.text import counted, number, percent
from kpca_lab.uses import Applied, Model
from kpca_lab.uses.alarms import count_words, episodes
from kpca_lab.uses.model import alarm_words

MOST_ROWS = 40  # that are printed for people
_MOST_SCORES = 3


def limit_record(model: Model) -> dict[str, Any] | None:
    """For a JSON report."""
    if (watch := model.watch) is None:
        return None
    own = {"false_alarms": watch.false_alarms, "hotelling": watch.hotelling, "rows": len(watch.residuals)}
    return {
        "residual": watch.limit,
        "t_squared": watch.t_squared_limit,
        "distance": watch.limit_of("distances"),
        **own,
    }


def applied_notes(applied: Applied) -> list[str]:
    """What the reader did, and the gaps."""
    return [note for note in (*applied.table.notes, *applied.notes) if note not in applied.warnings]


def applied_warnings(model: Model, applied: Applied) -> list[str]:
    """What was doubted when the model was saved, and what is now."""
    saved = model.about.get("warnings")
    told = saved if isinstance(saved, list) else []
    return [*applied.warnings, *(Note("when_saved", f"When the model was saved: {each}") for each in told)]


def summary(model: Model, applied: Applied) -> tuple[str, str]:
    """A headline on the rows or their alarms, and what backs it."""
    name, watch = applied.table.name, model.watch
    if watch is None:
        judged = counted(len(applied.results) - applied.gaps, "row")
        residual = f"The residual is after {counted(model.k, 'component')}." if model.subspace else ""
        return f"{name}: results for {judged}, and {applied.gaps:,} left empty for a gap.", residual
    status = "" if (status := model.about.get("status", "valid")) == "valid" else f" ({status})"
    limit = f"The limit for {percent(watch.false_alarms)} false alarms{status} is {number(watch.limit)}."
    return f"{name}: {count_words(applied.results)}.", f"{alarm_words(applied)} {limit}".strip()


def alarm_record(applied: Applied | None) -> dict[str, object]:
    """For a JSON report: the `blame`, the `episodes`, and the counts of `gaps` and of rows `not_checked`."""
    if applied is None or "alarm" not in applied.results:
        return {"blame": [], "episodes": [], "gaps": applied.gaps if applied else 0, "not_checked": None}
    return {
        "blame": [{"row": row, "columns": own} for row, own in applied.blame.to_dict("index").items()],
        "episodes": episodes(applied.results).to_dict("records"),
        "gaps": applied.gaps,
        "not_checked": int(applied.results["alarm"].isna().sum()),
    }


def applied_json(model: Model, applied: Applied) -> str:
    """With one entry in `table` for each row."""
    count, kind = (
        len(applied.results),
        {"kind": model.kind, "components": model.k if model.subspace else None},
    )
    return strict_json(
        {
            "model": {**model.about, **kind},
            "limit": limit_record(model),
            "table": applied_rows(applied, model.inputs.carried).to_dict("records"),
            **alarm_record(applied),
            "notes": applied_notes(applied),
            "warnings": applied_warnings(model, applied),
            "data": described(applied.table, count - applied.gaps),
        }
    )


def rows_text(rows: DataFrame, what: str = "rows") -> str:
    """The first rows and the first scores, aligned for a terminal."""
    shown = rows.head(MOST_ROWS).drop(columns=[name for name in rows if _is_later_score(str(name))])
    cells = shown.astype(object).map(lambda x: f"{x:.5g}" if isinstance(x, float) else printable(str(x)))
    text = cells.mask(shown.isna(), UNKNOWN).rename(columns=printable)
    if "blamed" in text:
        text["blamed"] = text["blamed"].mask(shown["blamed"].isna(), "")
    cut = f"Shown: {len(shown):,} of the {len(rows):,} {what}. --format csv gives every row and column."
    return text.to_string(index=False) + "\n" + ("" if shown.shape == rows.shape else f"{cut}\n")


def _is_later_score(name: str) -> bool:
    stem, _, place = name.rpartition("_")
    return stem == "score" and place.isdecimal() and int(place) > _MOST_SCORES
