"""A class on one server process, on loopback. Run: python benchmarks/load.py [--seconds 30] [SCENARIO ...]

Every visitor has a seed and settings of their own, so the cache does not answer. A time runs from the
request to the last message of the page. Memory is read from /proc, so this needs Linux.
"""

import argparse
import asyncio
import io
import itertools
import random
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
from timing import header, ms, row, verdict
from visitor import Visitor, server

SEEDS = itertools.count(1)
RANGES = {"b": (1, 10), "variance": (0.1, 0.6), "m": (200, 1200), "delta": (0.01, 0.2)}


def some_move(rng: random.Random) -> tuple[str, float]:
    name = rng.choice(list(RANGES))
    value = rng.uniform(*RANGES[name])
    return name, round(value) if name == "m" else round(value, 5)


def megabytes(pid: int) -> float:
    """The server's resident memory."""
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


@asynccontextmanager
async def arrived(
    ports: list[int], count: int, within: float
) -> AsyncIterator[tuple[list[Visitor], list[float]]]:
    """Visitors who have opened their links within some seconds, and how long each waited."""
    visitors: list[Visitor] = []

    async def arrive(number: int) -> float:
        await asyncio.sleep(within * number / count)
        start = time.perf_counter()
        visitor = await Visitor(ports[number % len(ports)], f"seed={next(SEEDS)}").__aenter__()
        visitors.append(visitor)
        await visitor.run()
        return time.perf_counter() - start

    try:
        yield visitors, await asyncio.gather(*map(arrive, range(count)))
    finally:  # They leave together, as a class does.
        await asyncio.gather(*(visitor.__aexit__() for visitor in visitors))


async def moves(
    visitors: list[Visitor], seconds: float, pause: tuple[float, float] = (2, 4)
) -> list[list[float]]:
    """Each visitor's waits, moving a slider after each pause. A failure counts as an endless wait."""
    end = time.perf_counter() + seconds

    async def keep_moving(visitor: Visitor) -> list[float]:
        rng, waits = random.Random(next(SEEDS)), []
        await asyncio.sleep(rng.uniform(0, pause[1]))
        while time.perf_counter() < end:
            name, value = some_move(rng)
            try:
                wait = await visitor.move(name, value)
            except TimeoutError:
                return [*waits, np.inf]
            waits.append(wait if visitor.has_chart and not visitor.errors else np.inf)
            await asyncio.sleep(max(0, rng.uniform(*pause) - wait))
        return waits

    return await asyncio.gather(*map(keep_moving, visitors))


async def lone_median(port: int) -> float:
    async with arrived([port], 1, 0) as (visitors, _):
        return float(np.median((await moves(visitors, 6, (0.15, 0.25)))[0]))


async def lesson(ports: list[int], count: int, seconds: float) -> np.ndarray:
    async with arrived(ports, count, 0.1 * count) as (visitors, _):
        return np.concatenate(await moves(visitors, seconds))


def report(load: str, waits: np.ndarray, lone: float, target: float | None) -> bool:
    late, failures = float(np.quantile(waits, 0.95, method="higher")), int(np.isinf(waits).sum())
    met = failures == 0 and late <= (target or np.inf) * lone
    result = (
        f"median {ms(np.median(waits))}, 95th percentile {ms(late)} = {late / lone:.1f}×, {failures} failed"
    )
    row(load, result, f"{f'≤ {target}×' if target else 'no failure'}, {verdict(met)}")
    return met


async def classroom(port: int, pid: int, lone: float, seconds: float) -> None:
    report("30 users, a move every 2–4 s", await lesson([port], 30, seconds), lone, 4)


