import gc
import tracemalloc

import h5py
import laspy
import lzf
import numpy as np
import pye57
import pytest

from pointspeak.errors import ShapeError
from pointspeak.io import ReadOptions, clouds, load, tokens
from pointspeak.io.faults import ReadError
from pointspeak.io.readers import e57
from pointspeak.io.readers.lzf import decompress
from pointspeak.shape import Shape

from .checks import assert_well_formed, cause, positions, read_all, saved
from .writers import WRITERS, las_data, torus

POINTS = np.random.default_rng(0).uniform(-5, 5, (300, 3)).astype(np.float32)
BATCH = POINTS * np.float32([1, 2, 3])[:, None, None]
WIDTH = float(np.ptp(POINTS[:, 0]))


def binary_ply(path, **elements):
    header = "ply\nformat binary_little_endian 1.0\n"
    body = b""
    for element, columns in elements.items():
        records = np.rec.fromarrays(list(columns.values()), names=list(columns))
        header += f"element {element} {len(records)}\n"
        header += "".join(f"property {records.dtype[name]} {name}\n" for name in columns)
        body += records.tobytes()
    return saved(path, f"{header}end_header\n".encode() + body)


def widths(results):
    return {shape.item: round(shape.measures.extent[0] / WIDTH, 3) for shape in results}


def test_a_huge_cloud_is_thinned_evenly_in_little_memory_and_measured_exactly(tmp_path):
    count = 4_000_000
    points = np.zeros((count, 3), dtype=np.float32)
    points[:, 0] = np.arange(count)
    points[123, 1], points[1000:1007, 2] = 9, np.nan
    path = WRITERS["PLY cloud"].save(tmp_path / "big", points)

    tracemalloc.start()
    shape = load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 0.7 * points.nbytes
    assert (shape.measures.points, shape.measures.dropped) == (count - 7, 7)
    assert shape.measures.extent == (count - 1, 9, 0)
    assert np.histogram(shape.points[:, 0], 10)[0] == pytest.approx(20_000, rel=0.03)
    # The same sample, although an array arrives in other blocks.
    assert (load(points.astype(np.float64)).points == shape.points).all()


def test_colours_stay_with_their_points_when_thinned():
    colors = np.random.default_rng(0).integers(0, 256, (450_000, 3))
    shape = load(np.hstack([colors, colors]))
    assert (positions(shape) == shape.colors).all()


@pytest.mark.parametrize(
    "source",
    [POINTS, POINTS.tolist(), POINTS.T, POINTS[None], np.hstack([POINTS, -POINTS]), Shape(POINTS)],
)
def test_arrays_in_their_usual_forms(source):
    before = POINTS.copy()
    shape = load(source)
    assert_well_formed(shape)
    assert positions(shape) == pytest.approx(POINTS, abs=1e-6)
    assert (before == POINTS).all()
    assert load(shape) is shape


@pytest.mark.parametrize("size", [1e-200, 1e-30, 1e30, 1e200])
def test_sizes_beyond_float32_keep_their_shape(size):
    shape = load(POINTS.astype(np.float64) * size)
    assert shape.measures.extent[0] == pytest.approx(WIDTH * size, abs=0, rel=1e-6)
    assert np.ptp(shape.points, axis=0).max() == pytest.approx(1)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (np.zeros((0, 3)), "no points"),
        (np.ones((9, 3)), "one place"),
        (POINTS[:, :2], "(300, 2)"),
        (POINTS.astype(complex), "real numbers"),
        ([[1, 2, 3], [1]], "differ in length"),
        (None, "expected a path"),
        ("missing.ply", "no such file"),
        (Shape(POINTS, np.array([[0, 1, 300]])), "not among"),
        (BATCH, "several objects"),
    ],
)
def test_load_names_what_is_wrong(source, expected):
    with pytest.raises(ShapeError) as caught:
        load(source)
    assert expected in str(caught.value)


