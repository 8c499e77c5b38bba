"""What holds for every format."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pointspeak.errors import ShapeError
from pointspeak.io import load

from .checks import assert_well_formed, positions, read_all, saved
from .writers import WRITERS, torus

every_format = pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
pytestmark = pytest.mark.filterwarnings("ignore:Due to '_pack_'")


def shuffled(points, faces, random):
    order = random.permutation(len(points))
    return points[order], random.permutation(np.argsort(order)[faces])


@every_format
@pytest.mark.parametrize("seed", range(3))
def test_a_moved_scaled_and_shuffled_shape_reads_back(tmp_path, writer, seed):
    random = np.random.default_rng(seed)
    points, faces = shuffled(*torus(6, seed), random)
    size = 10 ** random.uniform(-1, 3)
    points = (points + random.uniform(-3, 3, 3)) * size
    colors = random.integers(0, 256, points.shape, dtype=np.uint8)

    shape = load(writer.save(tmp_path / "a shäpe", points, faces, colors))

    assert_well_formed(shape)
    assert shape.kind == ("mesh" if writer.is_mesh else "points")
    assert shape.measures.extent == pytest.approx(np.ptp(points, axis=0), rel=1e-4)
    distances = np.linalg.norm(positions(shape)[:, None] - points, axis=2)
    original = distances.argmin(axis=1)
    assert distances.min(axis=1).max() < 1e-4 * size
    if writer.is_mesh:
        assert sorted(map(sorted, original[shape.faces].tolist())) == sorted(
            map(sorted, faces.tolist())
        )
    else:
        assert original.tolist() == list(range(len(points)))
    if writer.keeps_colors:
        assert (shape.colors == colors[original]).all()


@every_format
def test_a_file_without_colour_gets_none(tmp_path, writer):
    path = writer.save(tmp_path / "plain", *torus(4))
    shape = load(path.rename(path.with_name(path.name.upper())))
    assert shape.colors is None
    assert shape.texture is None


@pytest.mark.parametrize("name", [name for name in WRITERS if WRITERS[name].is_precise])
def test_survey_coordinates_keep_their_precision(tmp_path, name):
    points, faces = torus(5)
    points *= 0.1
    shape = load(WRITERS[name].save(tmp_path / "utm", np.add(points, [5e5, 5.6e6, 300]), faces))
    expected = points - (points.min(axis=0) + points.max(axis=0)) / 2
    assert np.linalg.norm(shape.points[:, None] - expected, axis=2).min(axis=1).max() < 1e-6


@pytest.mark.parametrize("name", [name for name in WRITERS if WRITERS[name].declares_length])
def test_a_file_that_is_cut_short_is_an_error(tmp_path, name):
    path = WRITERS[name].save(tmp_path / "cut", *torus(8))
    data = path.read_bytes()
    at_a_line_end = data.rfind(b"\n", 0, len(data) * 3 // 4) + 1
    for end in {7, len(data) * 7 // 10, at_a_line_end or 100}:
        [result] = read_all(saved(path, data[:end]))
        assert isinstance(result, ShapeError), end
        assert str(path) in str(result)


def test_threads_read_at_once(tmp_path):
    names = ["LAZ", "CSV", "HDF5", "PLY mesh", "PCD, compressed"] * 4
    points, faces = torus(5)
    paths = [
        WRITERS[name].save(tmp_path / str(size), points * size, faces)
        for size, name in enumerate(names, 1)
    ]
    with ThreadPoolExecutor(3) as pool:
        widths = [shape.measures.extent[0] for shape in pool.map(load, paths)]
    assert widths == pytest.approx(np.ptp(points[:, 0]) * np.arange(1, 21), rel=1e-5)


def test_a_shape_keeps_its_label_in_every_format(tmp_path):
    from pointspeak import Classifier
    from pointspeak.generated.samples import samples
    from pointspeak.sampling import surface_points

    random = np.random.default_rng(0)
    chair = samples()["chair"]
    cloud = surface_points(chair, 2000)
    paths = []
    for number, (name, writer) in enumerate(WRITERS.items()):
        # A STEP solid cannot be made of the sample's overlapping parts.
        if name != "STEP":
            points, faces = shuffled(chair.points, chair.faces, random)
            points = points if writer.is_mesh else random.permutation(cloud)
            points = (points + random.uniform(-3, 3, 3)) * 10 ** random.uniform(-1, 2)
            paths.append(writer.save(tmp_path / str(number), points, faces))
    classifier = Classifier(labels=["airplane", "chair", "cup", "guitar"], recipe="fast", up="y")
    assert list(classifier.predict(paths)) == ["chair"] * len(paths)
