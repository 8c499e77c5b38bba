from collections import Counter

import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import pdist

from pointspeak.datasets import Dataset, Item, Variation
from pointspeak.datasets.variations import one_sided_scan
from pointspeak.errors import UsageError
from pointspeak.io import load
from pointspeak.pose.frames import upright_points

# Its tip, the last vertex, is far up the Z axis.
SPIRE = trimesh.Trimesh(
    [[0, 0, 0], [2, 0, 0], [0, 1, 0], [0.5, 0.3, 8]],
    [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]],
    process=False,
)


def spires(sizes):
    items = [
        Item(f"{label}{number}", label, lambda: load(SPIRE))
        for label, size in sizes.items()
        for number in range(size)
    ]
    return Dataset(tuple(sizes), items, "z", "meshes")


def ids(dataset):
    return {item.id for item in dataset.items}


@pytest.mark.parametrize("seed", range(3))
def test_subsets_are_stratified_nested_and_independent_of_order(seed):
    whole = spires({"a": 40, "b": 9, "c": 1})
    quarter = whole.subset(fraction=0.25, seed=seed)
    assert Counter(item.label for item in quarter.items) == {"a": 10, "b": 3, "c": 1}
    three = whole.subset(per_class=3, seed=seed)
    assert len(three) == 7
    assert ids(three) < ids(quarter)
    assert ids(whole.with_items(whole.items[::-1]).subset(per_class=3, seed=seed)) == ids(three)
    assert ids(whole.subset(per_class=3, seed=seed + 1)) != ids(three)


@pytest.mark.parametrize("pose", ["turned", "x", "y", "z", "-x", "-y", "-z"])
def test_a_posed_set_knows_its_up_axis(pose):
    posed = Variation(pose=pose).apply(spires({"a": 1}))
    assert posed.up == ("y" if pose == "turned" else pose)
    heights = upright_points(posed.items[0].source().points, posed.up)[:, 1]
    assert heights == pytest.approx([-0.5, -0.5, -0.5, 0.5], abs=1e-5)


@pytest.mark.parametrize("pose", ["turned", "any-axis", "random"])
def test_random_poses_are_rigid_repeatable_and_differ_between_objects(pose):
    first, again = (Variation(pose=pose).apply(spires({"a": 8})) for _ in range(2))
    assert (first.up == "auto") == (pose != "turned")
    posed = np.stack([item.source().points for item in first.items])
    assert np.array_equal(posed[3], again.items[3].source().points)
    assert len(np.unique(posed.round(3), axis=0)) > 2
    for points in posed:
        scale = pdist(points) / pdist(SPIRE.vertices)
        assert scale == pytest.approx(scale[0], rel=1e-4)
        assert np.linalg.det(points[1:] - points[0]) > 0  # not mirrored


@pytest.mark.parametrize("scan", [False, True])
def test_meshes_become_clouds_of_the_size_asked_for(scan):
    shape = Variation(points=500, scan=scan).apply(spires({"a": 1})).items[0].source()
    assert (shape.kind, shape.points.shape) == ("points", (500, 3))
    assert np.ptp(shape.points, axis=0).argmax() == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_scan_sees_the_near_upper_half_of_a_sphere_with_noise(seed):
    rng = np.random.default_rng(seed)
    sphere = rng.normal(size=(200_000, 3)).astype(np.float32)
    sphere *= 0.5 / np.linalg.norm(sphere, axis=1, keepdims=True)
    scan = one_sided_scan(sphere, rng)
    towards = scan.mean(axis=0) / np.linalg.norm(scan.mean(axis=0))
    assert 9 < np.degrees(np.arcsin(towards[1])) < 41
    assert (scan @ towards < -0.05).mean() < 0.01
    assert 0.25 < len(scan) / len(sphere) < 0.5
    assert np.linalg.norm(scan, axis=1).std() == pytest.approx(0.005, rel=0.05)


def test_a_scan_needs_a_number_of_points():
    with pytest.raises(UsageError, match="--points"):
        Variation(scan=True).apply(spires({"a": 1}))
