"""The one way that the project compiles a loop."""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class _QuickCache(FunctionCache):
    """Loads machine code without setting up the compiler, which does that itself when it runs.

    The set-up imports all of Numba's library and SciPy's linear algebra: half a second.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compile once, cache on disk and release the GIL, so that threads fill all cores.

    Loading a kernel that calls NumPy's reductions, such as `max` or `argmin`, imports SciPy.
    """
    # Fast maths, less the flags that assume away infinities: empty depth buffers hold them.
    fastmath = {"contract", "reassoc", "arcp", "nsz", "afn"}
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    compiled._cache = _QuickCache(function)
    return compiled


@kernel
def whole_vectors(count: int) -> int:
    """The next multiple of 16 above `count`. A loop this long needs no slow, scalar end."""
    return (count + 16) & -16
