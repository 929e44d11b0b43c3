"""`--save` and `apply`: the same numbers as the fit, from a file that the manual describes in full."""

import io
import json
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import rbf_kernel

from kpca_core.kernels import KERNELS
from kpca_lab.analysis import Choices, analyze_table
from kpca_lab.cli import main
from kpca_lab.methods import classify
from kpca_lab.reading import ReadOptions, read_file
from kpca_lab.uses import load_model
from support.command_line import printed, refusal
from support.tables import read_frame

# Written at format version 1, with their results. Every later release must open them: never write them again.
SAVED = Path(__file__).with_name("version_1")
RNG = np.random.default_rng(0)
ROWS = pd.DataFrame(RNG.uniform(0.1, 3, (90, 3)), columns=["a", "b", "c"]).assign(
    id=[f"{n:03}" for n in range(90)], site=RNG.choice(["north", "south", "east"], 90)
)
ROWS = ROWS.assign(c=np.sin(ROWS["a"]) + 0.1 * ROWS["c"], label=np.where(ROWS["b"] > 1.5, "high", "low"))
COMMANDS = {
    "analyze": "--components 6 --categorical site",
    "monitor": "--components 4 --false-alarms 0.2 --hotelling --kernel matern32",
    "kfda": "--prior high=0.9 --categorical site",
    "kcca": "--first a --second b c",
    "ksir": "--response c --directions 2 --kernel polynomial",
}


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("rows.csv", index=False)


def applied(capsys, model="model", file="rows.csv", *flags):
    return pd.DataFrame(
        json.loads(printed(capsys, "apply", model, file, *flags, "--format", "json"))["table"]
    )


