import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pointspeak.embedders.geometry import describe_geometry
from pointspeak.generated.samples import samples
from pointspeak.sampling import surface_points


@pytest.fixture(scope="module")
def clouds():
    return [[surface_points(s, 1024, seed) for s in samples().values()] for seed in (0, 1)]


def test_turning_about_the_up_axis_moving_and_scaling_change_nothing(clouds):
    rng = np.random.default_rng(0)
    for points in clouds[0]:
        moved = Rotation.from_euler("y", rng.uniform(0, 7)).apply(points) * rng.uniform(0.1, 9) + 2
        assert describe_geometry(moved.astype("f")) @ describe_geometry(points) > 0.999


def test_another_sampling_of_a_shape_is_nearest_to_that_shape(clouds):
    first, second = (np.stack([describe_geometry(points) for points in c]) for c in clouds)
    assert list((first @ second.T).argmax(axis=1)) == list(range(len(first)))


@pytest.mark.parametrize("sides", [(1, 1, 1), (1, 0, 1), (0, 1, 0), (1, 0, 0), (0, 0, 0)])
@pytest.mark.parametrize("count", [1, 3, 13, 1024])
def test_flat_thin_and_tiny_clouds_give_a_unit_vector(sides, count):
    points = (np.random.default_rng(0).random((count, 3)) * sides).astype("f")
    assert np.linalg.norm(describe_geometry(points)) == pytest.approx(1, abs=1e-5)
