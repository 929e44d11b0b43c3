"""Every figure and sentence of a published file, computed beforehand. The page only looks them up."""

import itertools
import json
import operator
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from kpca_core.common import Progress, in_order, silent
from kpca_lab.figures.parts import nothing_drawn
from kpca_lab.figures.spectra import OURS, RESIDUALS, SPECTRA, ghosts
from kpca_lab.lessons.claims import filled
from kpca_lab.lessons.lesson import Lesson, Step
from kpca_lab.lessons.scenes import HEIGHT, main_scene
from kpca_lab.lessons.subjects import OnPlane, OnSimulation
from kpca_lab.publishing.dials import MAIN, Dial, dials_of
from kpca_lab.simulation.controls import VARIANCE
from kpca_lab.simulation.experiment import Simulation, Store
from kpca_lab.topics import Section, Values

Json = dict[str, Any]
_AT_ONCE = 12  # Frames in one job. Neighbours share their fits.


def fresh_store() -> Store:
    """One that keeps all it is given, for as long as it is itself kept."""
    kept: dict[Hashable, Any] = {}
    return Store(lambda key, compute: kept[key] if key in kept else kept.setdefault(key, compute(silent)))


class Pieces(dict[str, int]):
    """Texts of JSON, each kept once, and numbered in the order that they came."""

    def number(self, text: str) -> int:
        return self.setdefault(text, len(self))

    def frame(self, frame: Json) -> int:
        """Frames share most of their traces and layouts, so each is a piece of its own."""
        plots = [
            plot | {"data": list(map(self.number, plot["data"])), "layout": self.number(plot["layout"])}
            for plot in frame["plots"]
        ]
        return self.number(_text(frame | {"plots": plots}))


def _text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def _rounded(value: Any, digits: int) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(inner, digits) for key, inner in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_rounded(inner, digits) for inner in value]
    if isinstance(value, float):
        if not np.isfinite(value):
            return None
        return int(value) if value.is_integer() and abs(value) < 1e9 else float(f"{value:.{digits}g}")
    return value.item() if isinstance(value, np.generic) else value


def _frame(scene: Section, digits: int) -> Json:
    plots = [
        {
            "alt": alt,
            "caption": caption,
            "lack": nothing_drawn(figure),
            "data": [_text(_rounded(trace, digits)) for trace in figure.to_dict()["data"]],
            "layout": _text(
                _rounded(figure.to_dict()["layout"] | {"height": scene.height or HEIGHT}, digits)
            ),
        }
        for _, alt, figure, caption in scene.plots
    ]
    return {
        "plots": plots,
        "sentence": scene.sentence,
        "warnings": list(scene.warnings),
        "notes": " ".join(scene.notes),
    }


def _main_frames(settings: Sequence[Values]) -> list[Json]:
    store = fresh_store()
    return [_frame(main_scene(store, Simulation.from_values(values)), 10) for values in settings]


def _digits(step: Step) -> int:
    """A cloud of rows is read by eye, and would fill the file."""
    return 10 if isinstance(step.subject, OnSimulation) else 5


def _step_frames(
    subject: Any, own: Values, before: Values | None, digits: int, settings: Sequence[Values]
) -> list[Json]:
    store = fresh_store()

    def scene(values: Values) -> Section:
        if unmet := subject.unmet(values, store):
            return Section(warnings=[f"No answer with these settings. {reason}" for reason in unmet])
        found: Section = subject.scene(values, own, before, store)
        return found

    return [_frame(scene(values), digits) for values in settings]


def _combinations(dials: Sequence[Dial], rest: Values) -> list[Values]:
    """In the order in which the page's script counts them: the last dial turns fastest."""
    names = [dial.control.name for dial in dials]
    return [
        {**rest, **dict(zip(names, stops, strict=True))}
        for stops in itertools.product(*(d.stops for d in dials))
    ]


def _computed(
    work: Sequence[tuple[Callable[..., list[Json]], Sequence[Values]]],
    pieces: Pieces,
    jobs: int,
    progress: Progress,
) -> Iterator[int]:
    """The number of each frame, for each function's settings in turn."""
    batches = [(make, all_[i : i + _AT_ONCE]) for make, all_ in work for i in range(0, len(all_), _AT_ONCE)]
    for done, frames in enumerate(in_order(operator.call, batches, jobs), 1):
        progress("Computing the frames", done / len(batches))
        yield from map(pieces.frame, frames)


def main_steps(pieces: Pieces, jobs: int, progress: Progress) -> list[Json]:
    """The spectra and the residuals.

    Only b·σ² matters to them, so each product is computed at the paper's σ².
    """
    every = [
        tuple(
            {
                **values,
                "b": values["b"] * values["variance"] / VARIANCE.default,
                "variance": VARIANCE.default,
            }.items()
        )
        for values in _combinations(MAIN, {})
    ]
    distinct = list(dict.fromkeys(every))
    numbers = dict(
        zip(
            distinct,
            _computed([(_main_frames, list(map(dict, distinct)))], pieces, jobs, progress),
            strict=True,
        )
    )
    faint = [ghosts(dict.fromkeys(names, (0, 0))) for names in (SPECTRA, RESIDUALS + OURS)]
    step = {
        "title": "How far can kernel PCA be trusted?",
        "dials": [dial.described() for dial in MAIN],
        "frames": [numbers[settings] for settings in every],
        "ghosts": {trace["meta"]: trace for traces in faint for trace in traces},
    }
    return [step]


def lesson_steps(lesson: Lesson, pieces: Pieces, jobs: int, progress: Progress, effort: float) -> list[Json]:
    """Each step's words and frames. An `effort` under 1 gives the sliders fewer stops."""
    store, steps = fresh_store(), lesson.steps
    dials = [dials_of(step, effort / max(len(steps), 5)) for step in steps]
    work = [
        (
            partial(_step_frames, step.subject, step.controls, step.before, _digits(step)),
            _combinations(own, step.controls),
        )
        for step, own in zip(steps, dials, strict=True)
    ]
    numbers = iter(list(_computed(work, pieces, jobs, progress)))
    return [
        step.model_dump(include={"title", "text", "question", "choices", "answer"})
        | {
            "explanation": filled(step.explanation, step.controls, store, step.subject),
            "objections": lesson.objections(i, store),
            "remarks": lesson.remarks(i),
            "dials": [dial.described(step.asked_at) for dial in dials[i]],
            "frames": list(itertools.islice(numbers, len(work[i][1]))),
            # The pictures of the plane follow their sliders from the start.
            "opening": None
            if isinstance(step.subject, OnPlane) and dials[i]
            else pieces.frame(_frame(step.subject.opening(step.asked_at, step.before, store), _digits(step))),
        }
        for i, step in enumerate(steps)
    ]
