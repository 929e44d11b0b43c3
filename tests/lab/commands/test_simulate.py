import dataclasses
import io
import json
import re
import sys

import pandas as pd
import pytest

from kpca_core import GaussianKernel, Matern32Kernel, NormalDensity, UniformDensity, simulate
from kpca_core.densities import DENSITIES
from kpca_core.kernels import KERNELS
from kpca_core.solvers import SOLVERS
from kpca_lab.cli import main
from kpca_lab.reading import EXAMPLES
from kpca_lab.simulation import experiment
from support.command_line import refusal

SETTINGS = {"b": 1.5, "variance": 2.0, "m": 40, "delta": 0.1, "seed": 7, "components": 45, "held_out": 300}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]


@pytest.fixture(scope="module")
def study():
    kernel, density = GaussianKernel(b=1.5), NormalDensity(variance=2)
    return simulate(kernel, density, m=40, delta=0.1, seed=7, n_components=45, n_held_out=300)


def output_of(capsys, *flags):
    assert main(["simulate", *flags]) == 0
    return capsys.readouterr()


def test_csv_has_exactly_the_numbers_that_python_gets(study, capsys):
    text = output_of(capsys, *FLAGS, "--format", "csv").out
    table = pd.read_csv(io.StringIO(text), index_col="k")
    pd.testing.assert_frame_equal(table, study.table, check_exact=True)


def test_json_has_them_too_with_the_settings_and_notes(study, capsys):
    report = json.loads(output_of(capsys, *FLAGS, "--format", "json").out, parse_constant=pytest.fail)
    assert list(report) == ["settings", "table", "notes", "note_kinds"]
    defaults = {"kernel": "gaussian", "density": "normal", "dimension": 1, "centered": False}
    unused = dict.fromkeys(["degree", "aspect", "guarantees", "tolerance"])
    assert report["settings"] == SETTINGS | defaults | unused | {"solver": study.solver}
    assert report["notes"] == list(study.notes)
    table = pd.DataFrame(report["table"]).set_index("k").astype(float)
    pd.testing.assert_frame_equal(table, study.table, check_exact=True)


def test_the_default_is_a_table_of_the_papers_example(capsys):
    heading, *lines = output_of(capsys).out.splitlines()
    assert heading.startswith(
        "kernel = gaussian, density = normal, b = 3.0, variance = 0.25, dimension = 1, m = 500, "
        "delta = 0.05, held_out = 2000, seed = 0, components = 60, "
    )
    rows = [line.split() for line in lines if re.match(r" ?\d+  ", line)]
    assert [row[0] for row in rows] == [str(k) for k in range(1, 61)]
    assert float(rows[0][1]) == pytest.approx((2 / (4 + 7**0.5)) ** 0.5, rel=1e-4)  # λ₁ = √(2a/A)


@pytest.fixture
def with_a_note(study, monkeypatch):
    monkeypatch.setattr(
        experiment, "simulate", lambda *_, **__: dataclasses.replace(study, notes=("μ ties.",))
    )


@pytest.mark.usefixtures("with_a_note")
def test_notes_stay_out_of_the_csv_but_are_not_lost(capsys):
    out, err = output_of(capsys, "--format", "csv")
    assert "ties" not in out
    assert err == "note: μ ties.\n"


@pytest.mark.usefixtures("with_a_note")
def test_standard_output_is_utf8_whatever_the_code_page(monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, encoding="ascii"))
    assert main(["simulate"]) == 0
    assert written.getvalue().splitlines()[-1] == "μ ties.".encode()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(
            (name, value)
            for name in ("b", "variance", "delta")
            for value in ("0", "-1", "inf", "-inf", "nan")
        ),
        *((name, value) for name in ("m", "components", "held-out") for value in ("0", "-1", "nan", 10**12)),
        ("delta", "1"),
        ("seed", "-1"),
        ("solver", "fast"),
        ("tolerance", "0"),
        ("tolerance", "nan"),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value, capsys):
    assert re.search(rf"--{name}\b", refusal(capsys, "simulate", f"--{name}={value}"))


def test_the_help_names_every_solver_kernel_and_density(capsys):
    with pytest.raises(SystemExit):
        main(["simulate", "--help"])
    words = " ".join(capsys.readouterr().out.replace("-\n", "-\0").split()).replace("\0 ", "")
    assert all(f"one of {', '.join(names)} " in words for names in (SOLVERS, KERNELS, DENSITIES | EXAMPLES))


def test_centring_solver_and_tolerance_reach_the_core(capsys):
    flags = ["--m=3e2", "--components=5", "--centered", "--solver=low_rank", "--tolerance=1e-3"]
    report = json.loads(output_of(capsys, *flags, "--format=json").out)
    asked = {"m": 300, "centered": True, "solver": "low_rank", "tolerance": 1e-3}
    assert asked.items() <= report["settings"].items()
    study = simulate(GaussianKernel(b=3), NormalDensity(variance=0.25), n_components=5, **asked)
    pd.testing.assert_frame_equal(pd.DataFrame(report["table"]).set_index("k"), study.table, check_exact=True)


def test_kernel_density_and_guarantees_reach_the_core(capsys):
    flags = ["--kernel=matern32", "--density=uniform", "--b=2", "--variance=3", "--m=80", "--components=6"]
    report = json.loads(output_of(capsys, *flags, "--guarantees=4", "--format=json").out)
    study = simulate(Matern32Kernel(0.5), UniformDensity(0, 6), m=80, n_components=6)
    table = pd.DataFrame(report["table"]).set_index("k")
    pd.testing.assert_frame_equal(table, study.table.join(study.guarantees(n_components=4)), check_exact=True)


@pytest.mark.parametrize(("m", "last", "explained"), [(4, 4, False), (30, 6, True)])
def test_the_note_says_where_the_guarantees_really_stop(capsys, m, last, explained):
    text = output_of(capsys, f"--m={m}", "--components=8", "--guarantees=6").out
    assert f"cover k up to {last}." in text
    assert ("not asked for" in text) == explained
