"""The one way that the project compiles a loop."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numba.extending import is_jitted


class _QuickCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Skips the compiler's set-up, which it does itself when it runs.

        That imports all of Numba's library and SciPy's linear algebra: half a second.
        """
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """Numba watches only a kernel's own file, yet compiles in the kernels that it calls."""
        return super()._index_key(sig, codegen), _sources(self._py_func)


@cache
def _sources(function: Any) -> tuple[str, ...]:
    """Digests of the files of a kernel and of all that it calls."""
    used = (function.__globals__.get(name) for name in function.__code__.co_names)
    called = [value.py_func for value in used if is_jitted(value) and value.py_func is not function]
    own = hashlib.sha256(Path(function.__code__.co_filename).read_bytes()).hexdigest()
    return tuple(sorted({own}.union(*map(_sources, called))))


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
def whole_vectors(count: Any) -> int:
    """The next multiple of 16 above `count`. A loop this long needs no slow, scalar end."""
    return (count + 16) & -16
