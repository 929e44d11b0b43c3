"""The parts of a report: one HTML file that needs no script and no network, laid out for printing."""

import html
from collections.abc import Iterable
from importlib.resources import files

import pandas as pd
from pandas import DataFrame

from kpca_lab.text.tables import UNKNOWN, printable


def document(title: str, body: Iterable[str]) -> str:
    """The whole file, around parts that are already HTML."""
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            tag("title", title),
            f"<style>\n{files(__package__).joinpath('report.css').read_text('utf-8')}</style>",
            "</head>\n<body>",
            *body,
            "</body>\n</html>\n",
        ]
    )


def verdict(sentences: Iterable[str], warnings: Iterable[str]) -> str:
    """The answer in its box, and a box for each doubt about it."""
    doubts = (f'<div class="warning">{tag("p", f"Warning: {text}")}</div>' for text in warnings)
    return "\n".join([f'<div class="verdict">{paragraphs(sentences)}</div>', *doubts])


def section(title: str, content: str, *, long: bool = False) -> str:
    start = '<section class="long">' if long else "<section>"
    return f"{start}{tag('h2', title)}{content}</section>"


def picture(svg: str, title: str) -> str:
    return svg.replace("<svg", f'<svg role="img" aria-label="{html.escape(title)}"', 1)


def tag(name: str, text: str, attributes: str = "") -> str:
    """All words reach the page through here."""
    shown = "\n".join(map(printable, text.split("\n")))
    return f"<{name}{attributes}>{html.escape(shown, quote=False)}</{name}>"


def paragraphs(sentences: Iterable[str]) -> str:
    return "".join(tag("p", sentence) for sentence in sentences)


def table(frame: DataFrame, *, digits: int = 6, unknown: str = UNKNOWN) -> str:
    kinds = [' class="number"' if pd.api.types.is_numeric_dtype(dtype) else "" for dtype in frame.dtypes]

    def cell(value: object) -> str:
        if value is None or value is pd.NA or value != value:
            return unknown
        return f"{value:.{digits}g}" if isinstance(value, float) else str(value)

    def row(name: str, values: Iterable[object]) -> str:
        return (
            f"<tr>{''.join(tag(name, cell(v), kind) for v, kind in zip(values, kinds, strict=True))}</tr>\n"
        )

    body = "".join(row("td", values) for values in frame.itertuples(index=False, name=None))
    return f'<div class="scroll"><table><thead>{row("th", frame.columns)}</thead>{body}</table></div>'
