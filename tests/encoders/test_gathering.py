import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pointspeak.encoders.gathering import Gatherer


def test_calls_that_wait_share_a_batch():
    sizes, started = [], threading.Event()

    def run(items):
        started.set()
        while not sizes and len(gatherer._waiting) < 6:
            time.sleep(0.001)
        sizes.append(len(items))
        return np.array(items)[:, None] * 10

    gatherer = Gatherer(run, limit=4)
    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(gatherer, [0])
        started.wait()
        others = list(pool.map(gatherer, [[1, 2], [3, 4], [5, 6]]))
    assert np.concatenate([first.result(), *others]).ravel().tolist() == list(range(0, 70, 10))
    assert sizes == [1, 4, 2]


def test_a_failed_batch_does_not_spoil_the_next():
    gatherer = Gatherer(lambda items: np.array([[1 / item] for item in items]), limit=2)
    with pytest.raises(ZeroDivisionError):
        gatherer([1, 0])
    assert gatherer([1, 2, 4]).ravel().tolist() == [1, 0.5, 0.25]
