"""The normality experiment on a table: which rows it takes, and its numbers as tables."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kpca_core.common import InputError, checks, one_of_each
from kpca_core.rkhs.ellipticity import LEAST_POINTS
from kpca_core.rkhs.normality import SETS, NormalityExperiment, normality_experiment
from kpca_lab.analysis.assumptions import ANOTHER_SPLIT, check_assumptions
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.split import Part, Split, split_table, standardised
from kpca_lab.methods.comparison import numbered
from kpca_lab.reading import Table


@dataclass(frozen=True, eq=False)
class EqualSets:
    """As many held-out rows as training rows, and what is to be said of them, which may quote the user."""

    split: Split
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    def experiment(self, choices: Choices) -> NormalityExperiment:
        """Of the choices, only the kernel's and the seed apply."""
        train, fresh = self.split.train.points, self.split.held_out.points
        return normality_experiment(choices.kernel_for(train), train, fresh, seed=choices.seed)


def equal_sets(
    table: Table,
    held_out: Table | None = None,
    *,
    rows: int = 200,
    standardize: bool = True,
    seed: int = 0,
    group: str | None = None,
) -> EqualSets:
    """At most `rows` seeded rows from each half of the table, or from each table. More extend the same.

    If the rows come in groups, no two are of one group.
    """
    rows = checks.whole("rows", rows, least=LEAST_POINTS)
    choices = Choices(standardize=False, held_out_share=0.5, seed=seed, group=group)
    halves = split_table(table, choices, held_out)
    assumptions = check_assumptions(halves, choices)
    train, fresh = (part.only(one_of_each(part.units, seed)) for part in (halves.train, halves.held_out))
    halves = replace(halves, train=train, held_out=fresh)
    sizes = len(halves.train.rows), len(halves.held_out.rows)
    if (count := min(rows, *sizes)) < LEAST_POINTS:
        raise InputError(
            "few_rows",
            f"the tests need {LEAST_POINTS} training rows and {LEAST_POINTS} held out, "
            f"but there are {sizes[0]:,} and {sizes[1]:,}"
            + (", counting one row of each group" if halves.group else ""),
        )
    streams = np.random.default_rng(seed).spawn(2)
    train, fresh = (
        _some(part, count, stream)
        for part, stream in zip((halves.train, halves.held_out), streams, strict=True)
    )
    if not np.ptp(train.points, axis=0).any():
        raise InputError("all_same", f"the {count:,} training rows drawn from {table.name} are all the same")
    split = replace(halves, train=train, held_out=fresh, rows_used=2 * count)
    if standardize:
        split = standardised(split)
    drawn = (
        f"{count:,} training rows and {count:,} held out, drawn at random from {sum(sizes):,}. "
        "The numbers are equal because a test rejects more often with more rows."
    )
    of_rows = (note for note in assumptions.notes if note.kind == "row_order")
    warnings = (
        n for n in (*assumptions.doubts, *of_rows, *assumptions.warnings) if n.kind not in ANOTHER_SPLIT
    )
    return EqualSets(
        split,
        tuple(warnings),
        (drawn, *halves.notes, *(n for n in assumptions.notes if n.kind != "row_order")),
    )


def _some(part: Part, count: int, stream: np.random.Generator) -> Part:
    return part.only(np.sort(stream.permutation(len(part.rows))[:count]))


def p_value_table(experiment: NormalityExperiment) -> pd.DataFrame:
    """A row for each projection of each set. `elliptical_p` is of its pair with the next."""
    frames = [
        pd.DataFrame(
            {
                "along": along,
                "set": name,
                "projection": np.arange(1, len(each.normal) + 1),
                "normal_p": each.normal,
                "elliptical_p": each.elliptical,
            }
        )
        for (along, name), each in experiment.projections.items()
    ]
    return pd.concat(frames, ignore_index=True)


def projection_table(sets: EqualSets, experiment: NormalityExperiment) -> pd.DataFrame:
    """A row for each row used: its `row` number in its file, its `set`, and all its projections."""
    rows = np.concatenate([sets.split.train.rows, sets.split.held_out.rows])
    columns: dict[str, object] = {"row": rows, "set": np.repeat(SETS, len(rows) // 2)}
    for along in ("components", "random", "raw"):
        values = np.vstack([experiment.projections[along, name].values for name in SETS])
        columns |= numbered(along, values)
    return pd.DataFrame(columns)
