"""A 3D object in memory."""

from dataclasses import dataclass
from typing import Literal

from pointspeak.arrays import Floats, Indices, Pixels

type Axis = Literal["x", "y", "z", "-x", "-y", "-z"]
type Up = Axis | Literal["auto"]


@dataclass(frozen=True, slots=True)
class Measures:
    """Exact facts about an object as it was stored, before any thinning or rounding.

    Attributes:
        points: How many finite points or vertices it has.
        dropped: How many more were NaN or infinite.
        extent: The sides of its bounding box, in its own axes and units.
        center: The centre of that box.
    """

    points: int
    dropped: int
    extent: tuple[float, ...]
    center: tuple[float, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Shape:
    """A point cloud or a triangle mesh, in its file's own axes.

    Attributes:
        points: `(n, 3) float32`, finite, with the bounding box's centre at the origin.
        faces: `(m, 3) int32` indices into `points`; None for a cloud.
        colors: `(n, 3) uint8` for each point or vertex.
        uv: `(n, 2) float32` texture coordinates; (0, 0) is the bottom left and they repeat.
        texture: `(h, w, 3) uint8`, present together with `uv`.
        name: The file's path, or a description of the array, for results and errors.
        item: Which object this is, if its file holds several.
        measures: Set on every shape that `load` returns.
    """

    points: Floats
    faces: Indices | None = None
    colors: Pixels | None = None
    uv: Floats | None = None
    texture: Pixels | None = None
    name: str = "shape"
    item: int | str | None = None
    measures: Measures | None = None

    @property
    def kind(self) -> Literal["points", "mesh"]:
        return "points" if self.faces is None else "mesh"
