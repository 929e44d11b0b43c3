import numpy as np
import pytest
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, analyze, gram_spectrum
from support.accuracy import textbook


@pytest.mark.parametrize("centered", [False, True])
def test_it_matches_the_textbook_in_three_dimensions(centered):
    rng = np.random.default_rng(1)
    sample, held_out = rng.normal(size=(120, 3)), rng.normal(size=(50, 3))
    sample[:20] = sample[20:40]
    kernel = GaussianKernel(0.3)
    table = analyze(kernel, sample, held_out, n_components=30, centered=centered, solver="dense").table
    for name, values in textbook(kernel, sample, held_out, 30, centered=centered).items():
        assert_allclose(table[name], values, rtol=1e-10)


@pytest.mark.parametrize("dimension", [1, 2])
def test_eigenvalues_past_the_distinct_points_are_exactly_zero(dimension):
    sample = np.repeat(np.arange(3.0 * dimension).reshape(3, dimension), 4, axis=0)
    spectrum = gram_spectrum(GaussianKernel(1), sample, n_components=60)
    assert len(spectrum.eigenvalues) == 12
    assert spectrum.eigenvalues[:3].sum() == pytest.approx(1, rel=1e-14)
    assert not spectrum.eigenvalues[3:].any()
    assert not spectrum.error[3:].any()


def test_tied_eigenvalues_all_come_back():
    spectrum = gram_spectrum(GaussianKernel(1), 100.0 * np.arange(200), n_components=20, solver="dense")
    assert_allclose(spectrum.eigenvalues, np.full(20, 1 / 200), rtol=1e-13)
    assert list(spectrum.ties) == list(range(1, 20))