@pytest.mark.parametrize("form", ["npy", "fortran", "npz", "h5"])
def test_a_batch_gives_a_result_for_each_object(tmp_path, form):
    batch = np.concatenate([BATCH[:2], np.zeros((1, 300, 3)), BATCH[2:]])
    path = tmp_path / f"a.{form.replace('fortran', 'npy')}"
    arrays = {"normal": -batch, "data": batch, "label": np.arange(4)}
    if form == "h5":
        with h5py.File(path, "w") as file:
            file.update(arrays)
    elif form == "npz":
        np.savez(path, **arrays, names=np.array([{}], dtype=object))
    else:
        np.save(path, np.asfortranarray(batch) if form == "fortran" else batch)
    results = read_all(path)
    failure = results.pop(2)
    assert (failure.name, failure.item) == (str(path), 2)
    assert widths(results) == {0: 1, 1: 2, 3: 3}


def test_named_arrays_are_objects_and_one_can_be_picked(tmp_path):
    np.savez(path := tmp_path / "a.npz", chair=BATCH[0], lamps=BATCH[1:], pose=np.eye(4))
    assert widths(read_all(path)) == {"chair": 1, "lamps/0": 2, "lamps/1": 3}
    assert widths(read_all(path, columns="chair")) == {None: 1}


def test_npz_with_separate_axes_or_faces(tmp_path):
    np.savez(path := tmp_path / "a.npz", **dict(zip("XYZ", POINTS.T, strict=True)))
    assert positions(load(path)) == pytest.approx(POINTS, abs=1e-6)
    np.savez(path, faces=np.arange(300).reshape(-1, 3), vertices=POINTS)
    assert load(path).faces.shape == (100, 3)


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([POINTS, POINTS[:9]], dtype=object))
    assert "pickled" in cause(tmp_path / "a.npy")


@pytest.mark.parametrize("way", ["link", "virtual", "raw"])
def test_hdf5_reads_no_other_file(tmp_path, way):
    other = WRITERS["HDF5"].save(tmp_path / "other", POINTS)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        if way == "link":
            file["points"] = h5py.ExternalLink(other, "points")
        elif way == "raw":
            file.create_dataset("points", (100, 3), "u1", external=[(other, 0, 300)])
        else:
            layout = h5py.VirtualLayout(POINTS.shape, "f4")
            layout[:] = h5py.VirtualSource(other, "points", POINTS.shape)
            file.create_virtual_dataset("points", layout)
    assert ("no array" if way == "link" else "other files") in cause(tmp_path / "a.h5")


@pytest.mark.parametrize("suffix", [".las", ".laz", ".ply", ".npz"])
def test_split_by_names_each_instance(tmp_path, suffix):
    order = np.random.default_rng(0).permutation(900)
    points, ids = BATCH.reshape(-1, 3)[order], np.int32([70, -1, 8]).repeat(300)[order]
    path = tmp_path / f"a{suffix}"
    if suffix == ".ply":
        binary_ply(path, vertex=dict(zip("xyz", points.T, strict=True), scalar_TreeID=ids))
    elif suffix == ".npz":
        np.savez(path, points=points, treeID=ids)
    else:
        data = las_data(points, point_format=6)
        data.add_extra_dim(laspy.ExtraBytesParams("treeID", "i4"))
        data.treeID = ids
        data.write(path)
    assert list(widths(read_all(path, split_by="treeid")).items()) == [(-1, 2), (8, 3), (70, 1)]
    assert "'bush'" in cause(path, split_by="bush")


def test_instances_share_a_memory_budget(monkeypatch):
    monkeypatch.setattr(clouds, "KEPT_POINTS_IN_ALL", 400)
    table = np.column_stack([BATCH.reshape(-1, 3), np.arange(3).repeat(300)])
    shapes = read_all(table, split_by=4)
    assert widths(shapes) == {0: 1, 1: 2, 2: 3}
    assert 150 < sum(len(shape.points) for shape in shapes) <= 400


