"""Notes and errors: each has a kind and fields for programs, and words for people."""

from html import escape
from typing import Any, Self

import numpy as np
import pandas as pd

from kpca_core.common.arrays import Indices


class Note(str):
    """A sentence for people. Programs go by its `kind` and its `fields`, and never search its words."""

    kind: str
    fields: dict[str, Any]

    def __new__(cls, kind: str, words: str, /, **fields: Any) -> Self:
        note = super().__new__(cls, words)
        note.kind, note.fields = kind, fields
        return note

    def __getnewargs__(self) -> tuple[str, str]:  # type: ignore[override]
        return self.kind, str(self)


class InputError(ValueError):
    """Bad input. As with a note, programs go by its `kind` and its `fields`."""

    def __init__(self, kind: str, words: str, /, **fields: Any) -> None:
        super().__init__(words)
        self.kind, self.fields = kind, fields

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, (type(self),), vars(self) | {"args": self.args}


def _blank(kind: type[InputError]) -> InputError:
    return kind.__new__(kind)


class ArgumentError(InputError):
    """A bad argument. Each edge has its own name for that: a keyword in Python, a flag in a terminal."""

    def __init__(self, argument: str, problem: str, /, *, joint: str = " ", **fields: Any) -> None:
        super().__init__("bad_argument", argument + joint + problem, argument=argument, **fields)
        self.argument, self._rest = argument, joint + problem

    def naming(self, name: str) -> str:
        """The message, with `name` for the argument."""
        return name + self._rest


def spans(ks: Indices) -> str:
    """Ascending integers as runs: "3, 5–9". Past six runs, the rest are counted."""
    runs = np.split(ks, np.flatnonzero(np.diff(ks) > 1) + 1)
    text = ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}–{run[-1]}" for run in runs[:6])
    return text + (f" and {sum(map(len, runs[6:]))} more" if len(runs) > 6 else "")


def notebook_html(table: pd.DataFrame, headline: str, *sentences: str) -> str:
    """How a result shows itself in Jupyter."""
    words = "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
    numbers = table.to_html(max_rows=12, max_cols=14, na_rep="unknown", float_format="{:.4g}".format)
    return f"<div><p><b>{escape(headline)}</b></p>{words}{numbers}</div>"
