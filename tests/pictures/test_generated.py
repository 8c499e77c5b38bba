import numpy as np
import pytest

from pointspeak.generated.assemblies import (
    FAMILIES,
    LOOSE,
    built,
    random_object,
    random_upright_object,
)
from pointspeak.generated.parts import band, bevelled, box, loft, slab, tube


def area(part):
    a, b, c = part.points[part.faces.T]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize(
    "part",
    [
        box(1, 2, 3),
        bevelled(1, 2, 3, 1e-6),
        slab([(0, 0), (1, 0), (1, 2), (0, 2)], 3),
        band([(0, 0), (1, 0)], [(0, 2), (1, 2)], 3),
        loft([(0, 0.5, 0, 2), (3, 0.5, 0, 2)], 4),
    ],
)
def test_each_way_to_make_a_box_gives_its_size_and_area(part):
    assert np.ptp(part.points, axis=0) == pytest.approx([1, 2, 3])
    assert area(part) == pytest.approx(22, rel=1e-4)


def test_a_slanted_tube_has_the_area_of_a_cylinder():
    assert area(tube([(0, 0, 0), (1, 2, 2)], 0.5, 128)) == pytest.approx(3.5 * np.pi, rel=1e-3)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_every_family_gives_sound_meshes(family):
    for seed in range(30):
        mesh = built(family, np.random.default_rng(seed))
        sides = np.ptp(mesh.points, axis=0)
        assert sides.max() == pytest.approx(1, abs=1e-5)
        assert sides.min() > 1e-3
        assert mesh.faces.dtype == np.int32
        assert 0 <= mesh.faces.min() < mesh.faces.max() < len(mesh.points)
        assert area(mesh) > 1e-3


def test_a_seed_gives_the_same_object_whatever_was_made_before():
    def made(seeds):
        return {seed: random_object(np.random.default_rng(seed)).points.tobytes() for seed in seeds}

    forward = made(range(100))
    assert forward == made(reversed(range(100)))
    assert len(set(forward.values())) == 100


def test_upright_objects_leave_out_the_families_with_no_up():
    rng, loose = np.random.default_rng(0), {family.__name__ for family in LOOSE}
    assert not loose & {random_upright_object(rng).name for _ in range(200)}
    assert loose <= {random_object(rng).name for _ in range(400)}
