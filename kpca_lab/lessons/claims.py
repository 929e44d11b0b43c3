"""Claims such as `0.9 < ratio(3, m=5000) < 1.1`. They are matched against patterns, and never run."""

import difflib
import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import Any

from kpca_lab.lessons.subjects import Subject
from kpca_lab.simulation.experiment import Store
from kpca_lab.topics import Values

PLACEHOLDER = re.compile(r"\{(\w+\([^(){}]*\))\}")

_NUMBER = re.compile(r"-?\d{1,20}(\.\d{1,20})?([eE][+-]?\d{1,3})?", re.ASCII)
_TERM = re.compile(r"(\w+)\(([^()]*)\)")
_SIGN = re.compile(r"([<>=])(?![^()]*\))")  # Not the = of a control, inside brackets.
_SAME = 1e-6


def among(known: Collection[str], problem: str, word: str) -> str:
    """`word`, if it is `known`. If not, it fills the {} of `problem`, which is raised with advice."""
    if word in known:
        return word
    close = difflib.get_close_matches(word, known, n=1)
    advice = f"did you mean {close[0]}?" if close else f"use one of {', '.join(known)}"
    raise ValueError(f"{problem.format(f'“{word}”')}: {advice}")


def control_value(name: str, text: str, subject: Subject) -> Any:
    among(subject.controls, "{} is not a control" + subject.whose, name)
    return subject.controls[name].parse(text)


@dataclass(frozen=True)
class Term:
    """A subject's quantity, at one k if it takes one, with any controls that differ from the step's."""

    subject: Subject
    name: str
    k: int | None
    changes: Values

    def value(self, controls: Values, store: Store) -> float:
        values = {**controls, **self.changes}
        if self.subject.unmet(values, store):
            return math.nan
        return self.subject.value(self.name, self.k, values, store)


def read_term(text: str, subject: Subject) -> Term:
    if not (match := _TERM.fullmatch(text)):
        raise ValueError(f"“{text}” is neither a number nor a quantity such as {subject.sample_quantity}")
    name, arguments = match[1], [part.strip() for part in match[2].split(",") if match[2].strip()]
    among(subject.quantities, "{} is not a quantity" + subject.whose, name)
    k = None
    if name in subject.at_k:
        if not (arguments and re.fullmatch(r"[1-9][0-9]?|100", arguments[0])):
            raise ValueError(f"{name} needs a k from 1 to 100 first, as in {name}(5)")
        k = int(arguments.pop(0))
    changes = {}
    for argument in arguments:
        control, equals, given = (part.strip() for part in argument.partition("="))
        if not equals:
            raise ValueError(f"in {text}, “{argument}” must set a control, as in {subject.sample_setting}")
        changes[control] = control_value(control, given, subject)
    return Term(subject, name, k, changes)


@dataclass(frozen=True)
class Claim:
    text: str
    sides: tuple[Term | Decimal, ...]
    signs: tuple[str, ...]

    def objection(self, controls: Values, store: Store) -> str:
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


def read_claim(text: str, subject: Subject) -> Claim:
    parts = [part.strip() for part in _SIGN.split(text)]
    if not (3 <= len(parts) <= 7 and all(parts)):
        sample = f"{subject.sample_quantity} < 0.5"
        raise ValueError(f"“{text}” must compare two to four things with <, > or =, as in {sample}")
    sides = tuple(Decimal(s) if _NUMBER.fullmatch(s) else read_term(s, subject) for s in parts[::2])
    if not any(isinstance(side, Term) for side in sides):
        raise ValueError(f"“{text}” names no quantity")
    return Claim(text, sides, tuple(parts[1::2]))


def filled(text: str, controls: Values, store: Store, subject: Subject) -> str:
    """`text`, with the number in place of each `{quantity(k)}`."""

    def written(match: re.Match[str]) -> str:
        term = read_term(match[1], subject)
        found = term.value(controls, store)
        return subject.written(term.name, found) if math.isfinite(found) else "(unknown)"

    return PLACEHOLDER.sub(written, text)
