"""The normality experiment, against closed forms, scikit-learn and the shares of a separate trial."""

import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.stats import shapiro
from sklearn.decomposition import KernelPCA

from kpca_core import FunctionKernel, GaussianKernel, LinearKernel, PolynomialKernel
from kpca_core.rkhs.ellipticity import elliptical_p_values
from kpca_core.rkhs.examples import sine_sample
from kpca_core.rkhs.normality import SETS, normality_experiment

TRAIN, FRESH = np.split(sine_sample(120, seed=5), 2)
MEDIAN = GaussianKernel.from_median(TRAIN)


def run(kernel, train=TRAIN, fresh=FRESH):
    return normality_experiment(kernel, train, fresh, n_directions=10)


def values(experiment, along):
    return [experiment.projections[along, name].values for name in SETS]


@pytest.mark.parametrize(
    ("width", "expected"), [(0.1, (0.06, 1, 1)), (0.25, (0.10, 0.27, 0.87)), (1, (0.60, 0.63, 0.92))]
)
def test_example_1_gives_the_reference_shares(width, expected):
    shares = 0
    for seed in range(8):
        points = sine_sample(400, seed=seed)
        train, fresh = np.split(points / points[:200].std(axis=0), 2)
        kernel = GaussianKernel.from_median(train).widened(width)
        shares += normality_experiment(kernel, train, fresh, n_directions=40, seed=seed).table / 8
    shares = shares["normal_rejected"]
    # Each tolerance is about three standard errors of the mean of eight seeds.
    assert list(shares["random"]) == pytest.approx(expected[:2], abs=0.09)
    assert shares["components", "training"] == pytest.approx(expected[2], abs=0.2)
    assert shares["raw"].mean() == pytest.approx(0.33, abs=0.09)
    assert shares["normal"].mean() == pytest.approx(0.05, abs=0.026)


def test_random_directions_are_the_root_of_k_on_the_weights_that_the_identity_hands_back():
    identity, kernel = run(MEDIAN.widened(1e-3)), MEDIAN.widened(0.5)
    weights, root = values(identity, "random")[0], sqrtm(kernel(TRAIN))
    assert identity.weight_correlation == pytest.approx(1)
    assert shapiro(weights.ravel()).pvalue > 0.01
    experiment = run(kernel)
    train, fresh = values(experiment, "random")
    assert train == pytest.approx(root @ weights, abs=1e-9)
    assert fresh == pytest.approx(kernel(FRESH, TRAIN) @ np.linalg.solve(root, weights), abs=1e-9)
    echoes = [np.corrcoef(a, b)[0, 1] for a, b in zip(train.T, weights.T, strict=True)]
    assert experiment.weight_correlation == pytest.approx(np.mean(echoes))


def test_components_are_scikit_learns_and_the_tests_are_of_the_values():
    experiment, peer = run(MEDIAN), KernelPCA(3, kernel="rbf", gamma=MEDIAN.b, eigen_solver="dense")
    theirs = np.vstack([peer.fit_transform(TRAIN), peer.transform(FRESH)])
    ours = np.vstack(values(experiment, "components"))
    assert np.abs(ours - ours[:60].mean(axis=0)) == pytest.approx(np.abs(theirs), abs=1e-9)
    each, fresh = experiment.projections["components", "held_out"], theirs[60:]
    assert each.normal == pytest.approx([shapiro(column).pvalue for column in fresh.T], rel=1e-5)
    assert each.elliptical == pytest.approx(elliptical_p_values(fresh, fresh[:, [1, 2, 0]]), rel=1e-5)


def test_underflow_and_tied_components_are_unknown():
    table = run(MEDIAN.widened(1e-3)).table
    lost = [("random", "held_out"), ("components", "training"), ("components", "held_out")]
    assert list(table.index[table["normal_rejected"].isna()]) == lost
    assert not table.loc[lost, ["normal_tested", "elliptical_tested"]].to_numpy().any()


def test_tiny_projections_that_have_their_digits_are_tested():
    kernel = GaussianKernel(1)
    near, far = (
        run(kernel, np.column_stack([TRAIN, np.zeros(60)]), np.column_stack([FRESH, np.full(60, offset)]))
        for offset in (0, 22)  # This multiplies every held-out projection by 1e-210.
    )
    for along in ("random", "components"):
        expected = near.projections[along, "held_out"].normal
        assert far.projections[along, "held_out"].normal == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(("kernel", "shift"), [(MEDIAN.widened(1e7), 0), (PolynomialKernel(2), 1e8)])
def test_what_rounding_swallows_is_unknown(kernel, shift):
    tested = run(kernel, TRAIN + shift, FRESH + shift).table["normal_tested"]
    assert list(tested) == [10, 10, 0, 0, 0, 0, 10, 10]


def test_one_column_has_one_linear_component_and_no_pairs():
    table = run(LinearKernel(), TRAIN[:, 0], FRESH[:, 0]).table.drop("normal", level="along")
    assert list(table["normal_tested"]) == [10, 10, 10, 10, 1, 1]
    assert not table["elliptical_tested"].any()


def test_constant_held_out_points_are_unknown():
    table = run(MEDIAN, TRAIN, np.tile(FRESH[0], (60, 1))).table
    assert list(table["normal_tested"]) == [10, 0, 10, 0, 3, 0, 10, 10]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((MEDIAN, TRAIN, FRESH[:50]), "as many points"),
        ((MEDIAN, TRAIN[:19], FRESH[:19]), "from 20 to 2,000"),
        ((MEDIAN, TRAIN, FRESH[:, :2]), "dimension"),
        ((FunctionKernel(lambda x, y: -x @ y.T), TRAIN, FRESH), "definite"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        run(*arguments)
