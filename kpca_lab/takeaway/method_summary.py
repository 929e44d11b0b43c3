"""A comparison as the command line prints it: strict JSON for programs, and text for people."""

from collections.abc import Sequence

from pandas import DataFrame

from kpca_core._utils.arrays import Matrix
from kpca_lab.analysis.choices import OF_METHODS, Choices, keywords_of, shape_of
from kpca_lab.analysis.split import Split
from kpca_lab.methods import Comparison
from kpca_lab.takeaway.results import credit
from kpca_lab.takeaway.summary import data_record, lines, reading_text
from kpca_lab.text.tables import UNKNOWN, settings_text, strict_json


def comparison_json(comparison: Comparison, more_notes: Sequence[str] = ()) -> str:
    """The settings, a row for each method, the finding, and the method's own tables."""
    finding = comparison.finding
    return strict_json(
        {
            "settings": fit_settings(comparison),
            "table": comparison.table.reset_index().to_dict("records"),
            "notes": all_notes(comparison, more_notes),
            "data": data_record(comparison.split),
            "verdict": {
                "status": comparison.status,
                "positive": finding.positive,
                "measure": comparison.measure,
                "headline": finding.heading,
                "detail": finding.detail,
            },
            "warnings": comparison.warnings,
            **{name: frame.to_dict("records") for name, frame in other_tables(comparison).items()},
        }
    )


def comparison_text(comparison: Comparison, more_notes: Sequence[str] = ()) -> str:
    """How the file was read, the table, and last of all the finding, where a terminal leaves it in view."""
    table = comparison.table.to_string(float_format="{:z.4f}".format, na_rep=UNKNOWN, index_names=False)
    return "\n".join(
        [
            reading_text(comparison.split),
            lines([settings_text(fit_settings(comparison))]),
            f"{comparison.measure}\n{table}\n",
            lines(all_notes(comparison, more_notes)),
            lines([*finding_words(comparison), *(f"Warning: {text}" for text in comparison.warnings)]),
        ]
    )


def finding_words(comparison: Comparison) -> list[str]:
    """The answer, and what backs it."""
    finding = comparison.finding
    return [f"{finding.heading}{comparison.caveat}.", finding.detail]


def reading_notes(split: Split) -> list[str]:
    """Whose data it is, and what the reader did to it."""
    data = split.train.table
    return list(dict.fromkeys([*credit(data), *data.notes, *split.held_out.table.notes]))


def all_notes(comparison: Comparison, more_notes: Sequence[str] = ()) -> list[str]:
    """The reader's notes, and then the fit's."""
    return [*reading_notes(comparison.split), *comparison.notes, *more_notes]


def other_tables(comparison: Comparison) -> dict[str, DataFrame]:
    """The method's own tables and any cross-validation's, by the stem of their file."""
    search = comparison.models["kernel"].cv_results_
    return comparison.more_tables() | ({} if search is None else {"cv": search})


def fit_settings(comparison: Comparison) -> dict[str, object]:
    """The question and the choices as they took effect, after any cross-validation. Unused ones are None."""
    choices, split, points = comparison.choices, comparison.split, comparison.split.train.points
    first, *others = (
        kernel_settings(choices, points[:, part], comparison.cv_multiple) for part in comparison.sets.values()
    )
    second = {f"b_{name}": other["b"] for name, other in zip(list(comparison.sets)[1:], others, strict=True)}
    own = {
        "reg": comparison.models["kernel"].reg_,
        "held_out_share": choices.held_out_share if split.held_out.table is split.train.table else None,
        "m": len(split.train.rows),
        "held_out": len(split.held_out.rows),
    }
    return comparison.question | keywords_of(choices, OF_METHODS) | first | second | own


def kernel_settings(choices: Choices, points: Matrix, multiple: float = 1.0) -> dict[str, object]:
    """What gives the kernel for these training points, once it is `multiple` times as wide."""
    b = choices.b_for(points)
    width = choices.width * multiple if b and choices.b is None else None
    return {"kernel": choices.kernel, "width": width, "b": b and b / multiple**2, **shape_of(choices)}