def saved(capsys, command="analyze", flags=None):
    printed(
        capsys,
        command,
        "rows.csv",
        *(COMMANDS[command] if flags is None else flags).split(),
        "--save",
        "model",
    )


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_model_gives_what_its_fit_gave_whatever_the_order_of_the_columns(capsys, command):
    saved(capsys, command, f"{COMMANDS[command]} --output out")
    ROWS[ROWS.columns[::-1]].assign(extra=RNG.normal(size=90)).to_csv("later.csv", index=False, sep=";")
    expected, found = pd.read_csv("out/scores.csv", dtype={"id": str}), applied(capsys, "model", "later.csv")
    shared = expected.columns.drop(["set", "true_class", "response", "c"], errors="ignore")
    pd.testing.assert_frame_equal(found[shared], expected[shared], check_dtype=False, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("centring", ["--no-centered", "", "--centered --b 1e-6"])
@pytest.mark.parametrize("kernel", KERNELS)
def test_every_kernel_is_saved_and_so_is_a_single_column(capsys, kernel, centring):
    scaled = kernel == "cosine"  # It sees only a number's sign.
    scaling = "--standardize" if scaled else "--no-standardize"
    saved(capsys, flags=f"--kernel {kernel} --features a {scaling} --components 1 {centring}")
    b, table = 1e-6 if "--b" in centring else None, read_file("rows.csv", ReadOptions(features=("a",)))
    choices = Choices(kernel, b, standardize=scaled, components=1, centered="no" not in centring)
    expected = analyze_table(table, choices).scores().sort_values("row")
    np.testing.assert_allclose(applied(capsys)["score_1"], expected["score_1"], rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_model_of_version_1_still_answers_as_it_did(capsys, command):
    found = printed(capsys, "apply", SAVED / f"{command}.kpca", SAVED / "later.csv", "--format", "csv")
    expected = pd.read_csv(SAVED / f"{command}.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(found))[expected.columns], expected, rtol=1e-8, atol=1e-10
    )


def test_the_manual_s_formulas_give_the_results_from_the_file_alone(capsys):
    saved(capsys, flags="--components 6 --centered --use 2")
    file = np.load("model", allow_pickle=False)
    own = json.loads(file["model.json"])["components"]
    x = (ROWS[["a", "b", "c"]].to_numpy() - file["shift"]) / file["scale"] - file["components.origin"]
    similarity = rbf_kernel(x, file["components.anchors"], own["kernel"]["b"])
    scores = similarity @ file["components.coefficients"] - file["components.offset"]
    length = 1 - 2 * similarity @ file["components.mean"] + own["mean_squared"]
    found = applied(capsys)
    np.testing.assert_allclose(found.filter(like="score_"), scores, atol=1e-12)
    np.testing.assert_allclose(found["residual"], length - np.square(scores[:, :2]).sum(axis=1), atol=1e-12)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("gaps", [[], [0], [0, 1]])
def test_a_short_file_with_gaps_keeps_every_row_in_its_place(capsys, command, gaps):
    saved(capsys, command)
    later = ROWS[:2].copy()
    later.loc[gaps, "a"] = np.nan
    later.to_csv("later.csv", index=False)
    found = json.loads(printed(capsys, "apply", "model", "later.csv", "--format", "json"))
    whole = applied(capsys).drop(columns="line")
    last = whole.columns[-1]
    assert ([row["id"] for row in found["table"]], found["gaps"]) == (["000", "001"], len(gaps))
    assert [row[last] for row in found["table"]] == [
        None if n in gaps else pytest.approx(whole[last][n]) for n in range(2)
    ]
    assert len(printed(capsys, "apply", "model", "later.csv").splitlines()) >= 3


def test_the_reading_choices_are_kept(capsys):
    ROWS.assign(a=[-1, *ROWS["a"][1:]]).to_csv("rows.csv", index=False)
    saved(capsys, flags="--missing -1")
    assert applied(capsys)["residual"].isna().tolist() == [True] + [False] * 89


def rewritten(change):
    with zipfile.ZipFile("model") as old:
        members = {name: old.read(name) for name in old.namelist()}
    description = json.loads(members["model.json"])
    change(description, members)
    with zipfile.ZipFile("model", "w") as new:
        for name, content in (members | {"model.json": json.dumps(description)}).items():
            new.writestr(name, content)


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda d, m: d.update(version=3, novel=1), "format version 3, and this release reads up to 2"),
        (lambda d, m: d.update(format="other"), "not a model file"),
        (lambda d, m: d.pop("columns"), "damaged: “columns"),
        (lambda d, m: d["components"].update(k=99), "do not fit together"),
        (lambda d, m: d["components"]["kernel"].update(name="FunctionKernel"), "damaged"),
        (lambda d, m: d["components"]["kernel"].update(b=-1), "b must be positive"),
        (lambda d, m: m.pop("scale.npy"), "damaged"),
        (lambda d, m: m.update({"shift.npy": npy(np.zeros(2))}), "shift has the wrong shape"),
        (lambda d, m: m.update({"shift.npy": npy(np.array([print] * 6))}), "damaged"),
    ],
)
def test_a_model_that_was_tampered_with_is_refused(capsys, change, words):
    saved(capsys)
    rewritten(change)
    assert words in refusal(capsys, "apply", "model", "rows.csv")


def test_other_mistakes_are_named(capsys):
    saved(capsys)
    content = Path("model").read_bytes()
    ROWS.drop(columns=["b", "site"]).to_csv("less.csv", index=False)
    assert "lacks 2 columns that the fit needs: “b”, “site”" in refusal(capsys, "apply", "model", "less.csv")
    assert "not a model file" in refusal(capsys, "apply", "rows.csv", "model")
    assert "already exists" in refusal(capsys, "analyze", "rows.csv", "--save", "model")
    assert "needs features" in refusal(capsys, "analyze", "rows.csv", "--save", "new", "--matrix", "gram")
    for broken in (content[:-200], content[:3000] + bytes([content[3000] ^ 1]) + content[3001:]):
        Path("model").write_bytes(broken)
        assert "truncated or damaged" in refusal(capsys, "apply", "model", "rows.csv")


@pytest.mark.parametrize("empty", ["7,,,", "7,ERR,ERR,ERR", "2024-02-01 10:03,,,", ",,,"])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_row_with_no_reading_at_all_keeps_its_place(capsys, empty, place):
    saved(capsys, flags="")
    rows = ROWS[["id", *"abc"]][:4].assign(id=["#1", 2, 3, 4]).to_csv(index=False).splitlines()
    Path("later.csv").write_text("\n".join([*rows[: place + 1], empty, *rows[place + 1 :], ""]))
    expected = applied(capsys)["residual"][:4].tolist()
    if (empty, place) != (",,,", 4):  # Spreadsheets leave such lines at the end.
        expected.insert(place, np.nan)
    np.testing.assert_allclose(applied(capsys, "model", "later.csv")["residual"], expected)


