"""How a control is a flag."""

from argparse import ArgumentTypeError, BooleanOptionalAction
from typing import Any

from kpca_lab.controls import Choice, Setting, Switch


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
