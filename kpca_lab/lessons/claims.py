"""Claims such as `0.9 < ratio(3, m=5000) < 1.1`. They are matched against patterns, and never run."""

import difflib
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

from kpca_lab.controls import Control
from kpca_lab.lessons.quantities import AT_K, WITHOUT_K, value
from kpca_lab.lessons.trials import Trial
from kpca_lab.simulation.controls import SIMULATION
from kpca_lab.simulation.description import Simulation, settle
from kpca_lab.simulation.store import Store
from kpca_lab.text.numbers import decimal, number
from kpca_lab.topics.tail import EIGENFUNCTION

CONTROLS: dict[str, Control] = {control.name: control for control in (*SIMULATION, EIGENFUNCTION)}
PLACEHOLDER = re.compile(r"\{(\w+\([^(){}]*\))\}")

_NUMBER = re.compile(r"-?\d{1,20}(\.\d{1,20})?([eE][+-]?\d{1,3})?", re.ASCII)
_TERM = re.compile(r"(\w+)\(([^()]*)\)")
_SIGN = re.compile(r"([<>=])(?![^()]*\))")  # Not the = of a control, inside brackets.
_SAME = 1e-6


def one_of(word: str, known: Collection[str]) -> str:
    """Advice on a word that is not among the `known`."""
    close = difflib.get_close_matches(word, known, n=1)
    return f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"


def controls_of(trial: Trial | None) -> Mapping[str, Control]:
    """The controls of a step on an example table, or else of one that simulates."""
    return trial.controls if trial else CONTROLS


def control_value(name: str, text: str, trial: Trial | None = None) -> Any:
    if name not in (controls := controls_of(trial)):
        raise ValueError(f"“{name}” is not a control{_of(trial)}: {one_of(name, controls)}")
    return controls[name].parse(text)


def _of(trial: Trial | None) -> str:
    return f" of the plot “{trial.plot}”" if trial else ""


@dataclass(frozen=True)
class Term:
    """A quantity, at one k or of a `trial`, with any controls that differ from the step's."""

    name: str
    k: int | None
    changes: Mapping[str, Any]
    trial: Trial | None = None

    def value(self, controls: Mapping[str, Any], store: Store) -> float:
        values = {**controls, **self.changes}
        if self.trial:
            return self.trial.value(self.name, values, store)
        if settle(values)[1]:  # The server would put other settings in their place.
            return math.nan
        return value(self.name, self.k, Simulation.from_values(values), store)


def read_term(text: str, trial: Trial | None = None) -> Term:
    if not (match := _TERM.fullmatch(text)):
        raise ValueError(f"“{text}” is neither a number nor a quantity such as {_sample(trial)}")
    name, arguments = match[1], [part.strip() for part in match[2].split(",") if match[2].strip()]
    if name not in (known := trial.quantities if trial else AT_K + WITHOUT_K):
        raise ValueError(f"“{name}” is not a quantity{_of(trial)}: {one_of(name, known)}")
    k = None
    if name in AT_K:
        if not (arguments and re.fullmatch(r"[1-9][0-9]?|100", arguments[0])):
            raise ValueError(f"{name} needs a k from 1 to 100 first, as in {name}(5)")
        k = int(arguments.pop(0))
    changes = {}
    for argument in arguments:
        control, equals, given = (part.strip() for part in argument.partition("="))
        if not equals:
            setting = "width=0.5" if trial else "m=5000"
            raise ValueError(f"in {text}, “{argument}” must set a control, as in {setting}")
        changes[control] = control_value(control, given, trial)
    return Term(name, k, changes, trial)


def _sample(trial: Trial | None) -> str:
    return "held_out_score()" if trial else "ratio(5)"


@dataclass(frozen=True)
class Claim:
    text: str
    sides: tuple[Term | Decimal, ...]
    signs: tuple[str, ...]

    def objection(self, controls: Mapping[str, Any], store: Store) -> str:
        """What the core finds instead; or '' if the claim holds. An unknown number supports no claim."""
        sides = [side.value(controls, store) if isinstance(side, Term) else side for side in self.sides]
        if all(_holds(a, sign, b) for (a, b), sign in zip(pairwise(sides), self.signs, strict=True)):
            return ""
        found = [side for side in sides if not isinstance(side, Decimal)]
        if any(map(math.isnan, found)):
            return f"the claim {self.text} cannot be checked: a number in it is unknown at these settings"
        return f"the claim {self.text} is false: the numbers are {', '.join(f'{x:.7g}' for x in found)}"


def _holds(left: float | Decimal, sign: str, right: float | Decimal) -> bool:
    a, b = float(left), float(right)
    if sign != "=":
        return a < b if sign == "<" else a > b
    for side in (left, right):
        if isinstance(side, Decimal):  # Equal to the digits that are written.
            return abs(a - b) <= float(Decimal("0.5").scaleb(int(side.as_tuple().exponent)))
    return math.isclose(a, b, rel_tol=_SAME)


def read_claim(text: str, trial: Trial | None = None) -> Claim:
    parts = [part.strip() for part in _SIGN.split(text)]
    if not (3 <= len(parts) <= 7 and all(parts)):
        raise ValueError(
            f"“{text}” must compare two to four things with <, > or =, as in {_sample(trial)} < 0.5"
        )
    sides = tuple(Decimal(part) if _NUMBER.fullmatch(part) else read_term(part, trial) for part in parts[::2])
    if not any(isinstance(side, Term) for side in sides):
        raise ValueError(f"“{text}” names no quantity")
    return Claim(text, sides, tuple(parts[1::2]))


def filled(text: str, controls: Mapping[str, Any], store: Store, trial: Trial | None = None) -> str:
    """`text`, with the number in place of each `{quantity(k)}`."""

    def written(match: re.Match[str]) -> str:
        term = read_term(match[1], trial)
        found = term.value(controls, store)
        if not math.isfinite(found):
            return "(unknown)"
        if term.name in ("parting_k", *(trial.method.counts if trial else ())):
            return f"{found:.0f}"
        if trial and term.name.endswith("_score"):
            return trial.method.score(found)
        return decimal(found) if trial else number(found)

    return PLACEHOLDER.sub(written, text)
