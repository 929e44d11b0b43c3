"""`kpca-lab sweep`: a grid of settings, times replicates, as one tidy CSV."""

import itertools
import math
import os
import sys
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from kpca_core.common import Progress, in_order
from kpca_core.common.work import checked_jobs
from kpca_core.guarantees import GUARANTEES
from kpca_core.study import COLUMNS
from kpca_core.study.replicates import replicate_seeds
from kpca_lab.commands.flags import VARIED, add_fixed_flags, naming_flags, terminal_progress
from kpca_lab.commands.tables import add_population_flags, paths, read_population, remark
from kpca_lab.controls import add_flags, count, flag_of
from kpca_lab.simulation.experiment import Simulation

MAX_SETTINGS = 10_000


def _several(read: Callable[[str], object]) -> Callable[[str], list[object]]:
    def values(text: str) -> list[object]:
        try:
            return [read(part.strip()) for part in text.split(",")]
        except ValueError as error:
            raise ArgumentTypeError(f"must be numbers, between spaces or commas; got {text!r}") from error

    return values


def add_arguments(parser: ArgumentParser) -> None:
    add_population_flags(parser)
    grid = parser.add_argument_group(
        "the grid", "Each takes several values, as in --m 100 500 or --m 100,500."
    )
    for control in VARIED:
        flag = flag_of(control)
        about = f"{flag['help']} (default: {flag['default']})"
        add_flags(grid, control, type=_several(flag["type"]), nargs="+", default=SUPPRESS, help=about)
    add_fixed_flags(parser)
    add = parser.add_argument
    add("--replicates", type=count, default=10, metavar="R", help="independent samples at each setting")
    add("--jobs", type=int, default=1, metavar="J", help="worker processes; -1 for every core")
    add("--output", type=Path, metavar="FILE", help="write here, not to standard output")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="carry on an interrupted sweep in FILE")
    existing.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(options: Namespace) -> None:
    axes = {
        c.name: list(itertools.chain(*getattr(options, c.name, [[flag_of(c)["default"]]]))) for c in VARIED
    }
    if (size := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
        raise ValueError(f"a sweep is limited to {MAX_SETTINGS:,} settings, got {size:,}")
    if options.resume and options.output is None:
        raise ValueError("--resume needs --output")

    if (
        options.output
        and options.output.is_file()
        and any(map(options.output.samefile, filter(os.path.exists, paths(options))))
    ):
        raise ValueError("--output names the table that is to be read: choose another name")

    source, _ = read_population(options, axes["density"])
    grid = (dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))
    with naming_flags(Namespace(**vars(options) | axes)), terminal_progress() as progress:
        simulations = [Simulation.as_asked(vars(options) | chosen | source).checked() for chosen in grid]
        for note in dict.fromkeys(
            note for each in simulations if each.population for note in each.population.notes
        ):
            remark(f"note: {note}")
        sweep = Sweep(simulations, options.replicates, options.jobs)
        if options.output is None:
            sweep.write(sys.stdout, progress)
        else:
            sweep.write_file(options.output, progress, resume=options.resume, overwrite=options.overwrite)


class Sweep:
    """Every setting gets the same seeds, so that settings do not differ by luck."""

    def __init__(self, simulations: Sequence[Simulation], replicates: int, jobs: int) -> None:
        # Settings that differ only in what their kernel ignores are one setting.
        self.simulations = list({tuple(each.settings().items()): each for each in simulations}.values())
        self.seeds = replicate_seeds(simulations[0].seed, replicates)
        self.jobs = checked_jobs(jobs)
        self.columns = COLUMNS + (GUARANTEES if simulations[0].guarantees else ())
        self.names = tuple(dict.fromkeys(name for each in self.simulations for name in each.settings()))
        self.header = ",".join([*self.names, "replicate", "k", *self.columns]) + "\n"

    def __len__(self) -> int:
        return len(self.simulations) * len(self.seeds)

    def studies(self) -> Iterator[tuple[Simulation, str]]:
        """Each study's simulation and the start of its lines, in the order of the file."""
        for simulation, (number, seed) in itertools.product(self.simulations, enumerate(self.seeds)):
            settings = simulation.settings() | {"seed": seed}
            values = *map(settings.get, self.names), number
            yield replace(simulation, seed=seed), "".join(f"{'' if v is None else v}," for v in values)

    def write(self, stream: TextIO, progress: Progress, done: int | None = None) -> None:
        """Write the header and every study; or, given how many are `done`, only the rest."""
        if done is None:
            stream.write(self.header)
        jobs = ((*study, self.columns) for study in itertools.islice(self.studies(), done, None))
        for written, rows in enumerate(in_order(_rows, jobs, self.jobs), start=(done or 0) + 1):
            stream.write(rows)
            stream.flush()
            progress("Sweeping", written / len(self))

    def write_file(self, path: Path, progress: Progress, *, resume: bool, overwrite: bool) -> None:
        """Write to a file, which is never replaced unless that was asked for."""
        if path.is_dir() or not path.parent.is_dir():
            raise ValueError(f"--output must name a file in a folder that exists, got {path}")
        done = None
        if path.is_file() and path.stat().st_size and not overwrite:
            if not resume:
                raise ValueError(f"{path} exists: add --resume to carry it on, or --overwrite to replace it")
            done = self._keep_whole_studies(path)
        with path.open("w" if done is None else "a", encoding="utf-8", newline="") as stream:
            self.write(stream, progress, done)

    def _keep_whole_studies(self, path: Path) -> int:
        """Count the studies in a file of this same sweep, and cut off one that was half written."""
        foreign = ValueError(
            f"{path} is not the start of this sweep: use the same flags, or another --output"
        )
        with path.open("rb+") as file:
            if file.readline() != self.header.encode():
                raise foreign
            done, end = 0, file.tell()
            for simulation, start in self.studies():
                prefix = start.encode()
                lines = [file.readline() for _ in range(min(simulation.components, simulation.m))]
                if not all(prefix.startswith(line[: len(prefix)]) for line in lines):
                    raise foreign
                if not lines[-1].endswith(b"\n"):
                    break
                done, end = done + 1, file.tell()
            if file.read(1):
                raise foreign
            file.truncate(end)
        return done


def _rows(simulation: Simulation, start: str, columns: tuple[str, ...]) -> str:
    table = simulation.table_of(simulation.run())
    lines = table.reindex(columns=columns).to_csv(header=False, lineterminator="\n").splitlines(keepends=True)
    return "".join(start + line for line in lines)
