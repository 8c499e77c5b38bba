import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

from pointspeak.embedders.published import PublishedEmbedder
from pointspeak.errors import ModelError, UsageError
from pointspeak.pose.frames import boxed
from pointspeak.render import raytraced
from pointspeak.render.depth import DepthMaps
from pointspeak.render.projection import RealisticProjection
from pointspeak.render.raytraced import RayTracer, mean_spacing
from pointspeak.shape import Shape


def cloud(seed, count=300):
    rng = np.random.default_rng(seed)
    return boxed((rng.random((count, 3)) * rng.uniform(0.1, 1, 3)).astype(np.float32))


@pytest.fixture(scope="module")
def dense_projection():
    return runpy.run_path(Path(__file__).parents[2] / "benchmarks/plain_pointclip.py")["project"]


@pytest.mark.parametrize(("seed", "count"), [(0, 1024), (1, 300), (2, 13)])
def test_projection_equals_the_dense_tensor_method(dense_projection, seed, count):
    points = cloud(seed, count)
    expected = 255 * dense_projection(points).numpy()[:, 0, ..., None]
    pictures = RealisticProjection().draw(points)
    assert pictures.shape == (10, 224, 224, 3)
    # Rounding may put a point on a cell's border into the next cell.
    assert (np.abs(pictures - expected) > 0.6).mean() < 1e-3


def test_a_depth_map_has_each_point_at_its_perspective_place():
    points = np.float32([[0.05, 0.5, 0], [-0.05, -0.5, 0]])
    front = DepthMaps().draw(points)[0, :112, :, 0]
    x, y, _ = points[0] / np.linalg.norm(points[0]) / 1.6
    row, column = np.unravel_index(front.argmax(), front.shape)
    assert (row, column) == pytest.approx((112 * (1 - y), 112 * (1 + x)), abs=2)
    assert 0.5 * 255 * 1.6 / 2.6 < front.max() <= 255 * 1.6 / 2.6
    assert np.count_nonzero(front) <= 16


def test_spacing_ignores_repeated_points():
    line = np.float32([[0, 0, 0], [1, 0, 0], [4, 0, 0], [4, 0, 0]])
    assert mean_spacing(line) == pytest.approx((1 + 1 + 3) / 3)


def test_a_ray_traced_sphere_has_the_size_that_the_camera_gives_it():
    # Two spheres so close that they look like one, of radius 0.4.
    points = np.float32([[0, 0.0005, 0], [0, -0.0005, 0]])
    pictures = RayTracer(samples=2, radius_factor=400).draw(points)
    assert pictures.shape == (4, 224, 224, 3)
    radius = 112 * np.tan(np.arcsin(0.4 / np.sqrt(3 * 2.5**2))) / np.tan(np.radians(12.5))
    for picture in pictures[..., 0]:
        assert np.nonzero(picture > 100)[0].min() == pytest.approx(112 - radius, abs=2)
        assert picture[0, 0] == 0
        # The light follows the camera: above it and to its left.
        assert picture[90, 95] > 230
        assert picture[134, 130] < 200


def test_ray_tracing_repeats_itself():
    tracer = RayTracer(samples=1)
    first, second = (tracer.draw(cloud(0, 50)).astype(int) for _ in range(2))
    assert np.abs(first - second).max() <= 1


@pytest.mark.parametrize(
    "options", [{"samples": 0}, {"radius_factor": 0}, {"radius_factor": np.nan}]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(UsageError):
        RayTracer(**options)


def test_a_missing_mitsuba_says_what_to_install(monkeypatch):
    raytraced._mitsuba.cache_clear()
    monkeypatch.setitem(sys.modules, "mitsuba", None)
    with pytest.raises(ModelError, match=r"\[raytrace\]"):
        RayTracer().draw(cloud(0))


def test_the_embedder_stands_a_shape_up_and_its_key_covers_the_settings():
    class Brightness:
        key = "brightness"

        def encode_images(self, images):
            return images.mean(axis=(1, 2))[:, None]

    upright = cloud(3)
    embedder = PublishedEmbedder(Brightness(), RealisticProjection())
    z_up = Shape(upright[:, [0, 2, 1]] * np.float32([7, -7, 7]))
    expected = RealisticProjection().draw(upright).mean(axis=(1, 2))
    assert embedder.embed(z_up, "z").views[:, 0] == pytest.approx(expected, abs=0.1)
    renderers = [RayTracer(), RayTracer(8), RayTracer(radius_factor=2.5), DepthMaps()]
    assert len({PublishedEmbedder(Brightness(), renderer).key for renderer in renderers}) == 4
