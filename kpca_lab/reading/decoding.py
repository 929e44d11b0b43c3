"""Bytes as text."""

import re

import chardetng_py
import webencodings

from kpca_core._utils.messages import InputError
from kpca_lab.reading.draft import Reading

CONTROL = re.compile("[\x02-\x08\x0e-\x19]")


def decode(content: bytes, reading: Reading) -> str:
    """The text, with no byte-order mark, and with every kind of line end as a line feed."""
    try:
        if name := reading.options.encoding:
            text = content.decode(name)
        else:  # The two libraries have different names for Thai.
            label = chardetng_py.detect(content, allow_utf8=True).replace("cp874", "windows-874")
            text, found = webencodings.decode(content, label, errors="strict")
            name = found.codec_info.name
    except UnicodeDecodeError as error:
        words = f"Byte {error.start:,} is not {error.encoding} text: the file is binary or truncated"
        raise InputError("wrong_encoding", f"{words}, or needs another encoding (--encoding).") from None
    if "\0" in text or len(CONTROL.findall(text[:4096])) > len(text[:4096]) / 100:
        words = "The file is binary, in no format that is read. If it is text, set its encoding (--encoding)."
        raise InputError("binary", words)
    if not reading.options.encoding and name != "utf-8":
        words = f"The text was read as {name}. If names look wrong, set the encoding (--encoding)."
        reading.note("encoding", words, encoding=name)
    reading.settle(encoding=name)
    if "\r" in text:
        text = re.sub("\r(?!\n)", "\n", text).replace("\r", "")
    return text.replace("\ufeff", "").rstrip("\x1a")
