"""`kpca-lab ksir`: which directions in feature space predict a column of a user's table."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from typing import TYPE_CHECKING

from kpca_lab.commands import comparisons, tables
from kpca_lab.commands.flags import count

if TYPE_CHECKING:
    from kpca_lab.reading import Table

SUMMARY = "find the directions that predict a response: KSIR beside SIR, on held-out rows"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("response").add_argument
    add(
        "--response",
        default=SUPPRESS,
        metavar="COLUMN",
        help="the column to predict (default: the label if it holds numbers, or else the last feature)",
    )
    add("--directions", type=count, default=1, metavar="K", help="regress the response on this many")
    add("--slices", type=count, default=10, metavar="N", help="cut the response at its quantiles into N")
    comparisons.add_arguments(parser)


def run(options: Namespace) -> None:
    from kpca_lab.methods import predict
    from kpca_lab.methods.columns import other_features, response_column

    def ask(data: "Table") -> comparisons.Question:
        with tables.about("--response"):
            response = response_column(data, getattr(options, "response", None))
        arguments = {"response": response, "directions": options.directions, "slices": options.slices}
        return comparisons.Question(arguments, [*other_features(data, response), response])

    comparisons.run(options, predict, ask)
