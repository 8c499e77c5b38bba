"""Write one object in every format, with the formats' own libraries where they can.

The tests and benchmarks/readers.py share these. Each writer takes a path, `(n, 3)` points,
`(m, 3)` faces or None, and `(n, 3) uint8` colours or None.
"""

import json
import struct
import zipfile
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np


def rows(pattern, *columns):
    table = np.column_stack([column for column in columns if column is not None])
    return (pattern + "\n") * len(table) % tuple(table.ravel().tolist())


def vertex_rows(points, colors, separator=" ", prefix=""):
    marks = ["%.9g" if points.dtype == np.float32 else "%.15g"] * 3
    return rows(prefix + separator.join(marks + ["%d"] * 3 * (colors is not None)), points, colors)


def write_ply(path, points, faces, colors, encoding="binary_little_endian"):
    kind = "float" if points.dtype == np.float32 else "double"
    header = f"ply\nformat {encoding} 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property {kind} {axis}\n" for axis in "xyz")
    if colors is not None:
        header += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    if faces is not None:
        header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\n"
    header += "end_header\n"
    if encoding == "ascii":
        body = vertex_rows(points, colors) + ("" if faces is None else rows("3 %d %d %d", faces))
        path.write_text(header + body)
        return
    order = ">" if "big" in encoding else "<"
    parts = [points.astype(points.dtype.newbyteorder(order)).view("u1"), colors]
    body = np.hstack([part for part in parts if part is not None]).tobytes()
    if faces is not None:
        sizes = np.full((len(faces), 1), 3, "u1")
        body += np.hstack([sizes, faces.astype(order + "i4").view("u1")]).tobytes()
    path.write_bytes(header.encode() + body)


def write_pcd(path, points, faces, colors, encoding):
    from pypcd4 import Encoding, PointCloud

    fields, types, columns = list("xyz"), [points.dtype.type] * 3, list(points.T)
    if colors is not None:
        packed = colors.astype(np.uint32) @ np.uint32([65536, 256, 1])
        fields, types, columns = [*fields, "rgb"], [*types, np.uint32], [*columns, packed]
    if encoding == "binary_compressed":
        # The library stores plain binary unless the data shrinks.
        label = np.zeros(len(points))
        fields, types, columns = [*fields, "label"], [*types, np.uint32], [*columns, label]
    PointCloud.from_points(columns, fields, types).save(path, Encoding(encoding))
    assert f"DATA {encoding}\n".encode() in path.read_bytes()


def las_data(points, colors=None, point_format=2):
    import laspy

    data = laspy.create(point_format=point_format)
    data.header.offsets = points.min(axis=0).astype(np.float64)
    data.header.scales = np.full(3, float(np.ptp(points, axis=0).max()) / 1e6)
    data.x, data.y, data.z = points.astype(np.float64).T
    if colors is not None:
        data.red, data.green, data.blue = colors.T.astype(np.uint16) * 257
    return data


def write_las(path, points, faces, colors):
    las_data(points, colors).write(path)


def write_e57(path, points, faces, colors):
    import pye57

    # The library stores float32, so the position goes into the scan's pose.
    origin = points.min(axis=0).astype(np.float64)
    scan = dict(zip(("cartesianX", "cartesianY", "cartesianZ"), (points - origin).T, strict=True))
    if colors is not None:
        scan |= dict(zip(("colorRed", "colorGreen", "colorBlue"), colors.T, strict=True))
    with pye57.E57(str(path), mode="w") as file:
        file.write_scan_raw(scan, rotation=np.array([1.0, 0, 0, 0]), translation=origin)


def write_xyz(path, points, faces, colors):
    path.write_text(vertex_rows(points, colors))


def write_pts(path, points, faces, colors):
    path.write_text(f"{len(points)}\n" + vertex_rows(points, colors))


def write_csv(path, points, faces, colors):
    header = "x,y,z" + ",red,green,blue" * (colors is not None)
    path.write_text(f"{header}\n" + vertex_rows(points, colors, ","))


def write_npy(path, points, faces, colors):
    np.save(path, points if colors is None else np.hstack([points, colors]))


def write_npz(path, points, faces, colors):
    np.savez_compressed(path, points=points, **{} if colors is None else {"colors": colors})


def write_hdf5(path, points, faces, colors):
    import h5py

    with h5py.File(path, "w") as file:
        file.create_dataset("points", data=points, compression="gzip", compression_opts=1)
        if colors is not None:
            file["colors"] = colors


def write_scan(path, points, faces, colors, width):
    extra = [np.linspace(0, 1, len(points)), np.arange(len(points)) % 32]
    np.column_stack([points, *extra[: width - 3]]).astype("<f4").tofile(path)


