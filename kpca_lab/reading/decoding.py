"""Bytes as text."""

import codecs
import re

from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Reading

MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
CONTROL = re.compile("[\x02-\x08\x0e-\x19]")


def _candidates(content: bytes) -> list[str]:
    for mark, encoding in MARKS.items():
        if content.startswith(mark):
            return [encoding]
    head = content[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 20:
        return ["utf-16-le" if odd > even else "utf-16-be"]
    return ["utf-8", "cp1252", "latin-1"]


def decode(content: bytes, reading: Reading) -> str:
    """The text, with no byte-order mark, and with every kind of line end as a line feed."""
    asked = reading.options.encoding
    for encoding in [asked] if asked else _candidates(content):
        try:
            text = content.decode(encoding)
            break
        except UnicodeDecodeError as error:
            place = error.start
    else:
        raise InputError(
            "wrong_encoding",
            f"Byte {place:,} is not {encoding} text: the file is truncated or in another encoding.",
        )
    if "\0" in text or len(CONTROL.findall(text[:4096])) > len(text[:4096]) / 100:
        raise InputError("binary", "The file is binary, and is not xlsx, Parquet, .npy, .npz or .mat.")
    if not asked and encoding in ("cp1252", "latin-1"):
        reading.note(
            "encoding",
            f"The text is not UTF-8, and was read as {encoding}. If names look wrong, set encoding.",
        )
    reading.settle(encoding=encoding)
    if "\r" in text:
        text = re.sub("\r(?!\n)", "\n", text).replace("\r", "")
    return text.replace("\ufeff", "").rstrip("\x1a")
