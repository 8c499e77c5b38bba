"""Sources that are already in memory: shapes, arrays and trimesh objects."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from pointspeak.io.batches import read_array
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.meshes import Mesh, build_mesh
from pointspeak.io.options import ReadOptions
from pointspeak.io.scenes import place
from pointspeak.io.textures import texture_pixels
from pointspeak.shape import Shape


def describe(source: object) -> str:
    """A name for a source that has no path."""
    if isinstance(source, Shape):
        return source.name
    if isinstance(source, np.ndarray):
        return f"array of shape {source.shape}"
    return type(source).__name__


def read_memory(source: Any, options: ReadOptions) -> Objects:
    # Whoever has a trimesh object has imported trimesh already.
    geometry = getattr(sys.modules.get("trimesh.parent"), "Geometry", ())
    if isinstance(source, Shape):
        yield source if source.measures else _checked(source)
    elif isinstance(source, geometry):
        yield build_mesh(_from_trimesh(source))
    else:
        try:
            array = np.asarray(source)
        except ValueError:
            raise ReadError("its rows differ in length; expected an (n, 3) array") from None
        if not array.ndim:
            raise ReadError("expected a path, a Shape, an (n, 3) array or a trimesh object")
        yield from read_array(array, options)


def _checked(shape: Shape) -> Shape:
    """Put a shape that no reader made through the readers' checks."""
    points, faces, colors, uv = (
        None if values is None else np.asarray(values)
        for values in (shape.points, shape.faces, shape.colors, shape.uv)
    )
    assert points is not None
    for name, values, width in (("points", points, 3), ("faces", faces, 3)):
        if values is not None and values.shape[1:] != (width,):
            raise ReadError(f"its {name} have shape {values.shape}, not (n, {width})")
    for name, values, width in (("colors", colors, 3), ("uv", uv, 2)):
        if values is not None and values.shape != (len(points), width):
            raise ReadError(f"its {name} have shape {values.shape}, not {(len(points), width)}")
    return replace(build_mesh(Mesh(points, faces, colors, uv, shape.texture)), item=shape.item)


def _from_trimesh(source: Any) -> Mesh:
    import trimesh

    if isinstance(source, trimesh.Scene):
        transforms: dict[Any, list[Any]] = {}
        for node in source.graph.nodes_geometry:
            transform, name = source.graph[node]
            if isinstance(source.geometry[name], trimesh.Trimesh | trimesh.PointCloud):
                transforms.setdefault(name, []).append(transform)
        return place(
            [(_from_trimesh(source.geometry[name]), np.array(t)) for name, t in transforms.items()]
        )
    if isinstance(source, trimesh.PointCloud):
        points, colors = np.asarray(source.vertices), np.asarray(source.colors)
        return Mesh(points, colors=colors[:, :3] if colors.shape == (len(points), 4) else None)
    if not isinstance(source, trimesh.Trimesh):
        raise ReadError("expected a trimesh mesh, point cloud or scene")
    return _painted(Mesh(np.asarray(source.vertices), np.asarray(source.faces)), source.visual)


def _painted(mesh: Mesh, visual: Any) -> Mesh:
    from trimesh.visual.color import DEFAULT_COLOR

    match visual.kind:
        case "vertex":
            return replace(mesh, colors=np.asarray(visual.vertex_colors)[:, :3])
        case "face":
            return mesh.with_face_colors(np.asarray(visual.face_colors)[:, :3])
        case "texture":
            material = visual.material
            image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
            if image is not None and visual.uv is not None:
                texture = texture_pixels(image)
                # trimesh invents a grey picture for a mesh that has uv and no texture.
                if texture.shape[:2] != (2, 2) or (texture != 100).any():
                    return replace(mesh, uv=np.asarray(visual.uv), texture=texture)
            color = getattr(material, "main_color", DEFAULT_COLOR)
            if (color != DEFAULT_COLOR).any():
                return mesh.with_color(color[:3])
    return mesh
