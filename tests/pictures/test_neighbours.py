import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

from pointspeak.pose.neighbours import Neighbours
from pointspeak.pose.sketch import Sketch, near_point

RNG = np.random.default_rng(0)
CLOUDS = {
    "a blob": RNG.normal(size=(3000, 3)),
    "a grid, full of ties": np.indices((30, 1, 30)).reshape(3, -1).T,
    "repeats": RNG.random((5, 3)).repeat(100, axis=0),
    "a clump and far strays": RNG.normal(size=(900, 3)) * np.repeat([[1e-4], [50]], [880, 20], 0),
    "ever closer points": np.outer(0.8 ** np.arange(150), [1, 2, 3]),
    "fewer than are asked for": RNG.random((3, 3)),
    "one point": np.ones((1, 3)),
}


@pytest.mark.parametrize("name", CLOUDS)
@pytest.mark.parametrize("count", [1, 8, 20])
def test_neighbours_agree_with_scipy(name, count):
    points = CLOUDS[name].astype(np.float32)
    places = np.vstack([points, np.random.default_rng(1).normal(size=(200, 3))], dtype=np.float32)
    expected, _ = KDTree(points).query(places, range(1, min(count, len(points)) + 1))

    distances, indices = Neighbours.among(points).nearest(places, count)

    assert_allclose(distances, expected, rtol=1e-5)
    assert_allclose(np.linalg.norm(points[indices] - places[:, None], axis=2), expected, rtol=1e-5)
    assert np.diff(np.sort(indices)).all()


def test_a_sketchs_table_gives_a_point_within_a_cell_of_the_nearest():
    rng, diagonal = np.random.default_rng(3), 1.4 / 64 * 3**0.5
    points = rng.uniform(-0.5, 0.5, (1500, 3)).astype(np.float32)
    places = points + rng.uniform(-0.02, 0.02, points.shape)
    table = Sketch.of(points).table
    found = np.array([near_point(table, *place) for place in places])
    expected, nearest = KDTree(points).query(places)
    assert (np.linalg.norm(points[found] - places, axis=1) < expected + diagonal).all()
    assert (found == nearest).mean() > 0.9
    assert near_point(table, 0.68, 0.0, 0.0) == near_point(table, 5.0, 0.0, 0.0) == -1


def test_nothing_is_found_beyond_the_limit():
    points, places = np.random.default_rng(2).random((2, 500, 3), np.float32)
    expected, found = KDTree(points).query(places, 3, distance_upper_bound=0.1)
    distances, indices = Neighbours.among(points).nearest(places, 3, limit=0.1)
    assert_allclose(distances, np.minimum(expected, 0.1), rtol=1e-5)
    assert (indices == np.where(found < len(points), found, -1)).all()
