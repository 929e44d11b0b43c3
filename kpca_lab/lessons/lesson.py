"""The lesson format, version 1: a file's bytes to a `Lesson`, or to a message with the place."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NoReturn, TypeVar

from kpca_lab.lessons.claims import (
    PLACEHOLDER,
    Claim,
    control_value,
    controls_of,
    one_of,
    read_claim,
    read_term,
)
from kpca_lab.lessons.places import Key, line_of
from kpca_lab.lessons.scenes import SCENES
from kpca_lab.lessons.trials import METHODS, Trial, example
from kpca_lab.reading import EXAMPLES
from kpca_lab.simulation.description import settle
from kpca_lab.simulation.store import Store

FORMAT = 1
MAX_BYTES = 50_000
MAX_LINES = 1_000
LETTERS = "ABCDEF"
_MOST = 20  # Of steps in a lesson, and of claims or numbers in a step.
_REQUIRED = ("title", "question", "choices", "answer", "plot")
_OPTIONAL = ("text", "controls", "explanation", "claims")
# The keys that only some plots take, and those plots.
_OF_SOME_PLOTS = {
    "before": ("spectrum",),
    "table": tuple(METHODS),
    "sidebar": tuple(METHODS),
    **{control.name: (plot,) for plot, method in METHODS.items() for control in method.columns},
}

T = TypeVar("T")


class LessonError(ValueError):
    """A mistake in a lesson. The message may quote the file: show it only as literal text."""


@dataclass(frozen=True)
class Step:
    """`controls` and `before` hold every control's value. `answer` indexes `choices`.

    A step with a `trial` works on an example table, and shows the controls that `sidebar` names.
    """

    title: str
    text: str
    controls: Mapping[str, Any]
    before: Mapping[str, Any] | None
    question: str
    choices: tuple[str, ...]
    answer: int
    plot: str
    explanation: str
    claims: tuple[Claim, ...]
    trial: Trial | None = None
    sidebar: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """A file's name and its valid TOML."""

    file: str
    text: str = field(repr=False)

    def message(self, key: Key, problem: str, quoting: str = "") -> str:
        return f"{self.file}, line {line_of(self.text, key, quoting)}: {problem}"

    def refuse(self, key: Key, problem: str, quoting: str = "") -> NoReturn:
        raise LessonError(self.message(key, problem, quoting))


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    source: Source

    def objections(self, index: int, store: Store) -> list[str]:
        """The settings of a step that this server cannot give; or else its claims that do not hold."""
        step = self.steps[index]
        return [self.source.message(("step", index, name), note) for name, note in _unmet(step, store)] or [
            self.source.message(("step", index, "claims"), objection, claim.text)
            for claim in step.claims
            if (objection := claim.objection(step.controls, store))
        ]


def _unmet(step: Step, store: Store) -> list[tuple[str, str]]:
    """The settings that cannot be given: the key of each, and why."""
    if step.trial is None:
        asked = {"controls": step.controls, "before": step.before or {}}
        return [(name, note) for name, values in asked.items() for note in settle(values)[1]]
    try:
        step.trial.result(step.controls, store)
    except ValueError as error:
        return [("controls", str(error))]
    return []


def read_lesson(file: str, content: bytes) -> Lesson:
    """The lesson in a file called `file`. The first mistake raises `LessonError`."""
    source, top = _toml(file, content)
    if type(top.get("format")) is not int or top["format"] != FORMAT:
        source.refuse(("format",), f"the file must begin with format = {FORMAT}, which this version reads")
    _check_keys(source, (), top, ("format", "title", "step"), ())
    steps = top["step"]
    if not (isinstance(steps, list) and 0 < len(steps) <= _MOST and all(isinstance(s, dict) for s in steps)):
        source.refuse(("step",), f"a lesson has 1 to {_MOST} steps, each under a line [[step]]")
    title = _at(source, ("title",), _words, top["title"])
    return Lesson(title, tuple(_step(source, ("step", i), step) for i, step in enumerate(steps)), source)


def _toml(file: str, content: bytes) -> tuple[Source, dict[str, Any]]:
    if len(content) > MAX_BYTES or content.count(b"\n") > MAX_LINES:
        raise LessonError(f"{file}: a lesson is at most {MAX_BYTES:,} bytes and {MAX_LINES:,} lines")
    try:
        text = content.decode("utf-8").removeprefix("\ufeff").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LessonError(f"{file}, line {line}: this is not UTF-8 text: save the file as UTF-8") from None
    try:
        return Source(file, text), tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        problem, _, place = str(error).rpartition(" (at ")
        match = re.match(r"line (\d+)", place)
        line = int(match[1]) if match else text.rstrip().count("\n") + 1
        advice = "" if match else ", by the end of the file. Is a quote or a bracket left open?"
        raise LessonError(f"{file}, line {line}: this is not valid TOML: {problem}{advice}") from None
    except (RecursionError, ValueError):
        raise LessonError(f"{file}: a value is too long, or too deeply nested, to read") from None


def _check_keys(
    source: Source, key: Key, table: dict[str, Any], required: tuple[str, ...], optional: tuple[str, ...]
) -> None:
    whose = "a step" if key else "a lesson"
    for name in table:
        if name not in required + optional:
            source.refuse((*key, name), f"{whose} has no “{name}”: {one_of(name, required + optional)}")
    for name in required:
        if name not in table:
            source.refuse(key, f"{whose} needs its “{name}”")


