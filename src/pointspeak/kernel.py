"""The one way that the project compiles a loop."""

from collections.abc import Callable

import numba


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile once, cache on disk and release the GIL, so that threads fill all cores."""
    # Fast maths, less the flags that assume away infinities: empty depth buffers hold them.
    fastmath = {"contract", "reassoc", "arcp", "nsz", "afn"}
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)(function)
