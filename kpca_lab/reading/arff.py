"""Weka's ARFF. SciPy's reader of it takes neither text columns nor sparse rows."""

import re

import numpy as np

from kpca_core.common import InputError
from kpca_lab.reading.delimited import text_body
from kpca_lab.reading.draft import Cells, Reading
from kpca_lab.reading.layout import SAMPLE, Layout
from kpca_lab.reading.roles import LABEL_NAME

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?im)^[ \t]*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{\s*({_QUOTED}|[^,}}]*))?")
_DATA = re.compile(r"(?im)^[ \t]*@data\b.*\n")
_ENTRY = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]+)")


def is_arff(text: str) -> bool:
    """Whether the first line that is no comment names a relation."""
    return bool(re.match(r"(?i)(?:\s|%.*+)*+@(relation|attribute)\s", text))


def _bare(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name[:1] in ("'", '"') else name.strip()


def read_arff(text: str, reading: Reading) -> list[Cells]:
    """A nominal attribute is no feature. The label is the one named so, or else a last that is nominal."""
    if not (data := _DATA.search(text)) or not (declared := _ATTRIBUTE.findall(text, 0, data.start())):
        raise InputError("damaged", "The ARFF file is truncated: it needs @attribute lines, and then @data.")
    head, body = text[: data.end()], text[data.end() :]
    if re.search(rf"(?im)^[ \t]*@attribute\s+(?:{_QUOTED}|\S+)\s+relational\b", head):
        words = "The ARFF file has a relational attribute, which holds a table in each row."
        raise InputError("relational", f"{words} Flatten it first, with Weka's MultiInstanceToPropositional.")
    if "%" in body:  # It starts a comment anywhere but within quotes.
        body = re.sub(rf"({_QUOTED})|%.*", r"\1", body)
    body = re.sub(r"(?m)^[ \t]*((?:#|//)[^,\s]*)", r'"\1"', body)  # These start none.
    if "{" in body:
        body = re.sub(r"(?m),\s*\{[\d.]+\}[ \t]*$", "", body)  # A row's weight.
        reading.check_shape(body.count("\n"), len(declared), spare=SAMPLE)
        zeros = [first or "0" for *_, first in declared]

        def dense(row: re.Match[str]) -> str:
            given = {int(place): value for place, value in _ENTRY.findall(row[0])}
            return ",".join(given.get(place, zero) for place, zero in enumerate(zeros))

        body = re.sub(r"(?m)^[ \t]*\{.*\}", dense, body)
    if "'" in body:
        body = re.sub(_QUOTED, lambda cell: '"' + _bare(cell[0]).replace('"', '""') + '"', body)
    reading.settle(
        separator=reading.options.separator or ("," if "," in body[:100_000] or len(declared) == 1 else " ")
    )
    nominal = {place: "categories" for place, (_, levels, _) in enumerate(declared) if levels}
    layout = Layout([_bare(name) for name, *_ in declared], len(declared), head.count("\n"), aside=nominal)
    columns = text_body(head + body, layout, reading)
    measured = [column for column in columns if column.aside or column.numbers is not None]
    named = [column for column in columns if LABEL_NAME.fullmatch(column.name)]
    for column in named[-1:] or [last for last in measured[-1:] if last.aside]:
        column.is_label = True
    for column in columns:  # A yes or a no is its own one-hot feature.
        if column.numbers is not None and np.isin(np.nan_to_num(column.numbers), (0, 1)).all():
            column.aside = ""
    if reading.options.header is not None or reading.options.skip_rows is not None:
        reading.note("unused_options", "Not used, since ARFF declares its columns: header, skip_rows.")
    return columns
