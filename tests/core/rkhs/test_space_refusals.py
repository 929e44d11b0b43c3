"""Bad input to the space's objects gets an error that names the cause."""

import subprocess
import sys

import numpy as np
import pytest

from kpca_core import (
    BrownianKernel,
    FunctionKernel,
    GaussianKernel,
    LinearKernel,
    NormalDensity,
    WindowKernel,
)
from kpca_core.rkhs import (
    CovarianceOperator,
    Function,
    NormalizedKernel,
    bump,
    find_witness,
    log_likelihood_ratio,
    mean_element,
    spectral_form,
)
from support.machine import ROOT

K = GaussianKernel(1)
G = bump(K, 0)
MANY = np.arange(40_000.0)

REFUSALS = {
    "one number for each of the 2 centers": lambda: Function(K, [0, 1], [1]),
    "weights must be finite": lambda: Function(K, [0], [np.nan]),
    "kernel must be a Kernel": lambda: mean_element("rbf", [0]),
    "sample is empty": lambda: mean_element(K, []),
    "points has dimension 2": lambda: G([[0, 1]]),
    "point must be one point": lambda: bump(K, [[0], [1]]),
    "negative|≥ 0|at least 0": lambda: bump(BrownianKernel(), -1),
    "another space": lambda: G.inner(bump(GaussianKernel(2), 0)),
    "other term must be a Function": lambda: G + 1,
    "f has dimension 2": lambda: CovarianceOperator(K, [0, 1])(bump(K, [0, 1])),
    "factor must be a number": lambda: G * G,
    "divisor": lambda: G / 0,
    "value is not finite": lambda: Function(FunctionKernel(lambda x, y: 1e300 * x @ y.T), [1], [1e99])([1]),
    "too large for float64": lambda: Function(LinearKernel(), [1e60], [1e100]).norm,
    "40,000 × 40,000": lambda: CovarianceOperator(K, MANY).trace,
    "limited to 5,000 rows, got": lambda: find_witness(K, MANY),
    "not symmetric": lambda: find_witness(FunctionKernel(lambda x, y: x - y.T), [0, 1]),
    "measure has dimension 2": lambda: spectral_form(G, NormalDensity(1, 2)),
    "KernelFDA": lambda: log_likelihood_ratio(K, MANY, [0]),
    "singular": lambda: log_likelihood_ratio(K, [0], [1], reg=0),
    "constant in feature space": lambda: log_likelihood_ratio(K, [1, 1], [1]),
    "two positive numbers": lambda: log_likelihood_ratio(K, [0], [1], priors=(0, 1)),
    "GaussianKernel or a WindowKernel": lambda: NormalizedKernel(LinearKernel(), 1),
    "the window's is 2": lambda: NormalizedKernel(WindowKernel(np.eye(2)), 3),
    "normalised for 2": lambda: NormalizedKernel(K, 2)([0, 1]),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_refusal_names_its_cause(message):
    with pytest.raises(ValueError, match=message):
        REFUSALS[message]()


def test_a_function_does_not_change_with_the_arrays_that_made_it():
    centers, weights = np.zeros(1), np.ones(1)
    g = Function(K, centers, weights)
    centers[0] = weights[0] = 5
    assert g([0]) == [1]


def test_classes_of_one_row_get_a_ratio():
    # S_w = 0, so w = (f̄₂ − f̄₁)/ε with ε = reg·‖f̄₂ − f̄₁‖²/4.
    np.testing.assert_allclose(
        log_likelihood_ratio(K, [0], [1], reg=0.1)([0, 0.5, 1]), [-20, 0, 20], atol=1e-12
    )


@pytest.mark.slow
def test_the_manuals_example_runs_without_scikit_learn():
    page = (ROOT / "docs" / "how-to" / "feature-space.md").read_text(encoding="utf-8")
    example = page.split("```python")[1].split("```")[0]
    script = f"{example}\nimport sys\nassert 'sklearn' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True)
