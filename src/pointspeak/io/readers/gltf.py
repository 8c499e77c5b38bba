"""glTF and GLB scenes: node transforms, GPU instances, Draco, colours and textures."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pointspeak.arrays import Doubles, Pixels
from pointspeak.io import limits
from pointspeak.io.colors import linear_to_srgb, to_bytes
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.files import bytes_left
from pointspeak.io.meshes import Mesh, build_mesh
from pointspeak.io.options import ReadOptions
from pointspeak.io.polygons import fan, strip_triangles
from pointspeak.io.readers.gltf_data import Gltf, Json
from pointspeak.io.scenes import UNMOVED, place, rotations, walk
from pointspeak.io.textures import read_texture

_DRACO = "KHR_draco_mesh_compression"
_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOVES = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}


def read(path: Path, options: ReadOptions, *, is_child: bool = False) -> Objects:
    with path.open("rb", buffering=0) as file:
        limits.UNPACKED_BYTES.check(bytes_left(file))
        # Most files name the extension early, which spares parsing them here as well.
        has_draco = not is_child and _DRACO.encode() in file.read(4096)
        if not has_draco:
            file.seek(0)
            gltf = Gltf(file.read(), path)
            has_draco = not is_child and _has_draco(gltf)
    if has_draco:
        from pointspeak.io.isolation import isolated

        yield from isolated(_read_in_child, path, options)
    else:
        yield build_mesh(scene_mesh(gltf))


def _read_in_child(path: Path, options: ReadOptions) -> Objects:
    return read(path, options, is_child=True)


def _has_draco(gltf: Gltf) -> bool:
    meshes = gltf.document.get("meshes", [])
    return any(_extension(one, _DRACO) for mesh in meshes for one in mesh["primitives"])


def scene_mesh(gltf: Gltf) -> Mesh:
    """The default scene as one mesh."""
    placed = [
        (primitive, transforms)
        for index, transforms in _placements(gltf).items()
        for primitive in gltf.get("meshes", index)["primitives"]
        if "POSITION" in primitive["attributes"]
    ]
    # Many primitives can share one accessor, so the file's size is no bound on these counts.
    corners = 0
    for primitive, transforms in placed:
        count = gltf.count(primitive.get("indices", primitive["attributes"]["POSITION"]))
        corners += count * len(transforms) * (3 if primitive.get("mode") in (_STRIP, _FAN) else 1)
    limits.TRIANGLES.check(corners // 3)
    textures: dict[Any, Pixels | None] = {}
    return place([(_primitive(gltf, primitive, textures), moves) for primitive, moves in placed])


def _extension(entry: Json, name: str) -> Json:
    return entry.get("extensions", {}).get(name, {})


def _placements(gltf: Gltf) -> dict[int, Doubles]:
    """Each mesh's `(k, 4, 4)` transforms."""
    document = gltf.document
    nodes = document.get("nodes", [])
    if not nodes:
        return dict.fromkeys(range(len(document.get("meshes", []))), UNMOVED[None])
    if document.get("scenes"):
        roots = gltf.get("scenes", document.get("scene", 0)).get("nodes", [])
    else:
        inner = {child for node in nodes for child in node.get("children", [])}
        roots = [index for index in range(len(nodes)) if index not in inner]

    def children(index: int | None) -> Iterator[tuple[int | None, Doubles]]:
        for child in roots if index is None else nodes[index].get("children", []):
            yield child, _local_transform(gltf.get("nodes", child))

    placements: dict[int, list[Doubles]] = {}
    total = 0
    for index, transform in walk(None, children):
        node = gltf.get("nodes", index)
        if "mesh" in node:
            instancing = _extension(node, "EXT_mesh_gpu_instancing").get("attributes", {})
            moves = {
                name: instancing[name.upper()] for name in _MOVES if name.upper() in instancing
            }
            total += max(map(gltf.count, moves.values()), default=1)
            limits.PLACEMENTS.check(total)
            transforms = transform[None]
            if moves:
                transforms = transform @ _compose({k: gltf.numbers(v) for k, v in moves.items()})
            placements.setdefault(node["mesh"], []).append(transforms)
    return {index: np.concatenate(transforms) for index, transforms in placements.items()}


def _local_transform(node: Json) -> Doubles:
    if "matrix" in node:
        return np.array(node["matrix"], dtype=np.float64).reshape(4, 4).T
    moves = {name: [node[name]] for name in _MOVES if name in node}
    return _compose(moves)[0] if moves else UNMOVED


def _compose(moves: dict[str, Any]) -> Doubles:
    translation, rotation, scale = (
        np.asarray(moves.get(name, [default]), dtype=np.float64) for name, default in _MOVES.items()
    )
    transforms = np.zeros((max(map(len, moves.values())), 4, 4))
    transforms[:, :3, :3] = rotations(rotation) * scale[:, None, :]
    transforms[:, :3, 3] = translation
    transforms[:, 3, 3] = 1
    return transforms


