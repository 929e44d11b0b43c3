import queue
import threading
import time

import pytest

from kpca_lab.hosting.fair_queue import FairQueue
from kpca_lab.hosting.memo import Memo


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


def test_one_who_steps_aside_lets_the_next_through_and_then_goes_before_the_rest():
    line, served, may_finish = FairQueue(places=1), [], threading.Event()

    def slow():
        with line.turn(lambda place: None):
            served.append("slow")
            may_finish.wait(10)

    with line.turn(pytest.fail):
        first = threading.Thread(target=slow, daemon=True)
        first.start()
        while not line.waiting:
            time.sleep(0.001)
        second, _ = join(line, "last", served)
        with line.aside():
            assert not line.has_turn()
            threading.Timer(0.1, may_finish.set).start()
        assert line.has_turn()
        served.append("aside")
    second.join(10)
    assert served == ["slow", "aside", "last"]
