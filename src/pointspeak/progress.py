"""Progress bars on standard error. They appear only on a terminal, and only once work is slow."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 0.5

_lock = threading.Lock()


@cache
def _display() -> Progress:
    """One display for all bars, so that nested and concurrent ones stack."""
    from rich import progress as columns
    from rich.console import Console

    return columns.Progress(
        columns.TextColumn("{task.description}", markup=False),
        columns.BarColumn(),
        columns.MofNCompleteColumn(),
        columns.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        # Rich sends redirected output to its own console: right only if both are the terminal.
        redirect_stdout=sys.stdout.isatty(),
    )


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield `advance(steps)`, which any thread may call."""
    shown_from = time.monotonic() + QUIET_SECONDS
    on_terminal = sys.stderr.isatty()
    task: TaskID | None = None
    done = 0

    def advance(steps: int = 1) -> None:
        nonlocal task, done
        with _lock:
            done += steps
            if task is not None:
                _display().update(task, completed=done)
            elif on_terminal and time.monotonic() >= shown_from:
                task = _display().add_task(description, total=total, completed=done)
                _display().start()

    try:
        yield advance
    finally:
        with _lock:
            if task is not None:
                _display().remove_task(task)
                if not _display().tasks:
                    _display().stop()


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar that counts them."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    with progress(description, total) as advance:
        for item in items:
            yield item
            advance(1)


def announce(message: str) -> None:
    """Say why the program is about to pause."""
    print(message, file=sys.stderr, flush=True)
