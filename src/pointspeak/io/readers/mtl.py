"""The diffuse colours and textures in the MTL files of an OBJ model."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pointspeak.io import limits
from pointspeak.io.colors import to_bytes
from pointspeak.io.folders import companion

_OPTIONS = re.compile(r"^(-[a-z]+ ((on|off|[rgbmlz]|[-+.\d]+) )+)*", re.IGNORECASE)


class Material(NamedTuple):
    color: tuple[int, ...] | None = None
    texture: Path | None = None


def read_materials(model: Path, libraries: Iterable[str]) -> dict[str, Material]:
    """Materials by name. A missing or damaged library only costs the model its colours."""
    # One line names either a file with spaces in its name or several files.
    names = dict.fromkeys(name for line in libraries for name in (line, *line.split()))
    materials: dict[str, Material] = {}
    for library in dict.fromkeys(filter(None, (companion(model, name) for name in names))):
        with (
            suppress(OSError),
            library.open(encoding="utf-8-sig", errors="surrogateescape") as file,
        ):
            materials |= _parse(file.read(limits.LINE_BYTES.most), model, library)
    return materials


def _parse(text: str, model: Path, library: Path) -> dict[str, Material]:
    folder = library.parent.relative_to(model.resolve().parent)
    materials: dict[str, Material] = {}
    name = None
    for keyword, *words in filter(None, map(str.split, text.splitlines())):
        if keyword.lower() == "newmtl":
            name = " ".join(words)
            materials[name] = Material()
        elif name is not None and keyword.lower() == "kd":
            with suppress(ValueError):
                channels = [float(word.replace(",", ".")) for word in words[:3]]
                color = to_bytes(np.broadcast_to(channels, (1, 3)))[0]
                materials[name] = materials[name]._replace(color=tuple(color.tolist()))
        elif name is not None and keyword.lower() == "map_kd":
            file = _OPTIONS.sub("", " ".join(words)).strip('"')
            texture = companion(model, f"{folder}/{file}") or companion(model, file)
            materials[name] = materials[name]._replace(texture=texture)
    return materials
