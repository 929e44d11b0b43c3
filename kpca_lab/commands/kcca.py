"""`kpca-lab kcca`: whether two sets of a table's columns are related."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import TYPE_CHECKING

from kpca_lab.commands import comparisons, tables

if TYPE_CHECKING:
    from kpca_lab.reading import Table

SUMMARY = "test whether two sets of columns are related: KCCA beside CCA, on held-out rows"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "the two sets", "A set that is not given takes the other features. With neither, each takes half."
    ).add_argument
    for name in ("first", "second"):
        add(
            f"--{name}",
            nargs="+",
            action="extend",
            default=SUPPRESS,
            metavar="COLUMN",
            help=f"the {name} set",
        )
    add("--level", type=float, default=0.05, metavar="A", help="how often unrelated sets may pass as related")
    comparisons.add_arguments(parser)


def run(options: Namespace) -> None:
    from kpca_lab.methods import relate
    from kpca_lab.methods.columns import two_sets

    def ask(data: "Table") -> comparisons.Question:
        with tables.about(" and ".join(f"--{name}" for name in given or ("first", "second"))):
            first, second = two_sets(data, **given)
        return comparisons.Question(
            {"first": first, "second": second, "level": options.level}, first + second
        )

    given = {name: getattr(options, name) for name in ("first", "second") if name in options}
    comparisons.run(options, relate, ask)
