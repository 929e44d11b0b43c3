"""The file reader against pandas, and its refusals. Run: python benchmarks/reading.py"""

import gzip
import io
import re
import zipfile
from functools import partial

import numpy as np
import pandas as pd
from timing import header, medians, ms, row, verdict

from kpca_lab.reading import read_table


def written(rows: int, **dialect: str) -> bytes:
    """A table of 20 normal columns, as pandas writes it."""
    values = np.random.default_rng(0).normal(size=(rows, 20))
    return pd.DataFrame(values).add_prefix("v").to_csv(index=False, **dialect).encode()


def refuse(content: bytes) -> None:
    try:
        read_table(content, "data")
    except ValueError as error:
        if "limit" in str(error):
            return
    raise SystemExit("A file past the limits was not refused for that reason.")


def dialects() -> dict[str, tuple[bytes, bytes]]:
    """Each file, and the clean one with the same numbers."""
    files = {
        name: (written(100_000, float_format=digits),) * 2
        for name, digits in (("17 digits", "%.17g"), ("3 decimals", "%.3f"), ("whole numbers", "%.0f"))
    }
    clean = written(100_000, float_format="%.6f")
    head, body = clean.split(b"\n", 1)
    rows = clean.splitlines()
    forms = {
        "Windows line ends": clean.replace(b"\n", b"\r\n"),
        "tabs": clean.replace(b",", b"\t"),
        "semicolons and decimal commas": clean.replace(b",", b";").replace(b".", b","),
        "aligned by spaces": written(100_000, float_format="%10.6f").replace(b",", b" "),
        "a space after each comma": clean.replace(b",", b", "),
        "every cell quoted": b"".join(b'"' + line.replace(b",", b'","') + b'"\n' for line in rows),
        "whole lines quoted": b"".join(b'"' + line + b'"\n' for line in rows),
        "titles, comments and a footer": b"A trial\n\n"
        + b"\n".join([*rows[:500], b"# pause", *rows[500:], b"Source: us"]),
        "missing values": re.sub(rb"-1\.1\d+", b"NA", clean),
        "percentages": head + b"\n" + body.replace(b",", b"%,").replace(b"\n", b"%\n"),
        "UTF-16": clean.decode().encode("utf-16"),
        "Windows-1251": clean.decode().replace("v", "Длина ").encode("cp1251"),
        "ARFF": b"@relation r\n"
        + b"".join(b"@attribute v%d real\n" % n for n in range(20))
        + b"@data\n"
        + body,
    }
    return files | {name: (content, clean) for name, content in forms.items()}


def against_pandas(name: str, content: bytes, clean: bytes) -> None:
    assert len(read_table(content, "data.csv").named("feature")) == 20
    ours, theirs = medians(
        lambda: read_table(content, "data.csv"), lambda: pd.read_csv(io.BytesIO(clean)), rounds=5
    )
    row(name, ms(ours), ms(theirs), f"{ours / theirs:.2f}", f"≤ 3, {verdict(ours / theirs <= 3)}")


def workbook(rows: int) -> bytes:
    """An .ods of one cell, repeated."""
    cell = (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="float"/>'
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", cell)
    return file.getvalue()


def main() -> None:
    header("100,000 × 20", "ours", "`pandas.read_csv`", "ratio", "target")
    for name, files in dialects().items():
        against_pandas(name, *files)

    header("10,000 rows", "100,000 rows", "ratio", "target")
    jobs = (partial(read_table, written(rows, float_format="%.6f"), "data.csv") for rows in (10_000, 100_000))
    small, large = medians(*jobs, rounds=5)
    row(ms(small), ms(large), f"{large / small:.1f}", f"≤ 15, {verdict(large / small <= 15)}")

    header("refusing", "time")
    for what, content in {
        "10 GB of gzipped text": gzip.compress(b"1,2\n" * 2_500_000) * 1000,
        "3,000,000 rows": b"1,2\n" * 3_000_000,
        "100,000 columns": (b"1," * 99_999 + b"1\n") * 20,
        "a sparse row of 10¹² columns": b"1 1000000000000:1\n",
        "an .ods of 10⁹ rows": workbook(10**9),
        "an ARFF file of 3,000,000 rows": b"@relation r\n@attribute a real\n@data\n" + b"1\n" * 3_000_000,
        "Octave's text of 3,000,000 rows": b"# name: X\n# type: matrix\n# rows: 3000000\n# columns: 2\n"
        + b"1 2\n" * 3_000_000,
    }.items():
        row(what, ms(*medians(partial(refuse, content), rounds=1)))


if __name__ == "__main__":
    main()
