"""The files that the speed benchmarks read."""

import shutil
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import trimesh

from pointspeak.datasets import open_dataset
from pointspeak.generated.samples import samples
from pointspeak.prompts.vocabulary import EVERYDAY_OBJECTS
from pointspeak.sampling import surface_points

SMALL_FILE_POINTS = 2048


def benchmark_objects(dataset: str, data: str, count: int) -> dict[str, object]:
    """Write a seeded random choice of a data set's objects as files."""
    whole = open_dataset(dataset, "report", Path(data))
    chosen = sorted(whole.items, key=lambda item: item.seed("speed"))[:count]
    files = []
    for item in chosen:
        if isinstance(source := item.source(), Path):
            files.append(shutil.copy(source, item.id + source.suffix))
        else:
            files.append(f"{dataset}-{len(files)}.ply")
            trimesh.PointCloud(source.points).export(files[-1])
    truth = [item.label for item in chosen]
    return {"files": files, "truth": truth, "labels": whole.classes, "up": whole.up}


def small_files(folder: str, count: int, seed: int) -> None:
    """Clouds of the demo shapes, each stretched and sampled differently."""
    rng = np.random.default_rng(seed)
    Path(folder).mkdir()
    for number, shape in enumerate(islice(cycle(samples().values()), count)):
        points = surface_points(shape, SMALL_FILE_POINTS, number) * rng.uniform(0.7, 1.3, 3)
        trimesh.PointCloud(points).export(f"{folder}/{number:05}.ply")


def example_copies(folder: str, originals: str, count: int, classes: int) -> None:
    """`folder/<label>/`, filled by linking the files in `originals` over and over."""
    files = sorted(Path(originals).iterdir())
    for number in range(count):
        target = Path(folder, EVERYDAY_OBJECTS[number % classes], f"{number}.ply")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.hardlink_to(files[number % len(files)])


def label_file(path: str, count: int) -> None:
    kinds = ("small", "large", "old", "wooden", "metal", "plastic", "broken", "folded")
    labels = (f"{kind} {name}" for kind in kinds for name in EVERYDAY_OBJECTS)
    Path(path).write_text("\n".join(islice(labels, count)))


def large_cloud(path: str, count: int) -> None:
    shape = next(iter(samples().values()))
    trimesh.PointCloud(surface_points(shape, count)).export(path)


def large_mesh(path: str, count: int) -> None:
    """A vase of about `count` faces."""
    rings = round(np.sqrt(count / 2))
    height = np.linspace(0, 1, rings + 1)
    profile = np.column_stack([0.2 + 0.1 * np.sin(7 * height), height])
    upright = trimesh.transformations.rotation_matrix(-np.pi / 2, [1, 0, 0])
    trimesh.creation.revolve(profile, sections=rings, transform=upright, process=False).export(path)