async def heavy(port: int, pid: int, lone: float, seconds: float) -> None:
    file = io.BytesIO()
    np.savetxt(file, np.random.default_rng(0).normal(size=(100_000, 20)), "%.5f", ",")
    for job, visitor in (
        ("uploads 100,000 × 20", Visitor(port, page="your-data")),
        ("runs 1,000 replicates", Visitor(port, "samples=1000", "coverage")),
    ):
        async with visitor, arrived([port], 30, 3) as (visitors, _):
            await visitor.run()
            if visitor.page == "your-data":
                await visitor.upload("first_file_0", "big.csv", file.getvalue())
                await visitor.run()
                visitor.state_of("confirm").trigger_value = True
            else:
                visitor.state_of("run").trigger_value = True
            work = asyncio.create_task(visitor.run(patience=seconds + 60))
            waits = np.concatenate(await moves(visitors, seconds))
            lasted = f"done in {work.result():.0f} s" if work.done() else "running throughout"
            assert not visitor.errors, visitor.errors
            assert visitor.has_chart or not work.done(), f"the visitor who {job} got no result"
            work.cancel()
            report(f"the same, while another {job} ({lasted})", waits, lone, 8)


async def rush(port: int, pid: int, lone: float, seconds: float) -> None:
    async with arrived([port], 30, 1) as (visitors, waits):
        served = sum(visitor.has_chart and not visitor.errors for visitor in visitors)
    row(
        "30 users open a link within 1 s",
        f"{served} got their page, within {ms(max(waits))}",
        f"all, {verdict(served == 30)}",
    )


async def drag(port: int, pid: int, lone: float, seconds: float) -> None:
    async def one(visitor: Visitor) -> list[float]:
        """One request in flight, as the slider keeps. `move` returns only once the link has the value."""
        rng, end, waits = random.Random(next(SEEDS)), time.perf_counter() + 10, []
        while time.perf_counter() < end:
            waits.append(await visitor.drag("b", round(rng.uniform(*RANGES["b"]), 5)))
        await visitor.move("b", round(rng.uniform(*RANGES["b"]), 5))
        return waits

    async with arrived([port], 30, 3) as (visitors, _):
        waits = await asyncio.gather(*map(one, visitors))
        met = min(map(len, waits)) > 2 and not any(visitor.errors for visitor in visitors)
    result = f"at least {min(map(len, waits))} redraws each in 10 s, at most {ms(max(map(max, waits)))} apart"
    row("30 users drag at once", result, f"each ends on its own value, {verdict(met)}")


async def soak(port: int, pid: int, lone: float, seconds: float) -> None:
    work, sizes = asyncio.create_task(lesson([port], 30, 600)), []
    for _ in range(10):
        await asyncio.sleep(60)
        sizes.append(megabytes(pid))
    report("30 users for ten minutes", await work, lone, 4)
    level = max(sizes) < 500 and sizes[-1] < 1.05 * sizes[5]
    row(
        "its memory, each minute",
        f"{', '.join(f'{size:.0f}' for size in sizes)} MB",
        f"< 500 MB and level, {verdict(level)}",
    )


async def crowd(port: int, pid: int, lone: float, seconds: float) -> None:
    report("300 users", await lesson([port], 300, seconds), lone, None)
    await asyncio.sleep(3)
    after = await lone_median(port)
    row(
        "one user, after they leave",
        f"{ms(after)} = {after / lone:.1f}×, {megabytes(pid):.0f} MB",
        f"≤ 1.5×, {verdict(after < 1.5 * lone)}",
    )


SCENARIOS = {job.__name__: job for job in (classroom, heavy, rush, drag, crowd, soak)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("scenarios", nargs="*", help=f"any of {', '.join(SCENARIOS)}; all by default")
    options = parser.parse_args()
    jobs = [SCENARIOS[name] for name in options.scenarios or SCENARIOS]
    with server() as (port, process):
        lone = asyncio.run(lone_median(port))
        header("load", "measured", "target")
        row("one user", f"median {ms(lone)}", "")
        for job in jobs:
            asyncio.run(job(port, process.pid, lone, min(options.seconds, 600)))


if __name__ == "__main__":
    main()
