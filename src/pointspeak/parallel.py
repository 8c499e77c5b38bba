"""Working on objects in threads, with results in input order and memory that stays flat."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice

from threadpoolctl import threadpool_limits

LOOK_AHEAD_PER_THREAD = 4


def map_objects[Source, Object, Result](
    sources: Iterable[Source],
    read: Callable[[Source], Iterator[Object]],
    work: Callable[[Object], Result],
    threads: int,
) -> Generator[Result]:
    """Yield `work(object)` for each object of each source, in order.

    One thread reads a source's first object and works on it, so a source with one object is in
    memory only while a thread is busy with it. Further objects are handed to any thread.
    """

    def begin(source: Source) -> tuple[list[Result], Iterator[Object]]:
        objects = read(source)
        results = [work(first) for first in islice(objects, 1)]
        # Asking for a second object lets a finished reader release its memory here.
        return results, chain(list(islice(objects, 1)), objects)

    def every_object() -> Iterator[Future[Result]]:
        begun = (pool.submit(begin, source) for source in sources)
        for results, others in _in_order(begun, look_ahead):
            yield from map(_finished, results)
            yield from (pool.submit(work, other) for other in others)

    look_ahead = LOOK_AHEAD_PER_THREAD * threads
    pool = ThreadPoolExecutor(threads, thread_name_prefix="pointspeak")
    try:
        with _ONE_BLAS_THREAD:
            yield from _in_order(every_object(), look_ahead)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _in_order[T](futures: Iterable[Future[T]], look_ahead: int) -> Iterator[T]:
    pending: deque[Future[T]] = deque()
    for future in futures:
        pending.append(future)
        while pending and (len(pending) > look_ahead or pending[0].done()):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _finished[T](result: T) -> Future[T]:
    future: Future[T] = Future()
    future.set_result(result)
    return future


class _OneBlasThread:
    """Stops BLAS from starting a thread for each core inside each of our threads.

    The limit is the whole process's, so of overlapping runs the last to end lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._runs = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._runs:
                self._limit.enter_context(threadpool_limits(1, user_api="blas"))
            self._runs += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limit.close()


_ONE_BLAS_THREAD = _OneBlasThread()
