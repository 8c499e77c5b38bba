"""A surface's own colour at each pixel, before light falls on it."""

import numpy as np

from pointspeak.arrays import Floats, Indices, Pixels
from pointspeak.kernel import kernel
from pointspeak.render.camera import PICTURE_SIZE
from pointspeak.shape import Shape

_BLACK = 0.12  # true black would hide the shading, and with it the shape


def is_painted(shape: Shape) -> bool:
    """Whether a shape has colours that vary. A single one is mostly an exporter's default."""
    colors = shape.colors if shape.texture is None else shape.texture.reshape(-1, 3)
    if colors is None:
        return False
    return bool(np.ptp(colors[:: len(colors) // 50_000 + 1], axis=0).max() > 8)


def mesh_albedo(mesh: Shape, screen: Floats, nearest: Indices) -> Floats:
    """`(size, size, 3)` from a mesh's texture or vertex colours and its raster of faces."""
    assert mesh.faces is not None
    rows, columns = np.nonzero(nearest >= 0)
    corners = mesh.faces[nearest[rows, columns]]
    place = (np.stack([columns, rows], axis=1) + np.float32(0.5)) / len(nearest)
    weights = _corner_weights(screen, corners, place.astype(np.float32))
    if mesh.texture is not None and mesh.uv is not None:
        u, v = np.einsum("nc,ncd->dn", weights, np.nan_to_num(mesh.uv[corners])) % 1
        height, width, _ = mesh.texture.shape
        row, column = ((1 - v) * height).astype(int), (u * width).astype(int)
        colors = mesh.texture[row.clip(0, height - 1), column.clip(0, width - 1)].astype(np.float32)
    else:
        assert mesh.colors is not None
        colors = np.einsum("nc,ncd->nd", weights, mesh.colors[corners].astype(np.float32))
    return _painted(place, colors)


def cloud_albedo(screen: Floats, colors: Pixels, depth: Floats, reach: float) -> Floats:
    """`(size, size, 3)` from the points that are at most `reach` behind the front surface."""
    from scipy.ndimage import grey_closing

    depth = grey_closing(depth, 7)  # or the far side's colours would show through small holes
    column, row = (screen[:, :2] * len(depth)).astype(int).clip(0, len(depth) - 1).T
    visible = screen[:, 2] > depth[row, column] - 0.6 * reach
    return _painted(screen[visible, :2], colors[visible])


def _painted(places: Floats, colors: Floats | Pixels) -> Floats:
    """Average 0..255 colours into their pixels; an empty pixel takes its surroundings' colour."""
    if not len(places):
        return np.ones((1, 1, 3), np.float32)
    column, row = (places * PICTURE_SIZE).astype(int).clip(0, PICTURE_SIZE - 1).T
    pixel = row * PICTURE_SIZE + column
    sums = [np.bincount(pixel, weights, PICTURE_SIZE**2) for weights in (*colors.T, None)]
    painted = _filled(np.stack(sums, axis=1, dtype=np.float32).reshape(PICTURE_SIZE, -1, 4))
    return _BLACK + (1 - _BLACK) / 255 * painted


def _filled(sums: Floats) -> Floats:
    """`(size, size, 4)` colour sums and counts to colours, filling gaps from coarser copies."""
    if len(sums) % 2:
        around = sums.sum(axis=(0, 1))
        around = around[:3] / around[3]
    else:
        around = _filled(sums[::2, ::2] + sums[1::2, ::2] + sums[::2, 1::2] + sums[1::2, 1::2])
        for axis in (0, 1):
            around = _stretched(around.swapaxes(0, axis)).swapaxes(0, axis)
    return (sums[..., :3] + 0.1 * around) / (sums[..., 3:] + 0.1)


def _stretched(rows: Floats) -> Floats:
    """Twice the rows, by linear interpolation."""
    doubled = np.repeat(rows, 2, axis=0)
    steps = np.diff(rows, axis=0) / 4
    doubled[1:-1:2] += steps
    doubled[2::2] -= steps
    return doubled


@kernel
def _corner_weights(screen: Floats, corners: Indices, places: Floats) -> Floats:
    """`(n, 3)` barycentric weights of `(n, 2)` places in their triangles."""
    weights = np.empty((len(places), 3), np.float32)
    for i in range(len(places)):
        x, y, total = places[i, 0], places[i, 1], 1e-30
        for corner in range(3):
            a, b = corners[i, (corner + 1) % 3], corners[i, (corner + 2) % 3]
            area = (screen[a, 0] - x) * (screen[b, 1] - y) - (screen[b, 0] - x) * (screen[a, 1] - y)
            weights[i, corner] = abs(area)
            total += abs(area)
        for corner in range(3):
            weights[i, corner] /= total
    return weights
