"""Poses, colours and drift, with the default model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pointspeak import Classifier
from pointspeak.arrays import unit
from pointspeak.embedders import references, studio
from pointspeak.embedders.references import References, encode
from pointspeak.embedders.surface import SurfaceEmbedder
from pointspeak.encoders import load_encoder
from pointspeak.generated.samples import samples
from pointspeak.generated.scans import one_sided_scan
from pointspeak.pose.frames import AXES, standing
from pointspeak.render.shots import SHOTS
from pointspeak.render.subject import Subject
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

SAMPLES = samples()


@pytest.fixture(scope="module")
def embedder():
    return SurfaceEmbedder(load_encoder(merge_blank=True))


def silhouettes_agree(first, second):
    first, second = (pictures.min(axis=-1) < 250 for pictures in (first, second))
    return (first & second).sum() / (first | second).sum() > 0.85


@pytest.mark.parametrize("axis", AXES)
def test_a_chair_is_stood_up_from_any_axis(embedder, axis):
    chair = SAMPLES["chair"]
    lying = replace(chair, points=chair.points @ standing(AXES[axis]).T)
    found, given = embedder.pictures(lying, "auto"), embedder.pictures(chair, "y")
    assert silhouettes_agree(found[:3], given[:3])


def test_the_last_view_is_of_the_other_pose_when_two_are_close(embedder, monkeypatch):
    ups, chair = np.stack([AXES["z"], AXES["y"]]), SAMPLES["chair"]
    monkeypatch.setattr(studio, "ranked_ups", lambda sketch: (ups, np.zeros(2, np.float32)))
    for seen in (embedder.pictures, lambda *given: embedder.embed(*given).views):
        expected = np.concatenate([seen(chair, "y")[:3], seen(chair, "z")[:1]])
        np.testing.assert_allclose(seen(chair, "auto"), expected, atol=0.01)


@pytest.mark.parametrize("seed", range(2))
def test_freely_rotated_clouds_keep_their_labels(seed):
    names, rotation = ["chair", "table", "lamp", "airplane"], Rotation.random(rng=seed)
    clouds = [rotation.apply(surface_points(SAMPLES[name], 2048)) for name in names]
    assert list(Classifier(list(SAMPLES), cache=False).predict(clouds)) == names


def test_colours_that_vary_are_shown_and_a_single_one_is_not(embedder):
    mug = SAMPLES["mug"]
    green = np.tile(np.uint8([0, 255, 0]), (len(mug.points), 1))
    plain = embedder.pictures(mug, "y")
    assert (embedder.pictures(replace(mug, colors=green), "y") == plain).all()
    green[mug.points[:, 1] < 0, 1] = 180
    pictures = embedder.pictures(replace(mug, colors=green), "y").astype(int)
    assert (pictures[0] == plain[0]).all()
    assert ((pictures[1:, ..., 1] - pictures[1:, ..., 0]) > 40).mean() > 0.15


def test_the_fast_recipe_pictures_a_scan_as_the_default_does(embedder):
    scan = Shape(one_sided_scan(SAMPLES["chair"], 1024, np.random.default_rng(0)))
    [picture] = SurfaceEmbedder(embedder.encoder, fast=True).pictures(scan, "y")
    assert any((picture == other).all() for other in embedder.pictures(scan, "y"))


def test_a_mesh_example_teaches_clouds_and_a_cloud_example_meshes():
    def cloud(name):
        return surface_points(SAMPLES[name], 1024)

    shown = [SAMPLES["chair"], cloud("table"), SAMPLES["mug"], cloud("bottle")]
    asked = [cloud("chair"), SAMPLES["table"], cloud("mug"), SAMPLES["bottle"]]
    assert list(Classifier(up="y").fit(shown, range(4)).predict(asked)) == [0, 1, 2, 3]


@pytest.mark.parametrize("shots", SHOTS)
def test_the_shipped_references_are_of_todays_pictures(embedder, shots):
    shipped = References.load(references.SHIPPED / f"{shots}.safetensors")
    assert References.of(embedder.encoder, shots, "unused").cloud.tolist() == shipped.cloud.tolist()
    clouds = [Subject.of(Shape(surface_points(s, 1024))) for s in SAMPLES.values()]
    pictures = [[shot.take(c.standing(AXES["y"])) for shot in SHOTS[shots]] for c in clouds]
    mean = np.mean([encode(embedder.encoder, each) for each in pictures], axis=0)
    cosines = unit(mean) @ unit(shipped.cloud).T
    assert cosines.argmax(axis=1).tolist() == list(range(len(SHOTS[shots])))
    assert cosines.diagonal().min() > 0.9


def test_the_shipped_mesh_means_are_of_the_shots_taken_of_meshes(embedder):
    shipped = References.load(references.SHIPPED / "default.safetensors")
    seen = [encode(embedder.encoder, embedder.pictures(mesh, "y")) for mesh in SAMPLES.values()]
    own, others = (np.vecdot(np.mean(seen, 0), unit(m))[2:] for m in (shipped.mesh, shipped.truth))
    assert (own > others).all()


def test_another_model_is_measured_once(tmp_path, monkeypatch):
    class MeanColour:
        pictures = 0

        def encode_images(self, images):
            self.pictures += len(images)
            return unit(255.1 - images.mean(axis=(1, 2), dtype=np.float32))[:, None]

    monkeypatch.setenv("POINTSPEAK_CACHE", str(tmp_path))
    monkeypatch.setattr(references, "OBJECTS_AT_FIRST_USE", 3)
    model = MeanColour()
    clay, plastic = References.of(model, "default", "key").truth[2:]
    assert (clay.argmax(), plastic.argmax()) == (2, 0)  # how far each channel is from white
    measured = model.pictures
    References.of(model, "default", "key")
    assert model.pictures == measured
