"""The files of a comparison, the same for a page's downloads and for a command's folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from kpca_core._utils.progress import Progress, silent
from kpca_lab.analysis.choices import OF_METHODS, keywords_of
from kpca_lab.methods import Comparison
from kpca_lab.reading import ReadOptions
from kpca_lab.takeaway.method_report import comparison_figures, comparison_report
from kpca_lab.takeaway.method_summary import comparison_json, other_tables
from kpca_lab.takeaway.reproduce import keywords, script_parts
from kpca_lab.takeaway.tables import identified, reading_frame, spreadsheet_csv
from kpca_lab.text.tables import table_csv
from kpca_lab.topics import Plot
from kpca_lab.topics.comparison import method_of, methods

_ALWAYS = ("report.html", "reproduce.py", "comparison.json", "table.csv", "scores.csv", "columns.csv")
NAMES = (
    *_ALWAYS,
    *("cv.csv", "verdict.svg", "kernel.svg", "linear.svg"),
    *(name for method in methods().values() for name in method.files),
)

# The user's text enters only as the `repr` of a value, never in a comment or in the docstring.
_TEMPLATE = '''\
"""Repeats a comparison made with Kernel PCA Lab {version}. It needs the package kpca-lab.

Run it with Python. If the data have moved, give each file's path as an argument, in the order used below.
"""

{imports}

import numpy as np

from kpca_lab.analysis import Choices
from kpca_lab.export import printable
from kpca_lab.methods import {function}
from kpca_lab.reading import {readers}
{finder}

{reading}
choices = Choices(
{choices}
)
question = dict(
{question}
)
comparison = {function}(data, choices{second}, **question)

# Also there: comparison.scores(), .more_tables(), and the fitted .models["kernel"] and .models["linear"].
print(comparison.table.to_string())
print(printable(comparison.finding.heading), printable(comparison.finding.detail), sep="\\n")

recorded = {{
{recorded}
}}
table = comparison.table
if not all(np.allclose(table[name], values, rtol=1e-4, atol=1e-6) for name, values in recorded.items()):
    sys.exit("These numbers differ from those recorded. Has a setting or a package's version changed?")
print("The numbers match those recorded.")
'''


@dataclass(frozen=True, eq=False)
class MethodFiles:
    """Writes each file when it is asked for.

    `options` are those with which the tables were read, and `paths` are where the script is to look for them.
    """

    comparison: Comparison
    options: Sequence[ReadOptions] = ()
    paths: Sequence[str] = ()
    more_notes: Sequence[str] = ()

    def names(self) -> list[str]:
        """Those of NAMES that this comparison has."""
        tables = (f"{name}.csv" for name in other_tables(self.comparison))
        return [*_ALWAYS, *tables, *(f"{name}.svg" for name in self._figures)]

    def texts(self, progress: Progress = silent) -> dict[str, str]:
        """Every file, by name."""
        return {name: self.text(name, progress) for name in self.names()}

    def text(self, name: str, progress: Progress = silent) -> str:
        """One file."""
        comparison, (stem, _, ending) = self.comparison, name.partition(".")
        if ending == "svg":
            return self._svg(stem)
        if name == "report.html":
            pictures: dict[str, str] = {}
            for stem, (_, title, _) in self._figures.items():
                progress("Drawing the figures", len(pictures) / len(self._figures))
                pictures[title] = self._svg(stem)
            return comparison_report(comparison, pictures, self.more_notes)
        if name == "reproduce.py":
            return self._script()
        if name == "comparison.json":
            return comparison_json(comparison, self.more_notes)
        if name == "table.csv":
            return table_csv(comparison.table, "method")
        if name == "scores.csv":
            return spreadsheet_csv(identified(comparison.split, comparison.scores()), progress)
        return spreadsheet_csv(
            reading_frame(comparison.data) if name == "columns.csv" else other_tables(comparison)[stem]
        )

    @cached_property
    def _figures(self) -> dict[str, Plot]:
        return comparison_figures(self.comparison)

    @cached_property
    def _svgs(self) -> dict[str, str]:
        return {}

    def _svg(self, stem: str) -> str:
        from kpca_lab.figures.svg import figure_svg  # matplotlib is slow to load.

        if stem not in self._svgs:
            self._svgs[stem] = figure_svg(self._figures[stem].figure)
        return self._svgs[stem]

    def _script(self) -> str:
        comparison = self.comparison
        known = {name: values.tolist() for name, values in comparison.table.dropna(axis="columns").items()}
        return _TEMPLATE.format(
            **script_parts(
                comparison.split, keywords_of(comparison.choices, OF_METHODS), known, self.options, self.paths
            ),
            function=method_of(comparison).run.__name__,
            question=keywords(comparison.question),
        )
