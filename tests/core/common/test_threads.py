import pandas as pd
from threadpoolctl import threadpool_info, threadpool_limits

from kpca_core import GaussianKernel, NormalDensity, simulate
from kpca_core.common import one_thread


def threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_the_last_holder_lifts_the_limit():
    with threadpool_limits(2):
        first, second = one_thread(), one_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_the_numbers_do_not_depend_on_the_threads():
    alone = simulate(GaussianKernel(3), NormalDensity(0.25), m=2000).table
    with threadpool_limits(2):
        pd.testing.assert_frame_equal(
            simulate(GaussianKernel(3), NormalDensity(0.25), m=2000).table, alone, check_exact=True
        )
