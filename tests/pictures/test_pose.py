from itertools import product

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from pointspeak.generated.samples import samples
from pointspeak.pose.candidates import candidate_frames
from pointspeak.pose.clutter import above_ground, object_points
from pointspeak.pose.frames import AXES, boxed, standing, upright_points
from pointspeak.pose.geometric import likely_up, ranked_ups
from pointspeak.pose.groups import point_groups
from pointspeak.pose.heading import posed
from pointspeak.pose.sketch import Sketch, fit_plane
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

CLOUDS = {name: surface_points(mesh, 1024, seed=3) for name, mesh in samples().items()}


def turned(points, rotation):
    return boxed((points @ rotation).astype(np.float32))


@pytest.mark.parametrize("axis", AXES)
def test_an_axis_is_stood_up_without_mirroring(axis):
    assert np.linalg.det(standing(AXES[axis])) == pytest.approx(1)
    assert upright_points(np.stack([0 * AXES[axis], 7 * AXES[axis]]), axis)[1].tolist() == [
        0,
        0.5,
        0,
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_fitted_plane_agrees_with_the_singular_vectors(seed):
    rng = np.random.default_rng(seed)
    points = (
        Rotation.random(rng=rng).apply(rng.normal(0, [1, 0.7, 0.1], (12, 3))).astype(np.float32)
    )
    plane = np.empty(6, np.float32)
    fit_plane(points, np.arange(12, dtype=np.int32), plane)
    assert abs(plane[3:] @ np.linalg.svd(points - points.mean(axis=0))[2][2]) > 0.9999


@pytest.mark.parametrize("name", ["chair", "sofa", "airplane"])
@pytest.mark.parametrize("degrees", [17, 131, 260])
def test_the_heading_does_not_depend_on_the_file(name, degrees):
    turn = Rotation.from_euler("y", degrees, degrees=True).as_matrix()
    pose = posed(Sketch.of(turned(CLOUDS[name], turn)), AXES["y"])
    # The samples face +Z, with their high side at the back.
    assert turn @ pose.rotation == pytest.approx(np.eye(3), abs=0.02)


@pytest.mark.parametrize(("name", "axes"), [("chair", {0}), ("table", {0, 2}), ("airplane", {0})])
def test_only_true_mirror_planes_are_found(name, axes):
    mirrors = posed(Sketch.of(CLOUDS[name]), AXES["y"]).mirrors
    assert set(mirrors) == axes
    assert list(mirrors.values()) == pytest.approx([0] * len(axes), abs=0.006)


def test_a_helix_has_no_mirror_plane():
    angles = np.random.default_rng(0).uniform(0, 10, 800)
    helix = np.stack([np.cos(angles), angles / 4, np.sin(angles)], axis=1)
    assert not posed(Sketch.of(turned(helix, np.eye(3))), AXES["y"]).mirrors


@pytest.mark.parametrize("name", ["chair", "table", "sofa", "lamp", "bottle", "airplane"])
@pytest.mark.parametrize("seed", range(3))
def test_up_is_among_the_candidates_in_any_pose(name, seed):
    rotation = Rotation.random(rng=seed).as_matrix()
    frames, _ = candidate_frames(Sketch.of(turned(CLOUDS[name], rotation)))
    assert np.abs(frames @ rotation[1]).max() > np.cos(np.radians(10))


# A lamp or a bottle on its head is too plausible to outweigh the usual axes.
@pytest.mark.parametrize(
    ("name", "axis"),
    [*product(["chair", "table", "sofa"], AXES), *product(["lamp", "bottle"], "yz")],
)
def test_geometry_alone_finds_which_axis_is_up(name, axis):
    assert likely_up(Shape(7 * CLOUDS[name] @ standing(AXES[axis]).T + 40)) == axis


@pytest.mark.parametrize("name", ["chair", "table", "lamp", "airplane"])
@pytest.mark.parametrize("seed", range(3))
def test_geometry_alone_ranks_up_first_in_any_pose(name, seed):
    rotation = Rotation.random(rng=seed).as_matrix()
    ups, _ = ranked_ups(Sketch.of(turned(CLOUDS[name], rotation)))
    assert ups[0] @ rotation[1] > np.cos(np.radians(20))
    assert (np.triu(ups @ ups.T, 1) < np.cos(np.radians(5))).all()


@pytest.mark.parametrize("count", [3, 13, 200, 1024])
def test_groups_are_nearest_neighbours_of_spread_centres(count):
    points = np.random.default_rng(count).random((count, 3), np.float32)
    groups, points = point_groups(points), points - points.mean(axis=0)
    centres, size = groups[:, 0], min(count, groups.shape[1])
    nearest, _ = KDTree(points).query(centres, size)
    reach = np.linalg.norm(groups[:, :size] - centres[:, None], axis=2)
    assert reach == pytest.approx(nearest, abs=1e-6)
    # No point is farther from the centres than they are from each other.
    assert KDTree(centres).query(points)[0].max() <= pdist(centres).min() + 1e-6


@pytest.mark.parametrize("name", CLOUDS)
def test_a_clean_object_loses_no_points(name):
    assert object_points(CLOUDS[name], Sketch.of(CLOUDS[name])).all()
    assert above_ground(CLOUDS[name]).all()
