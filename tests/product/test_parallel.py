import itertools
import threading

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from pointspeak.parallel import LOOK_AHEAD_PER_THREAD, map_objects


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_every_object_comes_once_and_in_order(threads):
    sizes = np.random.default_rng(threads).choice([0, 1, 1, 2, 40], 60)
    sources = [[(source, item) for item in range(size)] for source, size in enumerate(sizes)]
    expected = [str(pair) for source in sources for pair in source]
    assert list(map_objects(sources, iter, str, threads)) == expected


def test_order_holds_when_a_later_object_finishes_first():
    second_done = threading.Event()

    def work(number):
        if number == 0:
            assert second_done.wait(30)
        second_done.set()
        return number

    assert list(map_objects([[0], [1]], iter, work, 2)) == [0, 1]


def test_the_objects_of_one_source_are_worked_on_at_once():
    meeting = threading.Barrier(3, timeout=30)
    results = map_objects([range(4)], iter, lambda number: meeting.wait() if number else -1, 3)
    assert sorted(results) == [-1, 0, 1, 2]


@pytest.mark.parametrize("one_source", [True, False])
def test_endless_input_is_read_only_a_little_ahead(one_source):
    numbers = itertools.count()
    sources = [numbers] if one_source else ([number] for number in numbers)
    results = map_objects(sources, iter, abs, 2)
    assert list(itertools.islice(results, 100)) == list(range(100))
    results.close()
    assert next(numbers) <= 102 + 2 * LOOK_AHEAD_PER_THREAD


def test_blas_has_one_thread_until_the_last_of_overlapping_runs_ends():
    with threadpool_limits(2, user_api="blas"):
        before = blas_threads()
        first, second = (map_objects([[1], [2]], iter, abs, 2) for _ in range(2))
        next(first), next(second)
        first.close()
        assert blas_threads() <= {1}
        second.close()
        assert blas_threads() == before
