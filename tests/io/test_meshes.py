import base64
import json
import struct

import numpy as np
import pytest
import trimesh
from PIL import Image

from pointspeak.io import load

from .checks import areas, assert_well_formed, cause, face_colors, positions, read_all, saved
from .writers import glb_bytes, threemf_mesh, threemf_model, threemf_package, torus, write_step

RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]
TRIANGLE = np.float32([[0, 0, 0], [1, 0, 0], [0, 2, 0]])
STRIP = "0 0 0\n0 1 0\n1 0 0\n1 1 0\n3 0 0\n"
STRIP_PLY = "ply\nformat {} 1.0\nelement vertex 5\n" + "".join(
    f"property float {a}\n" for a in "xyz"
)


def picture(path, top, bottom):
    Image.fromarray(np.uint8([[top] * 8] * 4 + [[bottom] * 8] * 4)).save(path)


@pytest.mark.parametrize("start", range(6))
@pytest.mark.parametrize(
    ("outline", "area"),
    [([(0, 0), (3, 0), (3, 1), (1, 1), (1, 3), (0, 3)], 5), ([(0, 0), (2, 1), (4, 0), (2, 3)], 4)],
)
def test_a_concave_face_keeps_its_area(tmp_path, outline, area, start):
    corners = np.roll(np.arange(len(outline)) + 1, start)
    text = "".join(f"v {x} 7 {z}\n" for x, z in outline) + "f " + " ".join(map(str, corners))
    assert areas(load(saved(tmp_path / "a.obj", text))).sum() == pytest.approx(area)


def test_obj_indices_in_all_their_forms(tmp_path):
    text = (
        "\ufeffv 0 0 0\r\n  v 1 0 0 # note\nv\t0 1 0\nvt 0 0\nvn 0 0 1\n"
        "f -3/-1/-1 -2//1 \\\n -1/1\n"
        "g next\nv 5 0 0\nv 7 0 0\nv 5 0 3,0\nl 1 2\nf -3 -2 -1\nv 99 99 99\n"
    )
    shape = load(saved(tmp_path / "a.obj", text))
    assert areas(shape).tolist() == [0.5, 3]
    assert shape.measures.extent == (7, 1, 3)