def write_obj(path, points, faces, colors):
    path.write_text(vertex_rows(points, colors, prefix="v ") + rows("f %d %d %d", faces + 1))


def write_off(path, points, faces, colors):
    header = f"{'C' * (colors is not None)}OFF\n{len(points)} {len(faces)} 0\n"
    path.write_text(header + vertex_rows(points, colors) + rows("3 %d %d %d", faces))


def write_text_stl(path, points, faces, colors):
    corner = "    vertex %.9g %.9g %.9g\n" if points.dtype == np.float32 else "vertex %r %r %r\n"
    facet = f"facet normal 0 0 0\n  outer loop\n{corner * 3}  endloop\nendfacet"
    path.write_text(f"solid part\n{rows(facet, points[faces].reshape(-1, 9))}endsolid part\n")


def write_with_trimesh(path, points, faces, colors):
    import trimesh

    trimesh.Trimesh(points, faces, vertex_colors=colors, process=False).export(path)


def glb_bytes(document, binary):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN\0") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def write_draco(path, points, faces, colors):
    import DracoPy

    binary = DracoPy.encode(points, faces, quantization_bits=20, colors=colors)
    decoded = DracoPy.decode(binary)
    ids = {"POSITION": decoded.get_attribute_by_type(0)["unique_id"]}
    if colors is not None:
        ids["COLOR_0"] = decoded.get_attribute_by_type(2)["unique_id"]
    primitive = {
        "attributes": {name: number for number, name in enumerate(ids, 1)},
        "indices": 0,
        "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": ids}},
    }
    document = {
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_draco_mesh_compression"],
        "meshes": [{"primitives": [primitive]}],
        "accessors": [
            {"count": faces.size, "type": "SCALAR", "componentType": 5125},
            {"count": len(points), "type": "VEC3", "componentType": 5126},
            {"count": len(points), "type": "VEC3", "componentType": 5121, "normalized": True},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(binary)}],
        "buffers": [{"byteLength": len(binary)}],
    }
    path.write_bytes(glb_bytes(document, binary))


def threemf_mesh(points, faces, painted=False):
    vertices = rows('<vertex x="%.15g" y="%.15g" z="%.15g"/>', points)
    paint = ' p1="%d" p2="%d" p3="%d"' * painted
    triangles = rows(f'<triangle v1="%d" v2="%d" v3="%d"{paint}/>', *[faces] * (1 + painted))
    return f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"


def threemf_model(resources, build):
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<model unit="millimeter" '
        'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
        'xmlns:m="http://schemas.microsoft.com/3dmanufacturing/material/2015/02" '
        'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">'
        f"<resources>{resources}</resources><build>{build}</build></model>"
    )


def threemf_package(path, model, others=None):
    schemas = "http://schemas.openxmlformats.org/package/2006"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{schemas}/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="model" '
        'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{schemas}/relationships"><Relationship Id="r" '
        'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel" '
        'Target="/3D/3dmodel.model"/></Relationships>',
        "3D/3dmodel.model": model,
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in (parts | (others or {})).items():
            archive.writestr(name, text)


def write_3mf(path, points, faces, colors):
    group = paint = ""
    if colors is not None:
        entries = "".join(f'<m:color color="#{color.tobytes().hex()}"/>' for color in colors)
        group, paint = f'<m:colorgroup id="2">{entries}</m:colorgroup>', ' pid="2" pindex="0"'
    mesh = threemf_mesh(points, faces, colors is not None)
    resources = f'{group}<object id="1" type="model"{paint}>{mesh}</object>'
    threemf_package(path, threemf_model(resources, '<item objectid="1"/>'))


