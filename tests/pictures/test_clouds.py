import numpy as np
import pytest

from pointspeak.generated.assemblies import random_object
from pointspeak.generated.parts import cushion
from pointspeak.generated.samples import samples
from pointspeak.generated.scans import one_sided_scan, random_scan
from pointspeak.pose.frames import AXES
from pointspeak.render.camera import View
from pointspeak.render.shading import CLAY, METAL
from pointspeak.render.subject import Subject
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

SAMPLES = samples()


def picture(shape):
    return Subject.of(shape).standing(AXES["y"]).figure.draw(View(35, 25), METAL, 0.8)


def cloud(points, **parts):
    return Shape(np.asarray(points, np.float32), **parts)


def overlap(first, second):
    first, second = (p.min(axis=-1) < 240 for p in (first, second))
    return (first & second).sum() / (first | second).sum()


@pytest.mark.parametrize("name", ["chair", "table", "sofa", "lamp", "bottle"])
def test_a_sparse_cloud_is_drawn_like_its_mesh(name):
    mesh = SAMPLES[name]
    true, recovered = picture(mesh), picture(cloud(surface_points(mesh, 1024, seed=5)))
    assert overlap(true, recovered) > 0.8
    both = (true < 240) & (recovered < 240)
    assert np.abs(true.astype(int) - recovered)[both].mean() < 18
    assert (recovered[:8] == 255).all()


def test_order_repeats_and_units_do_not_change_the_picture():
    points = surface_points(SAMPLES["chair"], 1024)
    padded = np.random.default_rng(0).permutation(np.vstack([points, points[:500]]))
    assert (picture(cloud(padded * 1024)) == picture(cloud(points))).all()


@pytest.mark.parametrize("count", [1000, 30_000])
def test_strays_do_not_take_over_the_frame(count):
    rng, points = np.random.default_rng(1), surface_points(SAMPLES["sofa"], count)
    scattered = rng.uniform(-2, 2, (count // 50, 3))
    far_clump = rng.normal(0, 0.01, (count // 50, 3)) + np.array([40, 0, 3])
    noisy = np.vstack([points, scattered, far_clump])
    assert overlap(picture(cloud(noisy)), picture(cloud(points))) > 0.8


@pytest.mark.parametrize("slope", [0, 0.03])
def test_the_ground_does_not_take_over_the_frame(slope):
    rng, points = np.random.default_rng(2), surface_points(SAMPLES["chair"], 2000)
    x, z = rng.uniform(-1.2, 1.2, (2, 3000))
    ground = np.stack([x, rng.normal(-0.5, 0.003, 3000) + slope * x, z], axis=1)
    assert overlap(picture(cloud(np.vstack([points, ground]))), picture(cloud(points))) > 0.7


def test_point_colours_come_from_the_visible_side():
    points = surface_points(cushion(1, 1, 1, roundness=1).shape(), 5000)
    figure = (
        Subject.of(cloud(points, colors=np.zeros((5000, 3), np.uint8))).standing(AXES["y"]).figure
    )
    figure.cloud.colors[np.arange(5000), np.where(figure.cloud.points[:, 2] > 0, 0, 2)] = 255
    red, green, blue = (
        figure.draw(View(0, 0), CLAY, 0.8, painted=True)[80:140, 80:140].reshape(-1, 3).T
    )
    assert red.min() > 2.5 * max(green.max(), blue.max())


@pytest.mark.parametrize("azimuth", [30, 140, 290])
def test_a_scan_is_viewed_from_the_scanner(azimuth):
    side = View(azimuth, 25)
    scan = one_sided_scan(SAMPLES["sofa"], 1024, np.random.default_rng(0), side=side)
    standing = Subject.of(cloud(scan)).standing(AXES["y"])
    found = standing.rotation @ standing.scanner.rotation[:, 2]
    assert found @ side.rotation[:, 2] > np.cos(np.radians(35))


def test_a_whole_cloud_has_no_scanner():
    whole = cloud(surface_points(SAMPLES["sofa"], 1024))
    assert Subject.of(whole).standing(AXES["y"]).scanner is None


AWKWARD = {
    "two points": [[0, 0, 0], [1, 2, 3]],
    "three points": [[0, 0, 0], [1, 0, 0], [0, 1, 0]],
    "an upright line": np.outer(np.linspace(0, 1, 300), [0, 1, 0]),
    "a level grid": np.indices((20, 1, 20)).reshape(3, -1).T,
    "a filled cube": np.indices((12, 12, 12)).reshape(3, -1).T,
    "two tight clumps": np.random.default_rng(0).normal(0, 1e-4, (400, 3))
    + np.arange(400)[:, None] % 2,
    "specks": np.random.default_rng(0).random((300, 3)) * 1e-20,
    "light years": np.random.default_rng(0).random((300, 3)) * 1e25,
}


@pytest.mark.parametrize("name", AWKWARD)
def test_an_awkward_cloud_is_drawn(name):
    drawn = picture(cloud(AWKWARD[name]))
    assert 0 < (drawn < 255).mean() < 0.85


@pytest.mark.parametrize("seed", range(20))
def test_any_scan_of_any_generated_object_is_drawn_in_the_frame(seed):
    rng = np.random.default_rng([99, seed])
    drawn = picture(cloud(random_scan(random_object(rng), rng)[0]))
    assert (drawn < 240).any()
    assert (drawn[[0, -1]] == 255).all()
