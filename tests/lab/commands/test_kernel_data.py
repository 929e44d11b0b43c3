import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat
from scipy.spatial.distance import cdist

from kpca_core.rkhs import kernel_data as core
from kpca_lab.cli import main
from kpca_lab.commands import kernel_data
from kpca_lab.takeaway import design_files
from support.analyses import AWKWARD, awkward_file, csv_bytes
from support.command_line import refusal

INPUTS = ["score_1", "<i>x</i>", "@y"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(awkward_file("end", 30) + b"9999,NA,1,2,_a\r\n")
    (tmp_path / "b.csv").write_bytes(awkward_file("end", 14, seed=1))


def export(*arguments):
    assert main(["kernel-data", "a.csv", "--label", "end", "--b", "0.3", *arguments]) == 0


def gram():
    """The rows of both files against the first's, standardised by the first."""
    train, new = (pd.read_csv(name)[INPUTS].dropna().to_numpy() for name in ("a.csv", "b.csv"))
    points = (np.vstack([train, new]) - train.mean(axis=0)) / train.std(axis=0)
    return np.exp(-0.3 * cdist(points, points[:30], "sqeuclidean"))


def test_the_flags_match_the_core():
    assert (kernel_data.KINDS, kernel_data.LANDMARKS) == (core.KINDS, core.LANDMARKS)


def test_a_csv_of_features_gives_the_gram_matrix_and_names_its_rows(tmp_path):
    export("--held-out", "b.csv", "--output", "k.csv")
    frame = pd.read_csv("k.csv", dtype={"row_2": str})
    assert list(frame) == ["row", "row_2", "x_end", "set", *(f"feature_{j}" for j in range(1, 31))]
    assert frame["row"].tolist() == [*range(1, 31), *range(1, 15)]
    assert frame["set"].tolist() == ["training"] * 30 + ["held out"] * 14
    assert frame["row_2"][0] == "0007"
    assert frame["x_end"][:7].tolist() == [f"'{name}" if name == "=1+1" else name for name in AWKWARD]
    features = frame.filter(regex="^feature_").to_numpy()
    assert features @ features[:30].T == pytest.approx(gram(), abs=1e-9)
    about = json.loads((tmp_path / "k.csv.json").read_text(), parse_constant=pytest.fail)
    assert (about["settings"]["kind"], about["settings"]["b"]) == ("features", 0.3)
    assert about["carried"] == {"row": "row_2", "end": "x_end"}
    raw = pd.read_csv("a.csv")[about["inputs"]].to_numpy()[np.array(about["landmark_rows"]) - 1]
    assert (raw - about["shift"]) / about["scale"] == pytest.approx(np.array(about["landmarks"]))


@pytest.mark.parametrize("kind", core.KINDS)
def test_a_mat_file_holds_all_that_it_takes_to_map_new_rows(kind):
    export(
        "--held-out", "b.csv", "--kind", kind, "--output", "k.mat", *["--landmarks", "8"] * (kind != "full")
    )
    mat = loadmat("k.mat", simplify_cells=True)
    new = (pd.read_csv("b.csv")[list(mat["inputs"])].to_numpy() - mat["shift"]) / mat["scale"]
    mapped = np.exp(-mat["settings"]["b"] * cdist(new, mat["landmarks"], "sqeuclidean"))
    assert mapped == pytest.approx(gram()[30:, mat["landmark_rows"].astype(int) - 1])
    if kind == "features":
        mapped = np.linalg.solve(mat["cholesky"], mapped.T).T
    assert mat["design"][mat["held_out"] == 1] == pytest.approx(mapped)
    assert (mat["kind"], mat["design"].shape) == (kind, (44, 30 if kind == "full" else 8))
    assert list(mat["carried"]["x_end"][:7]) == AWKWARD


def test_standard_output_has_a_line_for_each_row_and_the_words_go_elsewhere(tmp_path, capsys):
    rows = [[i**0.5, "a\nb\x1b" if i % 2 else "é"] for i in range(8)]
    (tmp_path / "c.csv").write_bytes(csv_bytes([["x", "class"], *rows]))
    assert main(["kernel-data", "c.csv", "--kind", "reduced", "--held-out-share", "0.25"]) == 0
    out, err = capsys.readouterr()
    assert len(out.splitlines()) == 9
    frame = pd.read_csv(io.StringIO(out))
    assert set(frame["class"]) == {"a\\nb\\x1b", "é"}
    assert frame["set"].tolist() == ["training"] * 6 + ["held out"] * 2
    assert all(words in err for words in ("“reduced”", "gaussian", "Shift and scale", "landmarks' rows"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--format mat", "--format mat needs --output"),
        ("--output k.xlsx", "--output must end in .csv or .mat"),
        ("--output k.csv --format mat", "--format is mat, but"),
        ("--output a.csv --overwrite", "which is the data"),
        ("--output . --format csv --overwrite", "not a plain file"),
        ("--output b.csv", "already exists"),
        ("--landmarks 0", "--landmarks must be at least 1"),
        ("--landmarks 5 --kind full", "--landmarks has no use"),
        ("--held-out b.csv --held-out-share 0.5", "choose one"),
        ("--width 0", "--width must"),
    ],
)
def test_bad_flags_are_named_and_nothing_is_written(arguments, cause, capsys, tmp_path):
    assert cause in refusal(capsys, "kernel-data", "a.csv", *arguments.split())
    assert {path.name for path in tmp_path.iterdir()} == {"a.csv", "b.csv"}


def test_a_size_past_the_limit_names_the_way_out(capsys):
    np.save("long.npy", np.random.default_rng(0).normal(size=(5001, 2)))
    message = refusal(capsys, "kernel-data", "long.npy", "--kind", "full")
    assert all(words in message for words in ("5,001 × 5,001", "--kind reduced", "--landmarks"))


def test_an_interrupted_export_leaves_the_old_one(tmp_path, monkeypatch):
    export("--output", "k.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    def interrupt(design):
        raise KeyboardInterrupt

    monkeypatch.setattr(design_files, "design_json", interrupt)
    assert main(["kernel-data", "b.csv", "--output", "k.csv", "--overwrite"]) == 130
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
