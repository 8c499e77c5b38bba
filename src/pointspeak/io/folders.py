"""Finding the 3D files in folders, and the files that a model refers to."""

import json
import os
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from pointspeak.io.formats import FORMATS

_NOTES = re.compile(r"(read_?me|licen[cs]e|copying|changelog|credits|notice)", re.IGNORECASE)
_SUFFIXES = tuple(map(str.encode, FORMATS))
_NUMBER = re.compile(rb"\W*\d[\d.]*(e[-+]?\d+)?\W*|nan", re.IGNORECASE)
_AXES = re.compile(rb"^\W*x\W+y\W+z\b", re.IGNORECASE | re.MULTILINE)


def find_files(
    paths: Iterable[str | os.PathLike[str]], known: Container[str] = ()
) -> Iterator[Path]:
    """Yield the files to read: each folder's 3D files in sorted order, and every other path as is.

    A missing file, an unreadable folder or a folder without any 3D file is yielded too, so that
    reading it reports the cause. Paths in `known` are taken for 3D files without being opened.
    """
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        found = False
        if os.path.isdir(path):  # noqa: PTH112 (never raises, even for an overlong name)
            for file in _walk(path, known):
                found = True
                yield file
        if not found:
            yield path


def companion(model: Path, reference: str) -> Path | None:
    """The file that a model names, provided that it is in or below the model's own folder."""
    folder = model.resolve().parent
    relative = reference.replace("\\", "/")
    # Exporters often write the path that the file had on the author's computer.
    name = relative.rpartition("/")[2]
    is_local = not relative.startswith("/") and ":" not in relative
    for candidate in (relative, name) if is_local else (name,):
        try:
            path = (folder / candidate).resolve()
            if path.is_relative_to(folder) and path.is_file():
                return path
        except OSError, ValueError:
            continue
    return None


def _walk(root: Path, known: Container[str]) -> Iterator[Path]:
    real_root = root.resolve()
    visited = set()
    models: list[Path] = []
    buffers: set[Path] = set()
    pending = [(root, True)]
    while pending:
        path, is_folder = pending.pop()
        if not is_folder:
            if os.fspath(path) in known or not _is_stray(path, models, buffers):
                yield path
            continue
        real = path.resolve()
        # A link into the tree would repeat its files, and a link above it would leave it.
        if real in visited or (
            path != root
            and path.is_symlink()
            and (real.is_relative_to(real_root) or real_root.is_relative_to(real))
        ):
            continue
        visited.add(real)
        try:
            with os.scandir(path) as listing:
                names = [(entry.name, _is_folder(entry)) for entry in listing]
        except OSError:
            yield path
            continue
        for name, is_folder in sorted(names, reverse=True):
            if not name.startswith((".", "__MACOSX", "~$")):
                pending.append((path / name, is_folder))
                if name.lower().endswith(".gltf"):
                    models.append(path / name)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    # Only Path's method bears a link that loops.
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()


def _is_stray(path: Path, models: list[Path], buffers: set[Path]) -> bool:
    """The glTF `models` met so far are opened, to add their `buffers`, only for a .bin file."""
    match path.suffix.lower():
        case ".bin":
            while models:
                buffers |= _gltf_buffers(models.pop())
            return bool(buffers) and path.resolve() in buffers
        case ".txt" | ".csv" | ".tsv" | ".asc":
            return bool(_NOTES.fullmatch(path.stem)) or _is_prose(path)
        case suffix:
            return suffix not in FORMATS


def _is_prose(path: Path) -> bool:
    """Whether a text file is something other than a table of coordinates, good or damaged."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(2**16).replace(b"\0", b"")
    except OSError:
        return False
    if not start.strip() or _AXES.search(start):
        return False
    rows = [re.findall(rb"[^\s,;|\"']+", line[:500]) for line in start.splitlines()[:400]]
    rows = list(filter(None, rows))
    # A catalogue, or our own CSV output, has numbers too, but a file of its own in each row.
    files = {word for row in rows for word in row if word.lower().endswith(_SUFFIXES)}
    if len(files) >= max(1, 0.8 * (len(rows) - 1)):
        return True
    numeric = sum(sum(bool(_NUMBER.fullmatch(word[:40])) for word in row) >= 3 for row in rows)
    return numeric < 20 and 2 * numeric < len(rows)


def _gltf_buffers(path: Path) -> set[Path]:
    if not path.is_file():
        return set()
    try:
        uris = [buffer.get("uri", "data:") for buffer in json.loads(path.read_bytes())["buffers"]]
        files = (companion(path, unquote(uri)) for uri in uris if not uri.startswith("data:"))
        return {file for file in files if file}
    except OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError:
        # The model's own error is reported when it is read.
        return {path.resolve().with_suffix(".bin")}
