"""What an administrator can set, each by an environment variable: `max_m` is KPCA_LAB_MAX_M, and so on.

Importing this loads no NumPy, so that the start can be refused quickly.
"""

import difflib
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Annotated, get_type_hints

PREFIX = "KPCA_LAB_"
MEGABYTE = 10**6

_WORDS = {"on": True, "true": True, "1": True, "off": False, "false": False, "0": False}
# What Kubernetes gives every container, if a service is named kpca-lab.
_SERVICE_LINK = re.compile(rf"{PREFIX}(SERVICE_(HOST|PORT.*)|PORT_\d+_(TCP|UDP).*)")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (re.fullmatch(r"[0-9]{1,15}", text) and low <= int(text) <= high):
            raise ValueError(f"a whole number from {low} to {high}")
        return int(text)

    return parse


def _switch(text: str) -> bool:
    if text.lower() not in _WORDS:
        raise ValueError("on or off")
    return _WORDS[text.lower()]


def _folder(text: str) -> Path:
    try:
        os.scandir(text).close()
    except OSError as error:
        raise ValueError(f"a folder that can be read ({error.strerror})") from None
    return Path(text).resolve()


def _base_path(text: str) -> str:
    path = text.strip("/")
    if path and not all(re.fullmatch(r"[A-Za-z0-9~][A-Za-z0-9._~-]*", part) for part in path.split("/")):
        raise ValueError("a path such as /kpca or /courses/ml-2")
    return f"/{path}" if path else ""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each setting with its parser and its default. `base_path` is "" or like "/kpca"."""

    base_path: Annotated[str, _base_path] = ""
    data_folder: Annotated[Path | None, _folder] = None
    lessons_folder: Annotated[Path | None, _folder] = None
    uploads: Annotated[bool, _switch] = True
    max_file_mb: Annotated[int, _whole(1, 2_000)] = 200
    max_unpacked_mb: Annotated[int, _whole(1, 100_000)] = 400
    max_rows: Annotated[int, _whole(1, 10**9)] = 2_000_000
    max_columns: Annotated[int, _whole(1, 10**7)] = 100_000
    max_cells: Annotated[int, _whole(1, 10**11)] = 50_000_000
    max_m: Annotated[int, _whole(2_000, 1_000_000)] = 1_000_000  # Below that, pages' defaults would not fit.
    cache_mb: Annotated[int, _whole(16, 100_000)] = 64
    heavy_jobs: Annotated[int, _whole(1, 64)] = 1

    @property
    def cache_bytes(self) -> int:
        return self.cache_mb * MEGABYTE


VARIABLES = {PREFIX + field.name.upper(): field.name for field in fields(Settings)}


def read_settings(environment: Mapping[str, str]) -> Settings:
    """The settings in an environment. An empty value is the default. A mistake is a one-line ValueError."""
    hints, values = get_type_hints(Settings, include_extras=True), {}
    for variable, text in sorted(environment.items()):
        if variable in VARIABLES:
            (parse,) = hints[VARIABLES[variable]].__metadata__
            try:
                if text.strip():
                    values[VARIABLES[variable]] = parse(text.strip())
            except ValueError as expected:
                raise ValueError(f"{variable} must be {expected}, not {text!r}") from None
        elif _is_meant_for_us(variable, text):
            raise ValueError(f"{variable} is not a setting: {_advice(variable)}")
    return Settings(**values)


@cache
def settings() -> Settings:
    """This process's settings, read once."""
    return read_settings(os.environ)


def _is_meant_for_us(variable: str, text: str) -> bool:
    if _SERVICE_LINK.fullmatch(variable) or text.startswith("tcp://"):
        return False
    return _bare(variable) is not None


def _bare(variable: str) -> str | None:
    """The name after the prefix, even a mistyped one, or None for another program's variable."""
    match = re.fullmatch(r"KPCA[_-]?LAB[_-](.*)|KPCA_(.*)", variable.upper(), re.DOTALL)
    if match is None or (match[1] is None and PREFIX + match[2] not in VARIABLES):
        return None
    return match[1] or match[2] or ""


def _advice(variable: str) -> str:
    names = [name.removeprefix(PREFIX) for name in VARIABLES]
    if close := difflib.get_close_matches(_bare(variable) or "", names, n=1):
        return f"did you mean {PREFIX}{close[0]}?"
    return f"after {PREFIX} comes one of {', '.join(names)}"
