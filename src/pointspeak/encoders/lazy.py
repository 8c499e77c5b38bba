"""A value that is made on first use, once, however many threads ask."""

import threading
from collections.abc import Callable
from functools import cache


def lazy[T](make: Callable[[], T]) -> Callable[[], T]:
    lock, cached = threading.Lock(), cache(make)

    def get() -> T:
        with lock:
            return cached()

    return get
