"""The report of a comparison, and the figures in it."""

from collections.abc import Mapping, Sequence

from kpca_lab.methods import Comparison
from kpca_lab.takeaway.markup import document, paragraphs, picture, section, table, tag, verdict
from kpca_lab.takeaway.method_summary import finding_words, fit_settings, other_tables, reading_notes
from kpca_lab.takeaway.report import reading_section, settings_section
from kpca_lab.takeaway.summary import split_words
from kpca_lab.topics import Plot
from kpca_lab.topics.comparison import Details, method_of

_MOST_ROWS = 40  # of a table that is printed
_MOST_CLASSES = 15  # in a confusion matrix that is printed


_CV = (
    "Cross-validation, the best first",
    "On the training rows alone. “bandwidth” is a multiple of the one that the search began with.",
)


def comparison_figures(comparison: Comparison) -> dict[str, Plot]:
    """The page's figures, by the stem of their file."""
    method = method_of(comparison)
    *views, scores = method.plots(comparison)
    more = method.details(comparison).plots if method.details else ()
    return {plot.name: plot for plot in (scores, *views, *more)}


def comparison_report(
    comparison: Comparison, pictures: Mapping[str, str], more_notes: Sequence[str] = ()
) -> str:
    """The finding with its figures and tables. `pictures` has each figure's SVG, by its heading."""
    words = method_of(comparison)
    scores = comparison.table.reset_index().rename(columns=lambda name: name.replace("_", " "))
    body = [
        tag("h1", words.title),
        tag("p", split_words(comparison.split)),
        verdict(finding_words(comparison), comparison.warnings),
        paragraphs([*comparison.notes, *more_notes]),
        section(comparison.measure, table(scores, digits=4) + tag("p", words.key)),
        *(section(title, picture(svg, title)) for title, svg in pictures.items()),
        *(_details(words.details(comparison), comparison) if words.details else ()),
        *_more_tables(comparison),
        reading_section(comparison.split, reading_notes(comparison.split)),
        settings_section(fit_settings(comparison)),
    ]
    return document(f"{comparison.data.name}: {words.title}", body)


def _details(details: Details, result: Comparison) -> list[str]:
    if any(len(frame) > _MOST_CLASSES for frame in details.tables.values()):
        return [section(details.heading, tag("p", "There are too many classes to print: see confusion.csv."))]
    return [
        section(
            f"{result.names[kind]}: {details.heading.lower()}",
            tag("p", details.caption.capitalize())
            + table(frame.reset_index(names=[""], allow_duplicates=True)),
        )
        for kind, frame in details.tables.items()
    ]


def _more_tables(comparison: Comparison) -> list[str]:
    sections = []
    for name, frame in other_tables(comparison).items():
        if words := {**method_of(comparison).tables, "cv": _CV}.get(name):
            title, key = words
            if len(frame) > _MOST_ROWS:
                key += f" These are the first {_MOST_ROWS} of the {len(frame):,} rows of {name}.csv."
            shown = frame.head(_MOST_ROWS).rename(columns=lambda column: column.replace("_", " "))
            sections.append(section(title, tag("p", key) + table(shown, digits=4), long=True))
    return sections