def test_las_with_8_bit_colours_in_16_bit_fields(tmp_path):
    data = las_data(POINTS)
    data.red, data.blue = np.full(300, 200), np.full(300, 40)
    data.write(tmp_path / "a.las")
    assert load(tmp_path / "a.las").colors[0].tolist() == [200, 0, 40]


def test_e57_scans_are_posed_and_invalid_records_left_out(tmp_path):
    scan = dict(
        zip(("cartesianX", "cartesianY", "cartesianZ"), np.eye(3) * [1, 2, 99], strict=True)
    )
    scan["cartesianInvalidState"] = np.int8([0, 0, 2])
    with pye57.E57(str(tmp_path / "a.e57"), mode="w") as file:
        file.write_scan_raw(scan)
        quarter_turn = np.array([1, 0, 0, 1]) / 2**0.5
        file.write_scan_raw(scan, rotation=quarter_turn, translation=np.array([0.0, 0, 5]))
    expected = np.array([[1, 0, 0], [0, 2, 0], [0, 1, 5], [-2, 0, 5]])
    assert positions(load(tmp_path / "a.e57")) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("painted", [(), (0,), (0, 1)])
@pytest.mark.parametrize("invalid", [0, 2])
def test_both_e57_libraries_give_the_same(tmp_path, painted, invalid):
    random = np.random.default_rng(0)
    with pye57.E57(str(tmp_path / "a.e57"), mode="w") as file:
        for number in range(2):
            scan = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), POINTS.T, strict=True))
            scan["intensity"] = np.arange(300) % 2.0
            scan["cartesianInvalidState"] = np.int8([invalid] + [0] * 299)
            for name in ("colorRed", "colorGreen", "colorBlue") * (number in painted):
                scan[name] = random.integers(20, 200, 300, dtype=np.uint8)
            turn = random.normal(size=4)
            pose = {"rotation": turn / np.linalg.norm(turn), "translation": turn[:3] + 5e6}
            file.write_scan_raw(scan, **pose)
    [streamed], small = e57._read(tmp_path / "a.e57", ReadOptions()), load(tmp_path / "a.e57")
    assert positions(small) == pytest.approx(positions(streamed), abs=1e-6, rel=0)
    assert np.array_equal(small.colors, streamed.colors)
    assert (small.colors is not None) == (len(painted) == 2)


def test_a_changed_byte_in_an_e57_file_is_damage(tmp_path):
    data = bytearray(WRITERS["E57"].save(tmp_path / "a", POINTS).read_bytes())
    data[1500] ^= 1
    assert "damaged" in cause(saved(tmp_path / "a.e57", data))


def test_lzf_agrees_with_its_library_on_sound_and_damaged_data(either_parser):
    random = np.random.default_rng(0)
    for _ in range(300):
        data = random.integers(0, 3, 99, dtype=np.uint8).tobytes() + random.bytes(70) + bytes(400)
        packed = bytearray(lzf.compress(data))
        assert bytes(decompress(bytes(packed), len(data))) == data
        packed[random.integers(len(packed))] = random.integers(256)
        packed = bytes(packed[: len(packed) - random.choice([0, 0, 0, 1, 2])])
        try:
            expected = lzf.decompress(packed, len(data)) or b""
        except ValueError:
            expected = b""
        if len(expected) == len(data):
            assert bytes(decompress(packed, len(data))) == expected
        else:
            with pytest.raises(ReadError, match="damaged"):
                decompress(packed, len(data))


def test_an_hdf5_array_of_several_blocks(tmp_path):
    points = np.random.default_rng(0).normal(size=(190_000, 3)).astype(">f8")
    shape = load(WRITERS["HDF5"].save(tmp_path / "a", points))
    assert np.abs(positions(shape) - points).max() < 1e-6


def test_a_text_file_is_let_go_without_a_collection(tmp_path):
    path = WRITERS["PLY mesh, text"].save(tmp_path / "a", *torus(4))
    gc.collect()
    gc.disable()
    try:
        load(path)
        assert not any(type(one) is tokens.TextFile for one in gc.get_objects())
    finally:
        gc.enable()