@pytest.mark.parametrize(
    ("face", "expected"),
    [
        ("f 1 2 4\n", "not among the 3"),
        ("f 0 1 2\n", "not among the 3"),
        ("f 1 2 -4\n", "not among the 3"),
        ("f 1 2 4294967299\n", "line 4"),
        ("f 1 2 3\nf 1 2", "cut short"),
        ("f 1 2 2\n", "no surface"),
        ("v 1 2\n", "line 4"),
        ("cstype bspline\ndeg 1 1\nsurf 0 1 0 1 1 2 3 3\nend\n", "NURBS"),
        ("v nan 0 0\nf 1 2 4\n", "every face"),
    ],
)
def test_a_damaged_obj_names_the_cause(tmp_path, face, expected):
    assert expected in cause(saved(tmp_path / "a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + face))


def test_faces_with_a_nan_vertex_are_dropped(tmp_path):
    shape = load(
        saved(tmp_path / "a.off", "OFF4 2 0\nnan 0 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 1 2 3")
    )
    assert (shape.measures.points, shape.measures.dropped, areas(shape).tolist()) == (3, 1, [0.5])


def painted_obj(folder, materials):
    text = "mtllib my materials.mtl\nvt 2.2 0.1\nvt 2.8 0.1\nvt 2.5 0.3\n"
    text += "vt 2.2 0.7\nvt 2.8 0.7\nvt 2.5 0.9\n"
    for x, (name, uv) in enumerate([("paint #1", 1), ("paint #1", 4), ("paint #2", 1), ("p3", 4)]):
        text += f"v {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\nusemtl {name}\n"
        text += f"f -3/{uv} -2/{uv + 1} -1/{uv + 2}\n"
    saved(folder / "my materials.mtl", materials)
    shape = load(saved(folder / "a.obj", text))
    assert_well_formed(shape)
    return shape


def test_obj_materials_share_one_texture(tmp_path):
    picture(tmp_path / "a b.png", RED, GREEN)
    picture(tmp_path / "c.png", [9, 9, 9], RED)
    materials = "newmtl paint #1\nmap_Kd -s 1 1 1 a b.png\nnewmtl paint #2\nKd 0 0 1\n"
    materials += "newmtl p3\nmap_Kd C:\\art\\c.png\n"
    assert face_colors(painted_obj(tmp_path, materials)) == [GREEN, RED, BLUE, [9, 9, 9]]


@pytest.mark.parametrize("reference", ["../secret.png", "{}/secret.png", "link.png", "bad.png"])
def test_a_texture_outside_the_folder_or_damaged_is_not_used(tmp_path, reference):
    picture(tmp_path / "secret.png", RED, RED)
    (folder := tmp_path / "model").mkdir()
    (folder / "link.png").symlink_to(tmp_path / "secret.png")
    saved(folder / "bad.png", "no picture")
    shape = painted_obj(folder, f"newmtl paint #1\nKd 0 1 0\nmap_Kd {reference.format(tmp_path)}\n")
    assert shape.texture is None
    assert face_colors(shape)[:2] == [GREEN, GREEN]


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian", "binary_little_endian"])
def test_ply_with_mixed_polygons_and_face_colours(tmp_path, either_parser, encoding):
    header = STRIP_PLY.format(encoding) + "element face 2\nproperty list ushort uint vertex_index\n"
    header += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    body = STRIP + "4 0 2 3 1 255 0 0\n3 2 4 3 0 0 255\n"
    if encoding != "ascii":
        layout = (">" if "big" in encoding else "<") + "15fH4I3BH3I3B"
        body = struct.pack(layout, *map(int, body.split())).decode("latin-1")
    data = (header + "end_header\n" + body).encode("latin-1")
    shape = load(saved(tmp_path / "a.ply", data))
    assert areas(shape).sum() == 2
    assert face_colors(shape) == [RED, RED, BLUE]
    assert [areas(part).sum() for part in read_all(tmp_path / "a.ply", split_by="red")] == [1, 1]
    assert "cut short" in cause(saved(tmp_path / "a.ply", data[:-6]))


def test_ply_with_a_list_that_is_declared_and_never_written(tmp_path):
    header = STRIP_PLY.format("ascii") + "property list uchar uint vertex_indices\nend_header\n"
    assert load(saved(tmp_path / "a.ply", header + STRIP)).measures.extent == (3, 1, 0)


def test_ply_strips(tmp_path):
    text = STRIP_PLY.format("ascii") + "element tristrips 1\nproperty list int int vertex_indices\n"
    shape = load(saved(tmp_path / "a.ply", f"{text}end_header\n{STRIP}8 0 1 2 3 -1 2 3 4\n"))
    assert areas(shape).tolist() == [0.5, 0.5, 1]


def test_ply_with_texture_coordinates_on_faces(tmp_path):
    picture(tmp_path / "t.png", RED, GREEN)
    text = STRIP_PLY.format("ascii") + "comment TextureFile t.png\nelement face 2\n"
    text += (
        "property list uchar int vertex_indices\nproperty list uchar float texcoord\nend_header\n"
    )
    text += STRIP + "3 0 2 3 6 0 0 1 0 0 .3\n3 2 4 3 6 0 1 1 1 0 .7\n"
    assert face_colors(load(saved(tmp_path / "a.ply", text))) == [GREEN, RED]


def test_off_with_face_colours_and_comments(tmp_path):
    text = f"# made by hand\nOFF\n\n5 2 0\n{STRIP}3 0 1 2 1.0 0 0 0.5 # red\n3 2 3 4 0 0 1.0\n"
    assert face_colors(load(saved(tmp_path / "a.off", text))) == [RED, BLUE]


@pytest.mark.parametrize(
    ("header", "count", "packed", "color"),
    [
        (b"solid a", 1, 0, None),
        (b"", 0, 0x2020, None),
        (b"", 1, 0x8000 | 31, [BLUE]),
        (b"COLOR=\0\xff\0\xff", 1, 31, [RED]),
        (b"COLOR=\0\xff\0\xff", 1, 0x8000, [GREEN]),
    ],
)
def test_binary_stl_dialects(tmp_path, header, count, packed, color):
    data = struct.pack("<80sI12x9fH", header, count, *TRIANGLE.ravel(), packed)
    shape = load(saved(tmp_path / "a.stl", data))
    assert areas(shape).tolist() == [1]
    assert (None if shape.colors is None else face_colors(shape)) == color


@pytest.mark.parametrize("newline", ["\r\n", " "])
def test_text_stl_in_capitals_with_several_solids(tmp_path, newline):
    facet = "FACET NORMAL 0 0 1|OUTER LOOP|VERTEX 0 0 0|VERTEX 1 0 0|VERTEX 0 2 0|ENDLOOP|ENDFACET"
    name = "my vertex 1 2 3" if newline != " " else "a"
    text = f"SOLID {name}|{facet}|ENDSOLID {name}\n".replace("|", newline) * 2
    assert areas(load(saved(tmp_path / "a.stl", text))).tolist() == [1, 1]
    assert "more than three" in cause(saved(tmp_path / "a.stl", text.replace("0 2 0", "0 2 5 0")))


def gltf(nodes, *arrays):
    """A document whose mesh is TRIANGLE, with further accessors, and its buffer."""
    arrays = [TRIANGLE, *map(np.float32, arrays)]
    ends = np.cumsum([array.nbytes for array in arrays]).tolist()
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [
            {
                "bufferView": at,
                "count": len(one),
                "type": f"VEC{one.shape[1]}",
                "componentType": 5126,
            }
            for at, one in enumerate(arrays)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": end - one.nbytes, "byteLength": one.nbytes}
            for one, end in zip(arrays, ends, strict=True)
        ],
        "buffers": [{"byteLength": ends[-1]}],
    }, b"".join(array.tobytes() for array in arrays)


def test_gltf_node_transforms_agree_with_trimesh(tmp_path):
    random = np.random.default_rng(0)
    turn = random.normal(size=4)
    matrix = np.vstack([random.normal(size=(3, 4)), [0, 0, 0, 1]])
    nodes = [
        {"children": [1, 2], "rotation": list(turn / np.linalg.norm(turn)), "scale": [1, 2, 3]},
        {"mesh": 0, "translation": [4, 5, 6], "scale": [2, 2, 2]},
        {"mesh": 0, "matrix": matrix.T.ravel().tolist()},
    ]
    path = saved(tmp_path / "a.glb", glb_bytes(*gltf(nodes)))
    scene = trimesh.load_scene(path, process=False)
    expected = np.sort(scene.to_mesh().vertices, axis=0)
    assert np.sort(positions(load(path)), axis=0) == pytest.approx(expected, abs=1e-5)
    assert np.sort(positions(load(scene)), axis=0) == pytest.approx(expected, abs=1e-5)


def test_gltf_gpu_instances(tmp_path):
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1, "SCALE": 2}}}
    nodes = [{"mesh": 0, "scale": [2, 1, 1], "extensions": instances}]
    document = gltf(nodes, [[0, 0, 0], [9, 0, 4]], [[1, 1, 1], [1, 3, 1]])
    assert load(saved(tmp_path / "a.glb", glb_bytes(*document))).measures.extent == (20, 6, 4)


