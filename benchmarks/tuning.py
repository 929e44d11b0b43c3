"""Each patch of Plotly and of the collector, on and off. Run: python benchmarks/tuning.py

A patch stays only while it gains a tenth in one of the columns. The servers take turns, and Linux is needed.
"""

import asyncio
import os
from pathlib import Path

import numpy as np
from load import lesson, lone_median, megabytes
from timing import header, ms, row
from visitor import server

ROUNDS, SECONDS = 5, 10
WITHOUT = {
    "nothing": "pass",
    "the frozen objects": "import gc; gc.freeze = lambda: None",
    "lazy figures": "from kpca_lab._internals import plotly as p; p.LazyFigure = p.go.Figure",
}


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:13])) / os.sysconf("SC_CLK_TCK")


def measure(prelude: str) -> list[float]:
    with server(prelude) as (port, process):
        lone, start = asyncio.run(lone_median(port)), processor_seconds(process.pid)
        waits = asyncio.run(lesson([port], 30, SECONDS))
        cost = (processor_seconds(process.pid) - start) / (len(waits) + 30)
        return [lone, float(np.quantile(waits, 0.95)), cost, megabytes(process.pid)]


if __name__ == "__main__":
    found = np.median([[measure(prelude) for prelude in WITHOUT.values()] for _ in range(ROUNDS)], axis=0)
    header("without", "a lone user's wait", "30 users' 95th percentile", "processor time a move", "memory")
    row("nothing", *map(ms, found[0, :3]), f"{found[0, 3]:.0f} MB")
    for name, ratios in zip(list(WITHOUT)[1:], found[1:] / found[0], strict=True):
        row(name, *(f"{ratio:.2f}×" for ratio in ratios))
