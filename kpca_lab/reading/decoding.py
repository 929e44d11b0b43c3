"""Bytes as text."""

import codecs
import re

import chardet
import chardetng_py

from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Reading

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_BINARY = "The file is binary, and is not a workbook, Parquet, .npy, .npz or .mat."
_MICRO = re.compile(rb"(?<![\x80-\xff])\xb5(?=[a-zA-Z])")  # To a detector, µg is a Chinese character.
CONTROL = re.compile("[\x02-\x08\x0e-\x19]")


def decode(content: bytes, reading: Reading) -> str:
    """The text, with no byte-order mark, and with every kind of line end as a line feed."""
    # Left to pick a code page, chardet and charset-normalizer garble short Western files. chardetng has no
    # UTF-16.
    candidates = (*UNICODE, chardetng_py.detect(_MICRO.sub(b"u", content[:50_000]), tld=b"fr"))
    found = chardet.detect(
        content, max_bytes=len(content), include_encodings=candidates, no_match_encoding="utf-8"
    )
    encoding = reading.options.encoding or found["encoding"]
    if encoding is None:
        raise InputError("binary", _BINARY)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        words = (
            f"Byte {error.start:,} is not {encoding} text: the file is truncated, or needs another encoding."
        )
        raise InputError("wrong_encoding", words) from None
    if "\0" in text or len(CONTROL.findall(text[:4096])) > len(text[:4096]) / 100:
        raise InputError("binary", _BINARY)
    name = reading.options.encoding or codecs.lookup(encoding).name.replace("ascii", "utf-8")
    if not reading.options.encoding and not name.startswith("utf-8"):
        reading.note(
            "encoding", f"The text was read as {name}. If names look wrong, set encoding.", encoding=name
        )
    reading.settle(encoding=name)
    if "\r" in text:
        text = re.sub("\r(?!\n)", "\n", text).replace("\r", "")
    return text.replace("\ufeff", "").rstrip("\x1a")
