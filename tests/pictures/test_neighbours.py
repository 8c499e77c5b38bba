import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import KDTree

from pointspeak.pose.neighbours import Neighbours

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


def test_nothing_is_found_beyond_the_limit():
    points, places = np.random.default_rng(2).random((2, 500, 3), np.float32)
    expected, found = KDTree(points).query(places, 3, distance_upper_bound=0.1)
    distances, indices = Neighbours.among(points).nearest(places, 3, limit=0.1)
    assert_allclose(distances, np.minimum(expected, 0.1), rtol=1e-5)
    assert (indices == np.where(found < len(points), found, -1)).all()
