"""Analysing large tables of 20 normal columns, with the whole headline. Run: python benchmarks/analysis.py"""

import time
from functools import partial

import numpy as np
from reading import written
from sklearn.decomposition import KernelPCA
from timing import header, medians, peak_gigabytes, row, verdict

from kpca_lab.analysis import Analysis, Choices, analyze_table
from kpca_lab.analysis.pipeline import previews
from kpca_lab.analysis.words import answer_words
from kpca_lab.reading import Table, read_table


def answered(table: Table) -> Analysis:
    answer_words(analysis := analyze_table(table))
    return analysis


def main() -> None:
    small, middling, large = (
        read_table(written(rows, float_format="%.6f"), "a.csv") for rows in (2000, 20_000, 100_000)
    )
    header("work", "measured", "target")
    whole, first = medians(partial(analyze_table, small), lambda: next(previews(large, Choices())), rounds=3)
    ratio = first / whole
    row(
        "the first picture of 100,000 rows ÷ the analysis of 2,000",
        f"{first:.2f} s / {whole:.2f} s = {ratio:.1f}×",
        f"≤ 2, {verdict(ratio <= 2)}",
    )

    start, known = time.perf_counter(), answered(large).table["gram_eigenvalue"].count()
    seconds, peak = (
        time.perf_counter() - start,
        peak_gigabytes(),
    )
    row(
        "100,000 rows",
        f"{known} known, in {seconds:.1f} s and {peak:.2f} GB",
        f"60, < 2 GB, {verdict(known == 60 and peak < 2)}",
    )

    analysis = analyze_table(middling)
    train, fresh = analysis.study.sample, analysis.study.held_out
    peers = [
        KernelPCA(60, kernel="rbf", gamma=analysis.b, eigen_solver=name, random_state=0)
        for name in ("arpack", "randomized")
    ]
    fits = (lambda peer=peer: peer.fit(train).transform(fresh) for peer in peers)
    ours, *theirs = medians(partial(answered, middling), *fits, rounds=1)
    ratio, known = ours / min(theirs), analysis.table["gram_eigenvalue"].count()
    measured = f"{ours:.1f} s / {min(theirs):.1f} s = {ratio:.2f}×, {known} known"
    row(
        "20,000 rows ÷ scikit-learn's fastest",
        measured,
        f"≤ 0.5, 60, {verdict(ratio <= 0.5 and known == 60)}",
    )

    centred = analysis.study.spectrum
    errors = np.abs(peers[0].eigenvalues_ / len(train) - centred.eigenvalues)
    measured = (
        f"{np.max(errors / centred.eigenvalues):.1%} real, "
        f"{np.max(centred.error / centred.eigenvalues):.1%} stated"
    )
    row(
        "its worst error, against ARPACK",
        measured,
        f"within the stated, {verdict(bool(np.all(errors <= centred.error)))}",
    )


if __name__ == "__main__":
    main()
