"""Keeps text features on disk, so that known labels never load the text tower."""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import batched
from pathlib import Path

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.errors import UsageError
from pointspeak.progress import progress
from pointspeak.storage import build_once, cache_dir, fingerprint

TEXTS_A_STEP = 120


class TextCache:
    def __init__(self, key: object, encode: Callable[[Sequence[str]], Floats]) -> None:
        self._file_name = f"{fingerprint(key)}.sqlite"
        self._encode = encode
        self._lock = threading.Lock()

    def __call__(self, texts: Sequence[str]) -> Floats:
        """Texts to `(len(texts), dim)`. What was encoded before an interruption is kept."""
        if isinstance(texts, str) or not len(texts):
            raise UsageError("Give a list of at least one text to encode.")
        for text in texts:
            if text != text.encode(errors="replace").decode():
                raise UsageError(f"The text {text!a} has bytes that are not valid UTF-8.")
        path = build_once(cache_dir() / "texts" / self._file_name, _create)
        with self._lock, closing(sqlite3.connect(path, timeout=60)) as database:
            known: dict[str, bytes] = {}
            for text in set(texts):
                known.update(database.execute("SELECT * FROM features WHERE text = ?", (text,)))
            missing = sorted(set(texts) - known.keys())
            with progress("Encoding labels", len(missing)) as advance:
                for step in batched(missing, TEXTS_A_STEP, strict=False):
                    rows = dict(zip(step, map(bytes, self._encode(step)), strict=True))
                    with database:
                        database.executemany("REPLACE INTO features VALUES (?, ?)", rows.items())
                    known |= rows
                    advance(len(step))
        return np.stack([np.frombuffer(known[text], np.float32) for text in texts])


def _create(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS features (text TEXT PRIMARY KEY, value BLOB)")
