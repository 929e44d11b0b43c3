"""What a notebook needs: a DataFrame in, and a figure, a report or a summary out."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import kpca_lab
from kpca_core import GaussianKernel, NormalDensity, analyze, simulate
from kpca_lab import Choices, ReadOptions, plot, read_file, read_frame, report_html
from support.machine import ROOT

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(400, 3)), columns=["x", "y", "z"]).assign(
    species=lambda frame: np.where(frame["x"] > 0, "<b>up</b>", "down"),
    sample_id=[f"s{i}" for i in range(400)],
)
CALLS = {
    "analyze_table": {"choices": Choices(components=8)},
    "explore_table": {"choices": Choices(components=8)},
    "classify": {"label": "species"},
    "relate": {},
    "predict": {"response": "z"},
    "monitor": {},
}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    FRAME.to_csv(path := tmp_path_factory.mktemp("notebook") / "frame.csv", index=False)
    return read_file(path)


@pytest.mark.parametrize("name", CALLS)
def test_a_frame_gives_what_its_file_gives_and_the_result_shows_itself(name, file):
    function, more = getattr(kpca_lab, name), {"new": FRAME[::-1][:50]} if name == "monitor" else {}
    result, same = (function(data, **CALLS[name], **more) for data in (FRAME, file))
    pd.testing.assert_frame_equal(result.table, same.table, rtol=1e-7)
    assert [c.role for c in result.data.columns] == [c.role for c in file.columns]
    assert plot(result).to_json() == plot(result, next(iter(names_of(result)))).to_json()
    page, summary = report_html(result), result._repr_html_()
    assert page.count("<svg") == len(names_of(result))
    assert "<table" in summary
    assert "<b>up" not in page + summary


def names_of(result):
    with pytest.raises(ValueError, match="name must be one of") as refusal:
        plot(result, "nothing")
    return str(refusal.value).removeprefix("name must be one of ").partition(";")[0].split(", ")


@pytest.mark.parametrize("name", ["analyze_table", "classify", "predict", "monitor"])
def test_a_second_frame_is_held_out(name):
    result = getattr(kpca_lab, name)(FRAME[:250], held_out=FRAME[250:].iloc[:, ::-1], **CALLS[name])
    expected = (FRAME[250:][result.split.features] - result.split.shift) / result.split.scale
    np.testing.assert_allclose(result.split.held_out.points, expected)


def test_an_array_is_a_table_of_numbers():
    points = FRAME[["x", "y"]].to_numpy()
    result = kpca_lab.explore_table(points, Choices("linear", standardize=False, centered=True, components=2))
    np.testing.assert_allclose(
        result.table["gram_eigenvalue"], np.linalg.eigvalsh(np.cov(points.T, ddof=0))[::-1]
    )


def test_every_kind_of_column_gets_its_role():
    odd = FRAME[["x"]].assign(
        whole=pd.array(RNG.integers(1000, size=400), dtype="Int64"),
        kind=pd.Categorical(RNG.choice(["a", "b"], 400)),
        day=pd.date_range("2020-01-01", periods=400),
        boxed=FRAME["y"].astype(object),
    )
    table = read_frame(odd.set_index(FRAME["sample_id"]))
    assert (table.named("feature"), table.named("label")) == (["x", "whole", "boxed"], ["kind"])
    assert table.carried[0] == "sample_id"
    np.testing.assert_array_equal(table.frame["boxed"], FRAME["y"])
    assert read_frame(odd, ReadOptions(features=["x"])).named("feature") == ["x"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [("a.csv", "read_file"), (np.zeros((2, 2, 2)), "shape"), (FRAME[:0], "empty"), ([[1j, 2]], "complex")],
)
def test_what_is_no_table_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        kpca_lab.analyze_table(data)


def test_a_study_is_drawn_with_or_without_a_density():
    study = simulate(GaussianKernel(1), NormalDensity(1), m=50, n_components=6)
    assert names_of(study) == ["spectrum", "ratio", "residuals"]
    np.testing.assert_allclose(plot(study).data[0].y, 0.5 ** np.arange(1, 7))
    assert "Theorem 6 held" in report_html(study)
    assert "50 points" in study._repr_html_()
    for residuals in (True, False):
        own = analyze(study.kernel, study.sample, study.held_out, n_components=6, residuals=residuals)
        np.testing.assert_allclose(plot(own).data[0].y, study.table["gram_eigenvalue"])
        assert report_html(own).count("<svg") == 2


def test_importing_loads_no_more_than_is_needed():
    program = (
        "import sys, kpca_lab; assert 'numpy' not in sys.modules; import kpca_core; "
        "print(*{'scipy.stats', 'scipy.optimize', 'sklearn', 'plotly'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b""
