"""Where the sliders of a published file stop. There is a frame for every combination."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kpca_lab.controls import Choice, Number, Setting, Switch
from kpca_lab.lessons.claims import PLACEHOLDER, Term, read_term
from kpca_lab.lessons.lesson import Step
from kpca_lab.lessons.subjects import OnPlane, OnTable
from kpca_lab.simulation.controls import DELTA, SEED, VARIANCE, B, M
from kpca_lab.simulation.experiment import Simulation

SEEDS = (0, 1, 2)
LARGEST_M = 100_000
_MOST_STOPS = 11
_EFFORT = 900  # For a whole lesson, in frames of a quick simulation: about a tenth of a second each.


class Dial(NamedTuple):
    control: Setting
    stops: tuple[Any, ...]
    start: Any

    def described(self, asked_at: Mapping[str, Any] = {}) -> dict[str, Any]:
        """For the page's script: each stop as a link has it and as it is shown, and where it starts."""
        control, links = self.control, [self.control.format(stop) for stop in self.stops]
        if isinstance(control, Number):
            texts = [
                f"{int(stop):,}" if control.whole else np.format_float_positional(stop, trim="-")
                for stop in self.stops
            ]
        else:
            texts = [
                (dict(control.options) if isinstance(control, Choice) else _ON_OFF)[link] for link in links
            ]
        label = "New sample (seed)" if control.name == SEED.name else control.label
        start, asked = (
            self.stops.index(stop) for stop in (self.start, asked_at.get(control.name, self.start))
        )
        return {
            "name": control.name,
            "label": label,
            "links": links,
            "texts": texts,
            "start": start,
            "asked": asked,
        }


_ON_OFF = {"true": "on", "false": "off"}
# b and σ² double from stop to stop, so that their 81 pairs have only 17 products.
MAIN = (
    Dial(B, tuple(B.default * 2.0**j for j in range(-4, 5)), B.default),
    Dial(VARIANCE, tuple(VARIANCE.default * 2.0**j for j in range(-3, 6)), VARIANCE.default),
    Dial(M, (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, LARGEST_M), M.default),
    Dial(DELTA, (0.001, 0.01, 0.05, 0.2), DELTA.default),
    Dial(SEED, SEEDS, SEED.default),
)


def dials_of(step: Step, share: float) -> list[Dial]:
    """A step's sliders, as fine as its `share` of a lesson's effort allows.

    The last go, if even two stops are too many.
    """
    names, most = list(step.sliders), share * _EFFORT / _cost(step)
    while names:
        for count in range(_MOST_STOPS, 1, -1):
            dials = [dial for name in names if len((dial := _dial(step, name, count)).stops) > 1]
            if math.prod(len(dial.stops) for dial in dials) <= most:
                return dials
        names.pop()
    return []


def _cost(step: Step) -> float:
    if isinstance(step.subject, OnPlane):
        return 0.25
    if isinstance(step.subject, OnTable):
        return (2 if step.subject.table != "digits" else 15) * (2 if step.controls["cv"] else 1)
    settings = Simulation.from_values(step.controls)
    is_light = settings.is_cheap and settings.m <= LARGEST_M
    return 1 if is_light and step.subject.plot != "estimate" else 4 if settings.m <= 1000 else 30


def _dial(step: Step, name: str, count: int) -> Dial:
    """About `count` stops, among them every value that the step's words rest on."""
    control, start = step.subject.controls[name], step.controls[name]
    needed = {start, *_mentioned(step, name)}
    if isinstance(control, Switch):
        return Dial(control, (False, True), start)
    if isinstance(control, Choice):
        return Dial(control, tuple(option for option, _ in control.options if option in needed), start)
    if name == SEED.name:
        return Dial(
            control, tuple(sorted(needed | {*SEEDS[: max(count - len(needed - {*SEEDS}), 1)]})), start
        )
    if name == M.name:
        settings = Simulation.from_values(step.controls)
        is_light = settings.is_cheap and step.subject.plot != "estimate"
        control = replace(control, high=LARGEST_M if is_light else 1000)
    every = sorted(
        {*control.stops, *needed} - {0} if name == "prior" and start else {*control.stops, *needed}
    )
    places = {every.index(value) for value in needed if value in every}
    even = np.unique(np.linspace(0, len(every) - 1, count).round().astype(int)).tolist()
    for place in sorted(places):  # Each takes the place of the nearest even stop, but not of an end.
        if place not in even and (inner := [other for other in even[1:-1] if other not in places]):
            even.remove(min(inner, key=lambda other: abs(other - place)))
    return Dial(control, tuple(every[place] for place in sorted(places | {*even})), start)


def _mentioned(step: Step, name: str) -> Iterator[Any]:
    quoted = (read_term(text, step.subject) for text in PLACEHOLDER.findall(step.explanation))
    claimed = (side for claim in step.claims for side in claim.sides if isinstance(side, Term))
    for values in (step.before or {}, *(term.changes for term in (*quoted, *claimed))):
        if name in values:
            yield values[name]
