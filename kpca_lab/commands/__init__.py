"""The subcommands of `kpca-lab`: one module each, and one line in `kpca_lab.cli.COMMANDS`."""

from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol


class Command(Protocol):
    """What a subcommand provides."""

    SUMMARY: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        """Declare the flags."""

    def run(self, options: Namespace) -> None:
        """Do the work. Bad input is a `ValueError` whose message names the cause."""


@dataclass
class LazyCommand:
    """A module here, imported only once its command is chosen, whose functions also take the `given`.

    So a simulation never loads Streamlit, and the server can limit BLAS before BLAS starts.
    """

    module: str
    SUMMARY: str
    given: tuple[object, ...] = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        import_module(f"{__name__}.{self.module}").add_arguments(parser, *self.given)

    def run(self, options: Namespace) -> None:
        import_module(f"{__name__}.{self.module}").run(options, *self.given)
