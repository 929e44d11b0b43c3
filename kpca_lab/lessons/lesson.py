"""The lesson format, version 1: a file's bytes to a `Lesson`, or to a message with the place."""

import re
import tomllib
import zlib
from bisect import bisect_left
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Annotated, Any, NamedTuple

import pydantic
from pydantic import (
    AfterValidator,
    AliasChoices,
    BeforeValidator,
    Field,
    InstanceOf,
    PlainValidator,
    ValidationInfo,
)

from kpca_lab.lessons.claims import PLACEHOLDER, Claim, among, control_value, read_claim, read_term
from kpca_lab.lessons.plane import PICTURES
from kpca_lab.lessons.scenes import SCENES
from kpca_lab.lessons.subjects import METHODS, OnPlane, OnSimulation, OnTable, Subject, example
from kpca_lab.reading import EXAMPLES
from kpca_lab.simulation.experiment import Store
from kpca_lab.topics import Values

Key = tuple[str | int, ...]


class Source(NamedTuple):
    """A file's name, and the lines of its valid TOML."""

    file: str
    lines: list[str]

    def message(self, key: Key, problem: str, quoting: str = "") -> str:
        """At the line of `key`, or of its nearest parent. Within a long value, at that of `quoting`."""
        ends = self._statement_ends()
        i = bisect_left(ends, self._depth(key, ends[-1]), lo=1, key=lambda end: self._depth(key, end))
        line = next((n for n in range(ends[i - 1], ends[i]) if quoting in self.lines[n]), ends[i - 1])
        return f"{self.file}, line {line + 1}: {problem}"

    def _statement_ends(self) -> list[int]:
        """Where to cut the lines into the shortest runs that are TOML by themselves."""
        ends = [0]
        for end, line in enumerate(self.lines, 1):
            if end == ends[-1] + 1 or any(closer in line for closer in ('"""', "'''", "]", "}")):
                with suppress(tomllib.TOMLDecodeError):
                    tomllib.loads("\n".join(self.lines[ends[-1] : end]))
                    ends.append(end)
        return ends

    def _depth(self, key: Key, end: int) -> int:
        """How many parts of `key` the first `end` lines define."""
        value: Any = tomllib.loads("\n".join(self.lines[:end]))
        for depth, part in enumerate(key):
            try:
                value = value[part]
            except LookupError:
                return depth
        return len(key)


FORMAT = 1
MAX_BYTES = 50_000
MAX_LINES = 1_000
LETTERS = "ABCDEF"
_BRACED = re.compile(r"\{\s*[A-Za-z_]\w*\s*(?:\([^{}]*)?\}")
# As in \beta or \rho. A \n before a word may be meant, unless they make a command of LaTeX.
_LATEX = re.compile(r"(?<!\\)(?:\\\\)*(\\(?:[bfrt][a-z]+|n(?:u|eq?|abla|orm|otin)(?![a-z])))")
_MOST = 20  # Of steps in a lesson, and of claims or numbers in a step.
# The keys that only some plots take, and those plots.
_OF_SOME_PLOTS = {
    "before": ("spectrum", "classes", *PICTURES),
    "table": tuple(METHODS),
    **{control.name: (plot,) for plot, method in METHODS.items() for control in method.columns},
}
# What to say when pydantic finds one of these of the wrong type or length.
_SHAPES = {
    "step": f"a lesson has 1 to {_MOST} steps, each under a line [[step]]",
    "choices": f"choices must be a list of 2 to {len(LETTERS)} texts, in [ ]",
    "claims": f"claims must be a list of 0 to {_MOST} texts, in [ ]",
}


class LessonError(ValueError):
    """A mistake in a lesson. The message may quote the file: show it only as literal text."""


@contextmanager
def _at(*key: str, quoting: str = "") -> Iterator[None]:
    """Place a `ValueError` more closely than pydantic can: at an inner key, or at words in a long value."""
    try:
        yield
    except ValueError as error:
        raise pydantic.ValidationError.from_exception_data(
            "", [{"type": "value_error", "loc": key, "input": quoting, "ctx": {"error": error}}]
        ) from None


def _words(value: Any) -> str:
    """Text whose lines are joined. A blank line still parts paragraphs."""
    if not (isinstance(value, str) and value.strip()):
        raise ValueError("this must be some text, in quotes")
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", value.strip()))


def _without_numbers(text: str) -> str:
    if early := PLACEHOLDER.search(text):
        with _at(quoting=early[0]):
            raise ValueError(f"{early[0]} is filled in only in the explanation")
    return text


