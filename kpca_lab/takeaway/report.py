"""The report of an analysis, and the sections that every report has."""

from collections.abc import Iterable, Mapping

from kpca_core import __version__
from kpca_core._utils.progress import Progress, silent
from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Analysis, words
from kpca_lab.analysis.split import Split
from kpca_lab.takeaway.markup import document, paragraphs, picture, section, table, tag, verdict
from kpca_lab.takeaway.other_tools import conventions
from kpca_lab.takeaway.results import Results, credit, settings_used
from kpca_lab.takeaway.summary import rows_words, validity_words
from kpca_lab.takeaway.tables import reading_frame, worst_rows
from kpca_lab.text.tables import UNKNOWN, settings_text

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
        tag("h1", _TITLE),
        tag("p", rows_words(analysis)),
        verdict(words.verdict_words(analysis), analysis.warnings),
        tag("p", words.mean_words(analysis)),
        *(
            section(title, picture(svgs[name], title) + paragraphs(caption))
            for name, (title, caption) in _captions(results).items()
            if name in svgs
        ),
        section(
            f"The rows explained worst, at k = {analysis.k}", table(worst_rows(analysis, results.scores))
        ),
        reading_section(analysis.split, analysis.notes),
        settings_section(settings_used(analysis)),
        *(section(f"In {tool}", tag("pre", lines)) for tool, lines in tools.items()),
        section("The numbers", _numbers(analysis)),
    ]
    return document(f"{analysis.data.name}: {_TITLE}", body)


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


def reading_section(split: Split, notes: Iterable[str]) -> str:
    """The notes, each file's digest, and each column's role."""
    data = split.train.table
    digests = [f"SHA-256 of {read.name}: {read.sha256}" for read in (data, split.held_out.table)]
    said = paragraphs(dict.fromkeys([*credit(data), *notes, *digests]))
    return section("How the file was read", said + table(reading_frame(data), unknown=""), long=True)


def settings_section(settings: Mapping[str, object]) -> str:
    """The version, the kernel's formula, and the settings as they took effect."""
    kernel = KERNELS[str(settings["kernel"])]
    about = f"Kernel PCA Lab {__version__}. {kernel.label}: {kernel.formula}."
    return section("Settings", paragraphs([about, settings_text(settings)]))


def _numbers(analysis: Analysis) -> str:
    numbers = analysis.table.reset_index(names="k").rename(columns=lambda name: name.replace("_", " "))
    key = f"Rounded to three digits. {UNKNOWN} marks a value that could not be resolved."
    return f'{tag("p", key)}<div class="dense">{table(numbers, digits=3)}</div>'
