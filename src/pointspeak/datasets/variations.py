"""Harder forms of a data set: sampled, scanned from one side, or in other poses."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from pointspeak.arrays import Floats
from pointspeak.datasets.dataset import Dataset, Item
from pointspeak.errors import UsageError
from pointspeak.io import load
from pointspeak.pose.frames import AXES, boxed, standing, turning
from pointspeak.sampling import surface_points, thinned
from pointspeak.shape import Axis, Shape, Up

type Pose = Literal["given", "turned", "any-axis", "random"] | Axis

SCAN_SAMPLES = 200_000
SCAN_CELL = 1 / 128
SCAN_ELEVATIONS = (10, 40)
SCAN_NOISE = 0.005


@dataclass(frozen=True, kw_only=True)
class Variation:
    """What is done to each object. Its random choices depend on the object's name alone.

    Attributes:
        points: Sample meshes, or thin clouds, to this many points.
        scan: Keep only what one viewpoint sees, with noise. For meshes, with `points`.
        pose: `turned` about the up axis by a random angle; laid so that a given axis, or
            `any-axis`, is up; or in a `random` orientation.
    """

    points: int | None = None
    scan: bool = False
    pose: Pose = "given"

    def apply(self, dataset: Dataset, seed: int = 0) -> Dataset:
        if self == Variation():
            return dataset
        if self.scan and (self.points is None or dataset.form != "meshes"):
            raise UsageError("--scan needs --points and a data set of meshes")
        if dataset.up == "auto":
            raise UsageError("a data set with no known up axis cannot be varied")
        items = [
            replace(item, source=partial(self._vary, item, dataset.up, seed))
            for item in dataset.items
        ]
        return replace(dataset, items=items, up=self._up(), form=self._form(dataset.form))

    def _up(self) -> Up:
        match self.pose:
            case "given" | "turned":
                return "y"
            case "any-axis" | "random":
                return "auto"
            case axis:
                return axis

    def _form(self, form: str) -> str:
        if self.points:
            form = f"{'scans of ' if self.scan else ''}{self.points:,} points"
        poses = {"given": "", "turned": ", turned", "any-axis": ", any axis up"}
        return form + {**poses, "random": ", random poses"}.get(self.pose, f", {self.pose} up")

    def _vary(self, item: Item, up: Axis, seed: int) -> Shape:
        rng = np.random.default_rng(item.seed("variation", seed))
        shape = load(item.source())
        shape = replace(shape, points=boxed(shape.points @ standing(AXES[up])))
        if self.points:
            sampling = item.seed("points", seed)
            if self.scan:
                surface = surface_points(shape, max(SCAN_SAMPLES, 20 * self.points), sampling)
                shape = Shape(thinned(one_sided_scan(surface, rng), self.points, sampling))
            else:
                shape = Shape(surface_points(shape, self.points, sampling))
        return replace(shape, points=boxed(shape.points @ self._rotation(rng)), name=item.id)

    def _rotation(self, rng: np.random.Generator) -> Floats:
        """The R for which `points @ R` are Y-up points in this pose."""
        match self.pose:
            case "given":
                return np.eye(3, dtype=np.float32)
            case "turned":
                return turning(1, rng.uniform(0, 360))
            case "any-axis":
                return standing(list(AXES.values())[rng.integers(len(AXES))]).T
            case "random":
                from scipy.spatial.transform import Rotation

                return Rotation.random(rng=rng).as_matrix().astype(np.float32)
            case axis:
                return standing(AXES[axis]).T


def one_sided_scan(surface: Floats, rng: np.random.Generator) -> Floats:
    """What a distant scanner above the horizon sees of `(n, 3)` dense, boxed, Y-up points."""
    view = turning(1, rng.uniform(0, 360)) @ turning(0, rng.uniform(*SCAN_ELEVATIONS))
    seen = surface @ view
    side = round(2 / SCAN_CELL)
    beams = ((seen[:, :2] + 1) / SCAN_CELL).astype(np.intp) @ (side, 1)
    nearest = np.full(side * side, -np.inf, np.float32)
    np.maximum.at(nearest, beams, seen[:, 2])
    # One cell of depth behind each first hit, so grazing faces get few points, as in real scans.
    visible = surface[seen[:, 2] >= nearest[beams] - SCAN_CELL]
    return visible + rng.normal(0, SCAN_NOISE, visible.shape).astype(np.float32)
