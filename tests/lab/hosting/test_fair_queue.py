import queue
import threading

import pytest

from kpca_lab.hosting.cache import Memo
from kpca_lab.hosting.scheduling import FairQueue


def join(line, name, served):
    """A thread that has taken its place in the line, and that place."""
    places = queue.Queue()

    def wait():
        with line.turn(places.put):
            served.append(name)

    thread = threading.Thread(target=wait, daemon=True)
    thread.start()
    return thread, places.get(timeout=10)


def test_first_come_first_served_and_each_hears_its_place():
    line, served = FairQueue(places=1), []
    with line.turn(pytest.fail):
        assert line.has_turn()
        threads, places = zip(*[join(line, name, served) for name in "abc"], strict=True)
        assert (places, served) == ((1, 2, 3), [])
    for thread in threads:
        thread.join(10)
    assert served == ["a", "b", "c"]


def test_one_who_leaves_frees_the_place():
    def leave(place):
        raise TimeoutError

    line, served = FairQueue(places=1), []
    with line.turn(pytest.fail):
        with pytest.raises(TimeoutError), line.turn(leave):
            pytest.fail("it was served out of turn")
        thread, place = join(line, "next", served)
    thread.join(10)
    assert (place, served) == (1, ["next"])


@pytest.mark.parametrize("lease", [0.3, None])
def test_a_long_turn_holds_nobody_up_once_it_expires_or_gives_way(lease):
    line, served = FairQueue(places=1, lease=lease or float("inf")), []
    with line.turn(pytest.fail):
        thread = threading.Thread(
            target=lambda: line.turn(id).__enter__() or served.append("next"), daemon=True
        )
        thread.start()
        if lease is None:
            line.give_way(0)
        thread.join(10)
        assert served == ["next"]
        assert not line.has_turn()


def test_nobody_waits_for_ever_on_another_s_computation():
    memo, started, release = Memo(10_000), threading.Event(), threading.Event()
    stuck = threading.Thread(
        target=memo.get, args=("key", lambda: started.set() or release.wait()), daemon=True
    )
    stuck.start()
    started.wait(10)
    assert memo.get("key", lambda: "my own") == "my own"
    release.set()
    stuck.join(10)
