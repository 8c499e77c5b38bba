"""Many placed, painted parts joined into one mesh with one texture."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pointspeak.arrays import Doubles
from pointspeak.io import limits
from pointspeak.io.colors import UNPAINTED, to_bytes
from pointspeak.io.faults import ReadError
from pointspeak.io.meshes import Mesh, check_indices
from pointspeak.io.textures import share_texture

type Children[Node] = Callable[[Node], Iterable[tuple[Node, Doubles]]]

UNMOVED = np.eye(4)


def walk[Node: Hashable](root: Node, children: Children[Node]) -> Iterator[tuple[Node, Doubles]]:
    """Yield each node below `root`, once for each place it has, with its `(4, 4)` transform.

    A few nodes that each use the next twice describe billions of parts, so they are counted first.
    """
    edges: dict[Node, list[tuple[Node, Doubles]]] = {}
    _count(root, children, edges, {}, 0)
    pending = edges[root][::-1]
    while pending:
        node, transform = pending.pop()
        yield node, transform
        pending += [(child, transform @ local) for child, local in reversed(edges[node])]


def _count[Node: Hashable](
    node: Node,
    children: Children[Node],
    edges: dict[Node, list[tuple[Node, Doubles]]],
    sizes: dict[Node, int],
    depth: int,
) -> int:
    """The places below a node. A recursive closure would keep the file alive in a cycle."""
    if node not in sizes:
        if node in edges:
            raise ReadError("a part of the scene contains itself")
        limits.NESTING.check(depth)
        edges[node] = list(children(node))
        size = 0
        for child, _ in edges[node]:
            size += 1 + _count(child, children, edges, sizes, depth + 1)
        limits.PLACEMENTS.check(size)
        sizes[node] = size
    return sizes[node]


def place(parts: Sequence[tuple[Mesh, Doubles]]) -> Mesh:
    """Join meshes, each copied once for each of its `(k, 4, 4)` transforms."""
    limits.VERTICES.check(sum(len(mesh.points) * len(moves) for mesh, moves in parts))
    limits.TRIANGLES.check(
        sum(len(mesh.faces) * len(moves) for mesh, moves in parts if mesh.faces is not None)
    )
    return join([_copies(mesh, moves) for mesh, moves in parts])


def join(parts: Sequence[Mesh]) -> Mesh:
    """Join meshes. Loose points count only if there are no faces at all."""
    surfaces = [part for part in parts if part.faces is not None and len(part.faces)]
    parts = surfaces or [part for part in parts if len(part.points)]
    if not parts:
        raise ReadError("it holds no points")
    if len(parts) == 1:
        return parts[0]
    joined = Mesh(np.concatenate([part.points for part in parts]))
    if surfaces:
        faces, first = [], 0
        for part in surfaces:
            assert part.faces is not None
            check_indices(part.faces, len(part.points))
            faces.append(part.faces.astype(np.int32) + first)
            first += len(part.points)
        joined = replace(joined, faces=np.concatenate(faces))
    if surfaces and any(part.uv is not None and part.texture is not None for part in parts):
        uv, texture = share_texture(parts)
        return replace(joined, uv=uv, texture=texture)
    if all(part.colors is None for part in parts):
        return joined
    colors = [
        np.full(part.points.shape, UNPAINTED, dtype=np.uint8)
        if part.colors is None
        else to_bytes(part.colors)
        for part in parts
    ]
    return replace(joined, colors=np.concatenate(colors))


def _copies(mesh: Mesh, transforms: Doubles) -> Mesh:
    copies, count = len(transforms), len(mesh.points)
    if copies == 1 and not np.count_nonzero(transforms != UNMOVED):
        return mesh
    points = mesh.points @ transforms[:, :3, :3].mT
    points += transforms[:, None, :3, 3]
    faces = mesh.faces
    if faces is not None:
        check_indices(faces, count)
        faces = faces.astype(np.int32) + np.arange(copies, dtype=np.int32)[:, None, None] * count
        # A mirror turns faces inside out.
        mirrored = np.linalg.det(transforms[:, :3, :3]) < 0
        faces[mirrored] = faces[mirrored, :, ::-1]
        faces = faces.reshape(-1, 3)
    colors, uv = (
        None if values is None else np.tile(values, (copies, 1))
        for values in (mesh.colors, mesh.uv)
    )
    return Mesh(points.reshape(-1, 3), faces, colors, uv, mesh.texture)


def rotations(quaternions: Doubles) -> Doubles:
    """Turn `(k, 4)` quaternions, as x, y, z, w, into `(k, 3, 3)` matrices."""
    lengths = np.linalg.norm(quaternions, axis=1, keepdims=True)
    x, y, z, w = (quaternions / np.where(lengths > 0, lengths, 1)).T
    zero = np.zeros_like(x)
    cross = np.stack([zero, -z, y, z, zero, -x, -y, x, zero], axis=1).reshape(-1, 3, 3)
    return np.eye(3) + 2 * w[:, None, None] * cross + 2 * cross @ cross
