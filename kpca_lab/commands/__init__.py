"""The subcommands of `kpca-lab`: one module each, and one line in `kpca_lab.cli.COMMANDS`.

All of them are imported at every start. So each imports NumPy, Streamlit and the like inside `run`: help is
instant, a simulation never loads Streamlit, and the server can limit BLAS before BLAS starts.
"""

from argparse import ArgumentParser, Namespace
from typing import Protocol


class Command(Protocol):
    """What a subcommand's module provides."""

    SUMMARY: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        """Declare the flags."""

    def run(self, options: Namespace) -> None:
        """Do the work. Bad input is a `ValueError` whose message names the cause."""
