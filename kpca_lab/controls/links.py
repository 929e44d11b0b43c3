"""How the values of controls are written in a link, and read back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kpca_lab.controls import Control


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
    return "".join(char if char.isprintable() else " " for char in text[:60]) + "…" * (len(text) > 60)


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
