"""`kpca-lab kfda`: whether a kernel discriminant separates the classes of a user's table."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from kpca_lab.commands import comparisons, tables

if TYPE_CHECKING:
    from kpca_lab.reading import Table

SUMMARY = "separate a table's classes: KFDA beside LDA, on held-out rows"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument_group("classes", "--label names their column.").add_argument(
        "--prior",
        type=_prior,
        action="append",
        default=SUPPRESS,
        metavar="CLASS=P",
        help="how common a class is taken to be; repeat it for others, or they share the rest "
        "(default: each class's share of the training rows)",
    )
    comparisons.add_arguments(parser, label="holds the classes")


def run(options: Namespace) -> None:
    from kpca_lab.methods import classify
    from kpca_lab.methods.columns import class_column, other_features

    given = getattr(options, "prior", [])
    if len(dict(given)) < len(given):
        raise ValueError("--prior names the same class twice")

    def ask(data: "Table") -> comparisons.Question:
        with tables.about("--label"):
            label = class_column(data)
        return comparisons.Question({"label": label, "priors": dict(given)}, other_features(data, label))

    comparisons.run(options, classify, ask)


def _prior(text: str) -> tuple[str, float]:
    """The class's own name may hold an equals sign."""
    name, equals, number = text.rpartition("=")
    try:
        if equals and 0 < float(number) < 1:
            return name, float(number)
    except ValueError:
        pass
    raise ArgumentTypeError(f"must be CLASS=P, with P strictly between 0 and 1, got {text!r}")
