"""Draws the surface that a cloud was taken from."""

from dataclasses import dataclass

from pointspeak.arrays import Pixels
from pointspeak.render.camera import Camera, View
from pointspeak.render.colors import cloud_albedo
from pointspeak.render.evidence import evidence
from pointspeak.render.network import recovered_surface
from pointspeak.render.patches import Patches
from pointspeak.render.shading import Look, shade
from pointspeak.shape import Shape


@dataclass(frozen=True, slots=True, eq=False)
class CloudFigure:
    """A cloud whose points are boxed and upright, with its rough surfaces."""

    cloud: Shape
    patches: Patches

    def draw(self, view: View, look: Look, fill: float, *, painted: bool = False) -> Pixels:
        camera, _ = Camera.framing(self.patches.points, view, fill)
        seen, depth = evidence(self.patches, camera)
        albedo = None
        if painted and self.cloud.colors is not None:
            screen, reach = camera.project(self.cloud.points), self.patches.radius * camera.scale
            albedo = cloud_albedo(screen, self.cloud.colors, depth, reach)
        return shade(recovered_surface(seen), look, albedo)
