import re
import shutil
import subprocess

import numpy as np
import pytest

from kpca_core.kernels import KERNELS
from kpca_lab.takeaway import conventions
from support.analyses import numbers_analysis


def fitted(kernel, centered=True):
    one = kernel == "brownian"
    points = np.random.default_rng(0).gamma(2, size=(50, 1 if one else 3))
    analysis = numbers_analysis(points, kernel=kernel, centered=centered, standardize=not one, degree=3)
    return analysis, points[analysis.split.train.rows - 1]


def quoted(lines):
    return [float(value) for value in re.search(r"centred eigenvalues: (.*)", lines)[1].split(", ")]


def training_scores(analysis):
    return analysis.scores().query("set == 'training'").filter(like="score_").to_numpy()[:, : analysis.k]


@pytest.mark.parametrize("kernel", KERNELS)
def test_scikit_learn_gives_our_eigenvalues_and_scores(kernel):
    analysis, rows = fitted(kernel)
    lines, names = conventions(analysis)["scikit-learn"], {"X": rows}
    exec(lines, names)
    model = names["model"]
    ours = analysis.table["gram_eigenvalue"].to_numpy()[: analysis.k]
    assert model.eigenvalues_ == pytest.approx(len(rows) * ours, rel=1e-9)
    assert model.eigenvalues_ == pytest.approx(quoted(lines), rel=1e-5)
    scores = model.eigenvectors_ * np.sqrt(model.eigenvalues_)
    assert np.abs(scores) == pytest.approx(np.abs(training_scores(analysis)), abs=1e-8)


def test_an_uncentred_analysis_quotes_what_the_tool_will_print():
    analysis, rows = fitted("gaussian", centered=False)
    lines, names = conventions(analysis)["scikit-learn"], {"X": rows}
    exec(lines, names)
    assert "always centres" in lines
    assert names["model"].eigenvalues_ == pytest.approx(quoted(lines), rel=1e-5)
    assert names["model"].eigenvalues_ / len(rows) == pytest.approx(
        quoted(conventions(analysis)["kernlab"]), rel=1e-5
    )


def test_kernlab_gives_our_eigenvalues_and_scores(tmp_path):
    def r(*arguments):
        return subprocess.run(["Rscript", *arguments], cwd=tmp_path, capture_output=True, text=True)

    if not shutil.which("Rscript") or r("-e", "library(kernlab)").returncode:
        pytest.skip("needs R with kernlab")
    analyses, program = {}, []
    for kernel in KERNELS:
        analyses[kernel], rows = fitted(kernel)
        np.savetxt(tmp_path / kernel, rows)
        program += [
            f'X <- read.table("{kernel}")',
            conventions(analyses[kernel])["kernlab"],
            "found <- rbind(eig(model), rotated(model) / sqrt(nrow(X)))",
            f'write.table(found, "{kernel}.out", row.names = FALSE, col.names = FALSE)',
        ]
    (tmp_path / "all.R").write_text("\n".join(program))
    assert r("all.R").returncode == 0
    for kernel, analysis in analyses.items():
        found = np.loadtxt(tmp_path / f"{kernel}.out", ndmin=2)
        assert found[0] == pytest.approx(analysis.table["gram_eigenvalue"].to_numpy()[: analysis.k])
        assert np.abs(found[1:]) == pytest.approx(np.abs(training_scores(analysis)), abs=1e-7)