def test_a_doubtful_decimal_mark_is_that_of_the_first_file(capsys):
    ROWS.loc[:, "a":"c"].to_csv("rows.csv", index=False, sep="\t", decimal=",")
    saved(capsys, flags="")
    Path("comma.csv").write_text("a\tb\tc\n1,125\t2,250\t1,375\n")
    Path("point.csv").write_text("a,b,c\n1.125,2.25,1.375\n")
    pd.testing.assert_frame_equal(
        applied(capsys, "model", "comma.csv"), applied(capsys, "model", "point.csv")
    )


@pytest.mark.parametrize(
    ("later", "value"),
    [("a;b\n8.500;5\n", 8500), ("a;b\n8.5;5\n", 8.5), ("a,b\n8.500,5\n", 8.5), ("a\tb\n8.500\t5\n", 8500)],
)
def test_a_point_after_a_file_with_decimal_commas(capsys, later, value):
    ROWS[["a", "b"]].to_csv("rows.csv", index=False, sep=";", decimal=",")
    saved(capsys, flags="")
    Path("later.csv").write_text(later)
    assert load_model("model").read(partial(read_file, "later.csv")).frame["a"].tolist() == [value]


def test_a_short_later_file_has_the_first_one_s_encoding(capsys):
    towns = ROWS["site"].map({"north": "Москва", "south": "Самара", "east": "Уфа"})
    ROWS[["a", "b"]].assign(site=towns).to_csv("rows.csv", index=False, encoding="cp1251")
    saved(capsys, flags="--categorical site")
    for encoding in ("cp1251", "utf-8"):
        Path("later.csv").write_text("a,b,site\n1,2,Уфа\n", encoding=encoding)
        assert load_model("model").read(partial(read_file, "later.csv")).frame["site"].tolist() == ["Уфа"]


def test_case_and_spacing_are_overlooked_where_only_one_name_fits(capsys):
    first = ROWS.rename(columns={"a": "Body mass"}).assign(gene=np.resize(["AA", "Aa", "aa"], 90))
    first.to_csv("rows.csv", index=False)
    saved(capsys, flags="--categorical site gene")
    later = first.rename(columns={"Body mass": "bodymass", "site": "SITE"}).assign(
        SITE=first["site"].str.title()
    )
    later.to_csv("later.csv", index=False)
    found = json.loads(printed(capsys, "apply", "model", "later.csv", "--format", "json"))
    pd.testing.assert_frame_equal(pd.DataFrame(found["table"]), applied(capsys))
    assert [note["kind"] for note in found["note_kinds"]].count("respelled") == 2
    first.assign(gene="aA").to_csv("later.csv", index=False)
    assert "no training row has" in printed(capsys, "apply", "model", "later.csv", "--format", "json")


def test_a_second_file_s_classes_and_columns_are_matched_likewise():
    def judged(second):
        return classify(read_frame(ROWS[:60]), held_out=read_frame(second, "second.csv")).table

    loud = ROWS[60:].assign(label=ROWS["label"].str.upper()).rename(columns=str.title)
    pd.testing.assert_frame_equal(judged(loud), judged(ROWS[60:]))


def test_a_second_heading_in_another_order_is_refused(capsys):
    saved(capsys, flags="")
    parts = ROWS[:40][[*"abc", "site"]], ROWS[40:][[*"bac", "id"]]
    Path("later.csv").write_text("".join(part.to_csv(index=False) for part in parts))
    for command in (["apply", "model"], ["analyze"]):
        assert "Line 42 is a second heading" in refusal(capsys, *command, "later.csv")


@pytest.mark.parametrize("failing", ["model", "report.html"])
def test_a_model_and_its_folder_are_replaced_together_or_not_at_all(capsys, monkeypatch, failing):
    def files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    def move(path, target, plain=Path.replace):
        if (path.parent.name, path.name) == ("new", failing):
            raise OSError(28, "No space left on device")
        return plain(path, target)

    line = ["kcca", "rows.csv", "--save", "model", "--output", "out", "--overwrite"]
    printed(capsys, *line)
    before = files()
    monkeypatch.setattr(Path, "replace", move)
    assert main([*line, "--seed", "1"]) == 1
    assert files() == before
