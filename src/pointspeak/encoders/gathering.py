"""Gathers the calls that several threads make at once into one batch for a GPU."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from itertools import batched

import numpy as np

from pointspeak.arrays import Floats


class Gatherer[T]:
    """Whichever caller gets the device also runs the items of those waiting for it.

    So nobody waits on a timer, and batches grow just when the device falls behind.

    Args:
        run: Items to one row of features each.
        limit: The most items in a batch.
    """

    def __init__(self, run: Callable[[list[T]], Floats], limit: int) -> None:
        self._run, self._limit = run, limit
        self._waiting: deque[tuple[T, Future[Floats]]] = deque()
        self._device = threading.Lock()

    def __call__(self, items: Iterable[T]) -> Floats:
        rows: list[Floats] = []
        for part in batched(items, self._limit, strict=False):
            jobs = [(item, Future[Floats]()) for item in part]
            self._waiting.extend(jobs)
            with self._device:
                while not all(future.done() for _, future in jobs):
                    self._run_batch()
            rows += [future.result() for _, future in jobs]
        return np.stack(rows)

    def _run_batch(self) -> None:
        jobs = [self._waiting.popleft() for _ in range(min(len(self._waiting), self._limit))]
        try:
            rows = self._run([item for item, _ in jobs])
        except BaseException as error:  # Each caller raises it, so none is left waiting.
            for _, future in jobs:
                future.set_exception(error)
            if not isinstance(error, Exception):
                raise
        else:
            for (_, future), row in zip(jobs, rows, strict=True):
                future.set_result(row)
