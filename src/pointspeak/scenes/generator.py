"""Scenes of one or two objects, each with the sentence that describes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pointspeak.arrays import Floats, Indices
from pointspeak.pointnets.clouds import QUARTER_TURNS, boxed_columns
from pointspeak.scenes.objects import Clouds
from pointspeak.scenes.settings import Settings

# Lengths are in longest sides of an ordinary object.
CLOSE_GAP = (0.05, 0.15)
APART_GAP = (0.5, 1.0)
STRETCH = 0.15
JITTER = 0.004


@dataclass(frozen=True, slots=True)
class Template:
    """A sentence about `{a}` and `{b}`: the first object's size, and its place by the second."""

    text: str
    size: Literal["small", "ordinary", "big"] = "ordinary"
    place: Literal["alone", "apart", "close", "on", "under"] = "alone"

    @property
    def between_classes(self) -> bool:
        return "{b}" in self.text


TEMPLATES = (
    Template("This is a {a}."),
    Template("A big {a}.", "big"),
    Template("A small {a}.", "small"),
    Template("Two {plural}.", place="apart"),
    Template("Two close {plural}.", place="close"),
    Template("A {a} is close to {b}.", place="close"),
    Template("A big {a} is close to {b}.", "big", "close"),
    Template("A small {a} is close to {b}.", "small", "close"),
    Template("{a} is on {b}.", place="on"),
    Template("{a} is under {b}.", place="under"),
)


@dataclass(frozen=True, slots=True)
class Plan:
    """What a scene shows: a template, and the numbers of its two classes, which may be equal."""

    template: Template
    first: int
    second: int

    def sentence(self, classes: Sequence[str], *, prompts: bool = True) -> str:
        """Without `prompts`, only the class's name, or both names."""
        a, b = classes[self.first], classes[self.second]
        if not prompts:
            return f"{a} {b}" if self.template.between_classes else a
        plural = a + ("es" if a.endswith(("ss", "x", "ch", "sh")) else "" if a[-1] == "s" else "s")
        return self.template.text.format(a=a, b=b, plural=plural)


