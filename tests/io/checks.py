import numpy as np

from pointspeak.errors import ShapeError
from pointspeak.io import ReadOptions, read_objects


def read_all(source, **options):
    return list(read_objects(source, ReadOptions(**options)))


def cause(source, **options):
    """Why a source is refused."""
    [result] = read_all(source, **options)
    assert isinstance(result, ShapeError), result.measures
    assert isinstance(result.__cause__, OSError | None), "the reader has no message of its own"
    return result.cause


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def positions(shape):
    """A shape's points, back where its file had them."""
    return shape.points + np.array(shape.measures.center)


def areas(shape):
    first, second, third = shape.points[shape.faces].astype(np.float64).transpose(1, 0, 2)
    return np.linalg.norm(np.cross(second - first, third - first), axis=1) / 2


def face_colors(shape):
    """Each face's colour at its middle, from left to right."""
    faces = shape.faces[np.argsort(shape.points[shape.faces].mean(axis=1)[:, 0], kind="stable")]
    if shape.texture is None:
        return shape.colors[faces].mean(axis=1).round().astype(int).tolist()
    columns, rows = (shape.uv[faces].mean(axis=1) % 1 * shape.texture.shape[1::-1]).astype(int).T
    return shape.texture[::-1][rows, columns].tolist()


def assert_well_formed(shape):
    count = len(shape.points)
    assert (shape.points.dtype, shape.points.shape) == (np.float32, (count, 3))
    assert shape.points.flags.c_contiguous
    assert np.isfinite(shape.points).all()
    assert np.ptp(shape.points, axis=0).max() > 0
    assert np.isfinite([*shape.measures.extent, *shape.measures.center]).all()
    if shape.faces is not None:
        assert (shape.faces.dtype, shape.faces.shape[1]) == (np.int32, 3)
        assert 0 <= shape.faces.min() <= shape.faces.max() < count
    if shape.colors is not None:
        assert (shape.colors.dtype, shape.colors.shape) == (np.uint8, (count, 3))
    assert (shape.uv is None) == (shape.texture is None)
    if shape.uv is not None:
        assert (shape.uv.dtype, shape.uv.shape) == (np.float32, (count, 2))
        assert np.isfinite(shape.uv).all()