def _at(source: Source, key: Key, read: Callable[[Any], T], value: Any, quoting: str = "") -> T:
    try:
        return read(value)
    except ValueError as error:
        source.refuse(key, str(error), quoting)


def _words(value: Any) -> str:
    """Text whose lines are joined. A blank line still parts paragraphs."""
    if not (isinstance(value, str) and value.strip()):
        raise ValueError("this must be some text, in quotes")
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", value.strip()))


def _controls(
    source: Source, key: Key, table: Any, base: Mapping[str, Any], trial: Trial | None = None
) -> dict[str, Any]:
    if not isinstance(table, dict):
        sample = "width = 0.5, reg = 0.01" if trial else "b = 3, m = 500"
        source.refuse(key, f"{key[-1]} must be a table such as {{ {sample} }}")
    return {**base} | {
        name: _at(source, (*key, name), partial(control_value, name, trial=trial), str(value))
        for name, value in table.items()
    }


def _names(known: Collection[str], what: str, least: int, value: Any) -> tuple[str, ...]:
    """A list of some of the `known` names, or one of them alone."""
    names = [value] if isinstance(value, str) else value
    if not (isinstance(names, list) and len(names) >= least and all(isinstance(n, str) for n in names)):
        raise ValueError(f'this must be a list of names, such as ["{next(iter(known))}"]')
    for name in names:
        if name not in known:
            raise ValueError(f"“{name}” is not {what}: {one_of(name, known)}")
    return tuple(names)


def _trial(source: Source, key: Key, table: dict[str, Any], plot: str) -> Trial:
    """The step's example, and its columns. Those that it leaves out are the page's first choice."""
    if "table" not in table:
        source.refuse(key, f'a step with plot = "{plot}" needs its “table”: one of {", ".join(EXAMPLES)}')
    name = _at(source, (*key, "table"), _words, table["table"])
    if name not in EXAMPLES:
        source.refuse((*key, "table"), f"there is no example “{name}”: {one_of(name, EXAMPLES)}")
    data = example(name)
    given: dict[str, Any] = {
        control.name: _at(
            source,
            (*key, control.name),
            partial(_names, control.offered(data), f"a numeric column of {name}", 1),
            table[control.name],
        )
        for control in METHODS[plot].columns
        if control.name in table
    }
    try:
        for name_of in (c.name for c in METHODS[plot].columns if c.name in given and not c.several):
            if len(given[name_of]) > 1:
                raise ValueError(f"the {name_of} must be one column")
            (given[name_of],) = given[name_of]
        return Trial(plot, name, tuple(METHODS[plot].ask(data, **given).items()))
    except ValueError as error:
        source.refuse((*key, ["table", *given][-1]), str(error))


def _step(source: Source, key: Key, table: dict[str, Any]) -> Step:
    def words(name: str) -> str:
        return _at(source, (*key, name), _words, table[name]) if name in table else ""

    def texts(name: str, least: int, most: int) -> list[str]:
        items = table.get(name, [])
        if not (isinstance(items, list) and least <= len(items) <= most):
            source.refuse((*key, name), f"{name} must be a list of {least} to {most} texts, in [ ]")
        return [_at(source, (*key, name), _words, item) for item in items]

    _check_keys(source, key, table, _REQUIRED, (*_OPTIONAL, *_OF_SOME_PLOTS))
    choices, answer, plot = texts("choices", 2, len(LETTERS)), words("answer"), words("plot")
    letters = list(LETTERS[: len(choices)])
    if answer not in letters:
        source.refuse((*key, "answer"), f"the answer must be a choice's letter: {', '.join(letters)}")
    if plot not in (plots := [*SCENES, *METHODS]):
        source.refuse((*key, "plot"), f"there is no plot “{plot}”: {one_of(plot, plots)}")
    for name, takers in _OF_SOME_PLOTS.items():
        if name in table and plot not in takers:
            source.refuse(
                (*key, name), f"{name} goes only with plot = " + " or ".join(f'"{p}"' for p in takers)
            )
    trial = _trial(source, key, table, plot) if plot in METHODS else None
    for name in ("title", "text", "question", "choices"):
        if early := PLACEHOLDER.search(str(table.get(name, ""))):
            source.refuse((*key, name), f"{early[0]} is filled in only in the explanation", early[0])
    numbers = PLACEHOLDER.findall(words("explanation"))
    if len(numbers) > _MOST:
        source.refuse((*key, "explanation"), f"an explanation can quote at most {_MOST} numbers")
    for term in numbers:
        _at(source, (*key, "explanation"), partial(read_term, trial=trial), term, term)

    defaults = {name: control.default for name, control in controls_of(trial).items()}
    controls = _controls(source, (*key, "controls"), table.get("controls", {}), defaults, trial)
    read_shown = partial(_names, defaults, f"a control of the plot “{plot}”", 0)
    read = partial(read_claim, trial=trial)
    return Step(
        title=words("title"),
        text=words("text"),
        controls=controls,
        before=_controls(source, (*key, "before"), table["before"], controls) if "before" in table else None,
        question=words("question"),
        choices=tuple(choices),
        answer=letters.index(answer),
        plot=plot,
        explanation=words("explanation"),
        claims=tuple(_at(source, (*key, "claims"), read, c, c) for c in texts("claims", 0, _MOST)),
        trial=trial,
        sidebar=_at(source, (*key, "sidebar"), read_shown, table.get("sidebar", list(defaults))),
    )
