import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

from kpca_core import GaussianKernel, NormalDensity, replicate, simulate

KERNEL, DENSITY = GaussianKernel(3), NormalDensity(0.25)
SETTINGS = {"m": 200, "n_held_out": 300, "n_components": 20}


@pytest.fixture(scope="module")
def alone():
    return replicate(KERNEL, DENSITY, n_replicates=6, seed=3, **SETTINGS)


def test_a_replicate_is_the_simulation_with_its_seed(alone):
    assert len(set(alone.seeds)) == 6
    study = simulate(KERNEL, DENSITY, seed=alone.seeds[4], **SETTINGS)
    pd.testing.assert_frame_equal(alone.table.loc[4], study.table, check_exact=True, check_index_type=False)
    assert replicate(KERNEL, DENSITY, n_replicates=2, seed=3, **SETTINGS).seeds == alone.seeds[:2]


@pytest.mark.parametrize(
    "backend", [pytest.param("loky", marks=pytest.mark.slow), "threading", "multiprocessing"]
)
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_the_numbers_do_not_depend_on_the_workers(alone, backend):
    with joblib.parallel_config(backend=backend):
        shared = replicate(KERNEL, DENSITY, n_replicates=6, seed=3, n_jobs=2, **SETTINGS)
    pd.testing.assert_frame_equal(shared.table, alone.table, check_exact=True)


@pytest.mark.slow
def test_the_same_call_runs_on_a_dask_cluster(alone):
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        shared = replicate(KERNEL, DENSITY, n_replicates=6, seed=3, **SETTINGS)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) > 0
    pd.testing.assert_frame_equal(shared.table, alone.table, check_exact=True)


def test_summaries(alone):
    values = alone.values("gram_eigenvalue").to_numpy()
    assert values.shape == (6, 20)
    assert_allclose(alone.mean()["gram_eigenvalue"], values.mean(axis=0))
    assert_allclose(alone.standard_error()["gram_eigenvalue"], values.std(axis=0, ddof=1) / np.sqrt(6))
    assert_allclose(alone.quantile(0.99)["gram_eigenvalue"], values.max(axis=0))


def test_one_unknown_value_makes_its_summaries_unknown():
    unknown = iter([np.nan, 1, 2])
    result = replicate(
        KERNEL,
        DENSITY,
        n_replicates=3,
        m=5,
        measure=lambda _: pd.DataFrame({"x": [1, next(unknown)]}, index=[1, 2]),
    )
    for summary in (result.mean(), result.standard_error(), result.quantile(0.5)):
        assert summary["x"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("name", "value"), [("n_replicates", 0), ("n_replicates", 10**9), ("n_jobs", 0), ("m", 0)]
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} "):
        replicate(KERNEL, DENSITY, **{name: value})
