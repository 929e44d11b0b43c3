"""The cost of 200 replicates of the paper's example. Run: python benchmarks/replicates.py"""

import tracemalloc

from timing import header, medians, ms, row, verdict

from kpca_core import GaussianKernel, NormalDensity, replicate, simulate

KERNEL, DENSITY = GaussianKernel(3), NormalDensity(0.25)


def peak(count: int) -> tuple[int, int]:
    """The most memory held during a run, and the size of its result."""
    tracemalloc.start()
    result = replicate(KERNEL, DENSITY, n_replicates=count)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most, int(result.table.memory_usage().sum())


def main() -> None:
    header("replicates of the paper's example", "measured", "target")
    fifty, many = medians(
        lambda: [simulate(KERNEL, DENSITY, seed=seed) for seed in range(50)],
        lambda: replicate(KERNEL, DENSITY, n_replicates=200),
        rounds=2,
    )
    ratio = 50 * many / fifty
    row(
        "200 against one study",
        f"{ms(many)} / {ms(fifty / 50)} = {ratio:.0f}×",
        f"≤ 250×, {verdict(ratio <= 250)}",
    )
    (few, few_result), (more, more_result) = peak(20), peak(200)
    row(
        "peak memory, 20 → 200",
        f"{few / 1e6:.1f} → {more / 1e6:.1f} MB",
        f"the results alone: {few_result / 1e6:.1f} → {more_result / 1e6:.1f} MB",
    )


if __name__ == "__main__":
    main()
