import numpy as np
import pytest
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, NormalDensity, simulate
from kpca_core.process import process_spectrum


@pytest.mark.parametrize("b", [0.01, 0.75, 30, 300])
def test_the_centred_gaussian_spectrum_against_quadrature(b):
    x = np.linspace(-9, 9, 1401)
    roots = np.sqrt(NormalDensity(1).pdf(x) * (x[1] - x[0]))
    centring = np.eye(len(x)) - np.outer(roots, roots)
    values = np.linalg.eigvalsh(centring @ (GaussianKernel(b)(x) * np.outer(roots, roots)) @ centring)[::-1]
    process = process_spectrum(GaussianKernel(b), NormalDensity(1), n_components=20, centered=True)
    assert_allclose(process.eigenvalue.value, values[:20], rtol=1e-10, atol=1e-15)
    assert_allclose(process.tail.value, values.sum() - np.cumsum(values[:20]), rtol=1e-10, atol=1e-14)


def test_a_centred_study_keeps_the_process_tail_below_the_expected_residual():
    study = simulate(
        GaussianKernel(3), NormalDensity(0.25), centered=True, n_held_out=200_000, n_components=30
    )
    table = study.table
    assert (table["process_tail"] < table["expected_residual"]).all()
    assert_allclose(table["held_out_residual"].loc[:4], table["expected_residual"].loc[:4], rtol=0.03)
    assert "theorem6" not in table
    with pytest.raises(ValueError, match="centered"):
        study.theorem6_terms()
