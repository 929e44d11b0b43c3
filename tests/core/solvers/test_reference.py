"""The four cases of data/gaussian_1d.json, computed from the kernel matrix in 1,400-bit arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, NormalDensity, analyze, gram_spectrum, plain_eigenvalues
from support.accuracy import assert_honest
from support.oracle import exact_study

CASES = json.loads((Path(__file__).parent / "data" / "gaussian_1d.json").read_text())
TOLERANCES = {
    "process_eigenvalue": 1e-8,
    "gram_eigenvalue": 1e-8,
    "process_tail": 1e-8,
    "train_residual": 1e-8,
    "expected_residual": 1e-8,
    "theorem6": 1e-10,
    "theorem7": 1e-10,
}


def study_of(case, **options):
    options = {"density": NormalDensity(case["variance"]), "n_components": case["n_components"], **options}
    return analyze(GaussianKernel(case["b"]), case["x"], case["held_out"], delta=case["delta"], **options)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"b={case['b']}, m={case['m']}")
class TestEveryCase:
    def test_every_column(self, case):
        table = study_of(case).table
        assert list(table.index) == list(range(1, case["n_components"] + 1))
        for name, tolerance in TOLERANCES.items():
            assert_allclose(table[name], case[name], rtol=tolerance, err_msg=name)
        held_out = np.array(case["held_out_residual"])
        assert_allclose(table["held_out_residual"][held_out > 1e-18], held_out[held_out > 1e-18], rtol=1e-6)

    @pytest.mark.parametrize("solver", ["deep", "dense"])
    def test_no_noise_is_shown(self, case, solver):
        study = study_of(case, solver=solver)
        assert study.solver == solver
        assert_honest(study, {name: case[name] for name in study.table}, rtol=1e-3)

    def test_without_the_density_its_columns_are_absent(self, case):
        table = study_of(case, density=None).table
        assert list(table) == [
            "gram_eigenvalue",
            "train_residual",
            "held_out_residual",
            "theorem6",
            "theorem7",
        ]
        assert_allclose(table["gram_eigenvalue"], case["gram_eigenvalue"], rtol=1e-8)


def test_plain_floating_point_teaches_the_opposite():
    case = CASES[0]
    plain, floor = plain_eigenvalues(GaussianKernel(3), case["x"])
    assert_allclose(plain[:15], case["gram_eigenvalue"][:15], rtol=1e-6)
    assert case["gram_eigenvalue"][59] < case["process_eigenvalue"][59] < plain[59] < floor


def test_the_dense_solver_admits_what_it_cannot_see():
    case = CASES[0]
    spectrum = gram_spectrum(GaussianKernel(3), case["x"], solver="dense")
    assert np.all(np.abs(spectrum.eigenvalues - case["gram_eigenvalue"]) <= spectrum.error)
    assert np.all(spectrum.eigenvalues[35:] == 0)
    known = study_of(case, solver="dense").table["gram_eigenvalue"].notna()
    assert known.loc[:20].all()
    assert not known.loc[30:].any()


def test_the_oracle_of_the_other_tests_reproduces_a_case():
    case = CASES[1]
    exact = exact_study(case["b"], case["x"], case["held_out"], variance=case["variance"], count=30, bits=600)
    for name, values in exact.items():
        assert_allclose(values, case[name], rtol=1e-10, err_msg=name)
