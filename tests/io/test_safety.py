"""Damaged and oversized files: quick refusals, and nothing else lost."""

import ctypes
import json
import os
import re
import struct
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import h5py
import numpy as np
import pytest

from pointspeak.errors import ShapeError
from pointspeak.io import ReadOptions, isolation, limits, load
from pointspeak.io.faults import ReadError

from .checks import assert_well_formed, cause, read_all, saved
from .writers import WRITERS, glb_bytes, threemf_model, threemf_package, torus

HUGE = 3_000_000_000
CAPPED_READER = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
from pointspeak.io import find_files, read_objects
results = (next(read_objects(path)) for path in find_files(sys.argv[1:]))
print(json.dumps({result.name: getattr(result, "cause", "read") for result in results}))
"""
# More rounds make a longer search: POINTSPEAK_FUZZ_ROUNDS=2000 pytest tests/io -k mutated
FUZZ_ROUNDS = int(os.environ.get("POINTSPEAK_FUZZ_ROUNDS", "40"))
NATIVE = ("LAZ", "E57", "HDF5", "GLB, Draco", "STEP")


def python(*arguments):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout


def oversized_files(folder):
    """Yield each file with a part of the message that it must get."""
    points, faces = torus(4)

    def edited(name, old, new):
        path = WRITERS[name].save(folder / str(len(list(folder.iterdir()))), points, faces)
        assert old in path.read_bytes()
        return saved(path, path.read_bytes().replace(old, new))

    yield edited("PLY cloud", b"vertex 16", b"vertex %d" % HUGE), "cut short"
    yield edited("PLY cloud, text", b"vertex 16", b"vertex %d" % HUGE), "cut short"
    yield edited("PLY mesh", b"face 32", b"face 49000000"), "cut short"
    yield edited("PLY mesh", b"list uchar", b"list uint"), "cut short"
    yield edited("PLY mesh, text", b"\n3 0 ", b"\n2000000000 0 "), "cut short"
    yield edited("OFF", b"16 32", b"16 %d" % HUGE), "limit"
    yield edited("PCD", b"POINTS 16", b"POINTS %d" % HUGE), "cut short"
    yield edited("PCD", b"COUNT 1 1 1", b"COUNT 1 1 %d" % HUGE), "limit"
    yield edited("PCD, compressed", b"POINTS 16", b"POINTS %d" % HUGE), "cannot hold"
    yield edited("E57", b'recordCount="16"', b'recordCount="99"'), "damaged"
    yield edited("NPY", b"(16, 3), }        ", b"(%d, 3), }" % HUGE), "cut short"
    yield saved(folder / "header.npy", b"\x93NUMPY\2\0" + struct.pack("<I", HUGE)), "header"
    yield edited("NPY", b"3), }", b"3 , }"), "header is damaged"
    yield edited("LAS", b"\0\1\2", b"\0\1\5"), "header is damaged"
    yield edited("NPZ", b"PK\3\4", b""), "damaged"
    yield edited("LAS", struct.pack("<BH", 2, 26), struct.pack("<BH", 2, 5)), "header is damaged"
    yield edited("LAS", struct.pack("<HI", 26, 16), struct.pack("<HI", 26, HUGE)), "cut short"
    yield edited("LAZ", struct.pack("<HI", 26, 16), struct.pack("<HI", 26, HUGE)), "cut short"
    yield edited("LAS", struct.pack("<II", 227, 0), struct.pack("<II", 227, HUGE)), "damaged"
    yield saved(folder / "count.stl", struct.pack("<80xI50x", HUGE)), "cut short"
    yield saved(folder / "header.ply", "ply\n" + "comment\n" * 200_000), "limit"
    yield saved(folder / "line.obj", "v " + "1" * 2**25), "limit"
    yield saved(folder / "face.obj", "v 0 0 0\nf" + " 1" * 200_000), "limit"
    yield saved(folder / "deep.gltf", "[" * 10**6), "nested"

    def scene(name, nodes):
        document = {"scenes": [{"nodes": [0]}], "nodes": nodes}
        return saved(folder / name, glb_bytes(document, b""))

    yield scene("loop.glb", [{"children": [1]}, {"children": [0]}]), "contains itself"
    yield scene("chain.glb", [{"children": [n + 1]} for n in range(5000)] + [{}]), "nesting"
    yield scene("doubling.glb", [{"children": [n + 1] * 2} for n in range(60)] + [{}]), "placed"
    accessor = {"count": 10**8, "type": "VEC3", "componentType": 5126}
    document = {
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [accessor],
    }
    yield saved(folder / "zeros.glb", glb_bytes(document, b"")), "no data"

    level = (
        '<object id="{0}"><components>'
        + '<component objectid="{1}"/>' * 2
        + "</components></object>"
    )
    objects = "".join(level.format(n, n + 1) for n in range(60)) + '<object id="60"/>'
    threemf_package(folder / "doubling.3mf", threemf_model(objects, '<item objectid="0"/>'))
    yield folder / "doubling.3mf", "placed"
    threemf_package(folder / "entities.3mf", '<!DOCTYPE m [<!ENTITY a SYSTEM "a.txt">]><m>&a;</m>')
    yield folder / "entities.3mf", "DTD"

    header = BytesIO()
    shape = {"descr": "<f4", "fortran_order": True, "shape": (10**8, 3)}
    np.lib.format.write_array_header_1_0(header, shape)
    with zipfile.ZipFile(folder / "bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("points.npy", header.getvalue() + bytes(10**5))
        archive.infolist()[0].file_size = 2 * 10**9
    yield folder / "bomb.npz", "limit"
    with h5py.File(folder / "unwritten.h5", "w") as file:
        file.create_dataset("points", (HUGE, 3), "f4", chunks=(100, 3))[:16] = points
    yield folder / "unwritten.h5", "not all written"


def test_oversized_claims_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    expected = dict(oversized_files(tmp_path))
    causes = json.loads(python("-c", CAPPED_READER, *expected))
    for path, part in expected.items():
        assert part in causes[str(path)], path


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "formats.md").read_text()
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            assert f"| {limit.most:,} | {limit.what} |" in manual


@pytest.mark.parametrize(
    ("reader", "arguments", "expected"),
    [
        (ctypes.string_at, (1, 8), "crashed"),
        # A regular expression that backtracks for ever, holding the GIL as native code would.
        (re.match, ("(a+)+$", "a" * 99 + "b"), "hung"),
    ],
)
def test_a_crash_or_hang_costs_one_file(tmp_path, monkeypatch, reader, arguments, expected):
    class FirstArgument:
        def absolute(self):
            return arguments[0]

    path = WRITERS["LAZ"].save(tmp_path / "good", torus(4)[0])
    with monkeypatch.context() as patch:
        patch.setattr(isolation, "PATIENCE_SECONDS", 0.3 if expected == "hung" else 30)
        with pytest.raises(ReadError, match=expected):
            list(isolation.isolated(reader, FirstArgument(), arguments[1]))
    assert load(path).measures.points == 16


def test_an_abandoned_batch_does_not_leak_into_the_next_file(tmp_path):
    from pointspeak.io import read_objects

    batch = WRITERS["HDF5"].save(tmp_path / "batch", np.stack([torus(4)[0]] * 3))
    assert next(read_objects(batch, ReadOptions())).item == 0
    assert load(WRITERS["HDF5"].save(tmp_path / "one", torus(5)[0])).measures.points == 25


def test_a_script_needs_no_main_guard_and_common_files_no_heavy_import(tmp_path):
    names = ["LAZ", "PLY mesh", "NPY", "STL", "XYZ", "OBJ", "GLB", "PCD", "OFF"]
    paths = [WRITERS[name].save(tmp_path / "a", *torus(4)) for name in names]
    script = (
        "import sys\nfrom pointspeak.io import load\n"
        "print(len([load(path) for path in sys.argv[1:]]))\n"
        "print(*{'numba', 'trimesh', 'scipy', 'laspy', 'h5py', 'PIL'} & set(sys.modules))\n"
    )
    assert python(saved(tmp_path / "script.py", script), *paths).split() == [b"9"]


def mutated(data, random):
    words = b'|-1|0|nan|1e308|99999999999|\n| |"|/|#|,'.split(b"|")
    for _ in range(random.integers(1, 4)):
        # Headers matter most.
        at = int(random.random() ** 2 * len(data))
        match random.integers(4):
            case 0:
                data = data[:at] + random.bytes(1) + data[at + 1 :]
            case 1:
                data = data[:at] + data[at + random.integers(1, 30) :]
            case 2:
                data = data[:at] + words[random.integers(len(words))] + data[at:]
            case _:
                word = words[random.integers(len(words))]
                data = data[:at] + re.sub(rb"[-\d.]+", word, data[at:], count=1)
    return data


@pytest.mark.parametrize("name", [name for name in WRITERS if name not in NATIVE])
def test_a_mutated_file_is_an_error_or_a_sound_shape(tmp_path, either_parser, name):
    random = np.random.default_rng(0)
    points, faces = torus(3)
    colors = random.integers(0, 256, points.shape, dtype=np.uint8)
    path = WRITERS[name].save(tmp_path / "a", points.astype(np.float32), faces, colors)
    original = path.read_bytes()
    for _ in range(FUZZ_ROUNDS):
        for result in read_all(saved(path, mutated(original, random))):
            if not isinstance(result, ShapeError):
                assert_well_formed(result)
            elif path.suffix not in (".glb", ".3mf"):
                # Each refusal must be one that the reader meant.
                assert result.__cause__ is None, path.read_bytes()


@pytest.mark.parametrize("name", ["PLY mesh, text", "PCD, text", "STL, text", "OBJ", "STEP"])
def test_utf16_is_not_reported_as_damage(tmp_path, name):
    path = WRITERS[name].save(tmp_path / "a", *torus(4))
    assert "save it as UTF-8" in cause(saved(path, path.read_text().encode("utf-16")))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
@pytest.mark.parametrize("name", NATIVE)
def test_a_name_that_is_not_utf8_reaches_native_readers(tmp_path, name):
    path = WRITERS[name].save(tmp_path / "a", *torus(4))
    renamed = path.rename(path.with_stem(os.fsdecode(b"gr\xf6\xdfe")))
    assert load(renamed).measures.extent == pytest.approx(np.ptp(torus(4)[0], axis=0), abs=1e-4)
