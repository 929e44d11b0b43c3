"""The kinds of control. Each control is declared once, for its widget, its link, its flag and lessons."""

import math
import re
from abc import ABC, abstractmethod
from argparse import ArgumentTypeError, BooleanOptionalAction
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:  # The app loads this module before NumPy's threads are set.
    from kpca_core.common.checks import Parameter

_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# Round numbers that lie almost evenly on a log scale, ten to a decade.
_MANTISSAS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


@dataclass(frozen=True)
class Number:
    """A number in a closed range. `name` is its query parameter."""

    name: str
    label: str
    help: str
    low: float
    high: float
    default: float
    whole: bool = False
    log: bool = True
    always_linked: bool = False  # If not, a link leaves the default out.
    unset: str = ""  # What a default of 0 stands for, if it lies outside the range.
    of_one_table: bool = False  # If so, it has no meaning for another table.

    @classmethod
    def of(cls, p: "Parameter", *, always_linked: bool = False) -> Self:
        """The control of a kernel's or a density's parameter."""
        log = not p.whole or p.high > 20
        return cls(p.name, p.label, p.help, p.low, p.high, p.default, p.whole, log, always_linked)

    @cached_property
    def stops(self) -> tuple[float, ...]:
        """Where a slider can rest. A link may name any value between them."""
        if not self.log:
            return tuple(range(int(self.low), int(self.high) + 1))
        decades = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        rounds = (float(f"{mantissa}e{decade}") for decade in decades for mantissa in _MANTISSAS)
        inside = {x for x in rounds if self.low < x < self.high and (x.is_integer() or not self.whole)}
        inside |= {*range(int(self.low), 10)} if self.whole and self.high <= 100 else set()
        return tuple(map(int if self.whole else float, sorted(inside | {self.low, self.default, self.high})))

    @property
    def expects(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"

    def parse(self, text: str) -> float:
        value = float(text) if _DECIMAL.fullmatch(text.strip()) else math.nan
        if not self.low <= value <= self.high or (self.whole and not value.is_integer()):
            raise ValueError(f"{self.name} must be {self.expects}")
        return int(value) if self.whole else value

    def format(self, value: float) -> str:
        """The shortest text that parses back to exactly `value`."""
        return self.unset if self.unset and not value else repr(value).removesuffix(".0")


# A slider that rests at 1, 2, 3, …
Count = partial(Number, low=1, whole=True, log=False)


@dataclass(frozen=True)
class Switch:
    """An on-or-off choice. `name` is its query parameter."""

    name: str
    label: str
    help: str
    default: bool = False
    always_linked: bool = False
    expects = "true or false"

    def parse(self, text: str) -> bool:
        word = text.strip().lower()
        if word not in ("true", "false", "1", "0"):
            raise ValueError(f"{self.name} must be {self.expects}")
        return word in ("true", "1")

    def format(self, value: float) -> str:
        return "true" if value else "false"


@dataclass(frozen=True)
class Choice:
    """One of a few names. `options` pairs each with its label, and the first is the default."""

    name: str
    label: str
    help: str
    options: tuple[tuple[str, str], ...]
    always_linked = False

    @property
    def default(self) -> str:
        return self.options[0][0]

    @property
    def expects(self) -> str:
        return f"one of {', '.join(dict(self.options))}"

    def parse(self, text: str) -> str:
        word = text.strip().lower()
        if word not in dict(self.options):
            raise ValueError(f"{self.name} must be {self.expects}")
        return word

    def format(self, value: str) -> str:
        return value


class Compound(ABC):
    """A value of several parts, which is None until it is set. The errors of `parse` name the faulty part."""

    name: str
    label: str
    help: str
    expects: str
    default = None
    always_linked = False

    @abstractmethod
    def parse(self, text: str) -> Any: ...

    @abstractmethod
    def format(self, value: Any) -> str: ...


Setting = Number | Switch | Choice  # These have a widget and a flag of their own kind.
Control = Setting | Compound


@dataclass(frozen=True)
class Refusal:
    """A value in a link that could not be used. `text` is the user's: show it only as literal text."""

    control: Control
    text: str
    cause: str = field(default="", compare=False)

    @property
    def reason(self) -> str:
        control = self.control
        default: Any = control.default
        if default is None:
            return f"The link's {control.name} is left out, because {self.cause}."
        return (
            f"The link's {control.name} must be {control.expects}, "
            f"so the default, {control.format(default)}, is used."
        )

    @property
    def echo(self) -> str:
        return f"{self.control.name}={excerpt(self.text)}"


def excerpt(text: str) -> str:
    shown = "".join(char if char.isprintable() else " " for char in text[:60])
    return f"{shown}…" if len(text) > 60 else shown


def read_link(controls: Iterable[Control], query: Mapping[str, str]) -> tuple[dict[str, Any], list[Refusal]]:
    """The value of each control in a link. One that is absent or refused takes its default."""
    values: dict[str, Any] = {}
    refusals = []
    for control in controls:
        values[control.name] = control.default
        if control.name in query:
            try:
                values[control.name] = control.parse(query[control.name])
            except ValueError as error:
                refusals.append(Refusal(control, query[control.name], str(error)))
    return values, refusals


def write_link(controls: Iterable[Control], values: Mapping[str, Any]) -> dict[str, str]:
    """The query parameters that restore `values`: the usual numbers, and whatever else is not its default."""
    return {
        control.name: control.format(values[control.name])
        for control in controls
        if control.always_linked or values[control.name] != control.default
    }


def count(text: str) -> int:
    """A whole number, which may be written as 1e6."""
    if not float(text).is_integer():
        raise ArgumentTypeError(f"must be a whole number, got {text}")
    return int(float(text))


def spelling(name: str) -> str:
    """The flag for a control or an argument."""
    return "--" + name.removeprefix("n_").replace("_", "-")


def flag_of(control: Setting) -> dict[str, Any]:
    """What argparse needs for a control. A flag is not held to a slider's range: the core checks it."""
    if isinstance(control, Choice):
        names = ", ".join(dict(control.options))
        return {"type": str, "default": control.default, "metavar": "NAME", "help": f"one of {names}"}
    about = f"{control.label}. {control.help}".replace("%", "%%")
    if isinstance(control, Switch):
        action = BooleanOptionalAction if control.default else "store_true"
        return {"action": action, "default": control.default, "help": about}
    read, default = (count, int(control.default)) if control.whole else (float, float(control.default))
    return {"type": read, "default": default, "metavar": "N" if control.whole else "X", "help": about}


def add_flags(group: Any, *these: Setting, **changes: Any) -> None:
    """Declare each control's flag on a parser or a group, with any `changes`."""
    for control in these:
        group.add_argument(spelling(control.name), **flag_of(control) | changes)
