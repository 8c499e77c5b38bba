import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pointspeak.generated.samples import samples
from pointspeak.pose.candidates import up_candidates
from pointspeak.pose.clutter import above_ground, object_points
from pointspeak.pose.frames import AXES, boxed, standing, upright_points
from pointspeak.pose.heading import posed
from pointspeak.pose.sketch import Sketch, fit_plane
from pointspeak.sampling import surface_points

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
    candidates, _ = up_candidates(Sketch.of(turned(CLOUDS[name], rotation)))
    assert (candidates @ rotation[1]).max() > np.cos(np.radians(10))


@pytest.mark.parametrize("name", CLOUDS)
def test_a_clean_object_loses_no_points(name):
    assert object_points(CLOUDS[name], Sketch.of(CLOUDS[name])).all()
    assert above_ground(CLOUDS[name]).all()
