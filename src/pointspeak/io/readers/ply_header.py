"""What a PLY file's header declares."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from pointspeak.io import limits
from pointspeak.io.faults import ReadError
from pointspeak.io.headers import parse_count

TEXT = "="
_BYTE_ORDERS = {"ascii": TEXT, "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPES = {
    name: code
    for code, names in {
        "i1": "char int8",
        "u1": "uchar uint8",
        "i2": "short int16",
        "u2": "ushort uint16",
        "i4": "int int32",
        "u4": "uint uint32",
        "i8": "int64",
        "u8": "uint64",
        "f2": "half float16",
        "f4": "float float32",
        "f8": "double float64",
    }.items()
    for name in names.split()
}
_ELEMENT = re.compile(r"\n[ \t]*element[ \t]+(\S+)[ \t]+(\S+)[ \t]*(?=\n)", re.IGNORECASE)


class Property(NamedTuple):
    name: str
    kind: np.dtype[Any]
    length_kind: np.dtype[Any] | None = None


@dataclass(frozen=True, eq=False)
class Row:
    """What each row of an element holds."""

    properties: list[Property]

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Those of the properties that are not lists."""
        return tuple(one.name for one in self.properties if one.length_kind is None)

    @cached_property
    def list_names(self) -> tuple[str, ...]:
        return tuple(one.name for one in self.properties if one.length_kind is not None)

    @cached_property
    def sizes(self) -> list[tuple[int, int]]:
        """For each property, the bytes in its length (0 if it is no list) and in a value."""
        return [
            (0 if one.length_kind is None else one.length_kind.itemsize, one.kind.itemsize)
            for one in self.properties
        ]

    @cached_property
    def stored(self) -> np.dtype[Any]:
        """A binary row without lists."""
        return np.dtype([(one.name, one.kind) for one in self.properties])

    @cached_property
    def parsed(self) -> np.dtype[Any]:
        """A row of text without lists, as numbers."""
        return np.dtype([(name, np.float64) for name in self.names])


class Element(NamedTuple):
    name: str
    size: int
    row: Row

    @property
    def rows(self) -> str:
        return {"vertex": "vertices", "face": "faces"}.get(self.name, f"rows of {self.name[:40]}")


def parse_header(header: str) -> tuple[str, list[Element], list[str]]:
    """The byte order (or `TEXT`), the elements and the texture files."""
    pieces = _ELEMENT.split(header)
    order, rows, textures = _declarations(*pieces[::3])
    elements = [
        Element(name.lower(), parse_count(count, name[:40]), row)
        for name, count, row in zip(pieces[1::3], pieces[2::3], rows, strict=False)
    ]
    return order, elements, textures


# The files of a collection differ in their counts, but seldom in the lines around them.
@lru_cache(maxsize=16)
def _declarations(*sections: str) -> tuple[str, list[Row], list[str]]:
    """Read the lines before the first element, and then those of each element."""
    if sections[0].lower().split(maxsplit=1)[:1] != ["ply"]:
        raise ReadError("it is not a PLY file")
    order, rows, textures = "", [], []
    for number, section in enumerate(sections):
        properties: dict[str, Property] = {}
        for keyword, *words in filter(None, map(str.split, section.split("\n"))):
            match keyword.lower(), words:
                case "format", [name, *_]:
                    order = _BYTE_ORDERS.get(name.lower(), "")
                case "comment", [tag, *parts] if tag.lower() == "texturefile":
                    textures.append(" ".join(parts))
                case "property", [_, _, *_] if number:
                    new = _property(words, order)
                    if new.name in properties:
                        new = new._replace(name=f"{new.name} {len(properties)}")
                    properties[new.name] = new
                    limits.FIELDS.check(len(properties))
                case "element" | "property", _:
                    line = f"{keyword.lower()} {' '.join(words)[:60]}"
                    raise ReadError(f"its header has a damaged line: {line}")
        rows.append(Row(list(properties.values())))
    if not order:
        raise ReadError("its header names no PLY format")
    return order, rows[1:], textures


def _property(words: list[str], order: str) -> Property:
    if words[0].lower() != "list" or len(words) != 4:
        return Property(" ".join(words[1:]), _kind(words[0], order))
    _, length, kind, name = words
    length_kind = _kind(length, order)
    if length_kind.kind == "f" or length_kind.itemsize > 4:
        raise ReadError(f"its header gives a list a length of type {length}")
    return Property(name, _kind(kind, order), length_kind)


def _kind(name: str, order: str) -> np.dtype[Any]:
    if name.lower() not in _TYPES:
        raise ReadError(f"its header has the unknown type {name[:40]!r}")
    return np.dtype(order + _TYPES[name.lower()])
