"""What is particular to the export of a table method's comparison with its linear method."""

from collections.abc import Iterator, Sequence

import pandas as pd
from pandas import DataFrame

from kpca_core.common import Matrix
from kpca_lab import methods as public
from kpca_lab.analysis.choices import OF_METHODS, Choices, keywords_of, settings_of, shape_of
from kpca_lab.export import UNKNOWN
from kpca_lab.methods import Comparison
from kpca_lab.reading import ReadOptions
from kpca_lab.takeaway.export import TableExport, spaced, split_settings
from kpca_lab.takeaway.tables import in_file_order
from kpca_lab.takeaway.templates import Script
from kpca_lab.topics import Section
from kpca_lab.topics.comparison import method_of, methods
from kpca_lab.uses import Model, model_of

NAMES = (
    *("report.html", "reproduce.py", "comparison.json", "table.csv", "scores.csv", "columns.csv"),
    *("cv.csv", "verdict.svg", "kernel.svg", "linear.svg"),
    *(name for method in methods().values() for name in method.files),
)
_MOST_ROWS = 40  # of a table that is printed
_MOST_CLASSES = 15  # in a confusion matrix that is printed
_CV = (
    "Cross-validation, the best first",
    "On the training rows alone. “bandwidth” is a multiple of the one that the search began with.",
)


class ComparisonExport(TableExport[Comparison]):
    """The same files for a page's downloads and for a command's folder."""

    json_name = "comparison.json"
    index = "method"

    def settings(self) -> dict[str, object]:
        result, choices, split = self.result, self.result.choices, self.result.split
        first, *others = (
            kernel_settings(choices, split.train.points[:, part], result.cv_multiple)
            for part in result.sets.values()
        )
        second = {f"b_{name}": other["b"] for name, other in zip(list(result.sets)[1:], others, strict=True)}
        own = {
            "reg": result.models["kernel"].reg_,
            "held_out_share": choices.held_out_share if split.held_out.table is split.train.table else None,
            **split_settings(split),
        }
        return result.question | settings_of(choices, OF_METHODS) | first | second | own

    def rows(self) -> DataFrame:
        result, split = self.result, self.result.split
        predicted = (
            DataFrame(
                {"row": part.rows, "set": "unlabelled" if part.table is split.train.table else "new"}
                | result.predictions(part.points)
            )
            for part in split.unlabelled
        )
        return in_file_order(
            split, pd.concat([result.scores(), *predicted], ignore_index=True), *split.unlabelled
        )

    def _model(self, options: ReadOptions | None) -> Model:
        return model_of(self.result, options)

    @property
    def title(self) -> str:
        return method_of(self.result).title

    def verdict(self) -> Sequence[str]:
        return self.result.verdict()

    def _brief(self) -> str:
        table = self.result.table.to_string(float_format="{:z.4f}".format, na_rep=UNKNOWN, index_names=False)
        return f"{self.result.measure}\n{table}\n"

    def sections(self) -> Iterator[Section]:
        result, method = self.result, method_of(self.result)
        yield Section(heading=result.measure, tables={method.key: spaced(result.table)})
        yield Section(method.plots(result))
        details = method.details(result) if method.details else Section()
        if any(len(frame) > _MOST_CLASSES for frame in details.tables.values()):
            details = details._replace(tables={}, notes=["There are too many to print: see confusion.csv."])
        yield details
        for name, frame in self._tables().items():
            if words := {**method.tables, "cv": _CV}.get(name):
                title, key = words
                if len(frame) > _MOST_ROWS:
                    key += f" These are the first {_MOST_ROWS} of the {len(frame):,} rows of {name}.csv."
                yield Section(heading=title, tables={key: spaced(frame.head(_MOST_ROWS))})

    def _tables(self) -> dict[str, DataFrame]:
        search = self.result.models["kernel"].cv_results_
        return self.result.more_tables() | ({} if search is None else {"cv": search})

    def _record(self) -> dict[str, object]:
        result, finding = self.result, self.result.finding
        verdict = {"status": result.status, "positive": finding.positive, "measure": result.measure}
        return {
            "verdict": verdict | {"headline": finding.heading, "detail": finding.detail},
            "warnings": result.warnings,
            **{name: frame.to_dict("records") for name, frame in self._tables().items()},
        }

    def _script(self) -> Script:
        run, second = method_of(self.result).run, self._further_inputs()
        module = public.__name__ if run.__name__ in public.__all__ else run.__module__
        return Script(
            [
                "from kpca_lab.analysis import Choices",
                "from kpca_lab.export import printable",
                f"from {module} import {run.__name__}",
            ],
            {
                "choices = Choices": keywords_of(self.result.choices, OF_METHODS),
                "question = dict": self.result.question,
            },
            [
                f"comparison = {run.__name__}(data, choices{second}, **question)",
                '# Also there: comparison.scores(), .more_tables(), and the fitted .models["kernel"] '
                'and ["linear"].',
                "table = comparison.table",
                "print(table.to_string())",
                "print(printable(comparison.finding.heading), printable(comparison.finding.detail), "
                'sep="\\n")',
            ],
            dict(self.result.table.dropna(axis="columns").items()),
            atol=1e-6,
        )


def kernel_settings(choices: Choices, points: Matrix, multiple: float = 1.0) -> dict[str, object]:
    """What gives the kernel for these training points, once it is `multiple` times as wide."""
    b = choices.b_for(points)
    width = choices.width * multiple if b and choices.b is None else None
    return {"kernel": choices.kernel, "width": width, "b": b and b / multiple**2, **shape_of(choices)}
