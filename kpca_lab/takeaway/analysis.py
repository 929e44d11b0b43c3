"""What is particular to the export of kernel PCA's analysis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import plotly.graph_objects as go
from pandas import DataFrame

from kpca_core._utils.progress import Progress, silent
from kpca_core.diagnostics import decay_exponents, effective_dimension
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis, words
from kpca_lab.analysis.choices import OF_ANALYSIS, keywords_of, settings_of
from kpca_lab.figures import analysis as figures
from kpca_lab.figures.tail import decay_figure, dimension_figure, nested_figure, tail_figure
from kpca_lab.reading import ReadOptions
from kpca_lab.reading.words import counted
from kpca_lab.takeaway.export import TableExport, lines, split_settings
from kpca_lab.takeaway.other_tools import conventions
from kpca_lab.takeaway.tables import in_file_order, spreadsheet_csv, whole_if_possible, worst_rows
from kpca_lab.takeaway.templates import Script, Section, leading
from kpca_lab.takeaway.writing import encoded
from kpca_lab.text.tables import table_records, table_text
from kpca_lab.uses import Model, model_of, rebuilt_table

_FIGURES = (
    "tail",
    "nested",
    "decay",
    "dimension",
    "residuals",
    "spectrum",
    "stability",
    "learning",
    "bandwidth",
    "scores",
)
_TABLES = (
    "table",
    "tail",
    "nested",
    "dimension",
    "errors",
    "stability",
    "learning",
    "bandwidth",
    "scores",
    "worst_rows",
    "columns",
)
NAMES = (
    *("report.html", "reproduce.py", "analysis.json"),
    *(f"{name}.csv" for name in _TABLES),
    *(f"{name}.svg" for name in _FIGURES),
)
PARTS = ("tail", "nested_spectra", "scores", "stability", "learning_curve", "bandwidth_scan")
_PAPER = (
    "Theorem 6 is from Shawe-Taylor and Williams, “The Stability of Kernel Principal Components Analysis and "
    "its Relation to the Process Eigenspectrum”."
)
_OURS = (
    "The bounds marked “ours” were derived for Kernel PCA Lab, have not been peer reviewed, and are for all "
    "k at once. The verdict's bound is the held-out bound for a single k, which is all that choosing the "
    "fewest components needs."
)


@dataclass(frozen=True, eq=False)
class AnalysisExport(TableExport[Analysis]):
    """`scatter` is the two components and the colouring of the scores' figure, if they were chosen.

    `decay` is the range of k for the decay exponent, and `use` the components of a model, likewise.
    """

    json_name = "analysis.json"
    index = "k"

    scatter: tuple[int, int, str | None] | None = None
    decay: tuple[int, int] | None = None
    use: int | None = None

    def part(self, name: str) -> Any:
        """What the analysis's method of that name gives: one of PARTS."""
        return self.once(name, getattr(self.result, name))

    def rows(self) -> DataFrame:
        return in_file_order(self.result.split, self.scores())

    def _model(self, options: ReadOptions | None) -> Model:
        return model_of(self.result, options, k=self.use)

    def use_words(self) -> str:
        k = self.once("model", lambda _: self._model(None)).k
        return f" It uses {counted(k, 'component')}" + (
            ", which --use can change." if self.use is None else "."
        )

    def denoised(self) -> bytes:
        """A CSV of the table, rebuilt from its scores."""
        frame = rebuilt_table(self.result, self.use, self.progress)
        whole = {
            name: whole_if_possible(frame[name]) for name in frame if name not in self.result.split.columns
        }
        return encoded(spreadsheet_csv(frame.assign(**whole), self.progress))  # type: ignore[arg-type]

    def scores(self) -> DataFrame:
        """With the training rows first."""
        return self.once("scores", self.result.scores)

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

    def verdict(self) -> Sequence[str]:
        return words.verdict_words(self.result)

    def remarks(self) -> list[str]:
        return [*super().remarks(), *words.validity_words(self.result)]

    def figures(self) -> dict[str, go.Figure]:
        def draw(_: Progress) -> dict[str, go.Figure]:
            analysis, scan = self.result, self.part("bandwidth_scan")
            scatter = self.scatter or first_scatter(analysis)
            return {
                "residuals": figures.residuals_figure(analysis),
                **self._tail_figures(),
                "spectrum": figures.spectrum_figure(analysis),
                "stability": figures.stability_figure(self.part("stability")),
                "learning": figures.learning_figure(self.part("learning_curve")),
                **({} if scan is None else {"bandwidth": figures.bandwidth_figure(analysis, scan)}),
                "scores": figures.scores_figure(analysis, self.scores(), *scatter),
            }

        return self.once("figures", draw)

    def _tail_figures(self) -> dict[str, go.Figure]:
        law, *span = self._decay() or ({"gram_eigenvalue": math.nan},)
        alpha = law["gram_eigenvalue"]
        return {
            "tail": tail_figure(self.part("tail")),
            "nested": nested_figure(self.part("nested_spectra")),
            **({} if math.isnan(alpha) else {"decay": decay_figure(self.part("tail"), alpha, *span)}),
            "dimension": dimension_figure(effective_dimension(self.result.study.spectrum)),
        }

    def _tail_tables(self) -> dict[str, DataFrame]:
        return {
            "tail": self.part("tail"),
            "nested": self.part("nested_spectra").add_prefix("m_"),
            "dimension": effective_dimension(self.result.study.spectrum).reset_index(),
            "errors": self.result.study.errors,
        }

    def _decay(self) -> tuple[dict[str, float], int, int] | None:
        """The exponents, and their range of k."""
        span = self.decay or words.decay_range(self.part("tail"), len(self.result.study.sample))
        return span and (decay_exponents(self.part("tail"), *span, nested=self.part("nested_spectra")), *span)

    def _tail_captions(self) -> dict[str, tuple[str, list[str]]]:
        decay = [words.decay_words(*found)] if (found := self._decay()) else []
        return {
            "tail": ("How much does the sample hide?", list(words.tail_words(self.part("tail")))),
            "decay": ("How fast do the eigenvalues fall?", decay),
            "nested": ("Which eigenvalues have settled?", [words.nested_words(self.part("nested_spectra"))]),
            "dimension": ("The effective dimension", [words.DIMENSION]),
        }

    def _stability(self) -> DataFrame:
        """With no flag where the angle is unknown."""
        table: DataFrame = self.part("stability")
        known = table["angle"].notna()
        return table.assign(
            **{name: table[name].astype(object).where(known) for name in ("stable", "near_tie")}
        )

    def _tables(self) -> dict[str, DataFrame]:
        tables = {
            **self._tail_tables(),
            "stability": self._stability()[["angle", "stable", "near_tie"]],
            "learning": self.part("learning_curve").reset_index(),
            "worst_rows": self.once("worst rows", lambda _: worst_rows(self.result, self.scores())),
        }
        if (scan := self.part("bandwidth_scan")) is not None:
            named = scan.rename(columns=lambda k: k if k == "regime" else f"gram_eigenvalue_{k}")
            tables["bandwidth"] = named.reset_index()
        return tables

    def _record(self) -> dict[str, object]:
        analysis, verdict, (headline, detail) = self.result, self.result.verdict, self.verdict()
        return {
            "verdict": {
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
            "validity": words.bounds_validity(analysis),
            "warnings": analysis.warnings,
            "errors": table_records(analysis.study.errors),
            "stability": table_records(self._stability()),
        }

    def _printed(self) -> list[str]:
        analysis = self.result
        return [
            table_text(analysis.table),
            lines([*words.validity_words(analysis), *self.notes()]),
            lines(
                [*self.verdict(), words.mean_words(analysis), words.stability_words(self.part("stability"))]
            ),
        ]

    def _sections(self) -> tuple[str, list[Section]]:
        analysis, captions = self.result, self._captions()
        tools = self.once("conventions", lambda progress: conventions(analysis, progress))
        return "How many components can I trust?", [
            Section("", [words.mean_words(analysis)]),
            *(Section(*captions[name], svg=self.svg(name)) for name in self.figures()),
            Section(f"The rows explained worst, at k = {analysis.k}", table=self._tables()["worst_rows"]),
            *self._provenance(self.notes()),
            *(Section(f"In {tool}", code=code) for tool, code in tools.items()),
            self._numbers(),
        ]

    def _captions(self) -> dict[str, tuple[str, list[str]]]:
        """Each figure's heading, and the sentences under it."""
        analysis = self.result
        origins = f"{_PAPER} {_OURS}" if "theorem6" in analysis.table else _OURS
        bounds = [origins, *words.validity_words(analysis)] if analysis.validity else []
        spectrum = "μₖ is the kth eigenvalue of the training rows' Gram matrix, divided by their number."
        if "eigenvalue_upper" in analysis.table:
            spectrum += " Each interval is for λₖ, the value that μₖ would reach with unlimited rows."
        residual = "A row's residual is its squared distance, in feature space, from the first k components."
        scan = (
            "The leading eigenvalues of a few hundred training rows at most. In a shaded range the kernel is "
            "useless. Never choose a bandwidth by least residual: the widest always wins."
        )
        return {
            **self._tail_captions(),
            "residuals": ("How much do k components miss?", [residual, *bounds]),
            "spectrum": ("The spectrum", [spectrum]),
            "stability": ("Which subspaces are stable?", [words.stability_words(self.part("stability"))]),
            "learning": (
                "Would more rows help?",
                [words.learning_words(analysis, self.part("learning_curve"))],
            ),
            "bandwidth": ("The spectrum across bandwidths", [scan]),
            "scores": (
                "The scores",
                ["Training and held-out rows, on axes fitted to the training rows alone."],
            ),
        }

    def _script(self) -> Script:
        second, k = self._further_inputs(), self.result.verdict.certified
        return Script(
            [
                "from kpca_lab.analysis import Choices, analyze_table",
                "from kpca_lab.analysis.words import verdict_words",
                "from kpca_lab.export import table_text",
            ],
            {"choices = Choices": keywords_of(self.result.choices, OF_ANALYSIS)},
            [
                f"analysis = analyze_table(data, choices{second})",
                "# Also there: analysis.tail(), .scores(), .stability(), .learning_curve() and "
                ".bandwidth_scan().",
                "table = analysis.table",
                "print(table_text(table))",
                'print(*verdict_words(analysis), sep="\\n")',
            ],
            leading(self.table, "gram_eigenvalue", "train_residual", "held_out_residual"),
            f"analysis.verdict.certified {f'== {k}' if k else 'is None'}",
        )


def first_scatter(analysis: Analysis) -> tuple[int, int, str | None]:
    """The scores' x, y and colour, unless others are chosen. Uncentred, component 1 is mostly the mean."""
    data, known = analysis.data, int((analysis.table["gram_eigenvalue"] > 0).sum())
    x = 2 if known > 2 and not analysis.choices.centered else 1
    classes = data.named("label") or [column.name for column in data.columns if column.looks_like_class]
    return x, min(x + 1, len(analysis.table)), classes[-1] if classes else None


def report_html(analysis: Analysis, *, progress: Progress = silent) -> str:
    """The report of an `analysis`, as one HTML file that needs no network. `progress` hears of the work."""
    return AnalysisExport(analysis, progress=progress).report()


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