def test_gltf_texture_and_linear_colour(tmp_path):
    picture(tmp_path / "a b.png", RED, GREEN)
    nodes = [{"mesh": 0, "children": [1]}, {"mesh": 1, "translation": [5, 0, 0]}]
    document, binary = gltf(nodes, [[0.1, 0.1], [0.9, 0.1], [0.1, 0.3]])
    document["meshes"] = [
        {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": number}]}
        for number in range(2)
    ]
    paints = [{"baseColorTexture": {"index": 0}}, {"baseColorFactor": [0.2158, 0, 1, 1]}]
    document["materials"] = [{"pbrMetallicRoughness": paint} for paint in paints]
    document |= {"textures": [{"source": 0}], "images": [{"uri": "a%20b.png"}]}
    document["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(binary).decode()
    shape = load(saved(tmp_path / "a.gltf", json.dumps(document)))
    assert face_colors(shape) == [RED, [128, 0, 255]]


@pytest.mark.parametrize(
    "uri",
    ["../b.bin", "%2E%2E/b.bin", "{}/b.bin", "file://{}/b.bin", "https://models.invalid/b.bin"],
)
def test_gltf_reads_no_buffer_outside_its_folder(tmp_path, uri):
    document, binary = gltf([{"mesh": 0}])
    saved(tmp_path / "b.bin", binary)
    (tmp_path / "model").mkdir()
    document["buffers"][0]["uri"] = uri.format(tmp_path)
    path = saved(tmp_path / "model" / "a.gltf", json.dumps(document))
    assert "outside the model's folder" in cause(path)
    saved(tmp_path / "model" / "b.bin", binary)
    assert load(path).measures.extent == (1, 2, 0)


def test_3mf_components_in_other_parts(tmp_path):
    mesh = threemf_mesh(TRIANGLE, np.array([[0, 1, 2]]))
    part = f'<object id="1" pid="9" pindex="1">{mesh}</object>'
    paints = '<basematerials id="9"><base displaycolor="#FF0000"/><base displaycolor="#0000FFFF"/>'
    uses = "".join(
        f'<component objectid="1" p:path="/3D/Part.model" transform="0 1 0 -1 0 0 0 0 1 {x} 0 0"/>'
        for x in (0, 10)
    )
    root = threemf_model(
        f'<object id="1"><components>{uses}</components></object>',
        '<item objectid="1" transform="1 0 0 0 3 0 0 0 1 0 0 0"/>',
    )
    other = threemf_model(f"{paints}</basematerials>{part}", "")
    threemf_package(tmp_path / "a.3mf", root, {"3D/Part.model": other})
    shape = load(tmp_path / "a.3mf")
    assert shape.measures.extent == (12, 3, 0)
    assert face_colors(shape) == [BLUE, BLUE]


def test_3mf_elements_in_a_comment_are_no_geometry(tmp_path):
    points, faces = torus(6)
    body = f"<!-- {threemf_mesh(points * 9, faces)} -->{threemf_mesh(points, faces)}"
    model = threemf_model(f'<object id="1">{body}</object>', '<item objectid="1"/>')
    threemf_package(tmp_path / "a.3mf", model)
    assert positions(load(tmp_path / "a.3mf")) == pytest.approx(points, abs=1e-6)


def test_step_keeps_its_unit_and_opens_no_other_file(tmp_path):
    points, faces = torus(4)
    write_step(path := tmp_path / "a.stp", points, faces, None, unit="SI_UNIT($,.METRE.)")
    assert load(path).measures.extent == pytest.approx(np.ptp(points, axis=0), rel=1e-5)
    saved(path, path.read_text().replace("DATA;", "DATA;#999=DOCUMENT_\nFILE('../b.stp');"))
    assert "refers to other files" in cause(path)


def test_step_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr("pointspeak.extras.find_spec", lambda name: None)
    assert ".[step]" in cause(saved(tmp_path / "a.step", "ISO-10303-21;"))


def test_trimesh_objects_keep_their_colours():
    box = trimesh.creation.box((1, 2, 3))
    assert (load(box).measures.extent, load(box).colors) == ((1, 2, 3), None)
    box.visual.face_colors = [RED] * 6 + [BLUE] * 6
    assert sorted(face_colors(load(box))) == [BLUE] * 6 + [RED] * 6
    box.visual = trimesh.visual.TextureVisuals(uv=np.zeros((8, 2)))
    assert (load(box).texture, load(box).colors) == (None, None)
    assert load(trimesh.PointCloud(TRIANGLE, [GREEN] * 3)).colors.tolist() == [GREEN] * 3
