"""Each scene's geometry is what its sentence says."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from pointspeak.pointnets.clouds import standard_cloud
from pointspeak.scenes.generator import SceneGenerator, all_plans
from pointspeak.shape import Shape

CLASSES = ("ball", "bench", "mast")
ALPHA = (0.3, 3.0)


@pytest.fixture(scope="module")
def generator():
    rng = np.random.default_rng(0)
    ball = rng.normal(size=(500, 3))
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    shapes = (rng.random((500, 3)) * (1, 9, 1), ball, rng.random((500, 3)) * (4, 1, 2))
    clouds = np.stack([standard_cloud(Shape(points.astype("f")), "y") for points in shapes])
    plans = all_plans(3, scenes=True, partners=9, rng=rng)
    return SceneGenerator(clouds, np.array([2, 0, 1]), plans, ALPHA)


def scenes(generator, sentence):
    number = [plan.sentence(CLASSES) for plan in generator.plans].index(sentence)
    return generator.build(np.full(12, number), 256, np.random.default_rng(1))


def size(points):
    return np.ptp(points, axis=0).max()


def kind(points):
    height = np.ptp(points[:, 1]) / size(points)
    width = np.ptp(points[:, ::2], axis=0).max() / size(points)
    return "mast" if width < 0.3 else "bench" if height < 0.45 else "ball"


def gap(first, second):
    """The widest level corridor between two objects."""
    angles = np.linspace(0, 2 * np.pi, 720)
    ways = np.stack([np.cos(angles), 0 * angles, np.sin(angles)])
    return ((first @ ways).min(axis=0) - (second @ ways).max(axis=0)).max()


def test_the_sentences_are_the_papers_ten(generator):
    plans = [p for p in generator.plans if p.first == 1 and p.second != 2]
    assert [plan.sentence(CLASSES) for plan in plans] == [
        "This is a bench.",
        "A big bench.",
        "A small bench.",
        "Two benches.",
        "Two close benches.",
        "A bench is close to ball.",
        "A big bench is close to ball.",
        "A small bench is close to ball.",
        "bench is on ball.",
        "bench is under ball.",
    ]
    assert {plan.sentence(CLASSES, prompts=False) for plan in plans} == {"bench", "bench ball"}


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize(("words", "wanted"), [("This is a", 1), ("A big", 3), ("A small", 0.3)])
def test_one_object_has_its_class_and_size(generator, name, words, wanted):
    for scene in scenes(generator, f"{words} {name}."):
        assert (kind(scene), size(scene)) == (name, pytest.approx(wanted, rel=1e-5))


@pytest.mark.parametrize(
    ("sentence", "kinds", "wanted", "close"),
    [
        ("Two masts.", ("mast", "mast"), 1, False),
        ("Two close balls.", ("ball", "ball"), 1, True),
        ("A mast is close to ball.", ("mast", "ball"), 1, True),
        ("A big mast is close to ball.", ("mast", "ball"), 3, True),
        ("A small bench is close to ball.", ("bench", "ball"), 0.3, True),
    ],
)
def test_objects_side_by_side_share_a_floor_and_do_not_meet(
    generator, sentence, kinds, wanted, close
):
    for scene in scenes(generator, sentence):
        first, second = scene[::2], scene[1::2]
        assert (kind(first), kind(second)) == kinds
        assert (size(first), size(second)) == pytest.approx((wanted, 1), rel=1e-5)
        assert first[:, 1].min() == pytest.approx(second[:, 1].min(), abs=1e-5)
        assert 0.04 < gap(first, second) < 0.35 if close else gap(first, second) > 0.49


@pytest.mark.parametrize(("a", "b"), [("ball", "bench"), ("mast", "ball"), ("bench", "mast")])
@pytest.mark.parametrize("word", ["on", "under"])
def test_on_is_above_and_touching(generator, a, word, b):
    for scene in scenes(generator, f"{a} is {word} {b}."):
        first, second = scene[::2], scene[1::2]
        upper, lower = (first, second) if word == "on" else (second, first)
        assert (kind(first), kind(second)) == (a, b)
        assert upper[:, 1].min() > lower[:, 1].max() - 0.03
        assert cdist(upper, lower).min() < 1e-5


def test_a_seed_decides_the_scenes_and_templates_are_equally_likely(generator):
    first, again, other = (generator.draw(2000, 33, np.random.default_rng(s)) for s in (5, 5, 6))
    assert first[0].shape == (2000, 33, 3)
    assert np.array_equal(first[0], again[0])
    assert not np.array_equal(first[0], other[0])
    _, counts = np.unique([generator.plans[n].template.text for n in first[1]], return_counts=True)
    assert counts == pytest.approx([200] * 10, abs=50)


def test_plain_objects_can_have_a_larger_share(generator):
    plans = generator.plans
    mostly_plain = SceneGenerator(generator.clouds, np.arange(3), plans, ALPHA, plain_share=0.75)
    _, drawn = mostly_plain.draw(2000, 32, np.random.default_rng(0))
    assert np.mean(drawn < len(CLASSES)) == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    ("on", "partners", "count"), [(False, 9, 6), (True, 0, 30), (True, 2, 90), (True, 9, 180)]
)
def test_ablations_leave_out_their_scenes(on, partners, count):
    plans = all_plans(6, scenes=on, partners=partners, rng=np.random.default_rng(0))
    assert len(set(plans)) == len(plans) == count
    assert all((p.first != p.second) == p.template.between_classes for p in plans)
