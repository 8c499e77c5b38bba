"""PLY: clouds, Gaussian splats and meshes, as text or binary."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.io import limits
from pointspeak.io.clouds import build_clouds, group_rows
from pointspeak.io.columns import find_color, find_column
from pointspeak.io.faults import Objects, ReadError, as_item
from pointspeak.io.files import open_file
from pointspeak.io.folders import companion
from pointspeak.io.meshes import Mesh, build_mesh
from pointspeak.io.options import ReadOptions
from pointspeak.io.polygons import Triangles, strip_triangles, triangulate
from pointspeak.io.readers import splats
from pointspeak.io.readers.ply_elements import Block, PlyFile, Ragged
from pointspeak.io.readers.ply_header import Element
from pointspeak.io.records import named_layout, record_chunks, side_by_side
from pointspeak.io.scenes import join
from pointspeak.io.textures import read_texture
from pointspeak.shape import Shape

_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))
_SPLAT_NAMES = frozenset({"opacity", "scale_0", "rot_0"})
_INDEX_NAMES = ("vertex_indices", "vertex_index")


def read(path: Path, options: ReadOptions) -> Objects:
    with open_file(path) as file:
        ply = PlyFile(file)
        present = {element.name: element for element in ply.elements if element.size}
        vertices = present.get("vertex")
        faces = present.get("face") or present.get("tristrips")
        if vertices is None:
            raise ReadError("it holds no points")
        if faces is not None:
            yield from _read_mesh(path, ply, vertices, faces, options)
        elif "packed_position" in vertices.row.names and "chunk" in present:
            if options.split_by is not None:
                raise ReadError("compressed splats have no fields for --split-by to use")
            limits.VERTICES.check(vertices.size)
            wanted = {"vertex": vertices.row.names, "chunk": present["chunk"].row.names}
            blocks = _read_whole(ply, wanted)
            yield splats.build(splats.unpack(blocks["vertex"].records, blocks["chunk"].records))
        else:
            yield from _read_cloud(ply, vertices, options)


def _read_cloud(ply: PlyFile, vertices: Element, options: ReadOptions) -> Objects:
    names = vertices.row.names
    layout = named_layout(names, options.split_by)
    wanted = {names[column] for column in layout.used} | {"opacity"}

    def blocks() -> Iterator[NDArray[Any]]:
        # The other elements are read too: a file that is cut short anywhere is an error.
        for element in ply.elements:
            for block in ply.read(element, wanted if element is vertices else ()):
                if element is vertices:
                    yield block.records

    if _SPLAT_NAMES.issubset(names) and layout.instance is None:
        yield splats.build(
            (chunk, 1 / (1 + np.exp(-records["opacity"])))
            for records in blocks()
            for chunk in record_chunks([records], names, layout)
        )
    else:
        chunks = record_chunks(blocks(), names, layout)
        yield from build_clouds(chunks, split=layout.instance is not None)


def _read_mesh(
    path: Path, ply: PlyFile, vertices: Element, faces: Element, options: ReadOptions
) -> Objects:
    names = vertices.row.names
    layout = named_layout(names, None)
    field = None
    if options.split_by is not None:
        field = [*names, *faces.row.names][find_column(options.split_by, names + faces.row.names)]
    uv_names = next(filter(set(names).issuperset, _UV_NAMES), ()) if ply.textures else ()
    color_names = [faces.row.names[column] for column in find_color(faces.row.names) or ()]
    list_names = faces.row.list_names
    index_name = next((name for name in (*_INDEX_NAMES, *list_names) if name in list_names), None)
    if index_name is None:
        raise ReadError("its faces have no list of vertices")
    shared = [] if field is None else [field]
    texture_names = ["texcoord", "texnumber"] if ply.textures else []
    blocks = _read_whole(
        ply,
        {
            vertices.name: [*(names[column] for column in layout.used), *uv_names, *shared],
            faces.name: [index_name, *color_names, *texture_names, *shared],
        },
    )
    vertex_rows, (face_rows, lists) = blocks[vertices.name].records, blocks[faces.name]
    points, colors, _ = next(record_chunks([vertex_rows], names, layout))
    sizes, indices = lists[index_name]
    if indices.dtype.kind == "f":
        indices = np.nan_to_num(indices, nan=-1).astype(np.int64)
    if faces.name == "tristrips":
        strips = np.insert(indices.astype(np.int64), np.cumsum(sizes, dtype=np.int64), -1)
        yield build_mesh(Mesh(points, strip_triangles(strips), colors))
        return
    triangles = triangulate(points, sizes, indices)
    mesh = Mesh(points, triangles.of_corners(indices), colors)
    assert mesh.faces is not None

    ids = None
    if field is not None and field in names:
        mesh.check()
        corner_ids = vertex_rows[field][mesh.faces]
        # A face on the border between instances goes with most of its corners.
        ids = np.where(corner_ids[:, 1] == corner_ids[:, 2], corner_ids[:, 1], corner_ids[:, 0])
    elif field is not None:
        ids = triangles.of_polygons(face_rows[field])
    if colors is None and color_names:
        mesh = mesh.with_face_colors(triangles.of_polygons(side_by_side(face_rows, color_names)))
    if ids is not None:
        for item, rows in group_rows(ids):
            yield as_item(item, partial(_build_part, mesh, rows))
        return
    if uv_names:
        texture = read_texture(companion(path, ply.textures[0]))
        mesh = replace(mesh, uv=side_by_side(vertex_rows, uv_names), texture=texture)
    elif "texcoord" in lists and (lists["texcoord"].lengths == 2 * sizes.astype(np.int64)).all():
        mesh = _with_corner_uv(mesh, blocks[faces.name], triangles, path, ply.textures)
    yield build_mesh(mesh)


def _build_part(mesh: Mesh, rows: NDArray[Any]) -> Shape:
    return build_mesh(mesh.only(rows))


def _with_corner_uv(
    mesh: Mesh, faces: Block, triangles: Triangles, path: Path, textures: Sequence[str]
) -> Mesh:
    uv = triangles.of_corners(faces.lists["texcoord"].values.reshape(-1, 2))
    numbers = np.zeros(len(uv), dtype=np.int32)
    if "texnumber" in (faces.records.dtype.names or ()):
        numbers = triangles.of_polygons(faces.records["texnumber"])
    files = {number: companion(path, name) for number, name in enumerate(textures)}
    pictures = {file: read_texture(file) for file in set(files.values())}
    if all(picture is None for picture in pictures.values()):
        return mesh
    return join(
        [
            mesh.only(rows).with_corner_uv(uv[rows], pictures.get(files.get(int(number))))
            for number, rows in group_rows(numbers)
        ]
    )


def _read_whole(ply: PlyFile, wanted: Mapping[str, Sequence[str]]) -> dict[str, Block]:
    whole = {}
    for element in ply.elements:
        if element.name in wanted:
            (limits.TRIANGLES if element.name == "face" else limits.VERTICES).check(element.size)
        blocks = list(ply.read(element, wanted.get(element.name, ())))
        if blocks and element.name in wanted:
            whole[element.name] = _joined(blocks)
    return whole


def _joined(blocks: Sequence[Block]) -> Block:
    def concatenate(arrays: Iterable[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate(list(arrays))

    if len(blocks) == 1:
        return blocks[0]
    dtype = blocks[0].records.dtype
    # As plain bytes, since NumPy copies structured arrays field by field.
    records = blocks[0].records
    if dtype.itemsize:
        records = concatenate(block.records.view(np.uint8) for block in blocks).view(dtype)
    lists = {
        name: Ragged(*map(concatenate, zip(*(block.lists[name] for block in blocks), strict=True)))
        for name in blocks[0].lists
    }
    return Block(records, lists)
