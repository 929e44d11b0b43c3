import io

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kpca_core import LaplacianKernel, UniformDensity, replicate
from kpca_lab.cli import main
from kpca_lab.commands import sweep

SMALL = [
    "sweep",
    "--m",
    "20,30",
    "--b",
    "1",
    "2",
    "--replicates",
    "2",
    "--components",
    "3",
    "--held-out",
    "50",
]


def read(text):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture
def whole(capsys):
    assert main(SMALL) == 0
    return capsys.readouterr().out


def test_the_grid_is_tidy(whole):
    rows = read(whole)
    assert len(rows) == len(rows.groupby(["b", "m", "replicate", "k"])) == 2 * 2 * 2 * 3


@pytest.mark.slow
def test_its_numbers_are_the_core_s_on_any_number_of_workers(capsys):
    pair = ["--kernel", "laplacian", "brownian", "--density", "uniform", "--variance", "0.75"]
    assert main([*SMALL, *pair, "--jobs", "2", "--guarantees", "2"]) == 0
    rows = read(capsys.readouterr().out)
    assert len(rows.query("kernel == 'brownian'")) == 2 * 2 * 3  # it has no b to vary
    assert rows["split_bound"].notna().tolist() == (rows["k"] <= 2).tolist()
    table = replicate(
        LaplacianKernel(2), UniformDensity(0, 3), n_replicates=2, m=30, n_held_out=50, n_components=3
    ).table
    assert_array_equal(rows.query("kernel == 'laplacian' and b == 2 and m == 30")[table.columns], table)


def test_an_interrupted_sweep_keeps_its_rows_and_resumes(whole, tmp_path, monkeypatch):
    path, rows, calls = tmp_path / "out.csv", sweep._rows, []

    def interrupted(*job):
        calls.append(job)
        if len(calls) == 4:
            assert path.read_text().count("\n") == 1 + 3 * 3
            raise KeyboardInterrupt
        return rows(*job)

    monkeypatch.setattr(sweep, "_rows", interrupted)
    assert main([*SMALL, "--output", str(path)]) == 130
    assert main([*SMALL, "--output", str(path), "--resume"]) == 0
    assert len(calls) == 4 + 5
    assert path.read_text() == whole


@pytest.mark.parametrize("cut", [0, 1, 30, 300, 700])
def test_a_half_written_study_is_done_again(whole, tmp_path, cut):
    path = tmp_path / "out.csv"
    path.write_text(whole[: len(whole) - cut])
    assert main([*SMALL, "--output", str(path), "--resume"]) == 0
    assert path.read_text() == whole


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ([], "exists"),
        (["--resume", "--seed", "1"], "not the start of this sweep"),
        (["--resume", "--b", "1"], "not the start of this sweep"),
        (["--overwrite", "--delta", "0.1", "2"], "delta"),
        (["--overwrite", "--kernel", "gaussian,brownian"], "Brownian"),
        (["--overwrite", "--kernel", "linear", "--guarantees", "2"], "finite R²"),
        (["--overwrite", "--jobs", "0"], "--jobs"),
        (["--overwrite", "--b", "x"], "--b"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_the_file_alone(whole, tmp_path, capsys, extra, cause):
    path = tmp_path / "out.csv"
    path.write_text(whole)
    assert main([*SMALL, "--output", str(path), *extra]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert path.read_text() == whole