def _with_numbers(text: str, step: ValidationInfo) -> str:
    if len(terms := PLACEHOLDER.findall(text)) > _MOST:
        raise ValueError(f"an explanation can quote at most {_MOST} numbers")
    for term in terms:
        with _at(quoting=term):
            read_term(term, step.data["subject"])
    return text


def _answer(letter: Any, step: ValidationInfo) -> int:
    letters = list(LETTERS[: len(step.data.get("choices", LETTERS))])
    if _words(letter) not in letters:
        raise ValueError(f"the answer must be a choice's letter: {', '.join(letters)}")
    return letters.index(_words(letter))


def _controls(table: Any, step: ValidationInfo) -> Values:
    """Every control's value. What `controls` leaves out is the default, and what `before` does is theirs."""
    subject = step.data["subject"]
    if not isinstance(table, dict):
        raise ValueError(f"{step.field_name} must be a table such as {{ {subject.sample_setting} }}")
    values = {name: control.default for name, control in subject.controls.items()}
    values |= step.data.get("controls", {})
    for name, value in table.items():
        with _at(name):
            values[name] = control_value(name, str(value), subject)
    return values


def _names(value: Any, known: Collection[str], what: str, least: int = 0) -> tuple[str, ...]:
    """A list of some of the `known` names, or one of them alone."""
    names = [value] if isinstance(value, str) else value
    if not (isinstance(names, list) and len(names) >= least and all(isinstance(n, str) for n in names)):
        raise ValueError(f'this must be a list of names, such as ["{next(iter(known))}"]')
    return tuple(among(known, "{} is not " + what, name) for name in names)


def _sliders(value: Any, step: ValidationInfo) -> tuple[str, ...]:
    return _names(value, step.data["subject"].controls, "a control" + step.data["subject"].whose)


def _claim(text: Any, step: ValidationInfo) -> Claim:
    return read_claim(_words(text), step.data["subject"])


_Words = Annotated[str, BeforeValidator(_words)]
_Asked = Annotated[_Words, AfterValidator(_without_numbers)]


class Step(pydantic.BaseModel, frozen=True):
    """`answer` indexes `choices`. `sliders` names the controls under the plot."""

    subject: InstanceOf[OnSimulation] | InstanceOf[OnTable] | InstanceOf[OnPlane]
    title: _Asked
    text: _Asked = ""
    question: _Asked
    choices: tuple[_Asked, ...] = Field(min_length=2, max_length=len(LETTERS))
    answer: Annotated[int, PlainValidator(_answer)]
    explanation: Annotated[_Words, AfterValidator(_with_numbers)] = ""
    controls: Annotated[Values, PlainValidator(_controls)] = Field({}, validate_default=True)
    before: Annotated[Values | None, PlainValidator(_controls)] = None
    sliders: Annotated[tuple[str, ...], PlainValidator(_sliders)] = Field(
        validation_alias=AliasChoices("sidebar", "sliders")
    )
    names_sliders: bool
    claims: tuple[Annotated[Claim, PlainValidator(_claim)], ...] = Field((), max_length=_MOST)

    @property
    def asked_at(self) -> Values:
        """The controls until the answer. A picture of the plane follows them from `before`."""
        return self.before if self.before and isinstance(self.subject, OnPlane) else self.controls

    @property
    def edition(self) -> str:
        """Differs once the step's settings have been edited."""
        return f"{zlib.crc32(repr((self.subject, self.controls, self.before)).encode()):x}"[:4]


class _Plot(pydantic.BaseModel):
    plot: Annotated[
        _Words, AfterValidator(partial(among, [*SCENES, *METHODS, *PICTURES], "there is no plot {}"))
    ]


def _check_keys(table: Values, known: Collection[str], whose: str) -> None:
    for name in table:
        with _at(name):
            among(known, whose + " has no {}", name)


def _with_subject(table: Any) -> Any:
    """A step's keys, and the subject that its plot, table and columns make."""
    if not isinstance(table, dict):
        return table
    own = [name for name in Step.model_fields if name not in ("subject", "names_sliders")]
    _check_keys(table, dict.fromkeys([*own, "plot", *_OF_SOME_PLOTS, "sidebar"]), "a step")
    plot = _Plot.model_validate(table).plot
    for name, takers in _OF_SOME_PLOTS.items():
        if name in table and plot not in takers:
            with _at(name):
                raise ValueError(f"{name} goes only with plot = " + " or ".join(f'"{p}"' for p in takers))
    subject: Subject = (
        _on_table(plot, table)
        if plot in METHODS
        else OnPlane(plot)
        if plot in PICTURES
        else OnSimulation(plot)
    )
    return {
        "subject": subject,
        "sliders": list(subject.usual_sliders),
        "names_sliders": bool({"sidebar", "sliders"} & table.keys()),
        **table,
    }


