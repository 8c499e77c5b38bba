"""A shape made ready to be drawn, whichever way is up."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.pose.clutter import Mask, above_ground, object_points
from pointspeak.pose.frames import bounds, boxed
from pointspeak.pose.heading import posed
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch
from pointspeak.render.camera import View
from pointspeak.render.cloud import CloudFigure
from pointspeak.render.colors import is_painted
from pointspeak.render.mesh import MeshFigure
from pointspeak.render.patches import Patches
from pointspeak.render.viewpoints import scanned_side
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

_MOST_POINTS = 60_000  # about two for each pixel that an object covers
_MESH_SKETCH_POINTS = 1024


@dataclass(frozen=True, slots=True, eq=False)
class Standing:
    """An upright figure.

    Attributes:
        points: `(n, 3)` points of its surface, in the figure's frame.
        rotation: `(3, 3)`, from the shape's frame to the figure's.
        is_painted: Whether it has colours worth showing.
        scanner: Where a one-sided scan was taken from; None for a whole object.
    """

    figure: MeshFigure | CloudFigure
    points: Floats
    rotation: Floats
    is_painted: bool
    scanner: View | None = None

    @property
    def is_mesh(self) -> bool:
        return isinstance(self.figure, MeshFigure)


@dataclass(frozen=True, slots=True, eq=False)
class Subject:
    """A boxed shape without strays, and its sketch."""

    shape: Shape
    sketch: Sketch

    @classmethod
    def of(cls, shape: Shape) -> Self:
        shape = replace(shape, points=boxed(shape.points))
        if shape.faces is not None:
            return cls(shape, Sketch.of(surface_points(shape, _MESH_SKETCH_POINTS)))
        whole = cls._of_cloud(_part(shape, _shuffled_distinct(shape.points)[:_MOST_POINTS]))
        kept = object_points(whole.shape.points, whole.sketch)
        return whole if kept.all() else cls._of_cloud(_part(whole.shape, kept))

    @classmethod
    def _of_cloud(cls, cloud: Shape) -> Self:
        cloud = replace(cloud, points=boxed(cloud.points))
        return cls(cloud, Sketch.of(cloud.points[:SKETCH_POINTS]))

    def standing(self, up: Floats) -> Standing:
        """Stand the shape with the unit vector `up` as +Y."""
        pose = posed(self.sketch, up)
        turned = self.shape.points @ pose.rotation
        low, high = bounds(turned)
        centre, size = (low + high) / 2, (high - low).max()
        upright = replace(self.shape, points=(turned - centre) / size)
        points = (self.sketch.points @ pose.rotation - centre) / size
        if upright.faces is not None:
            return Standing(MeshFigure(upright), points, pose.rotation, is_painted(upright))
        if not (kept := above_ground(upright.points)).all():
            return self._of_cloud(_part(self.shape, kept)).standing(up)
        mirrors = {axis: (offset - centre[axis]) / size for axis, offset in pose.mirrors.items()}
        figure = CloudFigure(upright, Patches.of(upright.points, mirrors))
        # A mirror image that fits has the far side's points, so the cloud is whole.
        scanner = None if mirrors else scanned_side(points, self.sketch.spacing / size)
        return Standing(figure, points, pose.rotation, is_painted(upright), scanner)


def _shuffled_distinct(points: Floats) -> np.ndarray:
    """Indices of the distinct boxed points, in an order that looks random.

    The order comes from the coordinates, so it is the same however the file lists them. Repeats
    go because data sets pad with them, and they would pass for a dense surface.
    """
    cells = ((points + 0.5) * 2**16).astype(np.uint64)
    keys = (cells[:, 0] << 40 | cells[:, 1] << 20 | cells[:, 2]) * np.uint64(0x9E3779B97F4A7C15)
    keys = (keys ^ keys >> 29) * np.uint64(0xBF58476D1CE4E5B9)
    return np.unique(keys, return_index=True)[1]


def _part(cloud: Shape, chosen: np.ndarray | Mask) -> Shape:
    colors = None if cloud.colors is None else cloud.colors[chosen]
    return replace(cloud, points=cloud.points[chosen], colors=colors)
