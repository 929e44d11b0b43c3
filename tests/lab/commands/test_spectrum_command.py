"""`kpca-lab spectrum`, matrices in place of features, and a simulation's folder."""

import json
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from kpca_core import GaussianKernel, estimate_tail, forecast_spectrum
from kpca_lab.cli import main
from support.command_line import printed, refusal

X = np.random.default_rng(0).normal(size=(200, 3))
KERNEL = GaussianKernel(0.1)
PLAIN = ["--b", "0.1", "--no-standardize", "--no-centered"]


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, values, *flags):
        pd.DataFrame(values).add_prefix("s").to_csv(tmp_path / "a.csv", float_format="%.6g")
        assert main([command, str(tmp_path / "a.csv"), "--format", "json", "--components", "8", *flags]) == 0
        report = json.loads(capsys.readouterr().out)
        return report, pd.DataFrame(report["table"], dtype=float).set_index("k")

    return run


def test_the_command_is_estimate_tail_on_every_row_with_features_or_their_matrix(run):
    truth = estimate_tail(KERNEL, X, n_components=8)
    for values, flags in ((X, PLAIN), (KERNEL(X), ["--matrix", "gram"])):
        report, table = run("spectrum", values, *flags, "--decay", "2", "8")
        assert_allclose(table[truth.columns], truth, rtol=1e-4)
        assert ("verdict" in report, report["warnings"], report["decay"]["last"]) == (False, [], 8)


def test_a_forecast_joins_the_table_with_features_or_their_matrix(run, capsys):
    truth = forecast_spectrum(KERNEL, X, rows=900, n_components=8)
    for values, flags in ((X, PLAIN), (KERNEL(X), ["--matrix", "gram"])):
        report, table = run("spectrum", values, *flags, "--forecast", "900")
        assert table[truth.columns].notna().all(axis=None)
        assert_allclose(table["forecast"], truth["forecast"], rtol=0.05)  # The file has six digits.
        assert 0 < report["forecast"]["residual_fall"] < 0.5
    for rows in ("149", "1501"):
        assert "--forecast must be" in refusal(capsys, "spectrum", "--example", "iris", "--forecast", rows)


def test_a_gram_matrix_is_certified_only_on_the_users_word(run):
    flags = "--matrix", "gram", "--keep", "0.7"
    own, table = run("analyze", X, *PLAIN, "--keep", "0.7")
    stated, same = run("analyze", KERNEL(X), *flags, "--pairwise")
    assert (stated["verdict"]["status"], stated["verdict"]["components"]) == (
        "certified",
        own["verdict"]["components"],
    )
    assert_allclose(same["held_out_bound"], table["held_out_bound"], rtol=1e-3)
    for gram, more in ((KERNEL(X), []), (X @ X.T, ["--pairwise"])):
        report, table = run("analyze", gram, *flags, *more)
        assert (report["verdict"]["status"], "held_out_bound" in table) == ("estimate", False)
    assert "theorem6" in run("analyze", X @ X.T, *flags, "--pairwise", "--radius-squared", "50")[1]
    assert run("analyze", KERNEL(X), "--keep", "0.6")[0]["verdict"]["status"] == "indicative"


def test_distances_give_principal_coordinates_even_from_one_triangle(run):
    distances, variances = cdist(X, X), np.linalg.eigvalsh(np.cov(X.T, bias=True))[::-1]
    for values in (distances, np.where(np.tri(200), distances, np.nan)):
        assert_allclose(
            run("spectrum", values, "--matrix", "distance")[1]["gram_eigenvalue"][:3], variances, rtol=1e-5
        )
    assert run("analyze", distances, "--matrix", "distance")[0]["verdict"]["status"] == "estimate"


@pytest.mark.parametrize("command", ["spectrum", "analyze"])
def test_an_indefinite_matrix_gets_eigenvalues_and_scores_alone(run, command, tmp_path):
    distances, centre = cdist(X[:60], X[:60], "cityblock"), np.eye(60) - 1 / 60
    values = np.linalg.eigvalsh(-centre @ distances**2 @ centre / 120)[::-1]
    report, table = run(command, distances, "--matrix", "distance", "--output", str(tmp_path / "out"))
    assert_allclose(table["gram_eigenvalue"], values[:8], rtol=1e-4)
    assert table.drop(columns="gram_eigenvalue").isna().all(axis=None)
    assert f"{-100 * values[values < 0].sum() / np.abs(values).sum():.3g}%" in json.dumps(report)
    assert len(pd.read_csv(tmp_path / "out" / "scores.csv").dropna(subset="score_1")) == 60


def test_a_matrix_that_is_none_is_refused(capsys):
    assert "square table" in refusal(capsys, "spectrum", "--example", "iris", "--matrix", "gram")
    assert "--decay must span" in refusal(capsys, "spectrum", "--example", "iris", "--decay", "5", "5")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    ["spectrum --example wine", "simulate --kernel ntk --density sphere --dimension 3 --guarantees 5"],
)
def test_a_folder_has_figures_and_a_script_that_agrees(command, tmp_path, capsys, monkeypatch):
    assert main([*command.split(), "--components", "20", "--output", str(tmp_path)]) == 0
    assert (tmp_path / "report.html").read_text().count("<svg") == len(list(tmp_path.glob("*.svg"))) >= 3
    monkeypatch.setattr(sys, "argv", ["reproduce.py"])
    runpy.run_path(str(tmp_path / "reproduce.py"))
    assert capsys.readouterr().out.endswith("match those recorded.\n")


def test_a_matrix_is_not_described_as_features_nor_its_negative_eigenvalues_as_small(tmp_path, capsys):
    points = np.random.default_rng(0).integers(0, 4, (40, 5))
    np.savetxt(file := tmp_path / "blocks.csv", np.abs(points[:, None] - points).sum(axis=2), "%d", ",")
    found = json.loads(printed(capsys, "spectrum", file, "--matrix", "distance", "--format", "json"))
    kinds = {note["kind"] for note in found["note_kinds"]}
    assert "not_positive" in kinds
    assert not kinds & {"unknown", "like_classes", "left_out"}


def test_a_gram_matrix_of_one_decimal_keeps_its_real_eigenvalues(capsys, tmp_path):
    points = np.random.default_rng(0).normal(size=(80, 3))
    np.savetxt(tmp_path / "g.csv", points @ points.T, fmt="%.1f", delimiter=",")
    found = json.loads(
        printed(capsys, "spectrum", tmp_path / "g.csv", "--matrix", "gram", "--format", "json")
    )
    values = [row["gram_eigenvalue"] for row in found["table"]]
    np.testing.assert_allclose(values[:3], np.linalg.eigvalsh(points.T @ points / 80)[::-1], atol=0.005)
    assert values[3] is None
