"""When and how the readers' loops are compiled. Numba is imported only once it pays."""

import sys
from collections.abc import Callable
from functools import cache

# Python gets through about this much in the time that it takes to load Numba.
_WORTH_LOADING_BYTES = 2**22

_interpreted_bytes = _bytes_in_arrays = 0


def is_worth_compiling(size: int) -> bool:
    """Whether to go through `size` more bytes with a compiled loop. Either way gives the same."""
    global _interpreted_bytes
    _interpreted_bytes += size
    return _interpreted_bytes > _WORTH_LOADING_BYTES or "numba" in sys.modules


def is_busy(size: int) -> bool:
    """Like `is_worth_compiling`, for loops that NumPy nearly matches: only in a long batch."""
    global _bytes_in_arrays
    _bytes_in_arrays += size
    return _interpreted_bytes + _bytes_in_arrays > _WORTH_LOADING_BYTES and "numba" in sys.modules


@cache
def compiled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Unlike `pointspeak.kernel`, this leaves the order of floating-point operations alone."""
    import numba

    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
