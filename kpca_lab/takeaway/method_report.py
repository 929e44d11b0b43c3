"""The report of a comparison, and the figures in it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import plotly.graph_objects as go

from kpca_lab.figures import methods as figures
from kpca_lab.figures.classes import classes_figure
from kpca_lab.methods import Classification, Comparison, Prediction, Relation
from kpca_lab.methods.comparison import KINDS
from kpca_lab.takeaway.markup import document, paragraphs, picture, section, table, tag, verdict
from kpca_lab.takeaway.method_summary import finding_words, fit_settings, other_tables, reading_notes
from kpca_lab.takeaway.report import reading_section, settings_section
from kpca_lab.takeaway.summary import split_words

_MOST_ROWS = 40  # of a table that is printed
_MOST_CLASSES = 15  # in a confusion matrix that is printed


class _Words(NamedTuple):
    title: str
    key: str  # to the table of scores


_WORDS: dict[type[Comparison], _Words] = {
    Classification: _Words(
        "Can it separate my classes?",
        "“lower” and “upper” are Clopper and Pearson's 95% interval for the accuracy on new rows.",
    ),
    Relation: _Words(
        "Are these two sets of columns related?",
        "Of the first pair of variates. A held-out correlation above “chance” is evidence at the level.",
    ),
    Prediction: _Words(
        "Which directions predict my response?",
        "“lower” and “upper” are a 95% bootstrap interval for the held-out R²: an estimate, not a guarantee.",
    ),
}
_TABLES = {
    "pairs": (
        "Each pair of variates",
        "“regularised” is the ρ that the fit maximises. The others are Pearson's.",
    ),
    "importance": (
        "Held-out R² lost when a column is shuffled",
        "Columns that repeat each other share the credit.",
    ),
    "cv": (
        "Cross-validation, the best first",
        "On the training rows alone. “bandwidth” is a multiple of the one that the search began with.",
    ),
}


class Drawn(NamedTuple):
    """A figure and its heading."""

    title: str
    figure: go.Figure


def comparison_figures(comparison: Comparison) -> dict[str, Drawn]:
    """The page's figures, by the stem of their file."""
    title = f"{comparison.measure}, training against held out"
    drawn = {"verdict": Drawn(title, figures.verdict_figure(comparison))}
    for kind in KINDS:
        name = comparison.names[kind]
        if isinstance(comparison, Classification):
            drawn[kind] = Drawn(f"{name}: the held-out rows by class", classes_figure(comparison, kind))
        elif isinstance(comparison, Relation):
            drawn[kind] = Drawn(
                f"{name}: the first pair of variates", figures.variates_figure(comparison, kind)
            )
            drawn[f"{kind}_null"] = Drawn(
                f"{name}: what shuffled held-out rows would give", figures.null_figure(comparison, kind)
            )
        elif isinstance(comparison, Prediction):
            drawn[kind] = Drawn(f"{name}: the held-out responses", figures.response_figure(comparison, kind))
    if isinstance(comparison, Prediction) and (figure := figures.importance_figure(comparison)):
        drawn["importance"] = Drawn("Which columns the directions rest on", figure)
    return drawn


def comparison_report(
    comparison: Comparison, pictures: Mapping[str, str], more_notes: Sequence[str] = ()
) -> str:
    """The finding with its figures and tables. `pictures` has each figure's SVG, by its heading."""
    words = _WORDS[type(comparison)]
    scores = comparison.table.reset_index().rename(columns=lambda name: name.replace("_", " "))
    body = [
        tag("h1", words.title),
        tag("p", split_words(comparison.split)),
        verdict(finding_words(comparison), comparison.warnings),
        paragraphs([*comparison.notes, *more_notes]),
        section(comparison.measure, table(scores, digits=4) + tag("p", words.key)),
        *(section(title, picture(svg, title)) for title, svg in pictures.items()),
        *(_confusions(comparison) if isinstance(comparison, Classification) else ()),
        *_more_tables(comparison),
        reading_section(comparison.split, reading_notes(comparison.split)),
        settings_section(fit_settings(comparison)),
    ]
    return document(f"{comparison.data.name}: {words.title}", body)


def _confusions(result: Classification) -> list[str]:
    if len(result.classes) > _MOST_CLASSES:
        return [
            section(
                "Where the held-out rows went",
                tag("p", "There are too many classes to print: see confusion.csv."),
            )
        ]
    return [
        section(
            f"{result.names[kind]}: where the held-out rows went",
            tag("p", "True class down, predicted class across.")
            + table(result.confusion(kind).reset_index(names=[""], allow_duplicates=True)),
        )
        for kind in KINDS
    ]


def _more_tables(comparison: Comparison) -> list[str]:
    sections = []
    for name, frame in other_tables(comparison).items():
        if name in _TABLES:
            title, key = _TABLES[name]
            if len(frame) > _MOST_ROWS:
                key += f" These are the first {_MOST_ROWS} of the {len(frame):,} rows of {name}.csv."
            shown = frame.head(_MOST_ROWS).rename(columns=lambda column: column.replace("_", " "))
            sections.append(section(title, tag("p", key) + table(shown, digits=4), long=True))
    return sections
