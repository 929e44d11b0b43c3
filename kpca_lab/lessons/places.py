"""Which line of a TOML file each key is on. `tomllib` keeps no positions."""

import tomllib
from collections.abc import Iterator
from typing import Any

Key = tuple[str | int, ...]


def line_of(text: str, key: Key, quoting: str = "") -> int:
    """The line of `key` in valid TOML, or of its nearest parent. Within a long value, that of `quoting`."""
    found: dict[Key, tuple[int, list[str]]] = {}
    table: Key = ()
    counts: dict[Key, int] = {}
    for start, lines, parsed in _statements(text):
        if lines[0].lstrip().startswith("["):
            table = ()
            while isinstance(parsed, dict) and parsed:
                ((name, parsed),) = parsed.items()
                table += (name,)
                found.setdefault(table, (start, lines))
                if isinstance(parsed, list):
                    counts[table] = counts.get(table, -1) + 1
                if table in counts:
                    table += (counts[table],)
            found[table] = (start, lines)
        else:
            for inner in _keys(parsed):
                found.setdefault(table + inner, (start, lines))
    while key and key not in found:
        key = key[:-1]
    start, lines = found.get(key, (1, []))
    return start + next((i for i, line in enumerate(lines) if quoting in line), 0)


def _statements(text: str) -> Iterator[tuple[int, list[str], Any]]:
    """Each shortest run of lines that is TOML by itself, with the number of its first line."""
    pending: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        pending.append(line)
        if len(pending) > 1 and not any(closer in line for closer in ('"""', "'''", "]", "}")):
            continue
        try:
            parsed = tomllib.loads("\n".join(pending))
        except tomllib.TOMLDecodeError:
            continue
        yield number - len(pending) + 1, pending, parsed
        pending = []


def _keys(table: dict[str, Any]) -> Iterator[Key]:
    for name, value in table.items():
        yield (name,)
        if isinstance(value, dict):
            yield from ((name, inner) for inner in value)
