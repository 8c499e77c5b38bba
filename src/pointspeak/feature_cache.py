"""Objects' features on disk, so that another run with other labels draws and encodes nothing."""

import hashlib
import json
import math
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from pointspeak.embedders.base import Embedding
from pointspeak.errors import UsageError
from pointspeak.progress import announce
from pointspeak.shape import Shape, Up
from pointspeak.storage import build_once, cache_dir

DEFAULT_LIMIT_MB = 2000
# A hit records its use only this often, so that a run of hits writes nothing.
RECORD_USE_SECONDS = 3600

# The features are the last column, so that the others are read without paging them in.
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS features (key BLOB UNIQUE, used REAL, shape TEXT, numbers BLOB);
CREATE INDEX IF NOT EXISTS by_use ON features (used);
"""


def feature_key(shape: Shape, up: Up, embedder_key: str) -> bytes:
    """A hash of all that the features depend on. A file's name and date are not in it."""
    arrays = (shape.points, shape.faces, shape.colors, shape.uv, shape.texture)
    layout = [None if array is None else (array.shape, array.dtype.str) for array in arrays]
    digest = hashlib.sha256(repr((embedder_key, up, layout)).encode())
    for array in arrays:
        if array is not None:
            digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def pack(embedding: Embedding) -> tuple[str, bytes]:
    """The shape of the views, and all the numbers. Indexes keep this form too."""
    numbers = np.concatenate([embedding.views.ravel(), embedding.likeness], dtype="<f4")
    return json.dumps(embedding.views.shape), numbers.tobytes()


def unpack(shape: str, content: bytes) -> Embedding:
    views_shape, numbers = json.loads(shape), np.frombuffer(content, "<f4")
    count = math.prod(views_shape)
    return Embedding(numbers[:count].reshape(views_shape), numbers[count:])


def size_limit() -> int:
    """The cache's greatest size in bytes."""
    megabytes = os.environ.get("POINTSPEAK_FEATURE_CACHE_MB") or str(DEFAULT_LIMIT_MB)
    if not megabytes.strip().isdecimal():
        raise UsageError(f"POINTSPEAK_FEATURE_CACHE_MB must be a whole number, not {megabytes!r}")
    return int(megabytes) * 10**6


class FeatureCache:
    """A store that threads and processes can share. It drops what was used longest ago.

    A cache that cannot be read or written says so once and then acts as an empty one.
    """

    def __init__(self, folder: Path | None = None, limit: int | None = None) -> None:
        self.path = (folder or cache_dir()) / "features" / "v1.sqlite"
        self.limit = size_limit() if limit is None else limit
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._broken = False

    def get(self, key: bytes) -> Embedding | None:
        with self._tolerating_faults():
            if self._broken:
                return None
            database = self._connect()
            query = "SELECT used, shape, numbers FROM features WHERE key = ?"
            for used, shape, content in database.execute(query, (key,)).fetchall():
                if (now := time.time()) - used > RECORD_USE_SECONDS:
                    with database:
                        database.execute("UPDATE features SET used = ? WHERE key = ?", (now, key))
                return unpack(shape, content)
        return None

    def put(self, key: bytes, embedding: Embedding) -> None:
        row = (key, time.time(), *pack(embedding))
        oldest = "DELETE FROM features WHERE key = (SELECT key FROM features ORDER BY used LIMIT 1)"
        with self._tolerating_faults():
            if self._broken:
                return
            with self._connect() as database:
                database.execute("REPLACE INTO features VALUES (?, ?, ?, ?)", row)
                while _bytes_in_use(database) > self.limit and database.execute(oldest).rowcount:
                    pass

    def usage(self) -> tuple[int, int]:
        """How many objects the cache holds, and in how many bytes."""
        with self._tolerating_faults():
            if self.path.exists():
                database = self._connect()
                [(count,)] = database.execute("SELECT count(*) FROM features")
                return count, _bytes_in_use(database)
        return 0, 0

    def clear(self) -> None:
        """Empty the cache and give its space back. Other runs may be using it meanwhile."""
        with self._lock:
            if not self.path.exists():
                return
            try:
                self._connect().executescript(
                    "DELETE FROM features; VACUUM; PRAGMA wal_checkpoint(TRUNCATE);"
                )
            except sqlite3.DatabaseError:
                self._database = None
                for damaged in self.path.parent.glob(f"{self.path.name}*"):
                    damaged.unlink()
            self._broken = False

    def _connect(self) -> sqlite3.Connection:
        if self._database is None:
            build_once(self.path, _create)
            database = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            weakref.finalize(self, database.close)
            database.execute("PRAGMA synchronous = NORMAL")
            self._database = database
        return self._database

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError) as error:
                self._broken = True
                announce(
                    f"Going on without the feature cache: {self.path}: {error}. "
                    "If it is damaged, `pointspeak cache --clear` replaces it."
                )


def _create(path: Path) -> None:
    """Built under a lock, since SQLite does not wait for another process to turn on its log."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_SCHEMA)


def _bytes_in_use(database: sqlite3.Connection) -> int:
    pages, free, page_size = (
        database.execute(f"PRAGMA {name}").fetchall()[0][0]
        for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * page_size
