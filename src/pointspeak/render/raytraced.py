"""PointBLIP's views: every point is a diffuse sphere, path traced by Mitsuba 3."""

import threading
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from pointspeak.arrays import Floats, Pixels
from pointspeak.errors import UsageError
from pointspeak.extras import require_extra

SIZE = 224
FIELD_OF_VIEW = 25
CAMERAS = ((2.5, 2.5, 2.5), (2.5, 2.5, -2.5), (-2.5, 2.5, -2.5), (-2.5, 2.5, 2.5))
PATH_DEPTH = 3
REFLECTANCE = 0.8
# The paper gives no figure for its light. This is what the authors' area light delivers.
IRRADIANCE = 4.2

# One rendering already fills every core, so threads take turns.
_TURN = threading.Lock()


@dataclass(frozen=True, slots=True)
class RayTracer:
    """Four views of grey spheres on black, each lit by its own inclined parallel light.

    Attributes:
        samples: Paths traced for each pixel.
        radius_factor: A sphere's radius over the mean distance between nearest neighbours.
    """

    samples: int = 256
    radius_factor: float = 1.0
    point_count: ClassVar[int] = 2048

    def __post_init__(self) -> None:
        if self.samples < 1:
            raise UsageError(f"the samples a pixel must be at least 1, not {self.samples}")
        if not 0 < self.radius_factor < float("inf"):
            raise UsageError(f"the radius factor must be above 0, not {self.radius_factor}")

    @property
    def key(self) -> str:
        return f"raytraced-1 samples={self.samples} radius={self.radius_factor:g}"

    def draw(self, points: Floats) -> Pixels:
        """`(n, 3)` points, Y up, box centred, longest side 1, to `(4, 224, 224, 3)`."""
        radius = self.radius_factor * mean_spacing(points)
        with _TURN:
            mi = _mitsuba()
            scene = _scene(mi, points, radius)
            return np.stack([self._view(mi, scene, camera) for camera in CAMERAS])

    def _view(self, mi: ModuleType, scene: Any, camera: tuple[float, float, float]) -> Pixels:
        def towards_object(origin: tuple[float, float, float]) -> Any:
            return mi.ScalarTransform4f().look_at(origin, target=(0, 0, 0), up=(0, 1, 0))

        light = mi.traverse(scene.emitters()[0])
        light["to_world"] = towards_object(_light_position(camera))
        light.update()
        sensor = mi.load_dict(
            {
                "type": "perspective",
                "fov": FIELD_OF_VIEW,
                "to_world": towards_object(camera),
                "film": {"type": "hdrfilm", "width": SIZE, "height": SIZE},
            }
        )
        radiance = mi.render(scene, sensor=sensor, spp=self.samples, seed=0)
        return np.array(mi.util.convert_to_bitmap(radiance))


def mean_spacing(points: Floats) -> float:
    """The mean distance from each distinct point to its nearest neighbour."""
    from scipy.spatial import KDTree

    distinct = np.unique(points, axis=0)
    distances, _ = KDTree(distinct).query(distinct, k=[2])
    return float(distances.mean())


def _light_position(camera: tuple[float, float, float]) -> tuple[float, float, float]:
    """55 degrees above the horizon and 30 to the camera's left: lights the top and both sides."""
    azimuth = np.arctan2(camera[0], camera[2]) - np.radians(30)
    return float(np.sin(azimuth)), float(np.tan(np.radians(55))), float(np.cos(azimuth))


def _scene(mi: ModuleType, points: Floats, radius: float) -> Any:
    grey = mi.load_dict({"type": "diffuse", "reflectance": REFLECTANCE})
    spheres = {
        f"point{index}": {"type": "sphere", "center": centre, "radius": radius, "bsdf": grey}
        for index, centre in enumerate(points.tolist())
    }
    return mi.load_dict(
        {
            "type": "scene",
            "integrator": {"type": "path", "max_depth": PATH_DEPTH},
            "light": {"type": "directional", "irradiance": IRRADIANCE},
            **spheres,
        },
        parallel=False,
    )


@cache
def _mitsuba() -> ModuleType:
    require_extra("raytrace", "ray tracing", "mitsuba")
    import mitsuba

    # The LLVM variants abort the process with some system LLVM builds.
    mitsuba.set_variant("scalar_rgb")
    return mitsuba
