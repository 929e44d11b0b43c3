"""The report: one HTML file that needs no script and no network, and is laid out for printing."""

import html
from collections.abc import Iterable, Mapping
from importlib.resources import files

import pandas as pd
from pandas import DataFrame

from kpca_core import __version__
from kpca_core.kernels import KERNELS
from kpca_core.progress import Progress, silent
from kpca_lab.analysis import Analysis, words
from kpca_lab.export import UNKNOWN, printable
from kpca_lab.takeaway.other_tools import conventions
from kpca_lab.takeaway.results import Results, credit, settings_used
from kpca_lab.takeaway.summary import rows_words, validity_words
from kpca_lab.takeaway.tables import reading_frame, worst_rows

_TITLE = "How many components can I trust?"
_PAPER = (
    "Theorem 6 is from Shawe-Taylor and Williams, “The Stability of Kernel Principal Components Analysis and "
    "its Relation to the Process Eigenspectrum”."
)
_OURS = (
    "The bounds marked “ours” were derived for Kernel PCA Lab, have not been peer reviewed, and are for all "
    "k at once. The verdict's bound is the held-out bound for a single k, which is all that choosing the "
    "fewest components needs."
)


def report_html(analysis: Analysis, *, progress: Progress = silent) -> str:
    """The verdict with its figures, its tables and a record of how the file was read."""
    results = Results.of(analysis, progress)
    return report_page(results, results_svgs(results, progress), progress)


def results_svgs(results: Results, progress: Progress = silent) -> dict[str, str]:
    """Every figure as SVG, by name."""
    from kpca_lab.figures.svg import figure_svg  # matplotlib is slow to load.

    figures, svgs = results.figures(), dict[str, str]()
    for name, figure in figures.items():
        progress("Drawing the figures", len(svgs) / len(figures))
        svgs[name] = figure_svg(figure)
    return svgs


def report_page(results: Results, svgs: Mapping[str, str], progress: Progress = silent) -> str:
    """The report, around figures that are already drawn."""
    analysis = results.analysis
    tools = conventions(analysis, progress)
    body = [
        _tag("h1", _TITLE),
        _tag("p", rows_words(analysis)),
        f'<div class="verdict">{_paragraphs(words.verdict_words(analysis))}</div>',
        *(f'<div class="warning">{_tag("p", f"Warning: {text}")}</div>' for text in analysis.warnings),
        _tag("p", words.mean_words(analysis)),
        *(
            _section(title, _picture(svgs[name], title) + _paragraphs(caption))
            for name, (title, caption) in _captions(results).items()
            if name in svgs
        ),
        _section(
            f"The rows explained worst, at k = {analysis.k}", _table(worst_rows(analysis, results.scores))
        ),
        _section("How the file was read", _reading(analysis), long=True),
        _section("Settings", _settings(analysis)),
        *(_section(f"In {tool}", _tag("pre", lines)) for tool, lines in tools.items()),
        _section("The numbers", _numbers(analysis)),
    ]
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            _tag("title", f"{analysis.data.name}: {_TITLE}"),
            f"<style>\n{files(__package__).joinpath('report.css').read_text('utf-8')}</style>",
            "</head>\n<body>",
            *body,
            "</body>\n</html>\n",
        ]
    )


def _captions(results: Results) -> dict[str, tuple[str, list[str]]]:
    """Each figure's heading, and the sentences under it."""
    analysis = results.analysis
    origins = f"{_PAPER} {_OURS}" if "theorem6" in analysis.table else _OURS
    bounds = [origins, *validity_words(analysis)] if analysis.validity else []
    spectrum = "μₖ is the kth eigenvalue of the training rows' Gram matrix, divided by their number."
    if "eigenvalue_upper" in analysis.table:
        spectrum += " Each interval is for λₖ, the value that μₖ would reach with unlimited rows."
    residual = "A row's residual is its squared distance, in feature space, from the first k components."
    scan = (
        "The leading eigenvalues of a few hundred training rows at most. In a shaded range the kernel is "
        "useless. Never choose a bandwidth by least residual: the widest always wins."
    )
    return {
        "residuals": ("How much do k components miss?", [residual, *bounds]),
        "spectrum": ("The spectrum", [spectrum]),
        "stability": ("Which subspaces are stable?", [words.stability_words(results.stability)]),
        "learning": ("Would more rows help?", [words.learning_words(analysis, results.curve)]),
        "bandwidth": ("The spectrum across bandwidths", [scan]),
        "scores": ("The scores", ["Training and held-out rows, on axes fitted to the training rows alone."]),
    }


def _reading(analysis: Analysis) -> str:
    tables = dict.fromkeys([analysis.data, analysis.split.held_out.table])
    digests = [f"SHA-256 of {table.name}: {table.sha256}" for table in tables]
    notes = dict.fromkeys([*credit(analysis.data), *analysis.notes, *digests])
    return _paragraphs(notes) + _table(reading_frame(analysis.data), unknown="")


def _settings(analysis: Analysis) -> str:
    kernel = KERNELS[analysis.choices.kernel]
    used = (f"{name} = {value}" for name, value in settings_used(analysis).items() if value is not None)
    return _paragraphs([f"Kernel PCA Lab {__version__}. {kernel.label}: {kernel.formula}.", ", ".join(used)])


def _numbers(analysis: Analysis) -> str:
    table = analysis.table.reset_index(names="k").rename(columns=lambda name: name.replace("_", " "))
    key = f"Rounded to three digits. {UNKNOWN} marks a value that could not be resolved."
    return f'{_tag("p", key)}<div class="dense">{_table(table, digits=3)}</div>'


def _section(title: str, content: str, *, long: bool = False) -> str:
    start = '<section class="long">' if long else "<section>"
    return f"{start}{_tag('h2', title)}{content}</section>"


def _picture(svg: str, title: str) -> str:
    return svg.replace("<svg", f'<svg role="img" aria-label="{html.escape(title)}"', 1)


def _tag(name: str, text: str, attributes: str = "") -> str:
    """All words reach the page through here."""
    shown = "\n".join(map(printable, text.split("\n")))
    return f"<{name}{attributes}>{html.escape(shown, quote=False)}</{name}>"


def _paragraphs(sentences: Iterable[str]) -> str:
    return "".join(_tag("p", sentence) for sentence in sentences)


def _table(frame: DataFrame, *, digits: int = 6, unknown: str = UNKNOWN) -> str:
    kinds = [' class="number"' if pd.api.types.is_numeric_dtype(dtype) else "" for dtype in frame.dtypes]

    def cell(value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return unknown
        return f"{value:.{digits}g}" if isinstance(value, float) else str(value)

    def row(tag: str, values: Iterable[object]) -> str:
        return (
            f"<tr>{''.join(_tag(tag, cell(v), kind) for v, kind in zip(values, kinds, strict=True))}</tr>\n"
        )

    body = "".join(row("td", values) for values in frame.itertuples(index=False, name=None))
    return f'<div class="scroll"><table><thead>{row("th", frame.columns)}</thead>{body}</table></div>'