def _on_table(plot: str, table: Values) -> OnTable:
    """The step's example, and its columns. Those that it leaves out are the page's first choice."""
    if "table" not in table:
        raise ValueError(f'a step with plot = "{plot}" needs its “table”: one of {", ".join(EXAMPLES)}')
    with _at("table"):
        name = among(EXAMPLES, "there is no example {}", _words(table["table"]))
    data, given = example(name), dict[str, Any]()
    for control in (c for c in METHODS[plot].columns if c.name in table):
        with _at(control.name):
            names = _names(table[control.name], control.offered(data), f"a numeric column of {name}", 1)
            if len(names) > 1 and not control.several:
                raise ValueError(f"the {control.name} must be one column")
        given[control.name] = names if control.several else names[0]
    with _at(["table", *given][-1]):
        return OnTable(plot, name, tuple(METHODS[plot].ask(data, **given).items()))


class Lesson(pydantic.BaseModel, frozen=True):
    title: _Words
    steps: tuple[Annotated[Step, BeforeValidator(_with_subject)], ...] = Field(
        alias="step", min_length=1, max_length=_MOST
    )
    source: Source

    def remarks(self, index: int) -> list[str]:
        """Words in braces that look like a placeholder and are none.

        The step still opens, with them as typed.
        """
        step = self.steps[index]
        advice = (
            "is no placeholder, so it is shown as typed: write one such as "
            f"{{{step.subject.sample_quantity}}}"
        )
        return [
            self.source.message(("step", index, key), f"{braced} {advice}", braced)
            for key in ("title", "text", "question", "choices", "explanation")
            for braced in _BRACED.findall(PLACEHOLDER.sub("", str(getattr(step, key))))
        ]

    def objections(self, index: int, store: Store) -> list[str]:
        """The settings of a step that this server cannot give; or else its claims that do not hold."""
        step = self.steps[index]
        return [
            self.source.message(("step", index, name), reason)
            for name, values in (("controls", step.controls), ("before", step.before))
            if values
            for reason in step.subject.unmet(values, store)
        ] or [
            self.source.message(("step", index, "claims"), objection, claim.text)
            for claim in step.claims
            if (objection := claim.objection(step.controls, store))
        ]


def read_lesson(file: str, content: bytes) -> Lesson:
    """The lesson in a file called `file`. A mistake raises `LessonError`."""
    source, top = _toml(file, content)
    try:
        if type(top.get("format")) is not int or top["format"] != FORMAT:
            with _at("format"):
                raise ValueError(f"the file must begin with format = {FORMAT}, which this version reads")
        _check_keys(top, ("format", "title", "step"), "a lesson")
        return Lesson.model_validate(top | {"source": source})
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
    names = [name for name in error["loc"] if isinstance(name, str)]
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = f"{'a step' if names[1:] else 'a lesson'} needs its “{names[-1]}”"
    else:
        problem = _SHAPES[names[-1]]
    quoting = error["input"] if isinstance(error["input"], str) else ""
    raise LessonError(source.message(error["loc"], problem, quoting))


def _toml(file: str, content: bytes) -> tuple[Source, dict[str, Any]]:
    if len(content) > MAX_BYTES or content.count(b"\n") > MAX_LINES:
        raise LessonError(f"{file}: a lesson is at most {MAX_BYTES:,} bytes and {MAX_LINES:,} lines")
    try:
        text = content.decode("utf-8").removeprefix("\ufeff").replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise LessonError(f"{file}, line {line}: this is not UTF-8 text: save the file as UTF-8") from None
    try:
        top = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:  # Before Python 3.14, only its message has the line.
        problem, _, place = str(error).rpartition(" (at ")
        match = re.match(r"line (\d+)", place)
        line = int(match[1]) if match else text.rstrip().count("\n") + 1
        advice = "" if match else ", by the end of the file. Is a quote or a bracket left open?"
        raise LessonError(f"{file}, line {line}: this is not valid TOML: {problem}{advice}") from None
    except (RecursionError, ValueError):
        raise LessonError(f"{file}: a value is too long, or too deeply nested, to read") from None
    for found in _LATEX.finditer(text):
        # In single quotes, or in a comment, the backslash stays as it is.
        if any(tomllib.loads(f'_ = "{found[1]}"')["_"] in each for each in _texts(top)):
            line, words = (
                text.count("\n", 0, found.end()) + 1,
                f"TOML reads the start of {found[1]} as a control character",
            )
            raise LessonError(f"{file}, line {line}: {words}: write \\{found[1]}, or the symbol itself")
    return Source(file, text.split("\n")), top


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
