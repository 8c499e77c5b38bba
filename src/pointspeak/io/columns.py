"""Which of a table's columns hold position, colour and instance."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io.faults import ReadError
from pointspeak.io.options import Column

_HEIGHTS = ("z", "elevation", "elev", "height", "altitude", "alt", "up", "h")
_BESIDE_AN_AXIS = (
    *("pos", "position", "point", "points", "coord", "coords", "coordinate", "cartesian", "p"),
    *("loc", "location", "vertex", "axis", "world", "utm", "m", "cm", "mm", "ft"),
)
_POSITION_NAMES = (
    ("x", "y", "z"),
    *product(
        ("easting", "east", "e", "x"),
        ("northing", "north", "n", "y"),
        _HEIGHTS,
    ),
    # ParaView, and the LiDAR viewers built on it.
    *((f"{word}0", f"{word}1", f"{word}2") for word in ("points", "pointsmxyz")),
    *(
        tuple(pattern.format(axis) for axis in "xyz")
        for word in _BESIDE_AN_AXIS
        for pattern in (word + "{}", "{}" + word)
    ),
)
_COLOR_NAMES = (
    ("red", "green", "blue"),
    ("r", "g", "b"),
    ("diffusered", "diffusegreen", "diffuseblue"),
    ("colorr", "colorg", "colorb"),
    ("rf", "gf", "bf"),
)
_DEGREE_NAMES = tuple(product(("longitude", "lon", "long", "lng"), ("latitude", "lat"), _HEIGHTS))
_TRIPLES = {"position": _POSITION_NAMES, "degrees": _DEGREE_NAMES, "color": _COLOR_NAMES}
# Names that a table's three columns would not have if they were x, y and z in a language unknown.
_NO_WHOLE_POSITION = {
    *(name for triple in (*_POSITION_NAMES, *_DEGREE_NAMES) for name in triple[:2] if name[1:]),
    *("x", "y", "z", "id", "index", "no", "t", "time", "timestamp", "intensity", "label"),
    *("class", "red", "width", "range", "azimuth", "theta", "phi"),
}
POINT_TO_COLUMNS = "name the columns of x, y and z with --columns, counting from 1 (as in 4,5,6)"


@dataclass(frozen=True, slots=True)
class Layout:
    """Column numbers, counted from 0."""

    position: tuple[int, ...]
    color: tuple[int, ...] | None = None
    instance: int | None = None

    @property
    def used(self) -> tuple[int, ...]:
        instance = () if self.instance is None else (self.instance,)
        return (*self.position, *(self.color or ()), *instance)


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """Strip case, punctuation and a unit in brackets: `//X (m)` becomes `x`."""
    return re.sub(r"[(\[].*?[)\]]|[\W_]", "", name[:200]).casefold()


def find_position(names: Sequence[str]) -> tuple[int, ...] | None:
    return _find_triple("position", *names)


def find_degrees(names: Sequence[str]) -> tuple[int, ...] | None:
    return _find_triple("degrees", *names)


def find_color(names: Sequence[str]) -> tuple[int, ...] | None:
    return _find_triple("color", *names)


def may_be_position(names: Sequence[str]) -> bool:
    """Whether three names that `find_position` does not know could still mean x, y and z."""
    return len(names) == 3 and _NO_WHOLE_POSITION.isdisjoint(map(plain_name, names))


def find_column(column: Column, names: Sequence[str]) -> int:
    """Find a column that the user named. `names` has an empty string for each unnamed column."""
    if isinstance(column, int):
        if column > len(names):
            raise ReadError(f"it has {len(names)} columns, so there is no column {column}")
        return column - 1
    if column in names:
        return names.index(column)
    plain = [plain_name(name) for name in names]
    # CloudCompare puts "scalar_" before the names of its fields.
    for wanted in (plain_name(column), "scalar" + plain_name(column)):
        if wanted and wanted in plain:
            return plain.index(wanted)
    if not any(names):
        raise ReadError(f"its columns have no names, so give {column!r} as a number counted from 1")
    raise ReadError(f"it has no field {column!r}; it has {listed(names)}")


def listed(names: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in names[:30]) + (", ..." if len(names) > 30 else "")


def are_normals(values: NDArray[Any]) -> bool:
    return np.allclose(np.linalg.norm(values, axis=1), 1, atol=0.02)


def guess_color(sample: NDArray[Any]) -> tuple[int, ...] | None:
    """Find red, green and blue after x, y and z in `(rows, columns)` numbers without names."""
    candidates = []
    for first in range(3, min(sample.shape[1] - 2, 10)):
        values = sample[:, first : first + 3].astype(np.float64)
        values = values[np.isfinite(values).all(axis=1)]
        if not values.size or values.min() < 0:
            continue
        if values.max() <= 1:
            # Normals are the usual tenants of these columns.
            fits = not are_normals(values)
        else:
            fits = bool(32 <= values.max() <= 255 and (values == values.round()).all())
        if fits:
            candidates.append((np.ptp(values, axis=1).mean(), first))
    if not candidates:
        return None
    # Beside an intensity, alpha or class column, the true channels are the three most alike.
    first = min(candidates)[1]
    return (first, first + 1, first + 2)


@lru_cache(maxsize=64)
def _find_triple(meaning: str, *names: str) -> tuple[int, ...] | None:
    plain = [plain_name(name) for name in names]
    present = set(plain)
    for triple in _TRIPLES[meaning] if len(present) >= 3 else ():
        if present.issuperset(triple):
            return tuple(map(plain.index, triple))
    return None