class SceneGenerator:
    """Draws scenes from labelled clouds. All chance comes from the generators that it is given.

    Args:
        clouds: `(objects, n, 3)` standard clouds.
        targets: `(objects,)` class numbers; every class from 0 up has an object.
        plans: The scenes that can be drawn; see `all_plans`.
        alpha: The sizes of small and big objects.
        plain_share: The share of plain objects; without it, all templates are equally likely.
    """

    def __init__(
        self,
        clouds: Floats,
        targets: Indices,
        plans: Sequence[Plan],
        alpha: tuple[float, float],
        plain_share: float | None = None,
    ) -> None:
        self.clouds, self.plans = clouds, plans
        sizes = {"small": alpha[0], "ordinary": 1, "big": alpha[1]}
        self._sizes = np.array([sizes[plan.template.size] for plan in plans], np.float32)
        self._places = np.array([plan.template.place for plan in plans])
        self._classes = np.array([(plan.first, plan.second) for plan in plans])
        self._by_class = np.argsort(targets, kind="stable")
        self._counts = np.bincount(targets)
        templates = np.array([TEMPLATES.index(plan.template) for plan in plans])
        # Neither a template's number of sentences nor a class's number of objects counts.
        odds = 1 / np.bincount(templates)[templates]
        if plain_share and templates.any():
            odds[templates == 0] *= odds[templates > 0].sum() * plain_share / (1 - plain_share)
        self._chances = odds / odds.sum()

    def draw(self, count: int, points: int, rng: Generator) -> tuple[Floats, NDArray[np.int64]]:
        """`(count, points, 3)` scenes, and their `(count,)` positions in `plans`."""
        plans = rng.choice(len(self.plans), count, p=self._chances)
        return self.build(plans, points, rng), plans

    def build(self, plans: NDArray[np.int64], points: int, rng: Generator) -> Floats:
        """The scenes of these plans. Of two objects, the first has the even-numbered points."""
        classes = self._classes[plans]
        starts = np.cumsum(self._counts) - self._counts
        objects = self._by_class[starts[classes] + rng.integers(self._counts[classes])]
        sizes, places = self._sizes[plans, None, None], self._places[plans]
        alone, paired = places == "alone", places != "alone"
        scenes = np.empty((len(plans), 3, points), np.float32)
        scenes[alone] = sizes[alone] * augmented(self.clouds, objects[alone, 0], points, rng)
        first = sizes[paired] * augmented(self.clouds, objects[paired, 0], (points + 1) // 2, rng)
        second = augmented(self.clouds, objects[paired, 1], points // 2, rng)
        first += _shifts(first, second, places[paired], rng)[:, :, None]
        scenes[paired, :, ::2], scenes[paired, :, 1::2] = first, second
        scenes -= (scenes.min(axis=2, keepdims=True) + scenes.max(axis=2, keepdims=True)) / 2
        return np.ascontiguousarray(scenes.swapaxes(1, 2))


def scenes_of(train: Clouds, settings: Settings) -> tuple[SceneGenerator, list[str]]:
    """The run's generator, and the sentence of each of its plans."""
    # Drawn apart from the seed, so that all runs share their cached sentences.
    rng = np.random.default_rng(0)
    plans = all_plans(
        len(train.classes), scenes=settings.scenes, partners=settings.partners, rng=rng
    )
    sentences = [plan.sentence(train.classes, prompts=settings.prompts) for plan in plans]
    generator = SceneGenerator(
        train.points, train.targets, plans, settings.alpha, settings.plain_share
    )
    return generator, sentences


def all_plans(classes: int, *, scenes: bool, partners: int, rng: Generator) -> list[Plan]:
    """Every scene that can be drawn; the first `classes` of them are the plain objects.

    Args:
        classes: How many classes there are.
        scenes: If False, only the plain objects.
        partners: With how many other classes, at most, each class shares scenes.
        rng: Chooses those classes.
    """
    others = [
        rng.permutation(np.delete(np.arange(classes), first))[:partners].tolist()
        for first in range(classes)
    ]
    return [
        Plan(template, first, second)
        for template, first in product(TEMPLATES if scenes else TEMPLATES[:1], range(classes))
        for second in (others[first] if template.between_classes else [first])
    ]


def augmented(clouds: Floats, objects: NDArray[np.int64], points: int, rng: Generator) -> Floats:
    """`(objects, 3, points)`: thinned, stretched, mirrored, turned and jittered; then boxed."""
    count, stored = len(objects), clouds.shape[1]
    chosen = objects[:, None] * stored + rng.permutation(stored)[:points]
    columns = clouds.reshape(-1, 3).take(chosen, axis=0).swapaxes(1, 2)
    stretch = np.exp(rng.uniform(-STRETCH, STRETCH, (count, 1, 3))).astype(np.float32)
    stretch[:, 0, 0] *= rng.choice([-1, 1], count)
    columns = (QUARTER_TURNS[rng.integers(4, size=count)] * stretch) @ columns
    return boxed_columns(columns + JITTER * rng.standard_normal(columns.shape, np.float32))


def _shifts(first: Floats, second: Floats, places: NDArray[np.str_], rng: Generator) -> Floats:
    """`(k, 3)`: how far to move each first object. Both are `(k, 3, n)`, centred."""
    angles = rng.uniform(0, 2 * np.pi, len(places))
    ways = np.stack([np.cos(angles), 0 * angles, np.sin(angles)], axis=1).astype(np.float32)
    gaps = rng.uniform(*np.where((places == "apart")[:, None], APART_GAP, CLOSE_GAP).T)
    reach = (ways[:, None] @ second).max(axis=(1, 2)) - (ways[:, None] @ first).min(axis=(1, 2))
    beside = ways * (reach + gaps)[:, None]
    beside[:, 1] = second[:, 1].min(axis=1) - first[:, 1].min(axis=1)

    upward = np.where(places == "on", 1, -1)[:, None]
    stacked = _tip(second, upward) - _tip(first, -upward)
    return np.where(np.isin(places, ("on", "under"))[:, None], stacked, beside).astype(np.float32)


def _tip(objects: Floats, upward: NDArray[np.int64]) -> Floats:
    """`(k, 3)`: each object's highest or lowest point; of nearly equal ones, the most central."""
    x, y, z = objects.swapaxes(0, 1)
    return objects[np.arange(len(objects)), :, (upward * y - 0.03 * np.hypot(x, z)).argmax(axis=1)]
