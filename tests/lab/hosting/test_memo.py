import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from kpca_lab.hosting.cache import Memo


def test_the_least_recently_used_result_makes_room_and_an_oversized_one_takes_none():
    memo, computed = Memo(max_bytes=20_000), []
    for key in ["a", "b", "a", "c", "huge", "a", "c", "b"]:
        memo.get(key, lambda key=key: computed.append(key) or np.zeros(9000 if key == "huge" else 1000))
    assert computed == ["a", "b", "c", "huge", "b"]


def test_simultaneous_callers_share_one_result():
    memo = Memo(max_bytes=1000)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: memo.get("key", lambda: time.sleep(0.05) or []), range(4)))
    assert all(result is results[0] for result in results)


def test_abandoned_work_is_not_kept():
    memo = Memo(max_bytes=1000)
    with pytest.raises(ZeroDivisionError):
        memo.get("key", lambda: 1 / 0)
    assert memo.get("key", lambda: 2) == 2
