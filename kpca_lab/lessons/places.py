"""Which line of a TOML file each key is on. `tomllib` keeps no positions."""

import tomllib
from bisect import bisect_left
from contextlib import suppress
from typing import Any, NamedTuple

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
