"""Quoting a user's text in a message of one line."""

from collections.abc import Sequence


def quoted(text: object, most: int = 60) -> str:
    """The text between quotation marks, shortened, and with no control character."""
    whole = str(text)
    shown = "".join(letter if letter.isprintable() else " " for letter in whole[:most])
    return f"“{shown}{'…' if len(whole) > most else ''}”"


def listed(names: Sequence[object], most: int = 40) -> str:
    """The first names, quoted, and a count of the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest


def counted(count: int, noun: str) -> str:
    """A count and its noun: 1 row, 2 rows."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
