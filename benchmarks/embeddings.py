"""The commands on 10,000 embeddings of 768 numbers. Run: python benchmarks/embeddings.py [KERNEL]

Each job has a process of its own, for its peak memory, and the quicker of two runs counts. A command's time
includes reading and printing, and no job's includes its imports.
"""

import io
import multiprocessing
import sys
import tempfile
import time
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

import numpy as np
from timing import header, peak_gigabytes, row, verdict

LINES = {"analyze": 1.5, "monitor": 1.5, "spectrum": 2, "spectrum --forecast 40000": 2}


def embeddings(rows: int = 10_000, width: int = 768) -> np.ndarray:
    """Fifty clusters, in noise whose variances fall as 1/k along turned axes."""
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(rows, width)) + 0.7 * rng.normal(size=(50, width))[rng.integers(50, size=rows)]
    return (latent * np.arange(1, width + 1) ** -0.5 @ rng.normal(size=(width, width))).astype(np.float32)


def timed(line: str, path: Path, kernel: str) -> tuple[float, float]:
    if line:
        from kpca_lab.cli import main

        import_module(f"kpca_lab.commands.{line.split()[0]}")

        start = time.perf_counter()
        with redirect_stdout(io.StringIO()):
            assert main([*line.split(), "--kernel", kernel, str(path)]) == 0
    else:
        from sklearn.decomposition import KernelPCA
        from sklearn.preprocessing import scale

        points, start = scale(np.load(path).astype(float)), time.perf_counter()
        KernelPCA(60, kernel="rbf", gamma=0.25 / 768, eigen_solver="randomized", random_state=0).fit(points)
    return time.perf_counter() - start, peak_gigabytes()


def main() -> None:
    header("work", "seconds", "÷ scikit-learn's fit", "GB", "target")
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        np.save(path := Path(folder, "embeddings.npy"), embeddings())
        kernel = [*sys.argv[1:], "gaussian"][0]
        peer, peak = min(pool.apply(timed, ("", path, kernel)) for _ in range(2))
        row("scikit-learn, randomised", f"{peer:.1f}", 1, f"{peak:.2f}", "")
        for line, most in LINES.items():
            seconds, peak = min(pool.apply(timed, (line, path, kernel)) for _ in range(2))
            is_met = seconds <= most * peer and peak < 2
            row(
                f"`{line}`",
                f"{seconds:.1f}",
                f"{seconds / peer:.2f}",
                f"{peak:.2f}",
                f"≤ {most}, {verdict(is_met)}",
            )


if __name__ == "__main__":
    main()
