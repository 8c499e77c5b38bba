"""What an image model makes of generated shapes. It shows which features say nothing of an object.

A recovered surface is smoother than the true one, and that moves every cloud's features the same
way. A wrong pose moves them another way. No label and no real object is used.
"""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from pointspeak.arrays import Floats, unit
from pointspeak.encoders.base import Encoder
from pointspeak.pose.frames import AXES
from pointspeak.progress import track
from pointspeak.render.camera import PICTURE_SIZE, View
from pointspeak.render.shots import SHOTS, Shot
from pointspeak.render.subject import Standing, Subject
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape
from pointspeak.storage import build_once, cache_dir, fingerprint

SHIPPED = Path(__file__).with_name("measured")
OBJECTS_AT_FIRST_USE = 32
_POINTS = 1024
_NOISY_DIRECTIONS = 96
_HALVED_AT = 0.028  # a direction that has this share of the noise loses half of its weight
# Of the meshes' mean, the shares that are taken out. The rest is what all objects have in common.
_FROM_MESHES, _FROM_CLOUDS = 0.5, 0.8


@dataclass(frozen=True, slots=True, eq=False)
class References:
    """Features of generated shapes under one model and one set of shots.

    Attributes:
        mesh, cloud, scan: `(shots, dim)` mean features of each kind.
        truth: The same, of meshes in the shots that are taken of clouds.
        noise: `(k, dim)` directions in which a cloud's features stray from its mesh's. Each is
            as long as the root of the share of it that is removed.
        upright: `(dim,)`; on average an upright first shot lies 1 further along it than others.
        signature: `(dim,)` the features of one plain picture, which tell models apart.
    """

    mesh: Floats
    cloud: Floats
    scan: Floats
    truth: Floats
    noise: Floats
    upright: Floats
    signature: Floats

    @classmethod
    def of(cls, encoder: Encoder, shots: str, key: str) -> Self:
        """The shipped ones if they are this model's, else its own. Either are kept under `key`."""
        source = SHIPPED / f"{shots}.safetensors"

        def keep(path: Path) -> None:
            shipped, signature = cls.load(source), _signature(encoder)
            if signature.shape == shipped.signature.shape and signature @ shipped.signature > 0.95:
                shipped.save(path)
            else:
                cls.measure(encoder, SHOTS[shots], OBJECTS_AT_FIRST_USE).save(path)

        name = fingerprint(key, hashlib.sha256(source.read_bytes()).hexdigest())
        return cls.load(build_once(cache_dir() / "references" / f"{name}.safetensors", keep))

    @classmethod
    def measure(cls, encoder: Encoder, shots: Sequence[Shot], objects: int) -> Self:
        with ThreadPoolExecutor(os.process_cpu_count()) as pool:
            results = pool.map(partial(_features, encoder, shots), range(objects))
            measured = list(track(results, "Measuring the model, once", objects))
        mesh, cloud, scan, truth, tipping = map(np.stack, zip(*measured, strict=True))
        dim = mesh.shape[-1]
        strays = (cloud - truth - (cloud - truth).mean(axis=0)).reshape(-1, dim)
        _, spreads, directions = np.linalg.svd(strays, full_matrices=False)
        shares = spreads**2 / (spreads @ spreads + 1e-12)
        noise = directions * np.sqrt(shares / (shares + _HALVED_AT))[:, None]

        tipping = tipping.reshape(-1, dim)
        scatter = tipping.T @ tipping
        ridge = (0.02 * np.trace(scatter) + 1e-12) * np.eye(dim, dtype=np.float32)
        upright = np.linalg.solve(scatter + ridge, tipping.sum(axis=0))
        upright /= max((tipping @ upright).mean(), 1e-3)
        means = (kind.mean(axis=0) for kind in (mesh, cloud, scan, truth))
        return cls(*means, noise[:_NOISY_DIRECTIONS], upright, _signature(encoder))  # type: ignore[call-arg]

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**{name: array.astype(np.float32) for name, array in load_file(path).items()})

    def save(self, path: Path) -> None:
        save_file({k: np.ascontiguousarray(v, np.float32) for k, v in asdict(self).items()}, path)

    def for_names(self, features: Floats, standing: Standing) -> Floats:
        """`(shots, dim)` features without their drift. What is left of a vague picture is short."""
        if standing.is_mesh:
            return features - _FROM_MESHES * self._mean(self.mesh, standing, len(features))
        return self.for_examples(features, standing)

    def for_examples(self, features: Floats, standing: Standing) -> Floats:
        """The same, but with meshes treated as clouds are, so that either can match the other."""
        kind = self.mesh if standing.is_mesh else self.scan if standing.scanner else self.cloud
        drift = self._mean(kind - (1 - _FROM_CLOUDS) * self.truth, standing, len(features))
        centred = features - drift
        return centred - centred @ self.noise.T @ self.noise

    @staticmethod
    def _mean(by_shot: Floats, standing: Standing, shots: int) -> Floats:
        # An object's own colours replace each shot's tint, so only the untinted first one applies.
        return by_shot[: 1 if standing.is_painted else shots]


def encode(encoder: Encoder, pictures: Sequence[np.ndarray]) -> Floats:
    """`(pictures, dim)`: one feature for each, even from a model that gives several."""
    return unit(encoder.encode_images(np.stack(pictures)).mean(axis=1))


def _signature(encoder: Encoder) -> Floats:
    square = np.full((PICTURE_SIZE, PICTURE_SIZE, 3), 255, np.uint8)
    square[96:128, 96:128] = (200, 60, 20)
    return encode(encoder, [square])[0]


def _features(encoder: Encoder, shots: Sequence[Shot], seed: int) -> tuple[Floats, ...]:
    """One object as each kind that `References` has a mean of; and how tipping it changes it."""
    from pointspeak.generated.assemblies import random_upright_object
    from pointspeak.generated.scans import lidar_scan, one_sided_scan

    rng = np.random.default_rng([4, seed])
    mesh = random_upright_object(rng)
    scan = lidar_scan(mesh, rng, View(rng.uniform(0, 360), rng.uniform(0, 15)))
    if seed % 2 or len(scan) < 20:
        scan = one_sided_scan(mesh, _POINTS, rng)
    forms = [mesh, Shape(surface_points(mesh, _POINTS, seed)), Shape(scan)]
    subjects = [Subject.of(form) for form in forms]
    standings = [subject.standing(AXES["y"]) for subject in subjects]
    kinds = [encode(encoder, [shot.take(standing) for shot in shots]) for standing in standings]
    truth = kinds[0].copy()
    for place, shot in enumerate(shots):
        if shot.of_meshes:
            truth[place] = encode(encoder, [replace(shot, of_meshes=None).take(standings[0])])[0]
    wrong = (-AXES["y"], rng.choice([-1, 1]) * AXES["z"], rng.choice([-1, 1]) * AXES["x"])
    tipped = [shots[0].take(subjects[seed % 3].standing(up.astype(np.float32))) for up in wrong]
    return *kinds, truth, kinds[seed % 3][0] - encode(encoder, tipped)
