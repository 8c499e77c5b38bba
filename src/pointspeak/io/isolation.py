"""Native readers run in child processes, so that a crash or a hang costs one file only.

The children are plain `python -c` processes. Unlike those of multiprocessing, they never import
the user's script, which therefore needs no `__main__` guard.
"""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io.faults import Objects, ReadError, cause_of
from pointspeak.io.options import ReadOptions
from pointspeak.shape import Measures, Shape

type Reader = Callable[[Path, ReadOptions], Objects]

PATIENCE_SECONDS = 30.0
MEMORY_BYTES = 8 * 2**30
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
# The status with which the watchdog ends a process.
_TIMED_OUT = 1 if sys.platform == "win32" else -signal.SIGALRM

_idle: list[subprocess.Popen[bytes]] = []
_patience: float | None = None


def isolated(reader: Reader, path: Path, options: ReadOptions) -> Objects:
    """Yield what a module-level reader function yields, running it in a child."""
    child = _idle_child() or _start_child()
    assert child.stdin is not None
    assert child.stdout is not None
    is_healthy = False
    try:
        _send(child.stdin, (reader, path.absolute(), options, PATIENCE_SECONDS))
        while (message := pickle.load(child.stdout)) is not None:
            if isinstance(message, ReadError):
                # A library that has failed may have damaged its own state: use a new child next.
                raise message
            yield message
        is_healthy = True
    except EOFError, pickle.UnpicklingError, BrokenPipeError:
        if child.wait() == _TIMED_OUT:
            raise ReadError("the reader hung on it and was stopped; it may be damaged") from None
        raise ReadError("the reader crashed on it; it is damaged or too large") from None
    finally:
        if is_healthy:
            _idle.append(child)
        else:
            _stop(child)


def still_working(extra_seconds: float = 0) -> None:
    """In a child, restart the clock that ends a hung reader. Readers call it for each block."""
    if _patience is not None:
        _set_watchdog(_patience + extra_seconds)


def _set_watchdog(seconds: float) -> None:
    """End this process after so long, even if a library holds the GIL. Zero calls that off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def serve() -> None:
    """The child's loop: read the files that arrive on standard input until it closes."""
    global _patience
    replies = os.fdopen(os.dup(1), "wb")
    # Libraries print; standard error leads nowhere.
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # The parent may have ignored or blocked the watchdog's signal, and children inherit both.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    np.seterr(all="ignore")
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    _send(replies, None)
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        ending = None
        try:
            reader, path, options, _patience = pickle.load(sys.stdin.buffer)
            still_working()
            for result in reader(path, options):
                # The parent may take its time over each object.
                _set_watchdog(0)
                _send(replies, result)
                still_working()
        except BaseException as error:  # A Rust panic is no Exception.
            ending = ReadError(cause_of(error))
        _set_watchdog(0)
        _send(replies, ending)


def _by_arguments(kind: type) -> Callable[[Any], Any]:
    """Pickle a dataclass as a call, which is several times faster than its own way."""
    arguments = attrgetter(*(field.name for field in fields(kind)))
    return lambda value: (kind, arguments(value))


def _by_buffer(array: NDArray[Any]) -> Any:
    """Like NumPy's own way, but without pickling a dtype object. Shapes hold plain numbers."""
    data = pickle.PickleBuffer(np.ascontiguousarray(array))
    return np.ndarray, (array.shape, array.dtype.str, data)


class _Pickler(pickle.Pickler):
    dispatch_table = {  # noqa: RUF012
        np.ndarray: _by_buffer,
        **{kind: _by_arguments(kind) for kind in (Shape, Measures, ReadOptions)},
    }


def _send(pipe: IO[bytes], message: Any) -> None:
    _Pickler(pipe, pickle.HIGHEST_PROTOCOL).dump(message)
    pipe.flush()


def _idle_child() -> subprocess.Popen[bytes] | None:
    with suppress(IndexError):
        while (child := _idle.pop()).poll() is not None:
            _stop(child)
        return child
    return None


def _start_child() -> subprocess.Popen[bytes]:
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", _START, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"},
    )
    assert child.stdout is not None
    try:
        pickle.load(child.stdout)
    except EOFError, pickle.UnpicklingError:
        _stop(child)
        raise ReadError(f"{sys.executable} could not be started to read it") from None
    return child


def _stop(child: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), child:
        child.kill()


@atexit.register
def _stop_idle_children() -> None:
    while _idle:
        _stop(_idle.pop())


if sys.platform != "win32":
    # A forked process must not talk to its parent's children.
    os.register_at_fork(after_in_child=_idle.clear)
