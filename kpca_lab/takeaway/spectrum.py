"""What is particular to the export of a table's spectrum, which has no verdict."""

from collections.abc import Sequence

import plotly.graph_objects as go
from pandas import DataFrame

from kpca_lab.analysis import words
from kpca_lab.analysis.choices import OF_ANALYSIS, keywords_of
from kpca_lab.figures.analysis import spectrum_figure
from kpca_lab.takeaway.analysis import AnalysisExport
from kpca_lab.takeaway.export import lines
from kpca_lab.takeaway.templates import Script, Section, leading
from kpca_lab.text.tables import table_records, table_text


class SpectrumExport(AnalysisExport):
    """Of an analysis in which no row is held out."""

    finding_word = "estimate"

    @property
    def table(self) -> DataFrame:
        return self.part("tail")  # type: ignore[no-any-return]

    @property
    def warnings(self) -> Sequence[str]:
        of_verdicts = (
            note for note in self.result.warnings if getattr(note, "kind", "") != "mean_meets_target"
        )
        return [*(self.result.standing.limits if self.result.is_indefinite else ()), *of_verdicts]

    def settings(self) -> dict[str, object]:
        split = self.result.split
        folds = split.order or ("group" if split.group else "random")
        return (
            super().settings()
            | dict.fromkeys(("delta", "keep", "held_out_share", "retuned"))
            | {"split": folds}
        )

    def verdict(self) -> Sequence[str]:
        return words.tail_words(self.table)

    def remarks(self) -> list[str]:
        return self.notes()

    def figures(self) -> dict[str, go.Figure]:
        return self.once(
            "figures", lambda _: self._tail_figures() | {"spectrum": spectrum_figure(self.result)}
        )

    def _tables(self) -> dict[str, DataFrame]:
        return {name: frame for name, frame in self._tail_tables().items() if name != "tail"}

    def _record(self) -> dict[str, object]:
        decay = (found := self._decay()) and {"first": found[1], "last": found[2], **found[0]}
        return {"warnings": self.warnings, "errors": table_records(self.result.study.errors), "decay": decay}

    def _printed(self) -> list[str]:
        decay = [words.decay_words(*found)] if (found := self._decay()) else []
        return [table_text(self.table), lines([*self.notes(), *decay]), lines(self.verdict())]

    def _sections(self) -> tuple[str, list[Section]]:
        captions = self._tail_captions()
        captions["spectrum"] = "The spectrum", []
        del captions["tail"][1][:2]  # They are the report's first words.
        shown = (Section(*captions[name], svg=self.svg(name)) for name in self.figures())
        return "The true tail of a table", [*shown, *self._provenance(self.notes()), self._numbers()]

    def _script(self) -> Script:
        return Script(
            [
                "from kpca_lab.analysis import Choices, explore_table",
                "from kpca_lab.export import table_text",
            ],
            {"choices = Choices": keywords_of(self.result.choices, OF_ANALYSIS)},
            ["table = explore_table(data, choices).tail()", "print(table_text(table))"],
            leading(self.table, "gram_eigenvalue", "train_residual", "estimated_tail"),
        )