def _primitive(gltf: Gltf, primitive: Json, textures: dict[Any, Pixels | None]) -> Mesh:
    attributes, mode = primitive["attributes"], primitive.get("mode", _TRIANGLES)
    decoded: dict[str, NDArray[Any]] = {}
    indices = None
    if draco := _extension(primitive, _DRACO):
        decoded, indices = _decode_draco(gltf, draco)
        mode = _TRIANGLES if indices is not None else 0
    elif "indices" in primitive:
        indices = gltf.values(primitive["indices"]).ravel()

    def attribute(name: str) -> NDArray[Any] | None:
        return gltf.numbers(attributes[name], decoded.get(name)) if name in attributes else None

    points = attribute("POSITION")
    if points is None or points.shape[1] != 3:
        raise ReadError("its positions are not three-dimensional")
    is_indexed = indices is not None
    indices = np.arange(len(points), dtype=np.int32) if indices is None else indices
    if indices.dtype.kind == "f":
        raise ReadError("its indices are not whole numbers")
    faces = None
    if mode == _TRIANGLES:
        faces = indices[: len(indices) // 3 * 3].reshape(-1, 3)
    elif mode in (_STRIP, _FAN):
        faces = strip_triangles(indices) if mode == _STRIP else indices[fan(len(indices))]

    material = gltf.get("materials", primitive["material"]) if "material" in primitive else {}
    paint = material.get("pbrMetallicRoughness", {})
    glossy = _extension(material, "KHR_materials_pbrSpecularGlossiness")
    factor = glossy.get("diffuseFactor") or paint.get("baseColorFactor")
    tint = None if factor is None else linear_to_srgb(np.array(factor[:3], dtype=np.float64))
    mesh = Mesh(points, faces)
    if (colors := attribute("COLOR_0")) is not None and colors.shape[1:] >= (3,):
        mesh = replace(mesh, colors=colors[:, :3] if len(colors) == len(points) else None)
    if reference := glossy.get("diffuseTexture") or paint.get("baseColorTexture"):
        uv = attribute(f"TEXCOORD_{reference.get('texCoord', 0)}")
        if uv is not None and uv.shape == (len(points), 2):
            mesh = replace(mesh, uv=uv, texture=_texture(gltf, reference["index"], tint, textures))

    # Primitives often share one large list of vertices.
    if is_indexed and len(indices) < len(points):
        mesh = mesh.only(slice(None)) if faces is not None else mesh.with_vertices(indices, None)
    if mesh.uv is not None:
        mesh = replace(mesh, uv=_upright_uv(mesh.uv, reference))
    if mesh.colors is None:
        return mesh if tint is None else mesh.with_color(to_bytes(tint[None])[0])
    # Colours are linear by the standard, but writers of 8-bit ones store them as displayed.
    is_bytes = gltf.get("accessors", attributes["COLOR_0"])["componentType"] == 5121
    shown = mesh.colors if is_bytes else linear_to_srgb(mesh.colors)
    return replace(mesh, colors=to_bytes(shown if tint is None else shown * tint))


def _decode_draco(gltf: Gltf, draco: Json) -> tuple[dict[str, NDArray[Any]], NDArray[Any] | None]:
    import DracoPy

    from pointspeak.io.isolation import still_working

    still_working()
    try:
        geometry = DracoPy.decode(bytes(gltf.view(draco["bufferView"])))
    except DracoPy.FileTypeException, TypeError, ValueError:
        raise ReadError("its Draco data is cut short or damaged") from None
    decoded = {
        name: np.asarray(geometry.get_attribute_by_unique_id(number)["data"])
        for name, number in draco["attributes"].items()
    }
    faces = getattr(geometry, "faces", None)
    return decoded, None if faces is None else np.asarray(faces).ravel()


def _texture(
    gltf: Gltf, index: int, tint: Doubles | None, textures: dict[Any, Pixels | None]
) -> Pixels | None:
    with suppress(ReadError, KeyError, ValueError):
        entry = gltf.get("textures", index)
        source: Any = _extension(entry, "EXT_texture_webp").get("source", entry.get("source"))
        if source not in textures:
            textures[source] = read_texture(gltf.image(source))
        if (picture := textures[source]) is None or tint is None or tint.min() > 0.99:
            return picture
        if (key := (source, *tint.tolist())) not in textures and len(textures) < 500:
            textures[key] = (picture * tint).astype(np.uint8)
        return textures.get(key, picture)
    return None


def _upright_uv(uv: NDArray[Any], reference: Json) -> NDArray[Any]:
    """Apply the texture's own transform, then move the origin from the top left to the bottom."""
    if transform := _extension(reference, "KHR_texture_transform"):
        cos, sin = np.cos(transform.get("rotation", 0)), np.sin(transform.get("rotation", 0))
        uv = (uv * transform.get("scale", 1)) @ np.array([[cos, -sin], [sin, cos]])
        uv = uv + transform.get("offset", 0)
    return np.stack([uv[:, 0], 1.0 - uv[:, 1]], axis=1)
