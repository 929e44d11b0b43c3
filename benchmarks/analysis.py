"""Reading and analysing a table of 100,000 rows and 20 columns. Run: python benchmarks/analysis.py"""

import resource
import time

from reading import written
from timing import header, row, verdict

from kpca_lab.analysis import analyze_table
from kpca_lab.reading import read_table


def seconds(rows: int) -> float:
    """Processor time from a file's bytes to its spectrum, residuals, bounds and verdict, by the defaults."""
    content = written(rows, float_format="%.6f")
    start = time.process_time()
    analyze_table(read_table(content, "data.csv"))
    return time.process_time() - start


def main() -> None:
    seconds(500)  # Loads what is imported on first use.
    small, large = seconds(10_000), seconds(100_000)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    ratio = large / small
    header("20 normal columns, read and analysed", "measured", "target")
    row(
        "100,000 rows against 10,000, processor time",
        f"{large:.1f} s / {small:.1f} s = {ratio:.1f}×",
        f"≤ 15×, {verdict(ratio <= 15)}",
    )
    row("the process's peak memory", f"{peak:.2f} GB", f"< 2 GB, {verdict(peak < 2)}")


if __name__ == "__main__":
    main()
