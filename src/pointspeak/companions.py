"""The files that belong to a model: its materials, textures and buffers."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pointspeak.io import limits
from pointspeak.io.folders import companion

_LIBRARY = re.compile(rb"mtllib[ \t]+([^\r\n]+)")
_MAP = re.compile(rb"(?im)(?:^|\r)[ \t]*+(?:map_\w+|bump|disp|decal|refl|norm)[ \t]+([^\r\n]+)")
_TEXTURE_FILE = re.compile(rb"(?i)comment[ \t]+texturefile[ \t]+([^\r\n]+)")
_MOST_WORDS = 32


def find_companions(model: Path) -> tuple[list[Path], list[Path]]:
    """The files that a model names and that exist, then the places where the others would be.

    All are relative to the model's real folder, and none leads out of it.
    """
    folder = model.resolve().parent
    found: dict[Path, None] = {}
    missing: dict[Path, None] = {}
    # A damaged model has the companions named before the damage; reading it reports the cause.
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        for spellings in _references(model):
            files = {name: file for name in spellings if (file := companion(model, name))}
            for name, file in files.items():
                # A link keeps the name by which the model knows it.
                named = (place for place in _places(name) if (folder / place).resolve() == file)
                found[next(named, file.relative_to(folder))] = None
            if not files:
                missing |= dict.fromkeys(place for name in spellings for place in _places(name))
    return list(found), list(missing)


def _references(model: Path) -> Iterator[list[str]]:
    """For each file that the model names, the names that it may have."""
    match model.suffix.lower():
        case ".obj":
            yield from _obj_references(model)
        case ".gltf" | ".glb":
            document = _gltf_document(model)
            for entry in (*document.get("buffers", ()), *document.get("images", ())):
                if not (uri := entry.get("uri", "data:")).startswith("data:"):
                    yield [unquote(uri), uri]
        case ".ply":
            header = _start(model, limits.HEADER_BYTES.most).partition(b"end_header")[0]
            yield from ([" ".join(_words(line))] for line in _TEXTURE_FILE.findall(header))


def _obj_references(model: Path) -> Iterator[list[str]]:
    lines: dict[bytes, None] = {}
    with model.open("rb") as file:
        while block := file.read(2**22) + file.readline(limits.LINE_BYTES.most):
            lines |= dict.fromkeys(_LIBRARY.findall(block))
    for words in map(_words, lines):
        # One line names either a file with spaces in its name or several files.
        yield (names := [" ".join(words), *words])
        for library in set(filter(None, (companion(model, name) for name in names))):
            beside = library.parent.relative_to(model.resolve().parent)
            for line in _MAP.findall(_start(library, limits.LINE_BYTES.most)):
                # The name comes after any options, and may have spaces.
                parts = _words(line)
                endings = [" ".join(parts[first:]).strip('"') for first in range(len(parts))]
                yield [*(f"{beside}/{ending}" for ending in endings), *endings]


def _gltf_document(model: Path) -> dict[str, list[dict[str, str]]]:
    with model.open("rb") as file:
        header = file.read(20)
        if header.startswith(b"glTF"):
            return json.loads(file.read(int.from_bytes(header[12:16], "little")).rstrip(b"\0"))
        return json.loads(header + file.read(min(model.stat().st_size, limits.UNPACKED_BYTES.most)))


def _start(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most)


def _words(line: bytes) -> list[str]:
    return line.decode(errors="surrogateescape").split(maxsplit=_MOST_WORDS)


def _places(reference: str) -> list[Path]:
    path = Path(reference.replace("\\", "/"))
    places = (path, Path(path.name))
    return [p for p in places if p.name and not p.anchor and ".." not in p.parts]
