"""Draws a mesh from its faces."""

from dataclasses import dataclass

from pointspeak.arrays import Floats, Indices, Pixels
from pointspeak.render.camera import PICTURE_SIZE, Camera, View
from pointspeak.render.colors import mesh_albedo
from pointspeak.render.raster import rasterise, resolve
from pointspeak.render.shading import Look, occlude, shade
from pointspeak.shape import Shape

_SAMPLES = 2  # along each side of a pixel


@dataclass(frozen=True, slots=True, eq=False)
class MeshFigure:
    """A mesh whose points are boxed and upright."""

    mesh: Shape

    def draw(self, view: View, look: Look, fill: float, *, painted: bool = False) -> Pixels:
        mesh = self.mesh
        assert mesh.faces is not None
        _, screen = Camera.framing(mesh.points, view, fill)
        surface, nearest = mesh_surface(screen, mesh.faces)
        return shade(surface, look, mesh_albedo(mesh, screen, nearest) if painted else None)


def mesh_surface(
    screen: Floats, faces: Indices, size: int = PICTURE_SIZE
) -> tuple[Floats, Indices]:
    """The `(5, size, size)` surface, and the nearest face at each of its samples."""
    nearest, depth = rasterise(screen, faces, size * _SAMPLES)
    surface, front = resolve(screen, faces, nearest, depth, _SAMPLES)
    occlude(surface, front)
    return surface, nearest
