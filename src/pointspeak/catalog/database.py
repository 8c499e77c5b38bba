"""An index's SQLite database: the truth, from which everything else in the index is made.

Objects are filed under their file's content, so moved and repeated files share them. An object
that no file refers to is never seen, which makes writing a file's row the moment of commit.
"""

import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from pointspeak.catalog.fingerprints import Fingerprint, Reading
from pointspeak.embedders.base import Embedding
from pointspeak.errors import PointspeakError, UsageError
from pointspeak.feature_cache import pack, unpack
from pointspeak.scoring import Features
from pointspeak.storage import build_once, fingerprint

FORMAT_VERSION = 1
FILE_NAME = "pointspeak.sqlite"

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS roots (path BLOB PRIMARY KEY, reading TEXT);
CREATE TABLE IF NOT EXISTS files (
    path BLOB PRIMARY KEY, size INTEGER, watched BLOB, stamp TEXT, digest TEXT,
    reading TEXT, embedder TEXT, complete INTEGER, content TEXT
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_content ON files (content);
CREATE INDEX IF NOT EXISTS files_by_size ON files (size);
CREATE INDEX IF NOT EXISTS files_by_embedder ON files (embedder);
CREATE TABLE IF NOT EXISTS objects (
    id INTEGER PRIMARY KEY AUTOINCREMENT, content TEXT, position INTEGER, item TEXT,
    embedder TEXT, shape TEXT, numbers BLOB, UNIQUE (content, position)
);
CREATE TABLE IF NOT EXISTS removed (id INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS thumbnails (id INTEGER PRIMARY KEY, picture BLOB);
CREATE TABLE IF NOT EXISTS corrections (identity TEXT PRIMARY KEY, label TEXT);
CREATE TRIGGER IF NOT EXISTS on_removal AFTER DELETE ON objects BEGIN
    INSERT INTO removed VALUES (old.id);
    DELETE FROM thumbnails WHERE id = old.id;
END;
"""
UNDER = "(path = ? OR (path >= ? AND path < ?))"


def default_index() -> Path:
    """The user's own index, which is used when none is named. It may not exist yet."""
    chosen = os.environ.get("POINTSPEAK_INDEX")
    return Path(chosen).expanduser() if chosen else user_data_path("pointspeak") / "index"


def canonical(path: str | os.PathLike[str]) -> str:
    """The absolute path under which a folder or a file is indexed. A linked file stays a link."""
    folder, name = os.path.split(path)
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        return os.path.realpath(path)
    return os.path.normpath(Path(os.path.realpath(folder), name))


def under(root: str | Path) -> tuple[bytes, bytes, bytes]:
    """The parameters with which `UNDER` picks a path and all below it."""
    folder = os.fsencode(os.path.join(root, ""))  # noqa: PTH118 (adds the separator)
    return os.fsencode(root), folder, folder[:-1] + bytes([folder[-1] + 1])


@dataclass(frozen=True, slots=True)
class Entry:
    """A file as it was indexed.

    Attributes:
        embedder: A fingerprint of the key of what made its features.
        complete: False if some of its objects could not be read.
    """

    path: str
    fingerprint: Fingerprint
    reading: Reading
    embedder: str
    complete: bool = True

    @property
    def content(self) -> str:
        """The same for all files that have the same features."""
        return fingerprint(self.fingerprint.digest, str(self.reading), self.embedder)


class Catalog:
    """One connection, which threads may share. Each write is a transaction."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"{folder} is a file, but an index is a folder")
        if not (create or self.exists(folder)):
            raise UsageError(f"there is no index in {folder}: make one with `pointspeak index DIR`")
        path = build_once(folder / FILE_NAME, _create)
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise UsageError(f"the index {folder} is from a later release: upgrade pointspeak")
        self.read("PRAGMA synchronous = NORMAL")

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE_NAME).is_file()

    def read(self, query: str, *parameters: object) -> list[Any]:
        with self._lock:
            try:
                return self._database.execute(query, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                raise self._fault(error) from error

    def value(self, query: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.read(query, *parameters)), None)

    def write(self, statement: str, rows: Iterable[Sequence[object]] = ((),)) -> None:
        with self._lock:
            try:
                with self._database:
                    self._database.executemany(statement, rows)
            except sqlite3.DatabaseError as error:
                raise self._fault(error) from error

    def is_empty(self) -> bool:
        return not self.read("SELECT 1 FROM files LIMIT 1")

    def setting(self, name: str) -> Any:
        return json.loads(self.value("SELECT value FROM settings WHERE name = ?", name) or "null")

    def set(self, name: str, value: object) -> None:
        self.write("REPLACE INTO settings VALUES (?, ?)", [(name, json.dumps(value))])

    def entries(self, condition: str, *parameters: object) -> list[Entry]:
        rows = self.read(f"SELECT * FROM files WHERE {condition}", *parameters)
        return [
            Entry(os.fsdecode(path), Fingerprint(*state), Reading(reading), embedder, bool(whole))
            for path, *state, reading, embedder, whole, _ in rows
        ]

    def put_entries(self, entries: Iterable[Entry]) -> None:
        def row(entry: Entry) -> tuple[object, ...]:
            state = entry.fingerprint
            return (
                *(os.fsencode(entry.path), state.size, state.watched, state.stamp, state.digest),
                *(str(entry.reading), entry.embedder, entry.complete, entry.content),
            )

        self.write("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", map(row, entries))

    def remove_files(self, paths: Iterable[str]) -> None:
        self.write("DELETE FROM files WHERE path = ?", ((os.fsencode(path),) for path in paths))

    def put_objects(
        self, objects: Iterable[tuple[Entry, int, int | str | None, Embedding]]
    ) -> None:
        """Store objects, each with its file, its position in it and its item, unless known."""
        rows = (
            (entry.content, position, json.dumps(item), entry.embedder, *pack(embedding))
            for entry, position, item, embedding in objects
        )
        self.write("INSERT OR IGNORE INTO objects VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)

    def remove_unused_objects(self) -> None:
        unused = "SELECT id FROM objects WHERE content NOT IN (SELECT content FROM files)"
        self.write(f"DELETE FROM objects WHERE id IN ({unused})")

    def recognise(self, path: str, reading: Reading, embedder: str) -> Entry | None:
        """The entry that a file should have, if all its features are here under any name."""
        known = self.entries("path = ?", os.fsencode(path))
        state = next((e.fingerprint for e in known if e.fingerprint.fits(path)), None)
        if state is None:
            try:
                size = Path(path).stat().st_size
            except OSError, ValueError:
                return None
            # A file whose size is new cannot be a known one, and need not be hashed.
            if self.read("SELECT 1 FROM files WHERE size = ? LIMIT 1", size):
                state = Fingerprint.of(Path(path))
        if state is None:
            return None
        entry = Entry(path, state, reading, embedder)
        query = "SELECT 1 FROM files WHERE content = ? AND complete LIMIT 1"
        return entry if self.read(query, entry.content) else None

    def embeddings(self, entry: Entry) -> Iterator[tuple[int | str | None, Embedding]]:
        """The item and the features of each of a file's objects."""
        query = "SELECT id, item FROM objects WHERE content = ? ORDER BY position"
        for number, item in self.read(query, entry.content):
            features = self.features([number])
            yield json.loads(item), Embedding(features.views[0], features.likeness[0])

    def features(self, ids: Sequence[int]) -> Features:
        query = (
            "SELECT id, shape, numbers FROM objects WHERE id IN (SELECT value FROM json_each(?))"
        )
        found = {number: unpack(*packed) for number, *packed in self.read(query, json.dumps(ids))}
        if found.keys() != set(ids):
            raise PointspeakError(
                f"files left the index {self.folder} while in use: run this again"
            )
        return Features.stack(found[number] for number in ids)

    def _fault(self, error: sqlite3.Error) -> PointspeakError:
        return PointspeakError(f"the index {self.folder} cannot be used: {error}")


def _create(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_SCHEMA)