def test_pcd_with_padding_and_colour_packed_in_a_float(tmp_path):
    header = "VERSION .5\nFIELDS X _ Y Z _ rgb\nSIZE 4 1 4 4 1 4\nTYPE F U F F U F\n"
    header += "COUNT 1 4 1 1 4 1\nWIDTH 1\nHEIGHT 2\nDATA "
    packed = np.uint32(0xC87828).view(np.float32)
    rows = np.float32([[0, 7, 0, 0, 7, packed], [1, 7, 2, 3, 7, packed]])
    text = f"ascii\n0 0 0 {packed:.9g}\n1 2 3 {packed:.9g}\n"
    for data in (text.encode(), b"binary\n" + rows.tobytes()):
        shape = load(saved(tmp_path / "a.pcd", header.encode() + data))
        assert (shape.measures.extent, shape.colors[0].tolist()) == ((1, 2, 3), [200, 120, 40])


@pytest.mark.parametrize("name", ["KITTI", "nuScenes"])
@pytest.mark.parametrize("suffix", [".bin", ".pcd.bin"])
def test_a_raw_scan_is_known_by_its_values(tmp_path, name, suffix):
    path = WRITERS[name].save(tmp_path / "a", POINTS * [9, 9, 0.2] - [0, 0, 1])
    path = path.rename(tmp_path / f"b{suffix}")
    assert load(path).measures.points == 300
    assert "cut short" in cause(saved(path, path.read_bytes()[: -4 if name == "KITTI" else -16]))


def test_other_bin_files_are_not_taken_for_scans(tmp_path):
    assert "not float32" in cause(saved(tmp_path / "a.bin", np.arange(400, dtype="u4").tobytes()))
    assert "3 floats" in cause(
        saved(tmp_path / "a.bin", (POINTS + np.float32([0, 9, 0])).tobytes())
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("width", [3, 6])
def test_a_bin_file_of_alike_columns_is_not_taken_for_kitti(tmp_path, seed, width):
    rows = np.random.default_rng(seed).uniform(-(seed % 2), 1, (1024, width)).astype("<f4")
    assert "save it as .npy" in cause(saved(tmp_path / "a.bin", rows.tobytes()))


@pytest.mark.parametrize("intensity", [np.zeros(300), np.linspace(0, 1, 300)])
def test_a_centred_kitti_object_is_read(tmp_path, intensity):
    rows = np.column_stack([POINTS, intensity]).astype("<f4")
    assert load(saved(tmp_path / "a.bin", rows.tobytes())).measures.points == 300


def test_clear_splats_are_counted_but_not_drawn(tmp_path):
    points = np.vstack([POINTS, [[500, 0, 0]]]).astype(np.float32)
    opacity = np.float32([3] * 300 + [-9])
    others = {"f_dc_0": 1.7725, "f_dc_1": -1.7725, "f_dc_2": 9, "scale_0": 0, "rot_0": 1}
    columns = {name: np.full(301, value, "f4") for name, value in others.items()}
    columns |= dict(zip("xyz", points.T, strict=True), opacity=opacity)
    shape = load(binary_ply(tmp_path / "a.ply", vertex=columns))
    assert (shape.measures.points, len(shape.points)) == (301, 300)
    assert shape.colors[0].tolist() == [255, 0, 255]


def test_compressed_splats(tmp_path):
    ends = {"min": [0, 0, 0], "max": [1, 2, 3]}
    ranges = {
        f"{e}_{a}": np.float32([v]) for e in ends for a, v in zip("xyz", ends[e], strict=True)
    }
    packed = {
        "packed_position": np.uint32([0, 0xFFE00000, 0x001FFFFF]),
        "packed_color": np.uint32([0xFF8000FF] * 3),
    }
    shape = load(binary_ply(tmp_path / "a.ply", chunk=ranges, vertex=packed))
    assert positions(shape).tolist() == [[0, 0, 0], [1, 0, 0], [0, 2, 3]]
    assert shape.colors[0].tolist() == [255, 128, 0]
