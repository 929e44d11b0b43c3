"""The `kpca-lab` command: choose a subcommand, run it, and turn its failures into one line."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from kpca_lab.commands import Command, LazyCommand
from kpca_lab.contents import METHOD_PAGES

PROGRAM = "kpca-lab"
COMMANDS: dict[str, Command] = {
    "serve": LazyCommand("serve", "run the dashboard"),
    "simulate": LazyCommand("simulate", "print the spectra, residuals and bounds of one simulated sample"),
    "sweep": LazyCommand(
        "sweep", "simulate every combination of settings many times, and write one tidy CSV"
    ),
    "spectrum": LazyCommand("spectrum", "estimate how much of the true spectrum your own table hides"),
    "analyze": LazyCommand("analyze", "say how many components of your own table can be trusted"),
    "monitor": LazyCommand("monitor", "set an alarm limit on normal rows, and say which new rows pass it"),
    **{page.command: LazyCommand("method", page.summary, (page,)) for page in METHOD_PAGES},
    "apply": LazyCommand("apply", "give a saved model's scores, alarms or predictions for a later file"),
    "kernel-data": LazyCommand(
        "kernel_data", "export a table's kernel data as CSV or .mat, for R, SAS and MATLAB"
    ),
    "publish": LazyCommand(
        "publish", "write the main plots, or a lesson, as one HTML file that needs no server"
    ),
}
DEFAULT_COMMAND = "serve"

FAILED = 1
BAD_INPUT = 2
# As a shell reports them: 128 plus the number of SIGINT, and of SIGPIPE.
INTERRUPTED = 130
CLOSED_PIPE = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # On any system.
    try:
        words = _with_command(sys.argv[1:] if arguments is None else arguments)
        options = _parser(words[0]).parse_args(words)
        COMMANDS[options.command].run(options)
        sys.stdout.flush()
    except ValueError as error:
        return _complain(str(error), BAD_INPUT)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return CLOSED_PIPE
    except OSError as error:
        _discard_output()
        return _complain(str(error), FAILED)
    except MemoryError:
        return _complain("out of memory", FAILED)
    return 0


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in the flags as any other bad input is reported, without the usage text."""

    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


class _ShowVersion(argparse.Action):
    """Imports the core only when asked, because that loads NumPy and fixes its number of threads."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from kpca_core import __version__

        print(f"{PROGRAM} {__version__}", flush=True)
        parser.exit()


def _parser(chosen: str) -> argparse.ArgumentParser:
    # Abbreviated flags are off: a new flag could make one ambiguous, and break a script that used it.
    shared = _Parser(add_help=False)
    shared.add_argument(
        "--version", action=_ShowVersion, nargs=0, default=argparse.SUPPRESS, help="show the version and exit"
    )
    parser = _Parser(
        prog=PROGRAM,
        description="Kernel PCA Lab: see how far kernel PCA can be trusted.",
        epilog=f"With no command, it runs '{DEFAULT_COMMAND}'. '{PROGRAM} COMMAND --help' lists the flags.",
        parents=[shared],
        allow_abbrev=False,
    )
    subparsers = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.SUMMARY,
            description=f"{command.SUMMARY[0].upper()}{command.SUMMARY[1:]}.",
            formatter_class=argparse.ArgumentDefaultsHelpFormatter,
            parents=[shared],
            allow_abbrev=False,
        )
        if name == chosen:
            command.add_arguments(subparser)
    return parser


def _with_command(arguments: Sequence[str]) -> list[str]:
    """The arguments, with the default command in front if they name none."""
    if arguments and (not arguments[0].startswith("-") or arguments[0] in ("-h", "--help", "--version")):
        return list(arguments)
    return [DEFAULT_COMMAND, *arguments]


def _complain(message: str, status: int) -> int:
    print(f"{PROGRAM}: error: {' '.join(message.splitlines())}", file=sys.stderr)
    return status


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would report the failed write a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
