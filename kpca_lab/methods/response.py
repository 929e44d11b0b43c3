"""Which directions predict my response? KSIR beside sliced inverse regression."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kpca_core import LinearKernel
from kpca_core.common import Indices, InputError, Matrix, Note, Progress, Vector, blocks, checks, silent
from kpca_core.estimators import KernelSIR
from kpca_lab.analysis.choices import Choices
from kpca_lab.analysis.columns import other_features, response_column
from kpca_lab.analysis.dependence import prepared
from kpca_lab.methods.comparison import (
    CONFIDENCE,
    KINDS,
    Comparison,
    Finding,
    Variates,
    all_points,
    fit_arguments,
    split_for,
)
from kpca_lab.reading import Data
from kpca_lab.text import counted, quoted, signed

RESAMPLES = 999
_LEAST_RESAMPLED = 10  # held-out rows for any interval,
_FEW = 30  # and for one that covers about nine times in ten.
MOST_SHUFFLED = 100  # columns,
_SHUFFLED_ROWS = 2000  # on this many held-out rows.
_STREAM = 0x51BB  # keeps the resampling apart from every other use of the seed


@dataclass(frozen=True, eq=False)
class Prediction(Comparison):
    """A `Comparison` (`data`, `choices`, `split`, `models`) on the column `response`, which holds `values`.

    Each row has its `variates` and is `predicted`. `resampled` is R² on resamples of the held-out rows.
    `importance` is, by column, how much held-out R² is lost when that column is shuffled. It is None for a
    table of more than MOST_SHUFFLED features.
    """

    names: ClassVar[Mapping[str, str]] = {"kernel": "KSIR", "linear": "SIR"}
    measure: ClassVar[str] = "R²"

    models: Mapping[str, KernelSIR] = field(repr=False)
    response: str
    values: Vector = field(repr=False)
    variates: Mapping[str, Matrix] = field(repr=False)
    predicted: Mapping[str, Vector] = field(repr=False)
    resampled: Mapping[str, Vector] = field(repr=False)
    importance: pd.DataFrame | None = field(repr=False)

    @property
    def target(self) -> str:
        return self.response

    @property
    def yardstick(self) -> tuple[str, float]:
        return "The mean alone", 0.0

    @cached_property
    def table(self) -> pd.DataFrame:
        """`lower` and `upper` are a 95% bootstrap interval: an estimate, and NaN for very few rows."""
        rows = []
        for kind in KINDS:
            training, held_out = (
                _r_squared(self.values[part], self.predicted[kind][part])
                for part in (~self.is_held_out, self.is_held_out)
            )
            lower, upper = _interval(self.resampled[kind]) if self._has_interval else (np.nan, np.nan)
            rows.append({"training": training, "held_out": held_out, "lower": lower, "upper": upper})
        return self._by_method(rows, "lower", "upper")

    def _finding(self) -> Finding:
        own, other = (self.table.iloc[i] for i in range(2))
        if not self._has_interval:
            return Finding(
                f"Too few held-out rows to say: there are {len(self.split.held_out.rows)}",
                f"On them KSIR's {self.noun} is {signed(own['held_out'])}, and SIR's "
                f"{signed(other['held_out'])}. How far "
                f"those are from the truth is unknown: an interval needs at least {_LEAST_RESAMPLED} rows.",
                False,
            )
        predicts = bool(own["lower"] > 0)
        least, most = _interval(self.resampled["kernel"] - self.resampled["linear"])
        if not (predicts or other["lower"] > 0):
            contrast = "Neither is shown to beat the mean."
        elif least > 0 or most < 0:
            contrast = f"{'KSIR' if least > 0 else 'SIR'} is better, beyond the bootstrap's scatter."
        else:
            contrast = "These rows cannot tell the two apart."
        # The verdict is KSIR's interval. SIR leads alone only if all but a few resamples are on its side.
        is_sure = other["lower"] > 0 if predicts else np.nanquantile(self.resampled["linear"], 0.0025) > 0
        is_linear = is_sure and other["held_out"] >= own["held_out"]
        own, other = (other, own) if is_linear else (own, other)
        count = self.models["linear" if is_linear else "kernel"].n_components_
        directions = "first direction predicts" if count == 1 else f"first {count} directions predict"
        start = (
            f"{self._linear_lead}. Its" if is_linear else "KSIR's" if predicts else "No evidence that KSIR's"
        )
        fresh = self.split.held_out
        whole = f" The resamples take whole {fresh.unit}s, of which there are {fresh.count:,}."
        counting = "" if fresh.groups is None else whole
        return Finding(
            f"{start} {directions} {quoted(self.response)}: held-out R² is {signed(own['held_out'])}",
            f"Its 95% bootstrap interval is {signed(own['lower'])} to {signed(own['upper'])}, and on the "
            f"training rows it is {signed(own['training'])}. {other.name}'s held-out R² is "
            f"{signed(other['held_out'])}. {contrast}{self._untuned if is_linear else ''}{counting}",
            predicts,
        )

    @property
    def noun(self) -> str:
        return f"R² for {quoted(self.response)}"

    @property
    def _has_interval(self) -> bool:
        return len(self.split.held_out.rows) >= _LEAST_RESAMPLED

    @property
    def warnings(self) -> tuple[str, ...]:
        count, units = len(self.tested), f"{self.split.held_out.unit}s"
        few = f"With only {count} held-out {units}, the bootstrap's interval is too narrow."
        is_few = self._has_interval and count < _FEW and not self.assumptions.limit
        return (*super().warnings, Note("few_resampled", few)) if is_few else super().warnings

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [
            Note(
                "few_directions",
                f"{self.names[kind]} has only {counted(model.n_components_, 'direction')} here.",
            )
            for kind, model in self.models.items()
            if model.n_components_ < model.n_components
        ]
        return (*super().notes, *notes)

    @property
    def question(self) -> dict[str, object]:
        model = self.models["kernel"]
        return {"response": self.response, "directions": model.n_components, "slices": model.n_slices}

    def more_tables(self) -> dict[str, pd.DataFrame]:
        return {} if self.importance is None else {"importance": self.importance.reset_index()}

    @property
    def outputs(self) -> list[Variates]:
        lines = (self.models[kind].regression_ for kind in KINDS)
        return [
            replace(plain, weights=line.slopes[:, None], constants=np.array([line.intercept]))
            for plain, line in zip(super().outputs, lines, strict=True)
        ]

    def _row_results(self) -> dict[str, object]:
        return {"response": self.values, **self._columns(self.variates.values())}


def predict(
    data: Data,
    choices: Choices | None = None,
    *,
    response: str | None = None,
    directions: int = 1,
    slices: int = 10,
    held_out: Data | None = None,
    groups: str | ArrayLike | None = None,
    progress: Progress = silent,
) -> Prediction:
    """Regress the column `response` of `data`, cut into `slices`, on some `directions` among the features.

    Other rows judge that, or the table `held_out`. `choices`, `groups` and `progress` are `analyze_table`'s.
    """
    data, choices = prepared(data, choices, groups, response)
    response = response_column(data, response)
    data, _ = prepared(data, choices, target=response)
    directions, slices = (
        checks.whole("directions", directions, most=100),
        checks.whole("slices", slices, 2, 1000),
    )
    split = split_for(data, choices, held_out, other_features(data, response), response)
    count, points = len(split.train.rows), all_points(split)
    values = _checked_values(split.column(response), count, response)
    models = {
        "kernel": KernelSIR(directions, n_slices=slices, **choices.arguments_for(points[:count])),
        "linear": KernelSIR(directions, LinearKernel(), 0, n_slices=slices),
    }
    variates, predicted = {}, {}
    for kind, model in models.items():
        variates[kind] = model.fit(
            points[:count], values[:count], **fit_arguments(split, progress)
        ).transform(points)
        predicted[kind] = model.regression_.predict(variates[kind])
    rng = np.random.default_rng([_STREAM, choices.seed])
    resampled = _bootstrap(
        values[count:],
        {kind: own[count:] for kind, own in predicted.items()},
        split.held_out.units,
        rng,
        progress,
    )
    importance = None
    if len(split.columns) <= MOST_SHUFFLED:
        importance = pd.DataFrame(
            _losses(
                models,
                points[count:],
                pd.factorize(pd.Index(split.sources))[0],
                values[count:],
                rng,
                progress,
            ),
            index=pd.Index(list(split.columns), name="column"),
            columns=[Prediction.names[kind].lower() for kind in KINDS],
        )
    return Prediction(
        data, choices, split, models, response, values, variates, predicted, resampled, importance
    )


def _checked_values(column: pd.Series, training: int, name: str) -> Vector:
    if not pd.api.types.is_numeric_dtype(column):
        raise InputError("not_numbers", f"{quoted(name)} must hold numbers in the held-out file too")
    values = column.to_numpy(dtype=np.float64)
    if not np.all(np.abs(values) <= checks.MAX_MAGNITUDE):
        raise InputError(
            "too_large", f"{quoted(name)} has an infinite value, or one past {checks.MAX_MAGNITUDE:g}"
        )
    for part, words in ((values[:training], "training"), (values[training:], "held-out")):
        if not np.ptp(part):
            raise InputError(
                "all_same", f"{quoted(name)} is {part[0]:g} in all the {words} rows, so R² has no meaning"
            )
    return values


def _r_squared(values: Vector, predicted: Vector) -> float:
    scale = np.ptp(values)
    return float(1 - np.square((values - predicted) / scale).mean() / (values / scale).var())


def _bootstrap(
    values: Vector,
    predicted: Mapping[str, Vector],
    units: Indices,
    rng: np.random.Generator,
    progress: Progress,
) -> dict[str, Vector]:
    """R² on resamples of whole `units`, from each one's sums."""
    centred, count = (values - values.mean()) / np.ptp(values), units.max() + 1
    errors = (np.square((values - own) / np.ptp(values)) for own in predicted.values())
    sums = [np.bincount(units, terms) for terms in (np.ones(len(units)), centred, centred**2, *errors)]
    resampled = np.empty((len(predicted), RESAMPLES))
    for block in blocks(RESAMPLES, count):
        progress("Resampling", block.start / RESAMPLES)
        drawn = rng.integers(count, size=(block.stop - block.start, count))
        rows, first, second, *missed = (each[drawn].sum(axis=1) for each in sums)
        spread = second - first**2 / rows
        resampled[:, block] = 1 - np.array(missed) / np.where(spread > 1e-12 * second, spread, np.nan)
    return dict(zip(predicted, resampled, strict=True))


def _interval(resampled: Vector) -> tuple[float, float]:
    lower, upper = np.nanquantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(lower), float(upper)


def _losses(
    models: Mapping[str, KernelSIR],
    points: Matrix,
    columns: Indices,
    values: Vector,
    rng: np.random.Generator,
    progress: Progress,
) -> Matrix:
    """A few held-out rows are used several times over, so that the shuffle's own luck averages out."""
    repeats = -(-_SHUFFLED_ROWS // len(values))
    rows = rng.permutation(np.tile(np.arange(len(values)), repeats))[
        : _SHUFFLED_ROWS if repeats == 1 else None
    ]
    scale, points, values = float(np.std(values)), points[rows], values[rows]

    def errors(points: Matrix) -> Vector:
        return np.array([np.mean(np.square((values - models[k].predict(points)) / scale)) for k in KINDS])

    before, losses = errors(points), []
    for j in range(columns[-1] + 1):
        progress("Shuffling the columns", j / (columns[-1] + 1))
        shuffled = points.copy()
        shuffled[:, columns == j] = rng.permutation(points[:, columns == j])
        losses.append(errors(shuffled) - before)
    return np.array(losses)
