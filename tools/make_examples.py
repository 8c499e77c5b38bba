"""Make the examples that the surface network learns from. All are generated shapes.

    uv run tools/make_examples.py WORK_DIR

An object takes 1.8 MB. A stopped run goes on where it was.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import cyclopts
import numpy as np
from threadpoolctl import threadpool_limits

from pointspeak.arrays import unit
from pointspeak.generated.assemblies import random_object, random_upright_object
from pointspeak.generated.scans import random_scan
from pointspeak.pose.frames import AXES, bounds
from pointspeak.pose.heading import posed
from pointspeak.pose.sketch import SKETCH_POINTS, Sketch
from pointspeak.render.architecture import SURFACE_CHANNELS
from pointspeak.render.camera import PICTURE_SIZE, Camera, View
from pointspeak.render.evidence import CHANNELS, EVIDENCE_SIZE, evidence
from pointspeak.render.mesh import mesh_surface
from pointspeak.render.patches import Patches
from pointspeak.storage import atomic_path

VIEWS, OBJECTS_A_FILE = 4, 50
EXAMPLE = np.dtype(
    [
        ("evidence", np.int8, (VIEWS, CHANNELS, EVIDENCE_SIZE, EVIDENCE_SIZE)),
        ("surface", np.int8, (VIEWS, SURFACE_CHANNELS, PICTURE_SIZE, PICTURE_SIZE)),
    ]
)


def views_of(mesh, cloud, side, rng):
    """From a few sides: what a scan of a mesh shows, and its true surface."""
    low, high = bounds(cloud)
    cloud, vertices = ((p - (low + high) / 2) / (high - low).max() for p in (cloud, mesh.points))
    up = AXES["y"] if rng.random() < 0.9 else rng.choice([AXES["x"], AXES["z"], unit(cloud[0])])
    pose = posed(Sketch.of(cloud[:SKETCH_POINTS]), up)
    patches = Patches.of(cloud @ pose.rotation, pose.mirrors)
    start = rng.uniform(0, 360)
    for quarter in range(VIEWS):
        view = View(start + 90 * quarter + rng.uniform(-30, 30), rng.triangular(0, 16, 42))
        if side:
            # Asked for the unseen side, the network would learn to paint fog around thin sheets.
            scanner = View.along(side.rotation[:, 2] @ pose.rotation)
            height = scanner.elevation * rng.uniform(0.3, 1) + rng.uniform(-5, 12)
            view = View(scanner.azimuth + rng.triangular(-70, 0, 70), min(height, 60))
        camera, _ = Camera.framing(patches.points, view, rng.uniform(0.76, 0.92))
        true = mesh_surface(camera.project(vertices @ pose.rotation), mesh.faces)[0]
        yield evidence(patches, camera)[0], true


def example(seed):
    rng = np.random.default_rng([1, seed])
    mesh = random_upright_object(rng) if rng.random() < 0.65 else random_object(rng)
    cloud, side = random_scan(mesh, rng)
    views = views_of(mesh, rng.permutation(cloud), side, rng)
    return tuple(np.rint(127 * np.stack(each)) for each in zip(*views, strict=True))


def write_file(work, number):
    path = work / f"{number:05}.npy"
    if not path.exists():
        seeds = range(number * OBJECTS_A_FILE, (number + 1) * OBJECTS_A_FILE)
        with threadpool_limits(1), atomic_path(path) as scratch:
            np.save(scratch, np.array([*map(example, seeds)], EXAMPLE))


def main(work: Path, objects: int = 2350, processes: int | None = None):
    with ProcessPoolExecutor(processes) as pool:
        list(pool.map(partial(write_file, work), range(objects // OBJECTS_A_FILE)))


if __name__ == "__main__":
    cyclopts.run(main)
