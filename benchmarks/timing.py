"""Side-by-side timing, and the table that reports it."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path


def medians(*jobs: Callable[[], object], rounds: int = 7) -> list[float]:
    """Each job's median seconds. The jobs take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, record in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            record.append(time.perf_counter() - start)
    return [statistics.median(record[1:]) for record in times]


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    """Start a Markdown table."""
    print()
    row(*cells)
    row(*["---"] * len(cells))


def ms(seconds: float) -> str:
    """Seconds as milliseconds, to the digits worth reading."""
    return f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f} ms"


def verdict(met: bool) -> str:
    """How a target fared."""
    return "met" if met else "**missed**"


def peak_gigabytes() -> float:
    """The most memory that this program has held, on Linux. `getrusage` would start from its parent's."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) * 1024 / 1e9
