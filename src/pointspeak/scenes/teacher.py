"""What the image model sees in generated shapes, for a point network to imitate."""

from contextlib import closing
from dataclasses import dataclass

import numpy as np

from pointspeak.arrays import Floats, unit
from pointspeak.errors import ShapeError
from pointspeak.generated.assemblies import random_object
from pointspeak.pipeline import Pipeline
from pointspeak.pointnets.clouds import standard_cloud
from pointspeak.progress import track
from pointspeak.shape import Shape


@dataclass(frozen=True, slots=True, eq=False)
class Lessons:
    """`(k, n, 3)` standard clouds, and the centred `(k, dim)` features of their pictures."""

    clouds: Floats
    features: Floats


def teach(model: str, count: int, device: str) -> Lessons:
    """The shapes are the same in every run, so later runs find their features in the cache."""

    def as_cloud(mesh: Shape) -> Shape:
        return Shape(standard_cloud(mesh, "y"))

    meshes = (random_object(np.random.default_rng(number)) for number in range(count))
    pipeline = Pipeline("fast", model=model, device=device, up="y")
    clouds, features = [], []
    with closing(pipeline.stream(meshes, keep=as_cloud)) as results:
        for result in track(results, "Looking at generated shapes", count):
            if not isinstance(result, ShapeError) and result.kept:
                clouds.append(result.kept.points)
                features.append(result.embedding.views.mean(axis=(0, 1)))
    pooled = unit(np.stack(features))
    return Lessons(np.stack(clouds), pooled - pooled.mean(axis=0))
