"""What is particular to the exports of kernel PCA: of an analysis, and of a spectrum with no verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pandas import DataFrame

from kpca_core.diagnostics import effective_dimension
from kpca_core.forecast import FORECAST, checked_rows
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis, words
from kpca_lab.analysis.choices import OF_ANALYSIS, keywords_of, settings_of
from kpca_lab.export import brief_text, table_records, table_text
from kpca_lab.reading import ReadOptions
from kpca_lab.takeaway.export import TableExport, lines, spaced, split_settings, wrapped
from kpca_lab.takeaway.other_tools import conventions
from kpca_lab.takeaway.tables import in_file_order, spreadsheet_csv, whole_if_possible, worst_rows
from kpca_lab.takeaway.templates import Script, leading
from kpca_lab.takeaway.writing import encoded
from kpca_lab.text import counted
from kpca_lab.topics import Section, your_data
from kpca_lab.uses import Model, model_of, rebuilt_table

_BOTH = (
    "noise",
    "loadings",
    "forecast",
    "tail",
    "nested",
    "dimension",
    "stability",
    "learning",
    "bandwidth",
    "scores",
)
NAMES = (
    *("report.html", "reproduce.py", "analysis.json"),
    *(f"{name}.csv" for name in ("table", "errors", "worst_rows", "columns", *_BOTH)),
    *(f"{name}.svg" for name in ("decay", "residuals", "spectrum", *_BOTH)),
)


@dataclass(frozen=True, eq=False)
class KernelPCAExport(TableExport[Analysis]):
    """What both have. A user may choose the `scatter`, the k of the `decay`, the components to `use`, and
    the rows of the `forecast`.
    """

    json_name = "analysis.json"
    index = "k"

    scatter: your_data.Scatter | None = None
    decay: tuple[int, int] | None = None
    use: int | None = None
    forecast: int | None = None

    def rows(self) -> DataFrame:
        return in_file_order(self.result.split, self.result.scores(self.progress))

    def _model(self, options: ReadOptions | None) -> Model:
        return model_of(self.result, options, k=self.use)

    def settings(self) -> dict[str, object]:
        analysis, choices, split = self.result, self.result.choices, self.result.split
        unused = {"b", "degree", "aspect"} - set(KERNELS[choices.kernel].uses)
        unused |= {"kernel", "b", "degree", "aspect", "standardize"} if choices.matrix else set()
        if split.held_out.table is not split.train.table:
            unused.add("held_out_share")
        effective = {
            "b": analysis.b,
            "median_bandwidth": None if analysis.b is None else choices.b is None,
            **split_settings(split),
            "solver": analysis.study.solver,
        }
        return settings_of(choices, OF_ANALYSIS) | dict.fromkeys(unused) | effective

    def sections(self) -> Iterator[Section]:
        yield your_data.tail(self.result, self.progress)
        yield your_data.more_rows(self.result, self.progress, self.forecast)
        yield your_data.spectrum(self.result)
        yield your_data.decay(self.result, self.progress, self.decay)

    def _appendix(self) -> Iterator[Section]:
        yield from super()._appendix()
        yield self._numbers()

    def _tables(self) -> dict[str, DataFrame]:
        forecast = self.result.forecast(self.progress)
        return {
            "forecast": forecast.at(checked_rows(self.forecast, forecast.m)),
            "learning": self.result.learning_curve(self.progress).reset_index(),
            "nested": self.result.nested_spectra(self.progress).add_prefix("m_"),
            "dimension": effective_dimension(self.result.study.spectrum).reset_index(),
            "errors": self.result.study.errors,
        }


class SpectrumExport(KernelPCAExport):
    """Of a fit to every row."""

    title = "The true tail of a table"
    finding_word = "estimate"

    @cached_property
    def table(self) -> DataFrame:
        table = self.result.tail(self.progress)
        return (
            table.join(self.result.forecast(self.progress).at(self.forecast)[FORECAST])
            if self.forecast
            else table
        )

    @property
    def warnings(self) -> Sequence[str]:
        own = (note for note in self.result.warnings if getattr(note, "kind", "") != "mean_meets_target")
        return [*(self.result.assumptions.limits if self.result.is_indefinite else ()), *own]

    def settings(self) -> dict[str, object]:
        split, unused = self.result.split, dict.fromkeys(("delta", "keep", "held_out_share", "retuned"))
        return super().settings() | unused | {"split": split.order or ("group" if split.group else "random")}

    def verdict(self) -> Sequence[str]:
        asked = [your_data.decay(self.result, self.progress, self.decay).sentence] if self.decay else []
        ahead = words.forecast_words(self.result, self.forecast, self.progress) if self.forecast else ()
        return *ahead, *words.tail_words(self.table), *asked

    def _record(self) -> dict[str, object]:
        decay = your_data.decay_law(self.result, self.progress, self.decay)
        errors = table_records(self.result.study.errors)
        k, fall = (self.forecast and words.gain(self.result, self.forecast, self.progress)) or (None, None)
        ahead = self.forecast and {"rows": self.forecast, "k": k, "residual_fall": fall}
        return {"warnings": self.warnings, "errors": errors, "decay": decay, "forecast": ahead}

    def _brief(self) -> str:
        table = self.table[["gram_eigenvalue", *FORECAST]] if self.forecast else self.table
        return brief_text(table, int(table.iloc[:, -1].gt(0).sum()))

    def _rest(self) -> list[str]:
        decay = your_data.decay(self.result, self.progress, self.decay)
        return [table_text(self.table), lines([decay.sentence])]

    def _script(self) -> Script:
        ahead = f".join(analysis.forecast().at({self.forecast}).iloc[:, 1:])" if self.forecast else ""
        return Script(
            [
                "from kpca_lab.analysis import Choices, explore_table",
                "from kpca_lab.export import table_text",
            ],
            {"choices = Choices": keywords_of(self.result.choices, OF_ANALYSIS)},
            [
                "analysis = explore_table(data, choices)",
                f"table = analysis.tail(){ahead}",
                "print(table_text(table))",
            ],
            leading(self.table, "gram_eigenvalue", "train_residual", "estimated_tail"),
        )


class AnalysisExport(KernelPCAExport):
    """Of a fit that held-out rows have judged."""

    title = your_data.TITLE

    def use_words(self) -> str:
        words = f" It uses {counted(self._model(None).k, 'component')}"
        return words + (", which --use can change." if self.use is None else ".")

    def denoised(self) -> bytes:
        """A CSV of the table, rebuilt from its scores."""
        frame = rebuilt_table(self.result, self.use, self.progress)
        whole = {
            name: whole_if_possible(frame[name]) for name in frame if name not in self.result.split.columns
        }
        return encoded(spreadsheet_csv(frame.assign(**whole), self.progress))  # type: ignore[arg-type]

    def verdict(self) -> Sequence[str]:
        return words.answer_words(self.result, self.progress)

    def remarks(self) -> list[str]:
        return [*super().remarks(), *words.validity_words(self.result)]

    def sections(self) -> Iterator[Section]:
        analysis, progress = self.result, self.progress
        brief = {words.mean_words(analysis): spaced(self._own_numbers().reset_index())}
        yield Section(tables=brief)
        yield your_data.components(analysis, progress)
        yield from super().sections()
        yield your_data.residuals(analysis)
        for section in (your_data.stability, your_data.bandwidths):
            yield section(analysis, progress)
        yield your_data.scores(analysis, progress, self.scatter)

    def _appendix(self) -> Iterator[Section]:
        heading = f"The rows explained worst, at k = {self.result.k}"
        yield Section(heading=heading, tables={"": self._tables()["worst_rows"]})
        yield from super()._appendix()
        for tool, code in conventions(self.result, self.progress).items():
            yield Section(heading=f"In {tool}", code=code)

    def _stability(self) -> DataFrame:
        """With no flag where the angle is unknown."""
        table = self.result.stability(self.progress)
        flags = table[["stable", "near_tie"]].astype(object).where(table["angle"].notna(), axis=0)
        return table[["angle"]].join(flags)

    def _tables(self) -> dict[str, DataFrame]:
        analysis, progress = self.result, self.progress
        tables = super()._tables() | {
            "tail": analysis.tail(progress),
            "stability": self._stability(),
            "worst_rows": worst_rows(analysis, analysis.scores(progress)),
        }
        if found := analysis.above_noise(progress):
            tables["noise"] = found.spectra
        if not (loadings := analysis.loadings(progress)).empty:
            tables["loadings"] = loadings.add_prefix("component_").reset_index(names="feature")
        if (scan := analysis.bandwidth_scan(progress)) is not None:
            named = scan.rename(columns=lambda k: k if k == "regime" else f"gram_eigenvalue_{k}")
            tables["bandwidth"] = named.reset_index()
        return tables

    def _record(self) -> dict[str, object]:
        analysis, verdict, found = self.result, self.result.verdict, self.result.above_noise(self.progress)
        headline, *detail = self.verdict()
        return {
            "noise": found and vars(found) | {"spectra": table_records(found.spectra)},
            "verdict": {
                "above_noise": found and found.count,
                "status": words.verdict_status(analysis),
                "components": verdict.certified,
                "estimated_components": verdict.estimated,
                "rows_to_certify": verdict.rows_likely,
                "keep": verdict.keep,
                "target": verdict.target,
                "bound": None if verdict.bound is None else verdict.bound.tolist(),
                "mean_share": analysis.mean_share,
                "headline": headline,
                "detail": " ".join(detail),
            },
            "validity": words.bounds_validity(analysis),
            "warnings": analysis.warnings,
            "errors": table_records(analysis.study.errors),
            "stability": table_records(self._stability()),
        }

    def _own_numbers(self) -> DataFrame:
        """What the verdict rests on, at the k that it names, or else at the last."""
        verdict, table = self.result.verdict, self.table[["gram_eigenvalue", "held_out_residual"]]
        table = table.assign(estimated_share=1 - table["held_out_residual"] / verdict.total)
        if verdict.bound is not None:
            table = table.assign(verdict_bound=verdict.bound, least_share=1 - verdict.bound / verdict.total)
        return table[table.index.isin([verdict.estimated, verdict.certified or self.result.last_k])].clip(
            lower=0
        )

    def _brief(self) -> str:
        made_of = wrapped([words.loadings_words(self.result.loadings(self.progress))])
        return table_text(self._own_numbers(), ".3g") + (made_of and f"\n{made_of}")

    def _rest(self) -> list[str]:
        analysis, stability = self.result, words.stability_words(self.result.stability(self.progress))
        sentences = words.mean_words(analysis), stability, *words.validity_words(analysis)
        return [table_text(self.table), lines(sentences)]

    def _script(self) -> Script:
        second, k = self._further_inputs(), self.result.verdict.certified
        return Script(
            [
                "from kpca_lab.analysis import Choices, analyze_table",
                "from kpca_lab.analysis.words import answer_words",
                "from kpca_lab.export import table_text",
            ],
            {"choices = Choices": keywords_of(self.result.choices, OF_ANALYSIS)},
            [
                f"analysis = analyze_table(data, choices{second})",
                "# Also there: analysis.above_noise(), .forecast(), .tail(), .scores() and .stability().",
                "table = analysis.table",
                "print(table_text(table))",
                'print(*answer_words(analysis), sep="\\n")',
            ],
            leading(self.table, "gram_eigenvalue", "train_residual", "held_out_residual"),
            f"analysis.verdict.certified {f'== {k}' if k else 'is None'}",
        )


def script(
    analysis: Analysis,
    options: ReadOptions | None = None,
    held_out_options: ReadOptions | None = None,
    *,
    paths: Sequence[str] = (),
) -> str:
    """The text of a script that repeats an `analysis`, of tables read with `options` and `held_out_options`.

    `paths` are where the files are, in order. Without them, the script looks for the tables' names.
    """
    return AnalysisExport(analysis, (options, held_out_options), paths).script()
