"""A grid of simulations times replicates, written as CSV rows while they finish."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from kpca_core._utils.progress import Progress
from kpca_core._utils.workers import checked_jobs, in_order
from kpca_core.guarantees import GUARANTEES
from kpca_core.study import COLUMNS
from kpca_core.study.replicates import replicate_seeds
from kpca_lab.simulation.description import Simulation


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
        for count, rows in enumerate(in_order(_rows, jobs, self.jobs), start=(done or 0) + 1):
            stream.write(rows)
            stream.flush()
            progress("Sweeping", count / len(self))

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
