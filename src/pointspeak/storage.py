"""The cache folder, and writing files so that a crash or a second process never breaks them."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    """Where everything that can be made again is kept. It may not exist yet."""
    chosen = os.environ.get("POINTSPEAK_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("pointspeak")


def fingerprint(*parts: object) -> str:
    """A short file name that differs whenever the parts' `repr` does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomic(path: Path, content: bytes) -> None:
    """Readers see the old file or the new one, never a part."""
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def build_once(path: Path, build: Callable[[Path], object]) -> Path:
    """Return `path`, first having `build` write it (to the path it is given) if it is missing.

    Of several threads or processes, one builds and the others wait for it.
    """
    if path.exists():
        return path
    from filelock import FileLock

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if not path.exists():
            # A fixed name, so that what a killed build left is reused instead of piling up.
            scratch = path.with_name(f".partial-{path.name}")
            try:
                build(scratch)
                with scratch.open("rb+") as written:
                    os.fsync(written.fileno())
                scratch.replace(path)
            finally:
                scratch.unlink(missing_ok=True)
    return path
