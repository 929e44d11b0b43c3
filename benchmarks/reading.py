"""The file reader against pandas, and its refusals. Run: python benchmarks/reading.py"""

import gzip
import io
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


def against_pandas(
    file: str, target: float | None, float_format: str = "%.17g", newline: str = "\n", **dialect: str
) -> None:
    content = written(100_000, float_format=float_format, lineterminator=newline, **dialect)
    ours, theirs = medians(
        lambda: read_table(content, "data.csv"), lambda: pd.read_csv(io.BytesIO(content), **dialect), rounds=5
    )
    outcome = f"≤ {target}, {verdict(ours / theirs <= target)}" if target else "none"
    row(file, ms(ours), ms(theirs), f"{ours / theirs:.2f}", outcome)


def main() -> None:
    header("100,000 × 20", "ours", "`pandas.read_csv`", "ratio", "target")
    against_pandas("17 digits", 3)
    against_pandas("3 decimals", 3, "%.3f")
    against_pandas("whole numbers", 3, "%.0f")
    against_pandas("6 decimals, Windows line ends", 3, "%.6f", newline="\r\n")
    against_pandas("semicolons and decimal commas", None, "%.4f", sep=";", decimal=",")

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
    }.items():
        row(what, ms(*medians(partial(refuse, content), rounds=1)))


if __name__ == "__main__":
    main()