def write_step(path, points, faces, colors, unit="SI_UNIT(.MILLI.,.METRE.)"):
    """A faceted solid, with a plane for each triangle."""
    entities = []

    def add(text):
        entities.append(f"#{len(entities) + 1}={text};")
        return f"#{len(entities)}"

    def triple(kind, values):
        return add(f"{kind}('',({','.join(f'{value:.12E}' for value in values)}))")

    corners = [triple("CARTESIAN_POINT", point) for point in points]
    surfaces = []
    for face in faces:
        first, second = points[face[1:]].astype(np.float64) - points[face[0]]
        normal = np.cross(first, second)
        axes = [triple("DIRECTION", axis / np.linalg.norm(axis)) for axis in (normal, first)]
        placement = add(f"AXIS2_PLACEMENT_3D('',{corners[face[0]]},{axes[0]},{axes[1]})")
        loop = add(f"POLY_LOOP('',({','.join(corners[index] for index in face)}))")
        bound, plane = add(f"FACE_OUTER_BOUND('',{loop},.T.)"), add(f"PLANE('',{placement})")
        surfaces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
    solid = add(f"FACETED_BREP('',{add(f"CLOSED_SHELL('',({','.join(surfaces)}))")})")
    length = add(f"(LENGTH_UNIT()NAMED_UNIT(*){unit})")
    angle = add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
    space = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))"
        "REPRESENTATION_CONTEXT('',''))"
    )
    shape = add(f"FACETED_BREP_SHAPE_REPRESENTATION('',({solid}),{space})")
    context = add("APPLICATION_CONTEXT('')")
    product = add(f"PRODUCT('part','part','',({add(f"PRODUCT_CONTEXT('',{context},'')")}))")
    formation = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
    stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{context},'design')")
    definition = add(f"PRODUCT_DEFINITION('','',{formation},{stage})")
    owner = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
    add(f"SHAPE_DEFINITION_REPRESENTATION({owner},{shape})")
    path.write_text(
        "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
        "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\n"
        "DATA;\n" + "\n".join(entities) + "\nENDSEC;\nEND-ISO-10303-21;\n"
    )


class Writer(NamedTuple):
    suffix: str
    write: Callable
    is_mesh: bool = False
    keeps_colors: bool = True
    is_precise: bool = True
    # Whether the format says how long it is, so that any missing tail can be noticed.
    declares_length: bool = True

    def save(self, stem, points, faces=None, colors=None):
        path = stem.with_name(stem.name + self.suffix)
        self.write(path, points, faces if self.is_mesh else None, colors)
        return path


FLOAT32 = {"is_precise": False}
RAW = {"keeps_colors": False, "is_precise": False, "declares_length": False}
WRITERS = {
    "PLY cloud": Writer(".ply", write_ply),
    "PLY cloud, text": Writer(".ply", partial(write_ply, encoding="ascii")),
    "PLY mesh": Writer(".ply", write_ply, is_mesh=True),
    "PLY mesh, big-endian": Writer(".ply", partial(write_ply, encoding="binary_big_endian"), True),
    "PLY mesh, text": Writer(".ply", partial(write_ply, encoding="ascii"), is_mesh=True),
    "PCD": Writer(".pcd", partial(write_pcd, encoding="binary")),
    "PCD, text": Writer(".pcd", partial(write_pcd, encoding="ascii")),
    "PCD, compressed": Writer(".pcd", partial(write_pcd, encoding="binary_compressed")),
    "LAS": Writer(".las", write_las),
    "LAZ": Writer(".laz", write_las),
    "E57": Writer(".e57", write_e57),
    "XYZ": Writer(".xyz", write_xyz, declares_length=False),
    "PTS": Writer(".pts", write_pts),
    "CSV": Writer(".csv", write_csv, declares_length=False),
    "NPY": Writer(".npy", write_npy),
    "NPZ": Writer(".npz", write_npz),
    "HDF5": Writer(".h5", write_hdf5),
    "KITTI": Writer(".bin", partial(write_scan, width=4), **RAW),
    "nuScenes": Writer(".pcd.bin", partial(write_scan, width=5), **RAW),
    "OBJ": Writer(".obj", write_obj, is_mesh=True, declares_length=False),
    "OFF": Writer(".off", write_off, is_mesh=True),
    "STL": Writer(".stl", write_with_trimesh, is_mesh=True, keeps_colors=False, **FLOAT32),
    "STL, text": Writer(".stl", write_text_stl, is_mesh=True, keeps_colors=False),
    "GLB": Writer(".glb", write_with_trimesh, is_mesh=True, **FLOAT32),
    "GLB, Draco": Writer(".glb", write_draco, is_mesh=True, **FLOAT32),
    "3MF": Writer(".3mf", write_3mf, is_mesh=True),
    "STEP": Writer(".step", write_step, is_mesh=True, keeps_colors=False, **FLOAT32),
}


def torus(rings, seed=0):
    """A bumpy closed surface of `rings**2` vertices and twice as many faces."""
    around, across = np.meshgrid(*[np.linspace(0, 2 * np.pi, rings, endpoint=False)] * 2)
    tube = 0.4 + np.random.default_rng(seed).uniform(0, 0.5 / rings, around.shape)
    reach = 1 + tube * np.cos(across)
    points = np.stack([reach * np.cos(around), tube * np.sin(across), reach * np.sin(around)], -1)
    here = np.arange(rings**2).reshape(rings, rings)
    right, below, both = np.roll(here, -1, 1), np.roll(here, -1, 0), np.roll(here, -1, (0, 1))
    return points.reshape(-1, 3), np.stack([here, both, right, here, below, both], -1).reshape(
        -1, 3
    )
